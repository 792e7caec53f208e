//! The net of a tuck box: a box with a glued bottom and a lid that tucks in.
//!
//! The box is sized from the sets that it `holds`, and is larger than their stack along all three axes.

use std::f64::consts::FRAC_PI_2;

use kurbo::{Line, Point, Rect, Vec2};

use super::panel::{Panel, PanelRole};
use super::polygon::{build_trapezoid, is_same_point};
use super::unfolded::{Net, UnfoldedSet};
use super::validation::reject_key;
use crate::diagnostics::{Code, Diagnostic, Report, Result};
use crate::expr::Record;
use crate::game::dimensions;
use crate::geometry::{Length, Size};
use crate::manifest::SetDefinition;
use crate::manifest::values::SizeSpec;
use crate::strings;

/// The thickness of one piece of heavy cardstock, including the air gap in a hand-cut deck.
const DEFAULT_THICKNESS: Length = Length::from_mm(0.4);
/// Added to the width, height and depth of the stack, for the box's own cardstock and for easy removal.
const CLEARANCE: Length = Length::from_mm(2.0);
/// A thinner box is too hard to fold.
const MIN_DEPTH: Length = Length::from_mm(8.0);

/// A set that a box can hold.
pub(crate) struct Stack<'a> {
    pub key: &'a str,
    pub title: &'a str,
    pub deck_name: Option<&'a str>,
    /// The size of one piece.
    pub size: Size,
    pub copy_count: usize,
}

/// Builds the box for the entries of `stacks` that the `holds` key of `set` names.
pub(crate) fn unfold_box(
    set: &SetDefinition,
    stacks: &[Stack],
    report: &mut Report,
) -> Result<UnfoldedSet> {
    reject_key(
        set,
        "size",
        set.table.size.as_ref(),
        "a box is sized from the set that it `holds`",
    )?;
    let stacks = find_stacks(set, stacks)?;
    let copy_count: usize = stacks.iter().map(|stack| stack.copy_count).sum();
    let thickness = resolve_thickness(set)?;
    let depth = (thickness * copy_count as f64 + CLEARANCE)
        .max(MIN_DEPTH)
        .to_mm();
    let front_size = measure_largest_piece(&stacks).add_margin(CLEARANCE / 2.0);
    let dimensions = dimensions::resolve_dimensions(set, Some(SizeSpec::Exact(front_size)), report);
    let mut unfolded = UnfoldedSet::new(arrange_panels(front_size, depth), dimensions);
    add_lock_slits(&mut unfolded, depth);
    let holds = Record::create_value([
        ("title", format_contents_title(&stacks).into()),
        ("count", copy_count.into()),
    ]);
    unfolded
        .attributes
        .extend([("depth".into(), depth.into()), ("holds".into(), holds)]);
    Ok(unfolded)
}

fn find_stacks<'a>(set: &SetDefinition, stacks: &'a [Stack]) -> Result<Vec<&'a Stack<'a>>> {
    let Some(keys) = &set.table.holds else {
        return Err(Diagnostic::new(
            Code::Manifest,
            format!("the box `{}` requires `holds`", set.key),
        )
        .set_default_span(&set.span)
        .add_hint("name a set by its key, as in holds = \"events\""));
    };
    let mut held_stacks = Vec::<&Stack>::new();
    for key in &keys.0 {
        let span = set.get_span(keys).narrow_to(key);
        let Some(stack) = stacks.iter().find(|stack| stack.key == key) else {
            let message = format!("no set of cards, tiles, disks or boards has the key `{key}`");
            return Err(Diagnostic::new(Code::Manifest, message)
                .set_default_span(&span)
                .suggest_name(key, stacks.iter().map(|stack| stack.key))
                .add_hint(
                    "a set's key is the last part of its table header, as in [cards.events]",
                ));
        };
        if held_stacks.iter().any(|held| held.key == key) {
            return Err(
                Diagnostic::new(Code::Manifest, format!("`holds` names `{key}` twice"))
                    .set_default_span(&span)
                    .add_hint("name each set once"),
            );
        }
        held_stacks.push(stack);
    }
    Ok(held_stacks)
}

/// The smallest size that holds a piece of each of `stacks`, when all lie the way that the largest does.
fn measure_largest_piece(stacks: &[&Stack]) -> Size {
    let mut sizes: Vec<Size> = stacks.iter().map(|stack| stack.size).collect();
    sizes.sort_by(|left, right| right.to_rect().area().total_cmp(&left.to_rect().area()));
    let is_landscape = |size: Size| size.width > size.height;
    sizes[1..].iter().fold(sizes[0], |union, size| {
        let size = match is_landscape(*size) == is_landscape(sizes[0]) {
            true => *size,
            false => size.to_transposed(),
        };
        Size::new(union.width.max(size.width), union.height.max(size.height))
    })
}

/// The name of the deck that several `stacks` form, or else their titles.
fn format_contents_title(stacks: &[&Stack]) -> String {
    const MAX_TITLE_COUNT: usize = 3;
    match stacks {
        [first, _, ..]
            if let Some(deck_name) = first.deck_name
                && stacks
                    .iter()
                    .all(|stack| stack.deck_name == first.deck_name) =>
        {
            deck_name.to_owned()
        }
        _ => strings::format_list(stacks.iter().map(|stack| stack.title), MAX_TITLE_COUNT),
    }
}

