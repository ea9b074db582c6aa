//! Games for reinforcement learning. All have cakes of one size, and so move in step.
//!
//! An observation is what is left of the cake from its left end, padded with zeros, and then the lead of
//! the player to move. An action is a place in it.

use super::Cakes;
use super::arcs::Arcs;
use crate::solver::option_margins;
use crate::wording::grouped;
use crate::{
    GameRules, HeadStart, InputError, Position, Rules, Seat, Shape, Spec, Strategy, seat_seed,
};
use fearless_simd::{Level, dispatch};
use std::cell::OnceCell;

/// The most slices that all of an environment's cakes may have together.
pub const MOST_SLICES_AT_ONCE: usize = 1 << 26;
/// Each game's opponent may have a table with an entry for each pair of slices.
const MOST_TABLE_ENTRIES: usize = 1 << 28;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reward {
    /// 1, 0 or -1, at the end.
    Win,
    /// The change in the player's lead since the last step. The first step has the head start.
    Margin,
}

/// What stays the same from one set of cakes to the next.
#[derive(Clone)]
pub struct Setup {
    games: usize,
    slices: usize,
    rules: Rules,
    reward: Reward,
    /// With its seat. Without one, the caller moves for both.
    opponent: Option<(Spec, Seat)>,
}

impl Setup {
    pub fn new(
        [games, slices]: [usize; 2],
        rules: Rules,
        reward: Reward,
        opponent: Option<(Spec, Seat)>,
    ) -> Result<Self, InputError> {
        crate::cakes::check_slices(slices)?;
        let mut most = MOST_SLICES_AT_ONCE / slices;
        // With other turns, a fair head start values every arc of each cake, as an opponent may.
        if opponent.is_some() || (rules.is_fair() && !rules.turns.alternate()) {
            most = most.min(MOST_TABLE_ENTRIES / slices / slices).max(1);
        }
        if let Some((spec, seat)) = &opponent {
            spec.checked(rules, slices)?;
            if rules.turns.count(seat.other(), slices) == 0 {
                return Err(InputError(
                    "on so small a cake, the second player has no move".into(),
                ));
            }
        }
        if !(1..=most).contains(&games) {
            let [most, games] = [most, games].map(|count| grouped(count as u64));
            return Err(InputError(format!(
                "at this size, an environment has from 1 to {most} games, not {games}"
            )));
        }
        Ok(Setup {
            games,
            slices,
            rules,
            reward,
            opponent,
        })
    }

    pub fn games(&self) -> usize {
        self.games
    }

    pub fn slices(&self) -> usize {
        self.slices
    }

    pub fn rules(&self) -> Rules {
        self.rules
    }
}

/// A game on each of some cakes, from the first move to the last.
pub struct Environment {
    setup: Setup,
    /// Only an opponent and the oracle need them.
    cakes: OnceCell<Vec<i64>>,
    arcs: Arcs,
    /// Each game's head start. It is empty unless that is `fair`.
    head_starts: Vec<i64>,
    /// The first player's.
    margins: Vec<i64>,
    /// The margins for which rewards have been given.
    rewarded: Vec<i64>,
    /// Each with its game's moves.
    opponents: Vec<(Box<dyn Strategy>, Vec<usize>)>,
}

