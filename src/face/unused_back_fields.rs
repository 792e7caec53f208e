//! The `unused-back-field` check: a `back_` column whose values no face can print.

use super::renderer::FaceRenderer;
use crate::diagnostics::{Code, Diagnostic};
use crate::expr;
use crate::game::{BACK_PREFIX, Piece, Set};

/// The templates of one piece.
pub(super) struct PieceTemplates<'a> {
    pub front: &'a str,
    pub back: Option<&'a str>,
    pub is_double_faced: bool,
}

/// Returns a warning for each public `back_` column of `set` that has values and prints on no piece.
pub(super) fn check_back_fields<'a>(
    set: &'a Set,
    renderer: &FaceRenderer,
    get_templates: impl Fn(&'a Piece) -> PieceTemplates<'a>,
) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for (field, header) in &set.columns {
        let Some(replaced_field) = field.strip_prefix(BACK_PREFIX) else {
            continue;
        };
        let has_value = |piece: &Piece| !piece.fields.get(field).is_none_or(expr::is_blank);
        let Some(first_piece) = set.pieces.iter().find(|piece| has_value(piece)) else {
            continue;
        };
        let can_print = |piece: &'a Piece| {
            let templates = get_templates(piece);
            let reads_field = |name: &str| {
                let mut names = std::iter::once(templates.front).chain(templates.back);
                set.used_fields.contains(name)
                    || names.any(|template| renderer.may_read_variable(template, name))
            };
            // A column that does not print on the front either, such as a credit, is no mistake.
            let has_target = || {
                set.columns.contains_key(replaced_field)
                    || reads_field(replaced_field)
                    || renderer.may_read_extras(templates.front)
            };
            reads_field(field) || templates.is_double_faced && has_target()
        };
        if set.is_private_column(field) || set.pieces.iter().any(|piece| can_print(piece)) {
            continue;
        }
        let message = format!("the field `{header}` of `{}` prints nowhere", set.key);
        let warning =
            Diagnostic::new(Code::UnusedBackField, message).set_default_span(&set.spans.header);
        let warning = match get_templates(first_piece).is_double_faced {
            true => warning
                .add_hint(format!("it replaces `{replaced_field}`, which the template does not read"))
                .suggest_name(replaced_field, set.columns.keys().filter(|name| !name.starts_with(BACK_PREFIX))),
            false => warning.add_hint(format!(
                r#"add back = "front" to the set, so that it replaces `{replaced_field}` on the back"#
            )),
        };
        warnings.push(warning.add_hint("if the field means something else, rename it"));
    }
    warnings
}
