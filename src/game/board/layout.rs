//! Computes the geometry of each space, the default size of the board, and the final positions.
//!
//! The size of a board may depend on its spaces, and their positions depend on its size, so layout has two
//! passes: [`BoardLayout::new`] measures, and [`BoardLayout::position_spaces`] translates. After the second
//! pass every space lies inside the cut line. Lengths are in mm.

use kurbo::{Point, Rect, Shape as _, Size, Vec2};

use super::geometry::{SpaceGeometry, measure_clearance};
use super::lattice::Lattice;
use super::spaces::{Placement, Space, Spaces};
use super::track::Track;
use super::validation::create_board_error;
use crate::diagnostics::{Diagnostic, Result};
use crate::game::dimensions;
use crate::geometry::{Length, Outline};
use crate::limits;
use crate::manifest::SetDefinition;
use crate::manifest::board::SpaceShape;
use crate::manifest::values::SizeSpec;

/// The gap between the spaces and the cut line, and between the spaces and a track.
pub(crate) const MARGIN: f64 = 8.0;
/// The gap between a loop track and the cut line.
const LOOP_MARGIN: f64 = 5.0;
const DEFAULT_FREE_SPACE_SIZE: Length = Length::from_mm(20.0);
/// The default size of a track's space as a fraction of the pitch. The link is visible in the remainder.
const TRACK_SPACE_FRACTION: f64 = 0.85;
/// How far a space may extend past a rectangular cut line.
const RECT_TOLERANCE: f64 = 0.01;
/// How far a space may extend past any other cut line. It is larger because curves are flattened.
const CURVE_TOLERANCE: f64 = 0.05;

pub(crate) struct BoardLayout<'a> {
    set: &'a SetDefinition,
    track: Option<&'a Track<'a>>,
    /// The value of `grid.at`.
    explicit_grid_center: Option<Point>,
    /// The bounding box of the grid's spaces, before translation.
    grid_bounds: Option<Rect>,
    /// The distance from the centre of `grid_bounds` to the furthest vertex of a grid space.
    grid_radius: f64,
    /// The bounding box of everything that `at` positions on the board: free spaces, the grid, the track.
    fixed_bounds: Option<Rect>,
}

impl<'a> BoardLayout<'a> {
    /// Assigns each space its geometry, not yet translated, and measures the result.
    pub(crate) fn new(
        set: &'a SetDefinition,
        spaces: &mut Spaces,
        track: Option<&'a Track>,
    ) -> Self {
        let lattice = spaces.lattice;
        let track_space_size =
            Length::from_mm(track.map_or(0.0, |track| track.pitch * TRACK_SPACE_FRACTION));
        for space in spaces.iter_mut() {
            space.geometry = build_geometry(space, lattice, track_space_size);
        }

        let grid_bounds = compute_bounds(spaces, Space::is_on_grid);
        let grid_center = grid_bounds.unwrap_or_default().center();
        let grid_radius = spaces
            .iter()
            .filter(|(_, space)| space.is_on_grid())
            .flat_map(|(_, space)| Outline::flatten_path(&space.geometry.outline))
            .map(|edge| edge.p0.distance(grid_center))
            .fold(0.0, f64::max);

        let explicit_grid_center = set
            .table
            .grid
            .as_ref()
            .and_then(|grid| grid.at)
            .map(to_point);
        let free_bounds = compute_bounds(spaces, |space| {
            matches!(space.placement, Placement::Free(_))
        });
        let fixed_grid_bounds = explicit_grid_center
            .zip(grid_bounds)
            .map(|(center, bounds)| Rect::from_center_size(center, bounds.size()));
        let fixed_track_bounds = track.and_then(|track| {
            let origin = to_point(track.table.at?) - Vec2::splat(track.pitch / 2.0);
            Some(Rect::from_origin_size(
                origin,
                track.compute_serpentine_size(),
            ))
        });
        let fixed_bounds = [free_bounds, fixed_grid_bounds, fixed_track_bounds]
            .into_iter()
            .flatten()
            .reduce(|total, bounds| total.union(bounds));
        Self {
            set,
            track,
            explicit_grid_center,
            grid_bounds,
            grid_radius,
            fixed_bounds,
        }
    }

    /// Whether the board has spaces other than those of an automatically positioned track.
    fn has_main_area(&self) -> bool {
        self.grid_bounds.is_some() || self.fixed_bounds.is_some()
    }

