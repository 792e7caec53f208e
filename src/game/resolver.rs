//! Resolves a manifest's sets in dependency order, to give the game at a player count.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::compiled_set::CompiledSet;
use super::compiled_table::CompiledTable;
use super::deck::check_deck_shape;
use super::dimensions::DEFAULT_PAGE_SIZE;
use super::model::{Game, Set, Table};
use super::piece::Back;
use super::piece_names::fill_pending_names;
use super::set_resolver::resolve_set;
use super::size_field::check_size_field;
use crate::diagnostics::{Code, Diagnostic, Report, Result, SourceSpan};
use crate::expr::{self, Fields, Record, Records, Scope, Value, to_variable_name};
use crate::geometry::Size;
use crate::manifest::{Kind, Manifest};

/// Gives the game at any player count. A set that does not depend on the count is resolved only once.
pub(crate) struct Resolver<'a> {
    manifest: &'a Manifest,
    vars: Scope,
    /// In the order written. They are resolved before any set.
    compiled_tables: Vec<CompiledTable>,
    /// Each set follows those that it uses.
    compiled_sets: Vec<CompiledSet>,
    /// The keys of the sets and tables that depend on `players`.
    varying_keys: HashSet<String>,
    /// The other sets, by key.
    cached_sets: HashMap<String, ResolvedSet>,
    /// The other tables, by name.
    cached_tables: HashMap<String, Arc<Table>>,
    /// The most pieces that the varying sets have had at one player count.
    pub max_varying_piece_count: usize,
    /// The size of every piece under `[pages]`.
    pub page_size: Size,
}

#[derive(Clone)]
struct ResolvedSet {
    set: Arc<Set>,
    /// The set as expressions see it.
    value: Value,
    /// What it counts for against the limit on copies.
    copy_count: usize,
}

impl<'a> Resolver<'a> {
    /// `overrides` holds the names of vars, and the text of the values that replace theirs.
    pub(crate) fn new(
        manifest: &'a Manifest,
        overrides: &[(String, String)],
        report: &mut Report,
    ) -> Result<Self> {
        let vars = apply_overrides(manifest, overrides)?;
        let mut varying_keys = HashSet::new();
        let mut compiled_tables = Vec::new();
        for definition in &manifest.lookup_tables {
            let table = CompiledTable::new(definition, report);
            if table.uses_name("players")
                || varying_keys.iter().any(|key: &String| table.uses_name(key))
            {
                varying_keys.insert(definition.name.clone());
            }
            compiled_tables.push(table);
        }
        let mut unsorted: Vec<CompiledSet> = manifest
            .sets
            .iter()
            .map(|set| CompiledSet::new(set, manifest, report))
            .collect();
        let mut compiled_sets = Vec::new();
        while !unsorted.is_empty() {
            let is_blocked = |set: &CompiledSet| {
                unsorted
                    .iter()
                    .any(|other| other.get_key() != set.get_key() && set.uses_name(other.get_key()))
            };
            // Sets that use each other go in the order written: text can wait, and a count reports the cycle.
            let next = unsorted.remove(
                unsorted
                    .iter()
                    .position(|set| !is_blocked(set))
                    .unwrap_or(0),
            );
            if next.uses_name("players")
                || varying_keys.iter().any(|key: &String| next.uses_name(key))
            {
                varying_keys.insert(next.get_key().to_owned());
            }
            compiled_sets.push(next);
        }
        let vars = Scope::default().with_first(vars);
        Ok(Self {
            manifest,
            vars,
            compiled_tables,
            compiled_sets,
            varying_keys,
            cached_sets: HashMap::new(),
            cached_tables: HashMap::new(),
            max_varying_piece_count: 0,
            page_size: DEFAULT_PAGE_SIZE,
        })
    }

    pub(crate) fn resolve_game(&mut self, players: u32, report: &mut Report) -> Game {
        let mut game = self.create_empty_game(players);
        let mut copy_count = 0;
        let mut varying_piece_count = self.resolve_tables(&mut game, report);
        for compiled_set in &self.compiled_sets {
            let cached = self.cached_sets.get(compiled_set.get_key()).cloned();
            let resolved = cached
                .unwrap_or_else(|| self.resolve_uncached(compiled_set, &game, copy_count, report));
            let set = &resolved.set;
            copy_count += resolved.copy_count;
            if self.varying_keys.contains(&set.key) {
                // Further copies of a piece cost no work, but a board's spaces do.
                varying_piece_count += resolved.copy_count - (set.total() - set.pieces.len())
                    + set.space_count.unwrap_or(0);
            } else {
                self.cached_sets.insert(set.key.clone(), resolved.clone());
            }
            Arc::make_mut(&mut game.set_values)
                .insert(to_variable_name(&set.key).into(), resolved.value);
            game.sets.push(resolved.set);
        }
        self.max_varying_piece_count = self.max_varying_piece_count.max(varying_piece_count);
        game.sets.sort_by_cached_key(|set| {
            self.manifest
                .sets
                .iter()
                .position(|definition| definition.key == set.key)
        });
        add_symbol_replacements(&mut game);
        game
    }

