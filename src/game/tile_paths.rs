//! The template filters `paths`, `edges` and `corners`, which turn compass names such as `NES` into geometry.
//!
//! A path crosses each edge at a right angle at its midpoint, so paths on adjacent tiles line up. On a back
//! face all geometry is mirrored, so that it stays behind the front's. Coordinates are in mm.

use std::collections::HashSet;
use std::sync::Arc;

use kurbo::{BezPath, Line, Point, Vec2};
use minijinja::value::Object;
use minijinja::{Error, State};

use super::geometry_values::{create_bearing_value, create_rounded_value};
use crate::diagnostics::{Code, Diagnostic, Result};
use crate::expr::{self, Record, Value};
use crate::geometry::{Length, Outline, Shape, format_path_data};
use crate::strings;

/// How far, in mm, a path extends past the bleed, so that its line cap is never printed.
const BLEED_OVERSHOOT: f64 = 1.0;

/// A named point on a tile's outline: the midpoint of an edge, or a corner.
#[derive(Clone, Copy, Debug)]
struct Anchor {
    name: &'static str,
    position: Point,
    /// The outward unit vector.
    normal: Vec2,
}

/// The object that implements the three filters for one outline.
#[derive(Debug)]
pub(crate) struct TileGeometry {
    edges: Vec<Anchor>,
    corners: Vec<Anchor>,
    center: Point,
    /// How far, in mm, a path extends past an edge.
    overshoot: f64,
}

impl TileGeometry {
    /// Any `outline` other than a hexagon has the anchors of its bounding box.
    pub(crate) fn new(outline: &Outline, bleed: Length) -> Self {
        // Both lists run clockwise from the first corner of the polygon.
        let [edge_names, corner_names] = match outline.shape {
            Shape::Hex => ["NE E SE SW W NW", "N NE SE S SW NW"],
            Shape::HexFlat => ["SE S SW NW N NE", "E SE SW W NW NE"],
            _ => ["N E S W", "NW NE SE SW"],
        };
        let polygon = match outline.shape {
            Shape::Hex | Shape::HexFlat => outline.to_path(),
            _ => Outline::from_rect(outline.size).to_path(),
        };
        let sides = Outline::flatten_path(&polygon);
        let center = outline.size.to_rect().center();
        let create_edge_anchor = |(name, side): (_, &Line)| Anchor {
            name,
            position: side.midpoint(),
            normal: (side.p0 - side.p1).turn_90().normalize(),
        };
        let create_corner_anchor = |(name, side): (_, &Line)| Anchor {
            name,
            position: side.p0,
            normal: (side.p0 - center).normalize(),
        };
        Self {
            edges: edge_names
                .split(' ')
                .zip(&sides)
                .map(create_edge_anchor)
                .collect(),
            corners: corner_names
                .split(' ')
                .zip(&sides)
                .map(create_corner_anchor)
                .collect(),
            center,
            overshoot: bleed.to_mm() + BLEED_OVERSHOOT,
        }
    }

    /// Returns the path that `edge_names` describes on a board's space. It ends on `outline`.
    pub(super) fn build_space_path(outline: &Outline, edge_names: &str) -> Result<BezPath> {
        let geometry = Self {
            overshoot: 0.0,
            ..Self::new(outline, Length::ZERO)
        };
        Ok(geometry.build_path(&parse_groups(edge_names, &geometry.edges, "edges")?))
    }

    /// Reflects `anchor` across the tile's vertical axis.
    fn mirror_anchor(&self, anchor: &mut Anchor) {
        anchor.position.x = 2.0 * self.center.x - anchor.position.x;
        anchor.normal.x = -anchor.normal.x;
    }

    /// Connects the anchors of each group. Two are joined by a curve; any other number meet at the centre.
    fn build_path(&self, groups: &[Vec<Anchor>]) -> BezPath {
        let get_outer_point = |anchor: &Anchor| anchor.position + anchor.normal * self.overshoot;
        let mut path = BezPath::new();
        for group in groups {
            let Some((start, ends)) = group.split_first() else {
                continue;
            };
            if ends.is_empty() {
                path.move_to(get_outer_point(start));
                path.line_to(start.position);
                path.line_to(self.center);
            }
            for end in ends {
                path.move_to(get_outer_point(start));
                path.line_to(start.position);
                if ends.len() == 1 {
                    let [start_control, end_control] = self.compute_control_points(start, end);
                    path.curve_to(start_control, end_control, end.position);
                } else {
                    path.line_to(self.center);
                    path.line_to(end.position);
                }
                path.line_to(get_outer_point(end));
            }
        }
        path
    }

