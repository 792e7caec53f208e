//! The filters `markdown` and `format_table`, measured in finished files.

use kurbo::Rect;

use crate::support::*;

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];
/// The lines of a table are red, and its box is 50 × 70 mm.
const BOXED_TEXT: &str = r#"<rect id="box" x="5" y="5" width="50" height="70" fill="none"/>
    <text font-size="3" data-accent-color="red" style="shape-inside:url(#box)">{{ text | markdown }}</text>"#;

fn create_markdown_game(markdown: &str, body: &str) -> TestDirectory {
    let swatch = create_svg(r#"<rect width="60" height="80" fill="blue"/>"#);
    create_card_game(&format!("text = '''\n{markdown}'''"), body).with_file("blue.svg", swatch)
}

/// The text of the only piece, without that of the sheet's margin.
fn get_piece_text(directory: &TestDirectory) -> String {
    directory.assert_success("build");
    let text = directory.extract_text();
    let (piece_text, _margin_text) = text.split_once(" 50 mm Test").unwrap();
    piece_text.to_owned()
}

fn get_printed_text(markdown: &str) -> String {
    get_piece_text(&create_markdown_game(markdown, BOXED_TEXT))
}

fn find_regions(markdown: &str, body: &str, color: [u8; 3]) -> Vec<Rect> {
    let front = create_markdown_game(markdown, body).export_front();
    front.find_color_regions(color)
}

#[track_caller]
fn assert_near(actual: f64, expected: f64) {
    assert!(
        (actual - expected).abs() < 0.3,
        "{actual} is not {expected}"
    );
}

#[test]
fn prints_blocks_in_order_without_their_markup() {
    let markdown = "# Turn\nDo **both**\n\n3. Roll\n3. Move\n   - far\n\n---\n> Hurry\n\n| a | b |\n|-|-|\n| c | d |";
    assert_eq!(
        get_printed_text(markdown),
        "Turn Do both 3. Roll 4. Move • far Hurry a b c d"
    );
}

#[test]
fn keeps_text_that_only_resembles_markup() {
    for text in [
        "[T]: Draw",
        "2*3*4 and 5* at 10:30:45",
        "a < b & <u>c</u> &amp;",
        "<script>x</script>",
        "Name: ____ snake_case `q` [a](b)",
    ] {
        assert_eq!(get_printed_text(text), text);
    }
    assert_eq!(get_printed_text("\\# 1 \\*a\\*\n\\- 2"), "# 1 *a* - 2");
    assert_eq!(get_printed_text("```\nplain *code*\n```"), "plain *code*");
}

#[test]
fn prints_text_before_and_after_the_markdown() {
    let body = BOXED_TEXT.replace(
        "{{ text | markdown }}",
        "Before {{ text | markdown }} after",
    );
    let directory = create_markdown_game("- item", &body);
    assert_eq!(get_piece_text(&directory), "Before • item after");
}

#[test]
fn table_spans_its_box_and_empty_rows_have_space_to_write_in() {
    let table = find_regions("| | |\n|-|-|\n| | |\n| | |\n| | |", BOXED_TEXT, RED);
    assert_eq!(table.len(), 1);
    assert_near(table[0].x0, 5.0);
    assert_near(table[0].x1, 55.0);
    assert_near(table[0].height(), 3.0 * 6.6);
}

#[test]
fn aligns_cells_by_column() {
    let image = "![](blue.svg '4mm')";
    let markdown = format!("| | | |\n|:-|:-:|-:|\n| {image} | {image} | {image} |");
    let mut images = find_regions(&markdown, BOXED_TEXT, BLUE);
    images.sort_by(|left, right| left.x0.total_cmp(&right.x0));
    assert_near(images[0].height(), 4.0);
    assert_near(images[0].x0, 6.5);
    assert_near(images[1].center().x, 30.0);
    assert_near(images[2].x1, 53.5);
}

#[test]
fn wraps_a_long_cell_inside_the_table() {
    let words = "many words ".repeat(12);
    let markdown = format!("| | |\n|-|-|\n| a | {words} |");
    let table = find_regions(&markdown, BOXED_TEXT, RED)[0];
    assert_near(table.x1, 55.0);
    assert!(table.height() > 14.0, "{table:?}");
    assert_eq!(get_printed_text(&markdown), format!("a {}", words.trim()));
}

#[test]
fn draws_check_boxes_in_lists_and_cells() {
    let body = BOXED_TEXT.replace("data-accent-color=\"red\"", "fill=\"blue\"");
    assert_eq!(
        find_regions("- [ ]\n- [ ]\n\n[ ] [ ] [ ]", &body, BLUE).len(),
        5
    );
    assert_eq!(
        get_printed_text("- [x] a\n\n| b |\n|-|\n| [ ] c \\[ ] |"),
        "a b c [ ]"
    );
}

#[test]
fn shrinks_to_fit_and_then_overflows() {
    let create_table = |row_count| format!("| |\n|-|\n{}", "| |\n".repeat(row_count));
    let table = find_regions(&create_table(14), BOXED_TEXT, RED)[0];
    assert!((73.0..75.1).contains(&table.y1), "{table:?}");
    create_markdown_game(&create_table(40), BOXED_TEXT).assert_failure("check", &["overflow"]);
    let wide_table = format!("| {} |\n|-|", "W".repeat(80));
    create_markdown_game(&wide_table, BOXED_TEXT).assert_failure("check", &["too wide"]);
}

#[test]
fn flow_places_the_next_child_below_the_table() {
    let body = r##"<rect id="box" x="5" y="5" width="50" height="70" fill="none"/>
        <g data-flow="column" data-box="#box" style="gap:2">
          <text font-size="3">{{ text | markdown }}</text><rect width="9" height="4" fill="blue"/>
        </g>"##;
    let below_table = find_regions("| |\n|-|\n| |\n| |", body, BLUE)[0];
    assert_near(below_table.y0, 5.0 + 2.0 * 6.6 + 2.0);
    assert_near(find_regions("", body, BLUE)[0].y0, 5.0);
}

#[test]
fn stays_inside_a_round_box() {
    let body = BOXED_TEXT.replace(
        r#"<rect id="box" x="5" y="5" width="50" height="70""#,
        r#"<circle id="box" cx="30" cy="40" r="25""#,
    );
    let table = find_regions("| |\n|-|\n| |", &body, RED)[0];
    let radius = table.origin().distance((30.0, 40.0).into());
    assert_near(radius, 25.0);
}

#[test]
fn rejects_what_it_cannot_print() {
    let many_cells = format!(
        "{}|\n{}|\n{}",
        "|a".repeat(100),
        "|-".repeat(100),
        "|b\n".repeat(60)
    );
    for (markdown, expected) in [
        ("| a |\n|-|\n| b | lost |", "more cells than its header"),
        (">>>>>>>>> deep", "the limit is 8 levels"),
        (&many_cells, "the limit is 5000 cells"),
        ("![](blue.svg 'Blue')", "must be its height"),
        ("![](absent.png)", "absent.png"),
    ] {
        create_markdown_game(markdown, BOXED_TEXT).assert_failure("check", &[expected]);
    }
    create_markdown_game("a", r#"<text x="9" y="9">{{ text | markdown }}</text>"#)
        .assert_failure("check", &["requires a text that wraps"]);
    create_markdown_game("a", &BOXED_TEXT.replace("\"red\"", "\"reed\""))
        .assert_failure("check", &["must be a colour"]);
}

#[test]
fn format_table_prints_headers_and_cells_as_written() {
    for (csv, expected) in [
        (
            "Die,1:2,3:2,6:1+\n1,AE,A1,DE\n",
            "Die 1:2 3:2 6:1+ 1 AE A1 DE",
        ),
        (
            "Die,-2,-1,0,+1,+2\n1,AE,A1,NE,DR,DE\n",
            "Die -2 -1 0 +1 +2 1 AE A1 NE DR DE",
        ),
        (
            "Roll,A|B,*C*,_note\n+1,x\\|y,**z**,private\n007,- a,<b>\\n,private\n",
            "Roll A|B *C* +1 x\\|y **z** 007 - a <b>\\n",
        ),
    ] {
        let directory = create_markdown_game("{{ results | format_table }}", BOXED_TEXT);
        directory.write_file("results.csv", csv);
        let table = "[tables.results]\ndata = \"results.csv\"\n[cards.deck]";
        directory.replace_text("game.toml", "[cards.deck]", table);
        assert_eq!(get_piece_text(&directory), expected);
    }
}

#[test]
fn format_table_requires_a_lookup_table() {
    create_markdown_game("{{ [1] | format_table }}", BOXED_TEXT)
        .assert_failure("check", &["requires a lookup table"]);
}
