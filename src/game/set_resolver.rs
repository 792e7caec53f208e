//! Resolves one set: its geometry, what its templates see, and its pieces.

use std::sync::Arc;

use super::compiled_set::{CompiledSet, ResolvedRows};
use super::dimensions::{self, Dimensions};
use super::model::{Game, Set, SetSpans};
use super::net::{self, Net, Stack};
use super::sheet_options::SheetOptions;
use super::{board, template_context};
use crate::diagnostics::{Code, Report, Result};
use crate::expr::Fields;
use crate::geometry::Outline;
use crate::manifest::values::SizeSpec;
use crate::manifest::{Kind, SetDefinition};
use crate::{limits, strings};

/// The shape of a set's pieces, with what a board or a net adds to it.
struct SetGeometry {
    dimensions: Dimensions,
    template_context: Fields,
    attributes: Fields,
    space_count: Option<usize>,
    /// A folded piece's panels, and the outline of the whole net.
    net: Option<(Net, Outline)>,
}

/// `game` holds the sets that this one may use. The set's copies are added to `copy_count`.
pub(crate) fn resolve_set(
    compiled_set: &CompiledSet,
    game: &Game,
    copy_count: &mut usize,
    report: &mut Report,
) -> Set {
    let definition = &compiled_set.definition;
    let mut set_report = Report::default();
    let SetGeometry {
        dimensions,
        mut template_context,
        mut attributes,
        space_count,
        net,
    } = resolve_geometry(definition, game, &mut set_report);
    template_context.extend(template_context::build_template_context(
        &dimensions.outline,
        dimensions.bleed,
        dimensions.safe,
    ));
    let size = dimensions.outline.size;
    let title = compiled_set.resolve_title(&game.create_scope(), &mut set_report);
    attributes.extend([
        ("width".into(), size.width.to_mm().into()),
        ("height".into(), size.height.to_mm().into()),
        ("size".into(), size.get_shorter_side().to_mm().into()),
        ("title".into(), title.as_str().into()),
    ]);

    let scope = game
        .globals
        .with_last(template_context.clone())
        .with_last(game.set_values.clone());
    // Once one set has been refused, so is the game.
    let is_past_limit = *copy_count > limits::MAX_COPIES;
    let uses_invalid_key = game
        .iter_invalid_keys()
        .any(|key| compiled_set.uses_name(key));
    // Every lookup in an incomplete table could fail.
    let uses_invalid_table = game
        .tables
        .iter()
        .any(|table| table.has_errors && compiled_set.uses_name(&table.name));
    let ResolvedRows {
        pieces,
        filtered_rows,
    } = match is_past_limit || uses_invalid_table {
        true => ResolvedRows::default(),
        false => compiled_set.resolve_rows(&title, &scope, copy_count, &mut set_report),
    };
    let sheet_options = SheetOptions::resolve(
        &compiled_set.definition,
        &compiled_set.columns,
        &pieces,
        &mut set_report,
    );
    // If its data could not be read, every field would be reported as unknown.
    let has_invalid_input = compiled_set.has_errors || uses_invalid_key;
    set_report.retain(|diagnostic| !has_invalid_input || diagnostic.code != Code::UnknownName);
    let has_errors = has_invalid_input || is_past_limit || set_report.has_fatal();
    report.extend(set_report);
    let (net, net_outline) = net.unzip();
    Set {
        key: definition.key.clone(),
        title,
        kind: definition.kind,
        outline: Arc::new(net_outline.unwrap_or(dimensions.outline)),
        bleed: dimensions.bleed,
        safe: dimensions.safe,
        art_bleed: dimensions.art_bleed,
        pieces,
        filtered_rows,
        columns: compiled_set.columns.clone(),
        template_context,
        attributes,
        net,
        space_count,
        has_errors,
        layout: definition.table.layout,
        sheet_options,
        deck_name: compiled_set.deck.name.clone(),
        hidden: compiled_set.deck.hidden.clone(),
        each_fields: definition
            .table
            .each
            .keys()
            .map(|field| strings::to_field_name(field))
            .collect(),
        used_fields: compiled_set.collect_piece_names(),
        field_aliases: list_field_aliases(definition),
        data_files: definition.data_files.clone(),
        spans: collect_spans(compiled_set),
    }
}

fn list_field_aliases(definition: &SetDefinition) -> Vec<(String, String)> {
    let aliases = definition
        .table
        .defaults
        .iter()
        .filter_map(|(field, default)| {
            let expression = default.0.as_str()?.strip_prefix("{{")?.strip_suffix("}}")?;
            Some((field.clone(), expression.trim().to_owned()))
        });
    aliases.collect()
}

fn collect_spans(compiled_set: &CompiledSet) -> SetSpans {
    let definition = &compiled_set.definition;
    let table = &definition.table;
    SetSpans {
        header: definition.span.clone(),
        size: definition.get_span_or_header(&table.size),
        front: definition.get_span_or_header(&table.front),
        back: definition.get_span_or_header(&table.back),
        hidden: compiled_set.deck.hidden_span.clone(),
    }
}

/// A board or a net that cannot be laid out gets the plain geometry of its kind.
fn resolve_geometry(definition: &SetDefinition, game: &Game, report: &mut Report) -> SetGeometry {
    match lay_out_board_or_net(definition, game, report) {
        Some(Ok(geometry)) => return geometry,
        // An invalid key has been reported and removed, so its absence is not a second error.
        Some(Err(error)) if !definition.has_errors => report.push(error),
        _ => {}
    }
    let page_size = (definition.kind == Kind::Pages).then_some(SizeSpec::Exact(game.page_size));
    SetGeometry {
        dimensions: dimensions::resolve_dimensions(definition, page_size, report),
        template_context: Fields::default(),
        attributes: Fields::default(),
        space_count: None,
        net: None,
    }
}

/// Returns `None` for the other kinds of set.
fn lay_out_board_or_net(
    definition: &SetDefinition,
    game: &Game,
    report: &mut Report,
) -> Option<Result<SetGeometry>> {
    if definition.kind == Kind::Boards {
        return Some(
            board::build_board(definition, &game.create_scope(), report).map(|board| SetGeometry {
                dimensions: board.dimensions,
                template_context: board.template_context,
                attributes: board.attributes,
                space_count: Some(board.space_count),
                net: None,
            }),
        );
    }
    Some(
        net::build_net(definition, &list_stacks(game), report)?.map(|folded| SetGeometry {
            dimensions: folded.dimensions,
            template_context: folded.attributes.clone(),
            attributes: folded.attributes,
            space_count: None,
            net: Some((folded.net, folded.outline)),
        }),
    )
}

/// Lists the sets of `game` that a tuck box can hold.
fn list_stacks(game: &Game) -> Vec<Stack<'_>> {
    game.sets
        .iter()
        .filter(|set| {
            matches!(
                set.kind,
                Kind::Cards | Kind::Tiles | Kind::Disks | Kind::Boards
            )
        })
        .map(|set| Stack {
            key: &set.key,
            title: &set.title,
            deck_name: set.deck_name.as_deref(),
            size: set.outline.size,
            copy_count: set.total(),
        })
        .collect()
}
