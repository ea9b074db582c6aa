//! Takes a bot's time, its slowest move and its memory. Each comes from games that are new to it.

use super::recording::{Recording, Sample, affordable_games};
use super::{Measurable, Question};
use crate::error::JobError;
use crate::measure::{RecordedGame, Replay, WATCHED_GAMES, time_rounds};
use cake_proto::OwnCost;
use std::cmp::Reverse;
use std::time::{Duration, Instant};

/// The replays may take this long, and five times as long as their recording took.
const PATIENCE: Duration = Duration::from_secs(10);
/// Reading the clock for each move adds little to moves as slow as this.
const SLOW_MOVE: Duration = Duration::from_micros(20);
/// A quick bot plays for this long before each timing, as the processor has forgotten it meanwhile.
const LEAD: Duration = Duration::from_micros(200);
/// Waiting for a JIT compiler would take many times as long as a run with a smaller sample.
const FEWEST_GAMES_TO_WARM: usize = 8;

/// Gives `None` if the bot fails in any way, or has no move to make.
pub fn measure(bot: &mut dyn Measurable, sample: &Sample) -> Option<OwnCost> {
    let began = Instant::now();
    let warming = bot.warming();
    if !warming.is_zero() && sample.games() < FEWEST_GAMES_TO_WARM {
        return None;
    }
    let recording = match bot.contestant() {
        Some(player) => sample.record_bot(player, warming),
        None => sample.record_unseen(),
    };
    let Recording {
        mut games,
        mut spare,
    } = recording.ok().filter(|it| !it.games.is_empty())?;
    let can_forget = bot.contestant().is_some();
    // A bot that cannot forget needs a game for its memory that is in no timing.
    let largest = (0..spare.len()).max_by_key(|&place| spare[place].cake.len());
    let set_aside = largest.filter(|_| !can_forget);
    let set_aside = set_aside.map(|place| spare.remove(place));
    let watched_games = (spare.len() / 2).min(WATCHED_GAMES as usize);
    let (watched, warming_games) = spare.split_at(watched_games);
    bot.forget();
    let mut replayer = Replayer {
        bot,
        sample,
        deadline: Instant::now() + PATIENCE + 5 * began.elapsed(),
        lead: &[],
        stretch: stretch_for(sample.most_slices()),
        slowest_nanos: 0,
    };
    let pace = match warming_games {
        [] => None,
        games => Some(replayer.warm_up(games)?),
    };
    if let Some(pace) = pace.filter(|_| !can_forget) {
        // It has not recorded these games itself, so only now is its pace known.
        games.truncate(affordable_games(pace, warming));
    }
    let moves = sample.most_moves() as u32;
    let mut cost = match pace.filter(|&pace| pace < SLOW_MOVE * moves) {
        Some(pace) => {
            let lead = (LEAD.div_duration_f64(pace) as usize).clamp(1, warming_games.len());
            replayer.time_quick_moves(&games, &warming_games[..lead], watched)?
        }
        None => replayer.time_slow_moves(&games)?,
    };
    let total = cost.total();
    let game_time = Duration::from_nanos(total.cpu_nanos / total.games);
    if replayer.bot.can_weigh(game_time) {
        games.sort_by_key(|game| Reverse(game.cake.len()));
        cost.peak_bytes = replayer.peak_bytes(&set_aside.map_or(games, |game| vec![game]));
    }
    Some(cost)
}

/// A launcher copies the cake for each turn before it starts the clock. The copies should stay in
/// the cache, but be enough to dwarf the reading of the clock.
fn stretch_for(slices: usize) -> usize {
    let cached = (1 << 13) / slices;
    cached.max(((1 << 21) / slices).clamp(2, 64))
}

struct Replayer<'a> {
    bot: &'a mut dyn Measurable,
    sample: &'a Sample,
    deadline: Instant,
    /// These games are played before those that are timed.
    lead: &'a [RecordedGame],
    stretch: usize,
    /// The time of the slowest stretch so far.
    slowest_nanos: u64,
}

