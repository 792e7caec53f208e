//! Decodes the bytes of a text file, and describes the guess that a file outside Unicode needs.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use crate::diagnostics::{Code, Diagnostic, Result, Severity, Source};

/// The maximum length in bytes of the decoded word that a diagnostic quotes.
const MAX_SAMPLE_BYTES: usize = 40;

/// A guess from fewer distinct accented letters than this is doubtful.
const MIN_ACCENT_COUNT: usize = 3;

/// The encoding chosen for a file that is not Unicode.
#[derive(Debug)]
pub(crate) struct EncodingGuess {
    pub encoding: &'static Encoding,
    /// A warning that names `encoding`, or an error if another encoding is as likely.
    pub diagnostic: Diagnostic,
}

/// Decodes `bytes` with `\n` line ends. A byte-order mark overrides `encoding`.
fn decode_text(bytes: &[u8], encoding: &'static Encoding) -> String {
    normalize_line_ends(&encoding.decode(bytes).0)
}

pub(crate) fn normalize_line_ends(text: &str) -> String {
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.to_owned()
    }
}

/// Guesses the encoding of `bytes`. Returns `None` for Unicode, which needs no guess.
pub(crate) fn guess_encoding(path: impl Into<PathBuf>, bytes: &[u8]) -> Option<EncodingGuess> {
    if Encoding::for_bom(bytes).is_some() || str::from_utf8(bytes).is_ok() {
        return None;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let detected = detector.guess(None, Utf8Detection::Deny);
    let detected_text = decode_text(bytes, detected);
    // With so few accents, the detector cannot tell `£` from `Ł`.
    let accents: BTreeSet<&u8> = bytes.iter().filter(|byte| **byte >= 0xc0).collect();
    let is_doubtful =
        accents.len() < MIN_ACCENT_COUNT && detected_text != decode_text(bytes, WINDOWS_1252);
    let encoding = if is_doubtful { WINDOWS_1252 } else { detected };

    let source = Source::new(path, decode_text(bytes, encoding));
    let find_position = |is_sample: fn(&(char, char)) -> bool| {
        source
            .text
            .chars()
            .zip(detected_text.chars())
            .position(|pair| is_sample(&pair))
    };
    let character_index = find_position(|(a, b)| a != b)
        .or_else(|| find_position(|(c, _)| !c.is_ascii() && c.is_alphabetic()))
        .or_else(|| find_position(|(c, _)| !c.is_ascii()))
        .unwrap_or(0);
    let word = find_word(&source.text, character_index);
    let file_name = source.path.file_name().unwrap_or_default().display();
    let label = get_encoding_label(encoding);
    let mut message = format!(
        "`{file_name}` is not Unicode; decoded as {label}, it contains `{}`",
        &source.text[word.clone()]
    );
    if is_doubtful {
        let other_word = &detected_text[find_word(&detected_text, character_index)];
        message += &format!(
            ", but decoded as {} that is `{other_word}`",
            get_encoding_label(detected)
        );
    }
    // The error is fatal, since `allow` must not pass over a file that was not read.
    let code = if is_doubtful {
        Code::Data
    } else {
        Code::Encoding
    };
    let diagnostic = Diagnostic::new(code, message).set_default_span(&source.get_span(word));
    Some(EncodingGuess {
        encoding,
        diagnostic,
    })
}

/// Decodes a file that has no `encoding` key. Also returns the warning about a guess, if one was made.
///
/// # Errors
/// Two encodings are equally likely and give different text.
pub(crate) fn decode_source(
    path: PathBuf,
    bytes: &[u8],
) -> Result<(Arc<Source>, Option<Diagnostic>)> {
    let Some(guess) = guess_encoding(&path, bytes) else {
        return Ok((Source::new(path, decode_text(bytes, UTF_8)), None));
    };
    let diagnostic = guess
        .diagnostic
        .add_hint("save the file again with the encoding UTF-8");
    if diagnostic.severity == Severity::Error {
        return Err(diagnostic);
    }
    Ok((
        Source::new(path, decode_text(bytes, guess.encoding)),
        Some(diagnostic),
    ))
}

/// The value of the `encoding` key that selects `encoding`.
pub(crate) fn get_encoding_label(encoding: &'static Encoding) -> String {
    encoding.name().to_lowercase()
}

/// The byte range of the word that contains the character at `character_index`.
fn find_word(text: &str, character_index: usize) -> std::ops::Range<usize> {
    let is_boundary = |c: char| c.is_ascii() && !c.is_ascii_alphanumeric();
    let offset = text
        .char_indices()
        .nth(character_index)
        .map_or(0, |(offset, _)| offset);
    let start = text[..offset]
        .rfind(is_boundary)
        .map_or(0, |boundary| boundary + 1);
    let end = text[offset..]
        .find(is_boundary)
        .map_or(text.len(), |length| offset + length);
    let start = text.ceil_char_boundary(start.max(offset.saturating_sub(MAX_SAMPLE_BYTES / 2)));
    start..text.floor_char_boundary(end.min(start + MAX_SAMPLE_BYTES))
}

#[cfg(test)]
mod tests {
    use encoding_rs::{SHIFT_JIS, WINDOWS_1250, WINDOWS_1251};

    use super::*;

    #[test]
    fn decodes_legacy_text_correctly_with_a_warning_or_fails_with_both_readings() {
        for (encoding, text, is_certain) in [
            (
                WINDOWS_1252,
                "Bank error,Collect £200 from the bank.\nDoctor,Pay the doctor £50.",
                false,
            ),
            (WINDOWS_1252, "Naïve Squire,Draw a card.", false),
            (WINDOWS_1252, "Fee,“Pay ¥5 ±1” – it’s €2", false),
            (
                WINDOWS_1252,
                "Épée,Gagnez une pièce à côté de la forêt.",
                true,
            ),
            (
                WINDOWS_1252,
                "Größe,Zähle die Würfel für alle Spieler.",
                true,
            ),
            (
                WINDOWS_1250,
                "Król,Dobierz kartę i możesz odrzucić złotą monetę.",
                true,
            ),
            (WINDOWS_1251, "Меч,Возьмите карту из колоды.", true),
            (SHIFT_JIS, "剣,カードを一枚引く。", true),
        ] {
            let diagnostic = match decode_source("a.txt".into(), &encoding.encode(text).0) {
                Ok((source, warning)) => {
                    assert_eq!(source.text, text);
                    warning.expect("a guess is always reported")
                }
                Err(error) => {
                    assert!(!is_certain, "{error}");
                    error
                }
            };
            assert!(
                diagnostic.message.contains(&get_encoding_label(encoding)),
                "{diagnostic}"
            );
        }
    }
}
