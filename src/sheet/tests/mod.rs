//! Fixtures and measurements for the layout tests, which inspect only the finished pages.

mod arrangement;
mod bleed;
mod block_properties;
mod boards;
mod generators;
mod margins;
mod marks;
mod mixing;
mod pages;
mod properties;
mod special_outputs;
mod validation;

use std::sync::Arc;

use kurbo::{Affine, BezPath, Line, ParamCurveNearest, Point, Rect, Shape as _};

use super::page::Label;
use super::*;
use crate::game::Kind;
use crate::geometry::{Length, Outline, Shape, Size};
use crate::manifest::GridSize;
use crate::manifest::print::{Flip, Layout, Margins, Marks, Pack, Paper, PrintSettings};

const TEST_TOLERANCE: f64 = 1e-3;

fn create_item(title: &str, shape: Shape, width: f64, height: f64, copies: usize) -> LayoutItem {
    LayoutItem {
        set_title: title.into(),
        piece_name: title.into(),
        bleed: Length::from_mm(if matches!(shape, Shape::Rect { .. }) {
            3.0
        } else {
            2.0
        }),
        kind: if matches!(shape, Shape::Rect { .. }) {
            Kind::Cards
        } else {
            Kind::Tiles
        },
        outline: Arc::new(Outline::new(shape, Size::from_mm(width, height))),
        copies,
        has_back: false,
        layout: None,
        hidden_pile_id: None,
        stock: "card".into(),
        group: None,
        block_size: None,
    }
}

fn create_cards(title: &str, width: f64, height: f64, copies: usize) -> LayoutItem {
    create_item(
        title,
        Shape::Rect {
            corner: Length::ZERO,
        },
        width,
        height,
        copies,
    )
}

fn create_poker_cards(copies: usize) -> LayoutItem {
    create_cards("poker", 63.5, 88.9, copies)
}

fn create_disks(diameter: f64, copies: usize) -> LayoutItem {
    create_item("disks", Shape::Circle, diameter, diameter, copies)
}

fn create_hexes(flat_to_flat: f64, copies: usize) -> LayoutItem {
    create_item(
        "hexes",
        Shape::Hex,
        flat_to_flat,
        flat_to_flat * 2.0 / 3_f64.sqrt(),
        copies,
    )
}

fn create_board(width: f64, height: f64) -> LayoutItem {
    LayoutItem {
        kind: Kind::Boards,
        ..create_cards("board", width, height, 1)
    }
}

/// Creates an asymmetric net with a sharp notch, a fold and a slit.
fn create_net(width: f64, height: f64, copies: usize) -> LayoutItem {
    let corners = [
        (0.0, 0.0),
        (0.4, 0.0),
        (0.45, 0.4),
        (0.5, 0.1),
        (1.0, 0.3),
        (1.0, 1.0),
        (0.2, 1.0),
        (0.0, 0.6),
    ];
    let scale = Affine::scale_non_uniform(width, height);
    let shape = Shape::Custom(Arc::new(
        scale * Outline::create_polygon(corners.map(Point::from)),
    ));
    let mut net = create_item("nets", shape, width, height, copies);
    Arc::make_mut(&mut net.outline)
        .folds
        .push(scale * Line::new((0.0, 0.6), (1.0, 0.6)));
    Arc::make_mut(&mut net.outline)
        .slits
        .push(scale * Line::new((0.6, 1.0), (0.6, 0.8)));
    net
}

fn add_back(item: LayoutItem) -> LayoutItem {
    LayoutItem {
        has_back: true,
        ..item
    }
}

fn add_hidden_back(item: LayoutItem) -> LayoutItem {
    LayoutItem {
        hidden_pile_id: Some(0),
        ..add_back(item)
    }
}

fn count_front_placements(sheets: &[Sheet]) -> Vec<usize> {
    sheets
        .iter()
        .map(|sheet| sheet.front.placements.len())
        .collect()
}

/// Returns the indices of the sheets that contain a copy of an item.
fn find_sheet_indices(item_index: usize, sheets: &[Sheet]) -> Vec<usize> {
    let contains_item = |sheet: &usize| {
        sheets[*sheet]
            .front
            .placements
            .iter()
            .any(|piece| piece.item_index == item_index)
    };
    (0..sheets.len()).filter(contains_item).collect()
}

