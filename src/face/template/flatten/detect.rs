//! Decides whether a document must be flattened.

use roxmltree::{Document, Node};
use simplecss::Declaration;

use crate::concurrency::Memo;
use crate::face::svg::css::{RuleSet, is_readable_by_usvg, needs_conversion, parse_declarations};
use crate::face::svg::get_external_target;

/// usvg tests every selector against every element, which is quadratic for a sheet with a class per shape.
const MAX_USVG_SELECTORS: usize = 100;

/// In a deck whose styles differ on every card, more entries would only use memory.
const MAX_CACHED_STYLES: usize = 4096;

/// Whether usvg misreads a `style` attribute, by its hash. The faces of a set repeat most of them.
pub(crate) type MisreadStyles = Memo<u64, bool>;

pub(crate) fn needs_flattening(document: &Document, styles: &MisreadStyles) -> bool {
    let rules = RuleSet::new(document);
    rules.get_selector_count() > MAX_USVG_SELECTORS
        || !rules.is_readable_by_usvg()
        // Layout wraps and replaces the children of a flow, so selectors would match other elements.
        || rules.get_selector_count() > 0 && document.input_text().contains(" data-flow=")
        || rules.iter_declarations().any(is_misread)
        || document.descendants().any(|node| is_element_misread(node, styles))
}

fn is_misread(declaration: &Declaration) -> bool {
    needs_conversion(declaration.name, declaration.value)
}

fn is_element_misread(node: Node, styles: &MisreadStyles) -> bool {
    get_external_target(node).is_some()
        || node.attributes().any(|attribute| {
            if attribute.name() != "style" {
                return needs_conversion(attribute.name(), attribute.value());
            }
            let style = attribute.value();
            let hash = xxhash_rust::xxh3::xxh3_64(style.as_bytes());
            styles.get_or_compute_bounded(MAX_CACHED_STYLES, hash, || {
                let declarations = parse_declarations(style);
                !is_readable_by_usvg(style, &declarations) || declarations.iter().any(is_misread)
            })
        })
}
