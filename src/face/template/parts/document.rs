//! Turns a part that is a whole SVG file into an element of the template.

use std::collections::HashMap;
use std::sync::Arc;

use roxmltree::Node;

use crate::diagnostics::{Result, Source};
use crate::face::svg::{Viewport, apply_edits, create_attribute_edit};
use crate::svg;

/// CSS pixels, in which a viewport is measured.
const PIXELS_PER_MM: f64 = 96.0 / 25.4;
const PHYSICAL_UNITS: [&str; 5] = ["mm", "cm", "in", "pt", "pc"];
/// The prefixes that a fragment may use without declaring them, if the template declares them.
const FRAGMENT_START_TAG: &str =
    r#"<svg xmlns:xlink="1" xmlns:inkscape="2" xmlns:sodipodi="3" xmlns:serif="4">"#;

/// The markup of one file, in the form in which it goes into the template.
pub(super) struct PartMarkup {
    pub text: String,
    /// The line of the file on which `text` starts.
    pub first_line: usize,
    /// The scale of its user units.
    pub units_per_mm: f64,
}

impl PartMarkup {
    /// Takes `text` as it is, in a parent that has `units_per_mm`.
    pub(super) fn from_text(text: &str, units_per_mm: f64) -> Self {
        Self {
            text: text.trim_end_matches('\n').to_owned(),
            first_line: 1,
            units_per_mm,
        }
    }

    /// Fails if `text` is not well-formed. In the template, that error would point at the template.
    pub(super) fn from_fragment(
        text: &str,
        source: &Arc<Source>,
        units_per_mm: f64,
    ) -> Result<Self> {
        let part = Self::from_text(text, units_per_mm);
        svg::parse_svg(&format!("{FRAGMENT_START_TAG}{}</svg>", part.text), source)?;
        Ok(part)
    }

    /// Takes the root element of `text`, and sizes it for a parent that has `units_per_mm`.
    pub(super) fn from_document(
        text: &str,
        source: &Arc<Source>,
        units_per_mm: f64,
    ) -> Result<Self> {
        let document = svg::parse_svg(text.trim_start_matches([' ', '\t']), source)?;
        let text = document.input_text();
        let root = document.root_element();
        // A part that fills the page keeps its bleed.
        let mut edits = vec![create_attribute_edit(root, "overflow", "visible")];
        let mut inner_units_per_mm = units_per_mm;
        if let Some(viewport) = Viewport::from_element(root, None) {
            let size = match has_physical_size(root) {
                true => viewport.size * (units_per_mm / PIXELS_PER_MM),
                false => viewport.size,
            };
            let inner_size = viewport.inner_size;
            inner_units_per_mm *= inner_size.width / size.width;
            edits.push(create_attribute_edit(
                root,
                "width",
                &size.width.to_string(),
            ));
            edits.push(create_attribute_edit(
                root,
                "height",
                &size.height.to_string(),
            ));
            if !root.has_attribute("viewBox") {
                let view_box = format!("0 0 {} {}", inner_size.width, inner_size.height);
                edits.push(create_attribute_edit(root, "viewBox", &view_box));
            }
        }
        let prolog = &text[..root.range().start];
        let edited = apply_edits(&text[..root.range().end], edits);
        Ok(Self {
            text: expand_entities(&edited[prolog.len()..], prolog),
            first_line: prolog.matches('\n').count() + 1,
            units_per_mm: inner_units_per_mm,
        })
    }
}

/// Whether `text` is a whole SVG file, as opposed to a fragment.
pub(super) fn is_document(text: &str) -> bool {
    let mut rest = text.trim_start();
    while let Some((_, suffix)) = rest
        .strip_prefix("<!--")
        .and_then(|rest| rest.split_once("-->"))
    {
        rest = suffix.trim_start();
    }
    ["<?xml", "<!DOCTYPE", "<svg"]
        .iter()
        .any(|prefix| rest.starts_with(prefix))
}

/// The scale of the user units of a template. One whose `root` has no width is in millimetres.
pub(super) fn get_units_per_mm(root: Node) -> f64 {
    let has_width = root
        .attribute("width")
        .is_some_and(|width| !width.ends_with('%'));
    Viewport::from_element(root, None)
        .filter(|_| has_width)
        .map_or(1.0, |viewport| {
            viewport.inner_size.width / viewport.size.width * PIXELS_PER_MM
        })
}

fn has_physical_size(root: Node) -> bool {
    let side = root.attribute("width").or(root.attribute("height"));
    side.is_some_and(|side| PHYSICAL_UNITS.iter().any(|unit| side.ends_with(unit)))
}

/// Replaces the entities that `prolog` declares, as Illustrator's does, since the template lacks them.
fn expand_entities(markup: &str, prolog: &str) -> String {
    let declarations = prolog.split("<!ENTITY").skip(1);
    let entities: HashMap<&str, String> = declarations
        .filter_map(|declaration| {
            let (name, quoted) = declaration.split_at(declaration.find(['"', '\''])?);
            let value = quoted[1..].split(&quoted[..1]).next()?;
            Some((name.trim(), value.replace('\n', " ").replace('"', "&quot;")))
        })
        .collect();
    let mut segments = markup.split('&');
    let mut expanded = segments.next().unwrap_or_default().to_owned();
    for segment in segments {
        match segment.split_once(';') {
            Some((name, rest)) if let Some(value) = entities.get(name) => {
                expanded.extend([value.as_str(), rest])
            }
            _ => expanded.extend(["&", segment]),
        }
    }
    expanded
}
