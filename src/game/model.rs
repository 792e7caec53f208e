//! A resolved game and its sets.

use std::collections::HashSet;
use std::sync::Arc;

use super::net::Net;
use super::piece::{Piece, is_private_column};
use crate::diagnostics::SourceSpan;
use crate::expr::{Fields, Program, Scope, Value, to_variable_name};
use crate::geometry::{Length, Outline, Size};
use crate::manifest::Kind;
use crate::manifest::print::Layout;
use crate::manifest::table::DataFile;
use crate::manifest::values::Hidden;
use crate::strings;

/// A game at one player count, with every default applied.
pub struct Game {
    /// `name` in `[game]`.
    pub name: String,
    /// `version` in `[game]`.
    pub version: Option<String>,
    /// `designers` in `[game]`.
    pub designers: Vec<String>,
    /// The player count that the pieces are resolved for.
    pub players: u32,
    /// In the order written.
    pub sets: Vec<Arc<Set>>,
    /// The lookup tables, in the order written.
    pub(crate) tables: Vec<Arc<Table>>,
    /// The vars, `players` and `game`.
    pub(crate) globals: Scope,
    /// Each set and lookup table as expressions see it, by key.
    pub(crate) set_values: Arc<Fields>,
    /// The paper within its margins, which a piece under `[pages]` fills.
    pub(crate) page_size: Size,
}

impl Game {
    /// The name of the game's output.
    pub(crate) fn get_slug(&self) -> String {
        strings::to_file_stem(&self.name)
    }

    /// What rules and totals can see.
    pub(crate) fn create_scope(&self) -> Scope {
        self.globals.with_last(self.set_values.clone())
    }

    /// Finds a set by its key, as the manifest or an expression writes it.
    pub fn set(&self, key: &str) -> Option<&Arc<Set>> {
        self.sets
            .iter()
            .find(|set| set.key == key || to_variable_name(&set.key) == key)
    }

    /// Whether `program` uses a set or a table that could not be read whole, and so cannot be evaluated.
    pub(crate) fn uses_invalid_set(&self, program: &Program) -> bool {
        self.iter_invalid_keys().any(|key| {
            let variable = to_variable_name(key);
            program.iter_names().any(|name| name == variable)
        })
    }

    /// The keys of the sets and tables that could not be read whole.
    pub(super) fn iter_invalid_keys(&self) -> impl Iterator<Item = &str> {
        let sets = self.sets.iter().filter(|set| set.has_errors);
        let tables = self.tables.iter().filter(|table| table.has_errors);
        sets.map(|set| set.key.as_str())
            .chain(tables.map(|table| table.name.as_str()))
    }
}

/// A lookup table, such as `[tables.factions]`.
pub(crate) struct Table {
    pub name: String,
    /// The table as expressions see it: an [`expr::LookupTable`](crate::expr::LookupTable).
    pub value: Value,
    /// How each row and tab of its data files was classified.
    pub data_files: Arc<[DataFile]>,
    /// The spans of the rows that `where` dropped.
    pub filtered_rows: Vec<SourceSpan>,
    /// An error has been reported that leaves it incomplete.
    pub has_errors: bool,
}

/// The pieces that one table of the manifest defines, such as `[cards.deck]`.
pub struct Set {
    /// The last part of the table's name: `deck`.
    pub key: String,
    /// The name that is shown to users. The default is the key.
    pub title: String,
    /// The first part of the table's name.
    pub kind: Kind,
    /// The cut line of each piece.
    pub(crate) outline: Arc<Outline>,
    /// How far the print extends beyond the cut line.
    pub bleed: Length,
    /// The margin inside the cut line that text must keep clear of.
    pub safe: Length,
    pub(crate) art_bleed: Length,
    /// Only those with at least one copy.
    pub pieces: Vec<Arc<Piece>>,
    /// The spans of the rows that `where` dropped.
    pub(crate) filtered_rows: Vec<SourceSpan>,
    /// The fields that every piece has, each with its header as typed.
    pub(crate) columns: indexmap::IndexMap<Arc<str>, String>,
    /// What the set's templates see besides the piece, such as `width` and `height`.
    pub(crate) template_context: Fields,
    /// What expressions can ask of the set, such as `finds.size`.
    pub(crate) attributes: Fields,
    /// The panels of a piece that is folded up. `outline` is then the whole net's.
    pub(crate) net: Option<Net>,
    /// How many spaces a board has.
    pub(crate) space_count: Option<usize>,
    /// An error has been reported that leaves it incomplete.
    pub(crate) has_errors: bool,
    /// `None` takes the layout of the print run.
    pub(crate) layout: Option<Layout>,
    pub(crate) sheet_options: super::sheet_options::SheetOptions,
    /// The deck that it is shuffled into, with the same spelling in all its sets.
    pub(crate) deck_name: Option<String>,
    /// Which of its pieces must look the same from behind.
    pub(crate) hidden: Hidden,
    /// The fields whose values `each` multiplies out.
    pub(crate) each_fields: Vec<String>,
    /// The names that its keys and the placeholders in its fields use.
    pub(crate) used_fields: HashSet<String>,
    /// Each default that only names another field, as `name = "{{ title }}"` gives `("name", "title")`.
    pub(crate) field_aliases: Vec<(String, String)>,
    /// How each row and tab of its data files was classified.
    pub(crate) data_files: Arc<[DataFile]>,
    pub(crate) spans: SetSpans,
}

/// Where a set's keys are in the manifest. An absent key has the span of the header.
pub(crate) struct SetSpans {
    pub header: SourceSpan,
    pub size: SourceSpan,
    pub front: SourceSpan,
    pub back: SourceSpan,
    pub hidden: SourceSpan,
}

impl Set {
    /// The width and height of each piece, without bleed.
    pub fn get_size(&self) -> Size {
        self.outline.size
    }

    /// The copies of all its pieces.
    pub fn total(&self) -> usize {
        self.pieces.iter().map(|piece| piece.count).sum()
    }

    /// The material that the set goes on, such as `card`.
    pub fn get_stock(&self) -> &str {
        &self.sheet_options.stock
    }

    /// The value of the `group_by` field of `piece`, which may be blank. `None` if the set has no `group_by`.
    pub fn get_group(&self, piece: &Piece) -> Option<String> {
        let field = self.sheet_options.group_by.as_deref()?;
        let value = piece.fields.get(field)?;
        Some(crate::expr::format_value(value).trim().to_owned())
    }

    /// Whether the column `field` is the designer's own bookkeeping, which no output may show.
    pub(crate) fn is_private_column(&self, field: &str) -> bool {
        is_private_column(field, &self.columns)
    }

    /// Equal for the sets that form one pile: those of a deck, or else just this one.
    pub(crate) fn get_pile_key(&self) -> (bool, &str) {
        (
            self.deck_name.is_some(),
            self.deck_name.as_ref().unwrap_or(&self.key),
        )
    }

    /// How messages and `--only` name a piece: `finds/fbi-agent`.
    pub(crate) fn format_piece_path(&self, piece: &Piece) -> String {
        format!("{}/{}", self.key, piece.id)
    }
}
