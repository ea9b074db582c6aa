//! The worst cakes, for programs. The fields' names are the JSON's keys, and a contract.

use crate::common::data::{BotToolchain, Machine, Summary, Worker};
use crate::common::{commands, workers};
use crate::csv;
use crate::format::SCHEMA;
use crate::games::{FoundGames, findings};
use crate::transcripts::seat_name;
use cake_game::search::{Measure, Search};
use cake_plan::rules::RuleFields;
use cake_store::record::{RunRecord, Status};
use serde::Serialize;
use serde_json::json;

/// Its count of `games` is that of its chains.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct WorstReport {
    pub schema: u32,
    #[serde(flatten)]
    pub summary: Summary,
    pub strategy: String,
    pub against: String,
    /// The strategy's seat, `first` or `second`.
    pub seat: String,
    /// `share`, `margin` or `regret`.
    pub by: String,
    pub shape: String,
    #[serde(flatten)]
    pub rules: RuleFields,
    pub slices: usize,
    pub values: String,
    pub seed: u64,
    pub budget: u64,
    /// How many cakes were played.
    pub evaluated: u64,
    /// Every cake was tried.
    pub enumerated: bool,
    /// A player's moves depend on its seed, so each value is a mean.
    pub random: bool,
    /// No cake is worse than the first: all were tried, and no player is random.
    pub exact: bool,
    /// The worst cake comes first.
    pub cakes: Vec<WorstCake>,
    pub digest: String,
    pub cpu_seconds: f64,
    /// The findings in words. The first is the headline.
    pub conclusion: Vec<String>,
    /// The command that makes the same search, if flags can spell it.
    pub command: Option<String>,
    pub workers: Vec<Worker>,
    pub toolchains: Vec<BotToolchain>,
    pub machines: Vec<Machine>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct WorstCake {
    pub cake: Vec<i64>,
    /// These two and the moves are of its first game, or of the one that was forfeited.
    pub first_total: i64,
    pub second_total: i64,
    /// The strategy's share, margin or regret, as the mean of `games`. `None` for a forfeit.
    pub value: Option<f64>,
    pub games: u64,
    pub moves: Vec<usize>,
    /// Why the strategy forfeited.
    pub forfeit: Option<String>,
}

impl WorstReport {
    /// The conclusion is left for `words` to fill in.
    pub(super) fn new(run: &RunRecord, search: Search, budget: u64) -> Self {
        let plan = &run.plan;
        let found = findings(run).cloned().unwrap_or_default();
        let sign = if search.by == Measure::Regret {
            -1.0
        } else {
            1.0
        };
        let games = FoundGames::of(run);
        let cakes = (found.cakes.iter().zip(games.iter())).map(|(found, played)| WorstCake {
            cake: found.cake.clone(),
            first_total: played.game.totals[0],
            second_total: played.game.totals[1],
            value: (found.forfeit.is_none()).then(|| sign * Measure::value(found.fraction) + 0.0),
            games: found.games,
            moves: played.game.moves,
            forfeit: found.forfeit.as_ref().map(|forfeit| forfeit.reason.clone()),
        });
        let cell = plan.cell(0);
        let name = |seat: cake_game::Seat| cell.players[seat.index()].to_string();
        let enumerated = run.summary.status == Status::Complete
            && search.enumerates
            && search.space() == Some(found.evaluated);
        // An opponent's forfeit leaves a cake without a value.
        let was_played_out = run
            .cells
            .iter()
            .all(|cell| cell.tally.finished_games() == cell.tally.games);
        WorstReport {
            schema: SCHEMA,
            summary: Summary::from(&run.summary),
            strategy: name(search.seat),
            against: name(search.seat.other()),
            seat: seat_name(search.seat).to_owned(),
            by: search.by.to_string(),
            shape: search.rules.shape.to_string(),
            rules: RuleFields::of(search.rules),
            slices: search.slices,
            values: cell
                .setting
                .values()
                .map(ToString::to_string)
                .unwrap_or_default(),
            seed: plan.seed,
            budget,
            evaluated: found.evaluated,
            enumerated,
            random: found.is_random,
            exact: enumerated && !found.is_random && was_played_out,
            cakes: cakes.collect(),
            digest: run.digest(),
            cpu_seconds: workers::cpu_seconds(&run.workers),
            conclusion: Vec::new(),
            command: commands::of_run(run).map(|command| command.to_string()),
            workers: run.workers.iter().map(Worker::from).collect(),
            toolchains: BotToolchain::all(&run.plan),
            machines: Machine::all(run),
        }
    }

    pub(crate) fn to_csv(&self) -> String {
        let row = |(rank, found): (usize, &WorstCake)| {
            json!({
                "game": rank,
                "cake": json!(found.cake).to_string(),
                "first_total": found.first_total,
                "second_total": found.second_total,
                "value": found.value,
                "games": found.games,
                "forfeit": found.forfeit,
                "strategy": self.strategy,
                "against": self.against,
                "seat": self.seat,
                "by": self.by,
                "exact": self.exact,
                "run": self.summary.run,
            })
        };
        match self.cakes.is_empty() {
            true => csv::header(&row((0, &WorstCake::default()))),
            false => csv::table(self.cakes.iter().enumerate().map(row)),
        }
    }
}
