//! The glyph runs of a face enter version 1 print records, so their boundaries must not move.

use super::directory::create_card_game;
use crate::{Options, Project};

#[test]
fn keeps_one_run_per_line_where_a_break_splits_a_kerned_pair() {
    let body = r#"<rect id="box" x="10" y="10" width="40" height="30" fill="none"/>
<text font-size="4" style="shape-inside:url(#box)">{{ text | rich }}</text>"#;
    let directory = create_card_game("text = 'Now invoke the extra-terrestrial.'", body);
    let project = Project::open(directory.get_path(""), &Options::default()).unwrap();
    let runs = project.rendered_pieces[0]
        .front
        .texts
        .iter()
        .flat_map(|text| &text.runs);
    let run_texts: Vec<String> = runs
        .map(|(run, _)| {
            run.glyphs
                .iter()
                .map(|glyph| run.get_cluster_text(glyph))
                .collect()
        })
        .collect();
    assert_eq!(run_texts, ["Now invoke the extra-", "terrestrial."]);
}
