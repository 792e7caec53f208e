//! Tests that inspect rendered faces and caches, which the library does not export.

#[expect(dead_code, reason = "the integration tests use the rest")]
#[path = "../../../tests/suite/support/directory.rs"]
mod directory;
mod glyph_runs;
mod incremental;
mod render_cache;
