//! Stores a board's spaces, and indexes them by cell and by name.
//!
//! A space keeps its index when others are merged or removed, so links can refer to it.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use kurbo::Point;

use super::fields::UserFields;
use super::geometry::SpaceGeometry;
use super::lattice::{CellCoordinates, Lattice, Node};
use super::validation::create_count_limit_error;
use crate::diagnostics::{Result, SourceSpan};
use crate::limits;
use crate::manifest::board::SpaceShape;
use crate::manifest::values::SizeSpec;

/// The computed fields of a space that the manifest may not define.
pub(crate) const RESERVED_FIELDS: [&str; 10] = [
    "id",
    "x",
    "y",
    "width",
    "height",
    "size",
    "label_width",
    "outline",
    "column",
    "row",
];
/// The computed fields of a space that a user field of the same name replaces.
pub(crate) const OVERRIDABLE_FIELDS: [&str; 4] = ["cells", "number", "label", "shade"];

/// What determines the position of a space.
#[derive(Clone)]
pub(crate) enum Placement {
    /// The grid cells that it covers, of which there is at least one.
    Grid(Vec<Node>),
    /// Its centre on the board, in mm.
    Free(Point),
    /// Its number on the track.
    Track(i64),
}

#[derive(Clone)]
pub(crate) struct Space {
    pub id: String,
    pub placement: Placement,
    pub shape: Option<SpaceShape>,
    pub size: Option<SizeSpec>,
    pub fields: UserFields,
    /// Empty until layout.
    pub geometry: SpaceGeometry,
    /// The span of the last manifest entry that modified it.
    pub span: SourceSpan,
}

impl Space {
    /// Whether the manifest overrides neither its `shape` nor its `size`.
    pub(crate) fn has_default_outline(&self) -> bool {
        self.shape.is_none() && self.size.is_none()
    }

    pub(crate) fn is_on_grid(&self) -> bool {
        matches!(self.placement, Placement::Grid(_))
    }

    pub(crate) fn is_on_track(&self) -> bool {
        matches!(self.placement, Placement::Track(_))
    }
}

pub(crate) struct Cell {
    pub coordinates: CellCoordinates,
    /// The spreadsheet-style name, such as `B3`, or the id that the template `grid.space.id` gives.
    pub name: String,
    /// The index of the space that covers the cell. That space may have been removed.
    space_index: usize,
}

/// A resolved reference to a space.
#[derive(Clone, Copy)]
pub(crate) struct SpaceReference {
    pub index: usize,
    /// The cell through which the space was referenced, or `None` if that was not by cell.
    pub cell: Option<Node>,
}

impl SpaceReference {
    pub(crate) fn from_index(index: usize) -> Self {
        Self { index, cell: None }
    }
}

pub(crate) struct Spaces {
    pub lattice: Lattice,
    /// In row-major order. The grid is added first, so cell `n` is initially covered by space `n`.
    pub cells: IndexMap<Node, Cell>,
    /// Whether the names of the cells come from a template, and so have no column part and row part.
    pub has_custom_cell_names: bool,
    /// A slot becomes `None` when its space is removed or merged into another.
    slots: Vec<Option<Space>>,
    references_by_name: HashMap<String, SpaceReference>,
}

impl Spaces {
    pub(crate) fn new(lattice: Lattice) -> Self {
        Self {
            lattice,
            cells: IndexMap::new(),
            has_custom_cell_names: false,
            slots: Vec::new(),
            references_by_name: HashMap::new(),
        }
    }

    /// Yields each remaining space with its index.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (usize, &Space)> {
        self.slots
            .iter()
            .enumerate()
            .filter_map(|(index, slot)| Some((index, slot.as_ref()?)))
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Space> {
        self.slots.iter_mut().flatten()
    }

    pub(crate) fn get_space(&self, index: usize) -> Option<&Space> {
        self.slots[index].as_ref()
    }

    /// Returns the space that covers `cell`, or `None` if the cell is outside the grid or was removed.
    pub(crate) fn resolve_cell(&self, cell: Node) -> Option<SpaceReference> {
        let index = self.cells.get(&cell)?.space_index;
        self.get_space(index)?;
        Some(SpaceReference {
            index,
            cell: Some(cell),
        })
    }

    pub(crate) fn get_space_mut(&mut self, index: usize) -> Option<&mut Space> {
        self.slots[index].as_mut()
    }

