//! Plans the cut and fold lines of each sheet as SVG and DXF, for a cutting machine.

use super::advice::Advice;
use super::pieces::number_items;
use super::plan::{FilePlan, ReplacementScope};
use crate::diagnostics::Result;
use crate::print::{PrintOptions, PrintRun};
use crate::project::Project;
use crate::sheet::{format_cut_dxf, format_cut_svg};

pub(super) fn plan_files<'a>(project: &Project, options: &PrintOptions) -> Result<FilePlan<'a>> {
    // The cover has no cut lines, and the sheet numbers in the margins exclude it.
    let run = PrintRun::new(
        project,
        &PrintOptions {
            cover: false,
            ..options.clone()
        },
    )?;
    let mut plan = FilePlan {
        scope: ReplacementScope::Group,
        ..FilePlan::default()
    };
    for (number, sheet) in number_items(run.sheets.iter()) {
        if !sheet.has_cutouts() {
            continue;
        }
        plan.add_text(format!("sheet-{number}.svg"), format_cut_svg(sheet));
        plan.add_text(format!("sheet-{number}.dxf"), format_cut_dxf(sheet));
    }
    plan.advice = Some(Advice::MatchPrintOptions);
    Ok(plan)
}
