//! The net of a die with 4, 6 or 8 sides, and the template fields of each side.
//!
//! Each polyhedron is a table of sides that form a spanning tree. An edge of the tree becomes a fold, and
//! every other edge of the polyhedron gets exactly one glue tab. On a d6 or a d8, the numbers on opposite
//! sides have a constant sum.

use std::f64::consts::PI;
use std::sync::Arc;

use kurbo::{Affine, Line, Point};

use super::panel::{Panel, PanelRole};
use super::polygon::{build_trapezoid, create_rotation, iterate_cyclic_pairs, iterate_edges};
use super::unfolded::{Net, UnfoldedSet};
use super::validation::reject_key;
use crate::diagnostics::{Code, Diagnostic, Report, Result, SourceSpan};
use crate::expr::{self, Program};
use crate::game::dimensions;
use crate::geometry::{Length, Outline, Shape};
use crate::manifest::SetDefinition;
use crate::manifest::values::{AnyValue, SizeSpec, Spanned};
use crate::strings;

struct Polyhedron {
    sides: &'static [Side],
    /// The edge length at which it is as easy to glue as a 20 mm cube.
    default_edge_length: Length,
}

struct Side {
    /// The number printed on the side by default.
    number: usize,
    /// The ids of the polyhedron's vertices, clockwise around the side.
    vertices: &'static [u8],
    /// The index of the earlier side to which a fold attaches this one. The first side has its own index.
    parent_index: usize,
}

const TETRAHEDRON: Polyhedron = Polyhedron {
    sides: &[
        Side {
            number: 1,
            vertices: &[0, 1, 2],
            parent_index: 0,
        },
        Side {
            number: 2,
            vertices: &[3, 1, 0],
            parent_index: 0,
        },
        Side {
            number: 3,
            vertices: &[3, 2, 1],
            parent_index: 0,
        },
        Side {
            number: 4,
            vertices: &[3, 0, 2],
            parent_index: 0,
        },
    ],
    default_edge_length: Length::from_mm(30.0),
};
const CUBE: Polyhedron = Polyhedron {
    sides: &[
        Side {
            number: 1,
            vertices: &[0, 1, 2, 3],
            parent_index: 0,
        },
        Side {
            number: 2,
            vertices: &[1, 5, 6, 2],
            parent_index: 0,
        },
        Side {
            number: 5,
            vertices: &[4, 0, 3, 7],
            parent_index: 0,
        },
        Side {
            number: 3,
            vertices: &[4, 5, 1, 0],
            parent_index: 0,
        },
        Side {
            number: 4,
            vertices: &[3, 2, 6, 7],
            parent_index: 0,
        },
        Side {
            number: 6,
            vertices: &[5, 4, 7, 6],
            parent_index: 1,
        },
    ],
    default_edge_length: Length::from_mm(20.0),
};
const OCTAHEDRON: Polyhedron = Polyhedron {
    sides: &[
        Side {
            number: 1,
            vertices: &[4, 3, 0],
            parent_index: 0,
        },
        Side {
            number: 2,
            vertices: &[3, 4, 1],
            parent_index: 0,
        },
        Side {
            number: 3,
            vertices: &[1, 2, 3],
            parent_index: 1,
        },
        Side {
            number: 8,
            vertices: &[2, 1, 5],
            parent_index: 2,
        },
        Side {
            number: 7,
            vertices: &[5, 0, 2],
            parent_index: 3,
        },
        Side {
            number: 6,
            vertices: &[0, 5, 4],
            parent_index: 4,
        },
        Side {
            number: 4,
            vertices: &[0, 3, 2],
            parent_index: 2,
        },
        Side {
            number: 5,
            vertices: &[4, 5, 1],
            parent_index: 3,
        },
    ],
    default_edge_length: Length::from_mm(25.0),
};

