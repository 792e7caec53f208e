//! Assembles the faces of a net's panels into the one face that is printed.
//!
//! The result has its own bleed, and hatching on its glue areas.

use std::sync::Arc;

use kurbo::{Affine, BezPath, Point, Shape as _};

use super::hash::StableHasher;
use super::rendered::Face;
use crate::drawing::{Color, Drawing, FillRule, Node, WHITE};
use crate::game::{Net, PanelRole, Set};
use crate::geometry::Outline;

const HATCH_COLOR: Color = Color::from_rgba(150, 150, 150, 255);
/// In millimetres.
const HATCH_STROKE_WIDTH: f64 = 0.15;
const HATCH_SPACING: f64 = 2.0;

/// `faces` has one face for each panel of `net`.
pub(crate) fn assemble_net(set: &Set, net: &Net, faces: &[(PanelRole, Arc<Face>)]) -> Face {
    let bleed = set.bleed.to_mm();
    // An opaque background stops the automatic bleed from filling the gaps between the panels.
    let background = set
        .outline
        .size
        .add_margin(set.bleed)
        .to_rect()
        .with_origin((-bleed, -bleed));
    let mut nodes = Vec::from_iter(Node::create_fill(&background.to_path(1.0), WHITE));
    nodes.extend(net.compute_glue_areas().filter_map(draw_hatching));
    let mut hasher = StableHasher::default();
    hasher.write_outline(&set.outline).write_length(set.bleed);
    for (panel, (role, face)) in net.panels.iter().zip(faces) {
        let mut panel_nodes = Vec::new();
        // Art that has no bleed is mirrored past its edges, so that no cut or seam shows white.
        if !matches!(role, PanelRole::Wall | PanelRole::Flap) {
            let trimmed = Node::create_clip_group(
                &face.outline.to_path(),
                FillRule::Winding,
                remove_text(&face.drawing),
            );
            let trimmed = Arc::new(Drawing::new(vec![trimmed]));
            let draw_reflection = |reflection: Affine| {
                Node::create_transform_group(
                    reflection * panel.transform,
                    vec![Node::Shared(trimmed.clone())],
                )
            };
            panel_nodes.extend(
                net.compute_bleed_transforms(panel)
                    .into_iter()
                    .map(draw_reflection),
            );
        }
        panel_nodes.push(Node::create_transform_group(
            panel.transform,
            face.drawing.get_nodes().to_vec(),
        ));
        nodes.push(Node::create_clip_group(
            &Outline::create_polygon(net.compute_clip_region(panel, bleed)),
            FillRule::Winding,
            panel_nodes,
        ));
        hasher
            .write_points(&panel.corners)
            .write_integer(face.input_fingerprint);
    }
    let has_ignored_objects = faces
        .iter()
        .any(|(_, face)| face.without_ignored_objects.is_some());
    let without_ignored_objects = has_ignored_objects.then(|| {
        let compared_faces = faces.iter().map(|(role, face)| {
            (
                *role,
                face.without_ignored_objects
                    .as_ref()
                    .unwrap_or(face)
                    .clone(),
            )
        });
        Arc::new(assemble_net(set, net, &compared_faces.collect::<Vec<_>>()))
    });
    Face {
        input_fingerprint: hasher.finish(),
        without_ignored_objects,
        ..Face::new(Drawing::new(nodes), set.outline.clone())
    }
}

fn draw_hatching(corners: Vec<Point>) -> Option<Node> {
    let area = Outline::create_polygon(corners);
    let bounds = area.bounding_box();
    let mut lines = BezPath::new();
    for index in 1..=((bounds.width() + bounds.height()) / HATCH_SPACING) as u32 {
        let x = bounds.x0 + f64::from(index) * HATCH_SPACING;
        lines.move_to((x, bounds.y0));
        lines.line_to((x - bounds.height(), bounds.y1));
    }
    Some(Node::create_clip_group(
        &area,
        FillRule::Winding,
        vec![Node::create_stroke(
            &lines,
            HATCH_COLOR,
            HATCH_STROKE_WIDTH,
            None,
        )?],
    ))
}

/// A search of the PDF would find a text once for each reflection, even where it is clipped away.
fn remove_text(drawing: &Drawing) -> Vec<Node> {
    let art = drawing.filter_nodes(&|node| !matches!(node, Node::Text(..)));
    art.get_nodes().to_vec()
}
