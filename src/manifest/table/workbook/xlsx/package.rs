//! The relationships that lead from one part of an XLSX package to another.

use std::path::Path;

use indexmap::IndexMap;

use crate::diagnostics::Result;
use crate::input::Files;
use crate::manifest::table::workbook::archive::Archive;
use crate::manifest::table::workbook::xml::{find_elements, get_node_attribute};

/// By id: the last segment of the relationship's type, and its target as a part name or URL.
pub(crate) struct Relationships(IndexMap<String, (String, String)>);

impl Relationships {
    /// The relationships of `part_name`. The empty name is the package itself.
    pub(crate) fn read(archive: &mut Archive, part_name: &str) -> Result<Self> {
        let (directory, file_name) = part_name.rsplit_once('/').unwrap_or(("", part_name));
        let parse_relationship = |node: roxmltree::Node| {
            let kind = get_node_attribute(node, "Type")?
                .rsplit('/')
                .next()?
                .to_owned();
            let target = get_node_attribute(node, "Target")?;
            let target = match get_node_attribute(node, "TargetMode") {
                Some("External") => target.to_owned(),
                _ => Files::join_typed_path(Path::new(directory), target)
                    .to_string_lossy()
                    .replace('\\', "/"),
            };
            Some((get_node_attribute(node, "Id")?.to_owned(), (kind, target)))
        };
        let parse = |root: roxmltree::Node| {
            find_elements(root, "Relationship")
                .filter_map(parse_relationship)
                .collect()
        };
        archive
            .parse_part(&format!("{directory}/_rels/{file_name}.rels"), parse)
            .map(Self)
    }

    pub(crate) fn get_target(&self, id: &str, kind: &str) -> Option<&str> {
        self.0
            .get(id)
            .filter(|(own_kind, _)| own_kind == kind)
            .map(|(_, target)| target.as_str())
    }

    pub(crate) fn iter_targets(&self, kind: &'static str) -> impl Iterator<Item = &str> {
        self.0
            .values()
            .filter(move |(own_kind, _)| own_kind == kind)
            .map(|(_, target)| target.as_str())
    }
}
