//! Finds the values in a rule's filters that are probably misspelt.

use crate::diagnostics::{Code, Diagnostic};
use crate::expr::{Records, Value};
use crate::strings;

/// Reports a filter on a value that no row has, if some row has a similar value.
pub(super) fn check_misspelled_value(
    (list, field, expected): &(Value, String, String),
) -> Option<Diagnostic> {
    let list = list.downcast_object_ref::<Records>()?;
    let values = list
        .rows
        .iter()
        .filter_map(|row| row.fields.get(field.as_str())?.as_str());
    let nearest = strings::find_nearest(expected, values.clone()).filter(|_| {
        !values
            .clone()
            .any(|value| value.to_lowercase() == expected.to_lowercase())
    })?;
    // `Level 4` is not a typo of `Level 3`, nor is `J` of `K`.
    let remove_digits = |text: &str| text.to_lowercase().replace(char::is_numeric, "");
    let is_typo = expected.chars().count() > 3 && remove_digits(nearest) != remove_digits(expected);
    is_typo.then(|| {
        Diagnostic::new(
            Code::UnknownValue,
            format!(
                "nothing in {} has the {field} `{expected}`",
                list.describe()
            ),
        )
        .add_hint(format!("did you mean `{nearest}`?"))
    })
}

/// Keeps the typos that occur at every player count. A value may be missing at some counts by design.
pub(super) fn select_persistent_typos(typos_by_count: &[Vec<Diagnostic>]) -> Vec<Diagnostic> {
    let is_at_every_count = |typo: &&Diagnostic| {
        typos_by_count
            .iter()
            .all(|typos| typos.iter().any(|other| other.message == typo.message))
    };
    let first_typos = typos_by_count.first().into_iter().flatten();
    first_typos.filter(is_at_every_count).cloned().collect()
}
