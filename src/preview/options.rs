//! The preview's configuration, which stays fixed while it runs.

use std::path::PathBuf;

use crate::print::PrintOptions;
use crate::project::Options;

/// The games to preview and their options, as given on the command line.
pub(crate) struct PreviewOptions {
    /// The manifest of each game that the page can select. There is at least one.
    pub manifest_paths: Vec<PathBuf>,
    pub project_options: Options,
    pub print_options: PrintOptions,
    /// The directory that is searched for earlier PDFs. The preview writes nothing to it.
    pub output_directory: PathBuf,
}
