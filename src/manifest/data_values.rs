//! The values of the keys that describe a set's data files.

use encoding_rs::Encoding;
use toml::Value;

use super::values::{format_toml_value, written_as};
use crate::diagnostics::ValueError;

/// One text, or a list of at least one.
#[derive(Clone, Debug)]
pub(crate) struct TextList(pub Vec<String>);
written_as!(TextList, { "type": ["string", "array"], "items": { "type": "string" }, "minItems": 1 });

impl TextList {
    fn from_toml(value: Value) -> Result<Self, ValueError> {
        let items = value
            .as_array()
            .map_or(std::slice::from_ref(&value), Vec::as_slice);
        let texts: Option<Vec<String>> = items
            .iter()
            .map(|item| item.as_str().map(str::to_owned))
            .collect();
        let error = || {
            ValueError::new(
                format!("`{value}` is not a name or a list of names"),
                "write \"a\" or [\"a\", \"b\"]",
            )
        };
        texts
            .filter(|texts| !texts.is_empty())
            .map(Self)
            .ok_or_else(error)
    }
}

/// A row's number, or a number of rows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RowCount(pub usize);
written_as!(RowCount, { "type": "integer", "minimum": 0 });

impl RowCount {
    fn from_toml(value: Value) -> Result<Self, ValueError> {
        let count = value
            .as_integer()
            .and_then(|count| usize::try_from(count).ok());
        count.map(Self).ok_or_else(|| {
            ValueError::new(
                format!("`{value}` is not a number of rows"),
                "write 0 or more, without quotes",
            )
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Separator(pub char);
written_as!(Separator, { "type": "string", "examples": [",", ";", "\t", "|"] });

impl Separator {
    fn from_toml(value: Value) -> Result<Self, ValueError> {
        // In single quotes, TOML leaves the escape as two characters.
        match format_toml_value(&value)
            .replace("\\t", "\t")
            .replace("\\n", "\n")
            .parse::<char>()
        {
            Ok(separator) if separator != '"' && !separator.is_alphanumeric() => {
                Ok(Self(separator))
            }
            _ => Err(ValueError::new(
                format!("{value} is not a separator"),
                "write one character, such as \",\" or \"\\t\" for a tab",
            )),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TextEncoding(pub &'static Encoding);
written_as!(TextEncoding, { "type": "string", "examples": ["utf-8", "windows-1252", "windows-1250", "macintosh"] });

impl TextEncoding {
    fn from_toml(value: Value) -> Result<Self, ValueError> {
        let label = format_toml_value(&value);
        Encoding::for_label_no_replacement(label.as_bytes())
            .map(Self)
            .ok_or_else(|| {
                ValueError::new(
                    format!("`{label}` is not an encoding"),
                    "write one such as utf-8, windows-1252, windows-1250, macintosh or shift_jis",
                )
            })
    }
}
