//! Finding the list, reporting omitted sets, and filling in expressions.

use super::{FARM, TestGame, get_codes, get_messages};
use crate::diagnostics::Code;

const EVENTS: &str =
    "vars.hand_size = 5\ndice.dice.count = 2\ncards.events.count = 9\ncards.spare.count = 0";

#[test]
fn finds_start_and_end_of_component_section() {
    let rulebooks = [
        "# Contents\n1. [Components](#c)\n2. Setup\n# 1. Components\n- 2 dice\n## Cards\n- 9 events\n# Setup\n- 1 die",
        "Components\n----------\n2 dice\n9 events\n\nSetup\n-----\n1 die",
        "GAME COMPONENTS:\n2 dice.\n\nPaper goods\n9 events.\n\nHow to play\nRoll.\n1 die",
        "**Components:** 2 dice and 9 event cards\n\n1 die",
        "Pieces\nEVENT CARDS:\nThey are shuffled.\n\nTHE DICE:\nThey are rolled.\n\nA TURN:\nRoll.\n1 die",
        "To play, you need a pair of dice and nine events. Have fun!\nThen you need 1 die.",
        "## Components\r\n\r\n- 2 dice\r\n- 9 events\r\n",
    ];
    let game = TestGame::new(EVENTS);
    for rulebook in rulebooks {
        assert_eq!(
            get_messages(&game.check_text(rulebook)),
            [""; 0],
            "{rulebook}"
        );
    }
}

#[test]
fn missing_section_gives_one_diagnostic() {
    let game = TestGame::new(FARM);
    let (_, diagnostics) = game.read_list("# Setup\n\n# Material\n- 6 dice", Some("Matrial"));
    assert_eq!(diagnostics.len(), 1);
    assert_eq!(diagnostics[0].hints[0], "did you mean `Material`?");
    assert!(
        game.check_text("# Setup\nRoll.")[0]
            .message
            .contains("no list of components")
    );
}

#[test]
fn omitted_set_is_a_warning() {
    let diagnostics =
        TestGame::new(EVENTS).check_text("## Contents\n- 2 dice\n## Setup\n- 9 events");
    assert_eq!(
        get_messages(&diagnostics),
        ["game.toml:4: the rulebook does not list `events`"]
    );
    let translated = TestGame::with_terms(EVENTS, "Ereignisse = 'events'");
    let (_, diagnostics) =
        translated.read_list("## Inhalt\n- 2 dice\n- 9 Ereignisse", Some("inhalt"));
    assert_eq!(get_messages(&diagnostics), [""; 0]);
}

#[test]
fn expression_confirms_its_number_and_lists_its_set() {
    let text = "Draw {{ hand_size }}, not \\{{ six }}.\n# Components\n- 2 dice\n- {{ count(events) }} surprises";
    let (list, diagnostics) = TestGame::new(EVENTS).read_list(text, None);
    assert_eq!(get_messages(&diagnostics), [""; 0]);
    let number = &list.unwrap().numbers[1];
    assert_eq!(number.text, "9");
    assert_eq!(number.span.get_text(), "{{ count(events) }}");
    assert_eq!(
        number.status.get_detail(),
        "the value of {{ count(events) }}"
    );
}

#[test]
fn expression_errors_and_later_counts_keep_their_lines() {
    let text = "{{ 'a\\nb\\nc' }} {{ hand_sise }}\n# Components\n- 3 dice\n- 9 events\n# Play\n{{ 1 + }}\n{{ hand_sise }}\n{{ open";
    let diagnostics = TestGame::new(EVENTS).check_text(text);
    let mut spans = diagnostics
        .iter()
        .filter_map(|diagnostic| diagnostic.span.as_ref());
    assert_eq!(
        spans
            .clone()
            .map(|span| span.get_line_number())
            .collect::<Vec<_>>(),
        [1, 6, 7, 8, 3]
    );
    assert_eq!(spans.next_back().unwrap().get_text(), "3 dice");
    assert_eq!(
        get_codes(&diagnostics)[..2],
        [Code::UnknownName, Code::Expression]
    );
}

#[test]
fn expression_is_evaluated_at_every_player_count() {
    let diagnostics =
        TestGame::new(FARM).check_claims("- 6 dice\n# Play\n{{ 6 // (players - 2) }}");
    assert_eq!(get_codes(&diagnostics), [Code::Expression]);
}
