//! The `input_fingerprint` in a print record changes with every input of a face, and with nothing else.

use punchboard::{Options, Project};

use crate::support::{
    TestDirectory, create_card_game, create_game, create_png, create_svg, list_front_fingerprints,
};

fn get_fingerprints(directory: &TestDirectory, options: &Options) -> Vec<String> {
    let project = Project::open(directory.get_path(""), options).unwrap();
    list_front_fingerprints(&project, "input_fingerprint")
}

fn get_default_fingerprints(directory: &TestDirectory) -> Vec<String> {
    get_fingerprints(directory, &Options::default())
}

fn create_icon(color: &str) -> String {
    create_svg(&format!(r#"<rect width="60" height="80" fill="{color}"/>"#))
}

fn read_bundled_font(style: &str) -> Vec<u8> {
    std::fs::read(format!(
        "{}/fonts/SourceSans3-{style}.ttf",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

#[test]
fn changes_with_every_input() {
    let body = r#"{% if false %}{% set cost = 0 %}{% endif %}<image width="9" height="9" href="art/outer.svg"/>
        <text x="9" y="30" font-size="3" font-family="Source Sans 3">{{ name | rich }} {{ cost }} {{ piece[key] }}</text>"#;
    let directory = create_card_game(
        r#"name = "A @ :coin:", cost = 1, key = "count", count = 1"#,
        body,
    )
    .with_file(
        "art/outer.svg",
        create_svg(r#"<image width="9" height="9" href="inner.png"/>"#),
    )
    .with_file("art/inner.png", create_png(99, 99, |_, _| [0, 0, 0, 255]));
    let edits: [&dyn Fn(); 13] = [
        &|| directory.replace_text("game.toml", "A @", "B @"),
        &|| directory.replace_text("game.toml", "cost = 1", "cost = 2"),
        &|| directory.replace_text("game.toml", "count = 1", "count = 2"),
        &|| directory.replace_text("front.svg", "y=\"30\"", "y=\"31\""),
        &|| directory.replace_text("art/outer.svg", "width=\"9\"", "width=\"8\""),
        &|| directory.write_file("art/inner.png", create_png(99, 99, |_, _| [9, 0, 0, 255])),
        &|| directory.write_file("icons/coin.svg", create_icon("red")),
        &|| directory.write_file("icons/coin.svg", create_icon("blue")),
        &|| {
            directory.replace_text(
                "game.toml",
                "[cards.deck]",
                "[icons]\n\"@\" = \"star\"\n[cards.deck]",
            )
        },
        &|| directory.replace_text("game.toml", "\"star\"", "\"heart\""),
        &|| directory.write_file("fonts/own.ttf", read_bundled_font("Bold")),
        &|| directory.replace_text("game.toml", "[cards.deck]", "[cards.deck]\nbleed = \"1mm\""),
        &|| {
            directory.replace_text(
                "game.toml",
                "[cards.deck]",
                "[cards.deck]\ncorner = \"1mm\"",
            )
        },
    ];
    let mut seen = get_default_fingerprints(&directory);
    for (index, apply_edit) in edits.iter().enumerate() {
        apply_edit();
        let fingerprint = get_default_fingerprints(&directory).remove(0);
        assert!(!seen.contains(&fingerprint), "edit {index}");
        seen.push(fingerprint);
    }
    let low_ink = Options {
        low_ink: true,
        ..Options::default()
    };
    assert!(!seen.contains(&get_fingerprints(&directory, &low_ink)[0]));
}

#[test]
fn ignores_directory_row_order_counts_and_unused_files() {
    let manifest = "[cards.deck]\ndata = \"deck.csv\"\n";
    let first =
        create_game(manifest).with_file("deck.csv", "name,icon,count\nA,coin,1\nB,star,1\n");
    let second = create_game(manifest)
        .with_file(
            "deck.csv",
            "name,icon,count,_note\nB,star,3,x\nA,coin,2,y\n",
        )
        .with_file("icons/unused.svg", create_icon("red"));
    let mut expected = get_default_fingerprints(&first);
    assert_ne!(expected[0], expected[1]);
    expected.reverse();
    assert_eq!(get_default_fingerprints(&second), expected);
    assert_eq!(
        get_fingerprints(
            &second,
            &Options {
                draft: true,
                ..Options::default()
            }
        ),
        expected
    );
}

#[test]
fn covers_other_sets_and_net_panels() {
    let sets = "[cards.deck]\nsize = [\"60mm\", \"80mm\"]\nfront = \"front.svg\"\npieces = [{ name = \"A\" }]\n\
        [standees.heroes]\npieces = [{ name = \"Knight\", count = 2 }]\n";
    let directory = create_game(sets).with_file(
        "front.svg",
        create_svg(r#"<text x="9" y="30">{{ count(heroes) }}</text>"#),
    );
    let original = get_default_fingerprints(&directory);
    directory.replace_text("game.toml", "count = 2", "count = 3");
    let recounted = get_default_fingerprints(&directory);
    assert_ne!(recounted[0], original[0]);
    assert_eq!(recounted[1], original[1]);
    directory.replace_text("game.toml", "Knight", "Rogue");
    assert_ne!(get_default_fingerprints(&directory)[1], original[1]);
}

#[test]
fn covers_the_source_row_only_where_a_template_reads_it() {
    let directory = create_game(
        "[cards.deck]\nsize = [\"60mm\", \"80mm\"]\nfront = \"front.svg\"\ndata = \"deck.csv\"\n",
    )
    .with_file("deck.csv", "name\nA\n")
    .with_file(
        "front.svg",
        create_svg(
            r#"<text x="9" y="30" font-size="4">{{ name }} {{ piece.source }} {{ piece.row }}</text>"#,
        ),
    );
    let original = get_default_fingerprints(&directory).remove(0);
    directory.write_file("deck.csv", "name\nB\nA\n");
    assert_ne!(get_default_fingerprints(&directory)[1], original);
    directory.assert_success("build");
    assert!(
        directory.extract_text().contains("A deck 3"),
        "{}",
        directory.extract_text()
    );
}

/// Users' PDFs store these values. If one changes, their unchanged pieces may be ordered for reprint.
#[test]
fn keeps_its_released_values() {
    let sets = r#"[icons]
"@" = "star"
[cards.custom]
size = ["60mm", "80mm"]
front = "front.svg"
pieces = [{ name = "Scout @", cost = 1.5, flying = "No", tags = ["a", 2] }]
[cards.built_in]
pieces = [{ name = "Scout", cost = 2, text = "Gain :coin:", attack = 3 }]
[disks.coins]
pieces = [{ value = 5 }]
[standees.heroes]
pieces = [{ name = "Knight" }]
"#;
    let body = r#"<image width="9" height="9" href="art/square.svg"/><path d="{{ outline }}" fill="none"/>
<text x="9" y="30" font-size="3" font-family="SourceSans3-Bold">{{ name | rich }} {{ cost }} {{ flying }} {{ tags }}</text>"#;
    let directory = create_game(sets)
        .with_file("front.svg", create_svg(body))
        .with_file("art/square.svg", create_icon("red"))
        .with_file("fonts/own.ttf", read_bundled_font("Bold"));
    let actual = get_default_fingerprints(&directory);
    assert_eq!(
        actual,
        [
            "5b45ed8b00b87e21",
            "72cce8c7f577d822",
            "99018f690751eaa8",
            "bb17d597de36fc20"
        ]
    );
}
