//! The diagnostics of a write that fails or is refused.

use std::io;
use std::path::Path;

use crate::diagnostics::{Code, Diagnostic};

const CONFLICT_HINT: &str = "nothing was written: move or delete it, or choose another directory";

pub(crate) fn create_write_error(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::new(
        Code::Write,
        format!("cannot write `{}`: {error}", path.display()),
    )
    .add_hint(
        "close any program that has it open, check for free space, or choose another directory",
    )
}

pub(super) fn create_overwrite_error(path: &Path, reason: &str) -> Diagnostic {
    Diagnostic::new(
        Code::Write,
        format!("cannot overwrite `{}`: {reason}", path.display()),
    )
    .add_hint(CONFLICT_HINT)
}

pub(super) fn create_exists_error(path: &Path) -> Diagnostic {
    Diagnostic::new(
        Code::Write,
        format!("this would overwrite `{}`", path.display()),
    )
    .add_hint(CONFLICT_HINT)
}

pub(super) fn create_link_error(path: &Path) -> Diagnostic {
    Diagnostic::new(
        Code::Write,
        format!(
            "cannot write through `{}`: it is a symbolic link",
            path.display()
        ),
    )
    .add_hint("remove the link, or name its target with -o")
}
