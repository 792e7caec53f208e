//! The wordings of the manual, and their variants, against one game.

use super::{FARM, TestGame, assert_no_failures, get_codes, select_variant};
use crate::diagnostics::Code;

/// Each `«right|wrong»` must pass as written, and be an error when its number is wrong.
const CHECKED: &[&str] = &[
    "- «24|25» animal cards",
    "«12|11»x Cow",
    "* «12|11» × COWS.",
    "- Cows («12|11»)",
    "- Cows: «12|11»",
    "- Cow x«12|11»",
    "Cows ........ «12|11»",
    "- Cows – «12|11»",
    "- Cows («12|11» cards)",
    "- Cows: 12, oxen: «3|2»",
    "- Cows (12), Oxen («3|2»)",
    "1. **«12|11»** [cows](https://example.org/3-cows) ![2 cows](cow.png)",
    "- «12|11»&nbsp;cows <!-- 14 cows --> ~~13 cows~~",
    "- «six|five» dice",
    "- «6|5» six-sided dice (16 mm)",
    "- «6|5»d6",
    "- «Twenty-five|Twenty-six» tiles",
    "- «one hundred and twenty|one hundred» wooden cubes",
    "- «a dozen|two dozen» cows",
    "- «5|4» grey wolves",
    "- «5|4» wolves",
    "- «5|4» level 2 cards",
    "- «15|14» cattle cards",
    "- «12|11» contented cow cards, used for milking",
    "- «4|3» Aces in the Hole",
    "- «3|2» copies of Ox",
    "- 25 square map tiles (12 farmland, «8|9» suburbs, 5 cities)",
    "- 25 map tiles (12 farmland,\n  «8|9» suburb and 5 city)",
    "- 25 map tiles: 12 farmland, 8 suburb and «5|6» city",
    "- 25 map tiles, divided into 12 fields, «8|7» lanes and 5 malls. Shuffle 3 of them.",
    "- Deck of «24|42» animal cards",
    "- 1 animal deck («24|42» cards)",
    "- 2 bags of «60|50» cubes",
    "- 24 cards\n  - 15 cattle\n    - «3|4» oxen",
    "• 24 cards\n\n- «12|13» cows\n\n• 6 dice",
    "## Animal cards («24|23»)\n\n- 12 cows",
    "- «A|Two» tractor marker for each player",
    "- 4 tractors («one|two» per player)",
    "- «1|2» tractor (per player)",
    "Each player gets:\n\n- «1|2» tractor\n- 4 pawns",
    "Each player starts with «5|31» cubes.",
    "- «4|3» pawns in each of four colors",
    "- 4 pawns in each of «four|five» colours",
    "- 16 pawns («4|8» of each color)",
    "- «16|12» pawns in 4 colors",
    "- «4|5» red pawns",
    "- A board with «37|36» spaces",
    "- A game board made up of «37|36» hexes",
    "- at least «100|130» cubes",
    "- 60 red cubes\n- 60 blue cubes\n- «6|7» dice",
    "6 dice, 1 board and «120|12» small, shiny cubes",
    "The box contains 6 dice and «25|20» map tiles.",
    "There are «120|100» cubes.",
    "| Piece | Cost | Qty |\n|---|---|---|\n| Cow | 3 | «12|3» |\n| Ox | 1 | 3 |",
    "| «12|3» | Cow | Gives 2 milk |",
    "| # | Item | Size | Qty |\n|-|-|-|-|\n|1|Cows|63 mm|«12|1»|\n|2|Dice|16|6|",
    "| No. | Item | Number |\n|-|-|-|\n|1|Cows|«12|1»|",
    "| # | Item |\n|-|-|\n|«12|1»|Cows|",
    "- Animal cards, «24|25» in total",
    "- Animal cards («24|25» in all)",
    "- Animal cards, a total of «24|25»",
    "- Animal cards: «24|25» altogether",
    "- «24|25» animal cards total",
    "- Animal cards. «24|25» in total.",
    "- Animal cards, «24|25» of them",
    "- Animal cards (there are «24|25»)",
    "- 16 pawns. «4|2» of each color.",
    "- 24 animal cards — 12 cows / «3|4» oxen",
    "- 24 animal cards (Cow: 12, Ox: «3|4»)",
    "- 24 animal cards: Cow (12), Ox («3|4»)",
    "- 24 animal cards. Cows: 12. Oxen: «3|4».",
    "- 24 animal cards. Cow x12, Ox x«3|4»",
    "- Cows «12|11» pcs",
    "- A «24|25»-card animal deck",
    "- 4 pawns per player («16|12» in total)",
    "- 4 pawns in each of four colors, «16|12» total",
    "- 16 pawns, «4|2» of each color",
    "- 6 dice, 4 tractors, «one|two» per player",
    "- 24 animal cards, of which «5|6» are wolves",
    "24 animal cards of which 12 are cows and «3|4» are oxen",
    "- 24 animal cards (of which «3|4» are oxen)",
    "- 24 animal cards, «three|one» of which are oxen",
    "- 24 animal cards («3|4» are oxen)",
    "- 24 animal cards. «3|4» of them are oxen.",
    "- 24 animal cards. Of these, «3|4» are oxen.",
    "- 24 animal cards. «3|4» of the cards are oxen.",
    "- 24 animal cards («5|6» of level 2)",
    "- 16 pawns («4|5» in red, 4 in blue)",
    "- 30 coins («10|11» worth 5, 20 worth 1)",
    "- 30 coins: 10 worth 5 each and «20|21» worth 1 each",
    "- 30 coins, «10|11» of value 5",
    "- 30 coins («10|11» x 5, 20 x 1)",
    "- 30 coins: 10×5 and «20|19»×1",
    "The box holds 6 dice and «25|20» map tiles.",
    "- 24 animal cards, made up of 12 cows and «3|4»\n  oxen",
    "- «half a dozen|a dozen» dice",
    "| Item | Qty | Item | Qty |\n|-|-|-|-|\n| Cow | 12 | Ox | «3|4» |\n| Dice | 6 | | |",
    "- Two Towers («4|2»)",
    "- A Storm: «2|1»",
    "- Draw 2 («8|2»)",
    "- «100 + 20|100 + 2» cubes",
    "- Number of cubes: «120|99»",
    "- «six|zero» dice",
    "- «25|26» tiles printed in green",
    "- «25|26» tiles carved by hand",
    "- «100-130|130-140» cubes",
    "- «2 to 4|2 to 3» tractors",
    "- «100|121»+ cubes",
    "- Pawns, «4|5» each in red and blue",
    "- «4|3» player sets, each containing:\n  - 4 pawns\n  - 1 tractor",
    "- 4 player sets, each containing:\n  - «4|3» pawns\n  - 1 tractor",
    "- 24 animal cards «6|7» dice",
    "- «3|4» tractors for 3 players",
    "| Piece | 2 players | 3 players |\n|-|-|-|\n| Tractors | 2 | «3|2» |",
    "- «30|31» coins (values 1 and 5)",
    "- «10|11» $5 coins",
    "- 2x «60|50» cubes",
    "- «{{ count(land) }}|{{ count(dice) }}» map tiles",
];

