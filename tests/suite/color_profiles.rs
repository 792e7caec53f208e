//! Colour profiles in images. The expected sRGB values are those of Little CMS with the perceptual intent.

use base64::prelude::*;
use image::codecs::png::PngEncoder;
use image::codecs::webp::WebPEncoder;
use image::{ExtendedColorType, ImageEncoder};
use img_parts::png::{Png, PngChunk};
use jpeg_encoder::ColorType;
use moxcms::ColorProfile;

use crate::support::*;

const PRESS_PROFILE: &[u8] = include_bytes!("../../profiles/CGATS001Compat-v2-micro.icc");
const IMAGE_SIDE: u16 = 64;
const IMAGE_ELEMENT: &str = r#"<image x="20" y="20" width="9" height="9" href="art.img"/>"#;
const ORANGE: [u8; 3] = [200, 110, 60];
const ORANGE_FROM_DISPLAY_P3: [u8; 3] = [214, 104, 45];
const ORANGE_FROM_ADOBE_RGB: [u8; 3] = [226, 110, 54];

fn repeat_pixel(pixel: &[u8]) -> Vec<u8> {
    pixel.repeat(usize::from(IMAGE_SIDE).pow(2))
}

fn create_flat_jpeg(pixel: &[u8], color_type: ColorType, profile: Option<&[u8]>) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut file, 100);
    if let Some(profile) = profile {
        encoder.add_icc_profile(profile).unwrap();
    }
    encoder
        .encode(&repeat_pixel(pixel), IMAGE_SIDE, IMAGE_SIDE, color_type)
        .unwrap();
    file
}

fn write_flat_image(
    mut encoder: impl ImageEncoder,
    pixel: &[u8],
    color_type: ExtendedColorType,
    profile: &[u8],
) {
    let side = IMAGE_SIDE.into();
    encoder.set_icc_profile(profile.to_vec()).unwrap();
    encoder
        .write_image(&repeat_pixel(pixel), side, side, color_type)
        .unwrap();
}

fn create_flat_png(pixel: &[u8], color_type: ExtendedColorType, profile: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    write_flat_image(PngEncoder::new(&mut file), pixel, color_type, profile);
    file
}

/// An orange PNG with one more chunk after its header.
fn create_png_with_chunk(kind: &[u8; 4], payload: &'static [u8]) -> Vec<u8> {
    let [red, green, blue] = ORANGE;
    let file = create_png(IMAGE_SIDE.into(), IMAGE_SIDE.into(), |_, _| {
        [red, green, blue, 255]
    });
    let mut png = Png::from_bytes(file.into()).unwrap();
    png.chunks_mut()
        .insert(1, PngChunk::new(*kind, payload.into()));
    png.encoder().bytes().into()
}

fn encode_profile(profile: ColorProfile) -> Vec<u8> {
    profile.encode().unwrap()
}

fn create_art_game(body: &str, file: &[u8]) -> TestDirectory {
    create_card_game("bleed = \"0mm\"", body).with_file("art.img", file)
}

/// Asserts the colour of the image in the PDF, the PNG export and the SVG export.
#[track_caller]
fn assert_color_in_outputs(game: &TestDirectory, expected: [u8; 3], case: &str) {
    let page = game
        .build_pages("--paper 60mmx80mm --margin 0mm --marks none", 50.0)
        .remove(0);
    game.assert_success("export png --dpi 50");
    let png = MeasuredImage::open(&game.get_path("output/test/png/deck/a.front.png"), 50.0);
    game.assert_success("export svg");
    let svg = render_svg(&game.read_file("output/test/svg/deck/a.front.svg"));
    for (output, image) in [("PDF", page), ("PNG", png), ("SVG", svg)] {
        let actual = image.get_color_at(24.5, 24.5);
        assert!(
            std::iter::zip(actual, expected)
                .all(|(actual, expected)| actual.abs_diff(expected) <= 3),
            "{case} in the {output}: {actual:?}, expected {expected:?}"
        );
    }
}

