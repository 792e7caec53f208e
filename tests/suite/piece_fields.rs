//! The attributes of `piece`, and the fields whose names have a meaning of their own.

use crate::support::{MeasuredImage, RED, create_card_game, create_game, create_svg};

#[test]
fn splits_copies_only_for_the_copy_number() {
    let cases = [
        (
            "{{ piece.id if action == 'copy' }}{{ dict(copy=1).copy }}",
            1,
        ),
        ("{{ piece.copy }}", 3),
        ("{{ piece['copy'] }}", 3),
        ("{% set other = piece %}{{ other.copy }}", 3),
    ];
    for (code, expected_count) in cases {
        let body = format!(r#"<text x="9" y="20" font-size="4">{code}</text>"#);
        let directory = create_card_game("action = 'copy', count = 3", &body);
        directory.assert_success("export png");
        let images = std::fs::read_dir(directory.get_path("output/test/png/deck")).unwrap();
        assert_eq!(images.count(), expected_count, "{code}");
    }
}

#[test]
fn numbers_pieces_and_not_copies() {
    let body = r#"<text x="9" y="20" font-size="4">{{ name }}{{ piece.number }}/{{ piece.set_piece_count }};</text>"#;
    let directory = create_game(
        "[cards.deck]\nsize = ['60mm', '80mm']\nfront = 'front.svg'\ndata = 'deck.csv'\nwhere = \"name != 'D'\"",
    )
    .with_file("deck.csv", "name,count\nA,2\nB,0\nC,1\nD,1\nE,1\n")
    .with_file("front.svg", create_svg(body));
    directory.assert_success("build");
    let text = directory.extract_text();
    for expected in ["A1/3;", "C2/3;", "E3/3;"] {
        assert!(text.contains(expected), "{text}");
    }
    directory.assert_success("build --only deck/e -o only.pdf");
    let report = directory.assert_success("diff --since only.pdf --only deck/e");
    assert!(!report.contains("changed  "), "{report}");
}

#[test]
fn fills_placeholders_in_names_and_titles() {
    let directory = create_game(
        "[vars]\nage = 3\n[cards.deck]\ntitle = 'Age {{ age }}'\npieces = [\n\
           { name = 'Card {{ piece.number }} of {{ count(deck) }}' },\n\
           { name = 'Ticket {{ piece.copy }}', count = 4 },\n]\n\
         [disks.coin]\ntitle = '{{ count(deck) }} coins'",
    );
    let listing = directory.assert_success("list");
    for expected in ["Age 3", "Card 1 of 5", "Ticket 1 … Ticket 4", "5 coins"] {
        assert!(listing.contains(expected), "{listing}");
    }
    directory.assert_success("build --cover");
    let text = directory.extract_text();
    assert!(
        !listing.contains("{{") && !text.contains("{{"),
        "{listing}{text}"
    );
    directory.replace_text("game.toml", "{{ age }}", "{{ aeg }}");
    directory.assert_failure("list", &["nothing is called `aeg`", "game.toml:6"]);
}

#[test]
fn takes_paper_names_as_sizes() {
    let listing =
        create_game("[cards.aid]\nsize = 'A6'\n[cards.mat]\nsize = 'a5'").assert_success("list");
    assert!(
        listing.contains("105 × 148 mm") && listing.contains("148 × 210 mm"),
        "{listing}"
    );
}

#[test]
fn rejects_size_field_only_if_it_names_another_size() {
    let create_size_game = |first: &str, second: &str| {
        create_game(&format!(
            "[cards.deck]\npieces = [{{ name = 'A', size = {first} }}, {{ name = 'B', size = {second} }}]"
        ))
    };
    for size in ["'tarot'", "'30mm'", "['63mm', '88mm']", "'63mm x 88mm'"] {
        create_size_game("'poker'", size).assert_failure("check", &["piece-size", "deck/b"]);
    }
    for (first, second) in [("'Mini'", "'Large'"), ("3", "4"), ("'Poker'", "''")] {
        create_size_game(first, second).assert_success("check --strict");
    }
    let directory = create_size_game("'mini'", "'jumbo'");
    directory.replace_text("game.toml", "pieces", "allow = ['piece-size']\npieces");
    directory.assert_success("check --strict");
}

#[test]
fn explains_column_that_hides_the_height() {
    let directory = create_card_game(
        "Height = 12",
        r#"<rect y="70" width="60" height="10" fill="red"/>"#,
    );
    let view_box = r#"viewBox="0 0 {{ width }} {{ height }}""#;
    directory.replace_text("front.svg", r#"viewBox="0 0 60 80""#, view_box);
    let stderr = directory.assert_failure("check", &["`height` hides", "`piece_height`"]);
    assert!(!stderr.contains("art_bleed"), "{stderr}");

    // A page without a size has the piece's, whatever the fields are.
    directory.replace_text("front.svg", view_box, "");
    assert_eq!(directory.export_front().get_color_at(30.0, 75.0), RED);
}

#[test]
fn turns_landscape_front_onto_portrait_piece() {
    // A mark at the top left corner of an 80 × 60 mm page.
    let landscape = create_svg(r#"<rect x="2" y="2" width="20" height="6" fill="red"/>"#)
        .replace("60 80", "80 60");
    let cases = [
        ("rotate = 90", "", (55.0, 12.0), (5.0, 68.0)),
        ("rotate = 90", "rotate = ''", (55.0, 12.0), (5.0, 68.0)),
        ("rotate = 90", "rotate = 270", (5.0, 68.0), (55.0, 12.0)),
        ("", "rotate = -90", (5.0, 68.0), (55.0, 12.0)),
    ];
    let mut fingerprints = Vec::new();
    for (key, field, expected_front, expected_back) in cases {
        let directory = create_card_game(field, "").with_file("front.svg", &landscape);
        directory.replace_text("game.toml", "id =", &format!("{key}\nback = 'front'\nid ="));
        let front = directory.export_front();
        let back = MeasuredImage::open(
            &directory.get_path("output/test/png/deck/a.back.png"),
            300.0,
        );
        for (image, expected) in [(front, expected_front), (back, expected_back)] {
            let center = image.get_color_bounds(RED).center();
            assert!(
                center.distance(expected.into()) < 0.2,
                "{key}, {field}: {center}"
            );
        }
        let project =
            punchboard::Project::open(directory.get_path(""), &Default::default()).unwrap();
        fingerprints.push(crate::support::list_front_fingerprints(
            &project,
            "input_fingerprint",
        ));
    }
    assert_eq!(fingerprints[0], fingerprints[1]);
    assert_ne!(fingerprints[0], fingerprints[2]);
}

#[test]
fn rotated_card_keeps_its_hidden_back_and_its_text_checks() {
    let directory = create_game(
        "[cards.deck]\nback = 'back'\nhidden = true\npieces = [{ name = 'Hero' }, { name = 'Castle', rotate = 90 }]",
    );
    directory.assert_success("check --strict");
    directory.assert_success("build");
    assert!(!directory.extract_text().contains("rotate"));
    directory.replace_text("game.toml", "90", "45");
    directory.assert_failure("check", &["but is `45`", "game.toml:6"]);
    create_game("[dice.d6]\nrotate = 90").assert_failure("check", &["not of dice"]);

    let landscape = create_svg(r#"<text x="64" y="30" font-size="4">{{ name }}</text>"#)
        .replace("60 80", "80 60");
    let directory =
        create_card_game("name = 'Imp', rotate = 90", "").with_file("front.svg", landscape);
    directory.assert_success("check --strict");
    directory.replace_text("game.toml", "Imp", "Imp of the deep");
    directory.assert_failure("check", &["past-cut"]);
}

#[test]
fn gives_distinct_symbols_to_the_colors_of_a_set() {
    let body = r#"<text x="5" y="20" font-size="3">{{ piece.set }}:{{ color }}={{ color | symbol }};</text>"#;
    let keys = "size = ['60mm', '80mm']\nfront = 'front.svg'";
    // The first two are nearest to teal, and the green's next nearest symbol is taken.
    let directory = create_game(&format!(
        "[cards.a]\n{keys}\neach.color = ['#2e8b6e', '#1f6f8b', 'green', 'crimson']\n\
         [cards.b]\n{keys}\neach.color = ['#2e8b6e', 'red']"
    ))
    .with_file("front.svg", create_svg(body));
    directory.assert_success("build");
    let text = directory.extract_text();
    for expected in [
        "a:#1f6f8b=hexagon;",
        "a:green=leaf;",
        "a:#2e8b6e=drop;",
        "b:#2e8b6e=drop;",
        "a:crimson=heart;",
        "b:red=heart;",
    ] {
        assert!(text.contains(expected), "{expected}: {text}");
    }
}

#[test]
fn symbol_clash_changes_one_built_in_front_and_no_back() {
    let directory = create_game(
        "[disks.pawns]\nback = 'back'\ndefaults.back_color = '#2e8b6e'\npieces = [{ id = 'green', color = '#2e8b6e' }]",
    );
    directory.assert_success("build -o old.pdf");
    directory.replace_text("game.toml", "}]", "}, { id = 'blue', color = '#1f6f8b' }]");
    let report = directory.assert_success("diff --since old.pdf");
    assert!(report.contains("[pawns/green]: front\n"), "{report}");
}
