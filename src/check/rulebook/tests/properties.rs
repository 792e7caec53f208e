//! Properties that hold for any text and any names.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{FARM, TestGame, get_messages};
use crate::check::rulebook::format_component_list;

/// Generates text from the words and marks that the parser recognizes.
fn generate_text(max_length: usize) -> impl Strategy<Value = String> {
    let parts = "0|1|12|99999999999999999999|3x5|2d6|x|×|a|six|hundred|dozen|of|each|per|player|for|and|with|deck|total|in|which|worth|are|cow|Cows|\
        cards|dice|spaces|rules|mm|Components|you need|(|)|[|]|,|.|:|;|-|*|_|`|\\|#|<b>|<!--|&amp;|~~|\"|\n|\n\n|\n- |\n  - |\n# |\t|é|龍|(1 per player)";
    let known = proptest::sample::select(
        parts
            .split('|')
            .chain(["|"])
            .map(String::from)
            .collect::<Vec<_>>(),
    );
    let part = (
        prop_oneof![9 => known, 1 => ".{0,3}"],
        prop_oneof![3 => Just(" "), 1 => Just("")],
    );
    prop::collection::vec(part, 0..max_length)
        .prop_map(|parts| parts.into_iter().map(|(part, gap)| part + gap).collect())
}

fn format_list(game: &TestGame) -> String {
    format_component_list(&game.manifest, &game.games.iter().collect::<Vec<_>>())
}

/// Quotes `text` for a manifest, without the braces of a placeholder.
fn quote_text(text: &str) -> String {
    toml::Value::from(text.replace('{', "")).to_string()
}

#[test]
fn generated_list_is_plain_markdown() {
    let list = format_list(&TestGame::new(FARM));
    assert!(
        list.starts_with("## Components\n\n- 24 animal cards\n  - 12 × Cow\n"),
        "{list}"
    );
    assert!(list.contains("\n- 4 tractors (1 per player)\n"), "{list}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_diagnostic_has_a_span_and_a_hint(text in generate_text(60)) {
        for diagnostic in TestGame::new(FARM).check_text(&format!("Components\n{text}")) {
            prop_assert!(diagnostic.span.is_some() && !diagnostic.hints.is_empty());
        }
    }

    #[test]
    fn every_visible_digit_has_a_status(text in generate_text(60)) {
        // Without these marks, Markdown hides nothing and no line has a list number.
        let text = format!("# Components\n- cows {}", text.replace(['<', '[', '~', '&', '{', '\n', '\r'], " "));
        let numbers = TestGame::new(FARM).read_list(&text, None).0.unwrap().numbers;
        for (offset, _) in text.match_indices(|character: char| character.is_ascii_digit()) {
            prop_assert!(numbers.iter().any(|number| number.span.range.contains(&offset)), "byte {offset} of {text}");
        }
    }

    #[test]
    fn generated_list_passes_the_check(
        term in generate_text(3),
        sets in prop::collection::vec(
            (generate_text(4), 0..3_usize, prop::collection::vec((generate_text(5), 0..3_usize, 0..2_usize), 1..4)),
            0..5,
        ),
    ) {
        let mut manifest = String::from("game.players = '2-4'\nsupplies.pens.count = 77\n");
        for (index, (title, kind, pieces)) in sets.iter().enumerate() {
            let title = quote_text(title);
            let kind = ["cards", "tiles", "disks"][*kind];
            manifest += &format!("[{kind}.set{index}]\ntitle = {title}\n");
            for (id, (name, fixed, per_player)) in pieces.iter().enumerate() {
                manifest += &format!(
                    "[[{kind}.set{index}.pieces]]\nid = 'p{id}'\nname = {}\ntype = {title}\ncount = '{fixed} + {per_player} * players'\n",
                    quote_text(name),
                );
            }
        }
        let game = TestGame::new(&format!("{manifest}[rulebook]\nfile = 'r'\n[rulebook.terms]\n{} = 'pens'", serde_json::Value::from(term.replace('\u{7f}', ""))));
        let list = format_list(&game);
        prop_assert_eq!(get_messages(&game.check_text(&list)), [""; 0], "{}", list);
    }
}
