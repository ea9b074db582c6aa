//! `report`: a run's findings, from the store alone.

use super::{Context, RunArg};
use crate::args::output::{ALL_FORMATS, choose_format, format_among};
use crate::failure::{Failure, Result};
use crate::output::{Destination, remark};
use cake_experiment::report::units::counted;
use cake_experiment::report::{self, Format};
use cake_experiment::store::{RunKey, Store};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coordinator report last
  coordinator report last --output report.html
  coordinator report last --figures charts
  coordinator report last --format csv > cells.csv")]
pub struct Args {
    #[command(flatten)]
    pub run: RunArg,
    #[command(flatten)]
    pub report: ReportArgs,
    /// Also write each chart of the HTML report into this folder, as an SVG file
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    pub figures: Option<PathBuf>,
    /// Of a run of `worst`: also write its cakes to this file, for --cakes
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    save_cakes: Option<PathBuf>,
}

impl Args {
    pub fn checked_output(mut self, context: &Context) -> Result<(Self, ReportOutput)> {
        self.report.save_cakes = self.save_cakes.take();
        let output = self.report.checked(context)?;
        Ok((self, output))
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct ReportArgs {
    /// The form of the report [default: by the ending of --output, else table]
    #[arg(long, value_parser = format_among(ALL_FORMATS))]
    format: Option<Format>,
    /// Write the report to this file instead of stdout
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// A flag of only some commands.
    #[arg(skip)]
    pub save_cakes: Option<PathBuf>,
}

pub struct ReportOutput {
    pub format: Format,
    pub destination: Destination,
    cakes: Option<(Destination, Format)>,
}

impl ReportArgs {
    pub fn checked(&self, context: &Context) -> Result<ReportOutput> {
        // A store that exists is recognised by its contents; this one may be about to be made.
        let is_same =
            |a: &Path, b: &Path| std::path::absolute(a).ok() == std::path::absolute(b).ok();
        let mut paths = self.output.iter().chain(&self.save_cakes);
        if let Some(path) = paths.find(|path| {
            context
                .store
                .path()
                .is_ok_and(|store| is_same(path, &store))
        }) {
            return Err(Failure::bad_input(format!(
                "cannot write to {}: it is the store; choose another name",
                path.display()
            )));
        }
        if let (Some(report), Some(cakes)) = (&self.output, &self.save_cakes)
            && is_same(report, cakes)
        {
            return Err(Failure::at_flag(
                "save-cakes",
                "--output names that file too",
            ));
        }
        let cakes = self.save_cakes.as_deref().map(|path| {
            let format = choose_format(None, Some(path), &[Format::Csv, Format::Json]);
            Destination::checked(Some(path)).map(|file| (file, format))
        });
        Ok(ReportOutput {
            cakes: cakes.transpose()?,
            destination: Destination::checked(self.output.as_deref())?,
            format: choose_format(self.format, self.output.as_deref(), ALL_FORMATS),
        })
    }
}

impl ReportOutput {
    pub fn write(&self, store: &Store, run: &RunKey) -> Result<()> {
        self.write_with(|format| Ok(report::render(store, run, format)?))
    }

    /// `render` gives the report in a format.
    pub fn write_with(&self, render: impl Fn(Format) -> Result<String>) -> Result<()> {
        if let Some((file, format)) = &self.cakes {
            file.write(&cakes_file(&render(Format::Json)?, *format)?)?;
        }
        self.destination.write(&render(self.format)?)
    }
}

/// The cakes of a search's report, each named by its rank.
fn cakes_file(report: &str, format: Format) -> Result<String> {
    let report: Value = serde_json::from_str(report).map_err(Failure::failed)?;
    let found = report["cakes"].as_array();
    let found =
        found.ok_or_else(|| Failure::at_flag("save-cakes", "only a run of `worst` finds cakes"))?;
    let names = (0..).map(|rank| format!("worst_{rank}"));
    let cakes = names.zip(found.iter().map(|found| &found["cake"]));
    Ok(if format == Format::Json {
        let objects = cakes.map(|(name, cake)| json!({"name": name, "cake": cake}).to_string());
        format!("[\n{}\n]\n", Vec::from_iter(objects).join(",\n"))
    } else {
        let rows = cakes.map(|(name, cake)| format!("{name},\"{cake}\"\n"));
        format!("name,cake\n{}", String::from_iter(rows))
    })
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let (args, output) = args.checked_output(context)?;
    let (store, run) = args.run.find(context)?;
    if let Some(folder) = &args.figures {
        let files = report::figures(&store, &run)?;
        write_figures(folder, files.iter().map(|file| (&*file.name, &*file.svg)))?;
    }
    output.write(&store, &run)
}

/// Each file is given by its name and its text.
pub fn write_figures<'a>(
    folder: &Path,
    files: impl ExactSizeIterator<Item = (&'a str, &'a str)>,
) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|error| {
        Failure::bad_input(format!(
            "cannot make the folder {}: {error}",
            folder.display()
        ))
    })?;
    let count = files.len() as u64;
    for (name, svg) in files {
        // The name may come from a service.
        let name = Path::new(name).with_extension("svg");
        let path = folder.join(name.file_name().unwrap_or_default());
        Destination::checked(Some(&path))?.write(svg)?;
    }
    remark(format!(
        "wrote {} to {}",
        counted(count, "chart"),
        folder.display()
    ));
    Ok(())
}
