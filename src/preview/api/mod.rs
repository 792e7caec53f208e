//! The JSON that the page receives, as structs. Lengths are in millimetres.
//!
//! `page/types.d.ts` is generated from these structs and their doc comments, and the page is type-checked
//! against it. A test in `declarations` fails if that file is out of date.

mod comparison;
#[cfg(test)]
mod declarations;
mod game;
mod other_fields;
mod report;
mod rules;
mod sheets;
mod state;
mod vars;

pub(crate) use comparison::ComparisonView;
pub(crate) use game::GameView;
pub(crate) use report::ReportView;
pub(crate) use sheets::SheetListView;
pub(crate) use state::StateView;

pub(crate) fn to_json(view: &impl serde::Serialize) -> String {
    serde_json::to_string(view).expect("every map key in a view is a string")
}
