//! The examination of one bot.

use super::trials::{Trial, Trials};
use super::{Problem, Situation, UNCHECKED, Verdict};
use crate::players::NamedBot;
use cake_game::Seat;
use cake_proto::records::{self, Reason};
use cake_proto::{BundleKind, Cakes, Job, JobKind, Player, PlayerKind, Ticket};
use cake_runner::bots::entry::Content;
use cake_runner::bots::{self, Arena, BotError, BotRegistry, Contestant, Forfeit, StartError};
use cake_runner::matchup::Matchup;
use std::fmt::Display;
use std::sync::Arc;

/// Each forfeit costs a restart, and more would mostly say the same.
const MAX_FORFEITS: usize = 4;
/// The bot plays this many games at once in each seat.
const BATCHED_GAMES: usize = 10;
const OPPONENT: &str = "random";

const NOT_REPEATED: &str = "is declared deterministic, yet moved differently when a game was played again; \
    take all randomness from `seed`, or remove `deterministic = true`";
const SHARED_STATE: &str = "asks for many games at once, yet moves differently when it gets them; \
    keep what belongs to one game in `turn.notes`, not in global variables, or remove `INTERLEAVE_GAMES`";

/// Examines one bot, whose files `registry` must hold. The error is a fault of this machine or a
/// package that it lacks, which says nothing about the bot.
pub fn verdict_on(
    named: &NamedBot,
    registry: &Arc<BotRegistry>,
    trials: &Trials,
) -> Result<Verdict, StartError> {
    let mut verdict = blank_verdict(named, registry);
    match &named.bot {
        Ok(bot) => Examination {
            bot,
            registry,
            trials,
            verdict: &mut verdict,
        }
        .run()?,
        Err(cause) => verdict.problems.push(cannot_start("", cause)),
    }
    verdict.ok = verdict.problems.is_empty();
    Ok(verdict)
}

/// As [`verdict_on`], but a bot that this machine cannot examine is listed as unchecked.
pub fn verdict(named: &NamedBot, registry: &Arc<BotRegistry>, trials: &Trials) -> Verdict {
    verdict_on(named, registry, trials).unwrap_or_else(|cause| {
        let detail = format!("could not be checked on this machine: {cause}");
        Verdict {
            problems: vec![problem(UNCHECKED, detail, None)],
            ..blank_verdict(named, registry)
        }
    })
}

fn blank_verdict(named: &NamedBot, registry: &BotRegistry) -> Verdict {
    let hash = named.bot.as_ref().ok().and_then(Player::bot_hash);
    let main = match hash.and_then(|hash| registry.content(hash)) {
        Some(Content::Bundle(bundle)) => Some(bundle.main().to_owned()),
        _ => None,
    };
    Verdict {
        bot: named.name.clone(),
        display_name: named.display_name.clone(),
        bot_hash: hash.map(str::to_owned),
        main,
        ok: false,
        games: 0,
        problems: Vec::new(),
        warnings: Vec::new(),
    }
}

fn problem(
    reason: &'static str,
    detail: impl Into<String>,
    position: Option<Situation>,
) -> Problem {
    Problem {
        reason,
        detail: detail.into(),
        stderr_tail: String::new(),
        position,
    }
}

fn cannot_start(when: &str, cause: impl Display) -> Problem {
    problem("start", format!("cannot start{when}: {cause}"), None)
}

/// A game's moves, and the forfeit that ended it.
type Ending = (Vec<usize>, Option<Forfeit>);

/// A copy of the bot and its opponent, who play one game at a time.
struct Pair([Box<dyn Contestant>; 2]);

impl Pair {
    fn play(&mut self, trial: &Trial) -> Result<Ending, BotError> {
        let [bot, opponent] = &mut self.0;
        let mut players: [&mut dyn Contestant; 2] = [bot.as_mut(), opponent.as_mut()];
        players.rotate_left(trial.seat.index());
        let (game, forfeit) = bots::play_game(&trial.cake, trial.rules, trial.index, players)?;
        Ok((game.moves, forfeit))
    }
}

