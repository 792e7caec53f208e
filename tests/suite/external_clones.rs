//! `<use>` of an element in another file of the game.

use punchboard::{Options, Project};

use crate::support::*;

const PARTS: &str = r##"<style>.a{fill:url(#paint)}</style><defs>
    <linearGradient id="paint"><stop stop-color="lime"/></linearGradient>
    <rect id="styled" class="a" width="9" height="9"/>
    <rect id="plain" width="9" height="9"/>
    <symbol id="themed"><rect width="9" height="9" fill="var(--c)"/></symbol>
    <image id="photo" width="9" height="9" href="blue.png"/>
    <use id="nested" href="../disk.svg"/></defs>"##;

fn create_parts_card(body: &str) -> TestDirectory {
    create_card_game(r#"color = "red", part = "plain""#, body)
        .with_file("art/parts.svg", create_svg(PARTS))
        .with_file(
            "art/blue.png",
            create_png(200, 200, |_, _| [0, 0, 255, 255]),
        )
        .with_file("disk.svg", create_svg(r#"<circle cx="5" cy="5" r="5"/>"#))
}

#[test]
fn draws_elements_with_their_own_styles_and_inherited_paint() {
    let front = create_parts_card(
        r#"<style>.a{fill:blue}</style><linearGradient id="paint"><stop stop-color="red"/></linearGradient>
        <use y="5" href="art/parts.svg#styled"/>
        <use y="15" xlink:href="art/parts.svg#{{ part }}" fill="{{ color }}"/>
        <use y="25" href="art/parts.svg#themed" style="--c:lime"/>
        <use y="35" href="art/parts.svg#photo"/>
        <use y="45" href="art/parts.svg#nested" fill="red"/>"#,
    )
    .export_front();
    let colors = [10.0, 20.0, 30.0, 40.0, 50.0].map(|y| front.get_color_at(5.0, y));
    assert_eq!(colors, [GREEN, RED, GREEN, BLUE, RED]);
}

#[test]
fn changes_the_input_fingerprint_with_the_file() {
    let game = create_parts_card(r#"<use href="art/parts.svg#nested"/>"#);
    let get_fingerprints = || {
        let project = Project::open(game.get_path(""), &Options::default()).unwrap();
        list_front_fingerprints(&project, "input_fingerprint")
    };
    let original = get_fingerprints();
    assert_eq!(get_fingerprints(), original);
    game.replace_text("disk.svg", r#"r="5""#, r#"r="4""#);
    assert_ne!(get_fingerprints(), original);
}

#[test]
fn reports_a_missing_target_at_the_clone() {
    for (href, message) in [
        ("art/parts.svg#plian", "did you mean `plain`"),
        ("art/prats.svg#plain", "did you mean `parts.svg`"),
        ("art/blue.png", "not in this drawing"),
    ] {
        create_parts_card(&format!("\n<use href=\"{href}\"/>"))
            .assert_failure("check", &[message, "front.svg:2"]);
    }
}

#[test]
fn refuses_a_file_outside_the_root_directory() {
    TestDirectory::new()
        .with_file("outside.svg", create_svg(""))
        .with_file(
            "game/front.svg",
            create_svg(r#"<use href="../outside.svg"/>"#),
        )
        .with_file(
            "game/game.toml",
            create_parts_card("").read_file("game.toml"),
        )
        .assert_failure("check game", &["root directory", "front.svg:1"]);
}
