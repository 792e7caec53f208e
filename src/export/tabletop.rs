//! Groups pieces into stacks and positions them on a table, for both virtual tabletop targets.

use std::sync::Arc;

use indexmap::IndexMap;
use kurbo::{Affine, Point, Rect};

use super::pieces::list_copies;
use crate::diagnostics::{Code, Diagnostic, Result};
use crate::drawing::{Color, Drawing, Node};
use crate::face::{Caption, Face, RenderedPiece, group_by_pile};
use crate::game::{Kind, PanelRole, Set};
use crate::geometry::Size;
use crate::manifest::values::Hidden;
use crate::project::Project;
use crate::{expr, strings};

/// A set that would produce more stacks becomes a single stack.
const MAX_STACKS_PER_SET: usize = 60;
const DEFAULT_BACK_COLOR: Color = Color::from_rgba(214, 208, 196, 255);

/// Pieces of one set or deck that start at the same position.
pub(super) struct PieceStack<'a> {
    pub title: String,
    /// One entry for each copy.
    pub copies: Vec<&'a RenderedPiece>,
    pub is_hidden: bool,
    /// The back of a piece that must lie face down but has no back of its own.
    default_back: Arc<Face>,
}

impl<'a> PieceStack<'a> {
    pub(crate) fn get_set(&self) -> &'a Set {
        &self.copies[0].set
    }

    pub(crate) fn get_back<'s>(&'s self, rendered: &'s RenderedPiece) -> Option<&'s Arc<Face>> {
        rendered
            .get_reverse_face()
            .or(self.is_held_in_hand().then_some(&self.default_back))
    }

    pub(crate) fn get_size(&self) -> Size {
        get_front(self.copies[0]).outline.size
    }

    /// Whether players conceal these pieces from one another.
    pub(crate) fn is_held_in_hand(&self) -> bool {
        self.is_hidden || self.get_set().kind == Kind::Cards
    }

    pub(crate) fn is_face_down(&self) -> bool {
        self.is_hidden
            || self.get_set().kind == Kind::Cards
                && self.copies.iter().all(|rendered| rendered.back.is_some())
    }

    pub(crate) fn iter_distinct_pieces(&self) -> impl Iterator<Item = &'a RenderedPiece> {
        self.copies
            .chunk_by(|a, b| std::ptr::eq(*a, *b))
            .map(|copies| copies[0])
    }

    /// Returns the set's key as a slug, the prefix of file names and widget ids.
    pub(crate) fn format_set_stem(&self) -> String {
        strings::to_file_stem(&self.get_set().key)
    }
}

/// Returns the face that has the assembled piece's shape and size: for a net, its front panel.
pub(super) fn get_front(rendered: &RenderedPiece) -> &Arc<Face> {
    rendered
        .get_panel(PanelRole::Front)
        .or(rendered.get_panel(PanelRole::Side(1)))
        .unwrap_or(&rendered.front)
}

/// Groups all pieces into stacks, except boxes, which have no use on a virtual table.
pub(super) fn build_stacks(project: &Project) -> Result<Vec<PieceStack<'_>>> {
    let playable_piles =
        group_by_pile(&project.rendered_pieces).filter(|pieces| pieces[0].set.kind != Kind::Boxes);
    let stacks: Vec<_> = playable_piles
        .flat_map(|pieces| build_pile_stacks(&pieces, project))
        .collect();
    if stacks.is_empty() {
        let error = Diagnostic::new(
            Code::Manifest,
            "there is nothing to put on a table but boxes",
        );
        return Err(error.add_hint("export the sets that they hold"));
    }
    Ok(stacks)
}

