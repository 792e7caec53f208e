//! Separates a shadow from the content that casts it.
//!
//! A filter is a shadow if it paints its source over something that depends only on the source's alpha. The
//! shadow then is one raster for every piece with the same outline, and the content is not rasterized.

use usvg::filtra_types::{
    self as filter, BlendMode, ColorInterpolation, ColorMatrix, Composite, CompositeOperator,
    DropShadow, Filter, Flood, GaussianBlur, Input, Merge, Offset, Primitive, Subregion,
};

use super::silhouette::create_silhouette;
use crate::drawing::coverage::has_translucency;
use crate::drawing::digest::Digest;
use crate::drawing::filter_digest::add_filter_node;
use crate::drawing::node::Shadow;
use crate::drawing::{Drawing, Effect, EffectKind, Node, to_rect};

/// A blur has no visible effect beyond this many standard deviations.
const BLUR_EXTENT: f64 = 3.0;
/// At this resolution, an interpolated raster of a blur cannot be told from an exact one.
const PIXELS_PER_DEVIATION: f64 = 5.0;

type FilterNode = filter::Node<usvg::Group>;

/// The nodes of a filter that draw its shadow.
pub(super) struct ShadowFilter {
    pub region: tiny_skia::Rect,
    nodes: Vec<FilterNode>,
    extent: f64,
    /// The shadow is transparent beyond `extent` from the content.
    is_bounded: bool,
}

impl ShadowFilter {
    /// Returns `None` unless `content` over a shadow looks like the result of `filter`.
    pub(super) fn from_filter(filter: &usvg::filter::Filter, content: &Drawing) -> Option<Self> {
        let (last_node, other_nodes) = filter.nodes().split_last()?;
        // Writers composite in sRGB, which gives a translucent fill another colour than linear light does.
        let is_linear = last_node.color_interpolation == ColorInterpolation::LinearRgb;
        if last_node.subregion != Subregion::default() || is_linear && has_translucency(content) {
            return None;
        }
        let drop_shadow = match (&last_node.primitive, last_node.inputs.as_slice()) {
            (Primitive::DropShadow(shadow), [Input::SourceGraphic]) => Some(shadow),
            _ => None,
        };
        let nodes = match drop_shadow {
            Some(shadow) => expand_drop_shadow(shadow),
            None => [other_nodes, &[remove_source_graphic(last_node)?]].concat(),
        };
        if nodes.iter().any(reads_source_color) {
            return None;
        }
        Some(Self {
            region: filter.rect().to_rect(),
            extent: nodes.iter().map(get_extent).sum::<Option<f64>>()?,
            nodes,
            is_bounded: drop_shadow.is_some(),
        })
    }

    /// The shadow that `content` casts, or `None` if it is empty.
    pub(super) fn create_shadow(self, content: &Drawing) -> Option<Node> {
        let silhouette = create_silhouette(content);
        let mut bounds = to_rect(self.region);
        if self.is_bounded {
            // The region follows the uncropped size of an image, which would keep cards from sharing a shadow.
            bounds = bounds.intersect(silhouette.get_bounds()?.inflate(self.extent, self.extent));
        }
        if bounds.is_zero_area() {
            return None;
        }
        let region =
            [bounds.x0, bounds.y0, bounds.width(), bounds.height()].map(|side| side as f32);
        let [x, y, width, height] = region;
        let mut filter = Filter::new(filter::Rect::new(x, y, width, height));
        let mut digest = Digest::default();
        digest.add_integer(silhouette.get_fingerprint());
        digest.add_numbers(region);
        for node in self.nodes {
            add_filter_node(&mut digest, &node);
            filter.push(node);
        }
        let shadow = Shadow {
            max_pixels_per_unit: PIXELS_PER_DEVIATION / find_min_deviation(filter.nodes()),
            silhouette,
            filter,
            extent: self.extent,
        };
        Some(Effect::create_part(
            EffectKind::Shadow(shadow),
            bounds,
            digest.finish(),
        ))
    }
}

