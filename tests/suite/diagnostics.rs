//! Snapshots of the human-readable diagnostic of each code, each from a minimal broken game.
//!
//! Codes that depend on installed fonts or on the network have no case.

use crate::support::{TestDirectory, create_card_game, create_game, create_png, create_svg};

/// Compares the standard error of a command with `snapshots/<code>.snap`.
#[track_caller]
fn assert_diagnostic_snapshot(code: &str, directory: &TestDirectory, arguments: &str) {
    let stderr = directory.run_command(arguments).stderr;
    // Accepting every snapshot must not hide a case that has stopped producing its code.
    assert!(
        stderr.contains(&format!("[{code}]")),
        "expected `{code}` from `{arguments}`:\n{stderr}"
    );
    assert_output_snapshot(code, arguments, &stderr);
}

#[track_caller]
fn assert_output_snapshot(code: &str, arguments: &str, output: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.set_description(format!("punchboard {arguments}"));
    settings.bind(|| insta::assert_snapshot!(code, output));
}

/// Defines a test for each `name: directory => arguments`. The code is the name, with hyphens.
macro_rules! snapshot_tests {
    ($($(#[$attribute:meta])* $name:ident: $directory:expr => $arguments:literal;)*) => {$(
        #[test]
        $(#[$attribute])*
        fn $name() {
            assert_diagnostic_snapshot(&stringify!($name).replace('_', "-"), &$directory, $arguments);
        }
    )*};
}

fn create_csv_game(csv: impl AsRef<[u8]>) -> TestDirectory {
    create_game("[cards.deck]\ndata = \"deck.csv\"\n").with_file("deck.csv", csv)
}

/// A game of two dice and a rulebook whose list of components is `list`.
fn create_rulebook_game(list: &str) -> TestDirectory {
    create_game("[supplies.dice]\ncount = 2\n[rulebook]\nfile = \"rules.md\"\n")
        .with_file("rules.md", format!("# Components\n\n{list}\n"))
}

/// A card that shows the image at `path`, beside a file `art.png` of 8 × 8 pixels.
fn create_image_card(path: &str) -> TestDirectory {
    create_card_game(
        &format!("art = \"{path}\""),
        r#"<image width="40" height="40" href="{{ art }}"/>"#,
    )
    .with_file("art.png", create_png(8, 8, |_, _| [0, 0, 255, 255]))
}

/// A card that shows `text` on one line that starts at `x`.
fn create_text_card(text: &str, x: u32) -> TestDirectory {
    let body = format!(r#"<text x="{x}" y="20" font-size="5">{{{{ text | rich }}}}</text>"#);
    create_card_game(&format!("text = \"{text}\""), &body)
}

/// Returns the default font with the `fsType` that forbids embedding.
fn create_restricted_font() -> Vec<u8> {
    let mut bytes = include_bytes!("../../fonts/SourceSans3-Regular.ttf").to_vec();
    let font = skrifa::FontRef::new(&bytes).unwrap();
    let os2_record = font
        .table_directory()
        .table_records()
        .iter()
        .find(|record| record.tag() == "OS/2")
        .unwrap();
    let fs_type_offset = os2_record.offset() as usize + 8;
    bytes[fs_type_offset..][..2].copy_from_slice(&2_u16.to_be_bytes());
    bytes
}

const OVERFLOWING_TEMPLATE: &str = r#"
<rect id="box" x="5" y="5" width="8" height="2" fill="none"/>
<text font-size="4" style="shape-inside:url(#box)">{{ text }}</text>
"#;

const MISSPELT_VALUE_SETS: &str = r#"[cards.deck]
pieces = [{ name = "Scout" }]
[[rules]]
check = "count(deck, name='Scuot') == 0"
"#;

const REVEALING_BACK_SETS: &str = r#"[cards.deck]
back = "back"
hidden = true
pieces = [{ name = "A", count = 2 }, { name = "B", back_color = "red" }]
"#;

// Fatal errors.
snapshot_tests! {
    usage: create_game("[cards.deck]\n") => "build --only dekc";
    manifest: create_game("[cards.deck]\nsize = \"63 furlongs\"\n") => "check";
    unknown_key: create_game("[cards.deck]\nblead = \"3mm\"\n") => "check";
    missing_file: create_game("[cards.deck]\ndata = \"deck.csv\"\n") => "check";
    outside_root: TestDirectory::new()
        .with_file("game/game.toml", "[game]\nname = \"Test\"\n[cards.deck]\ndata = \"../deck.csv\"\n")
        .with_file("deck.csv", "name\nScout\n") => "check game --root game";
    limit: create_game("[cards.deck]\ncount = 100001\n") => "check";
    // The message quotes the operating system's error.
    #[cfg(unix)]
    write: create_game("[cards.deck]\n").with_file("output", "") => "build";
    since: create_game("[cards.deck]\n").with_file("old.pdf", "not a PDF") => "build --since old.pdf";
    data: create_csv_game("name,cost\n\"Scout,1\nGuard,2\n") => "check";
    linked_sheet: create_game("[cards.deck]\ndata = \"https://docs.google.com/spreadsheets/d/ID/edit#gid=0\"\n") => "check --offline";
    quantity: create_csv_game("name,count\nScout,1.5\n") => "check";
    expression: create_game("[cards.deck]\ntotal = \"1 +\"\n") => "check";
    unknown_name: create_card_game("name = \"Scout\"", r#"<text x="9" y="20">{{ nmae }}</text>"#) => "check";
    clashing_id: create_game("[cards.deck]\npieces = [{ id = \"A 1\" }, { id = \"a-1\" }]\n") => "check";
    board: create_game("[boards.map]\ngrid = { columns = 2, rows = 2 }\nlinks = [{ path = [\"A1\", \"C9\"] }]\n") => "check";
    template: create_card_game("", "<g>") => "check";
    too_big: create_game("[cards.deck]\nsize = [\"300mm\", \"400mm\"]\n") => "build";
    no_product: create_game("[cards.deck]\nsize = [\"150mm\", \"33mm\"]\n") => "export tgc";
}

// Errors that `allow` and `--draft` can suppress.
snapshot_tests! {
    total: create_game("[cards.deck]\ntotal = 4\npieces = [{ name = \"Scout\", count = 3 }]\n") => "check";
    piece_size: create_csv_game("name,size\nScout,\nKing,tarot\n") => "check";
    rule: create_game("players = \"2-3\"\n[cards.deck]\ncount = 4\n[[rules]]\ncheck = \"count(deck) % players == 0\"\n") => "check";
    hidden_back: create_game(REVEALING_BACK_SETS) => "check";
    rulebook_count: create_rulebook_game("- 3 dice") => "check";
    path_case: create_image_card("Art.png") => "check";
    proportions: create_game("[disks.coins]\nfront = \"front.svg\"\n").with_file("front.svg", create_svg("")) => "check";
    off_page: create_card_game("", r#"<rect x="90" width="60" height="80"/>"#) => "check";
    invalid_svg: create_card_game("", r#"<rect width="9" height="9" fill="bleu"/>"#) => "check";
    missing_picture: create_image_card("atr.png") => "check";
    unknown_icon: create_text_card("Gain 1 :coni:", 9) => "check";
    missing_font: create_card_game("", r#"<text x="9" y="20" font-family="Source Snas 3">A</text>"#) => "check";
    font_fallback: create_card_game("", r#"<text x="9" y="20" font-family="Source Snas 3, sans-serif">A</text>"#) => "check";
    hyphenation: create_card_game("", r#"<text x="9" y="20" font-size="4" xml:lang="sw" style="inline-size:40;hyphens:auto">Kadi mbili</text>"#) => "check";
    font_embedding: create_card_game("", r#"<text x="9" y="20" font-family="Source Sans 3">A</text>"#)
        .with_file("fonts/restricted.ttf", create_restricted_font()) => "check";
    missing_glyph: create_text_card("\\U0003FFFD", 9) => "check";
    overflow: create_card_game("text = \"Far too many words for this box\"", OVERFLOWING_TEMPLATE) => "check";
    past_cut: create_text_card("Scout", 55) => "check";
    foreign_placeholder: create_csv_game("name,text\nScout,Gain {{ gold }}\n") => "check";
}

// Warnings and notes.
snapshot_tests! {
    encoding: create_csv_game(b"name\nCaf\xe9 cr\xe8me\n") => "check";
    rulebook_claim: create_rulebook_game("- 2 dice\n- 3 sand timers") => "check";
    rulebook_omission: create_rulebook_game("- 1 rulebook") => "check";
    safe_zone: create_text_card("Scout", 1) => "check";
    low_resolution: create_image_card("art.png") => "check";
    unknown_value: create_game(MISSPELT_VALUE_SETS) => "check";
    unused_var: create_game("[vars]\nhand_size = 5\n[cards.deck]\n") => "check";
    unused_back_field: create_csv_game("Name,Back Name\nHut,Manor\n") => "check";
    empty_set: create_game("[cards.deck]\n[cards.spare]\ncount = 0\n") => "check";
}

/// This note is one line of the summary on standard output, without its code.
#[test]
fn skipped_rows() {
    let stdout = create_csv_game("name,count\nScout,2\nGuard,3\nTotal,5\n").assert_success("check");
    assert!(stdout.contains("row 4"), "{stdout}");
    assert_output_snapshot("skipped-rows", "check", &stdout);
}