/// `pieces` are those of one deck, or of one set that is in none.
fn build_pile_stacks<'a>(pieces: &[&'a RenderedPiece], project: &Project) -> Vec<PieceStack<'a>> {
    let set = &pieces[0].set;
    let pile_title = set.deck_name.as_ref().unwrap_or(&set.title);
    let default_back = create_default_back(pieces[0], pile_title, project);
    let hidden = &set.hidden;
    let create_stack = |title: &str, copies: &[&'a RenderedPiece]| PieceStack {
        title: title.into(),
        copies: copies.into(),
        is_hidden: *hidden != Hidden::No,
        default_back: default_back.clone(),
    };
    let copies = list_copies(pieces.iter().copied());
    let stacks = match (hidden, set.kind) {
        (Hidden::Within(field), _) => {
            let mut piles = IndexMap::<_, Vec<_>>::new();
            for rendered in &copies {
                let value = rendered
                    .piece
                    .fields
                    .get(field.as_str())
                    .map(expr::format_value)
                    .unwrap_or_default();
                piles.entry(value).or_default().push(*rendered);
            }
            piles
                .iter()
                .map(|(value, pile)| create_stack(&format!("{pile_title} ({value})"), pile))
                .collect()
        }
        // These become a single stack below.
        (Hidden::Always, _) | (_, Kind::Cards) => Vec::new(),
        _ if set.deck_name.is_some() => Vec::new(),
        (_, Kind::Boards | Kind::Standees | Kind::Dice) => copies
            .iter()
            .map(|rendered| create_stack(&rendered.piece.name, &[rendered]))
            .collect(),
        _ => copies
            .chunk_by(|a, b| Arc::ptr_eq(&a.piece, &b.piece))
            .map(|piece_copies| create_stack(&piece_copies[0].piece.name, piece_copies))
            .collect(),
    };
    if (1..=MAX_STACKS_PER_SET).contains(&stacks.len()) {
        stacks
    } else {
        vec![create_stack(pile_title, &copies)]
    }
}

/// Draws `title` on grey, so that face-down stacks are distinguishable.
fn create_default_back(rendered: &RenderedPiece, title: &str, project: &Project) -> Arc<Face> {
    let outline = get_front(rendered).outline.to_mirrored();
    let area = outline.size.to_rect();
    let size = outline.size.get_shorter_side().to_mm() / 6.0;
    let caption = Caption {
        text: title,
        font_size: size,
        is_bold: true,
        max_width: area.width() * 0.7,
        anchor: 0.5,
    };
    let baseline = Affine::translate((area.center().x, area.center().y + size / 3.0));
    let title = Node::create_transform_group(
        baseline,
        project.face_renderer.get_shaper().draw_caption(&caption),
    );
    let background = Node::create_fill(
        &kurbo::Shape::to_path(&area.inflate(area.width(), area.height()), 1.0),
        DEFAULT_BACK_COLOR,
    );
    Arc::new(Face::new(
        Drawing::new(background.into_iter().chain([title]).collect()),
        Arc::new(outline),
    ))
}

/// Returns the bounds of each of `sizes`, centred as a group in `area`, or `None` if they do not fit.
///
/// This is first-fit guillotine packing, in order of decreasing height.
pub(super) fn pack_rectangles(sizes: &[kurbo::Size], area: Rect) -> Option<Vec<Rect>> {
    let mut indices: Vec<_> = (0..sizes.len()).collect();
    indices.sort_by(|a, b| sizes[*b].height.total_cmp(&sizes[*a].height));
    let mut free_regions = vec![area];
    let mut positions = vec![Rect::ZERO; sizes.len()];
    for index in indices {
        let size = sizes[index];
        // The tolerance keeps rounding error from excluding a piece from a row of its own height.
        let has_space =
            |region: &Rect| size.width <= region.width() && size.height <= region.height() + 1e-6;
        let region_index = free_regions.iter().position(has_space)?;
        let region = free_regions[region_index];
        let bounds = Rect::from_origin_size(region.origin(), size);
        let right_region = Rect {
            x0: bounds.x1,
            y1: bounds.y1,
            ..region
        };
        let lower_region = Rect {
            y0: bounds.y1,
            ..region
        };
        free_regions.splice(region_index..=region_index, [right_region, lower_region]);
        positions[index] = bounds;
    }
    let total_bounds = positions
        .iter()
        .copied()
        .reduce(|total, bounds| total.union(bounds));
    let offset = area.center() - total_bounds.map_or(Point::ZERO, |bounds| bounds.center());
    Some(
        positions
            .into_iter()
            .map(|bounds| bounds + offset)
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packs_small_pieces_beside_board_without_overlap() {
        let sizes: Vec<kurbo::Size> = [(20.0, 20.0); 15]
            .into_iter()
            .chain([(100.0, 100.0)])
            .map(Into::into)
            .collect();
        let area = Rect::new(0.0, 0.0, 160.0, 100.0);
        let positions = pack_rectangles(&sizes, area).unwrap();
        for (index, bounds) in positions.iter().enumerate() {
            assert!(area.contains_rect(*bounds) && bounds.size() == sizes[index]);
            assert!(
                positions[..index]
                    .iter()
                    .all(|other| other.intersect(*bounds).is_zero_area())
            );
        }
        assert_eq!(pack_rectangles(&sizes, area.inset(-1.0)), None);
    }
}
