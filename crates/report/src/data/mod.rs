//! The report for programs. The fields' names are the JSON's keys, and a contract.

mod cell;
mod duel;
mod run;
mod setting;

pub use cell::{Cell, FirstForfeit, Margins, PaperCell, PlainCost, Seat, WorstBy, WorstGame};
pub use duel::{Duel, Verdict};
pub use run::{Entry, GridSummary, SkippedBot, Summary, Worker};
pub use setting::{Growth, SettingKey, SettingSummary, Standing};

use super::SCHEMA;
use super::analysis::Analysis;
use super::commands::Command;
use super::paper::{self, Comparison};
use super::sections::conclusion;
use super::workers::{occupation, resident_bytes, total};
use cake_plan::text::escape::json_line;
use cake_plan::text::units::seconds;
use serde::Serialize;

/// All that a run found. It serializes to what `coordinator report --format json` prints.
///
/// Shares run from 0 to 1. A field ending in `_ci` is a 95% interval, low end first. A figure that
/// was not measured, or is not finite, is `None`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Report {
    pub schema: u32,
    #[serde(flatten)]
    pub summary: Summary,
    #[serde(flatten)]
    pub duel: Option<Duel>,
    /// Equal for runs that played the same games with the same results.
    pub digest: String,
    pub cpu_seconds: f64,
    pub cpu_occupation: Option<f64>,
    /// Of the largest worker.
    pub peak_resident_bytes: Option<u64>,
    /// The findings in words. The first is the headline.
    pub conclusion: Vec<String>,
    /// Plays the same games again.
    pub command: String,
    pub grid: GridSummary,
    /// For a run of the paper's grid.
    pub paper: Option<Paper>,
    /// Setting by setting, and within one by first and then second player.
    pub cells: Vec<Cell>,
    /// Setting by setting, best first. A strategy that met no other is left out.
    pub ranking: Vec<Standing>,
    pub settings: Vec<SettingSummary>,
    pub growth: Vec<Growth>,
    pub workers: Vec<Worker>,
    pub skipped: Vec<SkippedBot>,
    pub entries: Vec<Entry>,
}

/// A run beside Ma and Liu's results.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Paper {
    /// The paper's, best first.
    pub ranking: Vec<String>,
    /// `None` if other strategies are ranked with the paper's four.
    pub same_ranking: Option<bool>,
    pub cells_agreeing: usize,
}

impl Report {
    pub(super) fn new(analysis: &Analysis) -> Self {
        let (run, settings) = (analysis.run, || analysis.settings.iter());
        let paper = Comparison::new(analysis);
        let everyone = total(&run.workers);
        Report {
            schema: SCHEMA,
            summary: Summary {
                games: analysis.games(),
                ..Summary::from(&run.summary)
            },
            duel: analysis.duel.as_ref().map(Duel::new),
            digest: run.digest(),
            cpu_seconds: seconds(everyone.cpu_nanos),
            cpu_occupation: occupation(&everyone),
            peak_resident_bytes: resident_bytes(&everyone).or(run.workers.is_empty().then_some(0)),
            conclusion: conclusion::sentences(analysis),
            command: Command::reproduce(analysis).to_string(),
            grid: GridSummary::new(analysis),
            paper: paper.as_ref().map(|paper| Paper {
                ranking: paper::RANKING.map(String::from).into(),
                same_ranking: paper.same_ranking,
                cells_agreeing: paper.count(true),
            }),
            cells: Cell::all(analysis, paper.as_ref()),
            ranking: settings()
                .flat_map(|result| Standing::all(analysis, result))
                .collect(),
            settings: settings()
                .map(|result| SettingSummary::new(analysis, result))
                .collect(),
            growth: Growth::all(analysis),
            workers: run.workers.iter().map(Worker::from).collect(),
            skipped: SkippedBot::all(&run.plan),
            entries: Entry::all(&run.plan),
        }
    }

    /// One object on one line.
    pub fn to_json(&self) -> String {
        json_line(self)
    }
}
