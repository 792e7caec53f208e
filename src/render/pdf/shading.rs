//! Expresses gradients as PDF shadings, which have no spread method and no alpha.

use std::ops::Range;

use kurbo::{Affine, Point, Rect};
use lopdf::{Dictionary, Object, dictionary};

use super::color_mode::ColorMode;
use crate::drawing::{Color, Gradient, SpreadMethod, map_unit_square};

/// Viewers sample a shading's function as few as 256 times, so a radial shading holds only this many periods.
const PERIODS_PER_SHADING: f64 = 4.0;
const MAX_PERIOD_COUNT: f64 = 1024.0;
/// A ring of zero width becomes a hard stop in the middle of a ring that extends by this much of its radius.
const RING_MARGIN: f32 = 0.1;

/// A part of a gradient. It extends past its end, where the next part is painted over it.
pub(crate) struct GradientPart {
    pub shading: Shading,
    /// The area to which `shading` is clipped, and the transform from both to the gradient's coordinates.
    pub strip: Option<(Rect, Affine)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Shading {
    start: Point,
    end: Point,
    radii: Option<(f32, f32)>,
    stops: Vec<(f32, Color)>,
    is_reflected: bool,
    /// The gradient is at its `start` at 0 and at its `end` at 1, and repeats outside them.
    offsets: Range<f64>,
    extends_before_start: bool,
}

/// The parts that fill `area` with `gradient`, in paint order. Returns `None` if it has too many periods.
pub(crate) fn split_gradient(gradient: &Gradient, area: Rect) -> Option<Vec<GradientPart>> {
    let mut shading = Shading {
        start: gradient.start,
        end: gradient.end,
        radii: gradient.radii,
        stops: gradient.stops.clone(),
        is_reflected: gradient.spread == SpreadMethod::Reflect,
        offsets: 0.0..1.0,
        extends_before_start: true,
    };
    let create_part = |shading| GradientPart {
        shading,
        strip: None,
    };
    if gradient.spread == SpreadMethod::Pad {
        shading.widen_degenerate_geometry();
        return Some(vec![create_part(shading)]);
    }
    let area = gradient.transform.inverse().transform_rect_bbox(area);
    let Some(radii) = gradient.radii else {
        return shading.split_into_strips(area);
    };
    let offsets = shading.find_ring_offsets(radii, area);
    let period_count = offsets.end - offsets.start;
    if !(0.0..=MAX_PERIOD_COUNT).contains(&period_count) {
        return None;
    }
    let shading_count = (period_count / PERIODS_PER_SHADING).ceil() as u32;
    let create_rings = |index: u32| {
        let start = offsets.start + f64::from(index) * PERIODS_PER_SHADING;
        create_part(Shading {
            offsets: start..(start + PERIODS_PER_SHADING).min(offsets.end),
            extends_before_start: index == 0,
            ..shading.clone()
        })
    };
    Some((0..shading_count).map(create_rings).collect())
}

impl Shading {
    /// A clipped strip for each period of a linear gradient. MuPDF draws a jagged edge between the periods of
    /// one shading.
    fn split_into_strips(&self, area: Rect) -> Option<Vec<GradientPart>> {
        /// In periods. The overlap keeps the backdrop from showing between two strips.
        const STRIP_WIDTH: f64 = 1.5;
        let axis = self.end - self.start;
        // It maps a point whose x is the offset to the gradient's coordinates.
        let from_offsets =
            Affine::new([axis.x, axis.y, -axis.y, axis.x, self.start.x, self.start.y]);
        let area = from_offsets.inverse().transform_rect_bbox(area);
        if !area.is_finite() || area.width() > MAX_PERIOD_COUNT {
            return None;
        }
        // The margin keeps the ends of a strip off the antialiased edge of the shape.
        let area = area.inflate(0.0, area.height());
        let create_strip = |index: i64| {
            let mut shading = Self {
                start: Point::ZERO,
                end: Point::new(1.0, 0.0),
                ..self.clone()
            };
            if self.is_reflected && index % 2 != 0 {
                std::mem::swap(&mut shading.start, &mut shading.end);
            }
            let period = Rect::new(index as f64, area.y0, index as f64 + 1.0, area.y1);
            let strip = Rect::new(0.0, 0.0, STRIP_WIDTH, 1.0);
            GradientPart {
                shading,
                strip: Some((strip, from_offsets * map_unit_square(period))),
            }
        };
        Some(
            (area.x0.floor() as i64..area.x1.ceil() as i64)
                .map(create_strip)
                .collect(),
        )
    }

    /// PDF paints nothing if a gradient starts where it ends, but SVG pads it.
    fn widen_degenerate_geometry(&mut self) {
        if self.start != self.end {
            return;
        }
        match &mut self.radii {
            Some((start_radius, end_radius)) if start_radius == end_radius => {
                *start_radius *= 1.0 - RING_MARGIN;
                *end_radius *= 1.0 + RING_MARGIN;
                let outer_stops = self.stops.first().into_iter().chain(self.stops.last());
                self.stops = outer_stops.map(|(_, color)| (0.5, *color)).collect();
            }
            Some(_) => {}
            None => {
                self.end.x += 1.0;
                self.stops = Vec::from_iter(self.stops.last().copied());
            }
        }
    }

