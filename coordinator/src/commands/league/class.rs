//! Reads all that `league mark` is told of a class: its rules, hand-ins, gradebook and adjustments.

use super::output_folder::{OutputFolder, resolved};
use super::record::Record;
use crate::failure::{Failure, Result};
use cake_league::Rules;
use cake_league::download::{Download, Gradebook, Layout};
use cake_plan::input::InputError;
use std::fmt::Display;
use std::fs::File;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct ClassArgs {
    /// A download from Canvas, Moodle, Blackboard or Gradescope, or a folder with one bot for each student
    #[arg(value_name = "FOLDER|ZIP")]
    pub hand_ins: PathBuf,
    /// A TOML file that sets the cakes, the limits, the rubric and the late penalty
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// The course system's export of its grades, which is written back as DIR/gradebook.csv
    #[arg(long, value_name = "FILE")]
    gradebook: Option<PathBuf>,
    /// The gradebook's column for the marks, if it has several assignments
    #[arg(long, value_name = "HEADING", requires = "gradebook")]
    column: Option<String>,
    /// A table with `entry`, `reason`, and `mark` or `main`. Later markings into DIR keep it
    #[arg(long, value_name = "FILE")]
    adjust: Option<PathBuf>,
    /// canvas, moodle, blackboard, gradescope or plain [default: what the files' names show]
    #[arg(long, value_name = "SYSTEM", value_parser = layout_named)]
    layout: Option<Layout>,
}

pub struct Class {
    pub rules: Rules,
    /// Its students have what the gradebook and the adjustments say of them.
    pub download: Download,
    pub gradebook: Option<Gradebook>,
    pub record: Record,
}

fn layout_named(name: &str) -> Result<Layout, &'static str> {
    name.parse()
        .or(Err("give canvas, moodle, blackboard, gradescope or plain"))
}

fn in_file<E: Display>(path: &Path) -> impl Fn(E) -> Failure {
    move |cause| Failure::bad_input(format!("{}: {cause}", path.display()))
}

fn open(path: &Path) -> Result<File> {
    File::open(path)
        .map_err(InputError::from)
        .map_err(in_file(path))
}

impl ClassArgs {
    /// The files that are read besides the hand-ins.
    pub fn files(&self) -> Vec<&Path> {
        let files = [&self.rules, &self.gradebook, &self.adjust].into_iter();
        files.filter_map(|file| file.as_deref()).collect()
    }

    /// This writes nothing.
    pub fn read(&self, folder: &OutputFolder, is_secret_named: bool) -> Result<Class> {
        let given = self.rules.as_deref().map(Rules::load).transpose()?;
        let rules = given.clone().unwrap_or_default();
        let download = Download::read(&self.hand_ins, self.layout, &rules, &self.files());
        let mut download = download.map_err(in_file(&self.hand_ins))?;
        let rules = download.rules(given).map_err(in_file(&self.hand_ins))?;
        let mut record = Record::of(&resolved(&self.hand_ins), &rules, &download);
        folder.continue_record(&mut record, is_secret_named)?;
        let mut gradebook = None;
        if let Some(path) = &self.gradebook {
            let read = Gradebook::read(open(path)?, self.column.as_deref(), &rules, &mut download);
            gradebook = Some(read.map_err(in_file(path))?);
        }
        download
            .check_lateness(&rules)
            .map_err(in_file(&self.hand_ins))?;
        if let Some(path) = &self.adjust {
            record.adjustments = download
                .read_adjustments(open(path)?, &rules)
                .map_err(in_file(path))?;
        }
        download
            .adjust(&record.adjustments)
            .map_err(Failure::bad_input)?;
        Ok(Class {
            rules,
            download,
            gradebook,
            record,
        })
    }
}
