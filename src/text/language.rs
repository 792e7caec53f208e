//! What the language and the script of a text imply: its direction, and the fonts for its Han characters.

use icu_properties::CodePointMapData;
use icu_properties::props::BidiClass;
pub(crate) use parley::Language;

const RIGHT_TO_LEFT_LANGUAGES: [&str; 10] =
    ["ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi"];

/// Parts of the names of the families that Linux, macOS and Windows have for each convention.
const JAPANESE_FONTS: &[&str] = &[" JP", "Hiragino Sans", "Yu Gothic", "Meiryo"];
const KOREAN_FONTS: &[&str] = &[" KR", "Apple SD Gothic", "Malgun Gothic"];
const SIMPLIFIED_CHINESE_FONTS: &[&str] = &[" SC", "YaHei"];
const TRADITIONAL_CHINESE_FONTS: &[&str] = &[" TC", "JhengHei"];
const HONG_KONG_FONTS: &[&str] = &[" HK", "JhengHei"];

/// Whether `text` is right-to-left even if its first letter is not, as in a Hebrew line that starts with `VP`.
pub(super) fn is_mainly_right_to_left(text: &str, language: Option<Language>) -> bool {
    if text.is_ascii() {
        return false;
    }
    let mut left_to_right_count = 0;
    let mut right_to_left_count = 0;
    for character in text.chars() {
        match CodePointMapData::<BidiClass>::new().get(character) {
            BidiClass::LeftToRight => left_to_right_count += 1,
            BidiClass::RightToLeft | BidiClass::ArabicLetter => right_to_left_count += 1,
            _ => {}
        }
    }
    let has_right_to_left_language =
        language.is_some_and(|language| RIGHT_TO_LEFT_LANGUAGES.contains(&language.language()));
    right_to_left_count > 0
        && (has_right_to_left_language || right_to_left_count >= left_to_right_count)
}

/// Returns parts of the names of the fallback families that suit `text`. Chinese, Japanese and Korean share
/// characters, but draw them differently.
pub(super) fn list_font_keywords(
    text: &str,
    language: Option<Language>,
) -> &'static [&'static str] {
    let is_cjk = |character| matches!(character, '\u{2e80}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{ffef}' | '\u{20000}'..='\u{3ffff}');
    if !text.contains(is_cjk) {
        return &[];
    }
    let detect_script = |character| match character {
        '\u{3040}'..='\u{30ff}' => Some(JAPANESE_FONTS),
        '\u{ac00}'..='\u{d7af}' => Some(KOREAN_FONTS),
        _ => None,
    };
    language
        .and_then(find_language_keywords)
        .or_else(|| text.chars().find_map(detect_script))
        .unwrap_or(SIMPLIFIED_CHINESE_FONTS)
}

fn find_language_keywords(language: Language) -> Option<&'static [&'static str]> {
    match (language.language(), language.script(), language.region()) {
        ("ja", ..) => Some(JAPANESE_FONTS),
        ("ko", ..) => Some(KOREAN_FONTS),
        ("zh", Some("Hans"), _) => Some(SIMPLIFIED_CHINESE_FONTS),
        ("zh", _, Some("HK" | "MO")) | ("yue", ..) => Some(HONG_KONG_FONTS),
        ("zh", Some("Hant"), _) | ("zh", _, Some("TW")) => Some(TRADITIONAL_CHINESE_FONTS),
        ("zh", ..) => Some(SIMPLIFIED_CHINESE_FONTS),
        _ => None,
    }
}
