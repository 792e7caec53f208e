//! Numbers as designers type them, with either decimal mark.

/// The mark in `1,234` or `1.234`, which groups thousands in one region and starts decimals in the next.
pub(crate) fn get_grouping_mark(text: &str) -> Option<char> {
    let digits = text.trim_start_matches(['+', '-', '−']);
    let (whole, rest) = digits.split_at_checked(digits.len().checked_sub(4)?)?;
    let mark = rest
        .chars()
        .next()
        .filter(|mark| matches!(mark, '.' | ','))?;
    (is_leading_group(whole) && is_digits(&rest[1..])).then_some(mark)
}

/// The number that `text` spells. `1,234` is ambiguous, and spells none.
pub(crate) fn parse_number(text: &str) -> Option<f64> {
    if !text.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '+' | '-' | '−' | '.' | ','))
    {
        return None;
    }
    if text.len() < 16
        && let Ok(whole) = text.parse::<i64>()
    {
        return Some(whole as f64);
    }
    let (digits, scale) = text
        .strip_suffix('%')
        .map_or((text, 1.0), |digits| (digits.trim_end(), 100.0));
    // A spreadsheet writes 1.5E+03, but a bare 2E4 is more likely a code.
    let mantissa = digits
        .split_once('E')
        .filter(|(_, power)| power.starts_with(['+', '-']))
        .map_or(digits, |(mantissa, _)| mantissa);
    let is_numeric = |c: char| {
        matches!(c, '0'..='9' | '+' | '-' | '−' | '.' | ',') || GROUPING_SPACES.contains(&c)
    };
    if !mantissa.chars().all(is_numeric) || get_grouping_mark(digits) == Some(',') {
        return None;
    }
    let digits = digits.replace('−', "-");
    let number: f64 = digits
        .replace(',', ".")
        .parse()
        .ok()
        .or_else(|| parse_grouped(&digits))?;
    number.is_finite().then_some(number / scale)
}

/// A space, a no-break space, a narrow one, and the Swiss apostrophe.
const GROUPING_SPACES: [char; 4] = [' ', '\u{a0}', '\u{202f}', '\''];

/// Parses a number whose first mark can only group thousands: `1,234.5`, `1.234.567` or `1 234`.
fn parse_grouped(text: &str) -> Option<f64> {
    let unsigned = text.trim_start_matches(['+', '-']);
    let mark = unsigned.chars().find(|c| !c.is_ascii_digit())?;
    let whole = unsigned
        .split(|c| matches!(c, '.' | ',') && c != mark)
        .next()?;
    let mut groups = whole.split(mark);
    let is_grouped = is_leading_group(groups.next()?)
        && groups.all(|group| group.len() == 3 && is_digits(group));
    text.replace(mark, "")
        .replace(',', ".")
        .parse()
        .ok()
        .filter(|_| is_grouped)
}

fn is_leading_group(text: &str) -> bool {
    (1..=3).contains(&text.len()) && !text.starts_with('0') && is_digits(text)
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}
