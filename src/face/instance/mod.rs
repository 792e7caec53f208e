//! Reads a filled-in template into typed nodes: texts, images, flows, static fragments and the markup between
//! them.
//!
//! Afterwards every element has been validated and every image loaded. No font has been consulted.

mod document;
mod flow_element;
mod flow_structure;
mod image_crop;
mod image_element;
mod instantiate;
mod node_reader;
mod nodes;
mod text_content;
mod text_element;
mod text_style;

pub(crate) use document::{AssetLoader, ImageRequest, InstanceOptions};
pub(crate) use instantiate::instantiate_template;
pub(crate) use nodes::{
    FlowChild, FlowElement, FlowRole, ImageElement, InstantiatedTemplate, PageNode, PageProperties,
    ResizeMode, ShapeElement, TextNode, TextProperties,
};
