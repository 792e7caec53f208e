//! The entry point: validates the elements that held placeholders, and reads the page's nodes.

use roxmltree::Document;

use super::document::{AssetLoader, InstanceDocument, InstanceOptions};
use super::node_reader::{NodeContext, NodeReader};
use super::nodes::{InstantiatedTemplate, PageProperties};
use crate::diagnostics::Report;
use crate::face::svg::{get_name, validate_element};
use crate::face::template::annotations;

/// `xml` is the template of `options`, filled in.
pub(crate) fn instantiate_template<'a>(
    xml: &'a Document<'a>,
    options: InstanceOptions<'a>,
    assets: &mut dyn AssetLoader,
    report: &mut Report,
) -> InstantiatedTemplate<'a> {
    let document = InstanceDocument::new(xml, options);
    let mut has_paint_servers = false;
    for node in xml.descendants() {
        has_paint_servers |= matches!(
            get_name(node),
            "linearGradient" | "radialGradient" | "pattern"
        );
        if annotations::needs_validation(node) && !document.is_display_none(node) {
            let declarations = document.get_declarations(node);
            let has_id = |id: &str| document.get_ids().contains_key(id);
            report.extend(validate_element(node, declarations, &has_id, || {
                document.get_span(node)
            }));
        }
    }
    let mut reader = NodeReader {
        document: &document,
        assets,
        report,
    };
    let nodes = reader.read_nodes(xml.root(), NodeContext::default());
    let properties = PageProperties {
        clip_size: document.page_size.filter(|_| options.page_width.is_none()),
        current_color: options.current_color,
        has_paint_servers,
        has_style_rules: document.cascade.has_rules(),
        is_for_resvg: options.is_for_resvg,
    };
    InstantiatedTemplate { nodes, properties }
}
