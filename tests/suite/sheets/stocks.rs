//! `stock`, `mix_stocks` and the bookmarks of sets.

use crate::support::*;

/// Each bookmark as `level title page`.
pub(super) fn list_bookmarks(directory: &TestDirectory) -> Vec<String> {
    let entries = directory.load_pdf().get_toc().unwrap().toc;
    entries
        .iter()
        .map(|entry| format!("{} {} {}", entry.level, entry.title, entry.page))
        .collect()
}

/// Two red cards with backs, three green tiles and one blue card.
fn create_mixed_game(tile_keys: &str) -> TestDirectory {
    let sets = format!(
        "[cards.deck]\nfront = 'f.svg'\nback = 'card-back.svg'\ncount = 2\ndefaults = {{ paint = 'red' }}\n\
         [tiles.land]\ntitle = 'Gelände'\nsize = '20mm'\nfront = 'f.svg'\ncount = 3\ndefaults = {{ paint = 'lime' }}\n{tile_keys}\n\
         [cards.aid]\nfront = 'f.svg'\ndefaults = {{ paint = 'blue' }}\n"
    );
    let template = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {{ width }} {{ height }}"><rect x="5" y="5" width="9" height="9" fill="{{ paint }}"/></svg>"#;
    create_game(&sets)
        .with_file("f.svg", template)
        .with_file("card-back.svg", template.replace("{{ paint }}", "silver"))
}

/// The red, green and blue pieces on each front page.
fn count_pieces(directory: &TestDirectory, flags: &str) -> Vec<[usize; 3]> {
    let pages = directory.build_pages(flags, 30.0);
    let fronts = pages.iter().step_by(2);
    fronts
        .map(|page| [RED, GREEN, BLUE].map(|color| page.find_color_regions(color).len()))
        .collect()
}

#[test]
fn keeps_stocks_apart_unless_they_may_mix() {
    let directory = create_mixed_game("");
    assert_eq!(count_pieces(&directory, ""), [[2, 0, 1], [0, 3, 0]]);
    assert_eq!(count_pieces(&directory, "--mix-stocks"), [[2, 3, 1]]);
    assert!(
        directory
            .extract_text()
            .contains("stock: card and chipboard")
    );

    let directory = create_mixed_game("[print]\nmix_stocks = true");
    assert_eq!(count_pieces(&directory, ""), [[2, 3, 1]]);
    assert_eq!(count_pieces(&directory, "--mix-stocks=false").len(), 2);
    assert_eq!(
        count_pieces(&create_mixed_game("stock = 'Card'"), ""),
        [[2, 3, 1]]
    );
}

#[test]
fn names_each_stock_in_the_margin_the_cover_and_the_advice() {
    let directory = create_mixed_game("stock = 'label paper'");
    let stdout = directory.assert_success("build --cover");
    let expected = "Stock: card for sheet 1 (pages 3–4); label paper for sheet 2 (pages 5–6).";
    assert!(stdout.contains(expected), "{stdout}");
    let text = directory.extract_text();
    for expected in [
        "Stock: card for sheet 1; label paper for sheet 2.",
        "sheet 1 of 2, front · stock: card",
        "sheet 1 of 2, back · stock: card",
        "sheet 2 of 2, front · stock: label paper",
    ] {
        assert!(text.contains(expected), "no `{expected}` in {text}");
    }
    assert_eq!(
        list_bookmarks(&directory),
        ["1 deck 3", "1 aid 3", "1 Gelände 5"]
    );
    let stdout = directory.assert_success("build --split");
    assert!(
        stdout.contains("label paper for sheet 2 (page 2)"),
        "{stdout}"
    );
}