    /// Returns the size of the strip below the main area that holds a serpentine track without `at`.
    fn compute_footer_size(&self) -> Size {
        let Some(track) = self
            .track
            .filter(|track| !track.table.is_loop && track.table.at.is_none())
        else {
            return Size::ZERO;
        };
        let gap = if self.has_main_area() { MARGIN } else { 0.0 };
        track.compute_serpentine_size() + Size::new(0.0, gap)
    }

    /// Returns the size that the spaces require, or `None` if `size` is set or there are no spaces.
    pub(crate) fn compute_default_size(&self) -> Result<Option<SizeSpec>> {
        let table = &self.set.table;
        let is_empty = !self.has_main_area() && self.track.is_none();
        if table.size.is_some() || is_empty {
            return Ok(None);
        }
        let mut size = self.compute_rectangular_size();
        // Any other shape is sized by a circumscribed circle, which a hexagon of that size also contains.
        if table
            .shape
            .as_ref()
            .is_some_and(|shape| !shape.eq_ignore_ascii_case("rect"))
        {
            let is_grid_only = self.fixed_bounds.is_none() && self.track.is_none();
            let diameter = if is_grid_only {
                2.0 * (self.grid_radius + MARGIN)
            } else {
                size.to_vec2().length()
            };
            size = Size::new(diameter, diameter);
        }
        let board_size = crate::geometry::Size::from_mm(size.width, size.height);
        if size.max_side() > limits::MAX_SIDE.to_mm() {
            let message = format!("the spaces require a board of {board_size}");
            return Err(limits::create_limit_error(message, limits::MAX_SIDE)
                .set_default_span(&self.set.span));
        }
        // A single length lets a hexagon or a custom shape keep its aspect ratio.
        if size.width == size.height {
            return Ok(Some(SizeSpec::Single(board_size.width)));
        }
        Ok(Some(SizeSpec::Exact(board_size)))
    }

    /// Returns the size of a rectangular board that contains all the spaces and their margins.
    fn compute_rectangular_size(&self) -> Size {
        let loop_track = self.track.filter(|track| track.table.is_loop);
        let padding = MARGIN + loop_track.map_or(0.0, |track| LOOP_MARGIN + track.pitch);
        let grid_size = self
            .grid_bounds
            .unwrap_or_default()
            .inflate(padding, padding)
            .size();
        // Fixed positions are relative to the top left corner, so only the right and bottom are padded.
        let fixed_size = self.fixed_bounds.map_or(Size::ZERO, |bounds| {
            Size::new(bounds.x1 + padding, bounds.y1 + padding)
        });
        let main_size = grid_size.max(fixed_size);
        let footer_size = self.compute_footer_size();
        let width = main_size.width.max(footer_size.width + 2.0 * MARGIN);
        let size = Size::new(width, main_size.height + footer_size.height);

        let Some(track) = loop_track else { return size };
        // A loop is measured along its centreline, which is inset from both edges of the board.
        let total_inset = 2.0 * LOOP_MARGIN + track.pitch;
        let insets = Size::new(total_inset, total_inset);
        track.compute_loop_size(size - insets) + insets
    }

    /// Translates the spaces onto `board`, and returns the offset that was applied to the grid.
    pub(crate) fn position_spaces(&self, spaces: &mut Spaces, board: &Outline) -> Result<Vec2> {
        let board_bounds = board.size.to_rect();
        let main_area_center =
            board_bounds.center() - (0.0, self.compute_footer_size().height / 2.0);
        let grid_center = self.explicit_grid_center.unwrap_or(main_area_center);
        let grid_offset = grid_center - self.grid_bounds.unwrap_or_default().center();
        let track_centers = match self.track {
            Some(track) => self.compute_track_centers(track, board_bounds, grid_offset)?,
            None => Vec::new(),
        };

        let cut_path = board.to_path();
        let cut_edges = Outline::flatten_path(&cut_path);
        let is_point_on_board = |point: Point| {
            cut_path.contains(point) || measure_clearance(&cut_edges, point) < CURVE_TOLERANCE
        };
        for space in spaces.iter_mut() {
            let geometry = &mut space.geometry;
            match (&space.placement, self.track) {
                (Placement::Grid(_), _) => geometry.translate_by(grid_offset),
                (Placement::Track(number), Some(track)) => {
                    geometry.translate_by(track_centers[track.get_index(*number)].to_vec2());
                }
                _ => {}
            }
            let is_on_board = if board.is_rect() {
                board_bounds
                    .inflate(RECT_TOLERANCE, RECT_TOLERANCE)
                    .contains_rect(geometry.compute_bounds())
            } else {
                Outline::flatten_path(&geometry.outline)
                    .iter()
                    .all(|edge| is_point_on_board(edge.p0))
            };
            if !is_on_board {
                return Err(self.create_out_of_bounds_error(space, board));
            }
        }
        Ok(grid_offset)
    }

