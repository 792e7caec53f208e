//! The `hidden` check: within a pile, no back may differ from the others and so identify its piece.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::concurrency::Memo;
use crate::diagnostics::{Code, Diagnostic, Report};
use crate::drawing::raster::{Background, Rasterizer};
use crate::drawing::{Drawing, FillRule, Node};
use crate::expr;
use crate::face::{Face, RenderedPiece};
use crate::manifest::values::Hidden;

/// The width and height at which backs with different fingerprints are rasterized for comparison.
const COMPARISON_PIXELS: u32 = 400;

/// `pieces` holds the rendered pieces of one deck, or of one set that is in none, and is not empty.
pub(crate) fn check_hidden_backs(pieces: &[&RenderedPiece], report: &mut Report) {
    let set = &pieces[0].set;
    let owner = match &set.deck_name {
        Some(deck_name) => format!("the deck `{deck_name}`"),
        None => format!("`{}`", set.key),
    };
    if set.hidden == Hidden::No {
        return;
    }
    let span = &set.spans.hidden;
    // A pile's key is the clause that identifies it in the message.
    let mut piles = IndexMap::<String, Vec<&RenderedPiece>>::new();
    for &rendered in pieces {
        let pile = match &set.hidden {
            Hidden::Within(field) => match rendered.piece.fields.get(field.as_str()) {
                Some(value) => format!(" whose `{field}` is `{}`", expr::format_value(value)),
                None => {
                    let diagnostic = Diagnostic::new(
                        Code::UnknownName,
                        format!("`{}` has no field `{field}`", rendered.set.key),
                    );
                    return report.push(
                        diagnostic
                            .set_default_span(span)
                            .suggest_name(field, rendered.piece.fields.keys()),
                    );
                }
            },
            _ => String::new(),
        };
        piles.entry(pile).or_default().push(rendered);
    }
    for (pile, pieces) in piles {
        for outlier in find_outliers(&pieces) {
            let diagnostic = Diagnostic::new(
                Code::HiddenBack,
                format!(
                    "a back differs from the others in {owner}{pile}, and so reveals its piece"
                ),
            );
            report.push(outlier.attach_piece(diagnostic.set_default_span(span).add_hint("remove the piece's own fields from the back, or set `hidden` to the field that distinguishes the piles")));
        }
    }
}

/// Returns the pieces whose back differs from the one with the most copies.
fn find_outliers<'a>(pile: &[&'a RenderedPiece]) -> Vec<&'a RenderedPiece> {
    let get_fingerprint = |rendered: &RenderedPiece| {
        rendered
            .get_reverse_face()
            .map(|back| back.drawing.get_fingerprint())
    };
    if pile
        .iter()
        .all(|rendered| get_fingerprint(rendered) == get_fingerprint(pile[0]))
    {
        return Vec::new();
    }
    // Drawings can differ only in parts that are covered or trimmed off, so compare their pixels.
    let rasterizer = Rasterizer::default();
    let pixel_hashes = Memo::default();
    let hash_pixels = |back: &Arc<Face>| {
        let trimmed_back = Node::create_clip_group(
            &back.outline.to_path(),
            FillRule::EvenOdd,
            back.drawing.get_nodes().to_vec(),
        );
        let pixels = rasterizer.rasterize_area(
            &Drawing::new(vec![trimmed_back]),
            back.outline.size.to_rect(),
            COMPARISON_PIXELS,
            COMPARISON_PIXELS,
            Background::Transparent,
        );
        pixels.map_or(back.drawing.get_fingerprint(), |pixels| {
            xxhash_rust::xxh3::xxh3_64(pixels.data())
        })
    };
    let mut pieces_by_hash = IndexMap::<Option<u64>, Vec<&RenderedPiece>>::new();
    for rendered in pile {
        pieces_by_hash
            .entry(pixel_hashes.get_or_compute(get_fingerprint(rendered), || {
                rendered.get_reverse_face().map(hash_pixels)
            }))
            .or_default()
            .push(rendered);
    }
    pieces_by_hash.sort_by_cached_key(|_, pieces| {
        std::cmp::Reverse(
            pieces
                .iter()
                .map(|rendered| rendered.copy_count)
                .sum::<usize>(),
        )
    });
    pieces_by_hash.into_values().skip(1).flatten().collect()
}
