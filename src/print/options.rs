//! The print options of one run, and how they combine with the manifest's `[print]` table.

use crate::input::ImageCache;
use crate::manifest::print::PrintSettings;
use crate::project::Project;
use crate::sheet::LayoutSettings;

/// The options of one run, which override the manifest's.
#[derive(Clone, Debug, Default)]
pub struct PrintOptions {
    /// Overrides the keys of the manifest's `[print]` table.
    pub print: PrintSettings,
    /// The translation of duplex backs, in millimetres, that corrects a printer's misregistration.
    pub back_offset: kurbo::Vec2,
    /// Adds a first sheet with the contents and the assembly instructions.
    pub cover: bool,
    /// Keeps encoded images between runs. It does not affect the output.
    pub image_cache: Option<ImageCache>,
}

impl PrintOptions {
    /// Returns these options, with the manifest's value for each that is unset.
    pub(super) fn resolve_settings(&self, project: &Project) -> LayoutSettings {
        let game = project.game();
        let title = match &game.version {
            Some(version) => format!("{} {version}", game.name),
            None => game.name.clone(),
        };
        LayoutSettings {
            print: self
                .print
                .with_fallback(&project.options.print)
                .with_fallback(&project.loaded_game.manifest.print),
            title,
            is_draft: project.options.draft,
            back_offset: self.back_offset,
        }
    }
}