/// resvg ignores colour profiles, so it shows the right colour only if the file is sRGB.
fn render_svg(svg: &[u8]) -> MeasuredImage {
    let tree = usvg::Tree::from_data(svg, &Default::default(), &Default::default()).unwrap();
    let size = tree.size().to_int_size();
    let mut pixmap = tiny_skia::Pixmap::new(size.width(), size.height()).unwrap();
    pixmap.fill(tiny_skia::Color::WHITE);
    resvg::render(&tree, Default::default(), &mut pixmap.as_mut());
    MeasuredImage {
        pixels: image::RgbaImage::from_raw(size.width(), size.height(), pixmap.take()).unwrap(),
        dpi: 96.0,
    }
}

#[test]
fn converts_rgb_and_gray_profiles_in_each_format() {
    use ExtendedColorType::{L8, L16, La8, Rgb8, Rgb16, Rgba8};
    let display_p3 = encode_profile(ColorProfile::new_display_p3());
    let adobe_rgb = encode_profile(ColorProfile::new_adobe_rgb());
    let pro_photo = encode_profile(ColorProfile::new_pro_photo_rgb());
    let linear_gray = encode_profile(ColorProfile::new_gray_with_gamma(1.0));
    let mut webp = Vec::new();
    write_flat_image(
        WebPEncoder::new_lossless(&mut webp),
        &ORANGE,
        Rgb8,
        &display_p3,
    );
    let green_16_bit = [100 * 257, 140 * 257, 90 * 257].map(u16::to_ne_bytes);
    let cases = [
        (
            "Display P3 JPEG",
            create_flat_jpeg(&ORANGE, ColorType::Rgb, Some(&display_p3)),
            ORANGE_FROM_DISPLAY_P3,
        ),
        ("Display P3 WebP", webp, ORANGE_FROM_DISPLAY_P3),
        (
            "Display P3 cICP",
            create_png_with_chunk(b"cICP", &[12, 13, 0, 1]),
            ORANGE_FROM_DISPLAY_P3,
        ),
        (
            "Adobe RGB PNG",
            create_flat_png(&ORANGE, Rgb8, &adobe_rgb),
            ORANGE_FROM_ADOBE_RGB,
        ),
        (
            "half-transparent Adobe RGB",
            create_flat_png(&[200, 110, 60, 128], Rgba8, &adobe_rgb),
            [240, 182, 154],
        ),
        (
            "16-bit ProPhoto",
            create_flat_png(green_16_bit.as_flattened(), Rgb16, &pro_photo),
            [81, 165, 99],
        ),
        (
            "grey JPEG",
            create_flat_jpeg(&[64], ColorType::Luma, Some(&linear_gray)),
            [137; 3],
        ),
        (
            "half-transparent grey",
            create_flat_png(&[64, 128], La8, &linear_gray),
            [196; 3],
        ),
        // Rounded to 8 bits before the conversion, this sample would be black.
        (
            "16-bit grey",
            create_flat_png(&120_u16.to_ne_bytes(), L16, &linear_gray),
            [6; 3],
        ),
        (
            "grey with an RGB profile",
            create_flat_png(&[100], L8, &pro_photo),
            [119; 3],
        ),
    ];
    for (case, file, expected) in cases {
        assert_color_in_outputs(&create_art_game(IMAGE_ELEMENT, &file), expected, case);
    }
}

/// The press profile after `edit`, which gets its four input curves and the length of one.
fn create_press_profile(edit: impl Fn(&mut [u16], usize)) -> Vec<u8> {
    let mut profile = ColorProfile::new_from_slice(PRESS_PROFILE).unwrap();
    let Some(moxcms::LutWarehouse::Lut(table)) = &mut profile.lut_a_to_b_perceptual else {
        panic!("the press profile has no lookup table");
    };
    let moxcms::LutStore::Store16(curves) = &mut table.input_table else {
        panic!("the press profile has no 16-bit curves");
    };
    edit(curves, table.num_input_table_entries.into());
    encode_profile(profile)
}

#[test]
fn maps_darkest_ink_to_black() {
    // This profile prints only black ink, which alone is [35, 31, 32].
    let profile = create_press_profile(|curves, curve_length| curves[..curve_length * 3].fill(0));
    let file = create_flat_jpeg(&[255; 4], ColorType::Cmyk, Some(&profile));
    let actual = create_art_game(IMAGE_ELEMENT, &file)
        .export_front()
        .get_color_at(24.5, 24.5);
    assert!(actual.iter().all(|&level| level < 14), "{actual:?}");
}

