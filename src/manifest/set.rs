//! A set's definition, as it was written, with the files that it names read in.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use kurbo::BezPath;

use super::board::{BorderTable, SpaceTable};
use super::board_rows::{BoardRows, iter_entries, read_board_rows};
use super::data::read_data;
use super::kind::Kind;
use super::outline;
use super::row::Row;
use super::table::DataFile;
use super::tables::SetTable;
use super::values::{Spanned, get_range};
use crate::diagnostics::{Code, Diagnostic, Report, SourceSpan};
use crate::input::Files;
use crate::strings;

#[derive(Debug)]
pub(crate) struct SetDefinition {
    pub key: String,
    pub kind: Kind,
    /// The key in the set's header.
    pub span: SourceSpan,
    pub table: SetTable,
    /// Each field that any row has, with its header as typed.
    pub columns: IndexMap<Arc<str>, String>,
    /// The inline pieces, then the data file's.
    pub rows: Vec<Row>,
    /// How each row and tab of the data files was classified.
    pub data_files: Arc<[DataFile]>,
    /// The entries in the data files of a board's `spaces` and `borders`.
    board_rows: BoardRows,
    /// The outline in the file that `shape` names.
    pub outline: Option<BezPath>,
    /// Part of it could not be read, so any further diagnostic about it might be false.
    pub has_errors: bool,
}

impl SetDefinition {
    pub(super) fn read(
        span: SourceSpan,
        key: String,
        kind: Kind,
        table: SetTable,
        files: &Files,
        report: &mut Report,
    ) -> Self {
        let mut set = Self {
            key,
            kind,
            span,
            table,
            columns: IndexMap::new(),
            rows: Vec::new(),
            data_files: Arc::default(),
            board_rows: BoardRows::default(),
            outline: None,
            has_errors: false,
        };
        let mut set_report = Report::default();
        set_report.extend(set.find_misplaced_keys());
        set_report.extend(set.find_keys_of_stackable_kinds());
        set_report.extend(set.find_keys_of_cut_pieces());
        set.read_inline_pieces();
        set.read_data(files, &mut set_report);
        if let Some(shape) = set
            .table
            .shape
            .as_ref()
            .filter(|shape| shape.to_lowercase().ends_with(".svg"))
        {
            let result =
                outline::read_outline(files, &Files::join_typed_path(Path::new(""), shape));
            set.outline = set_report
                .record_error(result.map_err(|error| error.set_default_span(&set.get_span(shape))));
        }
        set.has_errors = set_report.has_errors();
        report.extend(set_report.into_iter().map(Diagnostic::require_file));
        set
    }

    /// The span of one of this set's values.
    pub(crate) fn get_span<T>(&self, value: &Spanned<T>) -> SourceSpan {
        self.span.source.get_span(value.range.clone())
    }

    /// The span of an optional value, or of the set's header if it is absent.
    pub(crate) fn get_span_or_header<T>(&self, value: &Option<Spanned<T>>) -> SourceSpan {
        value
            .as_ref()
            .map_or_else(|| self.span.clone(), |value| self.get_span(value))
    }

    /// Yields each entry of a board's `spaces` with its span.
    pub(crate) fn iter_space_entries(&self) -> impl Iterator<Item = (&SpaceTable, SourceSpan)> {
        iter_entries(
            self.table.spaces.as_ref(),
            &self.span,
            &self.board_rows.spaces,
        )
    }

    /// Yields each entry of a board's `borders` with its span.
    pub(crate) fn iter_border_entries(&self) -> impl Iterator<Item = (&BorderTable, SourceSpan)> {
        iter_entries(
            self.table.borders.as_ref(),
            &self.span,
            &self.board_rows.borders,
        )
    }

