//! Rejects manifest keys that a folded piece would otherwise ignore.

use crate::diagnostics::{Code, Diagnostic, Result};
use crate::manifest::SetDefinition;
use crate::manifest::values::Spanned;

/// Fails if `value`, the value of `key`, is present. `reason` says why it does not apply to this kind of set.
pub(crate) fn reject_key<T>(
    set: &SetDefinition,
    key: &str,
    value: Option<&Spanned<T>>,
    reason: &str,
) -> Result<()> {
    let Some(value) = value else { return Ok(()) };
    Err(Diagnostic::new(
        Code::Manifest,
        format!("`{key}` does not apply to {}", set.kind.get_name()),
    )
    .set_default_span(&set.get_span(value))
    .add_hint(format!("remove `{key}`: {reason}")))
}