    /// Returns the control points of a cubic between two edges. On a regular tile it is a circular arc.
    fn compute_control_points(&self, start: &Anchor, end: &Anchor) -> [Point; 2] {
        let turn_angle = libm::acos((-start.normal.dot(end.normal)).clamp(-1.0, 1.0));
        // An arc of radius r and angle θ has handles of length 4/3 · r · tan(θ/4), and the tile's centre is
        // r · tan(θ/2) from each end. This is their ratio, in a form that is also defined at θ = 0.
        let tangent = libm::tan(turn_angle / 4.0);
        let handle_fraction = 2.0 / 3.0 * (1.0 - tangent * tangent);
        [start, end].map(|anchor| {
            anchor.position
                - anchor.normal * anchor.position.distance(self.center) * handle_fraction
        })
    }
}

/// Parses `text` into groups of `anchors`. `anchor_kind` is `edges` or `corners`, for the error message.
fn parse_groups(text: &str, anchors: &[Anchor], anchor_kind: &str) -> Result<Vec<Vec<Anchor>>> {
    let tokens = text.split(|character: char| character.is_whitespace() || character == ',');
    let groups: Option<Vec<_>> = tokens
        .filter(|token| !token.is_empty())
        .map(|token| parse_group(token, anchors))
        .collect();
    groups.ok_or_else(|| {
        let names = strings::format_list(anchors.iter().map(|anchor| anchor.name), anchors.len());
        let hint = format!(
            "the names are {names}; use each once in a path, and separate paths with a space"
        );
        Diagnostic::new(
            Code::Expression,
            format!("`{text}` is not a valid list of this tile's {anchor_kind}"),
        )
        .add_hint(hint)
    })
}

/// Parses one group, such as `NE-SW` or `all`. Returns `None` if a name is unknown or repeated.
fn parse_group(token: &str, anchors: &[Anchor]) -> Option<Vec<Anchor>> {
    let token = token.to_uppercase();
    let mut remainder = token.trim_matches('-');
    if remainder == "ALL" {
        return Some(anchors.to_vec());
    }
    let mut group: Vec<Anchor> = Vec::new();
    while !remainder.is_empty() {
        // The longest match parses `NESW` correctly on every shape.
        let matches = anchors
            .iter()
            .filter(|anchor| remainder.starts_with(anchor.name));
        let anchor = matches.max_by_key(|anchor| anchor.name.len())?;
        if group.iter().any(|previous| previous.name == anchor.name) {
            return None;
        }
        group.push(*anchor);
        remainder = remainder[anchor.name.len()..].trim_start_matches('-');
    }
    Some(group)
}

impl Object for TileGeometry {
    fn call_method(
        self: &Arc<Self>,
        state: &mut State,
        filter_name: &str,
        arguments: &[Value],
    ) -> std::result::Result<Value, Error> {
        let (names, inset): (&Value, Option<&Value>) = minijinja::value::from_args(arguments)?;
        let text = expr::format_value(names);
        let groups = match filter_name {
            "corners" => parse_groups(&text, &self.corners, "corners"),
            _ => parse_groups(&text, &self.edges, "edges"),
        };
        let mut groups = groups.map_err(expr::wrap_diagnostic)?;
        let face = state
            .lookup("piece")
            .and_then(|piece| piece.get_attr("face").ok());
        if face.as_ref().and_then(Value::as_str) == Some("back") {
            groups
                .iter_mut()
                .flatten()
                .for_each(|anchor| self.mirror_anchor(anchor));
        }
        if filter_name == "paths" {
            return Ok(format_path_data(&self.build_path(&groups)).into());
        }
        let inset = inset
            .map_or(Ok(0.0), expr::to_number)
            .map_err(expr::wrap_diagnostic)?;
        // An anchor that is in several groups is listed once.
        let mut seen_names = HashSet::new();
        let unique_anchors = groups
            .iter()
            .flatten()
            .filter(|anchor| seen_names.insert(anchor.name));
        Ok(unique_anchors
            .map(|anchor| create_anchor_record(anchor, inset))
            .collect())
    }
}

