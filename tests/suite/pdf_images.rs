//! The compression, streaming and caching of a PDF's images, and the structure of the file.

use std::fs;
use std::path::PathBuf;

use image::codecs::jpeg::JpegEncoder;
use xxhash_rust::xxh3::xxh3_64;

use crate::support::*;

const SIDE: u32 = 510;
const PDF_PATH: &str = "output/test.pdf";

fn generate_noise(x: u32, y: u32) -> [u8; 8] {
    xxh3_64(&(y * SIDE + x).to_le_bytes()).to_le_bytes()
}

/// Smooth colour with grain.
fn generate_painting(x: u32, y: u32) -> [u8; 4] {
    let grain = generate_noise(x, y)[0] % 8;
    [
        (x / 3) as u8 + grain,
        (y / 3) as u8 + grain,
        180 + grain,
        255,
    ]
}

/// Rows of thin vertical strokes, with the edge density of body text.
fn is_text_pixel(x: u32, y: u32) -> bool {
    y % 40 < 16 && x % 14 < 3
}

fn create_gray_pixel(level: u8) -> [u8; 4] {
    [level, level, level, 255]
}

/// A game of one card that shows `a.png` in a 40 mm square.
fn create_art_game(generate_pixel: impl Fn(u32, u32) -> [u8; 4]) -> TestDirectory {
    create_card_game(
        "",
        r#"<image x="10" y="10" width="40" height="40" href="a.png"/>"#,
    )
    .with_file("a.png", create_png(SIDE, SIDE, generate_pixel))
}

fn is_stored_as_jpeg(game: &TestDirectory, flags: &str) -> bool {
    game.assert_success(&format!("build {flags}"));
    let [image] = game.extract_images().try_into().unwrap();
    image.starts_with(b"\xff\xd8")
}

/// Builds with one environment variable set, and returns the PDF.
fn build_with_variable(game: &TestDirectory, flags: &str, name: &str, value: &str) -> Vec<u8> {
    let output = game
        .create_command(&format!("build {flags}"))
        .env(name, value)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    game.read_file(PDF_PATH)
}

fn build_with_cache(game: &TestDirectory, flags: &str) -> Vec<u8> {
    build_with_variable(game, flags, "PUNCHBOARD_CACHE", "cache")
}

