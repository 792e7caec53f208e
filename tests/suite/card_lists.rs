//! Card lists as designers keep them, from `new --from` or a manifest to the printed deck.

use crate::support::{
    BLACK, BLUE, RED, TestDirectory, create_card_game, create_game, create_png, render_pdf,
};

/// A copy of a directory of `tests/fixtures/lists`.
fn copy_case(name: &str) -> TestDirectory {
    TestDirectory::from_fixture(&format!("lists/{name}"))
}

/// Imports `case/file` as the game `test`, and returns the directory and all that `new` printed.
#[track_caller]
fn import_case(path: &str) -> (TestDirectory, String) {
    let (case, file_name) = path.split_once('/').unwrap();
    let directory = copy_case(case);
    let output = directory.run_command(&format!("new test --from {file_name}"));
    assert_eq!(output.status, Some(0), "{path}: {}", output.stderr);
    (directory, output.stdout + &output.stderr)
}

/// Each set's pieces as `2 Owl, 3 Fox`, with `;` between sets.
#[track_caller]
fn list_pieces(directory: &TestDirectory, game_path: &str, key: &str) -> String {
    let listing: serde_json::Value =
        serde_json::from_str(&directory.assert_success(&format!("list {game_path} --format json")))
            .unwrap();
    let format_set = |set: &serde_json::Value| {
        let pieces = set["pieces"].as_array().unwrap().iter();
        pieces
            .map(|piece| format!("{} {}", piece["count"], piece[key].as_str().unwrap()))
            .collect::<Vec<_>>()
            .join(", ")
    };
    listing["sets"]
        .as_array()
        .unwrap()
        .iter()
        .map(format_set)
        .collect::<Vec<_>>()
        .join("; ")
}

#[test]
fn imports_the_right_pieces_and_reports_each_choice() {
    let owl_and_fox = "2 Owl, 3 Fox";
    for (path, expected, message) in [
        (
            "row-taken-as-header/name-title.csv",
            "1 Kettle, 1 Anchor, 1 Badge, 1 Ladder",
            "took row 1",
        ),
        (
            "row-taken-as-header/book.csv",
            "1 Kettle, 1 Book, 1 Ladder",
            "",
        ),
        (
            "no-header/cards.csv",
            "2 Owl, 3 Fox, 1 Hare",
            "header_row = 0",
        ),
        (
            "title-as-header/cards.csv",
            "1 Lanterns, 1 Noodles",
            "header_row = 2",
        ),
        ("total-not-last/note.csv", owl_and_fox, "(below the totals)"),
        (
            "total-not-last/average.csv",
            "2 Owl, 4 Fox",
            "rows 4–5 (totals)",
        ),
        ("total-not-last/on-top.csv", owl_and_fox, "row 2 “Total”"),
        (
            "subtotals/cards.csv",
            "2 Owl, 1 Wren, 3 Fox, 1 Hare",
            "rows 4 and 7",
        ),
        ("total-other-words/deck-size.csv", owl_and_fox, "Deck size"),
        ("total-other-words/totaal.csv", "2 Uil, 3 Vos", "Totaal"),
        ("total-unlabelled/count-first.csv", owl_and_fox, "row 4"),
        (
            "total-unlabelled/stale.csv",
            "2 Owl, 3 Fox, 4 Hare",
            "footer_row_count = 1",
        ),
        (
            "last-card-dropped/sum.csv",
            "1 Product, 1 Difference, 2 Sum",
            "footer_row_count = 0",
        ),
        (
            "last-card-dropped/total.csv",
            "2 Partial, 2 Annular, 4 Total",
            "footer_row_count = 0",
        ),
        (
            "quantity-headers/amount.csv",
            owl_and_fox,
            "count = \"amount\"",
        ),
        ("quantity-headers/anzahl.csv", owl_and_fox, ""),
        ("quantity-headers/card-count.csv", owl_and_fox, ""),
        ("quantity-headers/number-of-copies.csv", owl_and_fox, ""),
        ("stray-cells/side-note.csv", owl_and_fox, "D2"),
        ("stray-cells/trailing-commas.csv", "1 Owl, 1 Fox", ""),
        (
            "section-headings/cards.csv",
            "2 Owl, 1 Wren, 3 Fox",
            "section heading",
        ),
        ("empty-rows/checkboxes.csv", owl_and_fox, "not filled in"),
        ("empty-rows/numbered.csv", "1 Owl, 1 Fox", "not filled in"),
        ("units-row/cards.csv", "1 Owl, 1 Fox", "units"),
        (
            "no-name-column/text-only.csv",
            "2 move-twice, 3 miss-a-turn",
            "",
        ),
        ("no-name-column/numbered.csv", "1 Owl, 1 Fox", "animal"),
        (
            "symbol-ids/symbols.csv",
            "1 Add, 1 Take away, 1 Multiply",
            "",
        ),
        ("symbol-ids/signs.csv", "1 Boon, 1 Bane", ""),
        (
            "xlsx-rows-set-aside/hidden.xlsx",
            "2 Owl, 1 Hare",
            "hidden_rows = \"skip\"",
        ),
        (
            "xlsx-rows-set-aside/struck.xlsx",
            "2 Owl, 1 Hare",
            "hidden_rows = \"skip\"",
        ),
        ("xlsx-zero-shown-blank/cards.xlsx", "2 Owl, 1 Hare", ""),
        ("xlsx-merged-rows/cards.xlsx", "2 Ferry, 1 Bridge", "merged"),
        (
            "xlsx-read-me-tab/cards.xlsx",
            "2 Owl, 3 Fox, 1 Hare",
            "Left out the tab",
        ),
        (
            "xlsx-several-tabs/cards.xlsx",
            "2 Owl, 3 Fox, 1 Hare; 2 Fog, 1 Hail",
            "",
        ),
        ("old-excel/cards.xls", owl_and_fox, "save it as XLSX"),
    ] {
        let (directory, output) = import_case(path);
        assert_eq!(list_pieces(&directory, "test", "name"), expected, "{path}");
        assert!(output.contains(message), "{path}: {output}");
    }
}

