//! Writes the document outline (ISO 32000-1, 12.3.3). printpdf's cannot nest, and lopdf's cannot point
//! within a page.

use lopdf::{Dictionary, Document, Object, ObjectId, dictionary};

use crate::geometry::Length;
use crate::render::page::RenderedPage;

/// An entry of the outline. Every entry is open, so that a reader shows its children.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bookmark {
    pub title: String,
    /// From 0.
    pub page_index: usize,
    /// The distance from the top of the page to its target.
    pub top_offset: Length,
    pub children: Vec<Bookmark>,
}

/// Adds `bookmarks` to the catalog of `document`, whose page tree holds `pages`.
pub(super) fn add_outline(
    document: &mut Document,
    bookmarks: &[Bookmark],
    pages: &[RenderedPage],
) -> lopdf::Result<()> {
    if bookmarks.is_empty() {
        return Ok(());
    }
    let root_id = document.new_object_id();
    let mut writer = OutlineWriter {
        page_ids: document.page_iter().collect(),
        pages,
        document: &mut *document,
    };
    writer.write_node(root_id, dictionary! { "Type" => "Outlines" }, bookmarks);
    document.catalog_mut()?.set("Outlines", root_id);
    Ok(())
}

struct OutlineWriter<'a> {
    document: &'a mut Document,
    page_ids: Vec<ObjectId>,
    pages: &'a [RenderedPage],
}

impl OutlineWriter<'_> {
    /// Writes `node` as the object `id`, with `children` under it. Returns the number of its descendants.
    fn write_node(&mut self, id: ObjectId, mut node: Dictionary, children: &[Bookmark]) -> i64 {
        let child_ids: Vec<ObjectId> = children
            .iter()
            .map(|_| self.document.new_object_id())
            .collect();
        let mut descendant_count = 0;
        for (index, child) in children.iter().enumerate() {
            let mut child_node = dictionary! {
                "Title" => lopdf::text_string(&child.title),
                "Parent" => id,
                "Dest" => self.create_destination(child),
            };
            if let Some(previous_id) = child_ids[..index].last() {
                child_node.set("Prev", *previous_id);
            }
            if let Some(next_id) = child_ids.get(index + 1) {
                child_node.set("Next", *next_id);
            }
            descendant_count += 1 + self.write_node(child_ids[index], child_node, &child.children);
        }
        if let Some((first_id, last_id)) = child_ids.first().zip(child_ids.last()) {
            node.set("First", *first_id);
            node.set("Last", *last_id);
            node.set("Count", descendant_count);
        }
        self.document.set_object(id, node);
        descendant_count
    }

    /// The null values keep the reader's horizontal position and zoom.
    fn create_destination(&self, bookmark: &Bookmark) -> Vec<Object> {
        let top = self.pages[bookmark.page_index].size.height - bookmark.top_offset;
        vec![
            self.page_ids[bookmark.page_index].into(),
            "XYZ".into(),
            Object::Null,
            Object::Real(top.to_pt()),
            Object::Null,
        ]
    }
}
