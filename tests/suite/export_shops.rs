//! `export tgc` and `export mpc`.

use crate::export::{list_exported_files, open_exported_image};
use crate::support::{BLUE, RED, TestDirectory, WHITE, create_game};

/// A set called `deck`, red all over with a blue square of 10 mm in the top left corner of each side.
fn create_marked_game(table: &str, width: f64, height: f64, extra_keys: &str) -> TestDirectory {
    let art = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}">
<rect width="100%" height="100%" fill="red"/><rect x="10" y="10" width="10" height="10" fill="blue"/></svg>"#
    );
    create_game(&format!(
        "[{table}.deck]\nsize = [\"{width}mm\", \"{height}mm\"]\nfront = \"art.svg\"\nid = \"a\"\n{extra_keys}"
    ))
    .with_file("art.svg", art)
}

#[test]
fn centers_card_unscaled_on_shop_canvas() {
    for (shop, name, (width, height), canvas) in [
        ("tgc", "a[face,1]", (63.5, 88.9), (825, 1125)),
        ("tgc", "a[face,1]", (56.0, 87.0), (750, 1125)),
        ("mpc", "a.front", (63.5, 88.9), (822, 1122)),
        ("mpc", "a.front", (63.0, 88.0), (816, 1110)),
    ] {
        let directory = create_marked_game("cards", width, height, "");
        directory.assert_success(&format!("export {shop}"));
        let name = format!("{shop}/deck/{name}.png");
        assert!(
            !image::open(directory.get_path(&format!("output/test/{name}")))
                .unwrap()
                .color()
                .has_alpha()
        );
        let front = open_exported_image(&directory, &name, 300.0);
        assert_eq!(front.pixels.dimensions(), canvas);
        assert!(front.find_color_regions(WHITE).is_empty() && front.get_color_at(0.0, 0.0) == RED);
        let mark = front.get_color_bounds(BLUE);
        let canvas_size = front.get_size();
        let expected = [
            (canvas_size.width - width) / 2.0 + 10.0,
            (canvas_size.height - height) / 2.0 + 10.0,
            10.0,
            10.0,
        ];
        let actual = [mark.x0, mark.y0, mark.width(), mark.height()];
        assert!(
            actual
                .iter()
                .zip(expected)
                .all(|(actual, expected)| (actual - expected).abs() < 0.1),
            "{mark:?}"
        );
    }
}

#[test]
fn rotates_landscape_front_and_back_in_opposite_directions() {
    let directory = create_marked_game("cards", 88.9, 63.5, "back = \"front\"");
    directory.assert_success("export mpc");
    let [front, back] = ["front", "back"]
        .map(|side| open_exported_image(&directory, &format!("mpc/deck/a.{side}.png"), 300.0));
    assert_eq!(front.pixels.dimensions(), (822, 1122));
    let center = front.get_size().to_rect().center();
    let front = front.get_color_bounds(BLUE).center() - center;
    let back = back.get_color_bounds(BLUE).center() - center;
    assert!(
        front.x > 0.0 && front.y < 0.0 && (front + back).length() < 0.1,
        "{front:?} {back:?}"
    );
}

#[test]
fn selects_product_by_kind_and_shape() {
    let directory = create_game(
        r#"[cards.deck]
size = "small-square"
pieces = [{ name = "=Ace", count = 3 }, { name = "King" }]
[tiles.land]
size = "small-square"
[tiles.hexes]
shape = "hex"
size = "44mm"
[disks.coins]
count = 20
[boards.map]
size = "4in"
[supplies.cubes]"#,
    );
    assert!(
        directory
            .assert_success("export tgc")
            .contains("deck: 4 × Small Square Deck")
    );
    let order = String::from_utf8(directory.read_file("output/test/tgc/order.csv")).unwrap();
    let rows: Vec<_> = order
        .lines()
        .skip(1)
        .map(|row| row.split(",\"").next().unwrap())
        .collect();
    let expected = [
        "deck,Small Square Deck,ace,3",
        "deck,Small Square Deck,king,1",
        "land,Medium Square Tile,land,1",
        "hexes,Small Hex Tile,hexes,1",
        "coins,Large Circle Chit,coins,20",
        "map,Small Square Board,map,1",
    ];
    assert_eq!(rows, expected);
    let mut listed: Vec<_> = order
        .split('"')
        .skip(1)
        .step_by(2)
        .chain(["order.csv"])
        .collect();
    listed.sort_unstable();
    assert_eq!(list_exported_files(&directory, "tgc"), listed);
    assert_eq!(
        open_exported_image(&directory, "tgc/hexes/hexes[back].png", 300.0)
            .pixels
            .dimensions(),
        (675, 600)
    );
}

#[test]
fn replaces_file_when_count_in_its_name_changes() {
    let directory = create_marked_game("cards", 31.75, 44.45, "count = 2");
    directory.assert_success("export tgc");
    directory.replace_text("game.toml", "count = 2", "count = 5");
    directory.assert_success("export tgc --only deck");
    assert_eq!(
        list_exported_files(&directory, "tgc"),
        ["deck/a[back].png", "deck/a[face,5].png", "order.csv"]
    );
}

#[test]
fn unsupported_size_error_lists_nearest_products() {
    let directory =
        create_game("[cards.deck]\nsize = \"euro\"\n[cards.aids]\n[dice.die]\n[disks.coins]");
    let parts = [
        "game.toml:4",
        "59 × 92 mm",
        "Bridge (57.15 × 88.9 mm)",
        "\"57.15mm\"",
        "`die`",
        "`coins`",
        "--only aids",
    ];
    directory.assert_failure("export mpc", &parts);
    assert!(!directory.get_path("output").exists());
    directory.assert_success("export mpc --only aids");
    directory.replace_text(
        "game.toml",
        "[disks.coins]",
        "[disks.coins]\nsize = \"20mm\"",
    );
    directory.assert_failure(
        "export tgc --only coins",
        &["the nearest are Medium Circle Chit"],
    );
}

#[test]
fn reports_text_outside_shop_safe_zone() {
    let directory = create_marked_game(
        "cards",
        63.5,
        88.9,
        "safe = \"1mm\"\npieces = [{ name = \"Edge\" }]",
    );
    directory.replace_text(
        "art.svg",
        "</svg>",
        r#"<text x="1.5" y="40" font-size="4">{{ name }}</text></svg>"#,
    );
    assert_eq!(directory.run_command("export png --dpi 10").stderr, "");
    let output = directory.run_command("export tgc");
    assert!(
        output.status == Some(0) && output.stderr.contains("safe zone of The Game Crafter"),
        "{}",
        output.stderr
    );
    assert!(output.stderr.contains("art.svg:2"), "{}", output.stderr);
    directory.replace_text("art.svg", "x=\"1.5\"", "x=\"4\"");
    assert_eq!(directory.run_command("export tgc").stderr, "");
}