    /// A range that contains the offset of every point of `area`. It is not finite for degenerate geometry.
    fn find_ring_offsets(&self, (start_radius, end_radius): (f32, f32), area: Rect) -> Range<f64> {
        let axis = self.end - self.start;
        let corners = [
            (area.x0, area.y0),
            (area.x1, area.y0),
            (area.x0, area.y1),
            (area.x1, area.y1),
        ]
        .map(|corner| Point::from(corner) - self.start);
        let start_radius = f64::from(start_radius);
        let radius_step = f64::from(end_radius) - start_radius;
        // By the triangle inequality, no circle at a greater offset passes through `area`.
        let max_distance = corners
            .iter()
            .map(|corner| corner.hypot2().sqrt())
            .fold(0.0, f64::max);
        let max_offset =
            (max_distance + start_radius) / (axis.hypot2().sqrt() - radius_step.abs()).abs();
        let mut range = -max_offset.ceil()..max_offset.ceil();
        // A radius cannot be negative.
        if radius_step > 0.0 {
            range.start = range.start.max(-start_radius / radius_step);
        } else if radius_step < 0.0 {
            range.end = range.end.min(-start_radius / radius_step);
        }
        range
    }

    pub(super) fn to_dictionary(&self, color_mode: ColorMode) -> Dictionary {
        const AXIAL: i32 = 2;
        const RADIAL: i32 = 3;
        let get_coordinates = |offset: f64| {
            let center = self.start.lerp(self.end, offset);
            let radius = self
                .radii
                .map(|(start, end)| (f64::from(start) + f64::from(end - start) * offset).max(0.0));
            [center.x, center.y].into_iter().chain(radius)
        };
        let coordinates =
            get_coordinates(self.offsets.start).chain(get_coordinates(self.offsets.end));
        dictionary! {
            "ShadingType" => if self.radii.is_some() { RADIAL } else { AXIAL },
            "ColorSpace" => "DeviceRGB",
            "Coords" => to_number_array(coordinates),
            "Function" => self.create_function(color_mode),
            "Extend" => vec![self.extends_before_start.into(), true.into()],
        }
    }

    /// A function that maps 0 to 1 onto the colours at `offsets`.
    fn create_function(&self, color_mode: ColorMode) -> Dictionary {
        let period = create_stitching_function(&self.stops, color_mode);
        let Range { start, end } = self.offsets;
        if self.offsets == (0.0..1.0) {
            return period;
        }
        let indices = start.floor() as i64..end.ceil() as i64;
        let bounds = indices
            .clone()
            .skip(1)
            .map(|index| (index as f64 - start) / (end - start));
        let period_ranges = indices.clone().flat_map(|index| {
            let is_reversed = self.is_reflected && index % 2 != 0;
            [start, end].map(|offset| {
                let local_offset = (offset - index as f64).clamp(0.0, 1.0);
                if is_reversed {
                    1.0 - local_offset
                } else {
                    local_offset
                }
            })
        });
        dictionary! {
            "FunctionType" => 3,
            "Domain" => to_number_array([0.0, 1.0]),
            "Functions" => vec![Object::from(period); indices.count()],
            "Bounds" => to_number_array(bounds),
            "Encode" => to_number_array(period_ranges),
        }
    }
}

/// A function that interpolates linearly between consecutive `stops`.
fn create_stitching_function(stops: &[(f32, Color)], color_mode: ColorMode) -> Dictionary {
    // The first and last colours extend to the ends of the domain.
    let first_stop = stops.first().map(|(_, color)| (0.0, *color));
    let last_stop = stops.last().map(|(_, color)| (1.0, *color));
    let stops: Vec<_> = first_stop
        .into_iter()
        .chain(stops.iter().copied())
        .chain(last_stop)
        .collect();
    let intervals: Vec<_> = stops
        .array_windows()
        .filter(|[(start, _), (end, _)]| start < end)
        .collect();
    let to_rgb = |color: &Color| {
        let color = color_mode.convert_color(*color);
        to_number_array(
            [color.red(), color.green(), color.blue()].map(|channel| f64::from(channel) / 255.0),
        )
    };
    let functions = intervals.iter().map(|[(_, start_color), (_, end_color)]| {
        Object::from(dictionary! {
            "FunctionType" => 2,
            "Domain" => to_number_array([0.0, 1.0]),
            "N" => 1,
            "C0" => to_rgb(start_color),
            "C1" => to_rgb(end_color),
        })
    });
    dictionary! {
        "FunctionType" => 3,
        "Domain" => to_number_array([0.0, 1.0]),
        "Functions" => functions.collect::<Vec<_>>(),
        "Bounds" => to_number_array(intervals.iter().skip(1).map(|[(start, _), _]| f64::from(*start))),
        "Encode" => to_number_array(intervals.iter().flat_map(|_| [0.0, 1.0])),
    }
}

pub(super) fn to_number_array(numbers: impl IntoIterator<Item = f64>) -> Object {
    Object::Array(
        numbers
            .into_iter()
            .map(|number| Object::from(number.clamp(-1e9, 1e9)))
            .collect(),
    )
}
