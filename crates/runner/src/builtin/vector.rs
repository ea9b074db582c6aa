//! One step of a matchup on the vector engine, with its phases timed.

use super::CheckedMatchup;
use crate::matchup::CakeSource;
use crate::measure::Stopwatch;
use cake_game::{Batch, GameRegret, InputError, Outcomes, Phase, Rules, VectorEngine};
use cake_proto::{Side, Timed};
use std::borrow::Cow;
use std::ops::Range;

pub(super) fn play<'a>(
    checked: &CheckedMatchup,
    engine: &'a mut VectorEngine,
    games: Range<u64>,
    side: &mut Side,
) -> Result<Cow<'a, Outcomes>, InputError> {
    let name = engine.engine().name();
    let mut seat_nanos = [0; 2];
    let mut all_nanos = 0;
    let mut stopwatch = Stopwatch::start();
    let mut on_phase = |phase| {
        let nanos = stopwatch.lap();
        match phase {
            Phase::Regret => return,
            Phase::Referee => {}
            Phase::Seat(seat) => seat_nanos[seat.index()] += nanos,
            Phase::BothSeats => seat_nanos = seat_nanos.map(|own| own + nanos / 2),
        }
        all_nanos += nanos;
    };
    let outcomes = match &checked.cakes {
        CakeSource::Generated { kind, .. } => {
            Cow::Borrowed(engine.play(&Batch::Generated(kind, games.clone()), &mut on_phase)?)
        }
        CakeSource::Listed {
            rules,
            first_game,
            cakes,
        } => {
            let listed = games
                .clone()
                .map(|game| (game, &cakes[(game - first_game) as usize][..]));
            Cow::Owned(play_by_size(
                engine,
                *rules,
                listed.collect(),
                checked.job.regret,
                &mut on_phase,
            )?)
        }
    };
    side.play_nanos += all_nanos;
    for (cost, cpu_nanos) in side.seats.iter_mut().zip(seat_nanos) {
        cost.charge(
            name,
            Timed {
                games: games.end - games.start,
                cpu_nanos,
            },
        );
    }
    Ok(outcomes)
}

/// Plays consecutive games in groups of one size, and puts their outcomes back in order.
fn play_by_size(
    engine: &mut VectorEngine,
    rules: Rules,
    mut games: Vec<(u64, &[i64])>,
    regret: bool,
    on_phase: &mut dyn FnMut(Phase),
) -> Result<Outcomes, InputError> {
    let first_game = games.first().map_or(0, |(game, _)| *game);
    let mut all = Outcomes {
        totals: vec![[0; 2]; games.len()],
        head_starts: vec![0; if rules.is_fair() { games.len() } else { 0 }],
        regrets: vec![GameRegret::default(); if regret { games.len() } else { 0 }],
    };
    games.sort_by_key(|(_, cake)| cake.len());
    for group in games.chunk_by(|a, b| a.1.len() == b.1.len()) {
        let outcomes = engine.play(&Batch::Listed(rules, group), on_phase)?;
        let places = group.iter().map(|(game, _)| (game - first_game) as usize);
        scatter(&outcomes.totals, places.clone(), &mut all.totals);
        scatter(&outcomes.head_starts, places.clone(), &mut all.head_starts);
        scatter(&outcomes.regrets, places, &mut all.regrets);
    }
    Ok(all)
}

fn scatter<T: Copy>(items: &[T], places: impl Iterator<Item = usize>, all: &mut [T]) {
    for (&item, place) in items.iter().zip(places) {
        all[place] = item;
    }
}
