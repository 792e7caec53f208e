//! `margin` for each side, `mark_gap` and a board's `panels`.

use kurbo::{Insets, Rect};

use crate::support::*;

/// A game of one set whose faces are green, out to their bleed.
fn create_green_set(set: &str) -> TestDirectory {
    let template = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {{ width }} {{ height }}"><rect width="{{ width }}" height="{{ height }}" fill="lime"/></svg>"#;
    create_game(&format!("{set}\nfront = 'f.svg'\nback = 'front'\n")).with_file("f.svg", template)
}

#[test]
fn keeps_fronts_and_backs_inside_the_margin_of_each_side() {
    let print = "[print]\nmargin = ['3mm', '4mm', '30mm', '20mm']";
    let printable_bounds = Rect::new(0.0, 0.0, 210.0, 297.0) - Insets::new(20.0, 3.0, 4.0, 30.0);
    for set in [
        "[tiles.land]\nsize = '12mm'\ncount = 300",
        "[boards.map]\nsize = ['380mm', '500mm']",
    ] {
        let directory = create_green_set(&format!("{print}\n{set}"));
        for flags in [
            "--flip long",
            "--flip short",
            "--layout single",
            "--layout fold",
        ] {
            for page in directory.build_pages(flags, 25.4) {
                let bounds = page.get_color_bounds(GREEN);
                assert!(
                    printable_bounds.inflate(0.5, 0.5).contains_rect(bounds),
                    "{flags}: {bounds:?}"
                );
            }
        }
    }
}

#[test]
fn uses_the_narrow_margin_opposite_a_wide_one() {
    let directory = create_green_set("[tiles.land]\nsize = '12mm'\ncount = 374");
    let pages = directory.build_pages("--margin 3mm,3mm,30mm,3mm", 25.4);
    assert_eq!(pages.len(), 2);
    assert!(
        pages
            .iter()
            .all(|page| page.get_color_bounds(GREEN).y0 < 4.0)
    );
}

#[test]
fn rejects_invalid_margins_and_mark_gaps() {
    for (key, expected) in [
        ("margin = ['3mm', '20mm']", "top, right, bottom and left"),
        ("margin = ['3mm', 3, '3mm', '3mm']", "has no unit"),
        ("margin = ['3mm', '-1mm', '3mm', '3mm']", "negative"),
        (
            "margin = ['200mm', '3mm', '100mm', '3mm']",
            "printable area",
        ),
        // The front has space, but no part of it is behind the back's.
        ("margin = ['3mm', '3mm', '3mm', '120mm']", "printable area"),
        ("mark_gap = '-1mm'", "negative"),
        ("mark_gap = '11mm'", "at most 10 mm"),
    ] {
        create_green_set(&format!("[print]\n{key}\n[boards.map]"))
            .assert_failure("build", &[expected]);
    }
}

#[test]
fn starts_crop_marks_at_the_mark_gap() {
    let directory = create_green_set("[cards.deck]\nsize = '40mm'\ncount = 4");
    for (flags, expected_gap) in [("", 1.0), ("--mark-gap 3mm", 3.0), ("--mark-gap 6mm", 6.0)] {
        let page = &directory.build_pages(flags, 300.0)[0];
        let trim_bounds = page.get_color_bounds(GREEN).inflate(-3.0, -3.0);
        let mut marks = page.find_color_regions(BLACK);
        marks.retain(|mark| mark.y1 < trim_bounds.y0 - 0.5);
        assert_eq!(marks.len(), 5, "{flags}");
        for mark in marks {
            assert!(
                (trim_bounds.y0 - mark.y1 - expected_gap).abs() < 0.2,
                "{flags}: {mark:?}"
            );
            assert!((mark.height() - 4.0).abs() < 0.2, "{flags}: {mark:?}");
        }
    }
}

#[test]
fn draws_fold_lines_between_panels_without_changing_the_board() {
    let directory = create_green_set("[boards.map]\nsize = ['150mm', '100mm']");
    directory.assert_success("build -o old.pdf");
    directory.replace_text("game.toml", "size =", "panels = [3, 1]\nsize =");
    assert!(
        directory
            .assert_success("diff --since old.pdf")
            .starts_with("Nothing has changed")
    );

    let page = &directory.build_pages("", 300.0)[0];
    let board = page.get_color_bounds(GREEN).inflate(-3.0, -3.0);
    let mut dashes = page.find_color_regions(BLACK);
    dashes.retain(|dash| board.inflate(-1.0, -1.0).contains(dash.center()));
    let dash_counts = [50.0, 100.0].map(|x| {
        let is_on_fold = |dash: &&Rect| (dash.center().x - board.x0 - x).abs() < 0.2;
        dashes.iter().filter(is_on_fold).count()
    });
    assert!(
        dash_counts[0] > 30 && dash_counts == [dashes.len() / 2; 2],
        "{dash_counts:?}"
    );

    directory.assert_success("export cut");
    let files = directory.read_tree("output/test/cut");
    assert!(
        files
            .values()
            .any(|file| String::from_utf8_lossy(file).contains("<g id=\"fold\""))
    );
}
