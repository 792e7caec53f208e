//! Results go to standard output; diagnostics and progress go to standard error.

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicU8, Ordering};

use crate::diagnostics::{Code, Report, Severity, format_json, sanitize_line};
use crate::output::create_write_error;
use crate::strings;

/// A command fails with the diagnostics that are still to be shown.
pub(crate) type CommandResult = Result<(), Report>;

/// More diagnostics of one code than this are counted rather than shown.
const MAX_SHOWN_PER_CODE: usize = 25;

pub(crate) struct Console {
    pub is_quiet: bool,
    /// Standard output carries a listing or a document, which no summary may interrupt.
    is_stdout_reserved: bool,
    exit_status: AtomicU8,
}

impl Console {
    pub(crate) fn new(is_quiet: bool, is_stdout_reserved: bool) -> Self {
        Self {
            is_quiet,
            is_stdout_reserved,
            exit_status: AtomicU8::new(0),
        }
    }

    /// Prints what the command was asked for. A closed pipe, as after `head`, is no error.
    pub(crate) fn print_result(&self, text: impl Display) -> CommandResult {
        match writeln!(std::io::stdout().lock(), "{text}") {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(create_write_error("standard output".as_ref(), &error).into())
            }
            _ => Ok(()),
        }
    }

    /// Prints the JSON of one game, or a list of those of several.
    pub(crate) fn print_documents(&self, documents: &[serde_json::Value]) -> CommandResult {
        match documents {
            [] => Ok(()),
            [only] => self.print_result(format_json(only)),
            several => self.print_result(format_json(&several.into())),
        }
    }

    /// Says, on one line, what was done.
    pub(crate) fn print_summary(&self, text: impl Display) -> CommandResult {
        if self.is_quiet {
            Ok(())
        } else {
            self.print_result(sanitize_line(&text.to_string()))
        }
    }

    /// Says what a command that keeps running is doing.
    pub(crate) fn print_progress(&self, text: impl Display) {
        if !self.is_quiet {
            let _ = writeln!(anstream::stderr(), "{text}");
        }
    }

    pub(crate) fn print_diagnostics(&self, report: &Report) {
        let mut stderr = anstream::stderr().lock();
        let mut counts = indexmap::IndexMap::<Code, usize>::new();
        // A failure to write to standard error cannot be reported.
        for diagnostic in report
            .iter()
            .filter(|diagnostic| !self.is_quiet || diagnostic.severity == Severity::Error)
        {
            if diagnostic.code == Code::SkippedRows {
                let line = sanitize_line(&format!("Note: {}.", diagnostic.message));
                let _ = if self.is_stdout_reserved {
                    writeln!(stderr, "{line}")
                } else {
                    writeln!(std::io::stdout(), "{line}")
                };
                continue;
            }
            let count = counts.entry(diagnostic.code).or_default();
            *count += 1;
            if *count <= MAX_SHOWN_PER_CODE {
                let _ = writeln!(stderr, "{}\n", diagnostic.to_human(true));
            }
        }
        for (code, count) in counts
            .into_iter()
            .filter(|(_, count)| *count > MAX_SHOWN_PER_CODE)
        {
            let _ = writeln!(
                stderr,
                "…and {} more of {}; `check --format json` lists them all\n",
                count - MAX_SHOWN_PER_CODE,
                code.get_name()
            );
        }
    }

    /// Shows why something failed, if it did, and remembers it for the exit status.
    pub(crate) fn report_result(&self, outcome: CommandResult) {
        let Err(report) = outcome else { return };
        self.print_diagnostics(&report);
        let _ = writeln!(
            anstream::stderr(),
            "Stopped by {}.",
            format_severity_counts(&report)
        );
        self.record_failure(&report);
    }

    pub(crate) fn record_failure(&self, report: &Report) {
        self.exit_status.fetch_max(
            if report
                .iter()
                .any(|diagnostic| diagnostic.code == Code::Usage)
            {
                2
            } else {
                1
            },
            Ordering::Relaxed,
        );
    }

    pub(crate) fn get_exit_code(&self) -> ExitCode {
        self.exit_status.load(Ordering::Relaxed).into()
    }
}

/// `2 errors and 1 warning`.
pub(crate) fn format_severity_counts(report: &Report) -> String {
    let counts = [(Severity::Error, "error"), (Severity::Warning, "warning")]
        .map(|(severity, noun)| (report.count(severity), noun));
    let counts: Vec<_> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| strings::format_count(*count, noun))
        .collect();
    if counts.is_empty() {
        "no problems".into()
    } else {
        strings::format_list(counts, 2)
    }
}
