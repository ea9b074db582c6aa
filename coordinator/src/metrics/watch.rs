//! Follows the store from scrape to scrape, reading a run's cells only when they may have changed.

use cake_proto::Player;
use cake_store::record::Status;
use cake_store::{RunGauges, Store, StoreError};
use cake_telemetry::metrics::StrategyLabels;
use std::collections::{BTreeMap, HashMap};
use std::time::Instant;

#[derive(Default)]
pub struct Watch {
    labels: StrategyLabels,
    runs: HashMap<String, WatchedRun>,
}

pub struct WatchedRun {
    pub row: RunGauges,
    pub games: Games,
    /// When this process first saw the run with its present status and count of games.
    pub idle_since: Instant,
}

/// A run's counts of games. They are floating point, as in Prometheus, so that no sum overflows.
#[derive(Default)]
pub struct Games {
    pub planned: f64,
    pub done: f64,
    /// The first player's wins, draws and losses, by the labels of the pair.
    pub pairs: BTreeMap<[String; 2], [f64; 3]>,
}

impl Watch {
    pub fn refresh(
        &mut self,
        store: &Store,
    ) -> Result<impl Iterator<Item = &WatchedRun>, StoreError> {
        let rows = store.run_gauges()?;
        let mut earlier = std::mem::take(&mut self.runs);
        for row in rows {
            let known = earlier
                .remove(&row.key.id)
                .filter(|run| run.row.status == row.status);
            let run = match known {
                Some(run) if is_at_rest(&run.row, &row) => WatchedRun { row, ..run },
                _ => {
                    let games = self.count(store, &row)?;
                    let unmoved = known.filter(|run| run.games.done == games.done);
                    let idle_since = unmoved.map_or_else(Instant::now, |run| run.idle_since);
                    WatchedRun {
                        row,
                        games,
                        idle_since,
                    }
                }
            };
            self.runs.insert(run.row.key.id.clone(), run);
        }
        Ok(self.runs.values())
    }

    fn count(&mut self, store: &Store, row: &RunGauges) -> Result<Games, StoreError> {
        let mut games = Games::default();
        store.cell_gauges(&row.key, |cell| {
            games.planned += cell.planned as f64;
            games.done += cell.games as f64;
            let pair = cell.players.map(|(name, is_bot)| {
                let name = if is_bot && row.is_private {
                    Player::PRIVATE_BOT_NAME
                } else {
                    name
                };
                self.labels.of_name(name, is_bot).to_owned()
            });
            let losses = cell
                .games
                .saturating_sub(cell.wins)
                .saturating_sub(cell.draws);
            let totals = games.pairs.entry(pair).or_default();
            for (total, count) in totals.iter_mut().zip([cell.wins, cell.draws, losses]) {
                *total += count as f64;
            }
        })?;
        Ok(games)
    }
}

fn is_at_rest(before: &RunGauges, now: &RunGauges) -> bool {
    now.status != Status::Running
        && before.is_private == now.is_private
        && before.wall_seconds == now.wall_seconds
}
