//! Formats changes as a self-contained HTML page of before and after images, without scripts.

use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kurbo::Shape;
use rayon::prelude::*;

use super::change::{Change, ChangeKind, PieceState};
use super::comparison::Changes;
use super::report::format_label;
use crate::diagnostics::Result;
use crate::drawing::raster::{encode_jpeg, encode_png};
use crate::face::Face;
use crate::geometry::format_path_data;
use crate::output::{FileOrigin, OutputWriter, OverwritePolicy};
use crate::render::Renderer;
use crate::strings::escape_xml;

/// Further changes have no images, so that the page stays small when a template changes every piece.
const MAX_ILLUSTRATED_CHANGES: usize = 200;
/// A face is displayed at about its physical size, with its longer side clamped. In CSS pixels.
const PIXELS_PER_MM: f64 = 3.4;
const MIN_DISPLAY_SIDE: f64 = 110.0;
const MAX_DISPLAY_SIDE: f64 = 500.0;
/// Image pixels per CSS pixel, for high-density screens.
const DEVICE_PIXEL_RATIO: f64 = 2.0;

const INDEX_GROUP: &str = "changes";

/// Writes the page of `changes` at `path`.
pub(crate) fn save_html(changes: &Changes, path: &Path) -> Result<()> {
    let page = changes.to_html()?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let directory = path.parent().unwrap_or(Path::new(""));
    let mut writer = OutputWriter::open(directory, Path::new(""), OverwritePolicy::Indexed)?;
    writer.adopt_file(&name, INDEX_GROUP, is_unindexed_page);
    let origin = FileOrigin {
        group: INDEX_GROUP.into(),
        cache_key: 0,
    };
    writer.stage_file(&name, origin, |file| file.write_all(page.as_bytes()))?;
    writer.commit(|_, _| false).map(drop)
}

/// Whether `path` is a page from before pages were listed in the output index. Those name no generator.
fn is_unindexed_page(path: &Path) -> bool {
    let prologue = include_str!("page.html")
        .split("<meta name=\"generator\"")
        .next()
        .unwrap_or_default();
    let page = std::fs::read_to_string(path).unwrap_or_default();
    page.strip_prefix(prologue)
        .is_some_and(|remainder| remainder.starts_with("<title>"))
        && page.contains(": changes since ")
}

impl Changes<'_> {
    pub(crate) fn to_html(&self) -> Result<String> {
        let renderer = Renderer::default();
        let mut remaining_images = MAX_ILLUSTRATED_CHANGES;
        let mut links = String::new();
        let mut sections = String::new();
        for kind in ChangeKind::ALL {
            let changes: Vec<_> = self.filter_by_kind(kind).collect();
            if changes.is_empty() {
                continue;
            }
            let articles = changes.par_iter().enumerate();
            let articles = articles.map(|(index, change)| {
                format_article(change, (index < remaining_images).then_some(&renderer))
            });
            let articles = articles.collect::<Result<String>>()?;
            let name = kind.get_name();
            let count = changes.len();
            links += &format!(r##"<a class="{name}" href="#{name}">{name} <b>{count}</b></a>"##);
            sections += &format!(
                "<section class=\"{name}\" id=\"{name}\"><h2>{name}</h2>\n<div>{articles}</div></section>\n"
            );
            remaining_images = remaining_images.saturating_sub(count);
        }
        let limits = [
            (!self.baseline.is_revision() && !self.items.is_empty()).then(|| {
                "Earlier pictures and fields are shown only against a git revision.".to_owned()
            }),
            (self.items.len() > MAX_ILLUSTRATED_CHANGES)
                .then(|| format!("The first {MAX_ILLUSTRATED_CHANGES} changes have pictures.")),
        ];
        let notes = self
            .format_notes()
            .into_iter()
            .chain(limits.into_iter().flatten());
        let notes: String = notes
            .map(|note| format!("<p class=\"note\">{}</p>", escape_xml(&note)))
            .collect();
        Ok(format!(
            include_str!("page.html"),
            style = include_str!("page.css"),
            game = escape_xml(&self.project.game().name),
            since = escape_xml(&self.baseline.name),
            verdict = escape_xml(&self.format_summary()),
            notes = notes,
            links = links,
            sections = sections,
        ))
    }
}

