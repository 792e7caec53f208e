//! The outline of a PDF of sheets: a bookmark for each set, with one under it for each group.

use indexmap::IndexMap;

use crate::render::pdf::Bookmark;
use crate::sheet::Page;

pub(super) fn create_outline(pages: &[Page]) -> Vec<Bookmark> {
    let mut bookmarks_by_set = IndexMap::<usize, Bookmark>::new();
    for (page_index, page) in pages.iter().enumerate() {
        for section in &page.sections {
            let bookmark = Bookmark {
                title: section.title.to_string(),
                page_index,
                ..Bookmark::default()
            };
            if section.is_group {
                bookmarks_by_set[&section.set_index].children.push(bookmark);
            } else {
                bookmarks_by_set.insert(section.set_index, bookmark);
            }
        }
    }
    bookmarks_by_set.into_values().collect()
}
