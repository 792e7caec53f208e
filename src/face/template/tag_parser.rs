//! Parses one tag as the designer typed it, undoing what a drawing program did when it saved the file:
//! entities, curled quotes, and spans that split the tag.

pub(crate) struct ParsedTag {
    /// With its braces, on one line.
    pub code: String,
    /// The `<tspan>` markup that was inside the tag.
    pub markup: String,
    /// In bytes of the input.
    pub length: usize,
}

pub(crate) struct UnclosedTag;

/// An open string literal.
#[derive(Clone, Copy)]
struct Quote {
    character: char,
    is_straight: bool,
}

/// Parses the tag at the start of `text`, which starts with `{`. Returns `None` if that starts no tag.
pub(crate) fn parse_tag(
    text: &str,
    allows_comment: bool,
) -> Result<Option<ParsedTag>, UnclosedTag> {
    let mut characters = DecodedCharacters {
        rest: &text[1..],
        markup: String::new(),
    };
    let opener = match characters.next() {
        Some(opener @ ('{' | '%')) => opener,
        Some('#') if allows_comment && text.contains("#}") => '#',
        _ => return Ok(None),
    };
    let closer = if opener == '{' { '}' } else { opener };
    let mut code = format!("{{{opener}");
    let mut open_quote = None::<Quote>;
    let mut brace_depth = 0;
    loop {
        let character = characters.next().ok_or(UnclosedTag)?;
        let straightened = straighten_character(character);
        let is_straight = character == straightened;
        match open_quote {
            _ if opener == '#' && character != '#' => continue,
            // A string opened by a straight quote may hold curly ones.
            Some(quote)
                if straightened == quote.character && (is_straight || !quote.is_straight) =>
            {
                open_quote = None
            }
            Some(_) if character == '\n' => {
                code.push_str("\\n");
                continue;
            }
            Some(_) => {
                code.push(character);
                continue;
            }
            None if matches!(straightened, '"' | '\'') => {
                open_quote = Some(Quote {
                    character: straightened,
                    is_straight,
                })
            }
            None if character == closer
                && brace_depth == 0
                && characters.clone().next() == Some('}') =>
            {
                characters.next();
                code.extend([closer, '}']);
                let length = text.len() - characters.rest.len();
                return Ok(Some(ParsedTag {
                    code,
                    markup: characters.markup,
                    length,
                }));
            }
            None if character == '{' => brace_depth += 1,
            None if character == '}' && brace_depth == 0 => return Err(UnclosedTag),
            None if character == '}' => brace_depth -= 1,
            None => {}
        }
        code.push(straightened);
    }
}

fn straighten_character(character: char) -> char {
    match character {
        '“' | '”' | '„' | '«' | '»' => '"',
        '‘' | '’' | '‚' => '\'',
        _ if character.is_whitespace() => ' ',
        _ => character,
    }
}

/// Yields characters with entities decoded, and collects span tags in `markup`. Any other end tag ends it.
#[derive(Clone)]
struct DecodedCharacters<'a> {
    rest: &'a str,
    markup: String,
}

impl Iterator for DecodedCharacters<'_> {
    type Item = char;

    fn next(&mut self) -> Option<char> {
        while let Some(element) = self.rest.strip_prefix('<') {
            let name = element.trim_start_matches('/');
            if ["tspan", "flowSpan", "svg:tspan"]
                .iter()
                .any(|span_name| name.starts_with(span_name))
            {
                let length = self.rest.find('>')? + 1;
                self.markup.push_str(&self.rest[..length]);
                self.rest = &self.rest[length..];
            } else if element.starts_with('/') {
                return None;
            } else {
                break;
            }
        }
        if let Some(entity) = self.rest.strip_prefix('&')
            && let Some(length) = entity[..entity.floor_char_boundary(10)].find(';')
            && let Some(character) = decode_entity(&entity[..length])
        {
            self.rest = &entity[length + 1..];
            return Some(character);
        }
        let character = self.rest.chars().next()?;
        self.rest = &self.rest[character.len_utf8()..];
        Some(character)
    }
}

fn decode_entity(name: &str) -> Option<char> {
    match name {
        "lt" => Some('<'),
        "gt" => Some('>'),
        "amp" => Some('&'),
        "quot" => Some('"'),
        "apos" => Some('\''),
        _ => {
            let digits = name.strip_prefix('#')?;
            let code = digits
                .strip_prefix('x')
                .map_or(digits.parse(), |hex| u32::from_str_radix(hex, 16));
            char::from_u32(code.ok()?)
        }
    }
}
