//! Bold and italic runs of a workbook cell, carried inside its text as Unicode noncharacters.
//!
//! They survive joining and filters. Only `| rich` and `| markdown` act on them; all other output omits them.

use std::borrow::Cow;

/// Each marker, and the tag that rich text knows it by.
const MARKERS: [(char, &str); 4] = [
    ('\u{fdd4}', "<b>"),
    ('\u{fdd5}', "</b>"),
    ('\u{fdd6}', "<i>"),
    ('\u{fdd7}', "</i>"),
];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct TextStyle {
    pub is_bold: bool,
    pub is_italic: bool,
}

/// Joins `runs` into trimmed text with markers. Returns `None` if no run is styled.
pub(crate) fn mark_styles<'a>(runs: impl Iterator<Item = (&'a str, TextStyle)>) -> Option<String> {
    let mut marked = String::new();
    let mut current = TextStyle::default();
    let mut switch_style = |marked: &mut String, style: TextStyle| {
        marked.extend(
            (style.is_bold != current.is_bold).then_some(MARKERS[usize::from(current.is_bold)].0),
        );
        marked.extend(
            (style.is_italic != current.is_italic)
                .then_some(MARKERS[2 + usize::from(current.is_italic)].0),
        );
        current = style;
    };
    for (text, style) in runs {
        // Markers hug the words, so that the text can be trimmed and a bullet still starts its line.
        let words = text.trim_start();
        marked.push_str(&text[..text.len() - words.len()]);
        if !words.is_empty() {
            switch_style(&mut marked, style);
            marked.push_str(words);
        }
    }
    let mut marked = marked.trim().replace("\r\n", "\n").replace('\r', "\n");
    switch_style(&mut marked, TextStyle::default());
    has_markers(&marked)
        .then(|| unicode_normalization::UnicodeNormalization::nfc(marked.as_str()).collect())
}

fn is_marker(character: char) -> bool {
    (MARKERS[0].0..=MARKERS[3].0).contains(&character)
}

pub(crate) fn has_markers(text: &str) -> bool {
    !text.is_ascii() && text.contains(is_marker)
}

pub(crate) fn remove_markers(text: Cow<'_, str>) -> Cow<'_, str> {
    if has_markers(&text) {
        text.replace(is_marker, "").into()
    } else {
        text
    }
}

pub(crate) fn convert_markers_to_tags(text: String) -> String {
    if !has_markers(&text) {
        return text;
    }
    MARKERS
        .iter()
        .fold(text, |text, (marker, tag)| text.replace(*marker, tag))
}
