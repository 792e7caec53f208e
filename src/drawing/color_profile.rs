//! Converts an image's samples to sRGB, the colour space of every output, with the perceptual intent.

use image::{DynamicImage, Pixel, RgbImage, RgbaImage};
use moxcms::{
    CicpColorPrimaries, CicpProfile, ColorProfile, DataColorSpace, Layout, MatrixCoefficients,
    ToneReprCurve, TransferCharacteristics, TransformOptions,
};

use super::decode::{ColorModel, ColorTags, DecodeResult};

/// The profile of CMYK that has none of its own: CGATS TR 001, the data of the SWOP press standard.
const DEFAULT_CMYK_PROFILE: &[u8] = include_bytes!("../../profiles/CGATS001Compat-v2-micro.icc");
/// The largest change to an 8-bit sample by which the many sRGB profiles in use differ from one another.
const SRGB_TOLERANCE: u8 = 2;

/// Converts samples of one colour space to sRGB.
pub(super) struct SrgbConverter {
    source: ColorProfile,
    /// sRGB, with black point compensation if `source` is CMYK.
    destination: ColorProfile,
}

impl SrgbConverter {
    /// Returns `None` if the samples are sRGB already, as untagged RGB and grey samples are.
    /// Fails if the profile is corrupt, or does not apply to `color_model`.
    pub(super) fn from_tags(
        tags: &ColorTags,
        color_model: ColorModel,
    ) -> DecodeResult<Option<Self>> {
        let Some(profile) = parse_profile(tags, color_model)? else {
            return Ok(None);
        };
        // Optimizers store a colourless RGB image as grey and keep its profile, which still applies.
        let is_applicable = matches!(
            (color_model, profile.color_space),
            (ColorModel::Gray, DataColorSpace::Gray | DataColorSpace::Rgb)
                | (ColorModel::Rgb, DataColorSpace::Rgb)
                | (ColorModel::Cmyk, DataColorSpace::Cmyk)
        );
        if !is_applicable {
            let profile_model = format!("{:?}", profile.color_space).to_uppercase();
            let image_model = match color_model {
                ColorModel::Gray => "greyscale",
                ColorModel::Rgb => "RGB",
                ColorModel::Cmyk => "CMYK",
            };
            return Err(format!(
                "it is a {profile_model} profile, but the pixels are {image_model}"
            )
            .into());
        }
        let mut converter = Self {
            source: profile,
            destination: ColorProfile::new_srgb(),
        };
        if color_model == ColorModel::Cmyk {
            converter.destination = create_compensated_srgb(converter.measure_black_luminance()?);
        } else if converter.is_identity()? {
            return Ok(None);
        }
        Ok(Some(converter))
    }

    /// Converts `samples`, whose alpha is not premultiplied, to 8-bit sRGB.
    pub(super) fn convert_to_srgb(&self, mut samples: DynamicImage) -> DecodeResult<RgbaImage> {
        let is_16_bit = samples.as_flat_samples_u16().is_some();
        match self.source.color_space {
            DataColorSpace::Rgb if !samples.color().has_color() && is_16_bit => {
                samples = samples.into_rgba16().into();
            }
            DataColorSpace::Rgb if !samples.color().has_color() => {
                samples = samples.into_rgba8().into();
            }
            DataColorSpace::Cmyk => {
                let inks = samples.as_mut_rgba8().ok_or("the pixels are not CMYK")?;
                inks.iter_mut().for_each(|ink| *ink = !*ink);
            }
            _ => {}
        }
        let channel_count = usize::from(samples.color().channel_count());
        // moxcms takes CMYK in the RGBA layout.
        let layout = match channel_count {
            1 => Layout::Gray,
            2 => Layout::GrayAlpha,
            3 => Layout::Rgb,
            _ => Layout::Rgba,
        };
        let options = TransformOptions {
            // Other programs use a profile's curves, even if its `cicp` tag names a transfer function.
            allow_use_cicp_transfer: false,
            ..TransformOptions::default()
        };
        let mut target = RgbaImage::new(samples.width(), samples.height());
        let Some(source) = samples.as_flat_samples_u16() else {
            self.source
                .create_transform_8bit(layout, &self.destination, Layout::Rgba, options)?
                .transform(samples.as_bytes(), &mut target)?;
            return Ok(target);
        };
        // Rounding to 8 bits first would cause banding in the shadows of a linear or very wide colour space.
        let transform =
            self.source
                .create_transform_16bit(layout, &self.destination, Layout::Rgba, options)?;
        let width = samples.width() as usize;
        let mut converted_row = vec![0; width * 4];
        let source_rows = source.samples.chunks_exact(width * channel_count);
        for (source_row, target_row) in source_rows.zip(target.chunks_exact_mut(width * 4)) {
            transform.transform(source_row, &mut converted_row)?;
            for (target_sample, &sample) in target_row.iter_mut().zip(&converted_row) {
                *target_sample = ((u32::from(sample) + 128) / 257) as u8;
            }
        }
        Ok(target)
    }

