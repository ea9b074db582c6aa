//! The one run in which the entries of a class meet each other, if the rules ask for it.

use super::Standings;
use crate::cake_sets::Stage;
use crate::error::Result;
use crate::league::League;
use crate::runs::{Context, Lineup};
use crate::submission::Submission;
use cake_plan::stats::ranking::Ranking;
use cake_proto::Player;
use cake_runner::bots::entry::id_of;
use cake_scheduler::Progress;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// With the baselines, this many entries make about as many pairs as one run may have.
const MOST_ENTRIES: usize = 300;

/// The store has this as JSON, so no field may be renamed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RoundRobin {
    /// The id of its run. There is none if no entry could play.
    pub run: Option<String>,
    /// Each entry's share of the points, by its alias.
    pub scores: BTreeMap<String, f64>,
}

impl League {
    pub fn has_round_robin(&self) -> bool {
        self.rules.cakes.standings > 0
    }

    /// Has the first entries of the standings meet each other and the baselines, from both seats.
    /// `playing` has the submissions that played in the final, by alias.
    pub fn play_round_robin(
        &self,
        standings: &Standings,
        playing: &BTreeMap<&str, &Submission>,
        context: Context,
        on_progress: impl FnMut(&Progress),
    ) -> Result<RoundRobin> {
        let best = (standings.rows.iter()).filter_map(|row| playing.get_key_value(&*row.name));
        // In the order of aliases, a changed mark gives the same run.
        let best = BTreeMap::from_iter(best.take(MOST_ENTRIES));
        let mut aliases = Vec::new();
        let mut players = Vec::new();
        let mut content = Vec::new();
        for (alias, submission) in &best {
            if let Ok(mut player) = self.player(submission, Stage::Final) {
                player.name = format!("{}-{}", id_of(alias), submission.id());
                aliases.push(alias.to_string());
                players.push(player);
                content.extend(submission.content().ok());
            }
        }
        if players.is_empty() {
            return Ok(RoundRobin::default());
        }
        let baselines = self.rules.baselines.iter().map(ToString::to_string);
        players.extend(baselines.map(Player::builtin));
        let count = players.len();
        let pairs = (0..count).flat_map(|first| (0..count).map(move |second| [first, second]));
        let lineup = Lineup {
            set: &self.cake_sets(Stage::Final).standings,
            players,
            content,
            pairs: pairs.filter(|[first, second]| first != second).collect(),
            is_round_robin: true,
        };
        let played = self.play(&lineup, context, on_progress);
        best.values().for_each(|one| self.stop_processes(one));
        let run = played?;
        let record = context.store.record(&run)?;
        // The run has one setting, so it has one cell for each pair.
        let cells = record.plan.pairs.iter().zip(&record.cells);
        let ranking = Ranking::new(cells.map(|(pair, cell)| (*pair, &cell.tally)));
        let scores = (ranking.standings.iter())
            .filter_map(|one| Some((aliases.get(one.player)?.clone(), one.score.value)));
        Ok(RoundRobin {
            run: Some(run.id),
            scores: scores.collect(),
        })
    }
}
