//! The live preview: a local web page that shows a game and updates on each save.
//!
//! Each save reloads the game and publishes a new state, which the page receives by long polling. The state
//! identifies each image by its fingerprint, so the browser requests only visible images that have changed.

mod api;
mod baseline;
mod http;
mod image_id;
mod loader;
mod options;
mod overrides;
mod routes;
mod session;
mod snapshot;

use std::convert::Infallible;
use std::sync::Arc;

pub(crate) use http::DEFAULT_PORT;
use http::Server;
use loader::ProjectLoader;
pub(crate) use options::PreviewOptions;
use session::Session;

use crate::diagnostics::{Report, Result};
use crate::watch::Watcher;

/// A preview server that is bound to its port, and not yet serving.
pub(crate) struct Preview {
    server: Server,
    watcher: Watcher,
    session: Arc<Session>,
}

impl Preview {
    /// Listens on `port` of 127.0.0.1. If it is `None`, tries [`DEFAULT_PORT`] and then any free port.
    pub(crate) fn new(options: PreviewOptions, port: Option<u16>) -> Result<Self> {
        let watcher = Watcher::new(&options.output_directory)?;
        let server = Server::bind_port(port)?;
        let session = Arc::new(Session::new(options, watcher.create_reload_trigger()));
        Ok(Self {
            server,
            watcher,
            session,
        })
    }

    /// Returns the URL of the page.
    pub(crate) fn get_url(&self) -> String {
        format!("http://127.0.0.1:{}/", self.server.port)
    }

    /// Serves HTTP requests until the file watcher fails. Calls `on_reload` with the diagnostics of each reload.
    pub(crate) fn serve_page(self, mut on_reload: impl FnMut(&Report)) -> Result<Infallible> {
        let Self {
            server,
            mut watcher,
            session,
        } = self;
        let server_session = session.clone();
        std::thread::spawn(move || {
            server.serve_requests(move |request| routes::handle_request(&server_session, request));
        });
        let mut loader = ProjectLoader::default();
        loop {
            let load_result = loader.load_project(&session.options, session.get_overrides());
            let file_readers = load_result.readers.clone();
            on_reload(&session.publish_state(load_result));
            // A directory that was not watched during the load may have changed unnoticed, so load again.
            if watcher.watch_accessed_paths(&file_readers)? {
                watcher.wait_for_change();
            }
        }
    }
}