    pub(crate) fn resolve_name(&self, name: &str) -> Option<SpaceReference> {
        let reference = *self.references_by_name.get(name)?;
        match reference.cell {
            // The name of a cell stays valid after a merge, and then refers to the merged space.
            Some(cell) => self.resolve_cell(cell),
            None => self.get_space(reference.index).map(|_| reference),
        }
    }

    /// Returns the index of the new space.
    pub(crate) fn add_space(
        &mut self,
        id: String,
        placement: Placement,
        span: &SourceSpan,
    ) -> Result<usize> {
        let index = self.slots.len();
        if index == limits::MAX_COPIES {
            return Err(create_count_limit_error("spaces", span));
        }
        let cell = if let Placement::Grid(cells) = &placement {
            Some(cells[0])
        } else {
            None
        };
        self.references_by_name
            .insert(id.clone(), SpaceReference { index, cell });
        self.slots.push(Some(Space {
            id,
            placement,
            shape: None,
            size: None,
            fields: UserFields::default(),
            geometry: SpaceGeometry::default(),
            span: span.clone(),
        }));
        Ok(index)
    }

    /// Adds a cell and the space that covers it, and returns the index of that space.
    pub(crate) fn add_cell(
        &mut self,
        coordinates: CellCoordinates,
        name: String,
        span: &SourceSpan,
    ) -> Result<usize> {
        let node = self.lattice.to_node(coordinates);
        let space_index = self.add_space(name.clone(), Placement::Grid(vec![node]), span)?;
        let cell = Cell {
            coordinates,
            name,
            space_index,
        };
        self.cells.insert(node, cell);
        Ok(space_index)
    }

    /// Gives the space at `index` the id `id`. Its earlier names stay valid.
    pub(crate) fn set_id(&mut self, index: usize, id: String) {
        if let Some(space) = &mut self.slots[index] {
            space.id.clone_from(&id);
            self.references_by_name
                .insert(id, SpaceReference::from_index(index));
        }
    }

    /// Replaces the name of each cell with the id of its space. Call it before any space is merged or added.
    pub(crate) fn rename_cells(&mut self) {
        self.has_custom_cell_names = true;
        self.references_by_name.clear();
        for ((&node, cell), space) in self.cells.iter_mut().zip(self.slots.iter().flatten()) {
            cell.name.clone_from(&space.id);
            let reference = SpaceReference {
                index: cell.space_index,
                cell: Some(node),
            };
            self.references_by_name.insert(cell.name.clone(), reference);
        }
    }

    pub(crate) fn remove_space(&mut self, index: usize) {
        self.slots[index] = None;
    }

    /// Returns the single-cell spaces in `sorted_indices` that adjacent cells connect to `start_index`.
    ///
    /// The result is empty if an earlier merge has absorbed `start_index`.
    pub(crate) fn find_connected_component(
        &self,
        start_index: usize,
        sorted_indices: &[usize],
    ) -> Vec<usize> {
        if self.get_space(start_index).is_none() {
            return Vec::new();
        }
        // The set keeps insertion order, so it is also the queue of the breadth-first search.
        let mut component = IndexSet::from([start_index]);
        let mut visited_count = 0;
        while let Some(&index) = component.get_index(visited_count)
            && let Some((&cell, _)) = self.cells.get_index(index)
        {
            let neighbors = self
                .lattice
                .get_neighbors(cell)
                .filter_map(|node| self.resolve_cell(node));
            let neighbor_indices = neighbors.map(|neighbor| neighbor.index);
            component.extend(
                neighbor_indices.filter(|index| sorted_indices.binary_search(index).is_ok()),
            );
            visited_count += 1;
        }
        component.into_iter().collect()
    }

    /// Moves the cells and fields of the spaces at `indices` into the first of them.
    ///
    /// Returns the number of cells and fields that it moved.
    pub(crate) fn merge_spaces(&mut self, indices: &[usize]) -> usize {
        let Some((&target_index, source_indices)) = indices.split_first() else {
            return 0;
        };
        let mut moved_count = 0;
        for &source_index in source_indices {
            if let Some(source) = self.slots[source_index].take()
                && let Placement::Grid(source_cells) = source.placement
                && let Some(target) = &mut self.slots[target_index]
                && let Placement::Grid(target_cells) = &mut target.placement
            {
                moved_count += source_cells.len() + source.fields.len();
                for cell in &source_cells {
                    self.cells[cell].space_index = target_index;
                }
                target_cells.extend(source_cells);
                target.fields.apply_overrides(&source.fields);
            }
        }
        moved_count
    }
}