/// Right lists with numbers that are no counts of the box.
const IGNORED: &[&str] = &[
    "- 24 blank, unlined 3x5 cards",
    "- 24 cards (63 x 88 mm), for 2-4 players",
    "- 24 cards, 2.5\" wide, with 2 cows on the back",
    "- 120 cubes, 8 mm",
    "- 12 cows (2 points each)",
    "- 1 rulebook (8 pages)",
    "- 120 cubes (each player starts with 5 cubes)",
    "- 3 oxen: steal 2 cubes",
    "- 120 cubes, used to buy 2 cows",
    "- 25 tiles, each with 3 roads",
    "- 25 tiles with 3 roads each",
    "- 25 tiles. 2 of them are placed on the board. Deal 3 tiles to the farmer.",
    "- 6 dice (numbered 1 to 6)",
    "- Players: 4\n- 2 to 4 players\n- 30 minutes",
    "Shuffle the tiles and deal 3 tiles to each player.",
    "One player is the farmer. 2 cows are placed on the board.",
    "Each player draws 3 animal cards, and discards 1 at once.",
    "Before the first game, sort what is in the box into heaps and then put\n3 cubes on the table.",
    "- 6 dice (1-6)",
    "## Animal cards (0-9)",
    "- 4 tractors with 30 cubes, 4 pawns",
    "- 25 grade\u{2011}2 tiles",
    "- 12 cows - 3 udders each",
    "- 6 dice\n\n## Expansion\n\n- 2 dice\n- 9 goats",
];