/// The steps of `feDropShadow`, without the last one, which paints the source.
fn expand_drop_shadow(shadow: &DropShadow) -> Vec<FilterNode> {
    let blur = Primitive::GaussianBlur(GaussianBlur {
        std_dev_x: shadow.std_dev_x,
        std_dev_y: shadow.std_dev_y,
        edge_mode: filter::EdgeMode::None,
    });
    let offset = Primitive::Offset(Offset {
        dx: shadow.dx,
        dy: shadow.dy,
    });
    let flood = Primitive::Flood(Flood {
        color: shadow.color,
        opacity: shadow.opacity,
    });
    let composite = Primitive::Composite(Composite {
        operator: CompositeOperator::In,
    });
    // A single colour is the same in any colour space, and sRGB needs no conversion.
    let create_node = |primitive, inputs: &[Input]| FilterNode {
        color_interpolation: ColorInterpolation::Srgb,
        ..FilterNode::new(primitive, inputs.iter().copied())
    };
    vec![
        create_node(blur, &[Input::SourceAlpha]),
        create_node(offset, &[Input::Result(0)]),
        create_node(flood, &[]),
        create_node(composite, &[Input::Result(2), Input::Result(1)]),
    ]
}

/// If `node` paints the source over its other inputs, returns a node that paints only those.
fn remove_source_graphic(node: &FilterNode) -> Option<FilterNode> {
    let other_inputs = match (&node.primitive, node.inputs.as_slice()) {
        (Primitive::Merge(_), [inputs @ .., Input::SourceGraphic]) => inputs,
        (Primitive::Blend(blend), [Input::SourceGraphic, inputs @ ..])
            if blend.mode == BlendMode::Normal && !blend.no_composite =>
        {
            inputs
        }
        (Primitive::Composite(composite), [Input::SourceGraphic, inputs @ ..])
            if composite.operator == CompositeOperator::Over =>
        {
            inputs
        }
        _ => return None,
    };
    Some(FilterNode {
        color_interpolation: node.color_interpolation,
        ..FilterNode::new(Primitive::Merge(Merge), other_inputs.iter().copied())
    })
}

fn reads_source_color(node: &FilterNode) -> bool {
    let color_inputs = match &node.primitive {
        // These operators read only the alpha of their second input.
        Primitive::Composite(Composite {
            operator: CompositeOperator::In | CompositeOperator::Out,
        }) => node.inputs.get(..1).unwrap_or_default(),
        _ => &node.inputs,
    };
    color_inputs.contains(&Input::SourceGraphic)
}

/// How far `node` moves or spreads its input. Returns `None` for a primitive that shadows are not made of.
fn get_extent(node: &FilterNode) -> Option<f64> {
    let get_max_component = |x: f32, y: f32| f64::from(x.abs().max(y.abs()));
    match &node.primitive {
        Primitive::GaussianBlur(blur) => {
            Some(BLUR_EXTENT * get_max_component(blur.std_dev_x, blur.std_dev_y))
        }
        Primitive::Offset(offset) => Some(get_max_component(offset.dx, offset.dy)),
        Primitive::Morphology(morphology) => {
            Some(get_max_component(morphology.radius_x, morphology.radius_y))
        }
        Primitive::Blend(_)
        | Primitive::ColorMatrix(_)
        | Primitive::ComponentTransfer(_)
        | Primitive::Composite(_)
        | Primitive::Flood(_)
        | Primitive::Merge(_) => Some(0.0),
        _ => None,
    }
}

/// The standard deviation of the sharpest edge in the result of `nodes`. It is 0 if an edge may be hard.
fn find_min_deviation(nodes: &[FilterNode]) -> f64 {
    /// The row of a colour matrix that computes alpha starts at this index.
    const ALPHA_ROW: usize = 15;
    let mut deviations: Vec<f64> = Vec::with_capacity(nodes.len());
    for node in nodes {
        let input_deviations = node.inputs.iter().map(|input| match input {
            Input::Result(index) => deviations[*index],
            Input::SourceGraphic | Input::SourceAlpha => 0.0,
        });
        let input_deviation = input_deviations.fold(f64::INFINITY, f64::min);
        deviations.push(match &node.primitive {
            _ if node.subregion != Subregion::default() => 0.0,
            Primitive::GaussianBlur(blur) => {
                input_deviation.max(blur.std_dev_x.min(blur.std_dev_y).into())
            }
            // A gain above 1 sharpens a blurred edge.
            Primitive::ColorMatrix(ColorMatrix::Matrix(values))
                if values[ALPHA_ROW..].iter().any(|value| value.abs() > 1.0) =>
            {
                0.0
            }
            // A low resolution would round the radius of a morphology, which spreads the whole shadow.
            Primitive::Morphology(_) => return 0.0,
            Primitive::ComponentTransfer(_)
            | Primitive::Composite(Composite {
                operator: CompositeOperator::Arithmetic { .. },
            }) => 0.0,
            _ => input_deviation,
        });
    }
    let deviation = deviations.last().copied();
    deviation.filter(|value| value.is_finite()).unwrap_or(0.0)
}