fn format_article(change: &Change, renderer: Option<&Renderer>) -> Result<String> {
    let figures = renderer
        .map(|renderer| format_figures(change, renderer))
        .transpose()?
        .unwrap_or_default();
    let rows = change
        .get_field_changes()
        .into_iter()
        .flatten()
        .map(|field| {
            let [name, before, after] =
                [&field.field, &field.before, &field.after].map(|text| escape_xml(text));
            format!(
                "<tr><th>{name}</th><td><del>{before}</del></td><td><ins>{after}</ins></td></tr>"
            )
        });
    let rows: String = rows.collect();
    let table = if rows.is_empty() {
        rows
    } else {
        format!("<table>{rows}</table>")
    };
    Ok(format!(
        "<article><h3>{}</h3><p><code>{}</code> {}</p>{figures}{table}</article>\n",
        escape_xml(&format_label(change.get_entry())),
        escape_xml(&change.get_entry().get_path()),
        escape_xml(&change.format_details()),
    ))
}

/// Formats each changed face before and after. For other kinds of change, formats only the front.
fn format_figures(change: &Change, renderer: &Renderer) -> Result<String> {
    let format_row = |figures: String| format!("<div class=\"faces\">{figures}</div>");
    if !matches!(change.kind, ChangeKind::Changed | ChangeKind::Unknown) {
        let front = get_face(&change.after, "front").or(get_face(&change.before, "front"));
        return front.map_or(Ok(String::new()), |front| {
            format_figure(front, "Front", "", renderer).map(format_row)
        });
    }
    let areas: kurbo::BezPath = change
        .get_changed_areas()
        .iter()
        .flatten()
        .flat_map(|area| area.path_elements(1.0))
        .collect();
    let sides = change.get_changed_faces();
    // The areas are the union over both faces, so they are highlighted only if the front alone changed.
    let highlight_path = if sides == ["front"] {
        format_path_data(&areas)
    } else {
        String::new()
    };
    let format_side = |side: &&str| {
        let states = [
            (&change.before, "before", ""),
            (&change.after, "after", &highlight_path),
        ];
        let figures = states
            .into_iter()
            .filter_map(|(state, stage, highlight_path)| {
                Some(format_figure(
                    get_face(state, side)?,
                    &format!("{side}, {stage}"),
                    highlight_path,
                    renderer,
                ))
            });
        figures.collect::<Result<String>>().map(format_row)
    };
    sides.iter().map(format_side).collect()
}

fn get_face<'a>(state: &Option<PieceState<'a>>, side: &str) -> Option<&'a Face> {
    let rendered = state.as_ref()?.rendered?;
    if side == "back" {
        rendered.back.as_deref()
    } else {
        Some(&rendered.front)
    }
}

/// `highlight_path` is the SVG path data of the changed areas, in millimetres, or empty.
fn format_figure(
    face: &Face,
    caption: &str,
    highlight_path: &str,
    renderer: &Renderer,
) -> Result<String> {
    let size = face.outline.size.to_rect().size();
    let display_side = (size.max_side() * PIXELS_PER_MM).clamp(MIN_DISPLAY_SIDE, MAX_DISPLAY_SIDE);
    let display_size = (size * (display_side / size.max_side())).ceil();
    let pixels = renderer.rasterize_face(
        face,
        (display_size.width * DEVICE_PIXEL_RATIO) as u32,
        (display_size.height * DEVICE_PIXEL_RATIO) as u32,
    )?;
    let is_jpeg = face.drawing.has_images() && face.outline.is_rect();
    let format = if is_jpeg { "jpeg" } else { "png" };
    let bytes = if is_jpeg {
        encode_jpeg(pixels, None)?
    } else {
        encode_png(&pixels, None)?
    };
    let highlight_svg = match highlight_path {
        "" => String::new(),
        path => format!(
            r#"<svg viewBox="0 0 {} {}"><path d="{path}"/></svg>"#,
            size.width, size.height
        ),
    };
    Ok(format!(
        r#"<figure><div><img alt="{caption}" width="{}" height="{}" src="data:image/{format};base64,{}">{highlight_svg}</div><figcaption>{caption}</figcaption></figure>"#,
        display_size.width,
        display_size.height,
        BASE64_STANDARD.encode(bytes),
    ))
}
