//! The state that the loading thread shares with the request handlers.
//!
//! Each load publishes a new immutable [`PublishedState`], so a handler never sees a partial load.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, UNIX_EPOCH};

use super::api::{self, GameView, ReportView, StateView};
use super::baseline::BaselineSource;
use super::loader::LoadResult;
use super::options::PreviewOptions;
use super::overrides::Overrides;
use super::snapshot::ProjectSnapshot;
use crate::concurrency::lock_mutex;
use crate::diagnostics::{Code, Diagnostic, Report, Result};
use crate::watch::ReloadTrigger;

/// A long poll gets an empty response after this long, and the page repeats it.
const LONG_POLL_TIMEOUT: Duration = Duration::from_secs(25);

/// The result of one load.
pub(crate) struct PublishedState {
    /// Differs between loads, and between runs of the preview.
    version: u64,
    pub overrides: Overrides,
    /// The last snapshot without a fatal error or, if there has been none, the latest one.
    pub snapshot: Option<Arc<ProjectSnapshot>>,
    pub has_errors: bool,
    /// The serialized [`StateView`].
    pub json: String,
}

pub(crate) struct Session {
    pub options: PreviewOptions,
    pub baseline: Mutex<Option<Arc<BaselineSource>>>,
    overrides: Mutex<Overrides>,
    state: Mutex<Option<Arc<PublishedState>>>,
    state_changed: Condvar,
    reload_trigger: ReloadTrigger,
}

impl Session {
    pub(crate) fn new(options: PreviewOptions, reload_trigger: ReloadTrigger) -> Self {
        Self {
            options,
            baseline: Mutex::default(),
            overrides: Mutex::default(),
            state: Mutex::default(),
            state_changed: Condvar::new(),
            reload_trigger,
        }
    }

    pub(crate) fn get_overrides(&self) -> Overrides {
        lock_mutex(&self.overrides).clone()
    }

    /// Stores `overrides`, and requests a reload with them.
    pub(crate) fn set_overrides(&self, overrides: Overrides) -> Result<()> {
        if overrides.game_index >= self.options.manifest_paths.len() {
            let message = format!("there is no game with index {}", overrides.game_index);
            return Err(Diagnostic::new(Code::Usage, message).add_hint("reload the page"));
        }
        *lock_mutex(&self.overrides) = overrides;
        self.reload_trigger.request_reload();
        Ok(())
    }

    /// Blocks until there is a state whose version is not `known_version`. Returns `None` on a timeout.
    pub(crate) fn wait_for_state(&self, known_version: Option<u64>) -> Option<Arc<PublishedState>> {
        let should_wait = |state: &mut Option<Arc<PublishedState>>| {
            state
                .as_ref()
                .is_none_or(|state| Some(state.version) == known_version)
        };
        let (state, wait_result) = self
            .state_changed
            .wait_timeout_while(lock_mutex(&self.state), LONG_POLL_TIMEOUT, should_wait)
            .unwrap_or_else(PoisonError::into_inner);
        state.clone().filter(|_| !wait_result.timed_out())
    }

    /// Replaces the state with that of `load_result`, ends each long poll, and returns the diagnostics.
    pub(crate) fn publish_state(&self, load_result: LoadResult) -> Report {
        let LoadResult {
            overrides, project, ..
        } = load_result;
        // Held until the function returns, so that the page does not wait for its deallocation.
        let previous_state = lock_mutex(&self.state).clone();
        let report = project
            .as_ref()
            .map_or_else(Report::clone, |project| project.report.clone());
        let has_fatal_error = project.is_err() || report.has_fatal();
        let stale_snapshot = previous_state
            .as_ref()
            .filter(|state| has_fatal_error && state.overrides.game_index == overrides.game_index)
            .and_then(|state| state.snapshot.clone())
            .filter(|snapshot| !snapshot.project.report.has_fatal());
        let is_stale = stale_snapshot.is_some();
        let snapshot =
            stale_snapshot.or_else(|| Some(Arc::new(ProjectSnapshot::new(project.ok()?))));

        // The first version is the time, so that an open page notices a restart of the preview.
        let version = match &previous_state {
            Some(state) => state.version + 1,
            None => UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64,
        };
        let game_directories = self
            .options
            .manifest_paths
            .iter()
            .map(|path| path.parent().unwrap_or(path));
        let json = api::to_json(&StateView {
            version,
            game_directories: game_directories
                .map(|directory| directory.to_string_lossy())
                .collect(),
            overrides: &overrides,
            is_stale,
            report: ReportView::new(&report),
            game: snapshot
                .as_ref()
                .map(|snapshot| GameView::new(snapshot, &self.options.project_options)),
        });
        let state = PublishedState {
            version,
            overrides,
            snapshot,
            has_errors: report.has_errors(),
            json,
        };
        *lock_mutex(&self.state) = Some(Arc::new(state));
        self.state_changed.notify_all();
        report
    }
}