struct Examination<'a> {
    bot: &'a Player,
    registry: &'a Arc<BotRegistry>,
    trials: &'a Trials,
    verdict: &'a mut Verdict,
}

impl Examination<'_> {
    fn run(mut self) -> Result<(), StartError> {
        for when in ["", " a second time, and a run starts it many times"] {
            if let Err(error) = bots::try_start(self.bot, self.registry) {
                return self.add_failed_start(when, error);
            }
        }
        if let Some(rules) = self.trials.other_rules()
            && let Err(cause) = bots::check_rules(self.bot, self.registry, rules)
        {
            self.verdict.problems.push(cannot_start("", cause));
            return Ok(());
        }
        if let Err(error) = self.play() {
            self.add_failed_start(" again", error.into())?;
        }
        // A function may import a package only when it is called.
        let is_crash = |problem: &&Problem| problem.reason == Reason::Crash.name();
        let crash = self.verdict.problems.iter().find(is_crash);
        let package =
            |crash: &Problem| bots::package_behind_crash(&crash.detail, &crash.stderr_tail);
        if let Some(package) = crash.and_then(package) {
            return Err(StartError::MissingPackage(package));
        }
        let content = self
            .bot
            .bot_hash()
            .and_then(|hash| self.registry.content(hash));
        if let Some(Content::Module(module)) = content
            && let Some(detail) = module.warning()
        {
            self.verdict
                .warnings
                .push(problem("constructors", detail, None));
        }
        Ok(())
    }

    /// Returns the error if it is not the bot's own.
    fn add_failed_start(&mut self, when: &str, error: StartError) -> Result<(), StartError> {
        let advice = bots::start_advice(self.bot, &error);
        // What a sandboxed command cannot import may be a file that it has not listed.
        if advice.is_empty() && !matches!(error, StartError::Bot(_)) {
            return Err(error);
        }
        let problem = cannot_start(when, format!("{error}{advice}"));
        self.verdict.problems.push(problem);
        Ok(())
    }

    fn pair(&self) -> Result<Pair, BotError> {
        let contestant = |player| bots::contestant(player, self.registry, self.trials.seed);
        Ok(Pair([
            contestant(self.bot)?,
            contestant(&Player::builtin(OPPONENT))?,
        ]))
    }

    fn is_deterministic(&self) -> bool {
        matches!(
            self.bot.kind,
            PlayerKind::Command {
                deterministic: true,
                ..
            } | PlayerKind::Bundle {
                kind: BundleKind::Command {
                    deterministic: true
                },
                ..
            }
        )
    }

    fn play(&mut self) -> Result<(), BotError> {
        let mut pair = self.pair()?;
        let mut played = Vec::new();
        let mut forfeits = 0;
        for trial in self.trials.iter() {
            let (moves, forfeit) = pair.play(&trial)?;
            self.verdict.games += 1;
            if let Some(forfeit) = forfeit {
                let reason = forfeit.reason;
                self.add_forfeit(forfeit, trial.after(&moves));
                forfeits += 1;
                if reason == Reason::Timeout || forfeits == MAX_FORFEITS {
                    break;
                }
            }
            played.push(moves);
        }
        if self.verdict.problems.is_empty() && self.is_deterministic() {
            self.repeat(&played)?;
        }
        if self.verdict.problems.is_empty() && pair.0[0].plays_many_games() {
            self.play_batches(&mut pair)?;
        }
        Ok(())
    }

    fn add_forfeit(&mut self, forfeit: Forfeit, position: Situation) {
        let problems = &mut self.verdict.problems;
        let reason = forfeit.reason.name();
        if problems.iter().all(|known| known.reason != reason) {
            problems.push(Problem {
                stderr_tail: forfeit.stderr_tail,
                ..problem(reason, forfeit.detail, Some(position))
            });
        }
    }

    /// Plays the games again backwards, as an audit may meet them in any order.
    fn repeat(&mut self, played: &[Vec<usize>]) -> Result<(), BotError> {
        let mut afresh = self.pair()?;
        for (trial, moves) in self.trials.iter().rev().zip(played.iter().rev()) {
            let position = trial.first_difference(moves, &afresh.play(&trial)?.0);
            if position.is_some() {
                self.verdict
                    .problems
                    .push(problem("nondeterministic", NOT_REPEATED, position));
                break;
            }
        }
        Ok(())
    }

    /// Plays games as a run does, many to a line, and compares each with itself played alone.
    fn play_batches(&mut self, pair: &mut Pair) -> Result<(), BotError> {
        let first = || self.trials.iter().next().map(|trial| trial.rules);
        let rules = self.trials.other_rules().or_else(first);
        let mut arena = Arena::new(self.registry.clone());
        for seat in Seat::BOTH {
            let alike = self
                .trials
                .iter()
                .filter(|trial| Some(trial.rules) == rules && trial.seat == seat);
            let numbered = (0..)
                .zip(alike)
                .map(|(index, trial)| Trial { index, ..trial });
            let trials: Vec<Trial> = numbered.take(BATCHED_GAMES).collect();
            let endings = self.play_batch(&mut arena, &trials)?;
            let mut games = trials.iter().zip(&endings);
            if let Some((trial, (moves, Some(forfeit)))) =
                games.find(|(_, (_, forfeit))| forfeit.is_some())
            {
                self.add_forfeit(forfeit.clone(), trial.after(moves));
                return Ok(());
            }
            let alone = |pair: &mut Pair| -> Result<Vec<Vec<usize>>, BotError> {
                trials.iter().map(|trial| Ok(pair.play(trial)?.0)).collect()
            };
            let singles = alone(pair)?;
            let mut games = trials.iter().zip(singles.iter().zip(&endings));
            let position = games
                .find_map(|(trial, (single, (moves, _)))| trial.first_difference(single, moves));
            if position.is_none() {
                continue;
            }
            if self.is_deterministic() {
                self.verdict
                    .problems
                    .push(problem("nondeterministic", SHARED_STATE, position));
            } else if alone(pair)? == singles {
                // Otherwise it plays by chance, and would differ anyway.
                self.verdict
                    .warnings
                    .push(problem("state", SHARED_STATE, position));
            }
            break;
        }
        Ok(())
    }

    /// `trials` have the same rules and one seat, and are numbered from 0.
    fn play_batch(&self, arena: &mut Arena, trials: &[Trial]) -> Result<Vec<Ending>, BotError> {
        let Some(&Trial { rules, seat, .. }) = trials.first() else {
            return Ok(Vec::new());
        };
        let mut players = [self.bot.clone(), Player::builtin(OPPONENT)];
        players.rotate_left(seat.index());
        let job = Job {
            ticket: Ticket {
                run: "check".to_owned(),
                plan: 0,
                batch: 0,
                cell: 0,
                games: 0..trials.len() as u64,
            },
            seed: self.trials.seed,
            rules: rules.to_string(),
            cakes: Cakes::Listed(trials.iter().map(|trial| trial.cake.clone()).collect()),
            players,
            kind: JobKind::Games,
            engine: "auto".to_owned(),
            regret: false,
            cost_games: 0,
            alone: false,
            hides_bot_names: false,
            is_last_resort: false,
            listed_sample: None,
        };
        let side = arena.play(&Matchup::of(&job))?.side;
        // Only the first forfeit comes with its story.
        let mut first = side.tally.forfeits[seat.index()].first.clone();
        let endings = records::read(&side.records).flatten().map(|record| {
            let forfeit = record.forfeit.and_then(|reason| {
                first.take().map(|first| Forfeit {
                    reason,
                    detail: first.detail,
                    stderr_tail: first.stderr_tail,
                })
            });
            (record.moves, forfeit)
        });
        Ok(endings.collect())
    }
}
