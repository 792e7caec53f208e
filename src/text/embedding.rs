//! Checks a font's embedding permissions, since the PDF embeds the outlines of every font that text uses.

use skrifa::string::StringId;
use skrifa::{FontRef, MetadataProvider};

use crate::diagnostics::{Code, Diagnostic};
use crate::drawing::Font;

/// Bits of the `fsType` field of the OpenType `OS/2` table.
const RESTRICTED_LICENSE: u16 = 0x0002;
const PREVIEW_AND_PRINT: u16 = 0x0004;
const EDITABLE: u16 = 0x0008;
const BITMAP_ONLY: u16 = 0x0200;

/// Returns an error if the `fsType` of `font` forbids embedding its outlines.
pub(crate) fn check_embedding(font: &Font) -> Option<Diagnostic> {
    let fs_type = font.fs_type;
    // Old fonts may set several usage bits, and then the least restrictive one applies.
    let is_restricted =
        fs_type & (RESTRICTED_LICENSE | PREVIEW_AND_PRINT | EDITABLE) == RESTRICTED_LICENSE;
    if !is_restricted && fs_type & BITMAP_ONLY == 0 {
        return None;
    }
    let name = FontRef::from_index(font.file.data.as_ref(), font.file.index)
        .ok()?
        .localized_strings(StringId::FULL_NAME)
        .english_or_first();
    let name = name.map_or_else(String::new, |name| name.to_string());
    let message =
        format!("the font `{name}` forbids embedding in a PDF: its `fsType` is {fs_type:#06x}");
    let hint =
        "use another font, or add `font-embedding` to `allow` if your licence permits embedding";
    Some(Diagnostic::new(Code::FontEmbedding, message).add_hint(hint))
}
