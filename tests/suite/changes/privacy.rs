//! A file that is shared holds only what it shows.

use std::io::{Cursor, Read};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use img_parts::png::{Png, PngChunk};
use proptest::prelude::*;

use super::revisions::commit_all;
use super::{NO_CHANGES, build_baseline, list_changes};
use crate::support::create_seeded_runner;
use crate::support::{
    RED, TestDirectory, create_card_game, create_game, create_png, create_svg, read_record_json,
    render_pdf,
};

fn create_marked_jpeg(marker: &str, is_progressive: bool) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut bytes, 90);
    encoder.set_progressive(is_progressive);
    for (number, prefix) in [
        (1, "Exif\0\0"),
        (1, "http://ns.adobe.com/xap/1.0/\0"),
        (13, "Photoshop 3.0\0"),
    ] {
        encoder
            .add_app_segment(number, format!("{prefix}{marker}").into_bytes())
            .unwrap();
    }
    encoder
        .encode(
            &[255, 0, 0].repeat(64 * 64),
            64,
            64,
            jpeg_encoder::ColorType::Rgb,
        )
        .unwrap();
    // A comment goes before the last scan, and more data after the image.
    let last_scan = bytes
        .windows(2)
        .rposition(|pair| pair == b"\xff\xda")
        .unwrap();
    let comment = [
        b"\xff\xfe",
        &(marker.len() as u16 + 2).to_be_bytes(),
        marker.as_bytes(),
    ]
    .concat();
    [
        &bytes[..last_scan],
        &comment,
        &bytes[last_scan..],
        marker.as_bytes(),
    ]
    .concat()
}

fn create_marked_png(marker: &str) -> Vec<u8> {
    let mut image = Png::from_bytes(create_png(64, 64, |_, _| [0, 0, 255, 255]).into()).unwrap();
    for kind in [b"tEXt", b"eXIf", b"prVt"] {
        image
            .chunks_mut()
            .insert(1, PngChunk::new(*kind, format!("Author\0{marker}").into()));
    }
    [&image.encoder().bytes()[..], marker.as_bytes()].concat()
}

/// `bytes`, with all that is compressed or encoded in it: PDF streams, ZIP members and data URLs.
fn expand_content(bytes: &[u8]) -> Vec<u8> {
    let mut content = bytes.to_vec();
    if bytes.starts_with(b"%PDF") {
        for object in lopdf::Document::load_mem(bytes).unwrap().objects.values() {
            content.extend(
                object
                    .as_stream()
                    .and_then(lopdf::Stream::decompressed_content)
                    .unwrap_or_default(),
            );
        }
        content.extend(
            crate::support::extract_pdf_text(bytes.to_vec())
                .replace(' ', "")
                .bytes(),
        );
    } else if bytes.starts_with(b"PK") {
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
        for index in 0..archive.len() {
            archive
                .by_index(index)
                .unwrap()
                .read_to_end(&mut content)
                .unwrap();
        }
    } else {
        for encoded in String::from_utf8_lossy(bytes).split(";base64,").skip(1) {
            content.extend(
                BASE64_STANDARD
                    .decode(encoded.split('"').next().unwrap())
                    .unwrap(),
            );
        }
    }
    content
}

fn contains_text(bytes: &[u8], text: &str) -> bool {
    String::from_utf8_lossy(&expand_content(bytes))
        .to_lowercase()
        .contains(&text.to_lowercase())
}

