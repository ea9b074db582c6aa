//! `report`: a run's findings, from the store alone.

use crate::args::report::ReportArgs;
use crate::args::run::RunArg;
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::{Destination, remark};
use cake_experiment::runs::Figure;
use cake_plan::text::units::counted;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coordinator report last
  coordinator report last --output report.html
  coordinator report last --figures charts
  coordinator report last --format csv > cells.csv")]
pub struct Args {
    #[command(flatten)]
    run: RunArg,
    #[command(flatten)]
    report: ReportArgs,
    /// Also write each chart of the HTML report into this folder, as an SVG file
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    figures: Option<PathBuf>,
    /// Of a run of `worst`: also write its cakes to this file, for --cakes
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    save_cakes: Option<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let runs = context.runs()?;
    let output = args
        .report
        .checked(args.save_cakes.as_deref(), &context.store)?;
    if let Some(folder) = &args.figures {
        write_figures(folder, &runs.figures(&args.run.name)?)?;
    }
    output.write(&*runs, &args.run.name)
}

fn write_figures(folder: &Path, charts: &[Figure]) -> Result<()> {
    let shown = folder.display();
    std::fs::create_dir_all(folder)
        .map_err(|error| Failure::bad_input(format!("cannot make the folder {shown}: {error}")))?;
    for chart in charts {
        // The name may come from a service, so it is not trusted to stay within the folder.
        let name = Path::new(&chart.name).with_extension("svg");
        let path = folder.join(name.file_name().unwrap_or_default());
        Destination::checked(Some(&path))?.write(&chart.svg)?;
    }
    let count = counted(charts.len() as u64, "chart");
    remark(format!("wrote {count} to {shown}"));
    Ok(())
}
