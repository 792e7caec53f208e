//! Errors and warnings as plain data, with the source text that they point into.
//!
//! Every stage adds [`Diagnostic`]s to a [`Report`]. Only the edges format them: for a terminal, as JSON, or as
//! a CI annotation.

mod code;
mod diagnostic;
mod format;
mod report;
mod source;
mod text;
mod value_error;

pub use code::{Code, Severity};
pub(crate) use diagnostic::Result;
pub use diagnostic::{Diagnostic, DiagnosticFields};
pub use report::Report;
pub(crate) use source::LineOrigin;
pub use source::{Source, SourceSpan};
pub(crate) use text::{abbreviate_quote, format_json, sanitize_line};
pub use value_error::ValueError;
