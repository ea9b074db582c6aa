//! What a coordinator asks of a worker.

use crate::{ContentId, ListedSample, Player};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Names one batch. A worker copies it into its reply.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ticket {
    pub run: String,
    /// A hash of the run's plan, so that a result of another grid is never taken for one of ours.
    pub plan: u64,
    /// This number differs each time that a range of games is sent.
    pub batch: u64,
    pub cell: u32,
    pub games: Range<u64>,
}

/// One batch of games. It holds all that a worker needs, except the content of [`Job::needs`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    pub ticket: Ticket,
    pub seed: u64,
    /// The rules are spelt as `ring`, or as `ring least ABBA fair`.
    pub rules: String,
    pub cakes: Cakes,
    /// The first player and the second player.
    pub players: [Player; 2],
    pub kind: JobKind,
    /// The name of an engine, or `auto`.
    pub engine: String,
    /// Whether each move is compared with perfect play.
    pub regret: bool,
    /// The size of the cell's cost sample. See [`Job::sampled_among`].
    pub cost_games: u64,
    /// How the sample is taken from a user's own cakes. Without it, the sample is the first games.
    pub listed_sample: Option<ListedSample>,
    /// The batch is suspected of killing workers, so nothing may be played beside it.
    pub alone: bool,
    /// The run is private, as a league's is, so metrics must not show the names of its bots.
    pub hides_bot_names: bool,
    /// The coordinator lacks a bot's toolchain and cannot stand in. So the worker judges a bot that
    /// fails, as the coordinator's threads would, and does not hand the batch back.
    pub is_last_resort: bool,
}

/// What a job does for each number in its ticket's range of games.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum JobKind {
    /// It plays that cake once.
    Games,
    /// It plays that cake twice, the second time with the seats swapped, as a duel does.
    MirroredGames,
    /// It follows that chain of a search among the job's generated cakes. The chain counts as one
    /// game, on the worst cake that it finds.
    Chains(ChainSearch),
    /// It plays nothing. The job only starts its bots, for a coordinator that lacks their toolchain.
    /// If they start, the result has no sides.
    Start,
    /// It plays that cake once. The pentanomial and the paired margins are those of this seat, with
    /// each game counted twice.
    GamesOfSeat(u8),
}

/// What every chain of a search for the worst cakes does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChainSearch {
    /// The name of the measure by which a cake is bad: `share`, `margin` or `regret`.
    pub measure: String,
    /// The seat of the strategy under test, which is 0 for the first player.
    pub seat: u8,
    /// Whether a chain tries its share of all cakes. Otherwise it anneals.
    pub enumerates: bool,
    /// The most cakes that one chain evaluates.
    pub chain_cakes: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cakes {
    /// The cakes are made from the seed. `values` names their distribution.
    Generated { slices: u32, values: String },
    /// The cakes are the user's own, one for each game of the ticket's range.
    Listed(Vec<Vec<i64>>),
}

impl Job {
    pub fn is_mirrored(&self) -> bool {
        self.kind == JobKind::MirroredGames
    }

    /// Whether the result has a pentanomial and paired margins.
    pub fn scores_each_cake(&self) -> bool {
        matches!(self.kind, JobKind::MirroredGames | JobKind::GamesOfSeat(_))
    }

    /// The games of the cost sample among these. It is the same however the cell is cut into batches.
    pub fn sampled_among(&self, games: Range<u64>) -> impl Iterator<Item = u64> {
        let end = match self.listed_sample {
            Some(_) if self.cost_games > 0 => games.end,
            _ => games.end.min(self.cost_games),
        };
        (games.start..end).filter(|&game| self.is_in_sample_of(self.cost_games, game))
    }

    /// Whether a game would be in a sample of this size.
    pub fn is_in_sample_of(&self, size: u64, game: u64) -> bool {
        match &self.listed_sample {
            Some(sample) => sample.holds(game, size),
            None => game < size,
        }
    }

    /// The bundles and modules that a worker must have before it can play the job, each once.
    /// A command's bundle is not among them, as a worker takes that from its own bots file.
    pub fn needs(&self) -> Vec<ContentId> {
        let is_fetched = |player: &&Player| !player.is_bundle() || player.language().is_some();
        let fetched = self.players.iter().filter(is_fetched);
        let mut needs: Vec<_> = fetched.filter_map(Player::content).collect();
        needs.dedup();
        needs
    }
}