fn resolve_thickness(set: &SetDefinition) -> Result<Length> {
    let Some(thickness) = &set.table.thickness else {
        return Ok(DEFAULT_THICKNESS);
    };
    if thickness.value <= Length::ZERO {
        let message = format!(
            "`thickness` must be greater than 0 mm, but is {}",
            thickness.value
        );
        return Err(Diagnostic::new(Code::Manifest, message)
            .set_default_span(&set.get_span(thickness))
            .add_hint("measure a stack of ten pieces, and divide by ten"));
    }
    Ok(thickness.value)
}

/// From the left, the net has a wall, the front, a wall and the back. The lid is above the back, and the
/// bottom is below the front. The first panel is the tuck flap.
fn arrange_panels(front_size: Size, depth: f64) -> Net {
    let front = front_size.to_rect();
    let create_column = |left: f64, width: f64| Rect::new(left, 0.0, left + width, front.y1);
    let left_wall = create_column(-depth, depth);
    let right_wall = create_column(front.x1, depth);
    let back = create_column(right_wall.x1, front.width());
    let lid = Rect::new(back.x0, -depth, back.x1, 0.0);
    let bottom = Rect::new(0.0, front.y1, front.x1, front.y1 + depth);

    // Each edge runs clockwise around its rectangle.
    let get_top_edge = |rect: Rect| Line::new((rect.x0, rect.y0), (rect.x1, rect.y0));
    let get_right_edge = |rect: Rect| Line::new((rect.x1, rect.y0), (rect.x1, rect.y1));
    let get_bottom_edge = |rect: Rect| Line::new((rect.x1, rect.y1), (rect.x0, rect.y1));

    // Opposite dust flaps must not meet when folded. They are no taller than the lid, to keep the net small.
    let dust_flap_length = (front.width() * 0.4).min(depth).min(15.0);
    let tuck_flap_length = (front.height() / 3.0).min(15.0);
    let panels = vec![
        Panel::create_flap(build_tuck_flap(lid, tuck_flap_length)),
        Panel::create_flap(build_tapered_flap(
            get_top_edge(left_wall),
            dust_flap_length,
        )),
        Panel::create_flap(build_tapered_flap(
            get_top_edge(right_wall),
            dust_flap_length,
        )),
        Panel::from_rect(PanelRole::Wall, left_wall, 3),
        Panel::from_rect(PanelRole::Wall, right_wall, 1),
        Panel::from_rect(PanelRole::Wall, lid, 2),
        Panel::from_rect(PanelRole::Wall, bottom, 0),
        Panel::from_rect(PanelRole::Front, front, 0),
        Panel::from_rect(PanelRole::Back, back, 0),
    ];
    // A tab is 1 mm shorter than the panel that it is glued to, so that it stays clear of the next fold.
    let max_tab_length = depth - 1.0;
    let tabs = vec![
        build_tapered_flap(get_right_edge(back), max_tab_length.min(10.0)),
        build_tapered_flap(get_bottom_edge(back), max_tab_length),
        build_tapered_flap(get_bottom_edge(left_wall), dust_flap_length),
        build_tapered_flap(get_bottom_edge(right_wall), dust_flap_length),
    ];
    Net { panels, tabs }
}

fn build_tapered_flap(edge: Line, length: f64) -> Vec<Point> {
    let taper = (length * 0.15).min(edge.length() / 4.0);
    build_trapezoid(edge, length, taper)
}

/// Builds the flap above `lid`, with rounded outer corners. Its first edge is the fold.
fn build_tuck_flap(lid: Rect, length: f64) -> Vec<Point> {
    const SEGMENTS_PER_ARC: u8 = 12;
    let radius = (length * 0.6).min(lid.width() / 3.0);
    let mut corners = vec![Point::new(lid.x1, lid.y0), Point::new(lid.x0, lid.y0)];
    // Quadrants count clockwise from the positive x axis: 2 is the top left, and 3 the top right.
    for (center_x, quadrant) in [(lid.x0 + radius, 2.0), (lid.x1 - radius, 3.0)] {
        let center = Point::new(center_x, lid.y0 - length + radius);
        for step in 0..=SEGMENTS_PER_ARC {
            let angle = (quadrant + f64::from(step) / f64::from(SEGMENTS_PER_ARC)) * FRAC_PI_2;
            corners.push(center + Vec2::new(libm::cos(angle), libm::sin(angle)) * radius);
        }
    }
    corners
}

/// Replaces both ends of the tuck flap's fold with slits, which catch under the dust flaps and lock the lid.
fn add_lock_slits(unfolded: &mut UnfoldedSet, depth: f64) {
    let fold_start = unfolded.net.panels[0].corners[0];
    let outline = &mut unfolded.outline;
    for fold in outline
        .folds
        .iter_mut()
        .filter(|fold| is_same_point(fold.p0, fold_start))
    {
        let slit_fraction = (depth.min(5.0) / fold.length()).min(0.15);
        let new_start = fold.p0.lerp(fold.p1, slit_fraction);
        let new_end = fold.p1.lerp(fold.p0, slit_fraction);
        outline
            .slits
            .extend([Line::new(fold.p0, new_start), Line::new(fold.p1, new_end)]);
        *fold = Line::new(new_start, new_end);
    }
}
