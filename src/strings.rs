//! Strings: slugs and field names, suggestions for unknown names, lists in prose, and XML escaping.

use std::fmt::Display;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Keeps file names well inside every system's limit of 255 bytes.
const MAX_SLUG_BYTES: usize = 120;

fn join_words(text: &str, separator: &str) -> String {
    let mut lowercase: String = match text.is_ascii() {
        true => text.to_ascii_lowercase(),
        false => text.nfc().flat_map(char::to_lowercase).collect(),
    };
    lowercase.retain(|c| !matches!(c, '\'' | '’'));
    let words =
        lowercase.split(|c: char| !c.is_alphanumeric() && (c.is_ascii() || !is_combining_mark(c)));
    let mut joined = String::with_capacity(lowercase.len());
    for word in words.filter(|word| !word.is_empty()) {
        if !joined.is_empty() {
            joined += separator;
        }
        joined += word;
    }
    joined
}

/// `Reese's Pieces` as `reeses-pieces`: letters and digits of any script, safe as a file name.
pub(crate) fn to_slug(text: &str) -> String {
    let mut slug = join_words(text, "-");
    slug.truncate(slug.floor_char_boundary(MAX_SLUG_BYTES));
    slug.truncate(slug.trim_end_matches('-').len());
    slug
}

/// A slug that Windows accepts as a file's stem too, and that is never empty.
pub(crate) fn to_file_stem(text: &str) -> String {
    let stem = to_slug(text);
    let is_device = matches!(
        stem.trim_end_matches(|c: char| c.is_ascii_digit()),
        "com" | "lpt"
    ) && stem.len() == 4
        || matches!(stem.as_str(), "con" | "prn" | "aux" | "nul");
    if is_device || stem.is_empty() {
        stem + "_"
    } else {
        stem
    }
}

/// The field that a header names: `Card Name` is `card_name`. A leading `_` stays.
pub(crate) fn to_field_name(header: &str) -> String {
    // A variation selector counts as a combining mark, but belongs to the emoji before it, which is dropped.
    let name = join_words(&header.replace(['\u{fe0e}', '\u{fe0f}'], ""), "_");
    if header.trim_start().starts_with('_') {
        format!("_{name}")
    } else {
        name
    }
}

/// The name among `candidates` that `name` is most likely a misspelling of.
pub(crate) fn find_nearest<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let name: String = name
        .chars()
        .take(100)
        .flat_map(char::to_lowercase)
        .collect();
    let distances = candidates.into_iter().map(|candidate| {
        (
            strsim::osa_distance(&name, &candidate.to_lowercase()),
            candidate,
        )
    });
    let (distance, candidate) = distances.min_by_key(|(distance, _)| *distance)?;
    (distance <= name.chars().count().div_ceil(3)).then_some(candidate)
}

/// A hint for a name that is not among `candidates`: the nearest one, or else the choices.
pub(crate) fn format_suggestion(name: &str, candidates: &[&str]) -> String {
    match find_nearest(name, candidates.iter().copied()) {
        Some(candidate) => format!("did you mean `{candidate}`?"),
        None => format!("the choices are {}", format_list(candidates, 24)),
    }
}

/// `a, b and c`, or the first `max_count` and how many more.
pub(crate) fn format_list<T: Display>(
    items: impl IntoIterator<Item = T>,
    max_count: usize,
) -> String {
    let mut items = items.into_iter();
    let mut texts: Vec<String> = items
        .by_ref()
        .take(max_count)
        .map(|item| item.to_string())
        .collect();
    let last = match items.count() {
        0 => texts.pop().unwrap_or_default(),
        remaining_count => format!("{remaining_count} more"),
    };
    if texts.is_empty() {
        last
    } else {
        format!("{} and {last}", texts.join(", "))
    }
}

/// `1 sheet` or `3 sheets`.
pub(crate) fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `text` made safe inside XML or HTML, as content or as an attribute's value.
pub(crate) fn escape_xml(text: &str) -> std::borrow::Cow<'_, str> {
    let needs_escaping = |c: char| {
        matches!(
            c,
            '&' | '<' | '>' | '"' | '\'' | '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}'
        )
    };
    // The scan does not stop early, so that it vectorizes.
    let may_need_escaping =
        |byte: u8| matches!(byte, b'&' | b'<' | b'>' | b'"' | b'\'' | 0..=0x1f | 0xef);
    if !text
        .bytes()
        .fold(false, |any, byte| any | may_need_escaping(byte))
    {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len() + 16);
    for c in text.chars() {
        match c {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            '\'' => escaped.push_str("&#39;"),
            '\n' | '\r' | '\t' => escaped.push(c),
            // Word processors and spreadsheets store a soft line break as a vertical tab.
            '\x0b' | '\x0c' => escaped.push('\n'),
            c if needs_escaping(c) => {}
            c => escaped.push(c),
        }
    }
    escaped.into()
}

/// A column's name in a spreadsheet: 0 is `A` and 26 is `AA`.
pub(crate) fn format_column_letters(column_index: usize) -> String {
    let letter = char::from(b'A' + (column_index % 26) as u8);
    if column_index < 26 {
        letter.into()
    } else {
        format!("{}{letter}", format_column_letters(column_index / 26 - 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn field_name_omits_an_emoji_with_its_variation_selector() {
        assert_eq!(to_field_name("Attack ⚔\u{fe0f}"), "attack");
        assert_eq!(to_field_name("⚔\u{fe0f}"), to_field_name("⚔"));
    }

    #[test]
    fn removes_path_traversal_from_file_stem() {
        assert_eq!(to_file_stem("../../Reese's Pieces"), "reeses-pieces");
        assert_eq!(to_file_stem("C:\\龍 Königin"), "c-龍-königin");
        assert_eq!(
            [
                to_file_stem(".."),
                to_file_stem("NUL"),
                to_file_stem("com1")
            ],
            ["_", "nul_", "com1_"]
        );
    }

    #[test]
    fn converts_headers_to_snake_case() {
        let names =
            [" Card  Name ", "КОЛ-ВО", "#Notes", "_draft", "Cou\u{302}t"].map(to_field_name);
        assert_eq!(names, ["card_name", "кол_во", "notes", "_draft", "coût"]);
    }
}