impl Environment {
    /// `cakes` fit the setup. The opponent plays as in a run with this seed.
    pub fn new(setup: Setup, cakes: Cakes, seed: u64) -> Result<Self, InputError> {
        let Setup { games, slices, .. } = setup;
        if (cakes.numbered().len(), cakes.slices) != (games, slices) {
            return Err(InputError(format!(
                "the cakes must be {games} of {slices} slices"
            )));
        }
        let rules = setup.rules;
        let fair = cakes.numbered().filter(|_| rules.is_fair());
        let head_starts = Vec::from_iter(fair.map(|(_, cake)| rules.for_cake(cake).head_start));
        let (margins, largest_head_start) = match rules.head_start {
            HeadStart::Points(points) => (vec![-points; games], points.abs()),
            HeadStart::Fair => (
                head_starts.iter().map(|points| -points).collect(),
                cakes.weight,
            ),
        };
        let mut environment = Environment {
            setup,
            cakes: OnceCell::new(),
            arcs: Arcs::new(&cakes, largest_head_start),
            head_starts,
            margins,
            rewarded: vec![0; games],
            opponents: Vec::new(),
        };
        if let Some((spec, seat)) = &environment.setup.opponent {
            let begin = |(game, (number, cake))| {
                let mut strategy = spec.build();
                strategy.begin(
                    cake,
                    environment.rules_of(game),
                    seat_seed(seed, number, *seat),
                );
                (strategy, Vec::with_capacity(slices))
            };
            environment.opponents = cakes.numbered().enumerate().map(begin).collect();
        }
        environment.let_the_opponent_move();
        Ok(environment)
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn remaining(&self) -> usize {
        self.arcs.remaining()
    }

    /// Whose view observations give: that of the player to move, or else the opponent's opponent.
    pub fn seat(&self) -> Seat {
        (self.setup.opponent.as_ref()).map_or(self.turn(), |(_, seat)| seat.other())
    }

    fn turn(&self) -> Seat {
        (self.setup.rules.turns).seat(self.setup.slices - self.remaining())
    }

    fn rules_of(&self, game: usize) -> GameRules {
        self.setup.rules.given(|| self.head_starts[game])
    }

    /// Fills each row of `out`, which has a place for each slice. It is the same in every game.
    pub fn action_masks(&self, out: &mut [bool]) {
        let mut filled = self.setup.slices.min(out.len());
        for (place, action) in out[..filled].iter_mut().zip(0..) {
            *place = self.is_legal(action);
        }
        while filled < out.len() {
            let more = filled.min(out.len() - filled);
            out.copy_within(..more, filled);
            filled += more;
        }
    }

    fn is_legal(&self, action: i64) -> bool {
        let last = self.remaining() as i64 - 1;
        (0..=last).contains(&action) & (self.is_ring_whole() | (action == 0) | (action == last))
    }

    /// `out` has a row of one more than the slices for each game.
    pub fn observe(&self, out: &mut [f32]) {
        self.arcs.observe(self.seat().sign(), &self.margins, out);
    }

    /// As [`Cakes::move_values`], by action.
    pub fn action_values(&self, out: &mut [i64]) -> Result<(), InputError> {
        self.setup.rules.check_solvable(self.setup.slices)?;
        for (game, row) in out.chunks_mut(self.setup.slices).enumerate() {
            let position = self.position(game);
            for (slice, margin) in position.legal().zip(option_margins(&position)) {
                row[place_of(&position, slice)] = margin;
            }
        }
        Ok(())
    }

    /// Takes an action in each game, lets the opponent reply, and writes the rewards of whoever acted.
    /// An illegal action changes nothing in any game.
    pub fn step(&mut self, actions: &[i64], rewards: &mut [f32]) -> Result<(), InputError> {
        self.check(actions)?;
        let sign = self.turn().sign();
        self.take(actions);
        self.let_the_opponent_move();
        let is_over = self.remaining() == 0;
        let games = rewards
            .iter_mut()
            .zip(&mut self.rewarded)
            .zip(&self.margins);
        dispatch!(Level::new(), _simd => match self.setup.reward {
            Reward::Margin => games.for_each(|((reward, rewarded), &margin)| {
                *reward = self.arcs.float(sign, margin - std::mem::replace(rewarded, margin));
            }),
            Reward::Win => {
                let worth = sign * i64::from(is_over);
                games.for_each(|((reward, _), margin)| *reward = (worth * margin.signum()) as f32);
            }
        });
        Ok(())
    }

    /// For each game, the reward of giving up now: as if the other player got all that is worth having.
    pub fn forfeit_rewards(&self) -> Vec<f32> {
        let reward = |game: usize| {
            let rest = self.position(game);
            let unrewarded = self.seat().sign() * (self.margins[game] - self.rewarded[game]);
            match self.setup.reward {
                Reward::Margin => (unrewarded - rest.values().map(i64::abs).sum::<i64>()) as f32,
                Reward::Win => -1.0,
            }
        };
        (0..self.setup.games).map(reward).collect()
    }

    fn check(&self, actions: &[i64]) -> Result<(), InputError> {
        let (games, count) = (self.setup.games, actions.len());
        let last = self.remaining() as i64 - 1;
        let is_end = |&action: &i64| usize::from((action == 0) | (action == last));
        let ends: usize = dispatch!(Level::new(), _simd => actions.iter().map(is_end).sum());
        let illegal = || actions.iter().position(|&action| !self.is_legal(action));
        Err(InputError(match (ends < count).then(illegal).flatten() {
            _ if self.remaining() == 0 => "the games are over; reset the environment".to_owned(),
            _ if count != games => {
                format!("there must be an action for each of {games} games, not {count}")
            }
            Some(game) => format!(
                "game {game}: the action mask does not allow {}",
                actions[game]
            ),
            None => return Ok(()),
        }))
    }

    fn take(&mut self, actions: &[i64]) {
        for (game, (_, moves)) in self.opponents.iter_mut().enumerate() {
            moves.push(self.arcs.slice(game, actions[game] as usize));
        }
        let sign = self.setup.rules.goal.worth(self.turn().sign());
        (self.arcs).add_values(actions, sign, &mut self.margins);
        match self.is_ring_whole() {
            true => self.arcs.open_rings(actions),
            false => self.arcs.remove_ends(actions),
        }
    }

    fn is_ring_whole(&self) -> bool {
        self.setup.rules.shape == Shape::Ring && self.remaining() == self.setup.slices
    }

    /// Without the moves that led to it.
    fn position(&self, game: usize) -> Position<'_> {
        let slices = self.setup.slices;
        let cakes = self.cakes.get_or_init(|| self.arcs.cakes());
        let whole = Position::initial(&cakes[game * slices..][..slices], self.rules_of(game));
        whole.arc(self.arcs.slice(game, 0), self.remaining())
    }

