//! CSS syntax, and the conversion of CSS values to the subset that usvg reads.

mod sheet;
mod syntax;
mod transform;
mod values;
mod variables;

pub(crate) use sheet::RuleSet;
pub(crate) use syntax::{is_readable_by_usvg, parse_declarations};
pub(crate) use transform::{convert_transform, convert_transform_origin};
pub(crate) use values::{convert_value, is_css_attribute, needs_conversion, split_line_height};
pub(crate) use variables::{CustomProperties, find_variable, is_custom_property};
