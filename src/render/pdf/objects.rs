//! Encodes pages and resources as PDF objects. Objects refer to one another by name, so that they can be
//! encoded in parallel before any has an id.

use kurbo::Affine;
use lopdf::{Dictionary, Object, dictionary};

use super::color_mode::ColorMode;
use super::content::{ContentWriter, EncodingContext};
use super::encoded_object::{EncodedObject, create_flate_stream};
use super::resources::Resource;
use super::shading::to_number_array;
use crate::diagnostics::Result;
use crate::drawing::raster::Background;
use crate::drawing::{BlendMode, Drawing, Mask, MaskKind, Pattern, get_scale_factors};
use crate::geometry::Length;
use crate::render::page::RenderedPage;

fn encode_content_stream(dictionary: Dictionary, writer: ContentWriter) -> EncodedObject {
    EncodedObject {
        is_content_stream: true,
        resources: writer.resources,
        ..EncodedObject::new(create_flate_stream(
            dictionary,
            writer.stream.into_compressed(),
        ))
    }
}

pub(crate) fn encode_page(page: &RenderedPage, context: &EncodingContext) -> EncodedObject {
    // A drawing is in millimetres with y down, and a PDF page is in points with y up.
    let points_per_mm = Length::from_mm(1.0).to_pt();
    let to_page = Affine::new([
        points_per_mm,
        0.0,
        0.0,
        -points_per_mm,
        0.0,
        page.size.height.to_pt(),
    ]);
    let mut writer = ContentWriter::new(context, Length::from_pt(1.0).to_mm(), ColorMode::Rgb);
    writer.with_transform(to_page, |writer| writer.write_drawing(&page.drawing));
    encode_content_stream(Dictionary::new(), writer)
}

pub(crate) fn encode_resource(
    resource: &Resource,
    context: &EncodingContext,
) -> Result<EncodedObject> {
    encode_in_color_mode(resource, ColorMode::Rgb, context)
}

fn encode_in_color_mode(
    resource: &Resource,
    color_mode: ColorMode,
    context: &EncodingContext,
) -> Result<EncodedObject> {
    Ok(match resource {
        Resource::Luminance(inner) => encode_in_color_mode(inner, ColorMode::Luminance, context)?,
        Resource::SoftMask { mask, mm_per_unit } => encode_soft_mask(mask, *mm_per_unit),
        // printpdf writes the font objects.
        Resource::Font => EncodedObject::new(Object::Null),
        Resource::GraphicsState { alpha, blend } => encode_graphics_state(*alpha, *blend),
        Resource::Form {
            drawing,
            mm_per_unit,
            is_layer,
        } => encode_form(drawing, *mm_per_unit, *is_layer, color_mode, context),
        Resource::Shading(shading) => EncodedObject::new(shading.to_dictionary(color_mode)),
        Resource::Pattern {
            pattern,
            matrix,
            mm_per_unit,
            has_overlap,
        } => encode_pattern(
            pattern,
            *matrix,
            *mm_per_unit,
            *has_overlap,
            color_mode,
            context,
        ),
        Resource::Image {
            image,
            downsampled_size,
        } if color_mode == ColorMode::Luminance => context
            .image_encoder
            .encode_mask_image(image, *downsampled_size)?,
        Resource::Image {
            image,
            downsampled_size,
        } => context
            .image_encoder
            .encode_image(image, *downsampled_size)?,
        Resource::RasterizedNode {
            node,
            area,
            size: (width, height),
        } => {
            let drawing = Drawing::new(vec![node.clone()]);
            let pixmap = context.rasterizer.rasterize_area(
                &drawing,
                *area,
                *width,
                *height,
                Background::Transparent,
            )?;
            match color_mode {
                ColorMode::Rgb => context.image_encoder.encode_pixmap(&pixmap)?,
                ColorMode::Luminance => context.image_encoder.encode_mask_pixmap(pixmap)?,
            }
        }
    })
}

/// A graphics state that applies `mask` in the coordinates that are current when it is set.
fn encode_soft_mask(mask: &Mask, mm_per_unit: f64) -> EncodedObject {
    let (subtype, color_mode) = match mask.kind {
        MaskKind::Luminance => ("Luminosity", ColorMode::Luminance),
        MaskKind::Alpha => ("Alpha", ColorMode::Rgb),
    };
    let form = Resource::Form {
        drawing: mask.drawing.clone(),
        mm_per_unit,
        is_layer: true,
    }
    .with_color_mode(color_mode);
    let form_name = form.compute_name();
    EncodedObject {
        mask_form: Some(form_name),
        resources: [(form_name, form)].into(),
        ..EncodedObject::new(
            dictionary! { "SMask" => dictionary! { "Type" => "Mask", "S" => subtype } },
        )
    }
}

fn encode_graphics_state(alpha: u8, blend: BlendMode) -> EncodedObject {
    let opacity = f32::from(alpha) / 255.0;
    let mut state = dictionary! { "ca" => opacity, "CA" => opacity };
    // The names of usvg's variants are PDF's names for the modes.
    if !matches!(blend, BlendMode::Normal | BlendMode::PlusLighter) {
        state.set("BM", format!("{blend:?}"));
    }
    EncodedObject::new(state)
}

fn encode_form(
    drawing: &Drawing,
    mm_per_unit: f64,
    is_layer: bool,
    color_mode: ColorMode,
    context: &EncodingContext,
) -> EncodedObject {
    // The bounding box clips the form, so it leaves room for antialiasing.
    let margin = 0.1 / mm_per_unit;
    let bounds = drawing
        .get_bounds()
        .unwrap_or_default()
        .inflate(margin, margin);
    let mut form = dictionary! {
        "Subtype" => "Form",
        "BBox" => to_number_array([bounds.x0, bounds.y0, bounds.x1, bounds.y1]),
    };
    if is_layer {
        form.set(
            "Group",
            dictionary! { "S" => "Transparency", "I" => true, "CS" => "DeviceRGB" },
        );
    }
    let mut writer = ContentWriter::new(context, mm_per_unit, color_mode);
    writer.write_drawing(drawing);
    encode_content_stream(form, writer)
}

fn encode_pattern(
    pattern: &Pattern,
    matrix: Affine,
    mm_per_unit: f64,
    has_overlap: bool,
    color_mode: ColorMode,
    context: &EncodingContext,
) -> EncodedObject {
    /// More than the width of a pixel on a screen.
    const OVERLAP_MM: f64 = 0.5;
    let mm_per_cell_unit = mm_per_unit * get_scale_factors(matrix).0;
    let mut bounds = pattern.cell.to_rect();
    let mut writer = ContentWriter::new(context, mm_per_cell_unit, color_mode);
    if has_overlap {
        let overlap = (OVERLAP_MM / mm_per_cell_unit).min(pattern.cell.min_side() / 2.0);
        bounds = bounds.inflate(overlap, overlap);
        writer.write_cell_with_neighbors(pattern);
    } else {
        writer.write_drawing(&pattern.tile);
    }
    let tiling_pattern = dictionary! {
        "PatternType" => 1,
        "PaintType" => 1,
        "TilingType" => 2,
        "Matrix" => to_number_array(matrix.as_coeffs()),
        "BBox" => to_number_array([bounds.x0, bounds.y0, bounds.x1, bounds.y1]),
        "XStep" => pattern.cell.width as f32,
        "YStep" => pattern.cell.height as f32,
    };
    encode_content_stream(tiling_pattern, writer)
}
