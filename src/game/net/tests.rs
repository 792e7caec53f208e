//! Tests that fold each net in three dimensions, using only its polygons and the fold angle.

use std::f64::consts::FRAC_PI_2;

use kurbo::{BezPath, Line, ParamCurveNearest, Point, Shape as _};

use super::polygon::{is_adjacent, is_same_point, iterate_cyclic_pairs, iterate_edges};
use super::{Net, Panel, PanelRole};
use crate::game::Set;
use crate::game::testing::{assert_single_error, evaluate_expression, resolve_valid_game};
use crate::geometry::{Outline, Size};

type Vector3 = [f64; 3];

/// Returns `first * first_weight + second * second_weight`.
fn add_weighted(first: Vector3, first_weight: f64, second: Vector3, second_weight: f64) -> Vector3 {
    [0, 1, 2].map(|axis| first[axis] * first_weight + second[axis] * second_weight)
}

fn measure_distance(first: Vector3, second: Vector3) -> f64 {
    let difference = add_weighted(first, 1.0, second, -1.0);
    difference
        .iter()
        .map(|component| component * component)
        .sum::<f64>()
        .sqrt()
}

/// The coordinate frame that maps one polygon of the net into three dimensions.
#[derive(Clone, Copy)]
struct Frame {
    origin: Vector3,
    x_axis: Vector3,
    y_axis: Vector3,
    /// Points to the inside of the folded piece.
    normal: Vector3,
}

impl Frame {
    const IDENTITY: Self = Self {
        origin: [0.0; 3],
        x_axis: [1.0, 0.0, 0.0],
        y_axis: [0.0, 1.0, 0.0],
        normal: [0.0, 0.0, 1.0],
    };

    fn transform_point(self, point: Point) -> Vector3 {
        add_weighted(
            self.origin,
            1.0,
            add_weighted(self.x_axis, point.x, self.y_axis, point.y),
            1.0,
        )
    }

    /// Returns the frame of the polygon across `fold`, once that is bent inwards by `angle`.
    fn rotate_about_fold(self, fold: Line, angle: f64) -> Self {
        let sine = libm::sin(angle);
        let cosine = libm::cos(angle);
        let tangent = (fold.p1 - fold.p0).normalize();
        let outward = -tangent.turn_90();
        let tangent_3d = add_weighted(self.x_axis, tangent.x, self.y_axis, tangent.y);
        let outward_3d = add_weighted(self.x_axis, outward.x, self.y_axis, outward.y);
        let rotated_outward = add_weighted(outward_3d, cosine, self.normal, sine);
        let normal = add_weighted(self.normal, cosine, outward_3d, -sine);
        let x_axis = add_weighted(tangent_3d, tangent.x, rotated_outward, outward.x);
        let y_axis = add_weighted(tangent_3d, tangent.y, rotated_outward, outward.y);
        // The points on the fold have the same position in both frames.
        let fold_offset = add_weighted(x_axis, fold.p0.x, y_axis, fold.p0.y);
        let origin = add_weighted(self.transform_point(fold.p0), 1.0, fold_offset, -1.0);
        Self {
            origin,
            x_axis,
            y_axis,
            normal,
        }
    }
}

/// Returns the corners of each panel and then each tab, with every fold bent by `angle`.
fn fold_net(net: &Net, angle: f64) -> Vec<Vec<Vector3>> {
    let polygons: Vec<_> = net.iterate_polygons().collect();
    let mut frames = vec![None; polygons.len()];
    let mut stack = vec![(0, Frame::IDENTITY)];
    while let Some((index, frame)) = stack.pop() {
        assert!(
            frames[index].replace(frame).is_none(),
            "the folds form a cycle through polygon {index}"
        );
        for edge in iterate_edges(polygons[index]) {
            if let Some(adjacent_index) = polygons.iter().position(|other| is_adjacent(other, edge))
                && frames[adjacent_index].is_none()
            {
                stack.push((adjacent_index, frame.rotate_about_fold(edge, angle)));
            }
        }
    }
    let mut folded_polygons = Vec::new();
    for (corners, frame) in polygons.into_iter().zip(frames) {
        let frame = frame.expect("every polygon is connected to the first");
        folded_polygons.push(
            corners
                .iter()
                .map(|&corner| frame.transform_point(corner))
                .collect(),
        );
    }
    folded_polygons
}