impl<'a> Replayer<'a> {
    fn time<'g>(&mut self, games: impl IntoIterator<Item = &'g RecordedGame>) -> Option<u64> {
        let question = Question::Time {
            lead: self.lead.len(),
            stretch: self.stretch,
        };
        let mut all = self.lead.to_vec();
        all.extend(games.into_iter().cloned());
        let request = self.sample.request(all, question);
        let [total, slowest] = self.bot.figures(&request, self.deadline)?[..] else {
            return None;
        };
        self.slowest_nanos = self.slowest_nanos.max(slowest.min(total));
        Some(total)
    }

    /// Lets the bot load and compile what it needs, and gives the time of a game after that.
    fn warm_up(&mut self, games: &[RecordedGame]) -> Option<Duration> {
        let warming = self.bot.warming();
        let warm = self.bot.child_cpu() + warming;
        let (first, rest) = games.split_at_checked(1)?;
        let mut pace = self.pace(first)?;
        let count = rest.len().min(affordable_games(pace, warming) / 4);
        if count > 0 {
            pace = self.pace(&rest[..count])?;
        }
        while self.bot.child_cpu() < warm {
            pace = self.pace(games)?;
        }
        Some(pace)
    }

    fn pace(&mut self, games: &[RecordedGame]) -> Option<Duration> {
        Some(Duration::from_nanos(self.time(games)?) / games.len() as u32)
    }

    /// Gives at least one round.
    fn rounds(&mut self, games: &[RecordedGame]) -> Option<OwnCost> {
        let [cost, _] = time_rounds(games, [Some(self), None]).ok()?;
        (cost.total().cpu_nanos > 0).then_some(cost)
    }

    /// Times each move by itself, which also gives the slowest.
    fn time_slow_moves(&mut self, games: &[RecordedGame]) -> Option<OwnCost> {
        self.stretch = 1;
        self.slowest_nanos = 0;
        let mut cost = self.rounds(games)?;
        cost.slowest_move_nanos = Some(self.slowest_nanos);
        Some(cost)
    }

    /// Times many moves together, and then looks for the slowest in the `watched` games.
    fn time_quick_moves(
        &mut self,
        games: &[RecordedGame],
        lead: &'a [RecordedGame],
        watched: &[RecordedGame],
    ) -> Option<OwnCost> {
        self.lead = lead;
        let mut cost = self.rounds(games)?;
        cost.slowest_move_nanos = self.slowest_quick_move(watched);
        Some(cost)
    }

    /// An interrupt would dwarf a quick move, and a game cannot be timed twice. So the game with
    /// the slowest move of all is left out.
    fn slowest_quick_move(&mut self, games: &[RecordedGame]) -> Option<u64> {
        self.stretch = 1;
        let mut slowest = Vec::new();
        for game in games {
            self.slowest_nanos = 0;
            self.time([game])?;
            slowest.push(self.slowest_nanos);
        }
        slowest.sort_unstable();
        slowest.get(slowest.len().saturating_sub(2)).copied()
    }

    /// Weighs the first of `games`, as the first game of a fresh bot, which has yet to make the
    /// tables that it keeps. A game in which it imports a module has no figure, but the next may.
    fn peak_bytes(&mut self, games: &[RecordedGame]) -> Option<u64> {
        self.bot.forget();
        for game in games.iter().take(2) {
            let request = self.sample.request(vec![game.clone()], Question::Memory);
            if let [bytes] = self.bot.figures(&request, self.deadline)?[..] {
                return Some(bytes);
            }
        }
        None
    }
}

impl Replay for Replayer<'_> {
    fn cpu_nanos(&mut self, games: &[&RecordedGame]) -> Result<Option<u64>, JobError> {
        Ok(self.time(games.iter().copied()))
    }
}
