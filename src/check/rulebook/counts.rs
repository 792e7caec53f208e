//! Reads the value of a count from its digits or words.

use super::catalog::Catalog;
use super::english::{PHYSICAL_UNITS, WordList};
use super::tokens::{Count, Token, ends_with, parse_number, starts_name, starts_with};

/// Reads an integer, a sum (`30 + 6`), a range (`40-52`) or a minimum (`30+`), and returns its token count.
pub(super) fn read_count(
    before: &[Token],
    rest: &[Token],
    catalog: &Catalog,
) -> Option<(usize, Count)> {
    let (mut length, mut min) = read_integer(rest, catalog)?;
    let read_operand = |start: usize, operators| {
        let operator = rest.get(start).filter(|token| token.is_one_of(operators));
        operator.and_then(|_| read_integer(&rest[start + 1..], catalog))
    };
    while let Some((operand_length, operand)) = read_operand(length, "+") {
        let end = length + 1 + operand_length;
        // In `Cards: 30 + 2 jokers`, the operands count different things.
        if ends_with(before, ": (") && starts_name(&rest[end..]) {
            break;
        }
        min = min.saturating_add(operand);
        length = end;
    }
    let mut max = min;
    let after = &rest[length..];
    if get_chain_length(&rest[length - 1..], "- – to or") > 1
        && let Some((operand_length, operand)) = read_operand(length, "- – to or")
        && operand > min
    {
        max = operand;
        length += 1 + operand_length;
    } else if starts_with(after, &["or", "more"]) {
        max = usize::MAX;
        length += 2;
    } else if starts_with(after, &["+"]) && after[0].is_attached {
        max = usize::MAX;
        length += 1;
    }
    let mut count = Count::new(min, &rest[..length]);
    // `4/5/7 gems` gives one count for each player count.
    count.is_ambiguous = ends_with(before, "/") && rest[0].is_attached
        || starts_with(after, &["/"]) && get_chain_length(rest, "/") > 1;
    Some((length, Count { max, ..count }))
}

/// Reads `1 200`, `twenty-five`, `one hundred and two` or `a pair of`. Returns its token count and value.
fn read_integer(rest: &[Token], catalog: &Catalog) -> Option<(usize, usize)> {
    if starts_with(rest, &["half", "a", "dozen"]) {
        return Some((3, 6));
    }
    let is_article = starts_with(rest, &["a", "dozen hundred thousand"])
        || starts_with(rest, &["a", "pair", "of"]);
    let first = parse_number(&rest.first()?.text);
    let mut value = first.or(is_article.then_some(1))?;
    let is_digits = rest[0].text.starts_with(char::is_numeric);
    let mut length = 1;
    while let Some(next) = rest.get(length) {
        let has_joiner = next.is_one_of("-") || next.is_one_of("and") && value >= 100;
        let end = length + 1 + usize::from(has_joiner);
        let after = rest.get(end..).unwrap_or_default();
        let addend = rest.get(end - 1).and_then(|last| parse_number(&last.text));
        // `20 500 notes` is not 20,500 in a game that has no such quantity.
        let is_group = catalog.has_thousands && next.text.len() == 3 && !starts_with(after, &["-"]);
        let is_tens = value >= 20 && value % 10 == 0 && !starts_with(after, &["-", "sided"]);
        let is_word = !next.text.starts_with(char::is_numeric);
        let (factor, addend, extra_length) = match (next.text.as_str(), addend) {
            ("dozen", _) => (12, 0, 1),
            ("hundred", _) => (100, 0, 1),
            ("thousand", _) => (1000, 0, 1),
            ("pair" | "pairs", _) if starts_with(after, &["of"]) => (2, 0, 2),
            (_, Some(group)) if is_digits && !is_word && is_group => (1000, group, 1),
            (_, Some(units)) if !is_digits && is_word && is_tens && units < value => {
                (1, units, end - length)
            }
            _ => break,
        };
        value = value.saturating_mul(factor).saturating_add(addend);
        length += extra_length;
    }
    Some((length, value))
}

/// Returns the token count of up to three numbers that are joined by `joiners`.
pub(super) fn get_chain_length(tokens: &[Token], joiners: WordList) -> usize {
    let is_link = |start: &usize| match &tokens[(*start).min(tokens.len())..] {
        // In `Dice: 2 - 16 mm`, the dash starts a description.
        [joiner, number, after @ ..] if joiner.is_one_of(joiners) && number.is_number() => {
            joiner.is_attached
                || !joiner.is_one_of("- –")
                || starts_name(after) && !starts_with(after, &[PHYSICAL_UNITS])
        }
        _ => false,
    };
    1 + 2 * [1, 3].into_iter().take_while(is_link).count()
}