/// Asserts that each edge of `walls` coincides with exactly one other edge, in the opposite direction.
fn assert_closed_surface(walls: &[Vec<Vector3>]) {
    let edges: Vec<_> = walls
        .iter()
        .flat_map(|wall| iterate_cyclic_pairs(wall))
        .collect();
    for &(start, end) in &edges {
        let twins = edges.iter().filter(|&&(other_start, other_end)| {
            measure_distance(start, other_end) + measure_distance(end, other_start) < 1e-6
        });
        assert_eq!(twins.count(), 1, "the edge from {start:?} to {end:?}");
    }
}

/// Asserts that the cut line encloses exactly the net's polygons, that the folds form a tree, and that
/// neither a polygon nor a bleed overlaps a printed panel.
fn assert_valid_net(set: &Set) {
    const SAMPLES_PER_AXIS: u32 = 200;
    let net = set.net.as_ref().unwrap();
    let paths: Vec<BezPath> = net
        .iterate_polygons()
        .map(|corners| Outline::create_polygon(corners.clone()))
        .collect();
    let total_area: f64 = paths.iter().map(|path| path.area()).sum();
    assert!(
        (total_area - set.outline.to_path().area()).abs() < 1e-6,
        "the cut line must enclose every polygon"
    );
    assert_eq!(set.outline.folds.len(), paths.len() - 1);

    let sample_spacing = set.outline.size.to_rect().size() / f64::from(SAMPLES_PER_AXIS);
    for sample_index in 0..SAMPLES_PER_AXIS * SAMPLES_PER_AXIS {
        // The irregular offsets keep the samples off the edges.
        let column = f64::from(sample_index % SAMPLES_PER_AXIS) + 0.37;
        let row = f64::from(sample_index / SAMPLES_PER_AXIS) + 0.61;
        let point = Point::new(column * sample_spacing.width, row * sample_spacing.height);
        assert!(
            paths.iter().filter(|path| path.contains(point)).count() <= 1,
            "polygons overlap at {point}"
        );

        let panel_paths = &paths[..net.panels.len()];
        let Some(panel_index) = panel_paths.iter().position(|path| path.contains(point)) else {
            continue;
        };
        let panel = &net.panels[panel_index];
        // The seam overlap of a later panel may cover the very edge of this one.
        let is_interior =
            iterate_edges(&panel.corners).all(|edge| edge.nearest(point, 0.0).distance_sq > 0.02);
        if is_interior && panel.role != PanelRole::Flap {
            let covers_point = |other: &Panel| {
                Outline::create_polygon(net.compute_clip_region(other, 3.0)).contains(point)
            };
            assert!(
                !net.panels[panel_index + 1..].iter().any(covers_point),
                "a bleed covers {point}"
            );
        }
    }
}

/// Returns the size of the bounding box of `polygons` along `axis`.
fn measure_extent(polygons: &[Vec<Vector3>], axis: usize) -> f64 {
    let coordinates = polygons.iter().flatten().map(|corner| corner[axis]);
    coordinates.clone().fold(f64::MIN, f64::max) - coordinates.fold(f64::MAX, f64::min)
}

#[test]
fn folds_dice_with_one_tab_per_seam_and_complementary_opposite_sides() {
    for (side_count, fold_cosine, seam_count) in
        [(4, -1.0 / 3.0, 3), (6, 0.0, 7), (8, 1.0 / 3.0, 5)]
    {
        let game = resolve_valid_game(&format!(
            "dice.die = {{ sides = {side_count}, size = '22mm' }}"
        ));
        let net = game.sets[0].net.as_ref().unwrap();
        assert_valid_net(&game.sets[0]);
        assert!(
            net.panels
                .iter()
                .zip(1..)
                .all(|(panel, number)| panel.role == PanelRole::Side(number))
        );

        let polygons = fold_net(net, libm::acos(fold_cosine));
        let sides = &polygons[..side_count];
        assert_closed_surface(sides);
        assert!((measure_distance(sides[0][0], sides[0][1]) - 22.0).abs() < 1e-9);

        // The first edge of a tab is its seam, and no two tabs may share one.
        let tabs = &polygons[side_count..];
        let seam_midpoints: Vec<_> = tabs
            .iter()
            .map(|tab| add_weighted(tab[0], 0.5, tab[1], 0.5))
            .collect();
        assert_eq!(seam_midpoints.len(), seam_count);
        for (index, &midpoint) in seam_midpoints.iter().enumerate() {
            assert!(
                seam_midpoints[..index]
                    .iter()
                    .all(|&other| measure_distance(midpoint, other) > 1.0)
            );
        }
        // Opposite sides share no vertex. A tetrahedron has no opposite sides.
        if side_count > 4 {
            for (side, opposite) in sides.iter().zip(sides.iter().rev()) {
                for &corner in side {
                    assert!(
                        opposite
                            .iter()
                            .all(|&other| measure_distance(corner, other) > 1.0),
                        "d{side_count}"
                    );
                }
            }
        }
    }
}

