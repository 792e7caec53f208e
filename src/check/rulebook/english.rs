//! The English word lists and the stemmer. Rulebooks in other languages rely on digits and `terms`.

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::game::Kind;

/// Lowercase words, separated by spaces.
pub(super) type WordList = &'static str;

pub(super) const CONJUNCTIONS: WordList = "and & + plus et und y e en och og и";
pub(super) const MULTIPLICATION_SIGNS: WordList = "x ×";

pub(super) const PHYSICAL_UNITS: WordList =
    "mm cm inch inches pt g gsm dpi percent sided % ° \" ” ′′";

/// Words next to a count that add no meaning.
pub(super) const PARTICLES: WordList = "a an the x × total altogether all exactly also then additional extra \
    copy copies pcs pc several some many various assorted 個 枚 个 张 stück";

/// Verbs that mark a clause as a sentence.
pub(super) const VERBS: WordList = "is are was were be has have had should will would must may can cannot do does \
    go goes get gets makes shows starts stays takes moves counts gives helps means need needs contain contains \
    include includes holds comes consists find";

/// Verbs that introduce the contents of the box.
pub(super) const BOX_VERBS: WordList =
    "contain contains include includes holds has have need needs find come comes consists are is";

/// Verbs that make a number a rule of play, before it or as a participle after it.
pub(super) const PLAY_VERBS: WordList = "deal deals draw draws discard discards shuffle place put remove roll rolls \
    move moves gain gains lose pay buy spend steal score scores give gives choose reveal return cost costs";
pub(super) const PLAY_PARTICIPLES: WordList =
    "dealt drawn discarded shuffled placed put removed rolled";

/// Words that end a name and begin its description.
pub(super) const QUALIFIERS: WordList = "for to in on at by of from with without as that which who where when if or \
    used using showing representing depicting marked numbered labelled labeled printed made measuring \
    featuring worth not";

/// Nouns for several pieces together, which are not pieces themselves.
pub(super) const COLLECTIONS: WordList =
    "deck decks set sets pack packs stack stacks pile piles kit kits";
/// Nouns for pieces that hold other pieces.
pub(super) const CONTAINERS: WordList = "bag bags box boxes sheet sheets tray trays";
/// Nouns for the values of a field.
pub(super) const CATEGORIES: WordList = "color colors colour colours suit suits kind kinds type types design \
    designs shape shapes size sizes variety varieties";

/// The stems of the nouns for the spaces of a board.
pub(super) const SPACES: WordList = "space hex square cell";
/// The stems of the nouns for the rulebook itself.
pub(super) const RULEBOOK_NOUNS: WordList = "rulebook rule instruction manual booklet";

/// The primary noun and the common nouns for each kind of set.
const KIND_NOUNS: [(Kind, WordList, WordList); 8] = [
    (Kind::Cards, "card", ""),
    (Kind::Disks, "disk", "token marker counter chit chip pawn"),
    (Kind::Tiles, "tile", "token marker counter chit"),
    (Kind::Boards, "board", "map mat gameboard"),
    (Kind::Standees, "standee", "pawn figure marker meeple token"),
    (Kind::Dice, "die", ""),
    (Kind::Boxes, "box", "tuckbox"),
    (Kind::Supplies, "", "pawn figure marker meeple token"),
];

/// Words that do not distinguish one component from another.
const STOP_WORDS: WordList = "the of and piece section part component game playing cardboard cardstock wooden wood \
    plastic paper glass square round circular rectangular hexagonal hex large small big blank different \
    unique identical standard regular double single sided custom colored coloured color player";

/// Returns the primary noun and the common nouns for `kind`.
pub(super) fn get_kind_nouns(kind: Kind) -> (WordList, WordList) {
    let row = KIND_NOUNS.iter().find(|(other, ..)| *other == kind);
    row.map_or(("", ""), |(_, primary, common)| (primary, common))
}

pub(super) fn is_kind_noun(stem: &str) -> bool {
    let mut rows = KIND_NOUNS.iter();
    rows.any(|(_, primary, common)| *primary == stem || contains_word(common, stem))
}

pub(super) fn is_stop_word(stem: &str) -> bool {
    static STEMS: LazyLock<HashSet<String>> = LazyLock::new(|| {
        let words = STOP_WORDS.split(' ').chain(COLLECTIONS.split(' '));
        words.map(get_stem).collect()
    });
    STEMS.contains(stem) || !stem.starts_with(char::is_alphanumeric)
}

/// Returns whether `stem` identifies a component, as `cow` does and `wooden` and `token` do not.
pub(super) fn is_distinctive(stem: &str) -> bool {
    !is_stop_word(stem) && !is_kind_noun(stem)
}

/// Returns whether `word` names a die by its sides, as `d6` does.
pub(super) fn is_die_notation(word: &str) -> bool {
    word.strip_prefix('d')
        .is_some_and(|sides| sides.trim_end_matches('s').parse::<u8>().is_ok())
}

pub(super) fn contains_word(words: WordList, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

/// Returns the stem that a lowercase word's singular and plural share. It need not be a word.
pub(super) fn get_stem(word: &str) -> String {
    let word = match word {
        "die" | "dice" => return "die".into(),
        "people" => "person",
        "children" => "child",
        "mice" => "mouse",
        "geese" => "goose",
        "teeth" => "tooth",
        "feet" => "foot",
        "oxen" => "ox",
        "cacti" => "cactus",
        "fungi" => "fungus",
        "disc" | "discs" => "disk",
        "colour" | "colours" => "color",
        "grey" => "gray",
        "worth" | "valued" | "point" | "points" | "vp" | "vps" => "value",
        word => word,
    };
    if word.len() < 3 {
        return word.to_owned();
    }
    let word = word.strip_suffix('s').unwrap_or(word);
    let takes_es = |rest: &&str| rest.ends_with(['s', 'x', 'z', 'h', 'o', 'i', 'v', 'f']);
    let word = word
        .strip_suffix('e')
        .filter(takes_es)
        .unwrap_or(word)
        .trim_end_matches('s');
    let suffix_replacements = [("y", "i"), ("v", "f"), ("men", "man")];
    let replaced = suffix_replacements
        .iter()
        .find_map(|(suffix, new)| Some(format!("{}{new}", word.strip_suffix(suffix)?)));
    replaced.unwrap_or_else(|| word.to_owned())
}

/// Parses a number word from `zero` to `ninety`.
pub(super) fn parse_number_word(word: &str) -> Option<usize> {
    const SMALL: WordList = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen \
        fifteen sixteen seventeen eighteen nineteen";
    const TENS: WordList = "twenty thirty forty fifty sixty seventy eighty ninety";
    let find_index = |words: WordList| words.split(' ').position(|known| known == word);
    find_index(SMALL).or_else(|| find_index(TENS).map(|index| 10 * index + 20))
}
