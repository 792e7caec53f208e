//! Countersheets: `group_by` and `block_size`.

use kurbo::{Rect, Size};
use punchboard::{Options, Project};

use super::stocks::list_bookmarks;
use crate::support::*;

/// 12 red and 5 blue counters of 15 mm, whose rows alternate.
fn create_counters(keys: &str) -> TestDirectory {
    let set = format!(
        "[tiles.units]\nsize = '15mm'\nfront = 'f.svg'\nback = 'front'\ndata = 'units.csv'\n{keys}\n"
    );
    let template = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 15 15"><rect width="15" height="15" fill="{{ side }}"/></svg>"#;
    create_game(&set).with_file("f.svg", template).with_file(
        "units.csv",
        "Name,Side,Count,Notes\nA,red,7,x\nB,blue,5,y\nC,red,5,z\n",
    )
}

const BLOCK_KEYS: &str = "group_by = 'Side'\nblock_size = [4, 2]";

#[track_caller]
fn assert_sizes(regions: &[Rect], expected: &[Size]) {
    assert_eq!(regions.len(), expected.len(), "{regions:?}");
    for (region, size) in regions.iter().zip(expected) {
        assert!(
            (region.size() - *size).to_vec2().length() < 0.5,
            "{region:?}"
        );
    }
}

#[test]
fn prints_each_block_with_its_own_bleed_on_both_sides() {
    let pages = create_counters(BLOCK_KEYS).build_pages("--marks none", 100.0);
    assert_eq!(pages.len(), 2);
    for page in &pages {
        let mut red_blocks = page.find_color_regions(RED);
        red_blocks.sort_by(|left, right| right.area().total_cmp(&left.area()));
        // The counters abut, and each block has 2 mm of bleed on every side.
        assert_sizes(&red_blocks, &[Size::new(64.0, 34.0), Size::new(64.0, 19.0)]);
        assert_sizes(&page.find_color_regions(BLUE), &[Size::new(64.0, 34.0)]);
    }
    let front = pages[0].get_color_bounds(BLUE);
    let back = pages[1].get_color_bounds(BLUE);
    assert!((front.x0 + back.x1 - 210.0).abs() < 0.4 && (front.y0 - back.y0).abs() < 0.1);
}

#[test]
fn labels_and_bookmarks_each_group() {
    let directory = create_counters(BLOCK_KEYS);
    directory.assert_success("build");
    let text = directory.extract_text();
    assert_eq!(text.matches("units: red").count(), 4, "{text}");
    assert_eq!(text.matches("units: blue").count(), 2, "{text}");
    assert_eq!(
        list_bookmarks(&directory),
        ["1 units 1", "2 red 1", "2 blue 1"]
    );
}

#[test]
fn cut_file_matches_the_printed_blocks() {
    let directory = create_counters(BLOCK_KEYS);
    let page = &directory.build_pages("--marks none", 100.0)[0];
    let printed_bounds = page
        .get_color_bounds(RED)
        .union(page.get_color_bounds(BLUE));
    directory.assert_success("export cut --marks none");
    let files = directory.read_tree("output/test/cut");
    let mut svg_files = files
        .iter()
        .filter(|(path, _)| path.extension().is_some_and(|extension| extension == "svg"));
    let svg = String::from_utf8_lossy(svg_files.next().unwrap().1);
    let cuts: kurbo::BezPath = svg
        .split("<path d=\"")
        .skip(1)
        .flat_map(|text| kurbo::BezPath::from_svg(text.split('"').next().unwrap()).unwrap())
        .collect();
    let expected = cuts.control_box().inflate(2.0, 2.0);
    assert!(printed_bounds.origin().distance(expected.origin()) < 0.4);
    assert_sizes(&[printed_bounds], &[expected.size()]);
    // Each of the 17 counters has 4 edges, of which 17 pairs are shared.
    let cut_length = kurbo::Shape::perimeter(&cuts, 0.01);
    assert!(
        (cut_length - 15.0 * f64::from(17 * 4 - 17)).abs() < 0.01,
        "{cut_length}"
    );
}

#[test]
fn chooses_a_block_size_that_holds_each_group() {
    let pages = create_counters("group_by = 'side'").build_pages("--marks none", 100.0);
    assert_sizes(&pages[0].find_color_regions(RED), &[Size::new(184.0, 19.0)]);
    assert_sizes(&pages[0].find_color_regions(BLUE), &[Size::new(79.0, 19.0)]);
}

#[test]
fn exposes_the_group_and_stock_to_programs() {
    let directory = create_counters(BLOCK_KEYS);
    let project = Project::open(directory.get_path(""), &Options::default()).unwrap();
    let set = project.game().set("units").unwrap();
    let groups: Vec<_> = set
        .pieces
        .iter()
        .filter_map(|piece| set.get_group(piece))
        .collect();
    assert_eq!(groups, ["red", "blue", "red"]);
    assert_eq!(set.get_stock(), "chipboard");
}

#[test]
fn rejects_invalid_keys_at_their_line() {
    for (keys, expected) in [
        ("group_by = 'sid'", "did you mean `side`?"),
        ("group_by = 'notes'", "private column"),
        (
            "group_by = 'n'\ndefaults = { n = '{{ piece.id }}' }",
            "depends on `piece`",
        ),
        ("block_size = [0, 2]", "two integers from 1 to 100"),
        ("block_size = 4", "two integers"),
        ("block_size = [20, 2]", "reduce `block_size`"),
        ("stock = ' '", "`stock` is blank"),
        ("panels = [2, 2]", "a key of boards"),
    ] {
        create_counters(keys).assert_failure("check", &[expected, "game.toml:8"]);
    }
    create_game("[boards.map]\nblock_size = [2, 2]")
        .assert_failure("check", &["not laid out in blocks"]);
}