#[test]
fn folds_closed_box_larger_than_its_stack() {
    for (size, [width, height], count, thickness) in [
        ("'poker'", [63.5, 88.9], 54, 0.3),
        ("['90mm', '40mm']", [90.0, 40.0], 1, 0.3),
        ("'15mm'", [15.0, 15.0], 60, 2.0),
    ] {
        let game = resolve_valid_game(&format!(
            "boxes.box = {{ holds = 'deck', thickness = '{thickness}mm' }}\n\
             cards.deck = {{ size = {size}, count = {count} }}"
        ));
        let net = game.sets[0].net.as_ref().unwrap();
        assert_valid_net(&game.sets[0]);
        let polygons = fold_net(net, FRAC_PI_2);
        let walls: Vec<_> = std::iter::zip(&net.panels, &polygons)
            .filter(|(panel, _)| panel.role != PanelRole::Flap)
            .map(|(_, corners)| corners.clone())
            .collect();
        assert_closed_surface(&walls);
        for (axis, stack_extent) in [width, height, f64::from(count) * thickness]
            .into_iter()
            .enumerate()
        {
            let box_extent = measure_extent(&walls, axis);
            assert!(box_extent > stack_extent + 1.0);
            assert!(box_extent <= (stack_extent + 2.001).max(8.001));
            assert!(
                measure_extent(&polygons, axis) < box_extent + 1e-6,
                "a flap protrudes along axis {axis}"
            );
        }
        assert_eq!(game.sets[0].outline.slits.len(), 2);
    }
}

#[test]
fn derives_box_depth_from_player_count() {
    let game = resolve_valid_game("boxes.box.holds = 'deck'\ncards.deck.count = '20 * players'");
    assert_eq!(
        evaluate_expression(
            &game.create_scope(),
            "[box.depth, box.width, box.holds.count]"
        ),
        "26, 65.5, 60"
    );
}

#[test]
fn joins_standee_at_top_edge_and_sizes_sole_to_both_feet() {
    let game = resolve_valid_game("standees.hero.size = ['30mm', '50mm']");
    assert_valid_net(&game.sets[0]);
    let [back_foot, front_foot, sole, front, back] = &game.sets[0].net.as_ref().unwrap().panels[..]
    else {
        panic!("expected five panels");
    };
    assert!(is_same_point(
        front.transform * Point::ZERO,
        back.transform * Point::new(30.0, 0.0)
    ));
    assert_eq!(front.outline.size, Size::from_mm(30.0, 50.0));
    assert_eq!(back.outline.size, Size::from_mm(30.0, 50.0));
    assert_eq!(
        sole.outline.size.height,
        back_foot.outline.size.height + front_foot.outline.size.height
    );
    assert_eq!(
        evaluate_expression(&game.create_scope(), "[hero.width, hero.height]"),
        "30, 50"
    );
}

#[test]
fn rejects_invalid_folded_sets() {
    for (sets, expected_message) in [
        ("dice.d.sides = 20", "20 sides"),
        ("dice.d.faces = [1, 2, 3]", "3 sides"),
        (
            "dice.d = { sides = 6, faces = [1, 2, 3, 4] }",
            "4 faces, but `sides` is 6",
        ),
        ("dice.d.size = ['20mm', '30mm']", "must be one edge length"),
        ("dice.d.back = 'front'", "`back` does not apply"),
        ("standees.s.shape = 'circle'", "`shape` does not apply"),
        ("boxes.b = {}", "requires `holds`"),
        ("boxes.b.holds = 'b'", "has the key `b`"),
        (
            "boxes.b.holds = 'dek'\ncards.deck = {}",
            "has the key `dek`",
        ),
        (
            "boxes.b = { holds = 'deck', thickness = '0mm' }\ncards.deck = {}",
            "greater than 0",
        ),
        (
            "boxes.b.holds = 'deck'\ncards.deck.count = 50000",
            "the limit",
        ),
        ("cards.c.sides = 6", "a key of dice"),
    ] {
        assert_single_error(sets, 1, expected_message);
    }
}
