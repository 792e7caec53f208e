//! The canonical form of what resvg applies to a group: its clips, masks and filters, without their content.
//!
//! Print records store hashes of it, so it names each value, and holds no id and no `Debug` text.

use usvg::filtra_types::{
    Color, ColorMatrix, CompositeOperator, Input, LightSource, Node, Primitive, TransferFunction,
};

use super::digest::Digest;
use crate::geometry::to_affine;

pub(super) fn hash_effect_settings(group: &usvg::Group) -> u64 {
    let mut digest = Digest::default();
    for clip in std::iter::successors(group.clip_path(), |clip| clip.clip_path()) {
        digest.add_keyword("clipPath");
        digest.add_transform(to_affine(clip.transform()));
    }
    for mask in std::iter::successors(group.mask(), |mask| mask.mask()) {
        let region = mask.rect();
        digest.add_keyword(if mask.kind() == usvg::MaskType::Alpha {
            "alpha"
        } else {
            "luminance"
        });
        digest.add_integer(
            (mask.color_interpolation() == usvg::ColorInterpolation::LinearRGB).into(),
        );
        digest.add_numbers([region.x(), region.y(), region.width(), region.height()]);
    }
    for filter in group.filters() {
        let region = filter.region;
        digest.add_keyword("filter");
        digest.add_numbers([region.x, region.y, region.width, region.height]);
        for node in filter.nodes() {
            add_filter_node(&mut digest, node);
        }
    }
    add_image_rendering(&mut digest, group);
    digest.finish()
}

/// Only resvg applies `image-rendering`, so a drawing does not hold it.
fn add_image_rendering(digest: &mut Digest, group: &usvg::Group) {
    for child in group.children() {
        match child {
            usvg::Node::Group(inner) => add_image_rendering(digest, inner),
            usvg::Node::Image(image) => digest.add_keyword(match image.rendering_mode() {
                usvg::ImageRendering::OptimizeQuality | usvg::ImageRendering::HighQuality => {
                    "bicubic"
                }
                usvg::ImageRendering::Smooth => "bilinear",
                _ => "nearest",
            }),
            usvg::Node::Path(_) | usvg::Node::Text(_) => {}
        }
    }
}

pub(super) fn add_filter_node(digest: &mut Digest, node: &Node<usvg::Group>) {
    for input in &node.inputs {
        match input {
            Input::SourceGraphic => digest.add_keyword("SourceGraphic"),
            Input::SourceAlpha => digest.add_keyword("SourceAlpha"),
            Input::Result(index) => digest.add_integer(*index as u64),
        }
    }
    let subregion = node.subregion;
    add_optional_numbers(
        digest,
        [subregion.x, subregion.y, subregion.width, subregion.height],
    );
    digest.add_keyword(node.color_interpolation.keyword());
    add_primitive(digest, &node.primitive);
}

