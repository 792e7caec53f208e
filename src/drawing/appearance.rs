//! A hash of what a drawing shows, which print records store.
//!
//! The canonical form is the sequence of shapes, glyphs and images in paint order, each with its transform
//! to the page, between markers for clips and layers. It does not depend on how nodes are grouped or shared,
//! on how glyphs are divided into runs, or on any part of a font file but the outlines that are drawn.

use std::sync::Arc;

use kurbo::Affine;
use tiny_skia::ColorU8 as Color;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::digest::Digest;
use super::font::GlyphRun;
use super::node::{Drawing, Group, Node, Paint, Shape};
use crate::concurrency::Memo;

/// Positions are rounded to about a micrometre.
const STEPS_PER_MM: f64 = 1024.0;
/// The bits of precision that are kept of a transform's scale and rotation.
const SCALE_BITS: i32 = 18;
/// A shared drawing with fewer leaves is hashed faster than it is looked up.
const MIN_CACHED_LEAF_COUNT: usize = 8;
const MAX_CACHED_DRAWINGS: usize = 4096;

/// A polynomial hash of a sequence. Concatenation is associative, so a subsequence can be hashed once and
/// reused without affecting the result.
#[derive(Clone, Copy, PartialEq)]
struct SequenceHash {
    value: u64,
    /// `BASE` to the power of the sequence's length.
    multiplier: u64,
}

impl SequenceHash {
    const MODULUS: u64 = (1 << 61) - 1;
    const BASE: u64 = 0x0b3c_7a91_5e2d_46f1;
    const EMPTY: Self = Self {
        value: 0,
        multiplier: 1,
    };

    fn from_item(hash: u64) -> Self {
        Self {
            value: hash % Self::MODULUS,
            multiplier: Self::BASE,
        }
    }

    fn concatenate(self, next: Self) -> Self {
        Self {
            value: (Self::multiply(self.value, next.multiplier) + next.value) % Self::MODULUS,
            multiplier: Self::multiply(self.multiplier, next.multiplier),
        }
    }

    fn multiply(left: u64, right: u64) -> u64 {
        // 2⁶¹ is congruent to 1, so the high bits are added to the low ones.
        let product = u128::from(left) * u128::from(right);
        ((product as u64 & Self::MODULUS) + (product >> 61) as u64) % Self::MODULUS
    }
}

/// Hashes drawings, and caches the hashes of shared drawings. Threads can share one.
#[derive(Default)]
pub(crate) struct AppearanceHasher {
    /// By address and transform. Holding the drawing keeps its address from being reused.
    shared_drawings: Memo<(usize, [u64; 6]), (SequenceHash, Arc<Drawing>)>,
}

impl AppearanceHasher {
    /// Hashes `nodes` as they appear when `transform` takes them to millimetres.
    pub(crate) fn hash_nodes(&self, nodes: &[Node], transform: Affine) -> u64 {
        self.hash_sequence(nodes, transform).value
    }

    /// Hashes the clip, opacity and blend mode of `group`, whose parent has `transform`.
    /// Returns `None` if it has none, and so only groups its content.
    pub(crate) fn hash_group_settings(group: &Group, transform: Affine) -> Option<u64> {
        if group.is_pass_through() {
            return None;
        }
        let mut digest = Digest::default();
        if let Some((path, rule)) = &group.clip {
            digest.add_keyword("clip");
            add_page_transform(&mut digest, transform * group.transform);
            digest.add_path(path);
            digest.add_bytes([*rule as u8]);
        }
        if group.is_layer() {
            // This prints the CSS keyword.
            digest.add_keyword(&group.blend.to_string());
            digest.add_numbers([group.opacity]);
        }
        Some(digest.finish())
    }

    fn hash_sequence(&self, nodes: &[Node], transform: Affine) -> SequenceHash {
        let hashes = nodes.iter().map(|node| self.hash_node(node, transform));
        hashes.fold(SequenceHash::EMPTY, SequenceHash::concatenate)
    }

    fn hash_node(&self, node: &Node, transform: Affine) -> SequenceHash {
        match node {
            Node::Group(group) => self.hash_group(group, transform),
            Node::Shared(drawing) if drawing.get_leaf_count() < MIN_CACHED_LEAF_COUNT => {
                self.hash_sequence(drawing.get_nodes(), transform)
            }
            Node::Shared(drawing) => {
                let key = (
                    Arc::as_ptr(drawing).addr(),
                    transform.as_coeffs().map(f64::to_bits),
                );
                let compute_hash = || {
                    (
                        self.hash_sequence(drawing.get_nodes(), transform),
                        drawing.clone(),
                    )
                };
                self.shared_drawings
                    .get_or_compute_bounded(MAX_CACHED_DRAWINGS, key, compute_hash)
                    .0
            }
            Node::Text(run, Some(color)) => hash_glyphs(run, *color, transform),
            Node::Text(_, None) => SequenceHash::EMPTY,
            Node::Shape(shape) => hash_item("shape", transform, |digest| {
                self.add_shape(digest, shape, transform)
            }),
            Node::Image(image) => hash_item("image", transform, |digest| {
                digest.add_integer(image.fingerprint)
            }),
            Node::Effect(effect) => hash_item("effect", transform, |digest| {
                digest.add_integer(effect.settings_hash);
                for input in &effect.inputs {
                    digest.add_integer(
                        self.hash_nodes(input.get_nodes(), transform * effect.transform),
                    );
                }
            }),
        }
    }

