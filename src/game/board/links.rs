//! Builds the links between a board's spaces, and tests whether they form a connected graph.
//!
//! The grid and the track generate at most one implicit link for each pair of spaces. An entry of `links`
//! replaces or removes it. A repeated explicit link counts once, and no link joins a space to itself.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use indexmap::IndexMap;

use super::fields::UserFields;
use super::lattice::Node;
use super::locations::resolve_location;
use super::spaces::{SpaceReference, Spaces};
use super::validation::{MAX_ERROR_COUNT, create_board_error, create_count_limit_error};
use crate::diagnostics::{Report, Result, SourceSpan};
use crate::limits;
use crate::manifest::SetDefinition;
use crate::manifest::board::{GridLinks, LinkTable};
use crate::manifest::values::Spanned;

/// The computed fields of a link, which the manifest may not define.
pub(crate) const RESERVED_FIELDS: [&str; 12] = [
    "from", "to", "directed", "opposed", "x1", "y1", "x2", "y2", "x", "y", "length", "angle",
];

pub(crate) struct Link {
    pub endpoints: [SpaceReference; 2],
    pub is_directed: bool,
    /// Whether another directed link joins the same spaces in the opposite direction.
    pub is_opposed: bool,
    /// Whether an entry of `links` defines it, as opposed to the grid or the track.
    pub is_explicit: bool,
    pub fields: Rc<UserFields>,
    pub span: SourceSpan,
}

/// Two explicit links between the same spaces are duplicates if these keys are equal.
#[derive(PartialEq, Eq, Hash)]
struct LinkKey {
    /// The index of the space where a directed link starts, or `None` for an undirected link.
    start_index: Option<usize>,
    /// Equal for links with equal user fields.
    fields_id: usize,
}

/// The links between one pair of spaces: either the implicit link or the explicit links.
#[derive(Default)]
struct ParallelLinks {
    implicit: Option<Link>,
    explicit: IndexMap<LinkKey, Link>,
}

struct LinkBuilder<'a> {
    set: &'a SetDefinition,
    spaces: &'a Spaces,
    /// Keyed by the indices of the two spaces, in ascending order.
    links_by_pair: IndexMap<[usize; 2], ParallelLinks>,
}

/// Returns all the links of a board. Errors in the entries of `links` go to `report`.
pub(crate) fn build_links(
    set: &SetDefinition,
    spaces: &Spaces,
    report: &mut Report,
) -> Result<Vec<Link>> {
    let mut builder = LinkBuilder {
        set,
        spaces,
        links_by_pair: IndexMap::new(),
    };
    builder.add_grid_links();
    builder.add_track_links();

    // Interning the fields once for each entry keeps the key of each link in a long path small.
    let mut fields_ids = HashMap::new();
    let entries = set.table.links.iter().flat_map(|entries| entries.iter());
    let results = entries.map(|entry| {
        let fields =
            UserFields::parse_table(&entry.fields, &RESERVED_FIELDS, &set.get_span(entry))?;
        let next_id = fields_ids.len();
        let fields_id = *fields_ids
            .entry(fields.build_deduplication_key())
            .or_insert(next_id);
        builder.apply_entry(entry, Rc::new(fields), fields_id)
    });
    report.extend(results.filter_map(Result::err).take(MAX_ERROR_COUNT));

    let mut links = Vec::new();
    for ParallelLinks { implicit, explicit } in builder.links_by_pair.into_values() {
        links.extend(implicit);
        let start_indices: HashSet<usize> =
            explicit.keys().filter_map(|key| key.start_index).collect();
        for mut link in explicit.into_values() {
            link.is_opposed = link.is_directed && start_indices.len() > 1;
            links.push(link);
        }
    }
    if let Some(first_excess_link) = links.get(limits::MAX_COPIES) {
        return Err(create_count_limit_error("links", &first_excess_link.span));
    }
    Ok(links)
}

