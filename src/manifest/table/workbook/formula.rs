//! Cell references, and what a formula's text says about its row.

use crate::manifest::table::grid::FormulaKind;

/// The prefixes of the functions that aggregate a range. Files store their English names.
const AGGREGATE_FUNCTIONS: [&str; 8] = [
    "SUM",
    "SUBTOTAL",
    "AGGREGATE",
    "AVERAGE",
    "COUNT",
    "MEDIAN",
    "MIN",
    "MAX",
];

/// A cell's row number, from 1, and its column, from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct CellAddress {
    pub row: usize,
    pub column: usize,
}

/// Parses `B2` or `$B$2`. A whole column such as `B` has the row 0.
pub(crate) fn parse_address(text: &str) -> Option<CellAddress> {
    let text = text.trim_start_matches('$');
    let (letters, digits) = text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
    if !(1..=3).contains(&letters.len()) {
        return None;
    }
    let column = letters.bytes().fold(0, |column, letter| {
        column * 26 + usize::from(letter.to_ascii_uppercase() - b'A') + 1
    });
    let row = if digits.is_empty() {
        0
    } else {
        digits.trim_start_matches('$').parse().ok()?
    };
    Some(CellAddress {
        row,
        column: column - 1,
    })
}

/// Parses `A1:C9`, or one cell.
pub(crate) fn parse_range(text: &str) -> Option<[CellAddress; 2]> {
    let (first, last) = text.split_once(':').unwrap_or((text, text));
    Some([parse_address(first)?, parse_address(last)?])
}

/// Classifies the formula at `address`, in the syntax of XLSX (`SUM(B2:B9)`) or ODS (`SUM([.B2:.B9])`).
pub(crate) fn classify_formula(formula: &str, address: CellAddress) -> FormulaKind {
    if !formula.contains(':')
        || !AGGREGATE_FUNCTIONS
            .iter()
            .any(|function| formula.contains(function))
    {
        return FormulaKind::Other;
    }
    let formula = formula.replace("[.", "[").replace(":.", ":");
    let is_reference_character =
        |c: char| c.is_alphanumeric() || matches!(c, '$' | ':' | '!' | '.');
    let mut kind = FormulaKind::Other;
    for reference in formula
        .split(|c| !is_reference_character(c))
        .filter(|part| part.contains(':'))
    {
        let local_part = reference.rsplit(['!', '.']).next().unwrap_or(reference);
        let Some([first, last]) = parse_range(local_part) else {
            continue;
        };
        let is_on_other_tab = local_part.len() < reference.len();
        let is_whole_column = first.row == 0;
        if is_on_other_tab || is_whole_column {
            kind = FormulaKind::Aggregate;
        } else if first.row < last.row && !(first.row..=last.row).contains(&address.row) {
            if (first.column..=last.column).contains(&address.column) {
                return FormulaKind::ColumnTotal;
            }
            kind = FormulaKind::Aggregate;
        }
    }
    kind
}

/// The URL in a formula such as `IMAGE("https://…")`.
pub(crate) fn get_image_url(formula: &str) -> Option<&str> {
    formula.split_once("IMAGE(\"")?.1.split('"').next()
}