    /// Adds the lookup tables to `game`. Returns the number of rows in those that depend on `players`.
    fn resolve_tables(&mut self, game: &mut Game, report: &mut Report) -> usize {
        let mut varying_row_count = 0;
        for compiled_table in &self.compiled_tables {
            let definition = &compiled_table.definition;
            let table = self.cached_tables.get(&definition.name).cloned();
            let table = table.unwrap_or_else(|| {
                Arc::new(compiled_table.resolve_table(&game.create_scope(), &game.tables, report))
            });
            if self.varying_keys.contains(&table.name) {
                varying_row_count += definition.rows.len();
            } else {
                self.cached_tables.insert(table.name.clone(), table.clone());
            }
            Arc::make_mut(&mut game.set_values)
                .insert(to_variable_name(&table.name).into(), table.value.clone());
            game.tables.push(table);
        }
        varying_row_count
    }

    fn create_empty_game(&self, players: u32) -> Game {
        let table = &self.manifest.game;
        let version = table.version.as_ref().map(|version| version.0.clone());
        let game_value = Record::create_value([
            ("name", Value::from(table.name.as_str())),
            ("version", Value::from(version.clone().unwrap_or_default())),
            ("designers", Value::from(table.designers.clone())),
            (
                "players",
                Value::from(table.players.unwrap_or_default().to_string()),
            ),
        ]);
        Game {
            name: table.name.clone(),
            version,
            designers: table.designers.clone(),
            players,
            sets: Vec::new(),
            tables: Vec::new(),
            globals: self.vars.with_last(Fields::from_iter([
                ("players".into(), Value::from(players)),
                ("game".into(), game_value),
            ])),
            set_values: Arc::default(),
            page_size: self.page_size,
        }
    }

    fn resolve_uncached(
        &self,
        compiled_set: &CompiledSet,
        game: &Game,
        previous_copy_count: usize,
        report: &mut Report,
    ) -> ResolvedSet {
        let mut set_report = Report::default();
        let mut copy_count = previous_copy_count;
        let set = resolve_set(compiled_set, game, &mut copy_count, &mut set_report);
        report.extend(
            set_report
                .into_iter()
                .map(|diagnostic| self.explain_cycle(diagnostic)),
        );
        report.extend(check_size_field(&set).filter(|_| !set.has_errors));
        report.extend(check_deck_shape(
            &set,
            game.sets.iter().map(|other| &**other),
        ));
        let value = create_set_value(&set);
        let own_name = Fields::from_iter([(to_variable_name(&set.key).into(), value.clone())]);
        let mut set = Arc::new(set);
        fill_pending_names(&mut set, &game.create_scope().with_last(own_name));
        ResolvedSet {
            value,
            set,
            copy_count: copy_count - previous_copy_count,
        }
    }

    /// While sets are being resolved, a set's name is unknown only to a set that it depends on.
    fn explain_cycle(&self, diagnostic: Diagnostic) -> Diagnostic {
        let names_set = |span: &&SourceSpan| {
            self.compiled_sets
                .iter()
                .any(|set| to_variable_name(set.get_key()) == span.get_text())
        };
        match diagnostic
            .span
            .as_ref()
            .filter(|_| diagnostic.code == Code::UnknownName)
            .filter(names_set)
        {
            Some(span) => Diagnostic::new(
                Code::Expression,
                format!(
                    "this needs `{}`, which in turn needs this set",
                    span.get_text()
                ),
            )
            .set_default_span(span)
            .add_hint("take the number from a var instead"),
            None => diagnostic,
        }
    }
}

/// Lets the filter `symbol` give distinct symbols to the colours of each printed set.
fn add_symbol_replacements(game: &mut Game) {
    let printed_sets = game.sets.iter().filter(|set| set.kind != Kind::Supplies);
    let colors = printed_sets.map(|set| {
        set.pieces.iter().flat_map(|piece| {
            let is_double_faced = matches!(piece.back, Some(Back::SameAsFront));
            let back_color = piece.fields.get("back_color").filter(|_| is_double_faced);
            piece.fields.get("color").into_iter().chain(back_color)
        })
    });
    if let Some(replacements) = expr::resolve_symbol_clashes(colors) {
        let variable = (expr::SYMBOLS_VARIABLE.into(), replacements);
        game.globals = game.globals.with_last(Fields::from_iter([variable]));
    }
}

fn apply_overrides(manifest: &Manifest, overrides: &[(String, String)]) -> Result<Fields> {
    let mut vars: Fields = manifest
        .vars
        .iter()
        .map(|(name, (value, _))| (name.clone(), value.clone()))
        .collect();
    for (name, text) in overrides {
        let create_error = || {
            Diagnostic::new(Code::Usage, format!("there is no var `{name}`"))
                .suggest_name(name, manifest.vars.keys())
        };
        *vars.get_mut(name.as_str()).ok_or_else(create_error)? = match text.parse::<toml::Value>() {
            Ok(value) if text.starts_with(['[', '{', '"']) || value.is_bool() => {
                expr::from_toml(&value)
            }
            _ => expr::parse_cell(text),
        };
    }
    Ok(vars)
}

fn create_set_value(set: &Set) -> Value {
    let rows = set.pieces.iter().map(|piece| Record {
        fields: piece.fields.clone(),
        copies: piece.count,
        span: Some(piece.span.clone()),
    });
    Value::from_object(Records::new(
        set.key.clone(),
        set.columns.keys().cloned().collect(),
        rows.map(Arc::new).collect(),
        set.attributes.clone(),
    ))
}