    /// The luminance, from 0 to 1, of all four inks at full coverage.
    fn measure_black_luminance(&self) -> DecodeResult<f32> {
        /// A lightness of 50, the limit that the ICC's black point compensation sets.
        const MAX_LUMINANCE: f64 = 0.184;
        // The inks are stored inverted, so a zeroed pixel has full coverage.
        let black = self.convert_to_srgb(RgbaImage::new(1, 1).into())?;
        let level = f64::from(black[(0, 0)].to_luma()[0]) / 255.0;
        Ok(TransferCharacteristics::Srgb
            .linearize(level)
            .min(MAX_LUMINANCE) as f32)
    }

    /// Converts test colours, since a profile's name proves nothing. Fails if the profile cannot be applied.
    fn is_identity(&self) -> DecodeResult<bool> {
        let ramp = (0..=255).map(|level| [level; 3]);
        let cube =
            (0..216).map(|index: u8| [index / 36, index / 6 % 6, index % 6].map(|step| step * 51));
        let colors: Vec<[u8; 3]> = match self.source.color_space {
            DataColorSpace::Rgb => ramp.chain(cube).collect(),
            _ => ramp.collect(),
        };
        let expected = RgbImage::from_fn(colors.len() as u32, 1, |x, _| colors[x as usize].into());
        let samples = DynamicImage::from(expected.clone());
        let samples = match self.source.color_space {
            DataColorSpace::Gray => samples.into_luma8().into(),
            _ => samples,
        };
        let actual = DynamicImage::from(self.convert_to_srgb(samples)?).into_rgb8();
        Ok(std::iter::zip(actual.iter(), expected.iter())
            .all(|(actual, &expected)| actual.abs_diff(expected) <= SRGB_TOLERANCE))
    }
}

/// The fingerprint of a file with `file_hash` whose samples are converted. Version 0.1 printed them without a
/// conversion, so it differs from `file_hash`. It also follows the default profile, which is not in the file.
pub(super) fn hash_converted_file(
    file_hash: u64,
    tags: &ColorTags,
    color_model: ColorModel,
) -> u64 {
    let uses_default_profile = color_model == ColorModel::Cmyk && tags.icc_profile.is_none();
    let external_profile = if uses_default_profile {
        DEFAULT_CMYK_PROFILE
    } else {
        &[]
    };
    xxhash_rust::xxh3::xxh3_64_with_seed(external_profile, file_hash)
}

/// sRGB whose black has `black_luminance`, so that the darkest ink converts to black and not to dark grey.
/// moxcms has no black point compensation for CMYK, and scaling the tone curve is equivalent to it.
fn create_compensated_srgb(black_luminance: f32) -> ColorProfile {
    const GAMMA: f32 = 2.4;
    let range = 1.0 - black_luminance;
    let gain = libm::powf(range, 1.0 / GAMMA) / 1.055;
    // The parameters g, a, b, c, d, e and f of the ICC's parametric curve of type 4.
    let curve = ToneReprCurve::Parametric(vec![
        GAMMA,
        gain,
        gain * 0.055,
        range / 12.92,
        0.04045,
        black_luminance,
        black_luminance,
    ]);
    let mut profile = ColorProfile::new_srgb();
    profile.red_trc = Some(curve.clone());
    profile.green_trc = Some(curve.clone());
    profile.blue_trc = Some(curve);
    profile.cicp = None;
    profile
}

/// A PNG's `cICP` chunk takes precedence over its ICC profile, which is the fallback if it is unsupported.
fn parse_profile(tags: &ColorTags, color_model: ColorModel) -> DecodeResult<Option<ColorProfile>> {
    if let Some(profile) = tags.cicp.as_deref().and_then(parse_cicp) {
        return Ok(Some(profile));
    }
    if tags.has_unreadable_profile {
        return Err("it is corrupt".into());
    }
    let icc_profile = match (&tags.icc_profile, &tags.cicp) {
        (Some(icc_profile), _) => icc_profile,
        (None, Some(cicp)) => {
            return Err(format!("its cICP values {cicp:?} are HDR or unsupported").into());
        }
        (None, None) if color_model == ColorModel::Cmyk => DEFAULT_CMYK_PROFILE,
        (None, None) => return Ok(None),
    };
    let profile = ColorProfile::new_from_slice(icc_profile)
        .map_err(|error| format!("it is corrupt ({error})"))?;
    Ok(Some(profile))
}

/// Returns `None` unless `payload` names a full-range RGB colour space of standard dynamic range.
fn parse_cicp(payload: &[u8]) -> Option<ColorProfile> {
    let [primaries, transfer_function, 0, 1] = *payload else {
        return None;
    };
    let transfer_characteristics = TransferCharacteristics::try_from(transfer_function).ok()?;
    let is_hdr = matches!(
        transfer_characteristics,
        TransferCharacteristics::Smpte2084 | TransferCharacteristics::Hlg
    );
    let profile = ColorProfile::new_from_cicp(CicpProfile {
        color_primaries: CicpColorPrimaries::try_from(primaries).ok()?,
        transfer_characteristics,
        matrix_coefficients: MatrixCoefficients::Identity,
        full_range: true,
    });
    // moxcms leaves the profile incomplete for values that it does not know.
    (profile.is_matrix_shaper() && !is_hdr).then_some(profile)
}
