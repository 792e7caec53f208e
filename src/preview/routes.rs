//! The preview's routes: maps each method and path to a response.
//!
//! No URL names a file on disk. The page's files are compiled in, and images are looked up by fingerprint.

use std::sync::Arc;

use include_dir::{Dir, include_dir};
use percent_encoding::percent_decode_str;

use super::api::{self, SheetListView};
use super::baseline::BaselineSource;
use super::http::{Request, Response};
use super::session::Session;
use super::snapshot::ProjectSnapshot;
use crate::concurrency::lock_mutex;
use crate::diagnostics::{Code, Diagnostic, Report, Result};
use crate::print::PrintRun;
use crate::render::pdf::Pdf;

static PAGE_FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/preview/page");

/// An error becomes a 422 response that lists its diagnostics.
type RouteResult = std::result::Result<Response, Report>;

pub(crate) fn handle_request(session: &Session, request: &Request) -> Response {
    route_request(session, request).unwrap_or_else(Response::from)
}

fn route_request(session: &Session, request: &Request) -> RouteResult {
    let print_options = &session.options.print_options;
    match (request.get_method(), request.get_path_segments().as_slice()) {
        ("GET", [""]) => Ok(serve_page_file("index.html")),
        ("GET", ["page", file_name]) => Ok(serve_page_file(file_name)),
        ("GET", ["state"]) => Ok(serve_state(session, None)),
        ("GET", ["state", "after", version]) => Ok(serve_state(session, version.parse().ok())),
        ("GET", ["sheets"]) => {
            let snapshot = get_snapshot(session)?;
            Ok(serve_json(&SheetListView::new(
                snapshot.get_sheets(print_options)?,
            )))
        }
        ("GET", ["picture", kind, id, width]) => serve_image(session, kind, id, width),
        ("GET", ["pdf"]) => {
            let (snapshot, file_stem) = get_printable_snapshot(session)?;
            serve_pdf(
                &file_stem,
                PrintRun::new(&snapshot.project, print_options)?.pdf()?,
            )
        }
        ("POST", ["trial"]) => {
            session.set_overrides(request.parse_json()?)?;
            Ok(Response::create_no_content())
        }
        ("POST", ["since", source @ ..]) => select_baseline(session, source, request),
        ("GET", ["changes"]) => {
            let baseline = get_baseline(session)?;
            let snapshot = get_complete_snapshot(session)?;
            Ok(serve_json(
                &baseline.compare_project(&snapshot.project, print_options)?,
            ))
        }
        ("GET", ["update"]) => {
            let (snapshot, file_stem) = get_printable_snapshot(session)?;
            let pdf = get_baseline(session)?.create_update_pdf(&snapshot.project, print_options)?;
            serve_pdf(&format!("{file_stem}-update"), pdf)
        }
        _ => Ok(Response::create_not_found()),
    }
}

fn serve_json(view: &impl serde::Serialize) -> Response {
    Response::from_json(api::to_json(view))
}

fn serve_page_file(file_name: &str) -> Response {
    let media_type = match file_name.rsplit_once('.') {
        Some((_, "html")) => "text/html; charset=utf-8",
        Some((_, "css")) => "text/css; charset=utf-8",
        Some((_, "js")) => "text/javascript; charset=utf-8",
        Some((_, "svg")) => "image/svg+xml",
        _ => return Response::create_not_found(),
    };
    match PAGE_FILES.get_file(file_name) {
        Some(file) => Response::new(media_type, file.contents()),
        None => Response::create_not_found(),
    }
}

/// Blocks until the state's version differs from `known_version`. Responds with no content on a timeout.
fn serve_state(session: &Session, known_version: Option<u64>) -> Response {
    match session.wait_for_state(known_version) {
        Some(state) => Response::from_json(&*state.json),
        None => Response::create_no_content(),
    }
}

fn serve_image(session: &Session, kind: &str, id: &str, width: &str) -> RouteResult {
    let Ok(id) = id.parse() else {
        return Ok(Response::create_not_found());
    };
    let Ok(width) = width.parse() else {
        return Ok(Response::create_not_found());
    };
    let png = match kind {
        "trimmed" => get_snapshot(session)?.render_trimmed_face(id, width)?,
        "bleed" => get_snapshot(session)?.render_face_with_bleed(id, width)?,
        "page" => get_snapshot(session)?.render_page(id, width, &session.options.print_options)?,
        _ => None,
    };
    Ok(png.map_or_else(Response::create_not_found, Response::from_png))
}

fn serve_pdf(file_stem: &str, pdf: Pdf) -> RouteResult {
    let file_name = format!("{file_stem}.pdf");
    Ok(Response::from_pdf(&file_name, pdf.to_bytes()?))
}

/// Stores the baseline that `source` names, and responds with the changes since it.
fn select_baseline(session: &Session, source: &[&str], request: &Request) -> RouteResult {
    let snapshot = get_complete_snapshot(session)?;
    let baseline = match source {
        ["build"] => {
            BaselineSource::from_last_build(&snapshot.project, &session.options.output_directory)?
        }
        ["pdf", file_name] => BaselineSource::from_upload(
            &request.body,
            &percent_decode_str(file_name).decode_utf8_lossy(),
        )?,
        ["revision"] => BaselineSource::Revision(request.parse_json()?),
        _ => return Ok(Response::create_not_found()),
    };
    // Compared before it is stored, so that an unusable baseline does not replace the current one.
    let comparison = baseline.compare_project(&snapshot.project, &session.options.print_options)?;
    *lock_mutex(&session.baseline) = Some(Arc::new(baseline));
    Ok(serve_json(&comparison))
}

fn get_baseline(session: &Session) -> Result<Arc<BaselineSource>> {
    lock_mutex(&session.baseline).clone().ok_or_else(|| {
        Diagnostic::new(Code::Since, "no baseline is selected for the comparison")
            .add_hint("select it again")
    })
}

/// Returns the snapshot that the page shows.
fn get_snapshot(session: &Session) -> Result<Arc<ProjectSnapshot>> {
    session
        .wait_for_state(None)
        .and_then(|state| state.snapshot.clone())
        .ok_or_else(create_invalid_game_error)
}

/// Fails if a fatal error left pieces out of the snapshot, since a comparison would list them as removed.
fn get_complete_snapshot(session: &Session) -> Result<Arc<ProjectSnapshot>> {
    let snapshot = get_snapshot(session)?;
    if snapshot.project.report.has_fatal() {
        return Err(create_invalid_game_error());
    }
    Ok(snapshot)
}

/// Returns the snapshot and the file stem of its PDF. Fails if `build` would reject the game.
fn get_printable_snapshot(session: &Session) -> Result<(Arc<ProjectSnapshot>, String)> {
    let state = session
        .wait_for_state(None)
        .filter(|state| !state.has_errors)
        .ok_or_else(create_invalid_game_error)?;
    let snapshot = state
        .snapshot
        .clone()
        .ok_or_else(create_invalid_game_error)?;
    // The suffix distinguishes a PDF made with unsaved vars from the game's own.
    let suffix = if state.overrides.vars.is_empty() {
        ""
    } else {
        "-trial"
    };
    let file_stem = snapshot.project.game().get_slug() + suffix;
    Ok((snapshot, file_stem))
}

fn create_invalid_game_error() -> Diagnostic {
    Diagnostic::new(Code::Usage, "the game has errors").add_hint("correct them first")
}