fn create_settings(print: PrintSettings) -> LayoutSettings {
    LayoutSettings {
        print,
        title: "Forest 0.4".to_owned(),
        ..LayoutSettings::default()
    }
}

fn create_paper_settings(paper: &str) -> LayoutSettings {
    create_settings(PrintSettings {
        paper: Some(paper.parse().unwrap()),
        ..PrintSettings::default()
    })
}

fn lay_out_items(
    items: &[LayoutItem],
    settings: &LayoutSettings,
) -> crate::diagnostics::Result<Vec<Sheet>> {
    lay_out_sheets(items, settings, &|_, _| true)
}

fn lay_out_on_a4(items: &[LayoutItem]) -> Vec<Sheet> {
    lay_out_items(items, &create_paper_settings("a4")).unwrap()
}

/// Returns the outline of an unsplit piece, in page coordinates.
fn get_cut_path(placement: &Placement, items: &[LayoutItem]) -> BezPath {
    let outline = &items[placement.item_index].outline;
    let path = if placement.side == Side::Back {
        outline.to_mirrored().to_path()
    } else {
        outline.to_path()
    };
    placement.transform * path
}

fn get_slot(placement: &Placement, items: &[LayoutItem]) -> Rect {
    placement
        .transform
        .transform_rect_bbox(items[placement.item_index].outline.size.to_rect())
}

fn is_rect_near(first: Rect, second: Rect) -> bool {
    first
        .inflate(TEST_TOLERANCE, TEST_TOLERANCE)
        .contains_rect(second)
        && second
            .inflate(TEST_TOLERANCE, TEST_TOLERANCE)
            .contains_rect(first)
}

fn is_upright(placement: &Placement) -> bool {
    placement.transform.as_coeffs()[..4] == [1.0, 0.0, 0.0, 1.0]
}

fn measure_distance(path: &BezPath, point: Point) -> f64 {
    path.segments()
        .map(|segment| segment.nearest(point, 1e-6).distance_sq.sqrt())
        .fold(f64::MAX, f64::min)
}

fn get_labels(page: &Page) -> impl Iterator<Item = &Label> {
    page.marks.iter().filter_map(|mark| {
        if let Mark::Text(label) = mark {
            Some(label)
        } else {
            None
        }
    })
}

fn get_page_text(page: &Page) -> String {
    get_labels(page)
        .map(|label| label.text.as_str())
        .collect::<Vec<_>>()
        .join(" ")
}

/// Returns the bounds of `label` at its maximum width.
fn get_label_bounds(label: &Label) -> Rect {
    let size = label.font_size.to_mm();
    let width = label.max_width.to_mm();
    let unrotated_bounds = Rect::new(
        -width * label.anchor,
        -size * 0.9,
        width * (1.0 - label.anchor),
        size * 0.25,
    );
    Affine::rotate(label.angle.to_radians())
        .then_translate(label.position.to_vec2())
        .transform_rect_bbox(unrotated_bounds)
}

/// Whether a black stroke intersects any label.
fn is_text_crossed(page: &Page) -> bool {
    let strokes = [get_black_lines(page, false), get_black_lines(page, true)].concat();
    get_labels(page).any(|label| {
        geometry::clip_lines(get_label_bounds(label), strokes.iter().copied())
            .next()
            .is_some()
    })
}

/// Returns the dashed or the solid black strokes of `page`, flattened to lines.
fn get_black_lines(page: &Page, is_dashed: bool) -> Vec<Line> {
    let to_lines = |mark: &Mark| match mark {
        Mark::Stroke {
            path,
            grey: 0,
            dash,
            ..
        } if dash.is_some() == is_dashed => Outline::flatten_path(path),
        _ => Vec::new(),
    };
    page.marks.iter().flat_map(to_lines).collect()
}

/// Returns the point on the back page behind `point`, derived from the length of the flip edge.
fn to_back_point(point: Point, page: Size, flip: Flip) -> Point {
    let width = page.width.to_mm();
    let height = page.height.to_mm();
    let flip_edge_length = if flip == Flip::Long {
        width.max(height)
    } else {
        width.min(height)
    };
    if flip_edge_length == height {
        Point::new(width - point.x, point.y)
    } else {
        Point::new(point.x, height - point.y)
    }
}
