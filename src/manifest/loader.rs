//! Loads a game's manifest, and merges the manifests that it includes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

use super::board_rows::list_data_sources;
use super::link::SheetLink;
use super::lookup_table::LookupTableDefinition;
use super::parse::{KeyPath, parse_document};
use super::print::PrintSettings;
use super::set::SetDefinition;
use super::tables::{Document, GameTable, RuleTable, RulebookTable};
use crate::diagnostics::{Code, Diagnostic, Report, Source, SourceSpan};
use crate::expr::{self, Value};
use crate::input::Files;
use crate::{limits, strings};

/// The manifest's name in a game's directory.
pub(crate) const FILE_NAME: &str = "game.toml";

/// A game's manifest and all that it includes.
#[derive(Debug, Default)]
pub(crate) struct Manifest {
    pub game: GameTable,
    pub vars: IndexMap<Arc<str>, (Value, SourceSpan)>,
    pub print: PrintSettings,
    /// Each token, and the file or icon that it stands for.
    pub icons: IndexMap<String, (String, SourceSpan)>,
    pub allow: Vec<Code>,
    pub rulebook: Option<(RulebookTable, Arc<Source>)>,
    pub rules: Vec<(RuleTable, Arc<Source>)>,
    /// In the order written.
    pub lookup_tables: Vec<Arc<LookupTableDefinition>>,
    /// In the order written.
    pub sets: Vec<Arc<SetDefinition>>,
}

/// One manifest file.
struct ParsedFile {
    source: Arc<Source>,
    document: Document,
    /// The keys that were invalid, and so were reported and removed.
    removed_keys: Vec<KeyPath>,
}

impl Manifest {
    /// Reads as much as can be read, and reports the rest. Returns `None` if a file is not valid TOML.
    pub(crate) fn read(files: &Files, path: &Path, report: &mut Report) -> Option<Self> {
        let mut manifest = Self::default();
        let mut main_file = parse_file(files, path, None, report)?;
        let main_source = main_file.source.clone();
        manifest.take_game_tables(&mut main_file, report);
        manifest.merge_manifest(main_file, files, report);

        let mut read_paths: Vec<PathBuf> = vec![path.to_owned()];
        let mut is_complete = true;
        for include in manifest.game.include.clone() {
            let span = main_source.get_span(include.range.clone());
            let path = Files::join_typed_path(Path::new(""), &include);
            if read_paths.contains(&path) {
                let message = format!("`{}` is included twice, or includes itself", path.display());
                report.push(
                    Diagnostic::new(Code::Manifest, message)
                        .set_default_span(&span)
                        .add_hint("name each manifest once"),
                );
                is_complete = false;
            } else if let Some(file) = parse_file(files, &path, Some(&span), report) {
                report.extend(find_misplaced_tables(&file));
                manifest.merge_manifest(file, files, report);
            } else {
                is_complete = false;
            }
            read_paths.push(path);
        }
        report.extend(manifest.find_table_name_clashes());
        is_complete.then_some(manifest)
    }

    /// An error for each lookup table whose name expressions already use for a var, a set or another table.
    fn find_table_name_clashes(&self) -> Vec<Diagnostic> {
        let vars = self.vars.iter().map(|(name, (_, span))| (&**name, span));
        let sets = self.sets.iter().map(|set| (set.key.as_str(), &set.span));
        let mut spans: IndexMap<String, &SourceSpan> = vars
            .chain(sets)
            .map(|(name, span)| (expr::to_variable_name(name), span))
            .collect();
        let mut errors = Vec::new();
        for table in &self.lookup_tables {
            if let Some(first_span) = spans.insert(expr::to_variable_name(&table.name), &table.span)
            {
                errors.push(create_duplicate_error(&table.name, &table.span, first_span));
            }
        }
        errors
    }

    /// Takes the tables that only the main manifest may have.
    fn take_game_tables(&mut self, file: &mut ParsedFile, report: &mut Report) {
        let lacks_name = match &file.document.game {
            Some(game) => game.name.trim().is_empty(),
            // An invalid table has been reported already.
            None => !file.removed_keys.iter().any(|path| path[0] == "game"),
        };
        if lacks_name {
            let error = Diagnostic::new(Code::Manifest, "the game has no name")
                .set_default_span(&file.source.get_line_span(1));
            report.push(
                error.add_hint("start the file with the lines [game] and name = \"My Game\""),
            );
        }
        self.game = file
            .document
            .game
            .take()
            .map(|table| table.value)
            .unwrap_or_default();
        self.print = file
            .document
            .print
            .take()
            .map(|table| table.value)
            .unwrap_or_default();
        self.rulebook = file
            .document
            .rulebook
            .take()
            .map(|table| (table.value, file.source.clone()));
    }