impl LinkBuilder<'_> {
    fn get_parallel_links(&mut self, [start, end]: [SpaceReference; 2]) -> &mut ParallelLinks {
        let pair = [start.index.min(end.index), start.index.max(end.index)];
        self.links_by_pair.entry(pair).or_default()
    }

    /// Does nothing if the two spaces already have an implicit link.
    fn add_implicit_link(
        &mut self,
        endpoints: [SpaceReference; 2],
        is_directed: bool,
        span: &SourceSpan,
    ) {
        self.get_parallel_links(endpoints)
            .implicit
            .get_or_insert_with(|| Link {
                endpoints,
                is_directed,
                is_opposed: false,
                is_explicit: false,
                fields: Rc::default(),
                span: span.clone(),
            });
    }

    fn add_grid_links(&mut self) {
        let Some(grid) = self
            .set
            .table
            .grid
            .as_ref()
            .filter(|grid| grid.links != GridLinks::None)
        else {
            return;
        };
        let span = self.set.get_span(grid);
        let spaces = self.spaces;
        for &cell in spaces.cells.keys() {
            self.link_cell(cell, spaces.lattice.get_neighbors(cell), &span);
        }
        // Diagonals come last, so that merged spaces are linked across a side whenever they share one.
        if grid.links == GridLinks::Diagonal {
            for &cell in spaces.cells.keys() {
                self.link_cell(cell, spaces.lattice.get_diagonal_neighbors(cell), &span);
            }
        }
    }

    fn link_cell(&mut self, cell: Node, neighbors: impl Iterator<Item = Node>, span: &SourceSpan) {
        let Some(start) = self.spaces.resolve_cell(cell) else {
            return;
        };
        for neighbor in neighbors {
            // The comparison skips the reverse of each pair, and two cells of one merged space.
            if let Some(end) = self.spaces.resolve_cell(neighbor)
                && start.index < end.index
            {
                self.add_implicit_link([start, end], false, span);
            }
        }
    }

    fn add_track_links(&mut self) {
        let Some(track) = &self.set.table.track else {
            return;
        };
        let track_spaces = self.spaces.iter().filter(|(_, space)| space.is_on_track());
        let mut path: Vec<_> = track_spaces
            .map(|(index, _)| SpaceReference::from_index(index))
            .collect();
        // `remove` may have left too few spaces to close the loop.
        if track.is_loop && path.len() > 2 {
            path.push(path[0]);
        }
        for &endpoints in path.array_windows() {
            self.add_implicit_link(endpoints, track.directed, &self.set.get_span(track));
        }
    }

    /// Adds or removes the links along the `path` of one entry of `links`.
    fn apply_entry(
        &mut self,
        entry: &Spanned<LinkTable>,
        fields: Rc<UserFields>,
        fields_id: usize,
    ) -> Result<()> {
        let entry_span = self.set.get_span(entry);
        let path: Vec<SpaceReference> = entry
            .path
            .iter()
            .map(|location| resolve_location(self.spaces, location, &entry_span))
            .collect::<Result<_>>()?;
        if path
            .iter()
            .all(|reference| reference.index == path[0].index)
        {
            return Err(create_board_error(
                "`path` has fewer than two distinct spaces",
                &entry_span,
            )
            .add_hint("list at least two different spaces"));
        }
        for (&[start, end], end_location) in path.array_windows().zip(&entry.path[1..]) {
            // A path may cross a merged space cell by cell.
            if start.index == end.index {
                continue;
            }
            let span = self.set.get_span(end_location);
            let parallel_links = self.get_parallel_links([start, end]);
            let implicit_link = parallel_links.implicit.take();
            if !entry.remove {
                let key = LinkKey {
                    start_index: entry.directed.then_some(start.index),
                    fields_id,
                };
                let link = Link {
                    endpoints: [start, end]
                        .map(|endpoint| inherit_cell(endpoint, implicit_link.as_ref())),
                    is_directed: entry.directed,
                    is_opposed: false,
                    is_explicit: true,
                    fields: fields.clone(),
                    span,
                };
                parallel_links.explicit.insert(key, link);
            } else if implicit_link.is_none() {
                if parallel_links.explicit.is_empty() {
                    return Err(create_board_error(
                        "cannot remove a link that does not exist",
                        &span,
                    )
                    .add_hint("check that this space is linked to the previous one in `path`"));
                }
                parallel_links.explicit.clear();
            }
        }
        Ok(())
    }
}

/// Gives an `endpoint` without a cell the one from `replaced_link`, so that merged spaces that are
/// referenced by id stay linked where they are adjacent.
fn inherit_cell(endpoint: SpaceReference, replaced_link: Option<&Link>) -> SpaceReference {
    let mut replaced_endpoints = replaced_link.into_iter().flat_map(|link| link.endpoints);
    match replaced_endpoints.find(|replaced| replaced.index == endpoint.index) {
        Some(replaced) if endpoint.cell.is_none() => replaced,
        _ => endpoint,
    }
}

/// Whether `links`, treated as undirected, connect all the spaces.
///
/// On a board that also has other spaces, the track is a score track and need not be reachable.
pub(crate) fn is_connected(spaces: &Spaces, links: &[Link]) -> bool {
    let mut neighbors = HashMap::<usize, Vec<usize>>::new();
    for [start, end] in links.iter().map(|link| link.endpoints) {
        neighbors.entry(start.index).or_default().push(end.index);
        neighbors.entry(end.index).or_default().push(start.index);
    }
    let is_track_only = spaces.iter().all(|(_, space)| space.is_on_track());
    let required_spaces = spaces
        .iter()
        .filter(|(_, space)| is_track_only || !space.is_on_track());
    let required_indices: Vec<usize> = required_spaces.map(|(index, _)| index).collect();

    let mut stack = Vec::from_iter(required_indices.first().copied());
    let mut visited = HashSet::new();
    while let Some(index) = stack.pop() {
        visited.insert(index);
        // Removing the adjacency list expands each space only once.
        stack.extend(neighbors.remove(&index).unwrap_or_default());
    }
    required_indices.iter().all(|index| visited.contains(index))
}
