//! The earlier state that a game is compared with: the print record of a PDF, or a git revision.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::note::ComparisonNote;
use crate::diagnostics::{Code, Diagnostic, Report, Result, Severity};
use crate::face::RenderedPiece;
use crate::game::Kind;
use crate::git::GitSource;
use crate::output::OutputIndex;
use crate::project::{Options, Project};
use crate::record::Record;

/// What a PDF recorded, or the game as a git revision holds it.
pub(crate) struct Baseline {
    /// The path or revision name that the user gave.
    pub name: String,
    pub record: Record,
    pub(super) note: Option<ComparisonNote>,
    origin: BaselineOrigin,
}

enum BaselineOrigin {
    /// With its canonical path, if it was read from a file.
    Pdf(Option<PathBuf>),
    /// With its game, if it has one.
    Revision(Option<Box<Project>>),
}

impl Baseline {
    /// Reads `name`: a PDF if it is a file or ends in `.pdf`, else a git revision of `project`.
    pub(crate) fn open(name: &Path, project: &Project, output_directory: &Path) -> Result<Self> {
        if name.is_file()
            || name
                .extension()
                .is_some_and(|extension| extension.eq_ignore_ascii_case("pdf"))
        {
            Self::from_file(name, output_directory)
        } else {
            Self::from_revision(&name.to_string_lossy(), project)
        }
    }

    /// Reads the PDF at `path`. Labels that it hides are looked up in the output index beside it, and in
    /// that of `output_directory`.
    pub(crate) fn from_file(path: &Path, output_directory: &Path) -> Result<Self> {
        let mut record = Record::from_pdf_file(path)?;
        for directory in path.parent().into_iter().chain([output_directory]) {
            if record
                .pieces
                .iter()
                .any(|entry| entry.get_label().is_none())
            {
                record.restore_labels(&OutputIndex::read(directory));
            }
        }
        let origin = BaselineOrigin::Pdf(dunce::canonicalize(path).ok());
        Ok(Self {
            name: path.display().to_string(),
            record,
            note: None,
            origin,
        })
    }

    /// Reads a PDF's bytes, which messages call `name`.
    pub(crate) fn from_pdf(bytes: &[u8], name: &str) -> Result<Self> {
        let record = Record::from_pdf(bytes, name)?;
        Ok(Self {
            name: name.into(),
            record,
            note: None,
            origin: BaselineOrigin::Pdf(None),
        })
    }

    /// Renders the whole game at `revision`, with the player count and ink mode of `current` but its own vars.
    pub(crate) fn from_revision(revision: &str, current: &Project) -> Result<Self> {
        let source = Arc::new(GitSource::open(
            revision,
            current.loaded_game.files.get_game_directory(),
        )?);
        let project = render_revision(&source, revision, current);
        // A missing git object is the root cause of any other error.
        source.check_complete()?;
        let project = project?;
        let record = match &project {
            Some(project) => Record::from_pieces(project, &project.rendered_pieces),
            None => Record::from_pieces(current, &[]),
        };
        let note = match &project {
            Some(project) => find_most_severe_error(&project.report)
                .map(|message| ComparisonNote::RevisionHasErrors { message }),
            None => Some(ComparisonNote::RevisionHasNoGame),
        };
        Ok(Self {
            name: revision.into(),
            record,
            note,
            origin: BaselineOrigin::Revision(project.map(Box::new)),
        })
    }

    pub(crate) fn is_revision(&self) -> bool {
        matches!(self.origin, BaselineOrigin::Revision(_))
    }

    /// Whether the baseline was read from `path`, comparing canonical paths.
    pub(super) fn is_stored_at(&self, path: &Path) -> bool {
        let BaselineOrigin::Pdf(Some(baseline_path)) = &self.origin else {
            return false;
        };
        dunce::canonicalize(path).is_ok_and(|canonical_path| canonical_path == *baseline_path)
    }

    /// The piece of the record's entry at `index`, if this is a revision.
    pub(super) fn get_rendered_piece(&self, index: usize) -> Option<&RenderedPiece> {
        let BaselineOrigin::Revision(Some(project)) = &self.origin else {
            return None;
        };
        project.rendered_pieces.get(index)
    }
}

/// Returns `None` if the revision has no manifest.
fn render_revision(
    source: &Arc<GitSource>,
    revision: &str,
    current: &Project,
) -> Result<Option<Project>> {
    let files = Arc::new(
        current
            .loaded_game
            .files
            .with_revision(source.clone(), source.get_work_tree()),
    );
    let manifest_name = &current.loaded_game.manifest_name;
    if !files.exists(manifest_name) {
        return Ok(None);
    }
    let mut options = Options {
        vars: Vec::new(),
        only: Vec::new(),
        ..current.options.clone()
    };
    let mut project = Project::open_allowing_errors(files.clone(), manifest_name, &options);
    // The revision may not support the requested player count.
    if project.is_err() && options.players.take().is_some() {
        project = Project::open_allowing_errors(files, manifest_name, &options);
    }
    let report = match project {
        Ok(project) if is_fully_rendered(&project) => return Ok(Some(project)),
        Ok(project) => project.report,
        Err(report) => report,
    };
    let cause = find_most_severe_error(&report).unwrap_or_default();
    Err(Diagnostic::new(
        Code::Since,
        format!("the game cannot be drawn as it is in `{revision}`: {cause}"),
    )
    .add_hint(
        "only committed files are read; name another revision, or the PDF that you printed from",
    ))
}

/// Errors such as failed rules do not prevent the comparison, as long as every piece was rendered.
fn is_fully_rendered(project: &Project) -> bool {
    let rendered_pieces: HashSet<_> = project
        .rendered_pieces
        .iter()
        .map(|rendered| Arc::as_ptr(&rendered.piece))
        .collect();
    let mut printed_sets = project
        .game()
        .sets
        .iter()
        .filter(|set| set.kind != Kind::Supplies);
    printed_sets.all(|set| {
        !set.has_errors
            && set
                .pieces
                .iter()
                .all(|piece| rendered_pieces.contains(&Arc::as_ptr(piece)))
    })
}

/// Returns only the message, since the span would be mistaken for a location in the work tree.
fn find_most_severe_error(report: &Report) -> Option<String> {
    let errors = report
        .iter()
        .filter(|diagnostic| diagnostic.severity == Severity::Error);
    errors
        .min_by_key(|error| !error.code.is_fatal())
        .map(|error| error.message.clone())
}
