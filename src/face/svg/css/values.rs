//! Converts the units, keywords and colours that usvg does not read to equal ones that it does.

use cssparser::{Parser, Token};
use svgtypes::Color;

use super::syntax::{ParseResult, create_parser, opens_block};
use super::variables::find_variable;

const COLOR_FUNCTIONS: [&str; 5] = ["rgb", "rgba", "hsl", "hsla", "hwb"];

/// Whether the attribute `name` holds a CSS value, as opposed to a name, a URL or path data.
pub(crate) fn is_css_attribute(name: &str) -> bool {
    !matches!(
        name,
        "d" | "points" | "id" | "class" | "href" | "style" | "in" | "in2" | "result"
    ) && !name.starts_with("data-")
}

/// Whether usvg would misread the `value` of a property or attribute called `name`.
pub(crate) fn needs_conversion(name: &str, value: &str) -> bool {
    if !is_css_attribute(name) {
        return false;
    }
    match name {
        "transform-box" if value != "view-box" => true,
        "transform" | "gradientTransform" | "patternTransform" => {
            value != "none" && value.parse::<svgtypes::Transform>().is_err()
        }
        // Most values are numbers or hexadecimal colours, which need no tokenizing.
        _ if !value.contains(['r', 'R', '(', '/']) => false,
        // Most others are keywords.
        _ if !value.contains(['(', '/', '\\']) && !has_converted_word(value) => false,
        _ => find_variable(value).is_some() || convert_value(value, 1.0) != value,
    }
}

fn has_converted_word(value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    value.contains("rem") || value.contains("currentcolor")
}

/// Converts `rem`, `currentcolor` and colour functions in `value`, and removes its comments.
pub(crate) fn convert_value(value: &str, root_font_size: f64) -> String {
    convert_tokens(&mut create_parser(value), root_font_size, false)
        .unwrap_or_else(|_| value.to_owned())
}

fn convert_tokens(
    parser: &mut Parser,
    root_font_size: f64,
    is_nested: bool,
) -> ParseResult<String> {
    let mut output = String::new();
    loop {
        let start = parser.position();
        let Ok(token) = parser.next_including_whitespace_and_comments().cloned() else {
            return Ok(output);
        };
        let text = parser.slice_from(start);
        match &token {
            Token::Comment(_) => output.push(' '),
            Token::Ident(name) if name.eq_ignore_ascii_case("currentcolor") => {
                output += "currentColor"
            }
            Token::Dimension { value, unit, .. } if unit.eq_ignore_ascii_case("rem") => {
                output += &format!("{}px", value * root_font_size as f32);
            }
            Token::Function(name) if COLOR_FUNCTIONS.contains(&&*name.to_ascii_lowercase()) => {
                let arguments = parser.parse_nested_block(read_color_arguments)?;
                let original = parser.slice_from(start);
                // usvg ends a function at its first `)`, so a nested colour must have none.
                let is_readable = !is_nested && original.parse::<Color>().is_ok();
                match format!("{text}{arguments})").parse::<Color>() {
                    Ok(Color {
                        red,
                        green,
                        blue,
                        alpha,
                    }) if !is_readable => {
                        output += &format!("#{red:02x}{green:02x}{blue:02x}{alpha:02x}");
                    }
                    _ => output += original,
                }
            }
            _ if opens_block(&token) => {
                let mut content_end = start;
                let content = parser.parse_nested_block(|block| {
                    let content = convert_tokens(block, root_font_size, true);
                    content_end = block.position();
                    content
                })?;
                output.extend([text, &content, parser.slice_from(content_end)]);
            }
            _ => output += text,
        }
    }
}

/// Reads the arguments of a colour function, and writes a percentage alpha as a number.
fn read_color_arguments(parser: &mut Parser) -> ParseResult<String> {
    let mut arguments = String::new();
    let mut component_count = 0;
    loop {
        let start = parser.position();
        match parser.next().cloned() {
            Err(_) => return Ok(arguments),
            Ok(Token::Percentage { unit_value, .. }) if component_count == 3 => {
                arguments += &format!(" {unit_value}");
            }
            Ok(token) => {
                component_count += usize::from(!matches!(token, Token::Comma | Token::Delim('/')));
                arguments += parser.slice_from(start);
            }
        }
    }
}

/// Splits the value of a `font` shorthand into the shorthand without its line height, and that line height.
pub(crate) fn split_line_height(font: &str) -> Option<(String, &str)> {
    let mut parser = create_parser(font);
    let start = parser.position();
    let mut size_end = start;
    while *parser.next().ok()? != Token::Delim('/') {
        size_end = parser.position();
    }
    parser.skip_whitespace();
    let height_start = parser.position();
    parser.next().ok()?;
    let line_height = parser.slice_from(height_start);
    let family = &font[parser.position().byte_index()..];
    Some((
        format!("{} {}", parser.slice(start..size_end), family.trim()),
        line_height,
    ))
}
