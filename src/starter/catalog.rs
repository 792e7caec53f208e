//! Lists the built-in templates and icons, and copies one of them into a game.
//!
//! A copy is returned as a set of files; nothing here writes to disk.

use std::path::Path;

use super::FileBundle;
use crate::diagnostics::{Code, Diagnostic, Result};
use crate::face::built_in::{list_icons, list_templates};

const ICONS_PER_ROW: usize = 6;

/// Formats each template's name with its description, and then the icons' names, in alphabetical order.
pub(crate) fn format_catalog() -> String {
    let mut lines = vec!["Templates, for a set's `front` or `back`:".to_owned()];
    let mut sorted_templates: Vec<_> = list_templates().collect();
    sorted_templates.sort_unstable();
    for (name, svg) in sorted_templates {
        let description = extract_description(svg).unwrap_or_default();
        lines.push(format!("  {name:<12} {description}"));
    }

    lines.push("\nIcons, for the field `icon`, or as :coin: in text:".to_owned());
    let mut icon_names: Vec<_> = list_icons().map(|(name, _)| name).collect();
    icon_names.sort_unstable();
    for row in icon_names.chunks(ICONS_PER_ROW) {
        let padded_names: Vec<_> = row.iter().map(|name| format!("{name:<12}")).collect();
        lines.push(format!("  {}", padded_names.join(" ").trim_end()));
    }
    lines.join("\n")
}

/// Returns the content of the first `<desc>` element of `svg`.
fn extract_description(svg: &str) -> Option<&str> {
    let (_, after_start_tag) = svg.split_once("<desc>")?;
    let (description, _) = after_start_tag.split_once("</desc>")?;
    Some(description)
}

/// Returns a copy of the template or icon called `name`, at its path in a game's directory.
///
/// `name` may include the directory, as in `icons/card`. Without one, a template takes precedence over an
/// icon of the same name.
///
/// # Errors
/// No template or icon is called `name`.
pub(crate) fn copy_built_in(name: &str) -> Result<FileBundle> {
    let requested_name = name.strip_suffix(".svg").unwrap_or(name);
    let template_files = list_templates().map(|file| ("templates", file));
    let icon_files = list_icons().map(|file| ("icons", file));
    for (directory, (stem, svg)) in template_files.chain(icon_files) {
        let directory = Path::new(directory);
        if stem == requested_name || directory.join(stem) == Path::new(requested_name) {
            let mut bundle = FileBundle::default();
            bundle.add_file(directory.join(format!("{stem}.svg")), svg.as_bytes());
            return Ok(bundle);
        }
    }
    let known_names = list_templates().chain(list_icons()).map(|(stem, _)| stem);
    Err(Diagnostic::new(
        Code::Usage,
        format!("there is no built-in template or icon `{name}`"),
    )
    .suggest_name(requested_name, known_names))
}