    fn let_the_opponent_move(&mut self) {
        while self.remaining() > 0 && self.turn() != self.seat() {
            self.make_the_opponents_move();
        }
    }

    fn make_the_opponents_move(&mut self) {
        let mut opponents = std::mem::take(&mut self.opponents);
        let choose = |(game, (strategy, moves)): (usize, &mut (Box<dyn Strategy>, Vec<usize>))| {
            let arc = self.position(game);
            place_of(&arc, strategy.choose(&Position { moves, ..arc })) as i64
        };
        let actions = Vec::from_iter(opponents.iter_mut().enumerate().map(choose));
        self.opponents = opponents;
        self.take(&actions);
    }
}

/// Observations of positions that a referee holds, as an [`Environment`] gives them.
pub struct Observations;

impl Observations {
    /// `row` is zeroed, and ends with the place for the lead. `mask` is all false.
    pub fn write(position: &Position, row: &mut [f32], mask: &mut [bool]) {
        for (place, value) in row.iter_mut().zip(position.values()) {
            *place = value as f32;
        }
        let lead = position.turn().sign() * position.margin();
        row.last_mut()
            .into_iter()
            .for_each(|last| *last = lead as f32);
        position
            .legal()
            .for_each(|slice| mask[place_of(position, slice)] = true);
    }

    /// The slice that an action stands for, if it is within what is left.
    pub fn slice(position: &Position, action: i64) -> Option<usize> {
        let place = usize::try_from(action)
            .ok()
            .filter(|&place| place < position.remaining());
        place.map(|place| position.slice_at(place))
    }
}

fn place_of(position: &Position, slice: usize) -> usize {
    (slice + position.cake().len() - position.left()) % position.cake().len()
}
