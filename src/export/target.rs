//! The export targets and their options: the entry point of this module.

use std::path::Path;

use super::bleed::Bleed;
use super::output_image::ImageFormat;
use super::png::ImageSubject;
use super::vendor::Shop;
use super::write::ExportPlan;
use super::{cut, png, shop, svg, tts, vtt};
use crate::diagnostics::{Code, Diagnostic, Report};
use crate::print::PrintOptions;
use crate::project::Project;

/// An export format and its options. Each variant writes to its own subdirectory of `<output_directory>/<game>`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Target {
    /// Raster images, in `png`.
    Png {
        /// What each image shows.
        subject: ImageSubject,
        /// The file format of the images.
        format: ImageFormat,
        /// The resolution in pixels per inch, which must be positive. The command line's default is 300.
        dpi: f64,
    },
    /// A self-contained SVG file for each face, with text converted to paths, in `svg`.
    Svg(Bleed),
    /// The cut and fold lines of the sheets that these options produce, as SVG and DXF, in `cut`.
    Cut(PrintOptions),
    /// A saved object for Tabletop Simulator and its images, in `tts`.
    TabletopSimulator {
        /// The URL of the directory that will host the images. With `None`, the object references local files,
        /// which other players cannot load.
        base_url: Option<String>,
        /// The resolution in pixels per inch, reduced where an image would exceed 4096 pixels on a side. The
        /// command line's default is 200.
        dpi: f64,
    },
    /// A room for VirtualTabletop.io, as one file in `vtt`.
    VirtualTabletop,
    /// Images that fit a print shop's templates, and `order.csv`, in `tgc` or `mpc`.
    Shop(Shop),
}

impl Target {
    fn get_directory_name(&self) -> &'static str {
        match self {
            Self::Png { .. } => "png",
            Self::Svg(_) => "svg",
            Self::Cut(_) => "cut",
            Self::TabletopSimulator { .. } => "tts",
            Self::VirtualTabletop => "vtt",
            Self::Shop(Shop::GameCrafter) => "tgc",
            Self::Shop(Shop::MakePlayingCards) => "mpc",
        }
    }

    /// Returns the options of the sheets, or `None` if this target does not lay out sheets.
    pub(crate) fn get_print_options(&self) -> Option<&PrintOptions> {
        match self {
            Self::Png {
                subject: ImageSubject::Sheet(options),
                ..
            }
            | Self::Cut(options) => Some(options),
            _ => None,
        }
    }

    /// Validates the export of `project` to `<output_directory>/<game>/<target>`, and determines its files.
    /// Writes nothing: call [`ExportPlan::write_files`] on the result.
    ///
    /// # Errors
    /// The project has no printed pieces, an image or a room exceeds a limit, a piece does not fit the paper, or
    /// the shop has no product for a set.
    pub fn plan_export<'a>(
        &self,
        project: &'a Project,
        output_directory: &Path,
    ) -> Result<ExportPlan<'a>, Report> {
        if project.rendered_pieces.is_empty() {
            let error = Diagnostic::new(Code::Manifest, "the game has nothing to export");
            return Err(error
                .add_hint("add a set, such as [cards.deck]; supplies are counted but not drawn")
                .into());
        }
        let subdirectory = Path::new(&project.game().get_slug()).join(self.get_directory_name());
        let plan = match self {
            Self::Png {
                subject,
                format,
                dpi,
            } => png::plan_files(project, subject, *format, *dpi)?,
            Self::Svg(bleed) => svg::plan_files(project, *bleed),
            Self::Cut(options) => cut::plan_files(project, options)?,
            Self::TabletopSimulator { base_url, dpi } => tts::plan_files(
                project,
                &output_directory.join(&subdirectory),
                base_url.as_deref(),
                *dpi,
            )?,
            Self::VirtualTabletop => vtt::plan_files(project)?,
            Self::Shop(shop) => shop::plan_files(project, *shop)?,
        };
        Ok(ExportPlan {
            plan,
            project,
            output_directory: output_directory.to_owned(),
            subdirectory,
        })
    }
}
