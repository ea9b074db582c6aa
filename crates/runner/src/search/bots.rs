//! Evaluates a chain's cakes move by move, for players of any kind.

use crate::bots::{Arena, BotError};
use crate::interrupt::{AbandonFlag, Interrupt};
use crate::matchup::{Matchup, PlayedSide};
use cake_game::search::{Evaluate, FORFEIT, Measure, NO_VALUE, SEEDS, Search, class_of};
use cake_game::{CakeKind, GameRegret, Referee, Values, weight};
use cake_proto::records::{self, GameRecord, Reason};
use cake_proto::{Cakes, FirstForfeit, FoundCake, Job, JobKind};
use std::collections::HashMap;
use std::iter::repeat_n;

/// The games that decide a cake's value if a player is random. A search favours the cakes on which
/// its own few games happen to go badly.
const JUDGED_GAMES: usize = 256;
/// Each is played twice, to see whether a bot is random.
const PROBED_CAKES: u64 = 16;

pub struct AnyPlayers<'a> {
    search: Search,
    /// The job that the arena is given, whose cakes are replaced for each call.
    job: Job,
    arena: &'a mut Arena,
    abandon: &'a AbandonFlag,
    /// The time of the bots' processes is added to this.
    result: &'a mut PlayedSide,
    seeds: usize,
    /// The games that the strategy forfeited, by cake, each with its index.
    forfeited: HashMap<Vec<i64>, (u64, GameRecord)>,
    /// The forfeit to report, with its seat. It is the first, or else one that another machine
    /// might not have had.
    forfeit: Option<(usize, FirstForfeit)>,
    /// Each further game might cost the whole of a time limit.
    has_timed_out: bool,
    error: Option<BotError>,
}

impl<'a> AnyPlayers<'a> {
    pub fn new(
        search: Search,
        job: &Job,
        arena: &'a mut Arena,
        abandon: &'a AbandonFlag,
        result: &'a mut PlayedSide,
    ) -> Self {
        AnyPlayers {
            search,
            job: Job {
                kind: JobKind::Games,
                regret: false,
                cost_games: 0,
                ..job.clone()
            },
            arena,
            abandon,
            result,
            seeds: 1,
            forfeited: HashMap::new(),
            forfeit: None,
            has_timed_out: false,
            error: None,
        }
    }

    /// Finds out whether the players' moves depend on their seeds, on cakes of the chain's own.
    pub fn probe(&mut self, chain: u64) -> bool {
        let (search, [low, high]) = (self.search, self.search.range);
        let kind = CakeKind::new(search.rules, search.slices, Values::Uniform { low, high });
        let mut is_random = false;
        if let Ok(kind) = kind {
            let cake = |game| {
                kind.cake(
                    self.job.seed,
                    chain.wrapping_mul(PROBED_CAKES).wrapping_add(game / 2),
                )
            };
            let games = self.play(0, (0..2 * PROBED_CAKES).map(cake).collect()).0;
            let is_finished = |pair: &&[GameRecord]| pair.iter().all(|one| one.forfeit.is_none());
            is_random =
                (games.chunks(2).filter(is_finished)).any(|pair| pair.first() != pair.last());
        }
        self.seeds = if is_random { SEEDS } else { 1 };
        is_random
    }

    fn has_forfeited(&self, cake: &[i64]) -> bool {
        self.forfeited.contains_key(cake)
    }

    pub fn lightest_forfeited(&self) -> Option<Vec<i64>> {
        let cakes = self.forfeited.keys();
        cakes.min_by_key(|cake| (weight(cake), *cake)).cloned()
    }

    /// `None` if the cake has no value after all.
    pub fn judge(&mut self, cake: &[i64], is_random: bool) -> Option<FoundCake> {
        let mut found = FoundCake {
            cake: cake.to_vec(),
            class: class_of(cake, self.search.rules.shape),
            ..FoundCake::default()
        };
        if !self.has_forfeited(cake) {
            let count = if is_random { JUDGED_GAMES } else { 1 };
            let games = self.play(0, vec![cake.to_vec(); count]).0;
            (found.games, found.fraction) = (count as u64, self.fraction(cake, &games));
            found.moves = games.into_iter().next()?.moves;
        }
        let Some((game, record)) = self.forfeited.get(cake).cloned() else {
            return (found.fraction[1] > 0).then_some(found);
        };
        // A batch tells what went wrong only in the first game that it lost so.
        let again = (!self.has_timed_out).then(|| self.play(game, vec![cake.to_vec()]).1);
        let reason = record.forfeit?.name();
        let told = again
            .flatten()
            .or(self.forfeit.clone().map(|(_, told)| told));
        let (detail, stderr_tail) = (told.filter(|told| told.reason == reason))
            .map_or_else(Default::default, |told| (told.detail, told.stderr_tail));
        found.forfeit = Some(FirstForfeit {
            game,
            reason: reason.to_owned(),
            detail,
            stderr_tail,
        });
        (found.games, found.fraction, found.moves) = (1, [0, 1], record.moves);
        Some(found)
    }

