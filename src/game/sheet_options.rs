//! Resolves the keys of a set that affect its sheets but not its faces.

use std::sync::Arc;

use indexmap::IndexMap;

use super::piece::{Piece, is_private_column};
use crate::diagnostics::{Code, Diagnostic, Report, Result, SourceSpan};
use crate::manifest::{GridSize, Kind, SetDefinition};
use crate::strings;

pub(crate) struct SheetOptions {
    pub stock: String,
    /// A public field that every piece has.
    pub group_by: Option<String>,
    pub block_size: Option<GridSize>,
    /// The span of `block_size`, if the set has that key.
    pub block_size_span: Option<SourceSpan>,
    /// The equal panels that a board folds into.
    pub panels: Option<GridSize>,
}

impl SheetOptions {
    /// An invalid key is reported, and its default takes its place.
    pub(super) fn resolve(
        definition: &SetDefinition,
        columns: &IndexMap<Arc<str>, String>,
        pieces: &[Arc<Piece>],
        report: &mut Report,
    ) -> Self {
        let table = &definition.table;
        let stock = report.record_error(read_stock(definition)).flatten();
        let group_by = report
            .record_error(read_group_by(definition, columns, pieces))
            .flatten();
        let block_size_span = table
            .block_size
            .as_ref()
            .map(|size| definition.get_span(size));
        if definition.kind == Kind::Boards {
            let group_by_span = table
                .group_by
                .as_ref()
                .map(|field| definition.get_span(field));
            let spans = group_by_span.iter().chain(&block_size_span);
            report.extend(spans.map(|span| {
                Diagnostic::new(Code::Manifest, "boards are not laid out in blocks")
                    .set_default_span(span)
                    .add_hint("remove the key, or make this a set of `tiles`")
            }));
        }
        Self {
            stock: stock.unwrap_or_else(|| get_default_stock(definition.kind).to_owned()),
            group_by,
            block_size: table.block_size.as_deref().copied(),
            block_size_span,
            panels: table.panels.as_deref().copied(),
        }
    }
}

fn get_default_stock(kind: Kind) -> &'static str {
    match kind {
        Kind::Cards | Kind::Standees | Kind::Dice | Kind::Boxes => "card",
        Kind::Disks | Kind::Tiles => "chipboard",
        Kind::Boards => "board",
        _ => "paper",
    }
}

fn read_stock(definition: &SetDefinition) -> Result<Option<String>> {
    let Some(stock) = &definition.table.stock else {
        return Ok(None);
    };
    let words: Vec<&str> = stock.split_whitespace().collect();
    if words.is_empty() {
        return Err(Diagnostic::new(Code::Manifest, "`stock` is blank")
            .set_default_span(&definition.get_span(stock))
            .add_hint("name a material, such as \"card\" or \"label paper\""));
    }
    Ok(Some(words.join(" ")))
}

fn read_group_by(
    definition: &SetDefinition,
    columns: &IndexMap<Arc<str>, String>,
    pieces: &[Arc<Piece>],
) -> Result<Option<String>> {
    let Some(key) = &definition.table.group_by else {
        return Ok(None);
    };
    let field = strings::to_field_name(key);
    let create_error = |code, message: String| {
        Diagnostic::new(code, message).set_default_span(&definition.get_span(key))
    };
    if !columns.contains_key(field.as_str()) {
        let message = format!("`{}` has no field `{field}`", definition.key);
        return Err(create_error(Code::UnknownName, message).suggest_name(&field, columns.keys()));
    }
    if is_private_column(&field, columns) {
        let message = format!("`group_by` would print the private column `{field}` on the sheets");
        return Err(create_error(Code::Manifest, message)
            .add_hint("rename the column, or group by another"));
    }
    let mut pending_fields = pieces.iter().flat_map(|piece| piece.pending_fields.iter());
    if pending_fields.any(|(name, _)| **name == *field) {
        let message =
            format!("`group_by` cannot use `{field}`, which depends on `piece` or on its own set");
        return Err(create_error(Code::Manifest, message)
            .add_hint("group by a field that the row alone determines"));
    }
    Ok(Some(field))
}
