//! Corrupt image files, and decoding at a reduced scale.

use image::codecs::jpeg::JpegEncoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageEncoder, RgbImage};
use img_parts::png::{Png, PngChunk};

use crate::support::*;

const IMAGE_ELEMENT: &str = r#"<image x="20" y="20" width="9" height="9" href="art.png"/>"#;

/// A PNG with a comment, and one bit flipped in the payload of its first chunk of `kind`.
fn create_corrupt_png(kind: &[u8; 4]) -> Vec<u8> {
    let mut png = Png::from_bytes(create_png(64, 64, |_, _| [255, 0, 0, 255]).into()).unwrap();
    png.chunks_mut()
        .insert(1, PngChunk::new(*b"tEXt", "Comment\0text".into()));
    let mut file = Vec::from(png.encoder().bytes());
    let kind_index = file.windows(4).position(|bytes| bytes == kind).unwrap();
    file[kind_index + 10] ^= 1;
    file
}

#[test]
fn check_rejects_png_with_corrupt_or_truncated_pixel_data() {
    let game =
        create_card_game("", IMAGE_ELEMENT).with_file("art.png", create_corrupt_png(b"IDAT"));
    game.assert_failure("check", &["art.png", "`IDAT` chunk is corrupt"]);
    let file = create_png(64, 64, |_, _| [255, 0, 0, 255]);
    game.write_file("art.png", &file[..file.len() - 20]);
    game.assert_failure("check", &["art.png", "truncated"]);
}

#[test]
fn accepts_png_with_corrupt_comment() {
    let game =
        create_card_game("", IMAGE_ELEMENT).with_file("art.png", create_corrupt_png(b"tEXt"));
    assert_eq!(game.export_front().get_color_at(24.0, 24.0), RED);
}

#[test]
fn reduced_jpeg_matches_upright_png_at_each_scale_and_orientation() {
    // No side is a multiple of 2, so each reduced image ends within a pixel.
    let pixels = RgbImage::from_fn(401, 321, |x, y| {
        let level = if (x / 57 + y / 43) % 2 == 0 { 0 } else { 255 };
        [level, (x / 2) as u8, (y / 2) as u8].into()
    });
    // The card crops the image, which is 80 mm wide, asymmetrically.
    let body = r#"<image x="-5" y="10" width="80" height="80" preserveAspectRatio="none" href="art.img"/>"#;
    for (orientation, dpi) in (1..=8).zip([12, 25, 50, 90, 90, 50, 25, 12]) {
        let exif = [
            b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0".as_slice(),
            &[orientation],
            &[0; 7],
        ];
        let mut jpeg = Vec::new();
        let mut encoder = JpegEncoder::new_with_quality(&mut jpeg, 95);
        encoder.set_exif_metadata(exif.concat()).unwrap();
        encoder.encode_image(&pixels).unwrap();
        let mut upright = DynamicImage::from(pixels.clone());
        upright.apply_orientation(Orientation::from_exif(orientation).unwrap());
        let upright = upright.into_rgba8();
        let png = create_png(upright.width(), upright.height(), |x, y| upright[(x, y)].0);

        let [actual, expected] = [jpeg, png].map(|file| {
            let game = create_card_game("", body).with_file("art.img", file);
            game.assert_success(&format!("export png --dpi {dpi}"));
            MeasuredImage::open(
                &game.get_path("output/test/png/deck/a.front.png"),
                dpi.into(),
            )
        });
        let difference = actual.measure_difference(&expected);
        assert!(
            difference < 3.0,
            "orientation {orientation} at {dpi} dpi: {difference}"
        );
    }
}

#[test]
fn reads_face_as_raster_image_by_its_last_extension() {
    for name in ["Flag.svg.png", "art.svg/Flag.PNG"] {
        let game = create_game(&format!(
            "[cards.deck]\nfront = \"{name}\"\npieces = [{{ name = \"A\" }}]\n"
        ))
        .with_file(name, create_png(500, 700, |_, _| [255, 0, 0, 255]));
        assert_eq!(game.export_front().get_color_at(30.0, 30.0), RED, "{name}");
    }
}

/// A PNG with valid CRCs, whose zlib stream has been changed by `edit`.
fn create_png_with_edited_stream(edit: fn(&mut Vec<u8>)) -> Vec<u8> {
    let file = create_png(64, 64, |x, y| [(x * y) as u8, 0, 0, 255]);
    let mut png = Png::from_bytes(file.into()).unwrap();
    let chunk = png
        .chunks_mut()
        .iter_mut()
        .find(|chunk| chunk.kind() == *b"IDAT")
        .unwrap();
    let mut stream = chunk.contents().to_vec();
    edit(&mut stream);
    *chunk = PngChunk::new(*b"IDAT", stream.into());
    png.encoder().bytes().into()
}

#[test]
fn each_command_rejects_png_with_corrupt_zlib_stream() {
    let edits: [fn(&mut Vec<u8>); 3] = [
        |stream| stream.truncate(stream.len() / 2),
        // This is an invalid type for the first block.
        |stream| stream[2] = 0xff,
        // The stream ends with the checksum of the samples.
        |stream| *stream.last_mut().unwrap() ^= 1,
    ];
    let filtered =
        format!(r#"<filter id="f"><feOffset/></filter><g filter="url(#f)">{IMAGE_ELEMENT}</g>"#);
    for edit in edits {
        let file = create_png_with_edited_stream(edit);
        let game = create_card_game("", IMAGE_ELEMENT).with_file("art.png", &file);
        for command in ["check", "build", "export png", "export svg"] {
            game.assert_failure(command, &["cannot decode", "art.png"]);
        }
        let game = create_card_game("", &filtered).with_file("art.png", &file);
        game.assert_failure("check", &["cannot decode", "art.png"]);
        game.assert_failure("build", &["cannot decode"]);
    }
}
