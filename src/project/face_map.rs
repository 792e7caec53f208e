//! A map whose keys are faces, compared by identity.
//!
//! A face is immutable, and the render cache returns the same allocation for as long as its inputs are
//! unchanged. So a value that was computed from a face is valid for as long as that allocation exists.

use std::sync::{Arc, Weak};

use crate::concurrency::FastMap;
use crate::face::Face;

pub(crate) struct FaceMap<V> {
    /// By address. The weak reference keeps another face from being allocated at that address.
    entries: FastMap<usize, (Weak<Face>, V)>,
}

impl<V> Default for FaceMap<V> {
    fn default() -> Self {
        Self {
            entries: FastMap::default(),
        }
    }
}

impl<V> FaceMap<V> {
    pub(crate) fn get_value(&self, face: &Arc<Face>) -> Option<&V> {
        self.entries
            .get(&Arc::as_ptr(face).addr())
            .map(|(_, value)| value)
    }

    pub(crate) fn set_value(&mut self, face: &Arc<Face>, value: V) {
        self.entries
            .insert(Arc::as_ptr(face).addr(), (Arc::downgrade(face), value));
    }

    pub(crate) fn remove_dropped_faces(&mut self) {
        self.entries.retain(|_, (face, _)| face.strong_count() > 0);
    }
}
