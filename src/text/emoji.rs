//! Decides between the text and the emoji presentation of a character, by UTS #51.

use icu_properties::CodePointSetData;
use icu_properties::props::{Emoji, EmojiPresentation};

const TEXT_SELECTOR: char = '\u{fe0e}';
pub(super) const EMOJI_SELECTOR: char = '\u{fe0f}';

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Presentation {
    Text,
    Emoji,
}

/// The presentation of one `grapheme`. Its variation selector overrides `preferred`, which overrides the default.
pub(crate) fn resolve_presentation(
    grapheme: &str,
    preferred: Option<Presentation>,
) -> Presentation {
    // Digits are emoji only in a keycap sequence.
    if grapheme.is_ascii()
        || !grapheme.starts_with(|first| CodePointSetData::new::<Emoji>().contains(first))
        || grapheme.contains(TEXT_SELECTOR)
    {
        Presentation::Text
    } else if grapheme.contains(EMOJI_SELECTOR) {
        Presentation::Emoji
    } else if let Some(preferred) = preferred {
        preferred
    } else if may_contain_emoji(grapheme) {
        Presentation::Emoji
    } else {
        Presentation::Text
    }
}

/// Whether a character of `text` selects the emoji presentation. A skin tone modifier does, after any base.
pub(super) fn may_contain_emoji(text: &str) -> bool {
    !text.is_ascii()
        && text.contains(|character| {
            character == EMOJI_SELECTOR
                || CodePointSetData::new::<EmojiPresentation>().contains(character)
        })
}
