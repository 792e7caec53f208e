//! Bounds on input, set well above real use. `docs/limits.md` states them.

use crate::diagnostics::{Code, Diagnostic};
use crate::geometry::Length;

/// Copies in a game, rows in a data file, and spaces or links on a board.
pub(crate) const MAX_COPIES: usize = 100_000;
/// Pieces that depend on `players`, added up over the player counts.
pub(crate) const MAX_VARYING_PIECES: usize = 300_000;
/// Sheets that one board is split over.
pub(crate) const MAX_BOARD_PARTS: usize = 2_000;
/// Cells in a data file: its rows times its named columns.
pub(crate) const MAX_CELLS: usize = 5_000_000;
/// The longest side of a piece or of the paper.
pub(crate) const MAX_SIDE: Length = Length::MAX_SIDE;
/// Pixels in one image that is read, or that is drawn whole, as a JPEG is.
pub(crate) const MAX_PIXELS: u64 = 100_000_000;
/// Pixels in an exported PNG, which is drawn in bands, and along one of its sides.
pub(crate) const MAX_PNG_PIXELS: u64 = 500_000_000;
pub(crate) const MAX_PNG_SIDE: u32 = 100_000;
/// Bytes in an SVG once its entities and placeholders are expanded, and in any text file.
pub(crate) const MAX_TEXT_BYTES: usize = 32 << 20;
/// Bytes in a manifest, which takes over a hundred times its size to parse.
pub(crate) const MAX_MANIFEST_BYTES: usize = 4 << 20;
/// Bytes in an image, font or workbook.
pub(crate) const MAX_FILE_BYTES: u64 = 256 << 20;
/// Bytes in a PDF that a game is compared with.
pub(crate) const MAX_PDF_BYTES: u64 = 2 << 30;
/// Bytes in a print record once it is unpacked.
pub(crate) const MAX_RECORD_BYTES: usize = 64 << 20;
/// Elements inside one another in an SVG, and elements that refer to one another in a chain.
pub(crate) const MAX_NESTING_DEPTH: usize = 128;
/// Files that include or link one another in a chain.
pub(crate) const MAX_LINK_DEPTH: usize = 16;
/// Parts that one template includes or imports, counting a file each time that it is named.
pub(crate) const MAX_TEMPLATE_PARTS: usize = 1_000;
/// Shapes, texts and images on one face, counting those in its images.
pub(crate) const MAX_DRAWING_NODES: usize = 2_000_000;
/// Steps that filling in one template or expression may take.
pub(crate) const MAX_TEMPLATE_STEPS: u64 = 5_000_000;
/// The further steps and bytes that a board's template may take for each space, link and border.
pub(crate) const STEPS_PER_BOARD_ITEM: u64 = 1_500;
pub(crate) const BYTES_PER_BOARD_ITEM: usize = 1_500;
/// Operators in one expression, and `elif`s in one template.
pub(crate) const MAX_OPERATORS: usize = 500;
/// Items in all the lists that one `generate_combinations` gives.
pub(crate) const MAX_COMBINATION_ITEMS: usize = 1_000_000;
/// The order of a projective plane.
pub(crate) const MAX_PLANE_ORDER: usize = 64;
/// Circles in one packing.
pub(crate) const MAX_PACKED_CIRCLES: usize = 100;
/// Characters in one text object.
pub(crate) const MAX_TEXT_CHARACTERS: usize = 20_000;
/// Lists and quotes inside one another, in Markdown.
pub(crate) const MAX_MARKDOWN_DEPTH: usize = 8;
/// Cells in the tables of one Markdown text.
pub(crate) const MAX_MARKDOWN_CELLS: usize = 5_000;
/// `piece:` references in a chain.
pub(crate) const MAX_SHOWN_PIECE_DEPTH: usize = 8;
/// Flows inside one another.
pub(crate) const MAX_FLOW_DEPTH: usize = 12;
/// Children of one flow and of the flows in it.
pub(crate) const MAX_FLOW_ITEMS: usize = 2_000;
/// The factor by which `data-zoom` enlarges an image.
pub(crate) const MAX_IMAGE_ZOOM: f64 = 20.0;
/// The largest player count.
pub(crate) const MAX_PLAYERS: u32 = 100;

/// The refusal of input past a limit: `problem` says what is too large.
pub(crate) fn create_limit_error(
    problem: impl std::fmt::Display,
    limit: impl std::fmt::Display,
) -> Diagnostic {
    Diagnostic::new(Code::Limit, format!("{problem}; the limit is {limit}"))
        .add_hint("look for an extra digit or a wrong unit, or split the input up")
}

pub(crate) fn create_pixel_limit_error(subject: &str, width: u32, height: u32) -> Diagnostic {
    create_limit_error(
        format!("{subject} has {width} × {height} pixels"),
        format!("{} megapixels", MAX_PIXELS / 1_000_000),
    )
}
