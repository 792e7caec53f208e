//! Text that a designer wrote, and spans in it.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// A text file. A workbook's tab is one too, written out with one line a row.
#[derive(Debug)]
pub struct Source {
    /// The path as messages show it.
    pub path: PathBuf,
    /// The decoded text. For a tab of a workbook, it is the text of the cells, a row a line.
    pub text: String,
    line_starts: OnceLock<Vec<usize>>,
    tab: Option<TabLayout>,
    is_built_in: bool,
    /// In ascending order of line. It is empty unless other files were spliced into this one.
    line_origins: Vec<LineOrigin>,
}

/// Says that the lines of a spliced document from `line` on are those of `source` from `source_line` on.
#[derive(Debug)]
pub(crate) struct LineOrigin {
    pub line: usize,
    pub source: Arc<Source>,
    pub source_line: usize,
}

/// Maps the text of a workbook's tab back to its cells.
#[derive(Debug)]
struct TabLayout {
    name: String,
    /// The offset and the column of each cell, in ascending order of offset.
    cell_starts: Vec<(u32, u32)>,
}

impl Source {
    fn from_text(path: PathBuf, text: String) -> Self {
        Self {
            path,
            text,
            line_starts: OnceLock::new(),
            tab: None,
            is_built_in: false,
            line_origins: Vec::new(),
        }
    }

    pub(crate) fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self::from_text(path.into(), text.into()))
    }

    /// Stands for `main` with other files spliced into it. Its spans point into the original files: a line
    /// is one of the spliced document, and a byte range is one of `main`, which the first origin must name.
    pub(crate) fn from_line_origins(main: &Self, line_origins: Vec<LineOrigin>) -> Arc<Self> {
        Arc::new(Self {
            line_origins,
            ..Self::from_text(main.path.clone(), main.text.clone())
        })
    }

    /// Text that is compiled in, and so has a `description` in place of a path.
    pub(crate) fn from_built_in(description: String, text: &str) -> Arc<Self> {
        Arc::new(Self {
            is_built_in: true,
            ..Self::from_text(description.into(), text.into())
        })
    }

    pub(super) fn is_built_in(&self) -> bool {
        self.is_built_in
    }

    /// A workbook's tab. `cell_starts` holds the offset in `text` and the column of each cell.
    pub(crate) fn from_tab(
        path: &Path,
        text: String,
        name: &str,
        cell_starts: Vec<(u32, u32)>,
    ) -> Arc<Self> {
        let tab = Some(TabLayout {
            name: name.to_owned(),
            cell_starts,
        });
        Arc::new(Self {
            tab,
            ..Self::from_text(path.to_owned(), text)
        })
    }

    /// The name of the tab, if this is one tab of a workbook.
    pub fn get_tab_name(&self) -> Option<&str> {
        Some(&self.tab.as_ref()?.name)
    }

    /// The span of a range of bytes, widened to whole characters and kept inside the text.
    pub(crate) fn get_span(self: &Arc<Self>, range: Range<usize>) -> SourceSpan {
        if let Some(origin) = self.line_origins.first() {
            return origin.source.get_span(range);
        }
        let start = self.text.floor_char_boundary(range.start);
        SourceSpan {
            source: self.clone(),
            range: start..self.text.ceil_char_boundary(range.end).max(start),
        }
    }

    /// The span of a line, counted from 1, without its indentation.
    pub(crate) fn get_line_span(self: &Arc<Self>, number: usize) -> SourceSpan {
        let origin_count = self
            .line_origins
            .partition_point(|origin| origin.line <= number);
        if let Some(origin) = self.line_origins[..origin_count].last() {
            return origin
                .source
                .get_line_span(origin.source_line + number - origin.line);
        }
        let get_start = |index| {
            self.get_line_starts()
                .get(index)
                .copied()
                .unwrap_or(self.text.len())
        };
        // A minified drawing is one long line, which must not be searched again for each element.
        let start = get_start(number.max(1) - 1);
        let line = self.text[start..get_start(number.max(1))].trim_end();
        self.get_span(start + line.len() - line.trim_start().len()..start + line.len())
    }

    /// The line and column, counted from 1, of a byte.
    pub fn get_position(&self, offset: usize) -> (usize, usize) {
        let line = self.get_line_number(offset);
        (
            line,
            self.text[self.get_line_starts()[line - 1]..offset]
                .chars()
                .count()
                + 1,
        )
    }

    /// The line, counted from 1, of a byte.
    pub(crate) fn get_line_number(&self, offset: usize) -> usize {
        self.get_line_starts()
            .partition_point(|&start| start <= offset)
    }

    fn get_line_starts(&self) -> &[usize] {
        let find_line_starts = || self.text.match_indices('\n').map(|(offset, _)| offset + 1);
        self.line_starts
            .get_or_init(|| std::iter::once(0).chain(find_line_starts()).collect())
    }
}

/// A range of bytes in a source.
#[derive(Clone)]
pub struct SourceSpan {
    /// The file that holds the text.
    pub source: Arc<Source>,
    /// Byte offsets into [`Source::text`].
    pub range: Range<usize>,
}

impl SourceSpan {
    /// The text that the span covers.
    pub fn get_text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    /// The line on which the span starts, counted from 1.
    pub fn get_line_number(&self) -> usize {
        self.source.get_line_number(self.range.start)
    }

    /// In a workbook, the cell that it covers, as `B2`, or the cells, as `A2:C2`.
    pub fn format_cell_range(&self) -> Option<String> {
        let cell_starts = &self.source.tab.as_ref()?.cell_starts;
        let format_cell = |offset: usize| {
            let index = cell_starts
                .partition_point(|(start, _)| *start as usize <= offset)
                .checked_sub(1)?;
            Some(format!(
                "{}{}",
                crate::strings::format_column_letters(cell_starts[index].1 as usize),
                self.get_line_number()
            ))
        };
        let first = format_cell(self.range.start)?;
        let last = format_cell(self.range.end)?;
        Some(if first == last {
            first
        } else {
            format!("{first}:{last}")
        })
    }

    /// The first `part` within this span, or the whole span if it holds none.
    pub(crate) fn narrow_to(&self, part: &str) -> Self {
        match self.get_text().find(part).filter(|_| !part.is_empty()) {
            Some(offset) => self
                .source
                .get_span(self.range.start + offset..self.range.start + offset + part.len()),
            None => self.clone(),
        }
    }
}

impl std::fmt::Debug for SourceSpan {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{}:{}",
            self.source.path.display(),
            self.get_line_number()
        )
    }
}
