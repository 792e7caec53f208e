//! What a claim is compared with, and the messages that say so.

use super::{FARM, TestGame, get_codes, get_messages};
use crate::check::rulebook::english;
use crate::diagnostics::Code;

#[track_caller]
fn assert_passes(game: &TestGame, list: &str) {
    assert_eq!(get_messages(&game.check_claims(list)), [""; 0], "{list}");
}

#[test]
fn count_mismatch_reports_both_spans_and_both_numbers() {
    let diagnostics = TestGame::new(FARM).check_claims("- 24 cards (3 oxen, 13 cows)");
    assert_eq!(
        get_messages(&diagnostics),
        ["rules.md:3: the rulebook lists 13 `cows`, but the game has 12"]
    );
    assert_eq!(diagnostics[0].span.as_ref().unwrap().get_text(), "13 cows");
    let (span, label) = &diagnostics[0].related[0];
    assert_eq!(span.get_line_number(), 6);
    assert_eq!(label, "count(animals, name='Cow') is 12");
}

#[test]
fn checks_per_player_claim_at_every_player_count() {
    let create_game = |count| {
        TestGame::new(&format!(
            "game.players = '2-4'\ndisks.markers.count = '{count}'"
        ))
    };
    let short_at_three = create_game("4 if players == 4 else 2");
    let diagnostics = short_at_three.check_claims("- a marker for each player");
    assert!(
        diagnostics[0]
            .message
            .ends_with("which is 3 with 3 players, but the game has 2")
    );
    assert_passes(&short_at_three, "- 4 markers");
    assert_passes(&create_game("4"), "- a marker for each player");
}

#[test]
fn checks_count_of_each_color() {
    let game = TestGame::new(
        "supplies.pawns.pieces = [{ color = 'red', count = 5 }, { color = 'blue', count = 3 }]",
    );
    let diagnostics = game.check_claims("- 4 pawns in each of 2 colors");
    assert!(
        diagnostics[0].message.ends_with("has 5 of `red`"),
        "{diagnostics:?}"
    );
    let diagnostics = TestGame::new(FARM).check_claims("- 8 pawns in each of 2 colors");
    assert_eq!(get_codes(&diagnostics), [Code::RulebookClaim]);
    assert!(diagnostics[0].message.contains("has 4: red, blue"));
}

#[test]
fn description_selects_between_similar_sets() {
    let game = TestGame::new("[standees]\nsailors.count = 9\npirates.count = 2");
    assert_passes(&game, "- 2 pawns (pirates)\n- 9 sailor pawns");
}

#[test]
fn description_of_several_sets_keeps_their_sum() {
    let game = TestGame::new("[cards]\nactions.count = 9\nevents.count = 2");
    assert_passes(&game, "- 11 cards (see events)");
    assert_eq!(
        get_codes(&game.check_claims("- 40 cards inside packs")),
        [Code::RulebookClaim]
    );
}

#[test]
fn part_may_share_the_title_of_its_set() {
    let game = TestGame::new(
        "[cards.deck]\ntitle = 'wild cards'\npieces = [{ name = 'Wild', count = 4 }, { name = 'Joker' }]",
    );
    assert_passes(&game, "- 5 wild cards\n  - 4 wild cards");
}

#[test]
fn two_values_of_a_field_do_not_select_their_set() {
    let game =
        TestGame::new("disks.markers.count = 51\nsupplies.rings.each.color = ['white', 'black']");
    assert_passes(&game, "- 51 white and black markers");
}

#[test]
fn points_are_counted_only_in_a_game_with_point_tokens() {
    let game = TestGame::new("disks.glory = { title = 'victory point tokens', count = 30 }");
    assert_eq!(
        get_codes(&game.check_claims("- 24 victory points")),
        [Code::RulebookCount]
    );
    assert_passes(&TestGame::new(FARM), "- 24 victory points");
}

#[test]
fn matches_part_within_its_parent_first() {
    let game = TestGame::new(
        "cards.spring.pieces = [{ name = 'Cow', count = 2 }, { name = 'Hen' }]
        cards.autumn.pieces = [{ name = 'Cow', count = 5 }, { name = 'Hen' }]
        standees.cows.count = 9",
    );
    assert_passes(
        &game,
        "3 spring cards (2 cows)\n6 autumn cards\n  5 cows\n9 cows",
    );
    assert_passes(&game, "- 9 cards");
    assert_passes(&game, "- 6 cards\n- 3 spring cards");
    assert_eq!(
        get_codes(&game.check_claims("- 1 hen")),
        [Code::RulebookClaim]
    );
}