fn add_primitive(digest: &mut Digest, primitive: &Primitive<usvg::Group>) {
    match primitive {
        Primitive::Blend(blend) => {
            add_values(
                digest,
                &["feBlend", blend.mode.keyword()],
                &[u8::from(blend.no_composite).into()],
            );
        }
        Primitive::ColorMatrix(matrix) => {
            let values: &[f32] = match matrix {
                ColorMatrix::Matrix(values) => values,
                ColorMatrix::Saturate(value) | ColorMatrix::HueRotate(value) => &[*value],
                ColorMatrix::LuminanceToAlpha => &[],
            };
            add_values(digest, &["feColorMatrix", matrix.keyword()], values);
        }
        Primitive::ComponentTransfer(transfer) => {
            for function in [
                &transfer.red,
                &transfer.green,
                &transfer.blue,
                &transfer.alpha,
            ] {
                let values: &[f32] = match function {
                    TransferFunction::Identity => &[],
                    TransferFunction::Table(values) | TransferFunction::Discrete(values) => values,
                    TransferFunction::Linear { slope, intercept } => &[*slope, *intercept],
                    TransferFunction::Gamma {
                        amplitude,
                        exponent,
                        offset,
                    } => &[*amplitude, *exponent, *offset],
                };
                add_values(digest, &["feFunc", function.keyword()], values);
            }
        }
        Primitive::Composite(composite) => {
            let values: &[f32] = match composite.operator {
                CompositeOperator::Arithmetic { k1, k2, k3, k4 } => &[k1, k2, k3, k4],
                _ => &[],
            };
            add_values(
                digest,
                &["feComposite", composite.operator.keyword()],
                values,
            );
        }
        Primitive::ConvolveMatrix(matrix) => {
            add_values(
                digest,
                &["feConvolveMatrix", matrix.edge_mode.keyword()],
                &matrix.kernel,
            );
            digest.add_numbers([matrix.order_x as f32, matrix.order_y as f32, matrix.bias]);
            digest.add_integer(matrix.preserve_alpha.into());
            add_optional_numbers(
                digest,
                [matrix.target_x, matrix.target_y].map(|target| Some(target? as f32)),
            );
            add_optional_numbers(digest, [matrix.divisor]);
            add_kernel_unit(digest, matrix.kernel_unit_length);
        }
        Primitive::DiffuseLighting(lighting) => {
            add_values(
                digest,
                &["feDiffuseLighting"],
                &[lighting.surface_scale, lighting.diffuse_constant],
            );
            add_kernel_unit(digest, lighting.kernel_unit_length);
            add_light(digest, lighting.light_source, lighting.lighting_color);
        }
        Primitive::SpecularLighting(lighting) => {
            let values = [
                lighting.surface_scale,
                lighting.specular_constant,
                lighting.specular_exponent,
            ];
            add_values(digest, &["feSpecularLighting"], &values);
            add_kernel_unit(digest, lighting.kernel_unit_length);
            add_light(digest, lighting.light_source, lighting.lighting_color);
        }
        Primitive::DisplacementMap(map) => {
            let keywords = [
                "feDisplacementMap",
                map.x_channel.keyword(),
                map.y_channel.keyword(),
            ];
            add_values(digest, &keywords, &[map.scale]);
        }
        Primitive::DropShadow(shadow) => {
            let values = [
                shadow.dx,
                shadow.dy,
                shadow.std_dev_x,
                shadow.std_dev_y,
                shadow.opacity,
            ];
            add_values(digest, &["feDropShadow"], &values);
            add_color(digest, shadow.color);
        }
        Primitive::Flood(flood) => {
            add_values(digest, &["feFlood"], &[flood.opacity]);
            add_color(digest, flood.color);
        }
        Primitive::GaussianBlur(blur) => {
            add_values(
                digest,
                &["feGaussianBlur", blur.edge_mode.keyword()],
                &[blur.std_dev_x, blur.std_dev_y],
            );
        }
        Primitive::Morphology(morphology) => {
            let keywords = ["feMorphology", morphology.operator.keyword()];
            add_values(
                digest,
                &keywords,
                &[morphology.radius_x, morphology.radius_y],
            );
        }
        Primitive::Offset(offset) => add_values(digest, &["feOffset"], &[offset.dx, offset.dy]),
        Primitive::Turbulence(noise) => {
            let keywords = ["feTurbulence", noise.kind.keyword()];
            add_values(
                digest,
                &keywords,
                &[noise.base_frequency_x, noise.base_frequency_y],
            );
            // Every bit of a seed matters, so it is not rounded.
            for value in [
                noise.seed.to_bits(),
                noise.num_octaves.cast_unsigned(),
                noise.stitch_tiles.into(),
            ] {
                digest.add_integer(value.into());
            }
        }
        Primitive::Image(_) => digest.add_keyword("feImage"),
        Primitive::Merge(_) => digest.add_keyword("feMerge"),
        Primitive::Tile(_) => digest.add_keyword("feTile"),
    }
}

fn add_light(digest: &mut Digest, source: LightSource, color: Color) {
    add_color(digest, color);
    match source {
        LightSource::Distant(light) => add_values(
            digest,
            &["feDistantLight"],
            &[light.azimuth, light.elevation],
        ),
        LightSource::Point(light) => {
            add_values(digest, &["fePointLight"], &[light.x, light.y, light.z])
        }
        LightSource::Spot(light) => {
            add_values(
                digest,
                &["feSpotLight"],
                &[light.x, light.y, light.z, light.specular_exponent],
            );
            digest.add_numbers([light.points_at_x, light.points_at_y, light.points_at_z]);
            add_optional_numbers(digest, [light.limiting_cone_angle]);
        }
    }
}

fn add_values(digest: &mut Digest, keywords: &[&str], numbers: &[f32]) {
    for keyword in keywords {
        digest.add_keyword(keyword);
    }
    digest.add_integer(numbers.len() as u64);
    digest.add_numbers(numbers.iter().copied());
}

fn add_color(digest: &mut Digest, color: Color) {
    digest.add_numbers([color.r, color.g, color.b, color.a]);
}

fn add_kernel_unit(digest: &mut Digest, length: Option<(f32, f32)>) {
    add_optional_numbers(digest, [length.map(|(x, _)| x), length.map(|(_, y)| y)]);
}

fn add_optional_numbers(digest: &mut Digest, numbers: impl IntoIterator<Item = Option<f32>>) {
    for number in numbers {
        add_values(digest, &[], number.as_slice());
    }
}
