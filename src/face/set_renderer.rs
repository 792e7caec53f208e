//! Renders one piece of a set: selects the template and builds the scope for each of its faces.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::built_in;
use super::net::assemble_net;
use super::piece_image::PieceLoader;
use super::rendered::{Face, RenderedPiece};
use super::renderer::{FaceRenderer, FaceRequest};
use super::surface::Surface;
use super::uniform::UniformSizes;
use super::unused_back_fields::PieceTemplates;
use crate::diagnostics::{Report, Result};
use crate::expr::{Fields, Scope, Value};
use crate::game::{
    Back, Game, Kind, PanelRole, Piece, Set, create_piece_record, resolve_back_fields,
};
use crate::geometry::Rotation;

pub(super) struct SetRenderer<'a> {
    pub game: &'a Game,
    pub set: &'a Arc<Set>,
    renderer: &'a FaceRenderer,
    /// The front and the back, or each panel of a net.
    surfaces: Vec<Surface<'a>>,
    /// Empty until every piece has been rendered alone.
    pub uniform_sizes: UniformSizes,
    /// Another piece shows a face of this set that has a uniform text.
    is_uniform_text_shown: AtomicBool,
    /// The front and the back for each rotation that a piece has.
    rotated_surfaces: HashMap<(Rotation, PanelRole), Surface<'a>>,
}

impl<'a> SetRenderer<'a> {
    pub(super) fn new(
        game: &'a Game,
        set: &'a Arc<Set>,
        renderer: &'a FaceRenderer,
        low_ink: bool,
    ) -> Self {
        let create_surface =
            |role, outline, panel| Surface::new(set, role, outline, panel, low_ink);
        let surfaces: Vec<_> = match &set.net {
            Some(net) => net
                .panels
                .iter()
                .map(|panel| create_surface(panel.role, panel.outline.clone(), Some(panel)))
                .collect(),
            None => vec![
                create_surface(PanelRole::Front, set.outline.clone(), None),
                create_surface(PanelRole::Back, Arc::new(set.outline.to_mirrored()), None),
            ],
        };
        let mut rotated_surfaces = HashMap::new();
        for piece in &set.pieces {
            for surface in &surfaces {
                let rotation = get_rotation(piece, surface.role);
                if rotation != Rotation::NONE {
                    rotated_surfaces
                        .entry((rotation, surface.role))
                        .or_insert_with(|| surface.to_rotated(set, rotation, low_ink));
                }
            }
        }
        Self {
            game,
            set,
            renderer,
            surfaces,
            uniform_sizes: UniformSizes::default(),
            is_uniform_text_shown: AtomicBool::new(false),
            rotated_surfaces,
        }
    }

