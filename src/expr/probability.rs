//! The hypergeometric distribution: how many matching copies a draw without replacement holds.
//!
//! Each term follows from its neighbour by a ratio of integers, starting at the largest, so nothing overflows
//! and nothing cancels. Only `+`, `*` and `/` are used, which IEEE 754 rounds alike on every platform.

use std::ops::RangeInclusive;

/// A draw of `draw_count` out of `copy_count` copies, of which `match_count` match. Neither exceeds `copy_count`.
pub(crate) struct Draw {
    pub copy_count: usize,
    pub match_count: usize,
    pub draw_count: usize,
}

impl Draw {
    /// The probability that the number of matching copies drawn is in `accepted_counts`.
    pub(crate) fn compute_probability(&self, accepted_counts: RangeInclusive<usize>) -> f64 {
        let other_count = self.copy_count - self.match_count;
        let min_count = self.draw_count.saturating_sub(other_count);
        let max_count = self.draw_count.min(self.match_count);
        let mode = (self.draw_count as u64 + 1) * (self.match_count as u64 + 1)
            / (self.copy_count as u64 + 2);
        let mode = mode as usize;
        // P(count + 1) / P(count). Both products are exact, since they are below 2^53.
        let get_ratio = |count: usize| {
            let numerator = (self.match_count - count) as f64 * (self.draw_count - count) as f64;
            let denominator =
                (count + 1) as f64 * (other_count + count + 1 - self.draw_count) as f64;
            numerator / denominator
        };
        let upper_terms = (mode..max_count).scan(1.0, |weight: &mut f64, count| {
            *weight *= get_ratio(count);
            weight.is_normal().then_some((count + 1, *weight))
        });
        let lower_terms = (min_count..mode)
            .rev()
            .scan(1.0, |weight: &mut f64, count| {
                *weight /= get_ratio(count);
                weight.is_normal().then_some((count, *weight))
            });
        let terms = std::iter::once((mode, 1.0))
            .chain(upper_terms)
            .chain(lower_terms);
        let mut accepted_weight = 0.0;
        let mut total_weight = 0.0;
        for (count, weight) in terms {
            total_weight += weight;
            if accepted_counts.contains(&count) {
                accepted_weight += weight;
            }
        }
        accepted_weight / total_weight
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RELATIVE_TOLERANCE: f64 = 1e-13;

    fn compute_binomial(total: usize, chosen: usize) -> u128 {
        if chosen > total {
            return 0;
        }
        (0..chosen).fold(1, |product, index| {
            product * (total - index) as u128 / (index + 1) as u128
        })
    }

    #[test]
    fn equals_the_exact_fraction_for_every_small_draw() {
        for copy_count in (0..=12).chain([40]) {
            for match_count in 0..=copy_count {
                for draw_count in 0..=copy_count {
                    assert_exact_fractions(&Draw {
                        copy_count,
                        match_count,
                        draw_count,
                    });
                }
            }
        }
    }

    /// Checks the probability of exactly, and of at least, each number of matches.
    fn assert_exact_fractions(draw: &Draw) {
        let other_count = draw.copy_count - draw.match_count;
        let hand_count = compute_binomial(draw.copy_count, draw.draw_count);
        let mut at_least_hand_count = 0;
        for count in (0..=draw.draw_count).rev() {
            let exact_hand_count = compute_binomial(draw.match_count, count)
                * compute_binomial(other_count, draw.draw_count - count);
            at_least_hand_count += exact_hand_count;
            for (counts, numerator) in [
                (count..=count, exact_hand_count),
                (count..=usize::MAX, at_least_hand_count),
            ] {
                let actual = draw.compute_probability(counts);
                let expected = numerator as f64 / hand_count as f64;
                // A certain event must be exactly 1, as an impossible one is exactly 0.
                let tolerance = if numerator == hand_count {
                    0.0
                } else {
                    expected * RELATIVE_TOLERANCE
                };
                assert!(
                    (actual - expected).abs() <= tolerance,
                    "{actual} != {expected}"
                );
            }
        }
    }

    /// Each `expected` is a quotient of exact big integers, rounded once. The bits pin the result on every platform.
    #[test]
    fn large_draws_equal_exact_fractions_and_have_fixed_bits() {
        for ([copy_count, match_count, draw_count], counts, expected, expected_bits) in [
            (
                [100_000, 40_000, 7],
                2..=7,
                0.8413787448271204,
                0x3feaec931e129fd6,
            ),
            (
                [100_000, 50_000, 50_000],
                25_000..=25_000,
                0.005046227197194419,
                0x3f74ab5a4c7b6f98,
            ),
            (
                [100_000, 50_000, 50_000],
                25_100..=25_400,
                0.10408954754422145,
                0x3fbaa59cd28ed06c,
            ),
            (
                [100_000, 300, 20_000],
                0..=20,
                7.604609302658861e-11,
                0x3dd4e7449ff77cc3,
            ),
            ([100_000, 1, 1], 1..=1, 1e-05, 0x3ee4f8b588e368f1),
        ] {
            let draw = Draw {
                copy_count,
                match_count,
                draw_count,
            };
            let actual = draw.compute_probability(counts);
            assert!(
                (actual / expected - 1.0_f64).abs() < RELATIVE_TOLERANCE,
                "{actual} != {expected}"
            );
            assert_eq!(actual.to_bits(), expected_bits, "{actual}");
        }
    }
}
