//! Checks and builds the example games, which together use every kind of component.
//!
//! `reference_images` compares the first sheet of each with a reference.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::*;

const GAMES: [&str; 7] = [
    "ataraxis",
    "doppleganger",
    "et",
    "independence-day",
    "map-quest",
    "pudding-corners",
    "ubducted",
];

fn copy_example_games() -> TestDirectory {
    let directory = TestDirectory::new();
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("components");
    let entries = walkdir::WalkDir::new(&source).into_iter().flatten();
    for file in entries.filter(|entry| entry.file_type().is_file()) {
        let relative_path = file.path().strip_prefix(&source).unwrap();
        directory.write_file(
            relative_path.to_str().unwrap(),
            std::fs::read(file.path()).unwrap(),
        );
    }
    directory
}

#[test]
fn every_game_passes_a_strict_check_without_system_fonts() {
    let output = copy_example_games().run_command("check --strict");
    assert_eq!((output.status, output.stderr.as_str()), (Some(0), ""));
    assert_eq!(output.stdout.lines().count(), GAMES.len());
}

#[test]
fn every_pdf_has_the_expected_sheets_and_the_name_of_each_copy() {
    // Each game, its sheets on Letter, and the sets whose templates print each piece's name.
    let cases: [(&str, u32, &[&str]); 7] = [
        ("ataraxis", 7, &[]),
        ("doppleganger", 8, &["characters", "gear", "hazards"]),
        ("et", 3, &["bicycles", "elliots"]),
        ("independence-day", 7, &["deck", "dusters"]),
        ("map-quest", 7, &["happenstance", "agents", "cows"]),
        ("pudding-corners", 8, &["leaders", "finds"]),
        ("ubducted", 6, &["population", "map"]),
    ];
    assert_eq!(cases.map(|(game, ..)| game), GAMES);
    let directory = copy_example_games();
    directory.assert_success("build --paper letter");
    for (game, sheet_count, set_keys) in cases {
        let pdf = directory.read_file(&format!("output/{game}.pdf"));
        for page in hayro::hayro_syntax::Pdf::new(pdf.clone())
            .unwrap()
            .pages()
            .iter()
        {
            let (width, height) = page.render_dimensions();
            assert_eq!([width.round(), height.round()], [612.0, 792.0], "{game}");
        }
        let text = crate::support::extract_pdf_text(pdf).to_lowercase();
        for sheet_number in 1..=sheet_count {
            let label = format!("sheet {sheet_number} of {sheet_count}");
            assert!(text.contains(&label), "{game} lacks `{label}`");
        }

        let list: Value =
            serde_json::from_str(&directory.assert_success(&format!("list {game} --format json")))
                .unwrap();
        let find_set = |key: &&str| {
            list["sets"]
                .as_array()
                .unwrap()
                .iter()
                .find(|set| set["name"] == *key)
                .unwrap()
        };
        for piece in set_keys
            .iter()
            .map(find_set)
            .flat_map(|set| set["pieces"].as_array().unwrap())
        {
            let name = piece["name"].as_str().unwrap().to_lowercase();
            // Another piece's text may mention the name too.
            let printed_count = text.matches(&name).count() as u64;
            assert!(
                printed_count >= piece["count"].as_u64().unwrap(),
                "{game}: {printed_count} of {piece}"
            );
        }
    }
}

#[test]
fn missing_copy_fails_with_the_line_and_both_numbers() {
    let directory = copy_example_games();
    directory.replace_text(
        "et/game.toml",
        "\"FBI Agent\", count = 8",
        "\"FBI Agent\", count = 7",
    );
    directory.assert_failure(
        "check et",
        &[
            "et/game.toml:",
            "\"FBI Agent\", count = 7",
            "add up to 59",
            "is 60",
        ],
    );
}

#[test]
#[ignore = "needs qpdf and Poppler"]
fn qpdf_and_poppler_read_every_pdf_without_warnings() {
    let directory = copy_example_games();
    directory.assert_success("build --cover");
    let run_program = |program: &str, arguments: &[&str]| {
        let output = Command::new(program)
            .args(arguments)
            .current_dir(directory.get_path("output"))
            .output()
            .unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{program} {arguments:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    };
    for pdf in GAMES.map(|game| format!("{game}.pdf")) {
        run_program("qpdf", &["--check", &pdf]);
        run_program("pdftoppm", &["-r", "20", &pdf, "page"]);
        let font_table = run_program("pdffonts", &[&pdf]);
        assert!(
            font_table
                .lines()
                .skip(2)
                .all(|font| font.contains("yes yes yes")),
            "{pdf}"
        );
        assert!(
            run_program("pdftotext", &[&pdf, "-"]).contains("sheet 1 of"),
            "{pdf}"
        );
    }
}
