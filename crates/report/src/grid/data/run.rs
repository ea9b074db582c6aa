//! What a grid was asked to play, and which bots took part.

use crate::common::distinct;
use crate::grid::analysis::Analysis;
use cake_plan::plan::{CakeSource, Plan, Setting, StopRule};
use cake_plan::rules::HeadStartField;
use cake_proto::{Language, Player};
use serde::Serialize;

/// The grid as it was played, with its defaults filled in.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct GridSummary {
    pub seed: u64,
    pub games: u64,
    pub strategies: Vec<String>,
    pub first: Vec<String>,
    pub second: Vec<String>,
    pub shape: Vec<String>,
    pub goal: Vec<String>,
    pub turns: Vec<String>,
    pub head_start: Vec<HeadStartField>,
    pub slices: Vec<usize>,
    pub values: Vec<String>,
    /// The file of a user's own cakes.
    pub cakes: Option<String>,
    pub regret: bool,
    pub precision: Option<f64>,
    pub engine: String,
    pub cost_games: Option<u64>,
}

impl GridSummary {
    pub(super) fn new(analysis: &Analysis) -> Self {
        let plan = &analysis.run.plan;
        let settings = || plan.settings.iter();
        let name = |player| analysis.name(player).to_owned();
        let [first, second] = analysis
            .seated
            .each_ref()
            .map(|players| players.iter().copied().map(name).collect());
        let list = settings().find_map(|setting| match &setting.cakes {
            CakeSource::Listed(list) => Some(list),
            CakeSource::Generated { .. } => None,
        });
        GridSummary {
            seed: plan.seed,
            games: list.map_or(plan.games, |list| list.cakes.len() as u64),
            strategies: analysis.players().map(name).collect(),
            first,
            second,
            shape: distinct(settings().map(|setting| setting.rules.shape.to_string())),
            goal: distinct(settings().map(|setting| setting.rules.goal.to_string())),
            turns: distinct(settings().map(|setting| setting.rules.turns.to_string())),
            head_start: distinct(
                settings().map(|setting| HeadStartField(setting.rules.head_start)),
            ),
            slices: distinct(settings().filter_map(Setting::slices)),
            values: distinct(
                settings()
                    .filter_map(Setting::values)
                    .map(ToString::to_string),
            ),
            cakes: list.map(|list| list.file.clone()),
            regret: plan.regret,
            precision: match plan.stop() {
                StopRule::Precision(points) => Some(points),
                _ => None,
            },
            engine: plan.engine.to_string(),
            cost_games: plan.cost_games,
        }
    }
}

/// A bot that was asked for, and left out because it could not start.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SkippedBot {
    pub name: String,
    pub cause: String,
    /// The display name of a hand-in, whose id is `name`.
    pub display_name: Option<String>,
}

impl SkippedBot {
    pub(super) fn all(plan: &Plan) -> Vec<Self> {
        let bots = plan.skipped.iter();
        bots.map(|bot| SkippedBot {
            name: bot.name.clone(),
            cause: bot.cause.clone(),
            display_name: bot.display_name.clone(),
        })
        .collect()
    }
}

/// A bot that was given as a file, a folder or a zip, and played.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Entry {
    /// Its name as a strategy.
    pub id: String,
    pub display_name: String,
    /// `python`, `javascript`, `java`, `c`, `cpp` or `rust`; `wasm` for a module among hand-ins.
    pub language: String,
    /// The file that plays. A module has none.
    pub main: Option<String>,
    pub bot_hash: String,
}

impl Entry {
    pub(super) fn all(plan: &Plan) -> Vec<Self> {
        let of_player = |player: &Player| {
            Some(Entry {
                display_name: plan.display_name(player)?,
                id: player.to_string(),
                language: player.language().map_or("wasm", Language::name).to_owned(),
                main: plan.main_file_of(player).map(str::to_owned),
                bot_hash: player.bot_hash()?.to_owned(),
            })
        };
        plan.players.iter().filter_map(of_player).collect()
    }
}
