//! The templates and icons that are compiled in.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};

use crate::game::Kind;

static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates");
static ICONS_BY_NAME: LazyLock<BTreeMap<&str, &str>> = LazyLock::new(|| list_icons().collect());

/// The template for the walls, flaps and base of a net.
pub(super) const PANEL_TEMPLATE: &str = "panel";

/// The name and SVG of each built-in template.
pub(crate) fn list_templates() -> impl Iterator<Item = (&'static str, &'static str)> {
    list_svg_files(&TEMPLATES)
}

/// The name and SVG of each built-in icon.
pub(crate) fn list_icons() -> impl Iterator<Item = (&'static str, &'static str)> {
    TEMPLATES
        .get_dir("icons")
        .into_iter()
        .flat_map(list_svg_files)
}

/// The name and SVG of the built-in icon called `name`.
pub(super) fn find_icon(name: &str) -> Option<(&'static str, &'static str)> {
    ICONS_BY_NAME
        .get_key_value(name)
        .map(|(name, svg)| (*name, *svg))
}

/// Whether `reference` names a built-in template or an icon, as opposed to a file.
pub(super) fn is_bare_name(reference: &str) -> bool {
    !reference.contains(['.', '/', '\\'])
}

/// The template for a set that names no front.
pub(super) fn get_default_front(kind: Kind) -> &'static str {
    match kind {
        Kind::Cards | Kind::Supplies => "card",
        Kind::Disks => "disk",
        Kind::Tiles => "tile",
        Kind::Boards => "board",
        Kind::Standees => "standee",
        Kind::Dice => "die",
        Kind::Boxes => "box",
        Kind::Pages => "page",
    }
}

fn list_svg_files(directory: &'static Dir) -> impl Iterator<Item = (&'static str, &'static str)> {
    directory.files().filter_map(|file| {
        let name = file.path().file_name()?.to_str()?.strip_suffix(".svg")?;
        Some((name, file.contents_utf8()?))
    })
}
