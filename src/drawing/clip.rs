//! Converts a usvg clip to one path, where that is possible.

use kurbo::Affine;
use tiny_skia::{FillRule, Path, PathBuilder};

use super::geometry::{as_rect, to_rect};
use super::node::Drawing;
use crate::geometry::{to_affine, to_transform};

/// The overlap test between the paths of a clip takes quadratic time.
const MAX_CLIP_PATH_COUNT: usize = 200;

pub(super) fn is_redundant_clip(clip: &Path, content: &Drawing) -> bool {
    const RELATIVE_TOLERANCE: f64 = 1e-5;
    as_rect(clip)
        .zip(content.get_bounds())
        .is_some_and(|(region, bounds)| {
            region
                .inflate(
                    region.width() * RELATIVE_TOLERANCE,
                    region.height() * RELATIVE_TOLERANCE,
                )
                .contains_rect(bounds)
        })
}

/// Returns `None` if one path cannot express the content of `clip`.
pub(super) fn merge_clip_paths(clip: &usvg::ClipPath) -> Option<(Path, FillRule)> {
    let mut paths = Vec::new();
    collect_clip_paths(clip.root(), to_affine(clip.transform()), &mut paths)?;
    if paths.len() > MAX_CLIP_PATH_COUNT {
        return None;
    }
    let common_rule = paths.first()?.1;
    let mut merged = PathBuilder::new();
    for (index, (path, rule)) in paths.iter().enumerate() {
        // Overlapping subpaths could cancel each other out.
        let bounds = to_rect(path.bounds());
        let has_overlap = paths[..index]
            .iter()
            .any(|(other, _)| !to_rect(other.bounds()).intersect(bounds).is_zero_area());
        if *rule != common_rule || has_overlap {
            return None;
        }
        merged.push_path(path);
    }
    Some((merged.finish()?, common_rule))
}

/// Returns `None` if `group` contains text, an image or a nested clip.
fn collect_clip_paths(
    group: &usvg::Group,
    transform: Affine,
    paths: &mut Vec<(Path, FillRule)>,
) -> Option<()> {
    for child in group.children() {
        match child {
            usvg::Node::Group(inner) if inner.clip_path().is_none() => {
                collect_clip_paths(inner, transform * to_affine(inner.transform()), paths)?
            }
            usvg::Node::Path(path) if path.is_visible() => {
                let rule = path.fill().map_or(FillRule::Winding, get_fill_rule);
                paths.push((
                    path.data().clone().transform(to_transform(transform))?,
                    rule,
                ));
            }
            usvg::Node::Path(_) => {}
            _ => return None,
        }
    }
    Some(())
}

pub(super) fn get_fill_rule(fill: &usvg::Fill) -> FillRule {
    if fill.rule() == usvg::FillRule::EvenOdd {
        FillRule::EvenOdd
    } else {
        FillRule::Winding
    }
}
