//! Parses the markup of `| rich`: `**bold**`, `*italic*`, `<b>`, `<i>`, line breaks, bullets and icons.
//!
//! Any input is valid. Characters that form no markup are kept as text, and all emphasis is closed.

use std::cell::OnceCell;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum RichToken<'a> {
    Text(&'a str),
    ToggleBold,
    ToggleItalic,
    LineBreak,
    Bullet,
    /// A name with its colons, or one of the game's icon tokens.
    Icon(&'a str),
}

/// Fills the position of markup that has no effect. It is removed from the result.
const EMPTY_TOKEN: RichToken = RichToken::Text("");

/// The HTML tags that card lists use, and whether each is a start tag.
const HTML_TAGS: [(&str, RichToken, bool); 11] = [
    ("<b>", RichToken::ToggleBold, true),
    ("</b>", RichToken::ToggleBold, false),
    ("<strong>", RichToken::ToggleBold, true),
    ("</strong>", RichToken::ToggleBold, false),
    ("<i>", RichToken::ToggleItalic, true),
    ("</i>", RichToken::ToggleItalic, false),
    ("<em>", RichToken::ToggleItalic, true),
    ("</em>", RichToken::ToggleItalic, false),
    ("<br>", RichToken::LineBreak, true),
    ("<br/>", RichToken::LineBreak, true),
    ("<br />", RichToken::LineBreak, true),
];

/// A run of asterisks that a later run may close.
struct OpenDelimiter {
    /// The index of the token of its first asterisk.
    token_index: usize,
    asterisk_count: usize,
    offset: usize,
    /// It follows a letter, so only asterisks in the same word close it.
    is_inside_word: bool,
}

struct Parser<'a, 'icons> {
    text: &'a str,
    icon_tokens: &'icons [String],
    is_icon_name: &'icons dyn Fn(&str) -> bool,
    offset: usize,
    /// The start of the plain text that has no token yet.
    text_start: usize,
    tokens: Vec<RichToken<'a>>,
    open_delimiters: Vec<OpenDelimiter>,
    open_tags: Vec<RichToken<'a>>,
    has_dash_list: OnceCell<bool>,
}

/// Tokenizes `text`. `icon_tokens` are the game's own, longest first.
pub(crate) fn parse_rich_text<'a>(
    text: &'a str,
    icon_tokens: &[String],
    is_icon_name: &dyn Fn(&str) -> bool,
) -> Vec<RichToken<'a>> {
    let mut parser = Parser {
        text,
        icon_tokens,
        is_icon_name,
        offset: 0,
        text_start: 0,
        tokens: Vec::new(),
        open_delimiters: Vec::new(),
        open_tags: Vec::new(),
        has_dash_list: OnceCell::new(),
    };
    while let Some(character) = text[parser.offset..].chars().next() {
        if let Some((token, length)) = parser.match_markup(character) {
            parser.consume_markup(length);
            parser.tokens.push(token);
        } else if character == '*' {
            parser.parse_asterisks();
        } else {
            parser.offset += character.len_utf8();
        }
    }
    parser.consume_markup(0);
    parser.tokens.retain(|token| *token != EMPTY_TOKEN);
    parser.tokens.extend(parser.open_tags);
    parser.tokens
}

