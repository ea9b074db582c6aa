//! A strategy's cost and regret, by the game.

use cake_plan::stats::ratio;
use cake_plan::text::units::seconds;
use cake_proto::{Player, SeatCost, SeatRegret, Timed};
use cake_store::record::CellRecord;

/// What a strategy spent and lost, in one seat of one cell or added up over several.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub games: u64,
    pub forfeits: u64,
    pub cost: SeatCost,
    pub regret: SeatRegret,
    pub regret_games: u64,
}

impl Usage {
    pub fn new(cell: &CellRecord, seat: usize) -> Self {
        let regret = cell.tally.regret.as_ref();
        Usage {
            games: cell.tally.games,
            forfeits: cell.tally.forfeits[seat].count(),
            cost: cell.seats[seat].clone(),
            regret: regret.map(|regret| regret.seats[seat]).unwrap_or_default(),
            regret_games: regret.map_or(0, |regret| regret.games),
        }
    }

    pub(super) fn add(&mut self, other: &Usage) {
        self.games += other.games;
        self.forfeits += other.forfeits;
        self.cost.merge(&other.cost);
        self.regret_games += other.regret_games;
        let ours = &mut self.regret;
        let theirs = other.regret;
        ours.lost = ours.lost.saturating_add(theirs.lost);
        ours.lost_in_opening = ours.lost_in_opening.saturating_add(theirs.lost_in_opening);
        ours.moves = ours.moves.saturating_add(theirs.moves);
        ours.optimal_moves = ours.optimal_moves.saturating_add(theirs.optimal_moves);
    }

    /// This figure and the next two are those of the plain engine.
    pub fn seconds_per_game(&self) -> Option<f64> {
        per_game(self.cost.plain()?)
    }

    pub fn peak(&self, player: &Player) -> Option<f64> {
        // No process fits in nothing: its worker could not measure it.
        let is_unknown = self.cost.peak_bytes == 0 && (player.is_process() || player.is_function());
        self.cost
            .plain()
            .filter(|_| !is_unknown)
            .map(|_| self.cost.peak_bytes as f64)
    }

    pub fn positions_per_game(&self) -> Option<f64> {
        ratio(self.cost.positions as f64, self.cost.plain()?.games as f64)
    }

    pub fn regret_per_game(&self) -> Option<f64> {
        ratio(self.regret.lost as f64, self.regret_games as f64)
    }

    /// The regret a game that fell on the opening, and on the rest.
    pub fn regret_split(&self) -> [Option<f64>; 2] {
        let SeatRegret {
            lost,
            lost_in_opening,
            ..
        } = self.regret;
        [lost_in_opening, lost.saturating_sub(lost_in_opening)]
            .map(|lost| ratio(lost as f64, self.regret_games as f64))
    }

    pub fn optimal_share(&self) -> Option<f64> {
        ratio(self.regret.optimal_moves as f64, self.regret.moves as f64)
    }
}

pub fn per_game(timed: Timed) -> Option<f64> {
    ratio(seconds(timed.cpu_nanos), timed.games as f64)
}

/// Both seats' CPU seconds a game on the plain engine.
pub fn pair_seconds(cell: &CellRecord) -> Option<f64> {
    cell.seats.iter().map(|seat| per_game(seat.plain()?)).sum()
}