#[test]
fn whole_title_or_key_outranks_partial_match() {
    for (key, title, mats) in [
        ("trucks", "trucks", "mats"),
        ("trucks", "truck standees", "mats"),
        ("lorries", "trucks", "truck"),
    ] {
        let game = TestGame::new(&format!(
            "cards.{mats} = {{ title = 'truck mats', count = 8 }}\nstandees.{key} = {{ title = '{title}', count = 4 }}"
        ));
        assert_passes(&game, "- 4 trucks\n- 8 truck mats");
        assert_eq!(
            get_codes(&game.check_claims("- 8 trucks")),
            [Code::RulebookCount],
            "{title}"
        );
    }
}

#[test]
fn two_items_cannot_both_be_a_whole_set() {
    let diagnostics = TestGame::new(FARM).check_claims("- 6 red dice\n- 6 blue dice");
    assert_eq!(get_codes(&diagnostics), [Code::RulebookClaim; 2]);
}

#[test]
fn unmatched_claim_is_a_warning_that_a_term_resolves() {
    let lists = [
        ("- 2 sand timers", "sand timers"),
        ("- 2 cow pens", "cow pens"),
        ("- 24 animal cards\n- 2 reference cards", "reference cards"),
        ("- Cloth bag with 2 gems", "gems"),
        ("- 1 board with 2 tracks", "tracks"),
        ("- 6 dice, of which 2 are loaded", "loaded"),
        ("- 120 cubes (2 worth 7)", "worth 7"),
        ("- 1 valley board\n- 2 score boards", "score boards"),
        ("- 6 dice et 2 sabliers", "sabliers"),
        ("- 砂時計2個", "砂時計"),
    ];
    for (list, phrase) in lists {
        let diagnostics = TestGame::new(FARM).check_claims(list);
        assert_eq!(get_codes(&diagnostics), [Code::RulebookClaim], "{list}");
        assert!(
            diagnostics[0].hints[0].contains(&format!("\"{phrase}\" = \"count(")),
            "{diagnostics:?}"
        );
        let create_game = |value| TestGame::with_terms(FARM, &format!("'{phrase}' = {value}"));
        assert_passes(&create_game("'count(cubes) // 60'"), list);
        assert_passes(&create_game("false"), list);
        let diagnostics = create_game("'count(cubes)'").check_claims(list);
        assert!(
            diagnostics[0].message.ends_with("but the game has 120"),
            "{list}"
        );
    }
}

#[test]
fn hinted_term_ignores_one_number() {
    for (list, phrase) in [
        ("- 24 animal cards with 13 cows", "13 cows"),
        ("- 120 cubes in 2 colors", "2 colors"),
        ("- 120 cubes, 2.5 scoops", "2.5 scoops"),
    ] {
        let hints = TestGame::new(FARM).check_claims(list)[0].hints.join("\n");
        assert!(
            hints.contains(&format!("{{ \"{phrase}\" = false }}")),
            "{hints}"
        );
        let game = TestGame::with_terms(FARM, &format!("'{phrase}' = false"));
        assert_passes(&game, list);
    }
}

#[test]
fn singular_and_plural_share_a_stem() {
    let pairs = "city cities zombie zombies box boxes knife knives wolf wolves hero heroes bus buses glass glasses \
        base bases die dice spy spies witch witches axe axes swordsman swordsmen key keys ox oxen";
    for [singular, plural] in pairs.split(' ').collect::<Vec<_>>().as_chunks().0 {
        assert_eq!(english::get_stem(singular), english::get_stem(plural));
    }
    assert_ne!(english::get_stem("cap"), english::get_stem("cape"));
}

#[test]
fn matches_1000_claims_to_1000_pieces() {
    let pieces: String = (1..=1000)
        .map(|number| format!("{{ name = 'Spell {number}', count = 2 }},"))
        .collect();
    let list: String = (1..=1000)
        .map(|number| format!("- Spell {number} cards ({})\n", 2 + number / 1000))
        .collect();
    let diagnostics =
        TestGame::new(&format!("cards.spells.pieces = [{pieces}]")).check_claims(&list);
    assert_eq!(get_codes(&diagnostics), [Code::RulebookCount]);
}