    fn compute_track_centers(
        &self,
        track: &Track,
        board_bounds: Rect,
        grid_offset: Vec2,
    ) -> Result<Vec<Point>> {
        if let Some(first_center) = track.table.at {
            return Ok(track.compute_serpentine_centers(to_point(first_center)));
        }
        let create_error = || {
            let message = format!(
                "`track` does not fit on the board at a `pitch` of {}",
                Length::from_mm(track.pitch)
            );
            create_board_error(message, &self.set.get_span(track.table))
                .add_hint("reduce its `pitch`, or omit the board's `size` to have it computed")
        };
        let half_pitch = track.pitch / 2.0;
        let centers = if track.table.is_loop {
            // A negative `inset` shrinks a kurbo rectangle.
            let centerline = board_bounds.inset(-LOOP_MARGIN - half_pitch);
            track
                .compute_loop_centers(centerline)
                .ok_or_else(create_error)?
        } else {
            let unused_size = board_bounds.size() - track.compute_serpentine_size();
            let top = if self.has_main_area() {
                unused_size.height - MARGIN
            } else {
                unused_size.height / 2.0
            };
            let origin = Point::new(unused_size.width / 2.0, top);
            track.compute_serpentine_centers(origin + Vec2::splat(half_pitch))
        };
        // Overlap is an error only if neither the track nor the grid has an explicit position.
        if let Some(grid_bounds) = self.grid_bounds
            && self.explicit_grid_center.is_none()
        {
            let space_radius = half_pitch * TRACK_SPACE_FRACTION;
            let excluded_area = (grid_bounds + grid_offset).inflate(space_radius, space_radius);
            if centers.iter().any(|&center| excluded_area.contains(center)) {
                return Err(create_error());
            }
        }
        Ok(centers)
    }

    fn create_out_of_bounds_error(&self, space: &Space, board: &Outline) -> Diagnostic {
        let message = format!(
            "the space `{}` extends outside the board, which is {}",
            space.id, board.size
        );
        let diagnostic = create_board_error(message, &space.span);
        match (&self.set.table.size, &space.placement) {
            (Some(size), Placement::Grid(_) | Placement::Track(_)) => diagnostic
                .add_related_span(&self.set.get_span(size), "the board's size")
                .add_hint("reduce `pitch`, or omit `size` to have it computed from the spaces"),
            _ => diagnostic.add_hint("`at` is a centre, measured from the board's top left corner"),
        }
    }
}

/// Builds the geometry of `space`. A grid space is relative to the lattice, and a track space to its centre.
fn build_geometry(space: &Space, lattice: Lattice, track_space_size: Length) -> SpaceGeometry {
    let build_shape = |default_shape: SpaceShape, default_size: Length, center: Point| {
        let shape = space.shape.unwrap_or(default_shape).to_shape();
        let size = space.size.unwrap_or(SizeSpec::Single(default_size));
        SpaceGeometry::from_outline(&dimensions::build_outline(shape, size), center)
    };
    match &space.placement {
        Placement::Grid(cells) => {
            let region = SpaceGeometry::from_cells(lattice, cells);
            if space.has_default_outline() {
                return region;
            }
            build_shape(
                lattice.shape.to_space_shape(),
                Length::from_mm(region.inscribed_diameter),
                region.center,
            )
        }
        Placement::Free(center) => {
            build_shape(SpaceShape::Circle, DEFAULT_FREE_SPACE_SIZE, *center)
        }
        Placement::Track(_) => build_shape(SpaceShape::Circle, track_space_size, Point::ZERO),
    }
}

/// Returns the bounding box of the spaces that satisfy `predicate`, if there are any.
fn compute_bounds(spaces: &Spaces, predicate: fn(&Space) -> bool) -> Option<Rect> {
    spaces
        .iter()
        .filter(|(_, space)| predicate(space))
        .map(|(_, space)| space.geometry.compute_bounds())
        .reduce(|total, bounds| total.union(bounds))
}

fn to_point([x, y]: [Length; 2]) -> Point {
    Point::new(x.to_mm(), y.to_mm())
}
