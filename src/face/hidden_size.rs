//! Explains the errors of a template whose `width` or `height` is hidden by a field or a var.

use minijinja::tests::is_sameas;

use super::template::PreparedTemplate;
use crate::diagnostics::{Code, Diagnostic};
use crate::expr::{Fields, Scope};

/// Names the hidden variable in a hint, if it can have caused `diagnostic`. `derived_values` holds the
/// piece's own size.
pub(super) fn explain_hidden_size(
    mut diagnostic: Diagnostic,
    template: Option<&PreparedTemplate>,
    scope: &Scope,
    derived_values: &Fields,
) -> Diagnostic {
    let Some(template) = template else {
        return diagnostic;
    };
    let is_cause = |name: &&str| {
        let is_hidden = scope
            .get(name)
            .zip(derived_values.get(*name))
            .is_some_and(|(value, own_value)| !is_sameas(&value, own_value));
        let is_read = template
            .variables
            .iter()
            .any(|(variable, _)| variable == *name);
        let mentions_name = || {
            let span = diagnostic.span.as_ref();
            span.is_some_and(|span| span.get_text().contains(*name))
        };
        let is_related = match diagnostic.code {
            Code::Proportions => true,
            Code::Template | Code::Expression | Code::InvalidSvg => mentions_name(),
            _ => false,
        };
        is_hidden && is_read && is_related
    };
    let Some(name) = ["width", "height"].into_iter().find(is_cause) else {
        return diagnostic;
    };
    // Its own hint, to change the set's size, would mislead.
    if diagnostic.code == Code::Proportions {
        diagnostic.hints.clear();
    }
    diagnostic.add_hint(format!(
        "a field or var called `{name}` hides the piece's own: write `piece_{name}` for that, or rename the column"
    ))
}