/// Creates an item of the result of `edges` or `corners`, moved `inset` mm inwards.
fn create_anchor_record(anchor: &Anchor, inset: f64) -> Value {
    let position = anchor.position - anchor.normal * inset;
    Record::create_value([
        ("name", anchor.name.into()),
        ("x", create_rounded_value(position.x)),
        ("y", create_rounded_value(position.y)),
        ("angle", create_bearing_value(anchor.normal)),
    ])
}

#[cfg(test)]
mod tests {
    use kurbo::{ParamCurve, ParamCurveNearest};

    use super::*;
    use crate::expr::Fields;
    use crate::game::testing::{evaluate_expression, resolve_valid_game};

    /// Evaluates `expression` on one `face` of a 40 mm tile.
    fn evaluate_on_tile(shape: &str, face: &str, expression: &str) -> String {
        let game = resolve_valid_game(&format!("tiles.t = {{ shape = '{shape}', size = '40mm' }}"));
        let piece = Fields::from_iter([(
            "piece".into(),
            Record::create_value([("face", face.into())]),
        )]);
        let scope = game
            .create_scope()
            .with_first(game.sets[0].template_context.clone())
            .with_first(piece);
        evaluate_expression(&scope, expression)
    }

    #[test]
    fn mirrors_geometry_on_back_face() {
        let edge = "('E' | edges(5))[0]";
        let expression =
            format!("['NE' | paths, {edge}.x, {edge}.angle, ('NE' | corners)[0].angle]");
        assert_eq!(
            evaluate_on_tile("rect", "front", &expression),
            "M20,-3 L20,0 C20,11.046 28.954,20 40,20 L43,20, 35, 90, 45"
        );
        assert_eq!(
            evaluate_on_tile("rect", "back", &expression),
            "M20,-3 L20,0 C20,11.046 11.046,20 0,20 L-3,20, 5, 270, 315"
        );
    }

    #[test]
    fn maps_compass_names_to_hexagon_edges() {
        for (shape, expected_angles) in [
            (
                "hex",
                [
                    ("NE", 30),
                    ("E", 90),
                    ("SE", 150),
                    ("SW", 210),
                    ("W", 270),
                    ("NW", 330),
                ],
            ),
            (
                "hex-flat",
                [
                    ("N", 0),
                    ("NE", 60),
                    ("SE", 120),
                    ("S", 180),
                    ("SW", 240),
                    ("NW", 300),
                ],
            ),
        ] {
            for (name, expected_angle) in expected_angles {
                let angle =
                    evaluate_on_tile(shape, "front", &format!("('{name}' | edges)[0].angle"));
                assert_eq!(angle, expected_angle.to_string());

                let path_data = evaluate_on_tile(shape, "front", &format!("'{name}' | paths"));
                let path = BezPath::from_svg(&path_data).unwrap();
                let center = path.segments().last().unwrap().end();
                let radians = f64::from(expected_angle).to_radians();
                let edge_midpoint =
                    center + Vec2::new(libm::sin(radians), -libm::cos(radians)) * 20.0;
                // The path has one segment on each side of the edge, and both touch its midpoint.
                for segment in path.segments() {
                    assert!(
                        segment.nearest(edge_midpoint, 1e-6).distance_sq < 1e-5,
                        "{shape} {name}"
                    );
                }
            }
        }
    }

    #[test]
    fn parses_edge_names_in_any_case_and_with_any_separator() {
        for names in ["'NESW'", "'ne-sw'", "'NE, SW'", "['NE', 'SW']"] {
            let expression = format!("{names} | edges | map(attribute='name')");
            assert_eq!(evaluate_on_tile("hex", "front", &expression), "NE, SW");
        }
        assert_eq!(evaluate_on_tile("rect", "front", "'' | paths"), "");
    }

    #[test]
    fn rejects_unknown_and_repeated_edge_names() {
        for (shape, names) in [
            ("rect", "NX"),
            ("rect", "NN"),
            ("hex", "N"),
            ("hex-flat", "E"),
        ] {
            let message = evaluate_on_tile(shape, "front", &format!("'{names}' | paths"));
            assert!(
                message.contains("is not a valid list"),
                "{names}: {message}"
            );
        }
    }
}
