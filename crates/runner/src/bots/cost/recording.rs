//! Chooses the cakes on which a seat is measured, and records its games on them.

use super::{Question, ReplayRequest};
use crate::bots::contestant::{BotError, Contestant, play_game};
use crate::bots::players::Builtin;
use crate::identity::random_word;
use crate::matchup::{CakeSource, Matchup};
use crate::measure::RecordedGame;
use cake_game::{Rules, Seat, check_cake, seat_seed};
use cake_proto::{ListedSample, ROUNDS};
use std::time::{Duration, Instant};

const MOST_GAMES: usize = 2_000;
/// A sample of large cakes has fewer of them.
const MOST_SLICES: usize = 1 << 18;
/// A sample has as many games as take this long.
const QUICK_SAMPLE: Duration = Duration::from_millis(50);
/// It may take this long to have a game for each round.
const SLOW_SAMPLE: Duration = Duration::from_secs(1);
/// No runtime needs warming up for a game as long as this.
const LONG_GAME: Duration = Duration::from_secs(5);
const MOST_SPARE_GAMES: usize = 72;
/// The recording of a bot ends at this many forfeits.
const MOST_FORFEITS: usize = 4;

/// A cake, with the number of its game.
type Numbered = (u64, Vec<i64>);

/// The cakes on which one seat is measured.
pub struct Sample {
    /// Any beginning of this list is a fair sample of the cell.
    cakes: Vec<Numbered>,
    pub rules: Rules,
    pub run_seed: u64,
    seat: Seat,
}

#[derive(Default)]
pub struct Recording {
    /// The games of the sample that were played to their end.
    pub games: Vec<RecordedGame>,
    /// Games on other cakes like those, for all that is measured beside the rounds.
    pub spare: Vec<RecordedGame>,
}

/// How many games of this length fit in a sample. A bot that needs `warming` gets more.
pub fn affordable_games(game: Duration, warming: Duration) -> usize {
    let fitting = |budget: Duration| budget.div_duration_f64(game) as usize;
    let for_rounds = fitting(SLOW_SAMPLE).clamp(1, ROUNDS as usize);
    fitting(QUICK_SAMPLE + warming / 2).max(for_rounds)
}

impl Sample {
    pub fn of(matchup: &Matchup, seat: Seat) -> Result<Sample, BotError> {
        let job = matchup.job;
        let source = matchup.cakes()?;
        let numbered = |game| (game, source.cake(game));
        let cakes: Box<dyn Iterator<Item = Numbered>> = match (source, &job.listed_sample) {
            (CakeSource::Generated { .. }, _) => Box::new((0..job.cost_games).map(numbered)),
            (CakeSource::Listed { .. }, None) => {
                Box::new(job.sampled_among(matchup.games.clone()).map(numbered))
            }
            (CakeSource::Listed { .. }, Some(listed)) => {
                let mut cakes = listed.cakes.clone();
                cakes.retain(|(_, cake)| {
                    check_cake(cake)
                        .and(source.rules().check_size(cake.len()))
                        .is_ok()
                });
                cakes.sort_by_key(|&(game, _)| ListedSample::place_of(game));
                Box::new(cakes.into_iter())
            }
        };
        let mut slices = 0;
        let has_room = |(_, cake): &Numbered| {
            slices += cake.len();
            slices - cake.len() < MOST_SLICES
        };
        Ok(Sample {
            cakes: cakes.take(MOST_GAMES).take_while(has_room).collect(),
            rules: source.rules(),
            run_seed: job.seed,
            seat,
        })
    }

    pub fn keep_sizes(&mut self, is_kept: impl Fn(usize) -> bool) {
        self.cakes.retain(|(_, cake)| is_kept(cake.len()));
    }

    pub fn games(&self) -> usize {
        self.cakes.len()
    }

    pub fn most_slices(&self) -> usize {
        let sizes = self.cakes.iter().map(|(_, cake)| cake.len());
        sizes.max().unwrap_or(1)
    }

    /// The moves that the seat makes on the largest cake.
    pub fn most_moves(&self) -> usize {
        self.rules.turns.count(self.seat, self.most_slices())
    }

    pub fn request(&self, games: Vec<RecordedGame>, question: Question) -> ReplayRequest {
        ReplayRequest {
            games,
            seat: self.seat,
            run_seed: self.run_seed,
            question,
        }
    }