pub(crate) fn unfold_die(set: &SetDefinition, report: &mut Report) -> Result<UnfoldedSet> {
    reject_key(
        set,
        "back",
        set.table.back.as_ref(),
        "`front` is the template of every side",
    )?;
    let Polyhedron {
        sides,
        default_edge_length,
    } = select_polyhedron(set)?;
    let mut dimensions =
        dimensions::resolve_dimensions(set, Some(SizeSpec::Single(default_edge_length)), report);
    let size = dimensions.outline.size;
    if let Some(size_value) = &set.table.size
        && size.width != size.height
    {
        let message = format!("the `size` of a die must be one edge length, but is {size}");
        return Err(Diagnostic::new(Code::Manifest, message)
            .set_default_span(&set.get_span(size_value))
            .add_hint("specify one length, such as \"20mm\""));
    }
    if sides[0].vertices.len() == 3 {
        dimensions.outline = build_equilateral_triangle(size.width);
    }

    let mut net = arrange_panels(sides, &Arc::new(dimensions.outline.clone()));
    for (index, panel) in net.panels.iter_mut().enumerate() {
        let number = index + 1;
        panel.fields.extend([
            ("side".into(), number.into()),
            ("text".into(), number.into()),
        ]);
        if let Some(faces) = &set.table.faces {
            apply_face_fields(set, &faces[index], panel)?;
        }
    }
    let mut unfolded = UnfoldedSet::new(net, dimensions);
    // A field that only some sides define is blank on the others, unless the piece defines it too.
    let field_names = unfolded
        .net
        .panels
        .iter()
        .flat_map(|panel| panel.fields.keys());
    unfolded
        .attributes
        .extend(field_names.map(|name| (name.clone(), expr::create_blank())));
    unfolded
        .attributes
        .insert("sides".into(), sides.len().into());
    Ok(unfolded)
}

/// Selects by `sides`, or else by the length of `faces`. The default is a cube.
fn select_polyhedron(set: &SetDefinition) -> Result<Polyhedron> {
    match (&set.table.sides, &set.table.faces) {
        (Some(sides), Some(faces)) if sides.0 != faces.len() as i64 => {
            let face_count = strings::format_count(faces.len(), "face");
            let message = format!("`faces` lists {face_count}, but `sides` is {}", sides.0);
            Err(Diagnostic::new(Code::Manifest, message)
                .set_default_span(&set.get_span(faces))
                .add_related_span(&set.get_span(sides), "`sides` is set here")
                .add_hint("list one entry for each side; \"\" leaves a side blank"))
        }
        (Some(sides), _) => get_polyhedron(sides.0, &set.get_span(sides)),
        (None, Some(faces)) => get_polyhedron(faces.len() as i64, &set.get_span(faces)),
        (None, None) => Ok(CUBE),
    }
}

fn get_polyhedron(side_count: i64, span: &SourceSpan) -> Result<Polyhedron> {
    match side_count {
        4 => Ok(TETRAHEDRON),
        6 => Ok(CUBE),
        8 => Ok(OCTAHEDRON),
        _ => Err(Diagnostic::new(
            Code::Manifest,
            format!("a paper die cannot have {side_count} sides"),
        )
        .set_default_span(span)
        .add_hint(
            "use 4, 6 or 8 and repeat faces if necessary, or list a bought die under [supplies]",
        )),
    }
}

fn build_equilateral_triangle(edge_length: Length) -> Outline {
    let height = 0.75f64.sqrt();
    let unit_triangle =
        Outline::create_polygon([(0.5, 0.0), (1.0, height), (0.0, height)].map(Point::from));
    dimensions::build_outline(
        Shape::Custom(Arc::new(unit_triangle)),
        SizeSpec::Single(edge_length),
    )
}

/// Positions one copy of `outline` for each of `sides`, and adds the glue tabs.
fn arrange_panels(sides: &[Side], outline: &Arc<Outline>) -> Net {
    let upright_corners = Panel::new(PanelRole::Front, outline.clone(), Affine::IDENTITY).corners;
    let mut net = Net::default();
    for (index, side) in sides.iter().enumerate() {
        let twin_edges = find_twin_edges(sides, side);
        // The first side is not adjacent to itself, so it stays upright.
        let mut transform = Affine::IDENTITY;
        for (twin, edge) in twin_edges.iter().zip(iterate_edges(&upright_corners)) {
            if twin.side_index == side.parent_index {
                let parent_edges: Vec<Line> =
                    iterate_edges(&net.panels[side.parent_index].corners).collect();
                transform = compute_rigid_transform(edge, parent_edges[twin.edge_index].reversed());
            }
        }
        let panel = Panel::new(PanelRole::Side(side.number), outline.clone(), transform);
        for (twin, edge) in twin_edges.iter().zip(iterate_edges(&panel.corners)) {
            // The earlier side of each seam has the tab, so that the last side has none and closes the die.
            if twin.side_index > index && sides[twin.side_index].parent_index != index {
                net.tabs.push(build_glue_tab(edge, side.vertices.len()));
            }
        }
        net.panels.push(panel);
    }
    net.panels.sort_by_key(|panel| {
        if let PanelRole::Side(number) = panel.role {
            number
        } else {
            0
        }
    });
    net
}