fn list_cache_entries(game: &TestDirectory) -> Vec<PathBuf> {
    let entries = fs::read_dir(game.get_path("cache/images")).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

/// A deck with a different image on each card, in the files `0.png`, `1.png` and so on.
fn create_art_deck(card_count: u8) -> TestDirectory {
    let pieces: String = (0..card_count)
        .map(|index| format!("{{ art = \"{index}.png\" }},"))
        .collect();
    let set = format!(
        "[cards.deck]\nsize = [\"60mm\", \"80mm\"]\nfront = \"front.svg\"\npieces = [{pieces}]\n"
    );
    let template = create_svg(r#"<image x="20" y="20" width="2" height="2" href="{{ art }}"/>"#);
    let game = create_game(&set).with_file("front.svg", template);
    for index in 0..card_count {
        game.write_file(
            &format!("{index}.png"),
            create_png(32, 32, |_, _| [index, 0, 0, 200]),
        );
    }
    game
}

#[test]
fn stores_painting_as_accurate_jpeg_unless_compression_is_lossless() {
    let game = create_art_game(generate_painting);
    assert!(is_stored_as_jpeg(&game, ""));
    let jpeg = game.extract_images().remove(0);
    let decoded = image::load_from_memory(&jpeg).unwrap().into_rgba8();
    for (x, y, pixel) in decoded.enumerate_pixels() {
        let expected = generate_painting(x, y);
        assert!((0..3).all(|channel| pixel[channel].abs_diff(expected[channel]) <= 12));
    }
    assert!(!is_stored_as_jpeg(&game, "--image-compression lossless"));
    assert!(game.extract_images()[0].len() > 2 * jpeg.len());
    game.replace_text(
        "game.toml",
        "[cards.deck]",
        "[print]\nimage_compression = \"lossless\"\n[cards.deck]",
    );
    assert!(!is_stored_as_jpeg(&game, ""));
    assert!(is_stored_as_jpeg(&game, "--image-compression auto"));
}

#[test]
fn stores_graphics_without_loss() {
    type PixelGenerator = fn(u32, u32) -> [u8; 4];
    let cases: [(&str, PixelGenerator); 7] = [
        ("flat colour", |x, y| {
            [(x / 100 * 40) as u8, (y / 100 * 40) as u8, 0, 255]
        }),
        ("gradient", |x, y| create_gray_pixel(((x + y) / 4) as u8)),
        ("line art", |x, y| {
            create_gray_pixel(if (x + y) % 90 < 3 { 0 } else { 255 })
        }),
        ("dither", |x, y| {
            create_gray_pixel(if (x + y) % 2 == 0 { 0 } else { 255 })
        }),
        ("strong noise", |x, y| {
            create_gray_pixel(generate_noise(x, y)[0])
        }),
        ("text on a texture", |x, y| {
            if is_text_pixel(x, y) {
                create_gray_pixel(0)
            } else {
                generate_painting(x, y)
            }
        }),
        ("one transparent pixel", |x, y| {
            if (x, y) == (5, 5) {
                [0; 4]
            } else {
                generate_painting(x, y)
            }
        }),
    ];
    for (name, generate_pixel) in cases {
        assert!(
            !is_stored_as_jpeg(&create_art_game(generate_pixel), ""),
            "{name}"
        );
    }
    let small_game = create_art_game(generate_painting)
        .with_file("a.png", create_png(300, 300, generate_painting));
    assert!(!is_stored_as_jpeg(&small_game, ""));
}

#[test]
fn subsamples_chroma_only_at_600_dpi() {
    let game = create_art_game(generate_painting);
    let is_subsampled = |flags| {
        assert!(is_stored_as_jpeg(&game, flags));
        let jpeg = game.extract_images().remove(0);
        let frame_index = jpeg
            .windows(2)
            .position(|marker| marker == b"\xff\xc0")
            .unwrap();
        // The sampling factors of the luma component.
        jpeg[frame_index + 11] != 0x11
    };
    assert!(!is_subsampled(""));
    game.replace_text(
        "front.svg",
        r#"width="40" height="40""#,
        r#"width="15" height="15""#,
    );
    assert!(is_subsampled(""));
    assert!(!is_subsampled("--max-dpi 590"));
}

#[test]
fn keeps_jpeg_that_downsampling_would_enlarge() {
    let game = create_art_game(generate_painting);
    let pixels = image::RgbImage::from_fn(SIDE, SIDE, |x, y| [generate_noise(x, y)[0]; 3].into());
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, 10)
        .encode_image(&pixels)
        .unwrap();
    game.write_file("a.jpg", jpeg);
    game.replace_text("front.svg", "a.png", "a.jpg");
    let get_stored_width = |flags| {
        assert!(is_stored_as_jpeg(&game, flags));
        image::load_from_memory(&game.extract_images()[0])
            .unwrap()
            .width()
    };
    assert_eq!(get_stored_width("--max-dpi 254"), SIDE);
    assert_eq!(get_stored_width("--max-dpi 33"), 52);
}

#[test]
fn output_is_independent_of_thread_count() {
    // One thread needs three batches for these images, and four threads need one.
    let game = create_art_deck(20);
    let expected = build_with_variable(&game, "", "RAYON_NUM_THREADS", "1");
    assert!(build_with_variable(&game, "", "RAYON_NUM_THREADS", "4") == expected);
    assert_eq!(game.extract_images().len(), 20);
}

#[test]
fn decoding_error_while_writing_keeps_previous_pdf() {
    let game = create_art_deck(20);
    game.assert_success("build");
    let expected = game.read_tree("output");
    let mut png = game.read_file("19.png");
    let data_index = png.windows(4).position(|name| name == b"IDAT").unwrap() + 4;
    png[data_index..data_index + 8].fill(255);
    game.write_file("19.png", png);
    let stderr = game.assert_failure("build", &["missing-picture", "19.png"]);
    assert!(!stderr.contains("cannot write"), "{stderr}");
    assert!(game.read_tree("output") == expected);
}

#[test]
fn cache_does_not_change_output() {
    let game = create_art_game(generate_painting);
    let assert_same_output = |flags: &str, entry_count: usize| {
        game.assert_success(&format!("build {flags}"));
        let expected = game.read_file(PDF_PATH);
        for state in ["cold", "warm"] {
            assert!(
                build_with_cache(&game, flags) == expected,
                "{state}: {flags}"
            );
        }
        assert_eq!(list_cache_entries(&game).len(), entry_count);
    };
    assert_same_output("", 1);
    assert_same_output("--image-compression lossless", 2);
    assert_same_output("--max-dpi 100", 3);
    game.write_file("a.png", create_png(SIDE, SIDE, |x, _| [255, 0, 0, x as u8]));
    assert_same_output("", 4);
}

#[test]
fn cache_does_not_change_the_bleed_of_an_image() {
    let game = create_card_game("", r#"<image width="60" height="80" href="a.png"/>"#)
        .with_file("a.png", create_png(480, 640, generate_painting));
    for flags in ["", "--max-dpi 100"] {
        game.assert_success(&format!("build {flags}"));
        let expected = game.read_file(PDF_PATH);
        assert!(build_with_cache(&game, flags) == expected, "cold: {flags}");
        // Each entry in turn is missing, while the others are there.
        for path in list_cache_entries(&game) {
            fs::remove_file(path).unwrap();
            assert!(build_with_cache(&game, flags) == expected, "{flags}");
        }
    }
}

#[cfg(unix)]
#[test]
fn cache_notices_a_change_that_keeps_the_size_and_the_time_of_a_file() {
    let game = create_art_game(generate_painting);
    for level in [0, 255] {
        let mut png = create_png(8, 8, |_, _| create_gray_pixel(level));
        png.resize(2 << 20, 0);
        game.write_file("a.png", png);
        let file = fs::File::options().write(true).open(game.get_path("a.png"));
        file.unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        game.assert_success("build");
        let expected = game.read_file(PDF_PATH);
        for state in ["cold", "warm"] {
            assert!(build_with_cache(&game, "") == expected, "{state}: {level}");
        }
    }
    // So small an image has no entry for its pixels.
    assert_eq!(list_cache_entries(&game).len(), 2);
}

#[test]
fn damaged_cache_entry_is_replaced() {
    let game = create_art_game(generate_painting);
    let expected_pdf = build_with_cache(&game, "");
    let [path] = list_cache_entries(&game).try_into().unwrap();
    let entry = fs::read(&path).unwrap();
    let mut modified_entry = entry.clone();
    modified_entry[entry.len() / 2] ^= 1;
    for damaged_entry in [&[][..], &entry[..entry.len() / 2], &modified_entry] {
        fs::write(&path, damaged_entry).unwrap();
        assert!(build_with_cache(&game, "") == expected_pdf);
        assert!(fs::read(&path).unwrap() == entry);
    }
}

#[test]
fn build_succeeds_if_cache_directory_cannot_be_created() {
    let game = create_art_game(generate_painting).with_file("cache", "a file");
    build_with_cache(&game, "");
    assert_eq!(game.extract_images().len(), 1);
}

#[cfg(unix)]
#[test]
fn cache_entry_is_private_and_is_reused() {
    use std::os::unix::fs::MetadataExt;

    let game = create_art_game(generate_painting);
    build_with_cache(&game, "");
    let [path] = list_cache_entries(&game).try_into().unwrap();
    let metadata = path.metadata().unwrap();
    assert_eq!(metadata.mode() & 0o777, 0o600);
    assert_eq!(
        game.get_path("cache/images").metadata().unwrap().mode() & 0o777,
        0o700
    );
    build_with_cache(&game, "--paper letter");
    assert_eq!(
        path.metadata().unwrap().ino(),
        metadata.ino(),
        "a miss would replace the file"
    );
}

#[test]
fn pdf_has_page_group_and_no_pdfx_version() {
    let game = create_card_game("", "");
    game.assert_success("build");
    let document = game.load_pdf();
    let info = document.trailer.get_deref(b"Info", &document).unwrap();
    assert!(!info.as_dict().unwrap().has(b"GTS_PDFXVersion"));
    let page_id = document.page_iter().next().unwrap();
    assert!(document.get_dictionary(page_id).unwrap().has(b"Group"));
}

#[test]
fn page_never_exceeds_pdf_size_limit() {
    let game = create_game(
        "[boards.track]\nsize = [\"5000mm\", \"100mm\"]\nbleed = \"0mm\"\nfront = \"front.svg\"\n",
    )
    .with_file(
        "front.svg",
        create_svg("").replace("0 0 60 80", "0 0 5000 100"),
    );
    game.assert_failure("build --paper fit --margin 40mm", &["too-big", "`margin`"]);
    game.assert_success("build --paper fit --margin 39mm");
    let document = game.load_pdf();
    let page = document
        .get_dictionary(document.page_iter().next().unwrap())
        .unwrap();
    let media_box = page.get(b"MediaBox").unwrap().as_array().unwrap();
    let width = media_box[2].as_float().unwrap();
    assert!((14_394.0..14_395.0).contains(&width), "{width}");
}