#[test]
fn prints_the_text_of_imported_lists() {
    for (path, expected, unexpected) in [
        (
            "no-header/prompts.txt",
            &["Hum a tune.", "Swap seats"][..],
            "deck",
        ),
        ("no-name-column/text-only.csv", &["Move twice."], "deck"),
        (
            "repeated-headers/cards.csv",
            &["Boil", "Tea", "Climb", "Rung"],
            "avoid_2",
        ),
        ("notes-only-text/cards.csv", &["Look at a card."], "Notes"),
        ("german-art/karten.csv", &["Vogel", "Raubtier"], "Art"),
        ("quantity-headers/amount.csv", &["Owl"], "Amount"),
        ("quantity-headers/anzahl.csv", &["Owl"], "Anzahl"),
        (
            "html-tags/cards.csv",
            &["Night: look at a card. Who goes there?"],
            "<",
        ),
        ("foreign-braces/cards.csv", &["{{ images/x.png }}"], "•"),
        ("minus-lines/cards.csv", &["+ 2 Speed - 1 Health"], "•"),
        ("censored-words/cards.csv", &["Say f**k and s**t."], "fk"),
        (
            "xlsx-merged-rows/cards.xlsx",
            &["Cross the river. Then draw a card."],
            "Qty",
        ),
    ] {
        let (directory, _) = import_case(path);
        // The margin of a sheet names each set.
        directory.replace_text(
            "test/game.toml",
            "[cards.deck]",
            "[cards.deck]\ntitle = \"deck\"",
        );
        directory.assert_success("build test");
        let text = directory.extract_text();
        assert!(
            expected.iter().all(|part| text.contains(part)),
            "{path}: {text}"
        );
        assert!(
            text.matches(unexpected).count() <= usize::from(unexpected == "deck"),
            "{path}: {text}"
        );
    }
}

#[test]
fn prints_images_from_paths_and_from_workbooks() {
    for path in [
        "xlsx-pictures/over-cells.xlsx",
        "xlsx-pictures/in-cells.xlsx",
    ] {
        let (directory, _) = import_case(path);
        directory.assert_success("build test");
        let page = &render_pdf(directory.read_file("output/test.pdf"), 20.0)[0];
        assert!(
            page.get_color_bounds(RED).center().x < page.get_color_bounds(BLUE).center().x,
            "{path}"
        );
    }
    for list in [
        "Name,Portrait\nOwl,pictures/owl.png",
        "Name,Image\nOwl,owl.png",
        "Name,Art\nOwl,owl",
    ] {
        let directory = TestDirectory::new().with_file("a.csv", list).with_file(
            "pictures/owl.png",
            create_png(400, 400, |_, _| [0, 255, 0, 255]),
        );
        directory.assert_success("new test --from a.csv");
        directory.assert_success("build test");
        assert!(
            directory.extract_images().len() == 1 && !directory.extract_text().contains("owl"),
            "{list}"
        );
    }
}

