//! The response of `/changes` and `/since`: the object of `diff --format json`, with a summary and the
//! pieces to take out of the box.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::other_fields::OtherFields;
use crate::changes::{Change, Changes, Removal, RemovalReason};

#[derive(Serialize, JsonSchema)]
pub(crate) struct ComparisonView {
    /// The name of the PDF or revision.
    #[serde(rename = "since")]
    baseline_name: String,
    /// The number of copies to print.
    #[serde(rename = "print")]
    print_count: usize,
    changes: Vec<ChangeView>,
    notes: Vec<String>,
    #[serde(flatten)]
    #[schemars(skip)]
    other_fields: OtherFields,
    /// One sentence that summarizes the changes.
    #[serde(rename = "verdict")]
    summary: String,
    removals: Vec<RemovalView>,
}

#[derive(Serialize, JsonSchema)]
struct ChangeView {
    /// Its kind, such as `added` or `removed`.
    #[serde(rename = "change")]
    kind: &'static str,
    /// The piece's `set/id`.
    #[serde(rename = "piece")]
    piece_path: String,
    #[serde(flatten)]
    #[schemars(skip)]
    other_fields: OtherFields,
}

#[derive(Serialize, JsonSchema)]
struct RemovalView {
    #[serde(rename = "copies")]
    copy_count: usize,
    label: String,
    /// The piece's `set/id`.
    #[serde(rename = "piece")]
    piece_path: String,
    reason: RemovalReason,
}

impl ComparisonView {
    pub(crate) fn new(changes: &Changes, removals: &[Removal]) -> Self {
        let mut object = changes.to_json();
        let change_objects = object["changes"]
            .as_array_mut()
            .into_iter()
            .flatten()
            .map(Value::take);
        let change_views = changes.items.iter().zip(change_objects);
        Self {
            baseline_name: changes.baseline.name.clone(),
            print_count: changes.count_to_print(),
            changes: change_views
                .map(|(change, object)| ChangeView::new(change, object))
                .collect(),
            notes: changes.format_notes(),
            other_fields: OtherFields::new(object, &["since", "print", "changes", "notes"]),
            summary: changes.format_summary(),
            removals: removals.iter().map(RemovalView::new).collect(),
        }
    }
}

impl ChangeView {
    fn new(change: &Change, object: Value) -> Self {
        Self {
            kind: change.kind.get_name(),
            piece_path: change.get_entry().get_path(),
            other_fields: OtherFields::new(object, &["change", "piece"]),
        }
    }
}

impl RemovalView {
    fn new(removal: &Removal) -> Self {
        Self {
            copy_count: removal.copies,
            label: removal.format_label(),
            piece_path: removal.format_path(),
            reason: removal.reason,
        }
    }
}
