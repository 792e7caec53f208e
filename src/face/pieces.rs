//! Renders every piece of a game, in parallel. Results and diagnostics are in the game's order.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use super::piece_image::{PieceIndex, PieceLoader};
use super::rendered::{RenderedPiece, add_piece_to_diagnostic};
use super::renderer::FaceRenderer;
use super::set_renderer::SetRenderer;
use super::unused_back_fields::check_back_fields;
use crate::diagnostics::{Code, Diagnostic, Report};
use crate::game::{Game, Kind, PanelRole, Piece, Set};

/// Pieces differ widely in cost, so each thread takes only a few at a time.
const MAX_JOBS_PER_TASK: usize = 8;
/// The jobs are shuffled as at most this many runs of consecutive pieces.
const SHUFFLED_RUN_COUNT: usize = 512;

/// Renders the pieces for which `is_selected` is true. One that cannot be rendered is reported and omitted.
pub(crate) fn render_game(
    game: &Game,
    renderer: &FaceRenderer,
    low_ink: bool,
    is_selected: &dyn Fn(&Set, &Piece) -> bool,
    report: &mut Report,
) -> Vec<RenderedPiece> {
    // Every lookup in an incomplete table could fail, and its error has been reported.
    if game.tables.iter().any(|table| table.has_errors) {
        return Vec::new();
    }
    let printed_sets = game
        .sets
        .iter()
        .filter(|set| set.kind != Kind::Supplies && !set.has_errors);
    let mut set_renderers: Vec<_> = printed_sets
        .map(|set| SetRenderer::new(game, set, renderer, low_ink))
        .collect();
    for set_renderer in &set_renderers {
        let get_templates = |piece| set_renderer.get_templates(piece);
        report.extend(check_back_fields(set_renderer.set, renderer, get_templates));
    }
    let jobs = list_jobs(&set_renderers, is_selected);
    let mut results = run_jobs(&set_renderers, &jobs);
    measure_uniform_sizes(&mut set_renderers, &jobs, &results, is_selected);
    // A shown face was drawn before the sizes of its set were known.
    let has_stale_images = set_renderers
        .iter()
        .any(SetRenderer::has_shown_uniform_text);
    if has_stale_images {
        renderer.remove_piece_images();
    }
    let is_stale = |index: &usize| {
        let sizes = &set_renderers[jobs[*index].set_index].uniform_sizes;
        let mut faces = results[*index]
            .piece
            .iter()
            .flat_map(RenderedPiece::iter_all_faces);
        faces.any(|face| {
            sizes.is_exceeded_by(face) || has_stale_images && face.shown_piece_depth > 0
        })
    };
    let repeated_indexes: Vec<_> = (0..jobs.len()).filter(is_stale).collect();
    let repeated_jobs: Vec<_> = repeated_indexes.iter().map(|index| jobs[*index]).collect();
    for (index, result) in repeated_indexes
        .into_iter()
        .zip(run_jobs(&set_renderers, &repeated_jobs))
    {
        results[index] = result;
    }
    let mut pieces = Vec::with_capacity(results.len());
    for result in results {
        pieces.extend(result.piece);
        report.extend(result.diagnostics);
    }
    pieces
}

/// A piece, or one of its copies if they differ.
#[derive(Clone, Copy)]
struct Job<'a> {
    set_index: usize,
    piece: &'a Arc<Piece>,
    copy_number: Option<usize>,
}

#[derive(Default)]
struct JobResult {
    piece: Option<RenderedPiece>,
    diagnostics: Vec<Diagnostic>,
}

