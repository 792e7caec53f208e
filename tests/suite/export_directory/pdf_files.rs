//! What `build`, `calibrate` and `diff --html` do to files that exist already.

use std::fs;

use crate::export::create_color_deck;
use crate::support::{TestDirectory, render_pdf};

fn list_pdfs(directory: &TestDirectory) -> Vec<String> {
    let names = directory
        .read_tree("output")
        .into_keys()
        .map(|path| path.file_name().unwrap().display().to_string());
    names.filter(|name| name.ends_with(".pdf")).collect()
}

#[test]
fn refuses_to_overwrite_unlisted_file() {
    let cases = [
        ("build -o .", "test.pdf"),
        ("build -o rules.pdf", "rules.pdf"),
        ("build -o . --split", "test-backs.pdf"),
        ("calibrate -o .", "calibration.pdf"),
        (
            "diff --since output/test.pdf --html index.html",
            "index.html",
        ),
    ];
    for (command, name) in cases {
        let directory = create_color_deck().with_file(name, "the user's own");
        directory.assert_success("build");
        directory.assert_failure(command, &[name, "did not write it"]);
        assert_eq!(directory.read_file(name), b"the user's own");
        assert!(!directory.get_path("test-fronts.pdf").exists());
    }
}

#[test]
fn refuses_to_overwrite_copy_of_earlier_build() {
    let directory = create_color_deck();
    directory.assert_success("build");
    directory.write_file("test.pdf", directory.read_file("output/test.pdf"));
    directory.assert_failure("build -o . --paper letter", &["did not write it"]);
}

#[test]
fn neither_overwrites_nor_removes_edited_pdf() {
    let directory = create_color_deck();
    directory.assert_success("build");
    directory.write_file("output/test.pdf", "annotated");
    directory.assert_failure("build", &["test.pdf", "was edited"]);
    assert!(
        directory
            .assert_success("build --split")
            .contains("kept because you edited it")
    );
    assert_eq!(directory.read_file("output/test.pdf"), b"annotated");
}

#[test]
fn keeps_old_fronts_if_backs_cannot_be_replaced() {
    let directory = create_color_deck();
    directory.assert_success("build --split");
    let expected = directory.read_file("output/test-fronts.pdf");
    fs::remove_file(directory.get_path("output/test-backs.pdf")).unwrap();
    fs::create_dir(directory.get_path("output/test-backs.pdf")).unwrap();
    directory.assert_failure("build --split --paper letter", &["test-backs.pdf"]);
    assert!(directory.read_file("output/test-fronts.pdf") == expected);
}

#[test]
fn removes_pdfs_of_other_split_mode() {
    let directory = create_color_deck();
    directory.assert_success("build");
    directory.assert_success("build --split");
    assert_eq!(list_pdfs(&directory), ["test-backs.pdf", "test-fronts.pdf"]);
    assert!(directory.assert_success("build").contains("Removed"));
    assert_eq!(list_pdfs(&directory), ["test.pdf"]);
}

#[test]
fn output_ending_in_pdf_names_file() {
    let directory = create_color_deck();
    for flags in ["--paper letter", ""] {
        directory.assert_success(&format!("build -o output/playtest.pdf {flags}"));
    }
    assert_eq!(list_pdfs(&directory), ["playtest.pdf"]);
    assert_eq!(
        render_pdf(directory.read_file("output/playtest.pdf"), 10.0).len(),
        2
    );
    directory.assert_success("build -o output/SHOUT.PDF");
    assert!(directory.get_path("output/SHOUT.PDF").is_file());
    let output =
        directory.run_command("build --since output/playtest.pdf -o output/playtest.pdf --low-ink");
    assert!(
        output.status == Some(2) && output.stderr.contains("own baseline"),
        "{}",
        output.stderr
    );
}
