//! Plays matchups with bots, and keeps the bots ready from one to the next.

use super::contestant::{Builtin, play_game};
use super::process::{ProcessBot, Running};
use super::scorecard::Scorecard;
use super::seated::{ProcessSeat, Seated, WasmSeat};
use super::skipping::Role;
use super::wasm::{Compiled, WasmBot};
use super::{BotError, BotRegistry};
use crate::matchup::{CakeSource, Matchup, MatchupResult};
use cake_game::Seat;
use cake_proto::{BotLimits, Player};
use std::collections::{HashMap, VecDeque};
use std::ops::RangeInclusive;
use std::rc::Rc;
use std::sync::Arc;

/// A grid's cells take turns, so a whole class is kept alive, as far as memory allows.
const IDLE_PROCESSES: RangeInclusive<usize> = 4..=64;
const IDLE_BYTES: u64 = 512 << 20;
const MAX_COMPILED_MODULES: usize = 64;
const MAX_VERDICTS: usize = 10_000;

/// For one playing thread.
pub struct Arena {
    registry: Arc<BotRegistry>,
    /// By hash and limits, the longest idle first. Under other limits, its past could cost a bot a game.
    idle: VecDeque<((String, BotLimits), Running)>,
    /// By the module's bytes, since a job may claim any hash; the longest unused first.
    compiled: VecDeque<(Arc<[u8]>, Rc<Compiled>)>,
    /// Whether a WebAssembly bot is hopeless, by run, bot, seat and kind of cake.
    verdicts: HashMap<String, bool>,
}

impl Arena {
    pub fn new(registry: Arc<BotRegistry>) -> Arena {
        Arena {
            registry,
            idle: VecDeque::new(),
            compiled: VecDeque::new(),
            verdicts: HashMap::new(),
        }
    }

    /// Plays the matchup's games, or the first of them if it is told to stop or runs out of room.
    pub fn play(&mut self, matchup: &Matchup) -> Result<MatchupResult, BotError> {
        let cakes = matchup.cakes().map_err(BotError::Unplayable)?;
        let mut seats = [
            self.seat(matchup, &cakes, Seat::First)?,
            self.seat(matchup, &cakes, Seat::Second)?,
        ];
        let specs = seats.each_ref().map(|seated| match seated {
            Seated::Builtin(builtin) => Some(builtin.spec.clone()),
            _ => None,
        });
        let mut scorecard = Scorecard::new(matchup.job, cakes.shape(), specs);
        if self.verdicts.len() > MAX_VERDICTS {
            self.verdicts.clear();
        }
        for game in matchup.games.clone() {
            let cake = cakes.cake(game);
            for seated in &mut seats {
                if let Seated::Wasm(wasm) = seated {
                    wasm.judge(&cakes, cake.len(), &mut self.verdicts)?;
                }
            }
            let (played, forfeit) = play_game(
                &cake,
                cakes.shape(),
                game,
                seats.each_mut().map(Seated::contestant),
            )?;
            scorecard.add(game, cake, played, forfeit)?;
            if scorecard.is_full() || (matchup.should_stop)() {
                break;
            }
        }
        for (seated, seat) in seats.into_iter().zip(Seat::BOTH) {
            self.dismiss(seated, seat, matchup.players[seat.index()], &mut scorecard);
        }
        scorecard.finish()
    }

    /// Idle processes of another registry are stopped, as they run in its folder.
    pub(crate) fn use_bots(&mut self, registry: Arc<BotRegistry>) {
        if registry.file() != self.registry.file() {
            self.rest();
        }
        self.registry = registry;
    }

    /// Stops the bot processes. They start again when they are next needed.
    pub fn rest(&mut self) {
        self.idle.clear();
    }

    fn seat(
        &mut self,
        matchup: &Matchup,
        cakes: &CakeSource,
        seat: Seat,
    ) -> Result<Seated, BotError> {
        let (run, seed) = (&matchup.job.ticket.run, matchup.job.seed);
        Ok(match matchup.players[seat.index()] {
            Player::Builtin(name) => {
                let builtin = Builtin::new(name, seed)?;
                builtin
                    .spec
                    .check_size(cakes.most_slices())
                    .map_err(BotError::unplayable)?;
                Seated::Builtin(builtin)
            }
            Player::Process {
                name, hash, limits, ..
            } => {
                let place = self
                    .idle
                    .iter()
                    .rposition(|(key, _)| (&key.0, &key.1) == (hash, limits));
                let idle = place
                    .and_then(|place| self.idle.remove(place))
                    .map(|(_, running)| running);
                let bot = ProcessBot::new(&self.registry, name, hash, *limits, seed, idle)?;
                let role = Role {
                    run: run.clone(),
                    bot: name.clone(),
                    seat: seat.index(),
                    size: 0,
                };
                Seated::Process(Box::new(ProcessSeat::new(bot, self.registry.clone(), role)))
            }
            Player::Wasm {
                name,
                hash,
                limits,
                module,
            } => {
                let bot = self
                    .compile(module)
                    .and_then(|compiled| WasmBot::new(compiled, *limits, seed));
                let bot = bot.map_err(|cause| BotError::cannot_start(name, &cause))?;
                let identity = format!("{run} {hash} {limits:?}");
                Seated::Wasm(Box::new(WasmSeat::new(
                    bot,
                    limits.move_fuel,
                    seat,
                    seed,
                    identity,
                )))
            }
        })
    }

    fn compile(&mut self, module: &Arc<[u8]>) -> Result<Rc<Compiled>, String> {
        let place = self.compiled.iter().position(|(bytes, _)| bytes == module);
        let compiled = match place.and_then(|place| self.compiled.remove(place)) {
            Some((_, compiled)) => compiled,
            None => Rc::new(Compiled::new(module)?),
        };
        self.compiled.push_back((module.clone(), compiled.clone()));
        if self.compiled.len() > MAX_COMPILED_MODULES {
            self.compiled.pop_front();
        }
        Ok(compiled)
    }

    fn dismiss(&mut self, seated: Seated, seat: Seat, player: &Player, scorecard: &mut Scorecard) {
        match (seated, player) {
            (Seated::Process(process), Player::Process { hash, limits, .. }) => {
                let (spent, running) = process.bot.leave();
                scorecard.charge_bot(seat, spent);
                scorecard.charge_children(spent);
                if let Some(running) = running {
                    self.idle.push_back(((hash.clone(), *limits), running));
                    self.shed_idle();
                }
            }
            (Seated::Wasm(wasm), _) => scorecard.charge_bot(seat, wasm.bot.spent),
            _ => {}
        }
    }

    fn shed_idle(&mut self) {
        let mut bytes = 0;
        let affordable = self.idle.iter().rev().take_while(|(_, running)| {
            bytes += running.peak_bytes();
            bytes <= IDLE_BYTES
        });
        let kept = affordable
            .count()
            .clamp(*IDLE_PROCESSES.start(), *IDLE_PROCESSES.end());
        self.idle.drain(..self.idle.len().saturating_sub(kept));
    }
}
