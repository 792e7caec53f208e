//! Joins edges between lattice nodes into the longest polylines that do not pass through a junction.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::lattice::Node;

/// The two corners of one side of a cell.
pub(crate) type Edge = [Node; 2];

/// Returns polylines that cover each distinct edge once. A closed one ends with its first node.
pub(crate) fn join_edges(edges: impl IntoIterator<Item = Edge>) -> Vec<Vec<Node>> {
    let edges: IndexSet<Edge> = edges
        .into_iter()
        .map(|[start, end]| [start.min(end), start.max(end)])
        .collect();
    let mut edge_indices_by_node = HashMap::<Node, Vec<usize>>::new();
    for (index, edge) in edges.iter().enumerate() {
        for &node in edge {
            edge_indices_by_node.entry(node).or_default().push(index);
        }
    }
    let mut is_visited = vec![false; edges.len()];
    let mut polylines = Vec::new();
    for (first_index, first_edge) in edges.iter().enumerate() {
        if std::mem::replace(&mut is_visited[first_index], true) {
            continue;
        }
        let mut polyline = first_edge.to_vec();
        // The polyline is extended at its end, and then reversed to be extended at its start.
        for _ in 0..2 {
            while let Some(&node) = polyline.last()
                && let indices @ [_, _] = &edge_indices_by_node[&node][..]
                && let Some(&index) = indices.iter().find(|&&index| !is_visited[index])
            {
                is_visited[index] = true;
                polyline.extend(edges[index].iter().find(|&&other| other != node));
            }
            polyline.reverse();
        }
        polylines.push(polyline);
    }
    polylines
}
