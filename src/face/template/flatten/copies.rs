//! The queue of elements to copy into a flattened document, from its own file or from another.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use crate::diagnostics::Source;
use crate::face::svg::css::CustomProperties;

/// A prepared file that a `<use>` refers to.
pub(crate) trait LinkedSvg {
    fn get_source(&self) -> &Arc<Source>;
    fn get_markup(&self) -> &str;
    /// The directory that its links are relative to.
    fn get_directory(&self) -> &Path;
    /// The `href` of the image at `index`.
    fn get_link(&self, index: usize) -> Option<&str>;
}

#[derive(Clone)]
pub(super) struct CopyRequest {
    /// 0 is the document that is being flattened.
    pub file_index: usize,
    /// Empty for the root element.
    pub id: String,
    /// The properties that it inherits from a `<use>`, in place of those of its ancestors.
    pub inherited: Option<Rc<CustomProperties>>,
    /// The line of the flattened document's template that led to it.
    pub line: usize,
    /// The number of copies that led to it.
    pub depth: usize,
}

type CopyKey = (usize, String, Option<*const CustomProperties>);

#[derive(Default)]
pub(super) struct CopyQueue {
    /// They are never removed, which keeps the addresses in `indices` unique.
    requests: Vec<CopyRequest>,
    indices: HashMap<CopyKey, usize>,
    /// By file index.
    pending_indices: BTreeMap<usize, Vec<usize>>,
}

impl CopyQueue {
    /// Returns the id that the copy will have. Equal requests share one copy.
    pub(super) fn add_request(&mut self, request: CopyRequest) -> String {
        let key = (
            request.file_index,
            request.id.clone(),
            request.inherited.as_ref().map(Rc::as_ptr),
        );
        let index = *self.indices.entry(key).or_insert(self.requests.len());
        let id = format_copy_id(index, &request.id);
        if index == self.requests.len() {
            self.pending_indices
                .entry(request.file_index)
                .or_default()
                .push(index);
            self.requests.push(request);
        }
        id
    }

    pub(super) fn find_pending_file(&self) -> Option<usize> {
        self.pending_indices.keys().next().copied()
    }

    /// Returns a pending request for the file at `file_index`, and the request's index.
    pub(super) fn take_request(&mut self, file_index: usize) -> Option<(usize, CopyRequest)> {
        let Some(index) = self.pending_indices.get_mut(&file_index)?.pop() else {
            self.pending_indices.remove(&file_index);
            return None;
        };
        Some((index, self.requests[index].clone()))
    }
}

/// The id that the element `id` has in the copy at `index`. No drawing program starts an id with `¤`.
pub(super) fn format_copy_id(index: usize, id: &str) -> String {
    format!("¤{index}-{id}")
}
