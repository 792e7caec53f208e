//! The tables of `game.toml`. Their doc comments become the descriptions in the JSON Schema.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::board::{BorderTable, GridTable, LegendEntry, LinkTable, SpaceTable, TrackTable};
use super::board_entries::BoardEntries;
use super::data_values::{RowCount, Separator, TextEncoding, TextList};
use super::grid_size::GridSize;
use super::kind::Kind;
use super::print::{Layout, PrintSettings};
use super::table::HiddenRows;
use super::values::{
    AllowedCode, AnyValue, BoundedInteger, CountExpression, Degrees, Hidden, LanguageTag, Players,
    SizeSpec, Spanned, Version,
};
use crate::geometry::Length;

/// Values by name, each with its place.
pub(crate) type Inline = IndexMap<String, Spanned<AnyValue>>;
type Sets = IndexMap<Spanned<String>, SetTable>;

/// A Punchboard manifest.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "Punchboard game")]
pub(crate) struct Document {
    /// The game's name and players.
    pub game: Option<Spanned<GameTable>>,
    /// Numbers of the rules, used by text, art and checks alike.
    pub vars: IndexMap<Spanned<String>, AnyValue>,
    /// How the pieces go on paper.
    pub print: Option<Spanned<PrintSettings>>,
    /// A deck's own tokens, such as "{T}", and the file or icon that each stands for.
    pub icons: IndexMap<String, Spanned<String>>,
    /// Settings of the checks.
    pub check: CheckTable,
    /// The rulebook whose component list is checked.
    pub rulebook: Option<Spanned<RulebookTable>>,
    /// Relations that must hold at every player count.
    pub rules: Vec<RuleTable>,
    /// Lookup tables, such as factions or keywords, for fields, templates and rules.
    pub tables: IndexMap<Spanned<String>, LookupTableKeys>,
    /// Sets of cards.
    pub cards: Sets,
    /// Sets of round tokens.
    pub disks: Sets,
    /// Sets of tiles.
    pub tiles: Sets,
    /// Boards, split over sheets when they are larger than the paper.
    pub boards: Sets,
    /// Sets of fold-over figures with a base.
    pub standees: Sets,
    /// Dice, printed as nets with glue tabs.
    pub dice: Sets,
    /// Tuck boxes.
    pub boxes: Sets,
    /// Player aids and score sheets, each of which fills a sheet within its margins.
    pub pages: Sets,
    /// Things that are counted but not printed.
    pub supplies: Sets,
}

