//! The `piece-size` check: a field called `size` that asks for another size than its set has.

use super::dimensions::build_outline;
use super::model::Set;
use crate::diagnostics::{Code, Diagnostic};
use crate::expr::{self, Value};
use crate::manifest::Kind;
use crate::manifest::values::SizeSpec;

/// Returns `None` if any value is not a size, since `Large` or `3` shows that the field is an ordinary one.
pub(super) fn check_size_field(set: &Set) -> Option<Diagnostic> {
    if set.kind == Kind::Supplies || set.net.is_some() || !set.columns.contains_key("size") {
        return None;
    }
    let actual = set.get_size();
    let mut mismatched_pieces = Vec::new();
    for piece in &set.pieces {
        let Some(value) = piece
            .fields
            .get("size")
            .filter(|value| !expr::is_blank(value))
        else {
            continue;
        };
        let requested = build_outline(set.outline.shape.clone(), parse_size(value)?).size;
        if !requested.fits_in(actual) || !actual.fits_in(requested) {
            mismatched_pieces.push(piece);
        }
    }
    let message = format!(
        "a piece's own `size` does not change its size: all of `{}` are {actual}",
        set.key
    );
    let mut error = Diagnostic::new(Code::PieceSize, message)
        .set_default_span(&mismatched_pieces.first()?.span)
        .add_hint(
            "make a set for each size, and give it the key `size`; `where` can select its rows",
        )
        .add_hint(r#"if the field means something else, add allow = ["piece-size"] to the set"#);
    let paths = mismatched_pieces
        .iter()
        .map(|piece| set.format_piece_path(piece));
    error.pieces.extend(paths);
    Some(error)
}

/// Reads a field as the key `size` is read. A cell writes two sides as `63mm x 88mm`.
fn parse_size(value: &Value) -> Option<SizeSpec> {
    let text = expr::format_value(value);
    let parse_sides = || {
        let (width, height) = text.split_once([',', 'x', '×'])?;
        SizeSpec::from_toml(vec![width.trim(), height.trim()].into()).ok()
    };
    SizeSpec::from_toml(text.as_ref().into())
        .ok()
        .or_else(parse_sides)
}
