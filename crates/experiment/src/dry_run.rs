//! A dry run: what a run would play, and about how long it would take.

use crate::notices::{at_most, size_of};
use cake_game::wording::grouped;
use cake_plan::estimate::Estimate;
use cake_plan::plan::{Cell, Plan};
use cake_plan::rules::RuleFields;
use cake_plan::text::escape::json_line;
use cake_plan::text::units::{counted, duration, listed};
use cake_report::document::{Section, Table};
use cake_report::{Format, SCHEMA, csv};
use serde::Serialize;
use std::cmp::Reverse;

/// The table of a larger grid shows only the costliest cells.
const MOST_ROWS: usize = 40;

#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct DryRun {
    schema: u32,
    dry_run: bool,
    /// Under a stopping rule, this is the most games that may be played.
    games: u64,
    threads: usize,
    estimated_seconds: f64,
    /// The time of all threads, added up.
    pub cpu_seconds: f64,
    sampled_games: u64,
    /// A game did not end in time, so the run may take far longer.
    is_lower_bound: bool,
    /// The command that plays the run, if flags can spell it.
    command: Option<String>,
    cells: Vec<PlannedCell>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
struct PlannedCell {
    first: String,
    second: String,
    shape: &'static str,
    slices: Option<usize>,
    values: Option<String>,
    games: u64,
    /// The time of the cell's games on one thread.
    estimated_seconds: f64,
    #[serde(flatten)]
    rules: RuleFields,
}

impl DryRun {
    pub fn new(plan: &Plan, estimate: &Estimate, threads: usize) -> Self {
        let cells: Vec<PlannedCell> = plan
            .cells()
            .zip(&estimate.seconds_a_game)
            .map(|(cell, &seconds)| PlannedCell::new(cell, seconds))
            .collect();
        let longest_game = estimate.seconds_a_game.iter().copied().fold(0.0, f64::max);
        let cpu_seconds: f64 = cells.iter().map(|cell| cell.estimated_seconds).sum();
        DryRun {
            schema: SCHEMA,
            dry_run: true,
            games: cells.iter().map(|cell| cell.games).sum(),
            threads,
            estimated_seconds: longest_game.max(cpu_seconds / threads.max(1) as f64),
            cpu_seconds,
            sampled_games: estimate.sampled_games,
            is_lower_bound: estimate.is_lower_bound,
            command: cake_report::command(plan),
            cells,
        }
    }

    pub fn render(&self, plan: &Plan, format: Format) -> String {
        match format {
            Format::Json => json_line(self),
            Format::Csv => csv::table(&self.cells),
            _ => format.section(self.describe(plan)),
        }
    }
}

impl PlannedCell {
    fn new(cell: Cell, seconds_a_game: f64) -> Self {
        let games = cell.games;
        let [first, second] = cell.players.map(ToString::to_string);
        let setting = cell.setting;
        let estimated_seconds = games as f64 * seconds_a_game;
        let values = setting.values().map(ToString::to_string);
        PlannedCell {
            first,
            second,
            shape: setting.rules.shape.name(),
            rules: RuleFields::of(setting.rules),
            slices: setting.slices(),
            values,
            games,
            estimated_seconds,
        }
    }

    fn cake(&self) -> String {
        let cakes = match (self.slices, &self.values) {
            (Some(slices), Some(values)) => format!("{} {slices} {values}", self.shape),
            _ => format!("{}, your cakes", self.shape),
        };
        cakes + &self.rules.clause()
    }
}

impl DryRun {
    fn describe(&self, plan: &Plan) -> Section {
        let at_most = at_most(plan);
        let mut section = Section::new(format!("Dry run: {}", size_of(plan)));
        let players = listed(plan.players.iter().map(ToString::to_string));
        let pairs = counted(plan.pairs.len() as u64, "pair");
        let settings = counted(plan.settings.len() as u64, "setting");
        section.text(format!(
            "{pairs} of {players}, in {settings}, with seed {}.",
            plan.seed
        ));
        let mut shown: Vec<&PlannedCell> = self.cells.iter().collect();
        if shown.len() > MOST_ROWS {
            shown.sort_by_key(|cell| Reverse(cell.estimated_seconds.to_bits()));
            shown.truncate(MOST_ROWS / 4);
            section.text(format!(
                "These are the {} costliest cells; --format csv has all.",
                shown.len()
            ));
        }
        let mut table = Table::new()
            .text("first")
            .text("second")
            .text("cake")
            .keyed()
            .numbers(["games", "time"]);
        for cell in shown {
            table.row([
                &cell.first,
                &cell.second,
                &cell.cake(),
                &grouped(cell.games),
                &duration(cell.estimated_seconds),
            ]);
        }
        section.table(table);
        let time = duration(self.estimated_seconds);
        let threads = counted(self.threads as u64, "thread");
        let how_long = match (self.is_lower_bound, at_most) {
            (false, _) => format!("{at_most}about {time}"),
            (true, "") => format!("at least {time}"),
            (true, _) => format!("at least {time} if all games are played,"),
        };
        let basis = if self.is_lower_bound {
            ". A game did not end while it was timed, so the run may take far longer".to_owned()
        } else {
            format!(", from a sample of {}", counted(self.sampled_games, "game"))
        };
        section.text(format!("Estimated time: {how_long} on {threads} like this machine's{basis}. Nothing was stored."));
        section
    }
}