impl Document {
    /// Removes the sets of all kinds, and returns them in the order written.
    pub(crate) fn take_sets(&mut self) -> Vec<(Kind, Spanned<String>, SetTable)> {
        let kinds = [
            (Kind::Cards, &mut self.cards),
            (Kind::Disks, &mut self.disks),
            (Kind::Tiles, &mut self.tiles),
            (Kind::Boards, &mut self.boards),
            (Kind::Standees, &mut self.standees),
            (Kind::Dice, &mut self.dice),
            (Kind::Boxes, &mut self.boxes),
            (Kind::Pages, &mut self.pages),
            (Kind::Supplies, &mut self.supplies),
        ];
        let mut sets: Vec<_> = kinds
            .into_iter()
            .flat_map(|(kind, sets)| sets.drain(..).map(move |(key, table)| (kind, key, table)))
            .collect();
        sets.sort_by_key(|(_, key, _)| key.range.start);
        sets
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct GameTable {
    /// The game's name. Its slug names the output.
    pub name: String,
    /// Printed in each sheet's margin.
    pub version: Option<Version>,
    /// Credited on the cover and in the PDF.
    #[serde(default)]
    pub designers: Vec<String>,
    /// Language tags such as "de" or "pt-BR". The first is the language of the game's text. Default: English.
    #[serde(default)]
    pub languages: Vec<LanguageTag>,
    /// A number, a range such as "2-5", or an open range such as "3+".
    pub players: Option<Players>,
    /// Further manifests of sets and rules.
    #[serde(default)]
    pub include: Vec<Spanned<String>>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct CheckTable {
    /// Names of diagnostics to pass over in the whole game.
    pub allow: Vec<AllowedCode>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct RulebookTable {
    /// A Markdown or plain-text file.
    pub file: Spanned<String>,
    /// The heading of the component list. Default: Components, Contents or Pieces.
    pub section: Option<String>,
    /// Phrases of the list, each with the expression that counts it, or false for no component.
    #[serde(default)]
    pub terms: IndexMap<String, Spanned<AnyValue>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct RuleTable {
    /// The rule in words.
    pub name: Option<String>,
    /// The key of a set. The rule is checked for each of its pieces, whose fields are in scope.
    pub each: Option<Spanned<String>>,
    /// An expression that must be true.
    pub check: Spanned<String>,
    /// An expression; the rule applies only where it is true.
    pub when: Option<Spanned<String>>,
    /// Whether a failure is an error or a warning.
    #[serde(default)]
    pub level: Level,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    #[default]
    Error,
    Warning,
}

/// A lookup table.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct LookupTableKeys {
    /// The column whose value selects a row. Default: the first.
    pub key: Option<Spanned<String>>,
    /// The rows, each a table of fields.
    pub rows: Option<Vec<Spanned<Inline>>>,
    /// A CSV, TSV, XLSX, ODS, XLS or JSON file of rows, a Google Sheets link, or a list of those.
    pub data: Option<Spanned<TextList>>,
    /// A workbook's tab, a list of tabs, or "*" for every visible one. Default: the first.
    pub sheet: Option<Spanned<TextList>>,
    /// The header's row, as the spreadsheet numbers it. 0 for no header.
    pub header_row: Option<Spanned<RowCount>>,
    /// Names for the columns, by position. They replace the header's.
    pub columns: Option<Spanned<Vec<String>>>,
    /// So many last rows are not part of the table. 0 says that all rows are.
    pub footer_row_count: Option<Spanned<RowCount>>,
    /// The character between the cells of a text file.
    pub separator: Option<Spanned<Separator>>,
    /// The encoding of a text file that is not Unicode, such as "windows-1252".
    pub encoding: Option<Spanned<TextEncoding>>,
    /// Whether rows that are hidden by hand or struck through are part of the table.
    pub hidden_rows: Option<Spanned<HiddenRows>>,
    /// An expression that picks the rows to keep.
    #[serde(rename = "where")]
    pub filter: Option<Spanned<String>>,
    /// Fields for the rows that lack them or leave them blank.
    pub defaults: Inline,
}

/// A set of pieces.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SetTable {
    /// What people call the set. May hold placeholders. Default: its key.
    pub title: Option<Spanned<String>>,
    /// A preset such as "poker" or "a6", one length, or a width and a height.
    pub size: Option<Spanned<SizeSpec>>,
    /// rect, circle, hex, hex-flat, or an SVG file that holds an outline.
    pub shape: Option<Spanned<String>>,
    /// The radius of a rectangle's corners.
    pub corner: Option<Spanned<Length>>,
    /// How far art is printed past the cut.
    pub bleed: Option<Spanned<Length>>,
    /// The inset that text keeps clear of.
    pub safe: Option<Spanned<Length>>,
    /// An SVG template, a picture, or the name of a built-in template. May hold placeholders.
    pub front: Option<Spanned<String>>,
    /// Like `front`; "front" repeats the front.
    pub back: Option<Spanned<String>>,
    /// How far the page of the front and back files already reaches past the cut.
    pub art_bleed: Option<Spanned<Length>>,
    /// Cards, disks and tiles: degrees by which the front is turned clockwise onto the piece. 90 is landscape.
    pub rotate: Option<Spanned<Degrees>>,
    /// Overrides the game's layout for this set.
    pub layout: Option<Layout>,
    /// The material that the set goes on: any word. Default: card, chipboard or board, by its kind.
    pub stock: Option<Spanned<String>>,
    /// A field. Each of its values starts a labelled block on the sheets.
    pub group_by: Option<Spanned<String>>,
    /// The columns and rows of pieces between gutters.
    pub block_size: Option<Spanned<GridSize>>,
    /// The pieces, each a table of fields.
    pub pieces: Option<Vec<Spanned<Inline>>>,
    /// A CSV, TSV, XLSX, ODS, XLS or JSON file of pieces, a Google Sheets link, or a list of those.
    pub data: Option<Spanned<TextList>>,
    /// A workbook's tab, a list of tabs, or "*" for every visible one. Default: the first.
    pub sheet: Option<Spanned<TextList>>,
    /// The header's row, as the spreadsheet numbers it. 0 for no header.
    pub header_row: Option<Spanned<RowCount>>,
    /// Names for the columns, by position. They replace the header's.
    pub columns: Option<Spanned<Vec<String>>>,
    /// So many last rows are not pieces. 0 says that all rows are.
    pub footer_row_count: Option<Spanned<RowCount>>,
    /// The character between the cells of a text file.
    pub separator: Option<Spanned<Separator>>,
    /// The encoding of a text file that is not Unicode, such as "windows-1252".
    pub encoding: Option<Spanned<TextEncoding>>,
    /// Whether rows that are hidden by hand or struck through are pieces.
    pub hidden_rows: Option<Spanned<HiddenRows>>,
    /// An expression that picks the rows to keep.
    #[serde(rename = "where")]
    pub filter: Option<Spanned<String>>,
    /// Fields for the pieces that lack them or leave them blank.
    pub defaults: Inline,
    /// A template for each piece's id.
    pub id: Option<Spanned<String>>,
    /// Fields with a list, or an expression that gives one: every piece once per combination.
    pub each: Inline,
    /// Copies of each piece: a number or an expression.
    pub count: Option<Spanned<CountExpression>>,
    /// What the set's copies must add up to: a number or an expression.
    pub total: Option<Spanned<CountExpression>>,
    /// true if all backs must look the same, or a field within whose values they must.
    pub hidden: Option<Spanned<Hidden>>,
    /// Cards, disks and tiles: sets with the same deck share a built-in back, `hidden` and a pile on a tabletop.
    pub deck: Option<Spanned<String>>,
    /// Names of diagnostics to pass over for this set's pieces.
    pub allow: Vec<AllowedCode>,
    /// Boards: square or hexagonal cells.
    pub grid: Option<Spanned<GridTable>>,
    /// Boards: the grid's extent as text, one character a cell. A blank is no space.
    pub map: Option<Spanned<String>>,
    /// Boards: what each character of the map stands for.
    pub legend: Option<IndexMap<Spanned<String>, Spanned<LegendEntry>>>,
    /// Boards: what the entries of `spaces` and `borders` with each `kind` have in common.
    pub kinds: Option<Spanned<IndexMap<String, Spanned<super::board::SpaceProperties>>>>,
    /// Boards: free spaces, and changes to those of the grid and the track. A list, or a data file.
    pub spaces: Option<Spanned<BoardEntries<SpaceTable>>>,
    /// Boards: rivers and walls on the edges between spaces. A list, or a data file.
    pub borders: Option<Spanned<BoardEntries<BorderTable>>>,
    /// Boards: links between spaces.
    pub links: Option<Spanned<Vec<Spanned<LinkTable>>>>,
    /// Boards: a track of numbered spaces.
    pub track: Option<Spanned<TrackTable>>,
    /// Boards: a picture under the spaces.
    pub background: Option<Spanned<String>>,
    /// Boards: whether the cells' names are printed.
    pub coordinates: Option<Spanned<bool>>,
    /// Boards: the columns and rows of equal panels that the board folds into.
    pub panels: Option<Spanned<GridSize>>,
    /// Dice: 4, 6 or 8. Default: as many as `faces` lists, or 6.
    pub sides: Option<Spanned<BoundedInteger>>,
    /// Dice: what each side shows, as text or a table of fields. Default: numbers.
    pub faces: Option<Spanned<Vec<Spanned<AnyValue>>>>,
    /// Boxes: the key of the set that goes in the box, or a list of keys.
    pub holds: Option<Spanned<TextList>>,
    /// Boxes: the thickness of one piece that goes in the box. Default: 0.4mm.
    pub thickness: Option<Spanned<Length>>,
}

/// The JSON Schema of a manifest, for completion in editors.
pub(crate) fn generate_schema() -> serde_json::Value {
    // Draft 7 is the newest that Taplo reads.
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    generator.into_root_schema_for::<Document>().to_value()
}