/// An edge of one side, identified within the adjacent side that shares it.
struct TwinEdge {
    side_index: usize,
    edge_index: usize,
}

/// Returns the twin of each edge of `side`, in order. A polyhedron is closed, so every edge has one.
fn find_twin_edges(sides: &[Side], side: &Side) -> Vec<TwinEdge> {
    let mut twins = Vec::new();
    for (start, end) in iterate_cyclic_pairs(side.vertices) {
        for (side_index, other) in sides.iter().enumerate() {
            // Both sides are clockwise, so they list a shared edge in opposite directions.
            let edge_index =
                iterate_cyclic_pairs(other.vertices).position(|edge| edge == (end, start));
            twins.extend(edge_index.map(|edge_index| TwinEdge {
                side_index,
                edge_index,
            }));
        }
    }
    twins
}

/// Builds the tab on `edge` of a regular polygon with `vertex_count` vertices.
fn build_glue_tab(edge: Line, vertex_count: usize) -> Vec<Point> {
    let depth_fraction = if vertex_count == 3 { 0.2 } else { 0.3 };
    let depth = (edge.length() * depth_fraction).min(10.0);
    // Tabs are mitred at half the interior angle, so that two in one corner of the die do not overlap.
    let miter_angle = PI * (0.5 - 1.0 / vertex_count as f64);
    build_trapezoid(edge, depth, depth / libm::tan(miter_angle))
}

/// Returns the rotation and translation that map `source` onto `target`, which has the same length.
fn compute_rigid_transform(source: Line, target: Line) -> Affine {
    let compute_angle = |line: Line| libm::atan2(line.p1.y - line.p0.y, line.p1.x - line.p0.x);
    create_rotation(compute_angle(target) - compute_angle(source))
        .pre_translate(-source.p0.to_vec2())
        .then_translate(target.p0.to_vec2())
}

/// Returns the fields of one entry of `faces`. An entry that is not a table is the field `text`.
fn list_face_fields(face: &AnyValue) -> Vec<(String, &toml::Value)> {
    match &face.0 {
        toml::Value::Table(table) => table
            .iter()
            .map(|(key, value)| (strings::to_field_name(key), value))
            .collect(),
        text => vec![("text".into(), text)],
    }
}

/// Returns the strings in a die's `faces` that may contain placeholders.
pub(crate) fn get_template_strings(set: &SetDefinition) -> impl Iterator<Item = &str> {
    let faces = set.table.faces.iter().flat_map(|faces| faces.iter());
    faces
        .flat_map(|face| list_face_fields(face))
        .filter_map(|(_, value)| value.as_str())
}

/// Copies the fields of `face` to `panel`, and compiles those that contain placeholders.
fn apply_face_fields(
    set: &SetDefinition,
    face: &Spanned<AnyValue>,
    panel: &mut Panel,
) -> Result<()> {
    let span = set.get_span(face);
    let fields = list_face_fields(face);
    let has_text = fields.iter().any(|(name, _)| name == "text");
    for (name, value) in fields {
        if let Some(text) = value
            .as_str()
            .filter(|text| Program::has_placeholders(text))
        {
            panel.deferred_fields.push((
                name.as_str().into(),
                Arc::new(Program::compile_text(text, &span)?),
            ));
        }
        panel.fields.insert(name.into(), expr::from_toml(value));
    }
    // A template cannot distinguish a side's `name` from the die's, so these fields are exposed as `text`.
    if !has_text {
        let values = ["name", "type", "cost", "value"]
            .iter()
            .filter_map(|name| panel.fields.get(*name));
        let text = values.map(expr::format_value).collect::<Vec<_>>().join(" ");
        if Program::has_placeholders(&text) {
            panel.deferred_fields.push((
                "text".into(),
                Arc::new(Program::compile_text(&text, &span)?),
            ));
        }
        panel.fields["text"] = expr::parse_cell(&text);
    }
    Ok(())
}
