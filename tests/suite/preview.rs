//! Tests the HTTP interface of `preview`, and `build --watch`. The page itself is tested in `tests/browser`.

mod client;
mod http;
mod reload;

use serde_json::{Value, json};

use self::client::{Preview, Response};
use crate::support::{
    BLUE, GREEN, MeasuredImage, RED, TestDirectory, create_game, create_svg, render_pdf,
};

const DECK: &str = r#"players = "2-3"
[vars]
tint = "red"
[cards.deck]
size = ["60mm", "80mm"]
front = "templates/front.svg"
data = "deck.csv"
"#;

/// Creates a deck of one Ant, in the colour of the var `tint`, and two blue Bees.
fn create_deck_game(rest: &str) -> TestDirectory {
    create_game(&format!("{DECK}{rest}"))
        .with_file(
            "deck.csv",
            "name,paint,count,notes\nAnt,{{ tint }},1,\nBee,blue,2,secret\n",
        )
        .with_file("templates/front.svg", create_solid_svg("{{ paint }}"))
}

fn create_solid_svg(paint: &str) -> String {
    create_svg(&format!(r#"<rect width="60" height="80" fill="{paint}"/>"#))
}

fn get_pieces(state: &Value) -> &Value {
    &state["game"]["sets"][0]["pieces"]
}

fn get_front_fingerprint(state: &Value, piece: usize) -> &str {
    get_pieces(state)[piece]["faces"][0]
        .as_str()
        .unwrap_or("none")
}

/// Decodes an image of one pixel per millimetre.
fn decode_image(response: &Response) -> MeasuredImage {
    MeasuredImage {
        pixels: image::load_from_memory(&response.body)
            .unwrap()
            .into_rgba8(),
        dpi: 25.4,
    }
}

#[test]
fn state_lists_pieces_and_supplies_but_no_private_column() {
    let directory = create_deck_game("[supplies.cubes]\ncount = 12\n");
    let state = Preview::start_server(&directory).get_state();
    assert_eq!(
        (
            &get_pieces(&state)[1]["name"],
            &get_pieces(&state)[1]["copies"]
        ),
        (&json!("Bee"), &json!(2))
    );
    assert_eq!(state["game"]["sets"][1]["pieces"][0]["copies"], 12);
    assert!(!state.to_string().contains("secret"));
    assert!(!directory.get_path("output").exists());
}

#[test]
fn serves_trimmed_bleed_and_page_images_of_bounded_size() {
    let directory = create_deck_game("bleed = \"3mm\"\n");
    let preview = Preview::start_server(&directory);
    let state = preview.get_state();
    let fetch_image = |kind, name: &str, width: u32| {
        decode_image(&preview.get_path(&format!("/picture/{kind}/{name}/{width}")))
    };
    assert_eq!(
        fetch_image("trimmed", get_front_fingerprint(&state, 1), 60)
            .pixels
            .dimensions(),
        (60, 80)
    );
    let with_bleed = fetch_image("bleed", get_front_fingerprint(&state, 1), 66);
    assert_eq!(
        (
            with_bleed.pixels.dimensions(),
            with_bleed.get_color_at(0.5, 40.0)
        ),
        ((66, 86), BLUE)
    );
    assert_eq!(
        fetch_image("trimmed", get_front_fingerprint(&state, 1), 0)
            .pixels
            .dimensions(),
        (1, 1)
    );
    assert_eq!(
        fetch_image("trimmed", get_front_fingerprint(&state, 1), u32::MAX)
            .pixels
            .height(),
        4096
    );

    let sheets = preview.get_path("/sheets").parse_json();
    let preview_bounds = fetch_image(
        "page",
        sheets["sheets"][0]["sides"][0].as_str().unwrap(),
        210,
    )
    .get_color_bounds(BLUE);
    let printed = directory.build_pages("", 25.4)[0].get_color_bounds(BLUE);
    assert!(
        (preview_bounds.center() - printed.center()).length() < 1.5
            && (preview_bounds.width() - printed.width()).abs() < 2.5
    );
}

#[test]
fn state_has_rule_status_at_each_player_count() {
    let directory =
        create_deck_game("[[rules]]\nname = \"Even\"\ncheck = \"count(deck) % players == 0\"\n");
    let state = Preview::start_server(&directory).get_state();
    let failed = json!({ "players": 2, "verdict": "failed", "why": "1 == 0 is false" });
    assert_eq!(
        state["game"]["rules"][0]["verdicts"],
        json!([failed, { "players": 3, "verdict": "passed" }])
    );
    assert_eq!(get_pieces(&state)[0]["name"], "Ant");
}

#[test]
fn overrides_vars_and_players_without_saving() {
    let directory = create_deck_game("count = \"players\"\n");
    let preview = Preview::start_server(&directory);
    let saved = directory.read_file("game.toml");
    let overridden = preview.apply_overrides(&json!({ "players": 2, "vars": { "tint": "lime" } }));
    assert_eq!(
        (
            &get_pieces(&overridden)[0]["copies"],
            &overridden["game"]["vars"][0]["value"]
        ),
        (&json!(2), &json!("red"))
    );
    preview.wait_for_first_color(GREEN);
    assert!(preview.get_path("/pdf").head.contains("test%2Dtrial%2Epdf"));
    assert_eq!(
        preview.apply_overrides(&json!({ "players": 9 }))["isStale"],
        true
    );
    assert_eq!(
        get_pieces(&preview.apply_overrides(&json!({ "players": null })))[0]["copies"],
        3
    );
    assert_eq!(directory.read_file("game.toml"), saved);
    for invalid in ["{", r#"{"game": 1}"#, r#"{"root": "/"}"#] {
        assert_eq!(
            preview.post_body("/trial", invalid).status,
            422,
            "{invalid}"
        );
    }
}

#[test]
fn every_var_type_round_trips_through_its_text() {
    let vars = r#"[vars]
a = ["x, y", 2, "007", ["say \"no\""]]
b = { "the key" = 1.5 }
c = true
[cards.deck]
pieces = [{ name = "{{ a[0] }}|{{ a[1] + 1 }}|{{ a[2] }}|{{ a[3][0] }}|{{ b['the key'] }}|{{ c }}" }]"#;
    let directory = create_game(vars);
    let preview = Preview::start_server(&directory);
    let saved = preview.get_state();
    let var_values = saved["game"]["vars"].as_array().unwrap().iter();
    let var_values: Value = var_values
        .map(|var| (var["name"].as_str().unwrap(), var["value"].clone()))
        .collect();
    let overridden = preview.apply_overrides(&json!({ "vars": var_values }));
    assert_eq!(
        (get_pieces(&overridden), &overridden["isStale"]),
        (get_pieces(&saved), &json!(false))
    );
}

#[test]
fn overridden_var_can_name_only_the_games_art() {
    let manifest = "[game]\nname = \"Test\"\n[vars]\nfile = \"../shared.svg\"\nother = 1\n\
                    [cards.deck]\nsize = [\"60mm\", \"80mm\"]\nfront = \"{{ file }}\"\n";
    let directory = TestDirectory::new()
        .with_file("game/game.toml", manifest)
        .with_file("shared.svg", create_solid_svg("red"))
        .with_file("game/green.svg", create_solid_svg("lime"))
        .with_file("game/diary.txt", "<secret")
        .with_file("plans.svg", "<secret");
    let preview = Preview::start_with_arguments(&directory, "game --root . --port 0");
    for file in ["diary.txt", "../plans.svg"] {
        let state = preview.apply_overrides(&json!({ "vars": { "file": file } }));
        assert_eq!(state["problems"]["findings"][0]["name"], "outside-root");
        assert!(!state.to_string().contains("secret"));
    }
    preview.apply_overrides(&json!({ "vars": { "file": "green.svg" } }));
    preview.wait_for_first_color(GREEN);
    preview.apply_overrides(&json!({ "vars": { "other": "2" } }));
    preview.wait_for_first_color(RED);
}

#[test]
fn selects_each_game_of_a_directory() {
    let directory = TestDirectory::new()
        .with_file("a/game.toml", "[game]\nname = \"A\"")
        .with_file("b/game.toml", "[game]\nname = \"B\"");
    let preview = Preview::start_server(&directory);
    assert_eq!(preview.get_state()["games"].as_array().unwrap().len(), 2);
    assert_eq!(
        preview.apply_overrides(&json!({ "game": 1 }))["game"]["name"],
        "B"
    );
    directory.replace_text("b/game.toml", "B", "Bee");
    preview.wait_until(|state| state["game"]["name"] == "Bee");
}

#[test]
fn pdf_and_update_equal_the_output_of_build() {
    let directory = create_deck_game("");
    let preview = Preview::start_with_arguments(&directory, "--paper letter --port 0");
    assert!(
        preview
            .post_body("/since/build", "")
            .get_text()
            .contains("test.pdf")
    );
    directory.assert_success("build --paper letter");
    let printed = directory.read_file("output/test.pdf");
    assert!(preview.get_path("/pdf").body == printed);
    assert_eq!(
        preview.post_body("/since/build", "").parse_json()["print"],
        0
    );
    assert!(
        preview
            .get_path("/update")
            .get_text()
            .contains("Nothing has changed")
    );

    directory.replace_text("game.toml", "\"red\"", "\"lime\"");
    preview.wait_for_first_color(GREEN);
    assert_eq!(
        preview.get_path("/changes").parse_json()["changes"][0]["piece"],
        "deck/ant"
    );
    assert_eq!(
        preview
            .post_body("/since/pdf/other.pdf", "not a PDF")
            .status,
        422
    );
    let changes = preview
        .post_body("/since/pdf/my%20print.pdf", printed)
        .parse_json();
    assert_eq!(
        (&changes["since"], &changes["print"]),
        (&json!("my print.pdf"), &json!(1))
    );
    assert!(changes["removals"][0].to_string().contains("Ant"));
    directory.assert_success("build --paper letter --since output/test.pdf");
    assert!(preview.get_path("/update").body == directory.read_file("output/test-update.pdf"));
    // What is typed as a revision is never taken for a file.
    assert_eq!(
        preview
            .post_body("/since/revision", "\"output/test.pdf\"")
            .status,
        422
    );
}