    fn hash_group(&self, group: &Group, transform: Affine) -> SequenceHash {
        let content = self.hash_sequence(group.content.get_nodes(), transform * group.transform);
        match Self::hash_group_settings(group, transform) {
            _ if content == SequenceHash::EMPTY || group.opacity == 0.0 => SequenceHash::EMPTY,
            Some(settings) => SequenceHash::from_item(settings)
                .concatenate(content)
                .concatenate(SequenceHash::from_item(!settings)),
            None => content,
        }
    }

    fn add_shape(&self, digest: &mut Digest, shape: &Shape, transform: Affine) {
        digest.add_bytes([shape.is_antialiased.into()]);
        digest.add_path(&shape.path);
        shape.style.add_to_digest(digest);
        match &shape.paint {
            Paint::Color(color) => digest.add_color(*color),
            Paint::Gradient(gradient) => gradient.add_to_digest(digest),
            Paint::Pattern(pattern) => {
                digest.add_integer(
                    self.hash_nodes(pattern.tile.get_nodes(), transform * pattern.transform),
                );
                digest.add_numbers([
                    pattern.cell.width as f32,
                    pattern.cell.height as f32,
                    pattern.opacity,
                ]);
            }
        }
    }
}

fn hash_item(kind: &str, transform: Affine, add_content: impl FnOnce(&mut Digest)) -> SequenceHash {
    let mut digest = Digest::with_capacity(256);
    digest.add_keyword(kind);
    add_page_transform(&mut digest, transform);
    add_content(&mut digest);
    SequenceHash::from_item(digest.finish())
}

fn hash_glyphs(run: &GlyphRun, color: Color, transform: Affine) -> SequenceHash {
    let style = hash_item("glyph", transform, |digest| {
        digest.add_numbers([run.size, run.slant, run.synthetic_bold_width]);
        digest.add_color(color);
    });
    let glyphs = run.glyphs.iter().filter_map(|glyph| {
        let origin = transform * kurbo::Point::new(glyph.x.into(), glyph.y.into());
        let fields = [
            run.font.hash_outline(glyph.id)?,
            round_position(origin.x),
            round_position(origin.y),
        ];
        Some(SequenceHash::from_item(xxh3_64_with_seed(
            fields.map(u64::to_le_bytes).as_flattened(),
            style.value,
        )))
    });
    glyphs.fold(SequenceHash::EMPTY, SequenceHash::concatenate)
}

fn round_position(millimetres: f64) -> u64 {
    ((millimetres * STEPS_PER_MM + 0.5).floor() as i64).cast_unsigned()
}

/// Rounds away the error that depends on the order in which the factors of `transform` were multiplied.
fn add_page_transform(digest: &mut Digest, transform: Affine) {
    const EXPONENT_MASK: u64 = 0x7ff << 52;
    let [a, b, c, d, x, y] = transform.as_coeffs();
    for axis in [[a, b], [c, d]] {
        // The step follows the larger component, so that the cosine of a right angle becomes zero.
        let magnitude = f64::from_bits(axis[0].abs().max(axis[1].abs()).to_bits() & EXPONENT_MASK);
        let step = (magnitude / f64::from(1 << SCALE_BITS)).max(f64::MIN_POSITIVE);
        digest.add_numbers(axis.map(|value| ((value / step).round() * step) as f32));
    }
    digest.add_integer(round_position(x));
    digest.add_integer(round_position(y));
}

#[cfg(test)]
mod tests {
    use kurbo::{Rect, Shape as _};

    use super::*;

    fn hash_nodes(nodes: &[Node]) -> u64 {
        AppearanceHasher::default().hash_nodes(nodes, Affine::IDENTITY)
    }

    fn create_squares() -> Vec<Node> {
        let square = Rect::new(0.0, 0.0, 5.0, 5.0).to_path(1.0);
        (0..20)
            .filter_map(|red| Node::create_fill(&square, Color::from_rgba(red, 0, 0, 255)))
            .collect()
    }

    #[test]
    fn ignores_grouping_and_sharing() {
        let squares = create_squares();
        let translation = Affine::translate((3.0, 4.0));
        let rotation = Affine::rotate(0.3);
        let shared = Node::Shared(Arc::new(Drawing::new(squares[5..].to_vec())));
        let nested = vec![
            Node::create_transform_group(rotation, squares[..5].to_vec()),
            Node::create_transform_group(rotation, vec![shared]),
        ];
        let expected = hash_nodes(&[Node::create_transform_group(
            translation * rotation,
            squares,
        )]);
        assert_eq!(
            hash_nodes(&[Node::create_transform_group(translation, nested)]),
            expected
        );
    }

    #[test]
    fn follows_paint_order_and_layer_extent() {
        let mut squares = create_squares();
        let hash_with_layer = |end: usize| {
            let layer = Group {
                opacity: 0.5,
                ..Group::new(squares[..end].to_vec())
            };
            hash_nodes(&[&[layer.into()], &squares[end..]].concat())
        };
        assert_ne!(hash_with_layer(2), hash_with_layer(3));
        let original = hash_nodes(&squares);
        squares.swap(3, 4);
        assert_ne!(hash_nodes(&squares), original);
    }
}
