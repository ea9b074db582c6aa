//! `solve`: the value of a cake, and of every opening.

use crate::args::cakes::CakeArgs;
use crate::args::output::OutputArgs;
use crate::failure::Result;
use cake_experiment::plan::CakeList;
use cake_experiment::report::Format;
use cake_experiment::report::SCHEMA;
use cake_experiment::report::document::{Section, Topic};
use cake_experiment::report::escape::{csv_text, json_line};
use cake_experiment::report::table::Table;
use cake_experiment::report::transcripts::{cake_line, csv_list};
use cake_game::{Shape, Solution, solve};
use serde::Serialize;
use std::cmp::Reverse;
use std::io::{self, Write};

/// Of a larger cake, a table has only the best openings.
const MOST_OPENINGS: usize = 100;
const BEST_OPENINGS: usize = 10;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coordinator solve --cake 2,8,1,10,9
  coordinator solve --cake -3,1,4 --shape row
  coordinator solve --cakes cakes.csv --format json
  coordinator solve --cakes contest.txt --layout counted --shape row")]
#[command(group = clap::ArgGroup::new("source").args(["cake", "cakes"]).required(true))]
pub struct Args {
    #[command(flatten)]
    cakes: CakeArgs,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Serialize)]
struct Solved<'a> {
    schema: u32,
    game: u64,
    name: Option<&'a str>,
    shape: &'static str,
    slices: usize,
    first_total: i64,
    second_total: i64,
    best_opening: usize,
    openings: Vec<i64>,
}

pub fn run(args: Args) -> Result<()> {
    let (shape, destination) = (args.cakes.shape()?, args.output.destination()?);
    let list = args.cakes.read()?.unwrap_or_default();
    let format = args.output.format();
    destination
        .stream(|out| write(&list, shape, format, out).map_err(|error| destination.failure(error)))
}

fn write(list: &CakeList, shape: Shape, format: Format, out: &mut dyn Write) -> io::Result<()> {
    (0..).zip(&list.cakes).try_for_each(|(game, cake)| {
        let Solution {
            totals: [first_total, second_total],
            best_opening,
            openings,
        } = solve(cake, shape);
        let (name, slices) = (list.name(game), cake.len());
        let solved = Solved {
            schema: SCHEMA,
            game,
            name,
            shape: shape.name(),
            slices,
            first_total,
            second_total,
            best_opening,
            openings,
        };
        match format {
            Format::Json => out.write_all(json_line(&solved).as_bytes()),
            Format::Csv => solved.write_csv(&mut *out),
            format => format.write_section(solved.describe(cake, shape), game == 0, out),
        }
    })
}

impl Solved<'_> {
    fn margin(&self) -> i64 {
        self.first_total - self.second_total
    }

    fn write_csv(&self, mut out: impl Write) -> io::Result<()> {
        if self.game == 0 {
            writeln!(
                out,
                "game,name,shape,slices,first_total,second_total,margin,best_opening,openings"
            )?;
        }
        write!(
            out,
            "{},{},{},{},",
            self.game,
            csv_text(self.name.unwrap_or_default()),
            self.shape,
            self.slices
        )?;
        write!(
            out,
            "{},{},{},{}",
            self.first_total,
            self.second_total,
            self.margin(),
            self.best_opening
        )?;
        csv_list(&self.openings, &mut out)?;
        writeln!(out)
    }

    fn describe(&self, cake: &[i64], shape: Shape) -> Section {
        let (first, second) = (self.first_total, self.second_total);
        let outcome = match self.margin() {
            0 => format!("the game is a draw, {first} each"),
            1.. => format!("the first player wins, {first} to {second}"),
            _ => format!("the second player wins, {second} to {first}"),
        };
        let name = self
            .name
            .map(|name| format!(" ({name})"))
            .unwrap_or_default();
        let mut section = Section::new(Topic::Run, format!("Cake {}{name}", self.game));
        section.text(cake_line(cake, shape, None));
        section.text(format!(
            "With perfect play {outcome}. Open at slice {}.",
            self.best_opening
        ));
        section.table(self.openings_table(cake, shape));
        if self.openings.len() > MOST_OPENINGS {
            section.text(format!(
                "These are the best {BEST_OPENINGS} openings; --format json has all."
            ));
        }
        section
    }

    fn openings_table(&self, cake: &[i64], shape: Shape) -> Table {
        let mut options: Vec<usize> = (0..self.openings.len()).collect();
        if options.len() > MOST_OPENINGS {
            options.sort_by_key(|&option| Reverse(self.openings[option]));
            options.truncate(BEST_OPENINGS);
        }
        let mut table = Table::new()
            .numbers(["opening", "value", "margin", "lost"])
            .text("note");
        for option in options {
            let slice = if shape == Shape::Row {
                option * (cake.len() - 1)
            } else {
                option
            };
            let (margin, lost) = (self.openings[option], self.margin() - self.openings[option]);
            let [lost, note] = if lost == 0 {
                [".", "◀ best"]
            } else {
                [&lost.to_string(), ""]
            };
            table.row([
                &slice.to_string(),
                &cake[slice].to_string(),
                &margin.to_string(),
                lost,
                note,
            ]);
        }
        table
    }
}