#[test]
fn prints_bold_runs_only_in_rich_text() {
    let measure_width = |placeholder: &str| {
        let directory = create_card_game(
            "",
            &format!(r#"<text x="5" y="20" font-size="4">{{{{ {placeholder} }}}}</text>"#),
        );
        directory.replace_text(
            "game.toml",
            "pieces = [{  }]",
            "data = \"cards.xlsx\"\nwhere = \"piece.row == 2\"",
        );
        directory.write_file(
            "cards.xlsx",
            copy_case("xlsx-bold-run").read_file("cards.xlsx"),
        );
        directory.export_front().get_color_bounds(BLACK).width()
    };
    let plain_width = measure_width("text");
    assert!(measure_width("text | rich") > plain_width + 0.3);
    assert_eq!(
        measure_width("(text ~ '') | rich"),
        measure_width("text | replace('Night:', '**Night:**') | list | join | rich")
    );
}

#[test]
fn evaluates_cells_as_the_spreadsheet_means_them() {
    for (case, key, expected) in [
        ("xlsx-thousands", "name", "1 Castle"),
        ("ods-boolean", "name", "1 Owl"),
        (
            "letter-case",
            "name",
            "2 Pit, 3 Snare, 1 Rope; 5 markers; 2 Pit, 3 Snare",
        ),
        ("numeric-tests", "id", "1 true true true true true"),
        (
            "tsv-quotes",
            "name",
            "1 Kite, 1 Ferry, 1 Mule, 1 Lamp, 1 Rope",
        ),
        ("tsv-line-break", "name", "1 Ferry, 1 Mule"),
        (
            "xlsx-general-format",
            "id",
            "1 r0 prints [+3], 1 r1 prints [$3], 1 r2 prints [Level 3], 1 r3 prints [3 VP], 1 r4 prints [$3 each]",
        ),
    ] {
        assert_eq!(list_pieces(&copy_case(case), ".", key), expected, "{case}");
    }
    for (case, text, count) in [
        ("number-order", "1.50 2 +3 10", 1),
        ("field-order", "Score 3 points.", 2),
    ] {
        let directory = copy_case(case);
        directory.replace_text("game.toml", "\"Case\"", "\"Test\"");
        directory.assert_success("build");
        assert_eq!(
            directory.extract_text().matches(text).count(),
            count,
            "{case}"
        );
    }
    let directory = create_card_game(
        r#"w = "7,5""#,
        r#"<rect x="5" y="9" width="{{ w }}" height="5"/>"#,
    );
    assert!((directory.export_front().get_color_bounds(BLACK).width() - 7.5).abs() < 0.1);
}

#[test]
fn names_the_row_the_cause_and_the_key_of_each_ambiguity() {
    for (path, parts) in [
        (
            "no-header/cards.csv",
            &["row 1 of `cards.csv`", "header_row = 0"][..],
        ),
        (
            "last-card-dropped/sum.csv",
            &["row 4", "totals", "footer_row_count = 1"],
        ),
        (
            "quantity-headers/amount.csv",
            &["`Amount`", "count = \"amount\""],
        ),
        (
            "xlsx-rows-set-aside/struck.xlsx",
            &["row 3", "tab `Cards`", "struck through", "hidden_rows"],
        ),
        (
            "count-like-a-range/cards.csv",
            &["`1-1` under `Qty`", "`4-2` under `Qty`"],
        ),
        (
            "foreign-braces/cards.csv",
            &["foreign-placeholder", "[icons]"],
        ),
        (
            "xlsx-uncalculated/xw.xlsx",
            &["cell C3", "tab `Sheet1`", "without its result"],
        ),
    ] {
        let (case, file_name) = path.split_once('/').unwrap();
        copy_case(case)
            .with_file(
                "game.toml",
                format!("game.name = 'T'\ncards.deck.data = '{file_name}'"),
            )
            .assert_failure("build", parts);
    }
    let directory = copy_case("thousands");
    directory.assert_failure("list", &["row 3 of `unquoted.csv`", "the comma in `1,000`"]);
    directory.write_file(
        "game.toml",
        "game.name = 'T'\n[cards.deck]\ndata = 'point.csv'\nwhere = 'cost > 5'",
    );
    assert_eq!(list_pieces(&directory, ".", "name"), "1 Mill, 1 Castle");
}

#[test]
fn names_the_tab_and_cell_of_an_error_in_an_expression() {
    let directory = copy_case("xlsx-several-tabs").with_file(
        "game.toml",
        "game.name = 'T'\n[cards.a]\ndata = 'cards.xlsx'\nsheet = 'Weather'\ncount = 'name + 1'",
    );
    directory.assert_failure("check", &["in tab `Weather`, at A2:B2"]);
}

#[test]
fn never_reports_a_row_that_where_drops() {
    let directory =
        create_game("[cards.deck]\ndata = 'a.csv'\nwhere = \"name not in ['Total', 'Elk']\"");
    directory.write_file("a.csv", "Zoo\nName,Qty\nOwl,2\nElk,some\nFox,3\nTotal,6");
    assert!(
        directory
            .assert_success("build")
            .contains("Note: in `a.csv`, skipped row 1 “Zoo” (above the header).\n")
    );
    let listing: serde_json::Value =
        serde_json::from_str(&directory.assert_success("list --rows --format json")).unwrap();
    let rows = listing["files"][0]["tabs"][0]["rows"]
        .as_array()
        .unwrap()
        .iter();
    let classifications: Vec<_> = rows
        .map(|row| row["classification"].as_str().unwrap())
        .collect();
    assert_eq!(
        classifications,
        ["skipped", "header", "piece", "skipped", "piece", "skipped"]
    );
}

#[test]
fn joins_several_tabs_and_files_into_one_set() {
    let directory = copy_case("xlsx-several-tabs").with_file("promo.csv", "Anzahl;Name\n4;Elch");
    let write_manifest = |keys: &str| {
        let id = "id = '{{ piece.source }} {{ piece.row }}'";
        directory.write_file(
            "game.toml",
            format!(
                "game.name = 'T'\n[cards.deck]\ndata = ['cards.xlsx', 'promo.csv']\n{id}\n{keys}"
            ),
        );
    };
    write_manifest("sheet = '*'");
    assert_eq!(
        list_pieces(&directory, ".", "id"),
        "2 Animals 2, 3 Animals 3, 1 Animals 4, 2 Weather 2, 1 Weather 3, 4 promo 2"
    );
    write_manifest("");
    assert!(
        directory.assert_success("check").contains("not `Weather`")
            && directory
                .assert_success("list --rows")
                .contains("skipped    Weather")
    );
    write_manifest("sheet = ['Animals', 'Wether']");
    directory.assert_failure("check", &["no tab `Wether`", "did you mean `Weather`?"]);
}

#[test]
fn names_each_guessed_encoding_and_never_prints_a_doubtful_one() {
    for file_name in ["mac-roman.csv", "windows-1250.csv", "stray-byte.csv"] {
        let (_, output) = import_case(&format!("encodings/{file_name}"));
        assert!(
            output.contains("decoded as windows-125") && output.contains("encoding = "),
            "{output}"
        );
    }
    let directory = create_game("[cards.deck]\ndata = 'a.csv'").with_file(
        "a.csv",
        b"Name,Text\nBank error,Collect \xa3200 from the bank.",
    );
    let output = directory.run_command("build");
    assert!(
        output.stderr.contains("`£200`") && output.stderr.contains("`encoding = \"windows-1252\"`"),
        "{}",
        output.stderr
    );
    directory.replace_text("game.toml", "data", "encoding = 'windows-1252'\ndata");
    assert_eq!(directory.run_command("build").stderr, "");
    assert!(directory.extract_text().contains("£200"));
}

#[test]
fn drops_headings_and_drafts_by_their_content() {
    let list = "Name,Cost,Type,Text\nOwl,2,Bird,Look.\n,,Bird,\n\nCat's kin,,,\nFox,3,Beast,Take.\nElk,1,Beast,Run.";
    let directory = TestDirectory::new().with_file("a.csv", list);
    assert!(
        directory
            .assert_success("new test --from a.csv")
            .contains("rows 3 and 5")
    );
    directory.replace_text("test/a.csv", "Owl", "Wren,1,Bird,Hide.\nOwl");
    assert_eq!(
        list_pieces(&directory, "test", "name"),
        "1 Wren, 1 Owl, 1 Fox, 1 Elk"
    );
}

#[test]
fn asks_about_a_column_that_is_headed_by_its_total() {
    let directory = create_game("[cards.deck]\ndata = 'a.csv'")
        .with_file("a.csv", "Name,Cost,5\nOwl,1,2\nFox,1,3");
    directory.assert_failure("check", &["the column `5`", "rename the column `Count`"]);
    assert!(
        directory
            .assert_success("new test --from a.csv")
            .contains("Pieces: 5 in `deck`.")
    );
}

#[test]
fn leaves_a_game_to_work_on_whatever_the_cells_hold() {
    let directory =
        TestDirectory::new().with_file("cards.csv", "Name,Qty,Text\nImp,some,x\nElf,1,\"unclosed");
    assert!(
        directory
            .assert_success("new deck --from cards.csv")
            .contains("Next: punchboard check deck")
    );
    directory.assert_failure("check deck", &["cards.csv:2", "cards.csv:3"]);
}