/// Each `«right|wrong»` may not be a count of the box: it passes if it agrees, and is otherwise a warning.
const TENTATIVE: &[&str] = &[
    "- 24 animal cards with «12|13» cows",
    "- 24 animal cards. The deck has «12|13» cows.",
    "- 24 animal cards («12|13» cows are brown)",
    "- Twelve («12|13») cows",
    "- «12|13» - Cows",
    "- 6 dice\n\nThe deck has «12|13» cows.",
    "- «12|13» cow pens",
    "- «60|61» red cubes\n- 60 blue cubes\n- 120 cubes",
    "- 16 pawns in «4|5» colors",
    "- «2|3» decks:\n  - 12 cows\n  - 3 oxen",
    "- «24|20» cards for at least 2 players",
    "- about «120|100» cubes",
    "- «6|5» x 16mm dice",
];

/// Right lists that the game cannot confirm.
const UNCHECKED: &[&str] = &[
    "- 1 board. 12 of the fields are green.",
    "- 25 tiles - These have a road and 2 cows",
    "- 120 cubes in two shapes",
    "- 120 cubes (1, 5, 10)",
    "- 120 cubes (30 of each color)",
    "- 120 cubes\n- 1 large cube",
    "- 12 cows and 3 oxen (15 in total)",
    "- 12 cows\n- 4 reference cards",
    "- 2.5 cubes",
    "- 1 board (2 pieces)",
    "- 24 cards (6 large cards)",
    "- 25 tiles (2 long and 6 short lanes)",
    "- Tractors: 2/3/4",
    "- Cubes: 99 on the side",
    "In a short game, 20 tiles form the map.",
];

fn check_variants(wordings: &[&str], expected_code: Code) {
    let game = TestGame::new(FARM);
    let mut failures = Vec::new();
    for wording in wordings {
        for (is_right, expected) in [(true, None), (false, Some(expected_code))] {
            let list = select_variant(wording, is_right);
            let diagnostics = game.check_claims(&list);
            let mut codes = get_codes(&diagnostics);
            codes.dedup();
            if codes != expected.as_slice() {
                failures.push(format!("{list:?}: {:?}", super::get_messages(&diagnostics)));
            }
        }
    }
    assert_no_failures(&failures);
}

fn check_lists(lists: &[&str], expected: &[Code]) {
    let game = TestGame::new(FARM);
    let failures = lists.iter().filter_map(|list| {
        let diagnostics = game.check_claims(list);
        let mut codes = get_codes(&diagnostics);
        codes.dedup();
        (codes != expected).then(|| format!("{list:?}: {:?}", super::get_messages(&diagnostics)))
    });
    assert_no_failures(&failures.collect::<Vec<_>>());
}

#[test]
fn wrong_count_is_an_error_in_each_wording() {
    check_variants(CHECKED, Code::RulebookCount);
}

#[test]
fn wrong_tentative_count_is_a_warning() {
    check_variants(TENTATIVE, Code::RulebookClaim);
}

#[test]
fn ignored_numbers_give_no_diagnostic() {
    check_lists(IGNORED, &[]);
}

#[test]
fn unconfirmed_number_is_a_warning_and_never_an_error() {
    check_lists(UNCHECKED, &[Code::RulebookClaim]);
}