impl<'a> Parser<'a, '_> {
    /// Emits the pending plain text, and skips `length` bytes.
    fn consume_markup(&mut self, length: usize) {
        if self.text_start < self.offset {
            self.tokens
                .push(RichToken::Text(&self.text[self.text_start..self.offset]));
        }
        self.offset += length;
        self.text_start = self.offset;
    }

    /// The token and the byte length of the markup that starts with `character`, except for emphasis.
    fn match_markup(&mut self, character: char) -> Option<(RichToken<'a>, usize)> {
        let rest = &self.text[self.offset..];
        if let Some(token) = self
            .icon_tokens
            .iter()
            .find(|token| rest.starts_with(*token))
        {
            return Some((RichToken::Icon(&rest[..token.len()]), token.len()));
        }
        if let Some(length) = self.match_bullet(rest) {
            return Some((RichToken::Bullet, length));
        }
        match character {
            '<' => self.match_html_tag(rest),
            '\n' => Some((RichToken::LineBreak, 1)),
            '\\' if rest.starts_with("\\n") => Some((RichToken::LineBreak, 2)),
            '\\' if rest[1..].starts_with(['*', ':', '\\', '-', '<']) => {
                Some((RichToken::Text(&rest[1..2]), 2))
            }
            ':' => self
                .match_icon_name(rest)
                .map(|length| (RichToken::Icon(&rest[..length]), length)),
            _ => None,
        }
    }

    fn match_bullet(&self, rest: &str) -> Option<usize> {
        let is_content =
            |token: &&RichToken| !matches!(token, RichToken::ToggleBold | RichToken::ToggleItalic);
        let is_line_start = self.text_start == self.offset
            && self
                .tokens
                .iter()
                .rfind(is_content)
                .is_none_or(|token| *token == RichToken::LineBreak);
        let line = is_line_start.then(|| rest.trim_start_matches(' '))?;
        let item = ["- ", "* ", "• "]
            .iter()
            .find_map(|marker| line.strip_prefix(marker))?;
        // `- 1 Health` is a minus, unless it is one item of a list of words.
        let is_minus = line.starts_with('-')
            && item.starts_with(char::is_numeric)
            && !self.has_dash_list.get_or_init(|| has_dash_list(self.text));
        (!is_minus).then(|| rest.len() - item.trim_start_matches(' ').len())
    }

    fn match_html_tag(&mut self, rest: &str) -> Option<(RichToken<'a>, usize)> {
        let is_prefix = |tag: &str| {
            rest.get(..tag.len())
                .is_some_and(|prefix| prefix.eq_ignore_ascii_case(tag))
        };
        let &(tag, token, is_start) = HTML_TAGS.iter().find(|(tag, ..)| is_prefix(tag))?;
        if token == RichToken::LineBreak {
            // A line break after `<br>` only formats the cell.
            return Some((
                token,
                tag.len() + usize::from(rest[tag.len()..].starts_with('\n')),
            ));
        }
        let was_open = self.open_tags.contains(&token);
        self.open_tags.retain(|open| *open != token);
        self.open_tags.extend(is_start.then_some(token));
        Some((
            if was_open == is_start {
                EMPTY_TOKEN
            } else {
                token
            },
            tag.len(),
        ))
    }

    /// The length of the `:name:` that `rest` starts with. `10:30:45` and `Rule:one:two` hold none.
    fn match_icon_name(&self, rest: &str) -> Option<usize> {
        let length =
            rest[1..].find(|c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_' | '+'))?;
        let name = &rest[1..1 + length];
        let suffix = rest[1 + length..].strip_prefix(':')?;
        let prefix = &self.text[self.text_start..self.offset];
        let follows_digit = prefix.ends_with(char::is_numeric);
        let is_inside_word = prefix.ends_with(char::is_alphabetic)
            || follows_digit && suffix.starts_with(char::is_alphanumeric);
        let is_time = follows_digit
            && name.chars().all(char::is_numeric)
            && suffix.starts_with(char::is_numeric);
        // Such a name counts even if no icon has it, so that a misspelling is reported.
        let looks_like_icon =
            name.starts_with(char::is_alphabetic) && !name.contains('+') && !is_inside_word;
        (!name.is_empty() && !is_time && (looks_like_icon || (self.is_icon_name)(name)))
            .then_some(length + 2)
    }

    /// Emits asterisks as text, which a later run may convert to emphasis. So none is lost in `2 * 3` or `5*`.
    fn parse_asterisks(&mut self) {
        let offset = self.offset;
        let prefix = &self.text[..offset];
        let suffix = self.text[offset..].trim_start_matches('*');
        let mut asterisk_count = self.text.len() - offset - suffix.len();
        self.consume_markup(asterisk_count);

        // Asterisks inside a word pair only within it, so `f**k and s**t` keeps them. Scripts without
        // letter case also have no spaces, and are exempt.
        let is_cased = |character: char| character.is_lowercase() || character.is_uppercase();
        let is_in_same_word = |opener: &OpenDelimiter| {
            prefix[opener.offset..]
                .chars()
                .rev()
                .all(|c| c.is_alphanumeric() || c == '*')
        };
        while self
            .open_delimiters
            .pop_if(|opener| opener.is_inside_word && !is_in_same_word(opener))
            .is_some()
        {}
        let is_inside_word = prefix.ends_with(is_cased) && suffix.starts_with(is_cased);
        let is_literal = asterisk_count == 1 && is_arithmetic(prefix, suffix);
        let is_visible = |character: char| !character.is_whitespace();

        while asterisk_count > 0 && prefix.ends_with(is_visible) && !is_literal {
            let Some(opener) = self
                .open_delimiters
                .last_mut()
                .filter(|opener| !is_inside_word || is_in_same_word(opener))
            else {
                break;
            };
            // In `*a**b**c*` the pair opens bold, and does not close the italic.
            if asterisk_count == 2
                && opener.asterisk_count == 1
                && suffix.starts_with(char::is_alphanumeric)
            {
                break;
            }
            let paired_count = asterisk_count.min(opener.asterisk_count).min(2);
            let toggle = if paired_count == 2 {
                RichToken::ToggleBold
            } else {
                RichToken::ToggleItalic
            };
            asterisk_count -= paired_count;
            opener.asterisk_count -= paired_count;
            let opening_tokens =
                &mut self.tokens[opener.token_index + opener.asterisk_count..][..paired_count];
            opening_tokens.fill(EMPTY_TOKEN);
            opening_tokens[0] = toggle;
            self.tokens.push(toggle);
            self.open_delimiters
                .pop_if(|opener| opener.asterisk_count == 0);
        }
        if asterisk_count > 0 && suffix.starts_with(is_visible) && !is_literal {
            let token_index = self.tokens.len();
            self.open_delimiters.push(OpenDelimiter {
                token_index,
                asterisk_count,
                offset,
                is_inside_word: prefix.ends_with(is_cased),
            });
        }
        self.tokens
            .extend(std::iter::repeat_n(RichToken::Text("*"), asterisk_count));
    }
}

