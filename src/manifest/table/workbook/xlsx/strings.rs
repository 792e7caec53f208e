//! Shared and inline strings, with their runs.

use std::borrow::Cow;
use std::ops::ControlFlow;

use super::styles::set_font_property;
use crate::diagnostics::Result;
use crate::manifest::table::limits::{MAX_UNPACKED_BYTES, check_grid_size, check_text_size};
use crate::manifest::table::workbook::archive::Archive;
use crate::manifest::table::workbook::builder::{FontStyle, RichText};
use crate::manifest::table::workbook::xml::{XmlEvent, get_attribute, stream_events};

/// Consumes the events inside an `<si>` or `<is>` element.
#[derive(Default)]
pub(crate) struct StringParser {
    pub string: RichText,
    run_font: Option<FontStyle>,
    is_in_text: bool,
    /// A phonetic reading is stored beside Japanese text, but is not part of it.
    is_in_phonetic_run: bool,
}

impl StringParser {
    pub(crate) fn handle_event(&mut self, event: &XmlEvent) {
        match *event {
            XmlEvent::Start("r", _) | XmlEvent::End("r") => self.run_font = None,
            XmlEvent::Start("rPr", _) => self.run_font = Some(FontStyle::default()),
            XmlEvent::Start("rPh", _) => self.is_in_phonetic_run = true,
            XmlEvent::End("rPh") => self.is_in_phonetic_run = false,
            XmlEvent::Start("t", _) if !self.is_in_phonetic_run => {
                self.is_in_text = true;
                self.string.start_run(self.run_font);
            }
            XmlEvent::End("t") => self.is_in_text = false,
            XmlEvent::Start(name, element) => {
                if let Some(font) = &mut self.run_font {
                    set_font_property(font, name, get_attribute(element, "val").as_deref());
                }
            }
            XmlEvent::Text(text) if self.is_in_text => {
                self.string.text.push_str(&unescape_characters(text))
            }
            _ => {}
        }
    }
}

pub(crate) fn read_shared_strings(archive: &mut Archive, part_name: &str) -> Result<Vec<RichText>> {
    let mut strings = Vec::new();
    if !archive.has_part(part_name) {
        return Ok(strings);
    }
    let path = archive.display_path.clone();
    let mut parser = StringParser::default();
    let mut byte_count = 0;
    stream_events(
        archive.open_part(part_name, MAX_UNPACKED_BYTES)?,
        &path,
        |event| {
            parser.handle_event(&event);
            check_text_size(&path, byte_count + parser.string.text.len())?;
            if let XmlEvent::End("si") = event {
                byte_count += parser.string.text.len();
                strings.push(std::mem::take(&mut parser.string));
                check_grid_size(&path, 0, strings.len())?;
            }
            Ok(ControlFlow::Continue(()))
        },
    )?;
    Ok(strings)
}

/// Decodes `_x000D_`, the escape for characters that XML cannot hold.
pub(crate) fn unescape_characters(text: &str) -> Cow<'_, str> {
    if !text.contains("_x") {
        return text.into();
    }
    let mut decoded = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("_x") {
        let digits = after.get(..5).and_then(|escape| escape.strip_suffix('_'));
        let character =
            digits.and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?));
        decoded.push_str(before);
        decoded.push(character.unwrap_or('_'));
        rest = if character.is_some() {
            &after[5..]
        } else {
            &rest[before.len() + 1..]
        };
    }
    (decoded + rest).into()
}
