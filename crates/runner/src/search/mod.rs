//! Plays the chains of a search. Each counts as one game: that of the worst cake which it found.

mod bots;

use crate::bots::{Arena, BotError};
use crate::error::JobError;
use crate::interrupt::AbandonFlag;
use crate::matchup::{CakeSource, Matchup, PlayedSide};
use crate::measure::Stopwatch;
use bots::AnyPlayers;
use cake_game::search::{Builtins, MAX_CHAIN_CAKES, Search};
use cake_game::{CakeKind, Engine, InputError, Referee, Seat, Spec};
use cake_proto::{ChainSearch, Findings, FirstForfeit, FoundCake, Job};

/// A search as a job holds it. The job's cakes give its rules, its size and its range of values.
pub fn describe(search: &Search) -> ChainSearch {
    ChainSearch {
        measure: search.by.to_string(),
        seat: search.seat.index() as u8,
        enumerates: search.enumerates,
        chain_cakes: search.chain_cakes,
    }
}

/// The reverse of [`describe`]. It checks everything, as a job may come from the network.
pub fn resolve(chains: &ChainSearch, cakes: CakeKind) -> Result<Search, JobError> {
    let Some(&seat) = Seat::BOTH.get(usize::from(chains.seat)) else {
        return Err(JobError::NoSuchSeat(chains.seat));
    };
    if !(1..=MAX_CHAIN_CAKES).contains(&chains.chain_cakes) {
        return Err(JobError::ChainLength(chains.chain_cakes));
    }
    Ok(Search {
        enumerates: chains.enumerates,
        chain_cakes: chains.chain_cakes,
        ..Search::new(cakes, seat, chains.measure.parse()?)?
    })
}

pub(crate) fn play(
    chains: &ChainSearch,
    matchup: &Matchup,
    arena: &mut Arena,
) -> Result<PlayedSide, BotError> {
    let CakeSource::Generated { kind, .. } = matchup.cakes()? else {
        return Err(JobError::SearchOfListedCakes.into());
    };
    let search = resolve(chains, kind)?;
    let job = matchup.job;
    let abandon = &matchup.interrupt.abandon;
    let is_abandoned = || abandon.is_set();
    let mut stopwatch = Stopwatch::start();
    let mut builtins =
        builtins(search, job, abandon, &is_abandoned).map_err(BotError::unplayable)?;
    let mut played = PlayedSide::default();
    for chain in matchup.games.clone() {
        let mut players = AnyPlayers::new(search, job, arena, abandon, &mut played);
        let is_random =
            (builtins.as_ref()).map_or_else(|| players.probe(chain), Builtins::is_random);
        let found = match &mut builtins {
            Some(builtins) => search.chain(job.seed, chain, None, builtins),
            None => search.chain(job.seed, chain, players.lightest_forfeited(), &mut players),
        };
        let mut findings = Findings {
            evaluated: found.evaluated,
            is_random,
            cakes: Vec::new(),
        };
        findings.add((found.cakes.iter()).filter_map(|cake| players.judge(cake, is_random)));
        if !search.enumerates {
            findings.cakes.truncate(1);
        }
        let forfeit = players.finish()?;
        let tally = &mut played.side.tally;
        match forfeit {
            Some((seat, forfeit)) => tally.add_forfeit(
                seat,
                FirstForfeit {
                    game: chain,
                    ..forfeit
                },
            ),
            None => tally.add_game(chain, points(&search, findings.cakes.first())),
        }
        played.side.findings.merge(&findings);
        if matchup.interrupt.is_due() {
            break;
        }
    }
    let side = &mut played.side;
    side.engine = (builtins.as_ref().map_or(Engine::Plain, Builtins::engine)).to_string();
    side.play_nanos += stopwatch.lap();
    Ok(played)
}

/// The quick evaluator for two built-in strategies. There is none if a bot plays.
fn builtins<'a>(
    search: Search,
    job: &Job,
    abandon: &AbandonFlag,
    should_stop: &'a dyn Fn() -> bool,
) -> Result<Option<Builtins<'a>>, InputError> {
    if job.players.iter().any(|player| player.is_bot()) {
        return Ok(None);
    }
    let [first, second] = (job.players.each_ref()).map(|player| player.name.parse::<Spec>());
    let players = [&first?, &second?];
    let engine = job.engine.parse()?;
    let build = |spec: &Spec| abandon.build(spec, search.slices);
    Builtins::new(search, players, engine, job.seed, build, should_stop).map(Some)
}

fn points(search: &Search, found: Option<&FoundCake>) -> [i64; 2] {
    found.map_or([0; 2], |found| {
        Referee::after(&found.cake, search.rules, &found.moves)
            .into_game()
            .points()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use cake_game::search::Measure;
    use cake_game::{Shape, Values};

    fn cakes() -> CakeKind {
        CakeKind::new(Shape::Row, 7, Values::Uniform { low: -2, high: 9 }).unwrap()
    }

    fn search() -> Search {
        Search {
            enumerates: true,
            chain_cakes: 500,
            ..Search::new(cakes(), Seat::Second, Measure::Regret).unwrap()
        }
    }

    #[test]
    fn a_search_comes_back_as_it_was_described() {
        assert_eq!(resolve(&describe(&search()), cakes()), Ok(search()));
    }

    #[test]
    fn an_impossible_search_is_refused() {
        let refusal = |spoil: fn(&mut ChainSearch)| {
            let mut chains = describe(&search());
            spoil(&mut chains);
            resolve(&chains, cakes()).unwrap_err()
        };
        assert_eq!(refusal(|it| it.seat = 2), JobError::NoSuchSeat(2));
        assert_eq!(refusal(|it| it.chain_cakes = 0), JobError::ChainLength(0));
        let endless = refusal(|it| it.chain_cakes = u64::MAX);
        assert_eq!(endless, JobError::ChainLength(u64::MAX));
        // These cakes have negative values, of which a share means nothing.
        let share = refusal(|it| it.measure = "share".to_owned());
        assert!(matches!(share, JobError::Input(_)), "{share}");
    }
}
