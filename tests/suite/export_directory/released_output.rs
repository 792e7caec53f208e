//! An output directory as version 0.1 wrote it. Never regenerate the fixture.

use crate::export::list_exported_files;
use crate::support::TestDirectory;

#[test]
fn replaces_and_removes_files_of_released_index() {
    let directory = TestDirectory::from_fixture("output");
    std::fs::rename(directory.get_path("released"), directory.get_path("output")).unwrap();
    assert!(
        directory
            .assert_success("export png --dpi 20")
            .starts_with("Wrote 0 files")
    );
    directory.replace_text("game.toml", "\"Tin\"", "\"Lead\"");
    assert!(
        directory
            .assert_success("export png --dpi 30")
            .contains("2 removed")
    );
    let expected = ["gold.back", "gold.front", "lead.back", "lead.front"]
        .map(|stem| format!("coins/{stem}.png"));
    assert_eq!(list_exported_files(&directory, "png"), expected);
}

#[test]
fn keeps_edited_file_of_released_index() {
    let directory = TestDirectory::from_fixture("output")
        .with_file("released/test/png/coins/tin.front.png", "retouched");
    directory.assert_failure(
        "export png --dpi 20 -o released",
        &["tin.front.png", "was edited"],
    );
}

#[test]
fn replaces_released_files_that_no_index_lists() {
    let directory = TestDirectory::from_fixture("output");
    directory.replace_text("game.toml", "\"Tin\"", "\"Lead\"");
    directory.assert_success("diff --since released/test.pdf -o released --html");
    directory.assert_success("calibrate -o released --paper letter");
    directory.assert_success("build -o released");
    assert!(
        directory
            .assert_success("diff --since released/test.pdf")
            .starts_with("Nothing has changed")
    );
}

#[test]
fn keeps_released_pdf_that_another_program_saved() {
    let directory = TestDirectory::from_fixture("output");
    let appended_revision = b"\nstartxref\n0\n%%EOF\n";
    directory.write_file(
        "released/test.pdf",
        [
            &directory.read_file("released/test.pdf"),
            &appended_revision[..],
        ]
        .concat(),
    );
    directory.assert_failure("build -o released", &["did not write it"]);
}