    /// Adds the vars, icons, rules, lookup tables and sets of `file`.
    fn merge_manifest(&mut self, file: ParsedFile, files: &Files, report: &mut Report) {
        let ParsedFile {
            source,
            mut document,
            removed_keys,
        } = file;
        let sets = document.take_sets();
        for (name, value) in document.vars {
            let span = source.get_span(name.range.clone());
            let previous = self.vars.insert(
                name.as_str().into(),
                (expr::from_toml(&value.0), span.clone()),
            );
            report.extend(
                previous.map(|(_, first_span)| create_duplicate_error(&name, &span, &first_span)),
            );
        }
        let icons = document
            .icons
            .into_iter()
            .filter(|(token, _)| !token.is_empty());
        self.icons
            .extend(icons.map(|(token, file)| (token, (file.value, source.get_span(file.range)))));
        self.allow
            .extend(document.check.allow.iter().map(|allowed| allowed.0));
        self.rules.extend(
            document
                .rules
                .into_iter()
                .map(|rule| (rule, source.clone())),
        );
        for (name, keys) in document.tables {
            let key_path = ["tables".to_owned(), name.value.clone()];
            let span = source.get_span(name.range);
            let mut table = LookupTableDefinition::read(span, name.value, keys, files, report);
            table.has_errors |= removed_keys.iter().any(|path| path.starts_with(&key_path));
            if let Some(error) = table.find_missing_rows().filter(|_| !table.has_errors) {
                report.push(error);
                table.has_errors = true;
            }
            self.lookup_tables.push(Arc::new(table));
        }

        // Keys name directories too, so two may not differ in letter case or punctuation alone.
        let mut spans_by_stem: IndexMap<_, _> = self
            .sets
            .iter()
            .map(|set| (strings::to_file_stem(&set.key), set.span.clone()))
            .collect();
        for (kind, key, table) in sets {
            let span = source.get_span(key.range);
            if let Some(first_span) =
                spans_by_stem.insert(strings::to_file_stem(&key.value), span.clone())
            {
                report.push(create_duplicate_error(&key.value, &span, &first_span));
                continue;
            }
            let key_path = [kind.get_name().to_owned(), key.value.clone()];
            let mut set = SetDefinition::read(span, key.value, kind, table, files, report);
            set.has_errors |= removed_keys.iter().any(|path| path.starts_with(&key_path));
            self.sets.push(Arc::new(set));
        }
    }
}

/// `include_span` is where an included file was named.
fn parse_file(
    files: &Files,
    path: &Path,
    include_span: Option<&SourceSpan>,
    report: &mut Report,
) -> Option<ParsedFile> {
    let source = files.read_text_up_to(path, limits::MAX_MANIFEST_BYTES);
    let source = report.record_error(source.map_err(|error| {
        include_span
            .into_iter()
            .fold(error.require_file(), Diagnostic::set_default_span)
    }))?;
    let (document, removed_keys) = parse_document(&source, report)?;
    Some(ParsedFile {
        source,
        document,
        removed_keys,
    })
}

/// An error for each table of an included file that belongs in the main one.
fn find_misplaced_tables(file: &ParsedFile) -> impl Iterator<Item = Diagnostic> {
    let Document {
        game,
        print,
        rulebook,
        ..
    } = &file.document;
    let ranges = [
        game.as_ref().map(|table| &table.range),
        print.as_ref().map(|table| &table.range),
        rulebook.as_ref().map(|table| &table.range),
    ];
    ranges.into_iter().flatten().map(|range| {
        Diagnostic::new(Code::Manifest, format!("this table belongs in {FILE_NAME}"))
            .set_default_span(&file.source.get_span(range.clone()))
            .add_hint("an included manifest holds sets, lookup tables, rules, vars and icons")
    })
}

fn create_duplicate_error(name: &str, span: &SourceSpan, first_span: &SourceSpan) -> Diagnostic {
    Diagnostic::new(Code::Manifest, format!("`{name}` is defined twice"))
        .set_default_span(span)
        .add_related_span(first_span, "first here")
        .add_hint("rename one of them")
}

/// The Google Sheets that the manifest at `path` and its includes link, each with its span. No data file
/// is read, and any mistake is left for [`Manifest::read`] to report.
pub(crate) fn find_links(files: &Files, path: &Path) -> IndexMap<SheetLink, SourceSpan> {
    let parse_if_relevant = |path: &Path| {
        let source = files
            .read_text_up_to(path, limits::MAX_MANIFEST_BYTES)
            .ok()?;
        // Most games link nothing, and their manifests need not be parsed twice.
        let is_relevant =
            source.text.contains("docs.google.com") || source.text.contains("include");
        is_relevant.then(|| parse_file(files, path, None, &mut Report::default()))?
    };
    let Some(main_file) = parse_if_relevant(path) else {
        return IndexMap::new();
    };
    let includes = main_file
        .document
        .game
        .iter()
        .flat_map(|game| &game.include);
    let included_files: Vec<_> = includes
        .filter_map(|include| parse_if_relevant(&Files::join_typed_path(Path::new(""), include)))
        .collect();
    let mut links = IndexMap::new();
    for mut file in std::iter::once(main_file).chain(included_files) {
        let sets = file.document.take_sets();
        let board_sources: Vec<_> = sets
            .iter()
            .flat_map(|(_, _, set)| list_data_sources(set))
            .collect();
        let board_keys = board_sources.iter().map(|source| source.get_data_keys());
        let set_keys = sets
            .iter()
            .map(|(_, _, set)| set.get_data_keys())
            .chain(board_keys);
        let tables = file.document.tables.values();
        for keys in set_keys.chain(tables.map(|table| table.get_data_keys())) {
            let Some(data) = keys.data else { continue };
            for url in &data.0 {
                let span = file.source.get_span(data.range.clone()).narrow_to(url);
                links.extend(
                    SheetLink::parse(url, keys.sheet.is_some())
                        .ok()
                        .map(|link| (link, span)),
                );
            }
        }
    }
    links
}
