//! The order and the sizes of a large round robin's batches.

use super::{ALL_GAMES, plan, process_bot};
use crate::games::Games;
use crate::work::{Abilities, Work};
use cake_plan::plan::{Jobs, Plan};
use cake_proto::{Played, ResourceSample, Side};

fn round_robin(bots: usize, games: u64) -> Plan {
    Plan {
        players: vec![process_bot(); bots],
        pairs: (0..bots * bots)
            .map(|cell| [cell / bots, cell % bots])
            .collect(),
        ..plan(games, ALL_GAMES, None)
    }
}

/// The pair of each batch, when a game takes 50 µs.
fn batches(plan: &Plan) -> Vec<[usize; 2]> {
    let mut work = Games::new(Jobs::new(plan.clone(), "run"), false);
    let next = || {
        let batch = work.cut(&Abilities::All, 1)?;
        let ticket = work.job(&batch, 0, false).0.ticket;
        let mut side = Side::default();
        batch
            .games
            .for_each(|game| side.tally.add_game(game, [1, 0]));
        let sample = ResourceSample {
            wall_nanos: 50_000 * side.tally.games,
            ..Default::default()
        };
        work.take(
            &ticket,
            Played {
                sides: vec![side],
                ..Played::default()
            },
            sample,
        );
        Some(plan.pairs[batch.cell])
    };
    let pairs = std::iter::from_fn(next).collect();
    assert!(work.ending().is_some());
    pairs
}

#[test]
fn a_cell_is_one_batch_once_its_players_have_been_timed() {
    assert!(batches(&round_robin(100, 20)).len() <= 10_100);
}

#[test]
fn a_host_with_room_for_40_of_100_bots_starts_each_at_most_five_times() {
    let mut running = Vec::new();
    let mut starts = [0; 100];
    for bot in batches(&round_robin(100, 1)).into_iter().flatten() {
        match running.iter().position(|&other| other == bot) {
            Some(place) => _ = running.remove(place),
            None => starts[bot] += 1,
        }
        running.insert(0, bot);
        running.truncate(40);
    }
    assert!(starts.iter().all(|&starts| starts <= 5), "{starts:?}");
}
