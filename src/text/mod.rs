//! Text layout, in three calls: [`measure_text`] shapes styled paragraphs, [`break_lines`] fits them into
//! an area, and [`draw_text`] returns the positioned glyphs, icons and decorations.
//!
//! A text that holds Markdown also has blocks, which `block_layout` positions within the same three calls.
//!
//! Lengths are in the caller's units. Nothing here knows of SVG or of games.

mod block;
mod block_builder;
mod block_layout;
mod builder;
mod caption;
mod clusters;
mod column_widths;
mod draw;
mod embedding;
mod emoji;
mod fallback;
mod fill;
mod font_family;
mod font_variant;
mod fonts;
mod frame;
mod hyphenation;
mod language;
mod line_box;
mod line_breaking;
mod line_layout;
mod markdown;
mod measure;
mod paragraph;
mod rich;
mod shaper;
mod shaping_cache;
mod sizing;
mod span_kinds;
mod style;
mod system_fonts;

pub(crate) use block_builder::{MarkdownOptions, push_markdown};
pub(crate) use builder::{IconSource, TextBuilder};
pub(crate) use caption::Caption;
pub(crate) use draw::{TextItem, draw_text, get_total_bounds};
pub(crate) use emoji::{Presentation, resolve_presentation};
pub(crate) use font_family::FontFamily;
pub(crate) use fonts::{FontLibrary, FontSelection};
pub(crate) use frame::Frame;
pub(crate) use language::Language;
pub(crate) use line_breaking::{TextArea, break_lines, break_lines_at_scale};
pub(crate) use line_layout::{LineLayout, Overflow};
pub(crate) use measure::{MeasuredText, measure_text};
pub(crate) use paragraph::{InlineIcon, StyledText, TextPosition};
pub(crate) use shaper::Shaper;
pub(crate) use sizing::{TextMetrics, measure_wrapped_text};
pub(crate) use style::{Alignment, Hyphens, LineHeight, TextStyle};