    pub fn record_builtin(&self, builtin: &mut Builtin) -> Result<Vec<RecordedGame>, BotError> {
        let mut player = PacedPlayer::new(self, builtin)?;
        player.play_while(self.cakes.iter().cloned(), |played, pace| {
            played < affordable_games(pace, Duration::ZERO)
        })
    }

    /// Has a bot play as much of the sample as is affordable.
    pub fn record_bot(
        &self,
        bot: &mut dyn Contestant,
        warming: Duration,
    ) -> Result<Recording, BotError> {
        let mut cakes = self.cakes.iter().cloned();
        let began = Instant::now();
        // The first game also starts the bot, so it does not count towards the pace.
        let mut games = PacedPlayer::new(self, bot)?.play_while(cakes.next(), |_, _| true)?;
        if began.elapsed() > LONG_GAME {
            let spare = Vec::new();
            return Ok(Recording { games, spare });
        }
        let mut player = PacedPlayer::new(self, bot)?;
        let spare_cakes = self.unseen_cakes(self.run_seed).take(MOST_SPARE_GAMES);
        let spare = player.play_while(spare_cakes, |played, pace| {
            played < affordable_games(pace, warming).div_ceil(4)
        })?;
        games.extend(player.play_while(cakes, |played, pace| {
            played + 1 < affordable_games(pace, warming)
        })?);
        Ok(Recording { games, spare })
    }

    /// Records games for a bot that cannot forget. It may remember the sample's own cakes from
    /// other cells and runs, so these are new. `greedy` plays in its place.
    pub fn record_unseen(&self) -> Result<Recording, BotError> {
        let mut greedy = Builtin::named("greedy", self.run_seed)?;
        let mut player = PacedPlayer::new(self, &mut greedy)?;
        let mut cakes = self.unseen_cakes(random_word());
        let spare_games = (MOST_SLICES / self.most_slices()).clamp(2, MOST_SPARE_GAMES);
        Ok(Recording {
            games: player.play_while(cakes.by_ref().take(self.cakes.len()), |_, _| true)?,
            spare: player.play_while(cakes.take(spare_games), |_, _| true)?,
        })
    }

    /// Goes round the sample, and shuffles each cake. A bot may know a game by its number, so
    /// these get numbers that no run reaches. The first time round, each stays in its round.
    fn unseen_cakes(&self, key: u64) -> impl Iterator<Item = Numbered> {
        // A number must stay exact in JavaScript.
        let first_game = ((1 << 44) + (key >> 20)) * ROUNDS;
        let cakes = (0..).zip(self.cakes.iter().cycle());
        cakes.map(move |(place, (game, cake))| {
            let game = first_game + place * ROUNDS + game % ROUNDS;
            let mut order = Vec::from_iter((0..).zip(cake));
            order.sort_by_cached_key(|&(slice, _)| seat_seed(game, slice, Seat::First));
            (game, order.into_iter().map(|(_, &value)| value).collect())
        })
    }
}

/// A player whose games against `greedy` are timed by the wall clock.
struct PacedPlayer<'a> {
    sample: &'a Sample,
    player: &'a mut dyn Contestant,
    opponent: Builtin,
    games: u32,
    forfeits: usize,
    began: Instant,
}

impl<'a> PacedPlayer<'a> {
    fn new(sample: &'a Sample, player: &'a mut dyn Contestant) -> Result<Self, BotError> {
        Ok(PacedPlayer {
            sample,
            player,
            opponent: Builtin::named("greedy", sample.run_seed)?,
            games: 0,
            forfeits: 0,
            began: Instant::now(),
        })
    }

    /// Gives the games that had no forfeit. `goes_on` is given the count of the games that this
    /// call has played, and the mean time of a game.
    fn play_while(
        &mut self,
        cakes: impl IntoIterator<Item = Numbered>,
        goes_on: impl Fn(usize, Duration) -> bool,
    ) -> Result<Vec<RecordedGame>, BotError> {
        let mut finished = Vec::new();
        for (played, (index, cake)) in cakes.into_iter().enumerate() {
            let pace = self.began.elapsed().checked_div(self.games);
            if self.forfeits == MOST_FORFEITS || pace.is_some_and(|pace| !goes_on(played, pace)) {
                break;
            }
            let mut players: [&mut dyn Contestant; 2] = [self.player, &mut self.opponent];
            players.rotate_left(self.sample.seat.index());
            match play_game(&cake, self.sample.rules, index, players)? {
                (game, None) => finished.push(RecordedGame { index, cake, game }),
                (_, Some(_)) => self.forfeits += 1,
            }
            self.games += 1;
        }
        Ok(finished)
    }
}
