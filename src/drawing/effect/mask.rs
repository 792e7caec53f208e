//! Creates masks, and applies them to nodes.

use std::sync::Arc;

use crate::drawing::digest::Digest;
use crate::drawing::{Drawing, Effect, EffectKind, Mask, MaskKind, Node};

impl Mask {
    pub(crate) fn new(node: Node, kind: MaskKind) -> Self {
        Self {
            drawing: Arc::new(Drawing::new(vec![node])),
            kind,
        }
    }

    pub(crate) fn compute_fingerprint(&self) -> u64 {
        let mut digest = Digest::default();
        digest.add_integer(self.drawing.get_fingerprint());
        digest.add_bytes([self.kind as u8]);
        digest.finish()
    }

    /// Returns `None` if the mask hides all of `node`.
    pub(crate) fn apply_to_node(self, node: Node) -> Option<Node> {
        let bounds = node.get_bounds()?.intersect(self.drawing.get_bounds()?);
        if bounds.is_zero_area() {
            return None;
        }
        let content = Arc::new(Drawing::new(vec![node]));
        let mut digest = Digest::default();
        digest.add_integer(content.get_fingerprint());
        digest.add_integer(self.compute_fingerprint());
        let kind = EffectKind::Masked {
            content,
            mask: self,
        };
        Some(Effect::create_part(kind, bounds, digest.finish()))
    }
}