/// A game with `marker` in every private position.
fn create_marked_game(marker: &str, is_progressive: bool) -> TestDirectory {
    let sets = format!(
        "# {marker}\n[vars]\nplan = '{marker}'\n[cards.own]\nsize = 'poker'\nfront = 'front.svg'\npieces = [{{ name = 'Own' }}]\n\
         [cards.deck]\ndata = 'deck.csv'\n"
    );
    let jpeg = create_marked_jpeg(marker, is_progressive);
    let template = format!(
        r##"<!-- {marker} --><title>{marker}</title><desc>{marker}</desc><filter id="{marker}"><feOffset/></filter>
        <image width="9" height="9" href="{marker}.jpg" filter="url(#{marker})"/>
        <image y="9" width="9" height="9" href="data:image/jpeg;base64,{}"/>
        <image y="18" width="9" height="9" href="nested.svg"/><text y="40" display="none">{marker}</text>
        <text x="9" y="50" font-size="3" visibility="hidden">{marker}</text>
        <g opacity="0"><text x="9" y="60" font-size="3">{marker}</text></g>"##,
        BASE64_STANDARD.encode(&jpeg)
    );
    let private_cells = [marker; 3].join(",");
    create_game(&sets)
        .with_file("deck.csv", format!("name,text,art,notes,_draft,#Todo\nVisible,Draw 1,{marker}.jpg,{private_cells}\nOther,Draw 1,{marker}.png,{private_cells}\n"))
        .with_file("front.svg", create_svg(&template).replace("0 0 60 80", "0 0 63.5 88.9"))
        .with_file("nested.svg", create_svg(&format!(r#"<metadata>{marker}</metadata><image width="60" height="60" href="{marker}.png"/>"#)))
        .with_file(&format!("{marker}.jpg"), jpeg)
        .with_file(&format!("{marker}.png"), create_marked_png(marker))
}

#[test]
fn no_output_holds_private_marker() {
    let check_outputs = |(marker, is_progressive): (String, bool)| {
        let directory = commit_all(create_marked_game(&marker, is_progressive));
        directory.replace_text("deck.csv", "Draw 1", "Draw 2");
        directory.replace_text(
            "deck.csv",
            &format!(",{marker},{marker},{marker}"),
            &format!(",{marker}1,{marker}2,{marker}3"),
        );
        let commands = [
            "build --cover",
            "build --since HEAD --split --low-ink",
            "diff --since HEAD --html",
            "diff --since HEAD --format json",
            "export svg",
            "export png --dpi 20",
            "export png --dpi 20 --sheets --format jpeg",
            "export cut",
            "export tts --dpi 20",
            "export vtt",
            "export tgc --only own",
        ];
        for command in commands {
            prop_assert!(
                !directory.assert_success(command).contains(&marker),
                "{command}"
            );
        }
        prop_assert!(contains_text(
            &directory.read_file("output/test.pdf"),
            "Visible"
        ));
        for (path, content) in directory.read_tree("output") {
            prop_assert!(!contains_text(&content, &marker), "{}", path.display());
        }
        Ok(())
    };
    create_seeded_runner(2)
        .run(&("Canary[A-Za-z]{6,12}", any::<bool>()), check_outputs)
        .unwrap();
}

#[test]
fn stripped_jpeg_keeps_its_pixels() {
    for is_progressive in [false, true] {
        let jpeg = create_marked_jpeg("Canary", is_progressive);
        let directory = create_card_game(
            "",
            r#"<image x="20" y="20" width="9" height="9" href="art.jpg"/>"#,
        )
        .with_file("art.jpg", &jpeg);
        directory.assert_success("build");
        let embedded = &directory.extract_images()[0];
        assert!(!contains_text(embedded, "Canary"));
        assert!(
            image::load_from_memory(embedded).unwrap() == image::load_from_memory(&jpeg).unwrap()
        );
        assert_eq!(
            render_pdf(directory.read_file("output/test.pdf"), 50.0)[0]
                .find_color_regions(RED)
                .len(),
            1
        );
    }
}

fn create_legacy_game() -> TestDirectory {
    let sets = "[cards.secrets]\nback = 'back.svg'\nsize = ['60mm', '80mm']\n\
        pieces = [{ name = 'Butler' }, { text = 'Poison' }, { text = 'Cellar' }]\n\
        [cards.rules]\npieces = [{ name = 'Rules', text = 'Draw 2' }]";
    create_game(sets).with_file("back.svg", create_svg(""))
}

#[test]
fn pdf_holds_labels_only_of_fronts_on_its_pages() {
    let directory = build_baseline(create_legacy_game(), "");
    directory.replace_text("game.toml", "Draw 2", "Draw 3");
    for flags in [
        "--since old.pdf -o a.pdf",
        "--since old.pdf --only rules -o b.pdf",
        "--only rules -o c.pdf",
        "--split",
    ] {
        directory.assert_success(&format!("build {flags}"));
    }
    assert_eq!(
        read_record_json(&directory.read_file("a.pdf"))["pieces"]
            .as_array()
            .unwrap()
            .len(),
        4
    );
    for secret in ["Butler", "Poison", "Cellar"] {
        assert!(contains_text(&directory.read_file("old.pdf"), secret));
        for name in ["a.pdf", "b.pdf", "c.pdf", "output/test-backs.pdf"] {
            assert!(
                !contains_text(&directory.read_file(name), secret),
                "{name} holds {secret}"
            );
        }
    }
    for name in ["a.pdf", "b.pdf", "output/test-backs.pdf"] {
        assert_eq!(
            list_changes(&directory, &format!("--since {name}")),
            NO_CHANGES
        );
    }
}

#[test]
fn hidden_piece_is_named_from_output_index_or_else_by_location() {
    let directory = build_baseline(create_legacy_game(), "");
    directory.replace_text("game.toml", "Draw 2", "Draw 3");
    directory.assert_success("build --since old.pdf");
    directory.write_file(
        "mail/update.pdf",
        directory.read_file("output/test-update.pdf"),
    );
    directory.replace_text("game.toml", "{ text = 'Poison' }, ", "");
    assert!(
        directory
            .assert_success("diff --since mail/update.pdf")
            .contains("Poison")
    );
    std::fs::remove_dir_all(directory.get_path("output")).unwrap();
    let stdout = directory.assert_success("diff --since mail/update.pdf");
    assert!(
        stdout.contains("Piece 2 on sheet 1 of the first print  [secrets/?]"),
        "{stdout}"
    );
}
