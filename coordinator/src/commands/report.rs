//! `report`: a run's findings, from the store alone.

use crate::args::report::ReportArgs;
use crate::args::run::RunArg;
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::{Destination, remark};
use cake_experiment::runs::FigureChoice;
use cake_plan::text::units::counted;
use cake_report::ChartFile;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coordinator report last
  coordinator report last --output report.html
  coordinator report last --output tables.tex
  coordinator report last --figures charts
  coordinator report last --figure ratings --no-captions --output ratings.svg
  coordinator report last --format csv > cells.csv")]
pub struct Args {
    #[command(flatten)]
    run: RunArg,
    #[command(flatten)]
    report: ReportArgs,
    /// Also write each chart of the HTML report into this folder, as an SVG file
    #[arg(long, value_name = "DIR", group = "charts", help_heading = "Output")]
    figures: Option<PathBuf>,
    /// Write only this chart, as SVG, in place of the report; its name is that of its file under --figures
    #[arg(
        long,
        value_name = "NAME",
        group = "charts",
        conflicts_with_all = ["format", "details", "save_cakes"],
        help_heading = "Output"
    )]
    figure: Option<String>,
    /// Draw no title and no caption in the charts of --figures or --figure
    #[arg(long, requires = "charts", help_heading = "Output")]
    no_captions: bool,
    /// Of a run of `worst`: also write its cakes to this file, for --cakes
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    save_cakes: Option<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let runs = context.runs()?;
    let choice = FigureChoice {
        name: args.figure,
        captions: !args.no_captions,
    };
    if choice.name.is_some() {
        let destination = args.report.checked_for_chart(&context.store)?;
        let mut charts = runs.figures(&args.run.name, &choice)?.into_iter();
        return charts.try_for_each(|chart| destination.write(&chart.svg));
    }
    let output = args
        .report
        .checked(args.save_cakes.as_deref(), &context.store)?;
    if let Some(folder) = &args.figures {
        write_figures(folder, &runs.figures(&args.run.name, &choice)?)?;
    }
    output.write(&*runs, &args.run.name)
}

fn write_figures(folder: &Path, charts: &[ChartFile]) -> Result<()> {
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
