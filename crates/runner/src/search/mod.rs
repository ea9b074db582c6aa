//! Plays the chains of a search. Each counts as one game: that of the worst cake which it found.

mod bots;

use crate::abandon::AbandonFlag;
use crate::bots::{Arena, BotError};
use crate::matchup::{Matchup, PlayedSide};
use crate::measure::Stopwatch;
use bots::AnyPlayers;
use cake_game::search::{Builtins, Search};
use cake_game::{Engine, InputError, Referee, Spec};
use cake_proto::{Cakes, Findings, FirstForfeit, FoundCake, Job};

/// `None` for a job of ordinary games.
pub fn of(job: &Job) -> Result<Option<Search>, BotError> {
    match &job.cakes {
        Cakes::Generated { slices, values } if Search::is_named(values) && !job.mirrored => {
            let parse = |shape| Search::parse(values, shape, *slices as usize).map(Some);
            job.shape.parse().and_then(parse).map_err(unplayable)
        }
        _ => Ok(None),
    }
}

pub fn play(
    search: Search,
    matchup: &Matchup,
    arena: &mut Arena,
    abandon: &AbandonFlag,
) -> Result<PlayedSide, BotError> {
    let (job, should_stop) = (matchup.job, || abandon.is_set());
    let mut stopwatch = Stopwatch::start();
    let mut builtins = builtins(search, job, abandon, &should_stop).map_err(unplayable)?;
    let mut played = PlayedSide::default();
    for chain in matchup.games.clone() {
        let mut players = AnyPlayers::new(search, job, arena, abandon, &mut played.result);
        let is_random =
            (builtins.as_ref()).map_or_else(|| players.probe(chain), Builtins::is_random);
        let found = match &mut builtins {
            Some(builtins) => search.chain(job.seed, chain, None, builtins),
            None => search.chain(job.seed, chain, players.lightest_forfeited(), &mut players),
        };
        let mut findings = Findings::default();
        (findings.evaluated, findings.is_random) = (found.evaluated, is_random);
        findings.add((found.cakes.iter()).filter_map(|cake| players.judge(cake, is_random)));
        if !search.enumerates {
            findings.cakes.truncate(1);
        }
        let (forfeit, tally) = (players.finish()?, &mut played.result.side.tally);
        match forfeit {
            Some((seat, forfeit)) => tally.add_forfeit(
                seat,
                FirstForfeit {
                    game: chain,
                    ..forfeit
                },
            ),
            None => tally.add_game(chain, totals(&search, findings.cakes.first())),
        }
        played.details.findings.merge(&findings);
        if (matchup.should_stop)() {
            break;
        }
    }
    let side = &mut played.result.side;
    side.engine = (builtins.as_ref().map_or(Engine::Plain, Builtins::engine)).to_string();
    side.play_nanos = stopwatch.lap();
    Ok(played)
}

/// `None` if a bot plays.
fn builtins<'a>(
    search: Search,
    job: &Job,
    abandon: &AbandonFlag,
    should_stop: &'a dyn Fn() -> bool,
) -> Result<Option<Builtins<'a>>, InputError> {
    if job.players.iter().any(|player| player.is_bot()) {
        return Ok(None);
    }
    let [first, second] = (job.players.each_ref()).map(|player| player.name().parse::<Spec>());
    let (players, engine) = ([&first?, &second?], job.engine.parse()?);
    let build = |spec: &Spec| abandon.build(spec, search.slices);
    Builtins::new(search, players, engine, job.seed, build, should_stop).map(Some)
}

fn totals(search: &Search, found: Option<&FoundCake>) -> [i64; 2] {
    found.map_or([0; 2], |found| {
        Referee::after(&found.cake, search.shape, &found.moves).totals()
    })
}

fn unplayable(cause: impl ToString) -> BotError {
    BotError::Unplayable(cause.to_string())
}
