//! Resamples decoded samples to premultiplied sRGB pixels.

use fast_image_resize::images::{Image, ImageRef};
use fast_image_resize::{FilterType, MulDiv, PixelType, ResizeAlg, ResizeOptions, Resizer};
use image::{ColorType, DynamicImage, ImageBuffer, Pixel, RgbaImage};
use kurbo::{Affine, Rect, Size};
use tiny_skia::Pixmap;

use super::color_profile::SrgbConverter;
use super::decode::{ColorModel, DecodeResult, DecodedImage};
use super::geometry::UNIT_SQUARE;
use super::pixmap::clamp_to_alpha;

/// The decoded samples of an image, from which any number of regions can be resampled.
pub(super) struct SourceSamples {
    image: DecodedImage,
    /// The conversion that remains to be applied, if any.
    converter: Option<SrgbConverter>,
    is_premultiplied: bool,
}

impl SourceSamples {
    /// `converter` is `None` if `image` is sRGB.
    pub(super) fn new(
        mut image: DecodedImage,
        color_model: ColorModel,
        mut converter: Option<SrgbConverter>,
    ) -> DecodeResult<Self> {
        // Opaque 8-bit samples are kept as they are, so that only the smaller result is converted.
        let is_premultiplied = color_model != ColorModel::Cmyk
            && !matches!(image.samples.color(), ColorType::L8 | ColorType::Rgb8);
        if is_premultiplied {
            let mut pixels = convert_to_srgb(image.samples, converter.take().as_ref())?;
            // Otherwise the colour of a transparent pixel would affect its neighbours.
            let (width, height) = pixels.dimensions();
            let mut view = Image::from_slice_u8(width, height, &mut pixels, PixelType::U8x4)?;
            MulDiv::new().multiply_alpha_inplace(&mut view)?;
            image.samples = pixels.into();
        }
        Ok(Self {
            image,
            converter,
            is_premultiplied,
        })
    }

    pub(super) fn from_pixmap(pixmap: Pixmap) -> Self {
        let extent = Size::new(pixmap.width().into(), pixmap.height().into());
        // A pixmap always has as many bytes as its size needs.
        let pixels = RgbaImage::from_raw(pixmap.width(), pixmap.height(), pixmap.take());
        let samples = pixels.unwrap_or_default().into();
        Self {
            image: DecodedImage { samples, extent },
            converter: None,
            is_premultiplied: true,
        }
    }

    /// Returns `None` unless the samples are opaque 8-bit sRGB greys.
    pub(super) fn into_grey_levels(self) -> Option<Vec<u8>> {
        match self.image.samples {
            DynamicImage::ImageLuma8(levels) if self.converter.is_none() => Some(levels.into_raw()),
            _ => None,
        }
    }

    /// Resamples `region` of the unit square to `size`.
    pub(super) fn resample_to_srgb(
        &self,
        region: Rect,
        size: (u32, u32),
    ) -> DecodeResult<RgbaImage> {
        let DecodedImage { samples, extent } = &self.image;
        let to_pixels = Affine::scale_non_uniform(extent.width, extent.height);
        let crop = to_pixels.transform_rect_bbox(region.intersect(UNIT_SQUARE));
        let is_unscaled =
            *extent == Size::new(size.0.into(), size.1.into()) && crop == extent.to_rect();
        if is_unscaled && self.converter.is_none() {
            return Ok(copy_to_rgba(samples));
        }
        let resampled = match samples {
            DynamicImage::ImageLuma8(samples) => {
                resample(samples, PixelType::U8, crop, size)?.into()
            }
            DynamicImage::ImageRgb8(samples) => {
                resample(samples, PixelType::U8x3, crop, size)?.into()
            }
            samples => {
                let samples = samples.as_rgba8().ok_or("its samples are not 8-bit")?;
                resample(samples, PixelType::U8x4, crop, size)?.into()
            }
        };
        let mut pixels = convert_to_srgb(resampled, self.converter.as_ref())?;
        if self.is_premultiplied {
            clamp_to_alpha(&mut pixels);
        }
        Ok(pixels)
    }
}

fn convert_to_srgb(
    samples: DynamicImage,
    converter: Option<&SrgbConverter>,
) -> DecodeResult<RgbaImage> {
    match converter {
        Some(converter) => converter.convert_to_srgb(samples),
        None if samples.color() == ColorType::Rgba8 => Ok(samples.into_rgba8()),
        None => Ok(copy_to_rgba(&samples)),
    }
}

/// For the commonest layouts, this is faster than `to_rgba8`.
fn copy_to_rgba(samples: &DynamicImage) -> RgbaImage {
    const OPAQUE: u32 = 0xff00_0000;
    let pixels: Vec<[u8; 4]> = match samples {
        DynamicImage::ImageLuma8(levels) => {
            let expand_level =
                |level: &u8| ((u32::from(*level) * 0x01_0101) | OPAQUE).to_le_bytes();
            levels.iter().map(expand_level).collect()
        }
        DynamicImage::ImageRgb8(colors) => {
            let expand_color = |[red, green, blue]: &[u8; 3]| {
                (u32::from_le_bytes([*red, *green, *blue, 0]) | OPAQUE).to_le_bytes()
            };
            colors.as_chunks().0.iter().map(expand_color).collect()
        }
        _ => return samples.to_rgba8(),
    };
    RgbaImage::from_raw(samples.width(), samples.height(), pixels.into_flattened())
        .unwrap_or_default()
}

/// Resamples each channel on its own. `crop` is in pixels of `source`.
fn resample<P: Pixel<Subpixel = u8>>(
    source: &ImageBuffer<P, Vec<u8>>,
    pixel_type: PixelType,
    crop: Rect,
    (width, height): (u32, u32),
) -> DecodeResult<ImageBuffer<P, Vec<u8>>> {
    // A rounding error must not move the end of the crop past the edge of the image.
    let get_length = |start: f64, end: f64| match end - start {
        length if start + length > end => length.next_down(),
        length => length,
    };
    let options = ResizeOptions::new()
        .resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom))
        .use_alpha(false)
        .crop(
            crop.x0,
            crop.y0,
            get_length(crop.x0, crop.x1),
            get_length(crop.y0, crop.y1),
        );
    let source = ImageRef::new(source.width(), source.height(), source, pixel_type)?;
    let mut target = ImageBuffer::new(width, height);
    let mut view = Image::from_slice_u8(width, height, &mut target, pixel_type)?;
    Resizer::new().resize(&source, &mut view, &options)?;
    Ok(target)
}
