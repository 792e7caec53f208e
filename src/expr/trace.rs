//! How an expression came to its value, so that a failed rule can explain itself.

use minijinja::Value;

#[derive(Clone, Debug, Default)]
pub(crate) struct EvaluationTrace {
    /// The last comparison that was made, which is the one that decided the result.
    pub comparison: Option<Comparison>,
    /// The first few searches that matched no row: the list, the field and the requested text.
    pub failed_searches: Vec<(Value, String, String)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Comparison {
    pub left: Value,
    pub operator: &'static str,
    pub right: Value,
    pub is_true: bool,
}
