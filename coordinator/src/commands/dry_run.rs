//! `--dry-run`: what a run would play, and about how long it would take.

use cake_experiment::estimate::Estimate;
use cake_experiment::plan::{Cell, Plan, StopRule};
use cake_experiment::report::document::{Section, Topic};
use cake_experiment::report::escape::{csv_text, json_line};
use cake_experiment::report::table::Table;
use cake_experiment::report::units::{counted, duration, listed};
use cake_experiment::report::{self, Format, SCHEMA};
use cake_game::wording::grouped;
use serde::Serialize;
use std::cmp::Reverse;
use std::io::{self, Write};

/// Of a larger grid, a table has only the costliest cells.
const MOST_ROWS: usize = 40;

#[derive(Serialize)]
#[cfg_attr(feature = "service", derive(utoipa::ToSchema))]
pub struct DryRun<'a> {
    schema: u32,
    dry_run: bool,
    /// Under a stopping rule, the most.
    games: u64,
    threads: usize,
    estimated_seconds: f64,
    /// Of all threads together.
    pub cpu_seconds: f64,
    sampled_games: u64,
    /// A game did not end in time, so the run may take far longer.
    is_lower_bound: bool,
    /// Plays the run, if flags can spell it.
    command: Option<String>,
    cells: Vec<PlannedCell<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "service", derive(utoipa::ToSchema))]
struct PlannedCell<'a> {
    first: &'a str,
    second: &'a str,
    shape: &'static str,
    slices: Option<usize>,
    values: Option<String>,
    games: u64,
    /// On one thread.
    estimated_seconds: f64,
}

impl<'a> DryRun<'a> {
    pub fn new(plan: &'a Plan, estimate: &Estimate, threads: usize) -> Self {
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
            command: report::command(plan),
            cells,
        }
    }

    pub fn render(&self, plan: &Plan, format: Format) -> String {
        let mut text = Vec::new();
        // Writing to memory cannot fail.
        let _ = match format {
            Format::Json => return json_line(self),
            Format::Csv => self.write_csv(&mut text),
            _ => format.write_section(self.describe(plan), true, &mut text),
        };
        String::from_utf8_lossy(&text).into_owned()
    }
}

fn at_most(plan: &Plan) -> &'static str {
    match plan.stop {
        StopRule::AllGames => "",
        _ => "at most ",
    }
}

/// Such as `16 cells, 8,000 games`.
pub fn size_of(plan: &Plan) -> String {
    if let Some(chains) = plan.chains() {
        let cakes = counted(chains.chain_cakes, "cake");
        return format!("{} of up to {cakes}", counted(plan.games, "chain"));
    }
    let cells = counted(plan.cell_count() as u64, "cell");
    let games = counted(plan.cells().map(|cell| cell.games).sum(), "game");
    format!("{cells}, {}{games}", at_most(plan))
}

impl<'a> PlannedCell<'a> {
    fn new(cell: Cell<'a>, seconds_a_game: f64) -> Self {
        let games = cell.games;
        let [first, second] = cell.players.map(|player| player.name());
        let (setting, estimated_seconds) = (cell.setting, games as f64 * seconds_a_game);
        let values = setting.values().map(ToString::to_string);
        PlannedCell {
            first,
            second,
            shape: setting.shape.name(),
            slices: setting.slices(),
            values,
            games,
            estimated_seconds,
        }
    }

    fn cake(&self) -> String {
        match (self.slices, &self.values) {
            (Some(slices), Some(values)) => format!("{} {slices} {values}", self.shape),
            _ => format!("{}, your cakes", self.shape),
        }
    }
}

impl DryRun<'_> {
    fn write_csv(&self, mut out: impl Write) -> io::Result<()> {
        writeln!(
            out,
            "first,second,shape,slices,values,games,estimated_seconds"
        )?;
        self.cells.iter().try_for_each(|cell| {
            let slices = cell
                .slices
                .map(|slices| slices.to_string())
                .unwrap_or_default();
            let texts = [
                cell.first,
                cell.second,
                cell.shape,
                &slices,
                cell.values.as_deref().unwrap_or_default(),
            ];
            writeln!(
                out,
                "{},{},{}",
                texts.map(csv_text).join(","),
                cell.games,
                cell.estimated_seconds
            )
        })
    }

    fn describe(&self, plan: &Plan) -> Section {
        let at_most = at_most(plan);
        let mut section = Section::new(Topic::Run, format!("Dry run: {}", size_of(plan)));
        let players = listed(plan.players.iter().map(|player| player.name()));
        let (pairs, kinds) = (
            counted(plan.pairs.len() as u64, "pair"),
            counted(plan.settings.len() as u64, "kind"),
        );
        section.text(format!(
            "{pairs} of {players}, on {kinds} of cake, with seed {}.",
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
                cell.first,
                cell.second,
                &cell.cake(),
                &grouped(cell.games),
                &duration(cell.estimated_seconds),
            ]);
        }
        section.table(table);
        let (time, threads) = (
            duration(self.estimated_seconds),
            counted(self.threads as u64, "thread"),
        );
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
