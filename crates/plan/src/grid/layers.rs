//! Lays one grid over another: a request over a file or an earlier run, and that over the defaults.

use super::cakes::Cakes;
use super::{Grid, GridError, MOST_GAMES, Result, distinct};
use crate::input::CakeList;
use crate::plan::{Plan, PlanKind, Setting};
use crate::players::StoredBot;

impl Grid {
    /// The grid of an earlier run, with the cakes, bundles and modules that it stored.
    pub fn like(plan: &Plan) -> Self {
        let first = plan.names_in_seat(0);
        let second = match plan.duel() {
            Some(_) => first.clone(),
            None => plan.names_in_seat(1),
        };
        let settings = || plan.settings.iter();
        let rules = || settings().map(|setting| setting.rules);
        let values = settings().filter_map(Setting::values).copied();
        let cakes = plan.own_cakes().cloned().map(match plan.duel() {
            Some(_) => Cakes::Drawn,
            None => Cakes::Stored,
        });
        let precision = match plan.kind {
            PlanKind::Grid { precision } => precision,
            _ => None,
        };
        let has_no_cap = cakes.is_some() || (precision.is_some() && plan.games == MOST_GAMES);
        Grid {
            strategies: Vec::new(),
            first,
            second,
            slices: distinct(settings().filter_map(Setting::slices), |&size| size),
            values: distinct(values, ToString::to_string),
            shape: distinct(rules().map(|rules| rules.shape), |&shape| shape),
            goal: distinct(rules().map(|rules| rules.goal), |&goal| goal),
            turns: distinct(rules().map(|rules| rules.turns), |&turns| turns),
            head_start: distinct(rules().map(|rules| rules.head_start), |&head_start| {
                head_start
            }),
            cakes,
            layout: None,
            columns: None,
            rows: None,
            encoding: None,
            games: (!has_no_cap).then_some(plan.games),
            seed: Some(plan.seed),
            regret: Some(plan.regret),
            precision,
            engine: Some(plan.engine),
            batch_games: plan.batch_games,
            cost_games: plan.cost_games,
            stored: StoredBot::all(plan),
        }
    }

    /// Whether the grid has cakes or bots that [`Self::like`] took from a stored run.
    pub(crate) fn needs_earlier_run(&self) -> bool {
        self.has_earlier_cakes() || !self.stored.is_empty()
    }

    /// This grid, with the keys of `base` where it sets none. It fails if either contradicts itself.
    pub fn over(self, base: Grid) -> Result<Grid> {
        let top = self.seated()?;
        let mut base = base.seated()?;
        if top.generates_cakes() && base.cakes.is_some() {
            base.cakes = None;
            base.layout = None;
            base.columns = None;
            base.rows = None;
            base.encoding = None;
        }
        // The shape of an earlier run, or the default one, was not chosen for these cakes.
        if top.own_list().is_some_and(|list| !list.shapes.is_empty()) {
            base.shape.clear();
        }
        if top.cakes.is_some() {
            base.slices.clear();
            base.values.clear();
        }
        // A count of games that was chosen for other cakes, or for no precision, is no cap on these.
        if top.cakes.is_some() || (top.precision.is_some() && base.precision.is_none()) {
            base.games = None;
            base.precision = None;
        }
        // A stored bot that is named again is read again.
        base.stored.retain(|bot| {
            let name = bot.player.to_string();
            let is_named_again = top.first.contains(&name) || top.second.contains(&name);
            let keeps_a_seat = (top.first.is_empty() && base.first.contains(&name))
                || (top.second.is_empty() && base.second.contains(&name));
            keeps_a_seat && !is_named_again
        });
        Ok(top.or(base))
    }

    /// Takes each key that this grid does not set from `other`, with no regard to the other keys.
    pub(super) fn or(self, other: Grid) -> Grid {
        fn or<T>(ours: Vec<T>, theirs: Vec<T>) -> Vec<T> {
            if ours.is_empty() { theirs } else { ours }
        }
        Grid {
            strategies: or(self.strategies, other.strategies),
            first: or(self.first, other.first),
            second: or(self.second, other.second),
            slices: or(self.slices, other.slices),
            values: or(self.values, other.values),
            shape: or(self.shape, other.shape),
            goal: or(self.goal, other.goal),
            turns: or(self.turns, other.turns),
            head_start: or(self.head_start, other.head_start),
            cakes: self.cakes.or(other.cakes),
            layout: self.layout.or(other.layout),
            columns: self.columns.or(other.columns),
            rows: self.rows.or(other.rows),
            encoding: self.encoding.or(other.encoding),
            games: self.games.or(other.games),
            seed: self.seed.or(other.seed),
            regret: self.regret.or(other.regret),
            precision: self.precision.or(other.precision),
            engine: self.engine.or(other.engine),
            batch_games: self.batch_games.or(other.batch_games),
            cost_games: self.cost_games.or(other.cost_games),
            stored: [self.stored, other.stored].concat(),
        }
    }

    /// Refuses keys that exclude each other.
    pub(crate) fn check_conflicts(&self) -> Result<()> {
        if !self.strategies.is_empty() && !self.first.is_empty() && !self.second.is_empty() {
            return Err(GridError::conflict(
                "strategies",
                "`first` and `second` fill both seats, so `strategies` would not play; leave one out",
            ));
        }
        if self.cakes.is_some() && self.generates_cakes() {
            return Err(GridError::conflict(
                "cakes",
                "your own cakes have their sizes and values; leave out `slices` and `values`",
            ));
        }
        Ok(())
    }

    /// Moves `strategies` into the seats that are free.
    fn seated(mut self) -> Result<Self> {
        self.check_conflicts()?;
        let strategies = std::mem::take(&mut self.strategies);
        self.fill_free_seats(&strategies);
        Ok(self)
    }

    pub(crate) fn fill_free_seats(&mut self, names: &[String]) {
        for seat in [&mut self.first, &mut self.second] {
            if seat.is_empty() && self.strategies.is_empty() {
                *seat = names.to_vec();
            }
        }
    }

    pub(super) fn own_list(&self) -> Option<&CakeList> {
        Some(self.cakes.as_ref()?.list()?)
    }

    pub(super) fn has_earlier_cakes(&self) -> bool {
        self.cakes.as_ref().is_some_and(Cakes::is_from_earlier_run)
    }

    fn generates_cakes(&self) -> bool {
        !self.slices.is_empty() || !self.values.is_empty()
    }
}
