//! Masks, filters and the clips that one path cannot express.
//!
//! A group that has any of them becomes one [`Effect`], whose fingerprints print records store. Unless it has
//! a filter other than a shadow, the effect holds an equivalent drawing of ordinary nodes, masks and shadows.

mod crop;
mod decompose;
mod images;
mod mask;
mod shadow;
mod silhouette;

pub(crate) use crop::crop_effects;
pub(super) use decompose::{ConvertedRoots, decompose_group};