fn list_jobs<'a>(
    set_renderers: &[SetRenderer<'a>],
    is_selected: &dyn Fn(&Set, &Piece) -> bool,
) -> Vec<Job<'a>> {
    let mut jobs = Vec::new();
    for (set_index, set_renderer) in set_renderers.iter().enumerate() {
        let set = set_renderer.set;
        for piece in set.pieces.iter().filter(|piece| is_selected(set, piece)) {
            let create_job = |copy_number| Job {
                set_index,
                piece,
                copy_number,
            };
            if piece.count > 1 && set_renderer.reads_copy_number(piece) {
                jobs.extend((1..=piece.count).map(Some).map(create_job));
            } else {
                jobs.push(create_job(None));
            }
        }
    }
    jobs
}

/// Gives each set the sizes of its uniform texts. `results` are those of the selected `jobs`.
fn measure_uniform_sizes(
    set_renderers: &mut [SetRenderer],
    jobs: &[Job],
    results: &[JobResult],
    is_selected: &dyn Fn(&Set, &Piece) -> bool,
) {
    let add_results = |set_renderers: &mut [SetRenderer], jobs: &[Job], results: &[JobResult]| {
        for (job, result) in jobs.iter().zip(results) {
            if let Some(piece) = &result.piece {
                set_renderers[job.set_index].uniform_sizes.add_piece(piece);
            }
        }
    };
    add_results(set_renderers, jobs, results);
    // A selected piece must match the rest of its set, which may have been printed already.
    let has_uniform_text = |set: &Set| {
        set_renderers
            .iter()
            .filter(|renderer| {
                !renderer.uniform_sizes.is_empty() || renderer.has_shown_uniform_text()
            })
            .any(|renderer| renderer.set.key == set.key)
    };
    let other_jobs = list_jobs(set_renderers, &|set, piece| {
        !is_selected(set, piece) && has_uniform_text(set)
    });
    let other_results = run_jobs(set_renderers, &other_jobs);
    add_results(set_renderers, &other_jobs, &other_results);
}

/// Returns the result of each of `jobs`, in their order.
fn run_jobs(set_renderers: &[SetRenderer], jobs: &[Job]) -> Vec<JobResult> {
    // Without a shuffle, the threads would reach the same image at the same time and each load it.
    // Neighbours stay together in a large game, since their rows are close in memory.
    let run_length = jobs.len() / SHUFFLED_RUN_COUNT + 1;
    let mut jobs: Vec<_> = jobs.iter().enumerate().collect();
    jobs.sort_by_cached_key(|(index, _)| {
        xxhash_rust::xxh3::xxh3_64(&(index / run_length).to_le_bytes())
    });
    // After one piece exceeds a limit, each further piece would take as long to be refused.
    let is_limit_exceeded = AtomicBool::new(false);
    let piece_index = PieceIndex::new();
    let render_side = |set: &Set,
                       piece: &Piece,
                       role: PanelRole,
                       loader: PieceLoader<'_>,
                       report: &mut Report| {
        let owner = set_renderers
            .iter()
            .find(|other| other.set.key == set.key)?;
        owner.render_shown_side(piece, role, loader, report)
    };
    let mut results: Vec<_> = jobs
        .into_par_iter()
        .with_max_len(MAX_JOBS_PER_TASK)
        .map(|(index, job)| {
            if is_limit_exceeded.load(Ordering::Relaxed) {
                return (index, JobResult::default());
            }
            let set_renderer = &set_renderers[job.set_index];
            let mut report = Report::default();
            let piece_loader = PieceLoader {
                game: set_renderer.game,
                index: &piece_index,
                render_side: &render_side,
                ancestors: &[],
            };
            let piece =
                set_renderer.render_piece(job.piece, job.copy_number, piece_loader, &mut report);
            if report
                .iter()
                .any(|diagnostic| diagnostic.code == Code::Limit)
            {
                is_limit_exceeded.store(true, Ordering::Relaxed);
            }
            let diagnostics = report
                .into_iter()
                .map(|diagnostic| add_piece_to_diagnostic(diagnostic, set_renderer.set, job.piece))
                .collect();
            (index, JobResult { piece, diagnostics })
        })
        .collect();
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