    /// An error for each key that only another kind of set can use.
    fn find_misplaced_keys(&self) -> Vec<Diagnostic> {
        let table = &self.table;
        let legend = table.legend.iter().flat_map(|legend| legend.keys()).next();
        let keys = [
            ("grid", Kind::Boards, get_range(&table.grid)),
            ("map", Kind::Boards, get_range(&table.map)),
            (
                "kinds",
                Kind::Boards,
                table.kinds.as_ref().map(|kinds| kinds.range.clone()),
            ),
            ("legend", Kind::Boards, legend.map(|key| key.range.clone())),
            ("spaces", Kind::Boards, get_range(&table.spaces)),
            ("borders", Kind::Boards, get_range(&table.borders)),
            ("links", Kind::Boards, get_range(&table.links)),
            ("track", Kind::Boards, get_range(&table.track)),
            ("background", Kind::Boards, get_range(&table.background)),
            ("coordinates", Kind::Boards, get_range(&table.coordinates)),
            ("panels", Kind::Boards, get_range(&table.panels)),
            ("sides", Kind::Dice, get_range(&table.sides)),
            ("faces", Kind::Dice, get_range(&table.faces)),
            ("holds", Kind::Boxes, get_range(&table.holds)),
            ("thickness", Kind::Boxes, get_range(&table.thickness)),
        ];
        let create_error = |(key, kind, range): (&str, Kind, Option<Range<usize>>)| {
            let range = range.filter(|_| kind != self.kind)?;
            let message = format!(
                "`{key}` is a key of {}, not of {}",
                kind.get_name(),
                self.kind.get_name()
            );
            let hint = format!(
                "make this set [{}.{}], or put a field of that name in `defaults`",
                kind.get_name(),
                self.key
            );
            Some(self.create_key_error(range, message, hint))
        };
        keys.into_iter().filter_map(create_error).collect()
    }

    /// An error for each key that only cards, disks and tiles can use, if this set is of another kind.
    fn find_keys_of_stackable_kinds(&self) -> Vec<Diagnostic> {
        let keys = [
            (
                "rotate",
                get_range(&self.table.rotate).filter(|_| !self.kind.can_rotate()),
            ),
            ("deck", get_range(&self.table.deck)),
        ];
        let create_error = |(key, range): (&str, Option<Range<usize>>)| {
            let range = range.filter(|_| !self.kind.is_stackable())?;
            let message = format!(
                "`{key}` is a key of cards, disks and tiles, not of {}",
                self.kind.get_name()
            );
            Some(
                Diagnostic::new(Code::UnknownKey, message)
                    .set_default_span(&self.span.source.get_span(range))
                    .add_hint("remove it, or put a field of that name in `defaults`"),
            )
        };
        keys.into_iter().filter_map(create_error).collect()
    }

    /// For a set of pages, an error for each key that only a piece that is cut out can use.
    fn find_keys_of_cut_pieces(&self) -> Vec<Diagnostic> {
        let table = &self.table;
        let keys = [
            ("size", get_range(&table.size)),
            ("shape", get_range(&table.shape)),
            ("corner", get_range(&table.corner)),
            ("bleed", get_range(&table.bleed)),
            ("group_by", get_range(&table.group_by)),
            ("block_size", get_range(&table.block_size)),
        ];
        let create_error = |(key, range): (&str, Option<Range<usize>>)| {
            let range = range.filter(|_| self.kind == Kind::Pages)?;
            let message = format!("pages take no `{key}`, since each fills a sheet");
            let hint = format!(
                "remove it, or make this set [cards.{}] with front = \"page\"",
                self.key
            );
            Some(self.create_key_error(range, message, hint))
        };
        keys.into_iter().filter_map(create_error).collect()
    }

    /// The error for the key at `range`, which this kind of set does not take.
    fn create_key_error(&self, range: Range<usize>, message: String, hint: String) -> Diagnostic {
        Diagnostic::new(Code::UnknownKey, message)
            .set_default_span(&self.span.source.get_span(range))
            .add_hint(hint)
    }

    fn read_inline_pieces(&mut self) {
        for piece in self.table.pieces.iter().flatten() {
            self.columns.extend(
                piece
                    .keys()
                    .map(|name| (strings::to_field_name(name).into(), name.clone())),
            );
            self.rows
                .push(Row::from_inline(piece, self.get_span(piece)));
        }
    }

    fn read_data(&mut self, files: &Files, report: &mut Report) {
        let keys = self.table.get_data_keys();
        let mut data = read_data(keys, Some(&self.table), &self.span, files, report);
        self.columns.extend(data.columns);
        self.rows.append(&mut data.rows);
        self.board_rows = read_board_rows(&self.table, &self.span, files, &mut data.files, report);
        self.data_files = data.files.into();
    }
}
