//! Makes users' text safe to show in a terminal or a CI log, and bounds its length.

use std::borrow::Cow;

const MAX_QUOTE_CHARACTERS: usize = 200;
const MAX_MESSAGE_CHARACTERS: usize = 600;

/// `text` on one line, with nothing in it that could control a terminal or a CI log.
pub(crate) fn sanitize_line(text: &str) -> String {
    let line = text
        .replace(is_control_character, " ")
        .replace("##[", "## [");
    // GitHub reads a line that starts with `::` as a workflow command, even if it is indented.
    if line.trim_start().starts_with("::") {
        line.replacen("::", ": :", 1)
    } else {
        line
    }
}

fn is_control_character(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}' | '\u{2029}')
}

/// Indented JSON, with escapes for what could control a terminal or a CI log. It parses to `document`.
pub(crate) fn format_json(document: &serde_json::Value) -> String {
    // These characters occur only inside strings, where serde_json escapes just those below U+0020.
    let mut json = String::new();
    for character in format!("{document:#}").chars() {
        let starts_command = character == '[' && json.ends_with("##");
        if starts_command || character != '\n' && is_control_character(character) {
            json += &format!("\\u{:04x}", u32::from(character));
        } else {
            json.push(character);
        }
    }
    json
}

/// Shortens one value that a message quotes.
pub(crate) fn abbreviate_quote(text: &str) -> Cow<'_, str> {
    elide_middle(text, MAX_QUOTE_CHARACTERS)
}

/// Shortens each part of `message` that is in backticks, and then the whole.
pub(super) fn abbreviate_message(message: String) -> String {
    if message.len() <= MAX_QUOTE_CHARACTERS {
        return message;
    }
    let parts: Vec<_> = message
        .split('`')
        .enumerate()
        .map(|(index, part)| match index % 2 {
            0 => part.into(),
            _ => abbreviate_quote(part),
        })
        .collect();
    elide_middle(&parts.join("`"), MAX_MESSAGE_CHARACTERS).into_owned()
}

/// The end is kept, since it holds the name of a file or the predicate of a sentence.
fn elide_middle(text: &str, max_character_count: usize) -> Cow<'_, str> {
    let character_count = text.chars().count();
    if character_count <= max_character_count {
        return text.into();
    }
    let tail_count = max_character_count / 3;
    let head = text.chars().take(max_character_count - tail_count - 1);
    let tail = text.chars().skip(character_count - tail_count);
    head.chain(['…']).chain(tail).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn abbreviates_quotes_and_keeps_the_words_around_them() {
        let value = "é".repeat(5000);
        let message = abbreviate_message(format!("`{value}` is neither `{value}` nor a set"));
        assert!(message.contains("é` is neither `é") && message.ends_with("é` nor a set"));
        assert_eq!(
            message.split('`').nth(1).unwrap().chars().count(),
            MAX_QUOTE_CHARACTERS
        );
        let unbalanced = abbreviate_message("a`b".repeat(5000));
        assert_eq!(unbalanced.chars().count(), MAX_MESSAGE_CHARACTERS);
    }
}
