//! How fonts are found, and whether they may be embedded.

use super::test_fonts::{REGULAR_FONT, rename_family};
use crate::support::*;

/// The bundled bold font with another `fsType`.
fn create_font_with_fs_type(fs_type: u16) -> Vec<u8> {
    let mut font = include_bytes!("../../../fonts/SourceSans3-Bold.ttf").to_vec();
    let record = font.windows(4).position(|tag| tag == b"OS/2").unwrap();
    let table = u32::from_be_bytes(font[record + 8..record + 12].try_into().unwrap()) as usize;
    font[table + 8..table + 10].copy_from_slice(&fs_type.to_be_bytes());
    font
}

#[test]
fn reports_a_used_font_that_forbids_embedding() {
    let create_card = |family: &str, fs_type| {
        create_card_game(
            "",
            &format!(r#"<text x="9" y="20" font-size="6" font-family="{family}">Text</text>"#),
        )
        .with_file("fonts/own.ttf", create_font_with_fs_type(fs_type))
    };
    for fs_type in [0x0002, 0x0200] {
        create_card("Source Sans 3", fs_type)
            .assert_failure("check", &["font-embedding", "Source Sans 3", "front.svg:1"]);
    }
    for fs_type in [0x0000, 0x0004, 0x0006, 0x0008] {
        create_card("Source Sans 3", fs_type).assert_success("check --strict");
    }
    create_card("sans-serif", 0x0002).assert_success("check --strict");
}

#[test]
fn keeps_a_game_font_apart_from_the_bundled_font_of_the_same_name() {
    let create_front = |first_family: &str| {
        let body = format!(
            r#"<text x="9" y="20" font-size="6" font-family="{first_family}" fill="red">First</text>
<text x="9" y="40" font-size="6">Default font</text>"#
        );
        create_card_game("", &body)
            .with_file(
                "fonts/own.ttf",
                include_bytes!("../../../fonts/SourceSans3-BoldIt.ttf"),
            )
            .export_front()
    };
    assert_eq!(
        create_front("Source Sans 3").find_color_regions(BLACK),
        create_front("sans-serif").find_color_regions(BLACK)
    );
}

#[test]
fn finds_a_game_font_by_family_or_postscript_name() {
    let front = |family: &str| {
        let game = create_card_game(
            "",
            &format!(
                r#"<text x="9" y="20" font-size="6" font-family="{family}">Wide words</text>"#
            ),
        );
        let game = game.with_file(
            "Fonts/Heavy.TTF",
            include_bytes!("../../../fonts/SourceSans3-BoldIt.ttf"),
        );
        assert_eq!(game.run_command("check --strict").stderr, "");
        game.export_front()
    };
    assert_eq!(
        front("'source sans 3'").measure_difference(&front("SourceSans3-BoldIt, Other")),
        0.0
    );
    assert!(front("'Source Sans 3'").measure_difference(&front("sans-serif")) > 0.5);
}

#[test]
fn warns_if_only_the_generic_family_of_a_list_exists() {
    let create_card =
        |families: &str| super::create_line_card("Text", &format!(r#"font-family="{families}""#));
    let game = create_card("'NoSuchGrotesk-Bold', 'No Such Grotesk', sans-serif");
    game.assert_success("build");
    game.assert_failure(
        "check --strict",
        &["font-fallback", "NoSuchGrotesk-Bold", "Source Sans 3"],
    );
    create_card("'No Such Grotesk', 'Source Sans 3', sans-serif").assert_success("check --strict");
}

#[test]
fn finds_a_font_that_adobe_apps_activate() {
    let mut cases = vec![("APPDATA", "Adobe/CoreSync/plugins/livetype/r/17969")];
    if cfg!(unix) {
        cases.push((
            "HOME",
            "Library/Application Support/Adobe/CoreSync/plugins/livetype/.r/.17969.otf",
        ));
    }
    for (variable, path) in cases {
        let game = super::create_line_card("Text", r#"font-family="Sample Sans 3""#);
        game.assert_failure("check", &["missing-font"]);
        let user_directory = TestDirectory::new().with_file(path, rename_family(REGULAR_FONT));
        let mut command = game.create_command("check");
        let output = command
            .env(variable, user_directory.get_path(""))
            .output()
            .unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.success() && stderr.contains("system-font"),
            "{stderr}"
        );
    }
}
