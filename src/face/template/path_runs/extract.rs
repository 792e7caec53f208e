//! Replaces runs of paths with placeholders, wherever nothing else depends on their geometry or their number.

use std::collections::HashSet;
use std::fmt::Write;
use std::sync::Arc;

use roxmltree::{Document, Node};

use super::run::{ID_PREFIX, PathRun};
use super::scan::{find_path_runs, is_paint_property};
use crate::diagnostics::Source;
use crate::face::svg::{
    Cascade, Declarations, IdMap, Viewport, collect_ids, get_name, has_effect, iter_references,
    iter_text, parse_url_id,
};

/// A smaller drawing would not repay the additional pass.
const MIN_SOURCE_BYTES: usize = 64 * 1024;
/// Parts of the selectors that test an element's attributes or siblings, which a placeholder does not have.
const CONTEXTUAL_SELECTORS: [&str; 5] = ["[", "+", "~", "-child", "-of-type"];

/// Finds the placeholders that can stand for their runs.
struct PlaceholderFilter<'a, 'input> {
    runs: &'a [PathRun],
    cascade: Cascade<'a>,
    ids: IdMap<'a, 'input>,
    referenced_ids: HashSet<&'a str>,
    accepted_indices: HashSet<usize>,
}

/// Returns the text of `source` with a placeholder for each run, and the runs. Every line keeps its number.
/// Returns `None` if there is nothing to extract.
pub(crate) fn extract_path_runs(source: &Arc<Source>) -> Option<(String, Vec<PathRun>)> {
    let text = &source.text;
    if text.len() < MIN_SOURCE_BYTES {
        return None;
    }
    let runs = find_path_runs(text).filter(|runs| !runs.is_empty())?;
    let markup = replace_runs(text, &runs);
    let accepted_indices = select_runs(&crate::svg::parse_svg(&markup, source).ok()?, &runs)?;
    let runs: Vec<_> = (0..)
        .zip(runs)
        .filter_map(|(index, run)| accepted_indices.contains(&index).then_some(run))
        .collect();
    (!runs.is_empty()).then(|| (replace_runs(text, &runs), runs))
}

fn replace_runs(text: &str, runs: &[PathRun]) -> String {
    let mut markup = String::new();
    let mut offset = 0;
    for (index, run) in runs.iter().enumerate() {
        markup += &text[offset..run.range.start];
        let attributes = &run.attributes;
        let _ = write!(
            markup,
            r#"<path id="{ID_PREFIX}{index}" d="M0 0H1V1Z"{attributes}/>"#
        );
        let line_breaks = memchr::memchr_iter(b'\n', text[run.range.clone()].as_bytes());
        markup += &"\n".repeat(line_breaks.count());
        offset = run.range.end;
    }
    markup + &text[offset..]
}

/// The indices of the runs that can be extracted. `document` has a placeholder for each of `runs`.
fn select_runs(document: &Document, runs: &[PathRun]) -> Option<HashSet<usize>> {
    let root = document.root_element();
    // usvg measures the content of a page that has no size.
    Viewport::from_element(root, None)?;
    let has_contextual_selector = root
        .descendants()
        .filter(|node| get_name(*node) == "style")
        .flat_map(iter_text)
        .any(|css| CONTEXTUAL_SELECTORS.iter().any(|part| css.contains(part)));
    if has_contextual_selector {
        return None;
    }
    let mut filter = PlaceholderFilter {
        runs,
        cascade: Cascade::new(document),
        ids: collect_ids(document),
        referenced_ids: root.descendants().flat_map(iter_references).collect(),
        accepted_indices: HashSet::new(),
    };
    filter.visit_container(root);
    Some(filter.accepted_indices)
}

impl<'a, 'input> PlaceholderFilter<'a, 'input> {
    fn visit_container(&mut self, container: Node<'a, 'input>) {
        if !self.is_plain_container(container) {
            return;
        }
        for child in container.children() {
            if get_name(child) == "g" {
                self.visit_container(child);
            } else if let Some(index) = child.attribute("id").and_then(PathRun::parse_id)
                && let Some(run) = self.runs.get(index)
                && self.has_plain_paint(child, run)
            {
                self.accepted_indices.insert(index);
            }
        }
    }

    /// Whether `container` is drawn once, and independently of the bounds of its content.
    fn is_plain_container(&self, container: Node<'a, 'input>) -> bool {
        let declarations = self.cascade.get_declarations(container);
        // Punchboard's own attributes may lay the content out.
        let has_own_attribute = declarations
            .0
            .iter()
            .any(|(name, _)| name.starts_with("data-") && *name != "data-name");
        let is_referenced = container
            .attribute("id")
            .is_some_and(|id| self.referenced_ids.contains(id));
        !has_own_attribute
            && !is_referenced
            && !has_effect(&declarations, &self.ids)
            && !self.has_nested_clip(&declarations)
            && !has_fitted_paint(&declarations)
    }

    /// `has_effect` does not see a clip that a style sheet applies to a clip.
    fn has_nested_clip(&self, declarations: &Declarations) -> bool {
        let clip_id = declarations.get_value("clip-path").and_then(parse_url_id);
        let clip = clip_id.and_then(|id| self.ids.get(id));
        clip.into_iter().flat_map(Node::descendants).any(|node| {
            let declarations = self.cascade.get_declarations(node);
            declarations.get_value("clip-path").is_some()
        })
    }

    /// Whether the paint of `placeholder` applies to each path of `run`.
    fn has_plain_paint(&self, placeholder: Node<'a, 'input>, run: &PathRun) -> bool {
        let has_own_fills = run.paths[0].fill.is_some();
        let is_supported = |(name, value): &(&str, &str)| match *name {
            "fill" => !has_own_fills,
            "opacity" => value.trim() == "1",
            name => is_paint_property(name),
        };
        let css = self.cascade.list_css_declarations(placeholder);
        css.iter().all(is_supported)
            && !has_fitted_paint(&self.cascade.get_declarations(placeholder))
    }
}

/// Whether `declarations` may set a gradient, a pattern or a marker, which usvg fits to each path.
fn has_fitted_paint(declarations: &Declarations) -> bool {
    declarations.0.iter().any(|(name, value)| {
        let can_refer = matches!(*name, "fill" | "stroke") || name.starts_with("marker");
        can_refer && (value.contains("url(") || value.contains("var("))
    })
}
