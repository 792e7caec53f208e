//! Reads the spans and character data of a `<text>` element into styled paragraphs.

use std::path::Path;
use std::sync::Arc;

use kurbo::Size;
use roxmltree::Node;

use super::document::{AssetLoader, ImageRequest};
use super::text_style::apply_declarations;
use crate::diagnostics::{Report, Result};
use crate::expr::{MARKDOWN_FLAG, RICH_END, RICH_START};
use crate::face::image::ImageAsset;
use crate::face::svg::{Cascade, SVG_NAMESPACE, get_name, parse_length};
use crate::face::template::annotations;
use crate::text::{
    IconSource, InlineIcon, MarkdownOptions, StyledText, TextBuilder, TextPosition, TextStyle,
    push_markdown,
};

/// The outline of a check box, and the mark in a checked one, in a square of 20 units.
const CHECK_BOX_PATH: &str =
    "M3.5 1.5h13a2 2 0 0 1 2 2v13a2 2 0 0 1-2 2h-13a2 2 0 0 1-2-2v-13a2 2 0 0 1 2-2z";
const CHECK_MARK_PATH: &str = "M5 10.5l3.5 4 6.5-9";

/// Loads the icons of one text.
pub(crate) struct IconLoader<'a> {
    pub assets: &'a mut dyn AssetLoader,
    pub is_for_resvg: bool,
    /// Indexed by `InlineIcon::id`.
    pub images: Vec<Arc<ImageAsset>>,
    pub report: Report,
}

impl IconSource for IconLoader<'_> {
    fn get_tokens(&self) -> &[String] {
        self.assets.get_icons().get_tokens()
    }

    fn contains_name(&self, name: &str) -> bool {
        self.assets.get_icons().contains_name(name)
    }

    fn load_icon(&mut self, reference: &str, current_color: &str) -> Option<InlineIcon> {
        let request = ImageRequest {
            reference,
            directory: Path::new(""),
            current_color,
            is_for_resvg: self.is_for_resvg,
        };
        let image = self.report.record_error(self.assets.load_image(request))?;
        self.report.extend(image.diagnostics.iter().cloned());
        let icon = InlineIcon {
            id: self.images.len(),
            size: image.size,
            height: None,
        };
        self.images.push(image);
        Some(icon)
    }

    fn load_check_box(&mut self, is_checked: bool, color: &str) -> Option<InlineIcon> {
        let mark = if is_checked { CHECK_MARK_PATH } else { "" };
        let path = format!(
            r#"<path d="{CHECK_BOX_PATH}{mark}" fill="none" stroke="currentColor" stroke-width="1.4"/>"#
        );
        let svg = format!(r#"<svg xmlns="{SVG_NAMESPACE}" viewBox="0 0 20 20">{path}</svg>"#);
        self.load_icon(&format!("data:image/svg+xml,{svg}"), color)
    }
}

pub(crate) struct ContentReader<'a, 'r> {
    pub cascade: &'r Cascade<'a>,
    pub viewport_size: Size,
    pub is_wrapped: bool,
    pub markdown_options: MarkdownOptions<'a>,
}

impl<'a> ContentReader<'a, '_> {
    /// `style` is the computed style of `text`.
    pub(crate) fn read_content(
        &self,
        text: Node<'a, 'a>,
        style: &TextStyle<'a>,
        icons: &mut IconLoader,
    ) -> Result<StyledText<'a>> {
        let mut builder = TextBuilder::new(style.clone());
        self.read_element(text, style, &mut builder, icons)?;
        Ok(builder.finish())
    }

    fn read_element(
        &self,
        node: Node<'a, 'a>,
        style: &TextStyle<'a>,
        builder: &mut TextBuilder<'a>,
        icons: &mut IconLoader,
    ) -> Result<()> {
        self.apply_position(node, style, builder);
        for child in node.children() {
            if !child.is_element() {
                self.push_character_data(child.text().unwrap_or_default(), style, builder, icons)?;
                continue;
            }
            let declarations = self.cascade.get_declarations(child);
            if !declarations.is_display_none() {
                let mut child_style = apply_declarations(style.clone(), &declarations);
                child_style.paint += &declarations.format_paint();
                self.read_element(child, &child_style, builder, icons)?;
            }
        }
        Ok(())
    }

    /// `rich` and `markdown` enclose their output in `RICH_START` and `RICH_END`. All other text is literal.
    fn push_character_data(
        &self,
        text: &str,
        style: &TextStyle<'a>,
        builder: &mut TextBuilder<'a>,
        icons: &mut IconLoader,
    ) -> Result<()> {
        let mut segments = text.split(RICH_START);
        builder.push_text(segments.next().unwrap_or_default(), style);
        for (markup, literal) in
            segments.map(|segment| segment.split_once(RICH_END).unwrap_or((segment, "")))
        {
            match markup.strip_prefix(MARKDOWN_FLAG) {
                Some(markdown) => {
                    push_markdown(builder, markdown, style, self.markdown_options, icons)?
                }
                None => builder.push_rich_text(markup, style, icons),
            }
            builder.push_text(literal, style);
        }
        Ok(())
    }

    fn apply_position(&self, node: Node, style: &TextStyle<'a>, builder: &mut TextBuilder<'a>) {
        let read_length =
            |name, percent_base| parse_length(node.attribute(name)?, style.font_size, percent_base);
        let position = TextPosition {
            x: read_length("x", self.viewport_size.width),
            y: read_length("y", self.viewport_size.height),
            dx: read_length("dx", self.viewport_size.width).unwrap_or(0.0),
            dy: read_length("dy", self.viewport_size.height).unwrap_or(0.0),
        };
        let is_explicit_line = annotations::is_paragraph_start(node);
        let is_absolute = !self.is_wrapped && (position.x.is_some() || position.y.is_some());
        if builder.is_empty() || is_explicit_line || is_absolute {
            // In wrapped text, a span's position is only the drawing program's record of its own wrapping.
            let is_span = node
                .parent_element()
                .is_some_and(|parent| matches!(get_name(parent), "text" | "tspan"));
            let position = if self.is_wrapped && is_span {
                TextPosition::default()
            } else {
                position
            };
            builder.start_paragraph(style, position, is_explicit_line);
        } else if !self.is_wrapped {
            builder.shift_baseline(position.dy);
        }
    }
}