    fn get_front_template<'p>(&self, piece: &'p Piece) -> &'p str {
        piece
            .front
            .as_deref()
            .unwrap_or(built_in::get_default_front(self.set.kind))
    }

    fn get_back_template<'p>(&self, piece: &'p Piece) -> Option<&'p str> {
        piece.back.as_ref().map(|back| match back {
            Back::SameAsFront => self.get_front_template(piece),
            Back::Template(template) => template,
        })
    }

    /// Whether the back of `piece` uses the template of its front, as that of a net does by default.
    fn is_double_faced(&self, piece: &Piece) -> bool {
        let is_back_panel =
            |surface: &Surface| surface.role == PanelRole::Back && surface.panel.is_some();
        match self.get_back_template(piece) {
            Some(back) => back == self.get_front_template(piece),
            None => self.surfaces.iter().any(is_back_panel),
        }
    }

    pub(super) fn get_templates<'p>(&self, piece: &'p Piece) -> PieceTemplates<'p> {
        PieceTemplates {
            front: self.get_front_template(piece),
            back: self.get_back_template(piece),
            is_double_faced: self.is_double_faced(piece),
        }
    }

    pub(super) fn reads_copy_number(&self, piece: &Piece) -> bool {
        let panel_fields = self
            .surfaces
            .iter()
            .flat_map(|surface| surface.panel)
            .flat_map(|panel| &panel.deferred_fields);
        let mut templates =
            std::iter::once(self.get_front_template(piece)).chain(self.get_back_template(piece));
        piece
            .pending_fields
            .iter()
            .chain(panel_fields)
            .any(|(_, program)| program.reads_attribute("piece", "copy"))
            || templates.any(|template| self.renderer.reads_copy_number(template))
    }

    pub(super) fn has_shown_uniform_text(&self) -> bool {
        self.is_uniform_text_shown.load(Ordering::Relaxed)
    }

    /// Renders the front or the back of the first copy of `piece`, for another piece to show.
    pub(super) fn render_shown_side(
        &self,
        piece: &Piece,
        role: PanelRole,
        piece_loader: PieceLoader,
        report: &mut Report,
    ) -> Option<Arc<Face>> {
        // A die has no front, so its first side stands in.
        let has_role = |surface: &&Surface| {
            surface.role == role || role == PanelRole::Front && surface.role == PanelRole::Side(1)
        };
        let surface = self.surfaces.iter().find(has_role);
        let surface = surface.filter(|surface| surface.is_printed(piece))?;
        let face = self.render_face(piece, 1, surface, piece_loader, report)?;
        if face
            .text_sizes
            .iter()
            .any(|text| text.uniform_size.is_some())
        {
            self.is_uniform_text_shown.store(true, Ordering::Relaxed);
        }
        Some(face)
    }

    pub(super) fn render_piece(
        &self,
        piece: &Arc<Piece>,
        copy_number: Option<usize>,
        piece_loader: PieceLoader,
        report: &mut Report,
    ) -> Option<RenderedPiece> {
        let render_surface = |surface: &Surface| {
            Some((
                surface.role,
                self.render_face(
                    piece,
                    copy_number.unwrap_or(1),
                    surface,
                    piece_loader,
                    report,
                )?,
            ))
        };
        // Every face is attempted, so that one run reports the errors of all of them.
        let faces: Vec<_> = self
            .surfaces
            .iter()
            .filter(|surface| surface.is_printed(piece))
            .map(render_surface)
            .collect();
        let faces: Vec<_> = faces.into_iter().collect::<Option<_>>()?;
        let net = self.set.net.as_ref();
        Some(RenderedPiece {
            set: self.set.clone(),
            piece: piece.clone(),
            copy_number,
            copy_count: if copy_number.is_some() {
                1
            } else {
                piece.count
            },
            front: net.map_or_else(
                || faces[0].1.clone(),
                |net| Arc::new(assemble_net(self.set, net, &faces)),
            ),
            back: faces
                .get(1)
                .filter(|_| net.is_none())
                .map(|(_, back)| back.clone()),
            panels: if net.is_some() { faces } else { Vec::new() },
        })
    }

    fn render_face(
        &self,
        piece: &Piece,
        copy_number: usize,
        surface: &Surface,
        piece_loader: PieceLoader,
        report: &mut Report,
    ) -> Option<Arc<Face>> {
        let spans = &self.set.spans;
        let mut template_name = self.get_front_template(piece);
        let mut span = &spans.front;
        if matches!(surface.role, PanelRole::Wall | PanelRole::Flap) {
            template_name = built_in::PANEL_TEMPLATE;
            span = &spans.header;
        } else if surface.role == PanelRole::Back
            && let Some(back) = self.get_back_template(piece)
        {
            template_name = back;
            span = &spans.back;
        }
        // A back of its own stays upright, since a turned one would give its piece away.
        let shows_front = surface.role == PanelRole::Front || self.is_double_faced(piece);
        let rotated_surface = self
            .rotated_surfaces
            .get(&(get_rotation(piece, surface.role), surface.role));
        let surface = rotated_surface.filter(|_| shows_front).unwrap_or(surface);
        let scope =
            report.record_error(self.build_scope(piece, copy_number, surface, template_name))?;
        let request = FaceRequest {
            set_key: &self.set.key,
            template_name,
            span,
            scope: &scope,
            outline: &surface.outline,
            rotation: surface.rotation.as_ref(),
            art_bleed: self.set.art_bleed,
            settings_hash: surface.settings_hash,
            derived_values: &surface.derived_values,
            uniform_sizes: &[],
            piece_loader,
            keeps_aspect_ratio: self.set.kind == Kind::Pages,
        };
        let mut uniform_sizes = Vec::new();
        if !self.uniform_sizes.is_empty()
            && let Some(face) = self.renderer.render_face(&request, &mut Report::default())
            && self.uniform_sizes.is_exceeded_by(&face)
        {
            uniform_sizes = self.uniform_sizes.select_sizes(&face);
        }
        let request = FaceRequest {
            uniform_sizes: &uniform_sizes,
            ..request
        };
        self.renderer.render_face(&request, report)
    }

    /// Builds the scope of the template on `surface`, and evaluates the fields that were waiting for it.
    fn build_scope(
        &self,
        piece: &Piece,
        copy_number: usize,
        surface: &Surface,
        template_name: &str,
    ) -> Result<Scope> {
        let replaces_fields = surface.role == PanelRole::Back && self.is_double_faced(piece);
        // Building `piece` costs more than finding a face in the cache, and most templates never read it.
        let needs_record = !piece.pending_fields.is_empty()
            || replaces_fields && !piece.computed_fields.is_empty()
            || surface.panel.is_some()
            || self.renderer.reads_piece(template_name);
        let globals = &self.game.globals;
        let create_piece_layer = |fields: &Arc<Fields>| {
            let record = match needs_record {
                true => create_piece_record(self.set, piece, copy_number, surface.role, fields),
                false => Value::UNDEFINED,
            };
            Fields::from_iter([("piece".into(), record)])
        };
        let list_last_layers = |fields: &Arc<Fields>| {
            [
                create_piece_layer(fields).into(),
                surface.context_values.clone(),
                self.game.set_values.clone(),
            ]
        };
        let create_outer_scope =
            |fields: &Arc<Fields>| globals.with_layers([], list_last_layers(fields));
        let mut fields = if piece.pending_fields.is_empty() {
            piece.fields.clone()
        } else {
            piece.evaluate_pending_fields(&create_outer_scope(&piece.fields))?
        };
        if replaces_fields {
            let outer_scope = create_outer_scope(&fields);
            fields = resolve_back_fields(self.set, piece, fields, &outer_scope)?;
        }
        let scope = if built_in::is_bare_name(template_name) {
            // A column called `Height` or a set called `roads` must not affect a template that cannot know of it.
            let mut reserved = create_piece_layer(&fields);
            reserved.extend(globals.get("game").map(|game| ("game".into(), game)));
            globals.with_layers(
                [reserved.into(), surface.context_values.clone(), fields],
                [],
            )
        } else {
            let last_layers = list_last_layers(&fields);
            globals.with_layers([fields], last_layers)
        };
        let Some(panel) = surface.panel else {
            return Ok(scope);
        };
        let mut panel_fields = panel.fields.clone();
        for (name, program) in &panel.deferred_fields {
            panel_fields[name] = program.evaluate(&scope)?;
        }
        Ok(scope.with_first(panel_fields))
    }
}

fn get_rotation(piece: &Piece, role: PanelRole) -> Rotation {
    match role {
        PanelRole::Back => piece.back_rotation,
        _ => piece.rotation,
    }
}
