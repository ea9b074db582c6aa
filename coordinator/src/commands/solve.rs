//! `solve`: the value of a cake, and of every opening.

use crate::args::cakes::CakeArgs;
use crate::args::output::OutputArgs;
use crate::failure::Result;
use cake_game::{GameRules, Rules, Shape, Solution, solve};
use cake_plan::input::CakeList;
use cake_plan::rules::RuleFields;
use cake_plan::text::escape::json_line;
use cake_report::csv::{self, Field};
use cake_report::document::{Section, Table};
use cake_report::transcripts::{cake_line, outcome, seat_name};
use cake_report::{Format, SCHEMA};
use serde::Serialize;
use std::cmp::Reverse;
use std::io::{self, Write};

/// If a cake has more openings than this, its table shows only the best ones.
const MOST_OPENINGS: usize = 100;
const BEST_OPENINGS: usize = 10;
/// The last columns of CSV are left out under the standard rules.
const RULE_COLUMNS: usize = 3;
const CSV_HEADINGS: [&str; 12] = [
    "game",
    "name",
    "shape",
    "slices",
    "first_total",
    "second_total",
    "margin",
    "best_opening",
    "openings",
    "goal",
    "turns",
    "head_start",
];

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coordinator solve --cake 2,8,1,10,9
  coordinator solve --cake -3,1,4 --shape row
  coordinator solve --cake 2,8,1,10,9 --turns ABBA --goal least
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
    margin: i64,
    #[serde(flatten)]
    rule_fields: RuleFields,
    #[serde(skip)]
    rules: GameRules,
    #[serde(skip)]
    cake: &'a [i64],
}

pub fn run(args: Args) -> Result<()> {
    let (destination, format) = args.output.checked()?;
    destination.refuse_inputs(args.cakes.file().as_slice())?;
    let list = args.cakes.read()?.unwrap_or_default();
    let rules = args.cakes.rules(&list)?;
    destination.write_with(|out| write(&list, &rules, format, out))
}

fn write(
    list: &CakeList,
    rules: impl Fn(u64) -> Rules,
    format: Format,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut all = (0..)
        .zip(&list.cakes)
        .map(|(game, cake)| Solved::new(game, list.name(game), cake, rules(game)));
    match format {
        Format::Csv => {
            let unused = if rules(0).is_standard() {
                RULE_COLUMNS
            } else {
                0
            };
            let columns = CSV_HEADINGS.len() - unused;
            let mut writer = csv::Writer::new(out);
            writer.row(CSV_HEADINGS.into_iter().take(columns))?;
            all.try_for_each(|solved| writer.row(solved.csv_row().into_iter().take(columns)))?;
            writer.finish()
        }
        Format::Json => all.try_for_each(|solved| out.write_all(json_line(&solved).as_bytes())),
        _ => all
            .try_for_each(|solved| format.write_section(solved.describe(), solved.game == 0, out)),
    }
}

impl<'a> Solved<'a> {
    fn new(game: u64, name: Option<&'a str>, cake: &'a [i64], rules: Rules) -> Self {
        let Solution {
            rules,
            totals: [first_total, second_total],
            best_opening,
            openings,
        } = solve(cake, rules);
        Solved {
            schema: SCHEMA,
            game,
            name,
            shape: rules.shape.name(),
            slices: cake.len(),
            first_total,
            second_total,
            best_opening,
            openings,
            margin: rules.margin([first_total, second_total]),
            rule_fields: RuleFields::of(rules),
            rules,
            cake,
        }
    }

    fn csv_row(&self) -> [Field; CSV_HEADINGS.len()] {
        [
            self.game.into(),
            self.name.into(),
            self.shape.into(),
            self.slices.into(),
            self.first_total.into(),
            self.second_total.into(),
            self.margin.into(),
            self.best_opening.into(),
            Field::list(&self.openings),
            self.rules.goal.name().into(),
            self.rules.turns.to_string().into(),
            self.rules.head_start.into(),
        ]
    }

    fn describe(&self) -> Section {
        let player = |seat| format!("the {} player", seat_name(seat));
        let outcome = outcome(self.rules, [self.first_total, self.second_total], player);
        let subject = if self.margin == 0 { "the game is " } else { "" };
        let name = self
            .name
            .map(|name| format!(" ({name})"))
            .unwrap_or_default();
        let mut section = Section::new(format!("Cake {}{name}", self.game));
        section.text(cake_line(self.cake, self.rules, None));
        section.text(format!(
            "With perfect play {subject}{outcome}. Open at slice {}.",
            self.best_opening
        ));
        section.table(self.openings_table());
        if self.openings.len() > MOST_OPENINGS {
            section.text(format!(
                "These are the best {BEST_OPENINGS} openings; --format json has all."
            ));
        }
        section
    }

    fn openings_table(&self) -> Table {
        let mut options: Vec<usize> = (0..self.openings.len()).collect();
        if options.len() > MOST_OPENINGS {
            options.sort_by_key(|&option| Reverse(self.openings[option]));
            options.truncate(BEST_OPENINGS);
        }
        let mut table = Table::new()
            .numbers(["opening", "value", "margin", "lost"])
            .text("note");
        for option in options {
            let slice = if self.rules.shape == Shape::Row {
                option * (self.slices - 1)
            } else {
                option
            };
            let margin = self.openings[option];
            let lost = self.margin - margin;
            let [lost, note] = if lost == 0 {
                [".", "◀ best"]
            } else {
                [&lost.to_string(), ""]
            };
            table.row([
                &slice.to_string(),
                &self.cake[slice].to_string(),
                &margin.to_string(),
                lost,
                note,
            ]);
        }
        table
    }
}
