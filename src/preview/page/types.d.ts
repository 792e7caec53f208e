// Generated from src/preview/api by `PUNCHBOARD_ACCEPT=1 cargo test --lib declarations`.

/** The result of one load. */
export type StateView = {
  version: number;
  /** The directory of each game that the page can select. */
  games: Array<string>;
  trial: Overrides;
  /** The load had a fatal error, so `game` is from the last load that had none. */
  isStale: boolean;
  problems: ReportView;
  game: GameView | null;
};

/** The page's selection of a game, a player count and var values. */
export type Overrides = {
  /** An index into the list of games. */
  game: number;
  players: number | null;
  /** The text of each value, as for `--var`. */
  vars: Record<string, string>;
};

export type ReportView = {
  errors: number;
  warnings: number;
  /** The number of diagnostics that are omitted from `findings`. */
  unlisted: number;
  findings: Array<DiagnosticView>;
  /** The highest severity of each `set/id` that has a diagnostic. */
  pieces: Record<string, SeverityView>;
};

export type DiagnosticView = {
  /** Its code, such as `overflow`. */
  name: string;
  severity: SeverityView;
  message: string;
  /** Its source lines and hints, as the command line prints them. */
  detail: string;
};

export type SeverityView = "note" | "warning" | "error";

export type GameView = {
  name: string;
  version: string | null;
  /** The player count that is printed. */
  players: number;
  /** Each player count that is checked. */
  playerCounts: Array<number>;
  vars: Array<VarView>;
  rules: Array<RuleView>;
  sets: Array<SetView>;
};

export type VarView = {
  name: string;
  /** The value without the page's overrides, as it is typed after `--var`. */
  value: string;
};

export type RuleView = {
  name: string;
  /** The source text of its expression. */
  check: string;
  /** Its file name and line, as `game.toml:12`. */
  place: string;
  verdicts: Array<RuleStatusView>;
};

export type RuleStatusView = {
  verdict: "passed";
  players: number;
} | {
  verdict: "failed";
  players: number;
  why: string;
} | {
  verdict: "skipped";
  players: number;
};

/** Lengths are in millimetres. */
export type SetView = {
  key: string;
  title: string;
  kind: string;
  width: number;
  height: number;
  corner: number;
  bleed: number;
  safe: number;
  /** The SVG path data of the cut, on the front and on the back. */
  outlines: Array<string>;
  /** The header of each column that is not private. */
  columns: Array<string>;
  pieces: Array<PieceView>;
};

export type PieceView = {
  id: string;
  name: string;
  copies: number;
  /** The images of its front and any back. A supply has neither. */
  faces: Array<ImageId>;
  /** One for each of its set's `columns`. */
  cells: Array<string>;
};

/** A hexadecimal hash that changes whenever the image does. */
export type ImageId = string;

export type SheetListView = {
  /** The settings to select in the print dialog. */
  dialog: string;
  sheets: Array<SheetView>;
};

/** Lengths are in millimetres. */
export type SheetView = {
  width: number;
  height: number;
  /** The titles of the sets that begin on this sheet. */
  begins: Array<string>;
  /** The images of its front and any back. */
  sides: Array<ImageId>;
};

export type ComparisonView = {
  /** The name of the PDF or revision. */
  since: string;
  /** The number of copies to print. */
  print: number;
  changes: Array<ChangeView>;
  notes: Array<string>;
  /** One sentence that summarizes the changes. */
  verdict: string;
  removals: Array<RemovalView>;
};

export type ChangeView = {
  /** Its kind, such as `added` or `removed`. */
  change: string;
  /** The piece's `set/id`. */
  piece: string;
};

export type RemovalView = {
  copies: number;
  label: string;
  /** The piece's `set/id`. */
  piece: string;
  reason: RemovalReason;
};

export type RemovalReason = {
  kind: "replaced";
} | {
  kind: "parts_replaced";
  printed_parts: number;
  total_parts: number;
} | {
  kind: "removed";
} | {
  kind: "surplus";
};
