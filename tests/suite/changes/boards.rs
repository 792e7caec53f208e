//! Updates of a board that is split over sheets.

use super::{build_baseline, count_color_regions};
use crate::support::{BLUE, RED, TestDirectory, create_game};

fn create_board_svg(marks: &str) -> String {
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 380 540"><g transform="translate(10 10)">{marks}</g></svg>"#
    )
}

/// Four sheets of A4, with a red mark in two corners of the front and one of the back.
fn build_board(flags: &str) -> TestDirectory {
    let format_mark =
        |x, y| format!(r#"<rect x="{x}" y="{y}" width="20" height="20" fill="red"/>"#);
    let directory = create_game(
        "[boards.map]\nsize = [\"380mm\", \"540mm\"]\nbleed = \"0mm\"\nfront = \"front.svg\"\nback = \"back.svg\"\n",
    );
    build_baseline(
        directory
            .with_file(
                "front.svg",
                create_board_svg(&(format_mark(30, 30) + &format_mark(300, 470))),
            )
            .with_file("back.svg", create_board_svg(&format_mark(30, 30))),
        flags,
    )
}

fn build_update(directory: &TestDirectory, flags: &str) -> (String, [Vec<usize>; 2]) {
    let stdout = directory.assert_success(&format!("build --since old.pdf {flags}"));
    (
        stdout,
        [RED, BLUE].map(|color| count_color_regions(directory, "output/test-update.pdf", color)),
    )
}

#[test]
fn prints_only_changed_sheet_for_any_baseline_paper() {
    for old_paper in ["a4", "fit"] {
        let directory = build_board(&format!("--paper {old_paper}"));
        directory.replace_text(
            "front.svg",
            r#"470" width="20" height="20" fill="red"#,
            r#"470" width="20" height="20" fill="blue"#,
        );
        let (stdout, actual) = build_update(&directory, "");
        assert!(stdout.contains("1 of its 4 parts"), "{stdout}");
        assert_eq!(actual, [[0, 0], [1, 0]]);
        assert!(
            directory
                .assert_success("diff --since output/test-update.pdf")
                .starts_with("Nothing has changed")
        );
    }
}

#[test]
fn prints_old_and_new_sheet_of_moved_mark() {
    let directory = build_board("");
    directory.replace_text("front.svg", r#"x="300""#, r#"x="30""#);
    let (stdout, [red, _]) = build_update(&directory, "");
    assert!(stdout.contains("2 of its 4 parts"), "{stdout}");
    assert_eq!(red, [1, 0, 0, 0]);
}

#[test]
fn prints_sheet_whose_back_changed() {
    let directory = build_board("");
    directory.replace_text("back.svg", "red", "blue");
    assert_eq!(build_update(&directory, "").1, [[0, 0], [0, 1]]);
}

#[test]
fn prints_additional_copy_whole() {
    let directory = build_board("");
    directory.replace_text("back.svg", "red", "blue");
    directory.replace_text("game.toml", "front =", "count = 2\nfront =");
    let (stdout, [red, blue]) = build_update(&directory, "");
    assert!(stdout.contains("on 5 sheets"), "{stdout}");
    assert_eq!([red, blue].map(|pages| pages.iter().sum::<usize>()), [2, 2]);
}

#[test]
fn prints_whole_board_if_change_cannot_be_located() {
    let directory = build_board("");
    let [first, second] = [r#"x="30" y="30""#, r#"x="300" y="470""#];
    for (old, new) in [(first, "FIRST"), (second, first), ("FIRST", second)] {
        directory.replace_text("front.svg", old, new);
    }
    assert!(build_update(&directory, "").0.contains("on 4 sheets"));
}
