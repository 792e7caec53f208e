//! `data-diff="ignore"`: objects that are printed, but left out when faces are compared.
//!
//! A face that has any is rendered a second time without them. That also removes their effect on their
//! neighbours in a flow or on a line.

use std::sync::Arc;

use super::svg::{DIFF_ATTRIBUTE, apply_edits, create_attribute_edit};
use crate::diagnostics::{Code, Diagnostic, Result, Source};
use crate::svg;

/// Returns `markup` with its ignored objects hidden, or `None` if it has none. `source` is its template.
pub(super) fn hide_ignored_objects(markup: &str, source: &Arc<Source>) -> Result<Option<String>> {
    if !markup.contains(DIFF_ATTRIBUTE) {
        return Ok(None);
    }
    let document = svg::parse_svg(markup, source)?;
    let mut edits = Vec::new();
    for node in document.descendants() {
        match node.attribute(DIFF_ATTRIBUTE) {
            None | Some("") => {}
            // Unlike a removed object, a hidden one can still be a text's frame.
            Some("ignore") => {
                let style = node.attribute("style").unwrap_or_default();
                let declarations = [style.trim_end_matches([';', ' ']), "display:none"];
                let style = declarations.join(if style.is_empty() { "" } else { ";" });
                edits.push(create_attribute_edit(node, "style", &style));
            }
            Some(value) => return Err(create_value_error(value, source)),
        }
    }
    Ok((!edits.is_empty()).then(|| apply_edits(markup, edits)))
}

fn create_value_error(value: &str, source: &Arc<Source>) -> Diagnostic {
    let message = format!("`{DIFF_ATTRIBUTE}` must be `ignore`, but is `{value}`");
    let whole_file = source.get_span(0..source.text.len());
    let attribute = format!("{DIFF_ATTRIBUTE}=\"{value}\"");
    let span = match source.text.contains(&attribute) {
        true => whole_file.narrow_to(&attribute),
        false => source.get_line_span(1),
    };
    Diagnostic::new(Code::Template, message)
        .set_default_span(&span)
        .add_hint("correct it, or remove the attribute")
}
