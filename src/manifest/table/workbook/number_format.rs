//! Formats a stored number as a spreadsheet displays it.

use ssfmt::ast::{FormatPart, Section};
use ssfmt::{DateSystem, FormatOptions, NumberFormat};

/// The built-in formats for a short date, without and with its time.
pub(crate) const DATE_FORMAT_ID: u32 = 14;
pub(crate) const DATE_TIME_FORMAT_ID: u32 = 22;
/// The serial number of 1970-01-01.
const UNIX_EPOCH_SERIAL: f64 = 25_569.0;
/// Excel displays no later date.
const DAYS_TO_YEAR_10000: f64 = 2_958_466.0;
/// Private-use characters that enclose the digits which stand in for `General`.
const GENERAL_START: char = '\u{e000}';
const GENERAL_END: char = '\u{e001}';

const LITERAL_SLASH: &str = "\u{e002}";

pub(crate) struct CellFormat {
    format: NumberFormat,
    options: FormatOptions,
}

impl CellFormat {
    /// The format with this id in an XLSX file, or with `code` if the file defines it.
    /// Returns `None` for one that leaves a number as it is.
    pub(crate) fn new(id: u32, code: Option<&str>, uses_1904_dates: bool) -> Option<Self> {
        // The first two follow the computer's region, which the file does not record.
        let code = match (id, code) {
            (DATE_FORMAT_ID, _) => "yyyy-mm-dd",
            (DATE_TIME_FORMAT_ID, _) => "yyyy-mm-dd hh:mm",
            (_, Some(code)) => code,
            (5 | 6, _) => "$#,##0;($#,##0)",
            (7 | 8, _) => "$#,##0.00;($#,##0.00)",
            _ => ssfmt::builtin_formats::format_code_from_id(id)?,
        };
        if code == "@" || code.eq_ignore_ascii_case("general") {
            return None;
        }
        let date_system = if uses_1904_dates {
            DateSystem::Date1904
        } else {
            DateSystem::Date1900
        };
        let format = NumberFormat::parse(&substitute_placeholders(code)).ok()?;
        Some(Self {
            format,
            options: FormatOptions {
                date_system,
                ..FormatOptions::default()
            },
        })
    }

    pub(crate) fn is_date(&self) -> bool {
        self.format.is_date_format()
    }

    /// ssfmt's result, except where it differs from a spreadsheet's.
    pub(crate) fn format_number(&self, number: f64) -> String {
        let displayable = if self.is_date() {
            0.0..DAYS_TO_YEAR_10000
        } else {
            -1e15..1e15
        };
        let section_index = if number < 0.0 {
            1
        } else if number == 0.0 {
            2
        } else {
            0
        };
        let sections = self.format.sections();
        let is_hidden = sections.len() > 1
            && !self.format.has_condition()
            && sections
                .get(section_index)
                .is_some_and(|section| section.parts.is_empty());
        if is_hidden {
            return String::new();
        }
        if !displayable.contains(&number) || sections.len() == 1 && self.format.is_text_format() {
            return format_general(number);
        }
        // 1.005 is stored as slightly less, and must still round up.
        let correction = if number.fract() == 0.0 {
            0.0
        } else {
            number * 2.0 * f64::EPSILON
        };
        let text = self
            .format
            .format(number + correction, &self.options)
            .replace(LITERAL_SLASH, "/");
        match text
            .split_once(GENERAL_START)
            .zip(text.rsplit_once(GENERAL_END))
        {
            Some(((prefix, _), (_, suffix))) => {
                format!("{prefix}{}{suffix}", format_general(number.abs()))
            }
            None if self.is_date() => text,
            // A number that rounds to zero has no sign.
            None if number < 0.0
                && sections.len() == 1
                && !text.contains(|c| ('1'..='9').contains(&c)) =>
            {
                self.format_number(0.0)
            }
            // `0.#` leaves a point with no decimals after it.
            None if sections.iter().all(ends_in_optional_decimals) => {
                text.trim_end_matches('.').to_owned()
            }
            None => text,
        }
    }

    /// Applies a section such as `"Level "@` to a text cell.
    pub(crate) fn format_text(&self, text: &str) -> Option<String> {
        // A fourth section is always the one for text.
        let sections = self.format.sections();
        let section = sections
            .last()
            .filter(|section| section.has_text_placeholder() || sections.len() == 4)?;
        let format_part = |part: &FormatPart| match part {
            FormatPart::TextPlaceholder => text.to_owned(),
            FormatPart::Literal(literal) | FormatPart::EscapedLiteral(literal) => {
                literal.replace(LITERAL_SLASH, "/")
            }
            _ => String::new(),
        };
        Some(section.parts.iter().map(format_part).collect())
    }
}

fn ends_in_optional_decimals(section: &Section) -> bool {
    matches!(section.parts.last(), Some(FormatPart::Digit(placeholder)) if !placeholder.is_required())
}

/// Replaces what ssfmt misreads: it drops `General` after a prefix, as in `\+General`, and takes a quoted
/// slash for a fraction's.
fn substitute_placeholders(code: &str) -> String {
    let mut replaced = String::with_capacity(code.len());
    let mut is_quoted = false;
    let mut rest = code;
    while let Some(character) = rest.chars().next() {
        let mut length = character.len_utf8();
        if !is_quoted
            && rest
                .get(..7)
                .is_some_and(|word| word.eq_ignore_ascii_case("general"))
        {
            replaced += &format!("\"{GENERAL_START}\"0.000000000\"{GENERAL_END}\"");
            rest = &rest[7..];
            continue;
        } else if character == '\\' && !is_quoted {
            length = rest.ceil_char_boundary(2);
        }
        is_quoted ^= character == '"';
        replaced += if is_quoted && character == '/' {
            LITERAL_SLASH
        } else {
            &rest[..length]
        };
        rest = &rest[length..];
    }
    replaced
}

/// The date of `time` in UTC, as `2027-01-05`.
pub(crate) fn format_date(time: std::time::SystemTime) -> String {
    let days = time
        .duration_since(std::time::UNIX_EPOCH)
        .unwrap_or_default()
        .as_secs()
        / (24 * 60 * 60);
    let format = CellFormat::new(DATE_FORMAT_ID, None, false);
    format
        .map(|format| format.format_number(UNIX_EPOCH_SERIAL + days as f64))
        .unwrap_or_default()
}

/// The General format, which displays ten digits of a fraction: 0.1 + 0.2 is `0.3`.
pub(crate) fn format_general(number: f64) -> String {
    let rounded = if number.fract() == 0.0 {
        number
    } else {
        format!("{number:.9e}").parse().unwrap_or(number)
    };
    // Adding zero turns -0 into 0.
    (rounded + 0.0).to_string()
}
