//! The GitHub workflow that checks a game with the action in `action.yml`.

use super::bundle::FileBundle;

pub(crate) const WORKFLOW_PATH: &str = ".github/workflows/check.yml";

/// Punchboard has no canonical repository, so the user fills in its owner.
const PLACEHOLDER_REPOSITORY: &str = "OWNER/punchboard";

/// Adds a workflow that uses the release tag of this version in `repository`.
pub(crate) fn add_workflow(bundle: &mut FileBundle, repository: Option<&str>) {
    let repository = repository.unwrap_or(PLACEHOLDER_REPOSITORY);
    let version = env!("CARGO_PKG_VERSION");
    let workflow = format!(
        "\
name: Check the game
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: {repository}@v{version}
"
    );
    bundle.add_file(WORKFLOW_PATH, workflow.into_bytes());
}