/// Whether an asterisk between `prefix` and `suffix` is a product, as in `2*3`, or a variable, as in `*/*`.
fn is_arithmetic(prefix: &str, suffix: &str) -> bool {
    let is_product =
        prefix.ends_with(char::is_alphanumeric) && suffix.starts_with(char::is_numeric);
    let touches_letter =
        prefix.ends_with(char::is_alphabetic) || suffix.starts_with(char::is_alphabetic);
    is_product || (prefix.ends_with('/') || suffix.starts_with('/')) && !touches_letter
}

/// Whether a line of `text` starts with a dash and a word.
fn has_dash_list(text: &str) -> bool {
    let mut lines = text
        .split('\n')
        .flat_map(|line| line.split("\\n"))
        .flat_map(|line| line.split("<br>"));
    lines.any(|line| {
        line.trim_start()
            .strip_prefix("- ")
            .is_some_and(|item| !item.starts_with(char::is_numeric))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn format_tokens(text: &str) -> String {
        let format_token = |token| match token {
            RichToken::Text(text) => text.to_owned(),
            RichToken::ToggleBold => "<b>".into(),
            RichToken::ToggleItalic => "<i>".into(),
            RichToken::LineBreak => "¶".into(),
            RichToken::Bullet => "◦".into(),
            RichToken::Icon(name) => format!("[{name}]"),
        };
        parse_rich_text(text, &["{T}".into()], &|name| name == "coin")
            .into_iter()
            .map(format_token)
            .collect()
    }

    #[test]
    fn parses_markup_and_preserves_other_text() {
        for (text, expected) in [
            (
                "**Gain** *two* ***now***",
                "<b>Gain<b> <i>two<i> <i><b>now<b><i>",
            ),
            ("*a **b** c*", "<i>a <b>b<b> c<i>"),
            (
                "2 * 3 * 4, 2*3*4, 5* and \\*this\\*",
                "2 * 3 * 4, 2*3*4, 5* and *this*",
            ),
            ("**open", "**open"),
            (
                "*/*, 1+*/1+* or *on*/*off*",
                "*/*, 1+*/1+* or <i>on<i>/<i>off<i>",
            ),
            ("- 2 points", "- 2 points"),
            (
                "+ 2 Speed\n- 1 Health\n- 3 Luck",
                "+ 2 Speed¶- 1 Health¶- 3 Luck",
            ),
            ("- 2 wood\n- some ore", "◦2 wood¶◦some ore"),
            (
                "Say f**k, s**t, f***, s*** or d*mn it*",
                "Say f**k, s**t, f***, s*** or d*mn it*",
            ),
            (
                "**Say f**k now** un**believ**able 剣**を**引く",
                "<b>Say f**k now<b> un<b>believ<b>able 剣<b>を<b>引く",
            ),
            (
                "<B>Night:</b> look<br/>\n<em>Who?",
                "<b>Night:<b> look¶<i>Who?<i>",
            ),
            ("a < b, <u>x</u></i> and \\<b>", "a < b, <u>x</u> and <b>"),
            (
                "At 10:30:45, 3:1: pay 2:coin::coin:, {T}: :cion:",
                "At 10:30:45, 3:1: pay 2[:coin:][:coin:], [{T}]: [:cion:]",
            ),
            (
                "Cost:coin: and Rule:one:two",
                "Cost[:coin:] and Rule:one:two",
            ),
            ("Pick:\n- one\\n* two\n-2 gold", "Pick:¶◦one¶◦two¶-2 gold"),
        ] {
            assert_eq!(format_tokens(text), expected);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn preserves_letters_and_closes_all_emphasis(text in "[xé龍1 *:\\\\\n{}-]{0,40}") {
            let output = format_tokens(&text);
            let get_letters = |text: &str| text.matches(['x', 'é', '龍', '1']).collect::<String>();
            prop_assert_eq!(get_letters(&output), get_letters(&text));
            prop_assert_eq!((output.matches("<b>").count() % 2, output.matches("<i>").count() % 2), (0, 0));
        }
    }
}
