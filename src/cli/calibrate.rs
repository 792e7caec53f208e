//! `punchboard calibrate`: writes the duplex calibration sheet, or saves the measured back offset.

use std::path::PathBuf;

use super::{CommandResult, Console, settings};
use crate::geometry::Length;
use crate::manifest::print::{Flip, Paper, PrintSettings};
use crate::print::{PdfDestination, PrintOptions, save_calibration_sheet};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  punchboard calibrate --paper letter
  punchboard calibrate --save 1.5,-0.5")]
pub(crate) struct Arguments {
    /// The output directory, or a file that ends in .pdf
    #[arg(short, long, value_name = "DIR", default_value = "output")]
    output: PathBuf,
    /// a4 (default), letter, legal, a3, a5 or tabloid
    #[arg(long)]
    paper: Option<Paper>,
    /// The edge on which the printer turns the sheet over [default: long]
    #[arg(long)]
    flip: Option<Flip>,
    /// Move the back, to confirm a reading: the sheet should then read 0,0
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = settings::parse_offset)]
    back_offset: Option<[Length; 2]>,
    /// Save a reading, for every later build to apply
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = settings::parse_offset)]
    save: Option<[Length; 2]>,
}

pub(crate) fn run(arguments: &Arguments, console: &Console) -> CommandResult {
    if let Some([x, y]) = arguments.save {
        let path = settings::save_offset([x, y])?;
        return console.print_summary(format_args!(
            "Saved {}: backs now move by {x}, {y}",
            path.display()
        ));
    }
    let [x, y] = arguments.back_offset.unwrap_or_default().map(Length::to_mm);
    let print = PrintSettings {
        paper: arguments.paper,
        flip: arguments.flip,
        ..PrintSettings::default()
    };
    let options = PrintOptions {
        print,
        back_offset: (x, y).into(),
        ..PrintOptions::default()
    };
    let path = save_calibration_sheet(&options, &PdfDestination::new(&arguments.output))?;
    console.print_summary(format_args!(
        "Wrote {}. Print it double-sided at 100 %, and follow the steps on it.",
        path.display()
    ))
}