#[test]
fn converts_cmyk_with_its_profile_or_the_press_profile() {
    const INKS: [u8; 4] = [230, 40, 10, 30];
    const EXPECTED: [u8; 3] = [0, 143, 195];
    // With zeros for its first two input curves, a profile prints no cyan and no magenta.
    let custom_profile =
        create_press_profile(|curves, curve_length| curves[..curve_length * 2].fill(0));
    let cases = [
        ("untagged CMYK", ColorType::Cmyk, None, EXPECTED),
        ("untagged YCCK", ColorType::CmykAsYcck, None, EXPECTED),
        (
            "tagged CMYK",
            ColorType::Cmyk,
            Some(&*custom_profile),
            [226, 226, 220],
        ),
    ];
    for (case, color_type, profile, expected) in cases {
        let file = create_flat_jpeg(&INKS, color_type, profile);
        assert_color_in_outputs(&create_art_game(IMAGE_ELEMENT, &file), expected, case);
    }
}

#[test]
fn converts_embedded_nested_filtered_and_masked_images_once() {
    let profile = encode_profile(ColorProfile::new_adobe_rgb());
    let files = [
        create_flat_jpeg(&ORANGE, ColorType::Rgb, Some(&profile)),
        create_flat_png(&ORANGE, ExtendedColorType::Rgb8, &profile),
    ];
    let nested_element = r#"<image width="60" height="80" href="nested.svg"/>"#;
    let filter = r#"<filter id="f" color-interpolation-filters="sRGB"><feOffset/></filter>"#;
    let mask = r#"<mask id="m"><rect width="60" height="80" fill="white"/></mask>"#;
    for file in files {
        let data_url = format!("data:image/*;base64,{}", BASE64_STANDARD.encode(&file));
        for body in [
            IMAGE_ELEMENT.replace("art.img", &data_url),
            nested_element.to_owned(),
            format!(r#"{filter}<g filter="url(#f)">{nested_element}</g>"#),
            format!(r#"{mask}<g mask="url(#m)">{IMAGE_ELEMENT}</g>"#),
        ] {
            let game =
                create_art_game(&body, &file).with_file("nested.svg", create_svg(IMAGE_ELEMENT));
            assert_color_in_outputs(&game, ORANGE_FROM_ADOBE_RGB, &body);
        }
    }
}

#[test]
fn embeds_srgb_tagged_jpeg_without_reencoding() {
    let profile = encode_profile(ColorProfile::new_srgb());
    let game = create_art_game(
        IMAGE_ELEMENT,
        &create_flat_jpeg(&ORANGE, ColorType::Rgb, Some(&profile)),
    );
    game.assert_success("build");
    let untagged = create_flat_jpeg(&ORANGE, ColorType::Rgb, None);
    let scan_start = untagged
        .windows(2)
        .position(|marker| marker == b"\xff\xda")
        .unwrap();
    assert!(
        matches!(&game.extract_images()[..], [image] if image.ends_with(&untagged[scan_start..]))
    );
}

#[test]
fn rejects_corrupt_mismatched_and_unsupported_profiles() {
    let profile = encode_profile(ColorProfile::new_adobe_rgb());
    let create_rgb_jpeg = |profile| create_flat_jpeg(&ORANGE, ColorType::Rgb, Some(profile));
    let mut missing_segment = create_rgb_jpeg(&profile);
    let signature_index = missing_segment
        .windows(12)
        .position(|bytes| bytes == b"ICC_PROFILE\0")
        .unwrap();
    // This byte is the number of segments.
    missing_segment[signature_index + 13] = 2;
    let cases = [
        (create_rgb_jpeg(b"not a profile"), "corrupt"),
        (create_rgb_jpeg(&profile[..200]), ""),
        (missing_segment, "corrupt"),
        (
            create_png_with_chunk(b"iCCP", b"name\0\0not zlib data"),
            "corrupt",
        ),
        (create_png_with_chunk(b"cICP", &[9, 16, 0, 1]), "HDR"),
        (
            create_rgb_jpeg(PRESS_PROFILE),
            "CMYK profile, but the pixels are RGB",
        ),
        (
            create_flat_jpeg(&[0; 4], ColorType::Cmyk, Some(&profile)),
            "RGB profile, but the pixels are CMYK",
        ),
    ];
    for (file, cause) in cases {
        create_art_game(IMAGE_ELEMENT, &file)
            .assert_failure("check", &["colour profile", "art.img", cause]);
    }
}
