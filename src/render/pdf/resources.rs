//! The resources that content streams refer to. Each is named by a hash of its content, and so is stored once.

use std::collections::BTreeMap;
use std::sync::Arc;

use kurbo::{Affine, Rect};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::color_mode::ColorMode;
use super::shading::Shading;
use crate::drawing::{BlendMode, Drawing, Mask, Node, Pattern, RasterImage};

pub(crate) type ResourceMap = BTreeMap<ResourceName, Resource>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ResourceName(u64);

impl ResourceName {
    pub(crate) fn from_font_fingerprint(fingerprint: u64) -> Self {
        Self(fingerprint)
    }

    pub(crate) fn from_bytes(name: &[u8]) -> Option<Self> {
        u64::from_str_radix(str::from_utf8(name).ok()?, 16)
            .ok()
            .map(Self)
    }
}

impl std::fmt::Display for ResourceName {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:x}", self.0)
    }
}

/// `mm_per_unit` is the largest printed size of a unit of the content's coordinates.
#[derive(Clone)]
pub(crate) enum Resource {
    Font,
    GraphicsState {
        alpha: u8,
        blend: BlendMode,
    },
    Form {
        drawing: Arc<Drawing>,
        mm_per_unit: f64,
        is_layer: bool,
    },
    SoftMask {
        mask: Mask,
        mm_per_unit: f64,
    },
    /// Another resource in [`ColorMode::Luminance`].
    Luminance(Box<Resource>),
    Shading(Shading),
    Pattern {
        pattern: Arc<Pattern>,
        matrix: Affine,
        mm_per_unit: f64,
        /// Each cell extends over the edges of its neighbours, with their content.
        has_overlap: bool,
    },
    Image {
        image: Arc<RasterImage>,
        /// In pixels, if its resolution is higher than necessary.
        downsampled_size: Option<(u32, u32)>,
    },
    RasterizedNode {
        node: Node,
        area: Rect,
        size: (u32, u32),
    },
}

impl Resource {
    /// The resource that a stream in `color_mode` uses in its place.
    pub(crate) fn with_color_mode(self, color_mode: ColorMode) -> Self {
        let has_colors = !matches!(
            self,
            Self::Font | Self::GraphicsState { .. } | Self::SoftMask { .. }
        );
        if has_colors && color_mode == ColorMode::Luminance {
            Self::Luminance(Box::new(self))
        } else {
            self
        }
    }

    pub(crate) fn is_image(&self) -> bool {
        match self {
            Self::Luminance(inner) => inner.is_image(),
            _ => matches!(self, Self::Image { .. } | Self::RasterizedNode { .. }),
        }
    }

    /// Its subdictionary of `/Resources`.
    pub(crate) fn get_category(&self) -> &'static str {
        match self {
            Self::Font => "Font",
            Self::GraphicsState { .. } | Self::SoftMask { .. } => "ExtGState",
            Self::Luminance(inner) => inner.get_category(),
            Self::Shading(_) => "Shading",
            Self::Pattern { .. } => "Pattern",
            Self::Form { .. } | Self::Image { .. } | Self::RasterizedNode { .. } => "XObject",
        }
    }

    pub(crate) fn compute_name(&self) -> ResourceName {
        let hash_name = |fingerprint, details: std::fmt::Arguments| {
            ResourceName(xxh3_64_with_seed(
                details.to_string().as_bytes(),
                fingerprint,
            ))
        };
        match self {
            Self::Font => ResourceName(0),
            Self::GraphicsState { alpha, blend } => {
                ResourceName(u64::from(*alpha) << 8 | *blend as u64)
            }
            Self::Form {
                drawing,
                is_layer: false,
                ..
            } => ResourceName(drawing.get_fingerprint()),
            Self::Form {
                drawing,
                mm_per_unit,
                ..
            } => hash_name(drawing.get_fingerprint(), format_args!("{mm_per_unit:.3e}")),
            Self::SoftMask { mask, mm_per_unit } => hash_name(
                mask.compute_fingerprint(),
                format_args!("{mm_per_unit:.3e}"),
            ),
            Self::Luminance(inner) => hash_name(inner.compute_name().0, format_args!("luminance")),
            Self::Shading(shading) => hash_name(0, format_args!("{shading:?}")),
            Self::Pattern {
                pattern, matrix, ..
            } => hash_name(
                pattern.tile.get_fingerprint(),
                format_args!("{:?}", (pattern.cell, matrix)),
            ),
            Self::Image { image, .. } => ResourceName(image.fingerprint),
            Self::RasterizedNode { node, size, .. } => {
                hash_name(node.compute_fingerprint(), format_args!("{size:?}"))
            }
        }
    }
}