    /// A forfeit for the chain's tally, and its seat. An audit compares no chain with one that
    /// depends on the machine.
    pub fn finish(self) -> Result<Option<(usize, FirstForfeit)>, BotError> {
        self.error.map_or(Ok(self.forfeit), Err)
    }

    /// Returns the games, and the strategy's first forfeit. After an error there are no games.
    fn play(
        &mut self,
        first: u64,
        cakes: Vec<Vec<i64>>,
    ) -> (Vec<GameRecord>, Option<FirstForfeit>) {
        self.job.ticket.games = first..first + cakes.len() as u64;
        self.job.cakes = Cakes::Listed(cakes);
        self.play_job().unwrap_or_else(|error| {
            self.error.get_or_insert(error);
            Default::default()
        })
    }

    fn play_job(&mut self) -> Result<(Vec<GameRecord>, Option<FirstForfeit>), BotError> {
        let own_seat = self.search.seat.index();
        let matchup = Matchup {
            interrupt: Interrupt::only_by(self.abandon),
            ..Matchup::of(&self.job)
        };
        let played = self.arena.play(&matchup)?;
        self.result.child_cpu_nanos += played.child_cpu_nanos;
        self.result.side.play_nanos += played.child_cpu_nanos;
        self.result.warm_up_nanos += played.warm_up_nanos;
        let games: Result<Vec<_>, _> = records::read(&played.side.records).collect();
        let games = games.map_err(BotError::unplayable)?;
        let cakes = matchup.cakes()?;
        let told = played.side.tally.forfeits.map(|seat| seat.first);
        for (game, record) in matchup.games.zip(&games) {
            let Some(reason) = record.forfeit else {
                continue;
            };
            let seat = self.search.rules.turns.seat(record.moves.len()).index();
            self.has_timed_out |= matches!(reason, Reason::Timeout | Reason::Skipped);
            if seat == own_seat && reason != Reason::Skipped {
                (self.forfeited.entry(cakes.cake(game))).or_insert((game, record.clone()));
            }
            let is_kept = |(_, kept): &(usize, FirstForfeit)| {
                Reason::is_wrong_answer(reason.name()) || !Reason::is_wrong_answer(&kept.reason)
            };
            if let Some(told) = &told[seat]
                && !self.forfeit.as_ref().is_some_and(is_kept)
            {
                let reason = reason.name().to_owned();
                self.forfeit = Some((
                    seat,
                    FirstForfeit {
                        reason,
                        ..told.clone()
                    },
                ));
            }
        }
        Ok((games, told[own_seat].clone()))
    }

    /// The cake's value as a fraction, over the games that were finished.
    fn fraction(&self, cake: &[i64], games: &[GameRecord]) -> [i64; 2] {
        let Search {
            rules, seat, by, ..
        } = self.search;
        let rules = rules.for_cake(cake);
        let of_game = |game: &GameRecord| {
            let regret = (by == Measure::Regret).then(|| GameRegret::of(cake, rules, &game.moves));
            let lost = regret.map_or(0, |regret| regret.lost[seat.index()]);
            let totals = Referee::after(cake, rules, &game.moves).totals();
            by.fraction(seat, rules, totals, lost)
        };
        let finished = games.iter().filter(|game| game.forfeit.is_none());
        finished.map(of_game).fold([0; 2], Measure::add)
    }
}

impl Evaluate for AnyPlayers<'_> {
    fn evaluate(&mut self, cakes: &[i64], values: &mut [f64]) {
        let cakes = cakes.chunks(self.search.slices);
        let seeds = self.seeds;
        let repeated = cakes
            .clone()
            .flat_map(|cake| repeat_n(cake.to_vec(), seeds));
        let games = self.play(0, repeated.collect()).0;
        values.fill(NO_VALUE);
        for ((cake, games), value) in cakes.zip(games.chunks(seeds)).zip(values) {
            *value = match self.has_forfeited(cake) {
                true => FORFEIT,
                false => Measure::value(self.fraction(cake, games)),
            };
        }
    }

    fn can_go_on(&self) -> bool {
        self.error.is_none() && !self.has_timed_out && !self.abandon.is_set()
    }
}
