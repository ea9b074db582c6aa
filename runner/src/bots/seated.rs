//! A player in a run, where a bot that times out game after game is no longer waited for.

use super::contestant::{Builtin, play_game};
use super::process::ProcessBot;
use super::registry::lock;
use super::skipping::{Role, STREAK};
use super::wasm::WasmBot;
use super::{BotError, BotRegistry, Contestant, Fault, Forfeit};
use crate::matchup::CakeSource;
use cake_game::{CakeKind, Position, Seat, Shape};
use cake_proto::records::Reason;
use std::collections::HashMap;
use std::sync::Arc;

/// A hopeless WebAssembly bot gets one part in this many of its fuel.
const RATION: u64 = 1_000;

pub enum Seated {
    Builtin(Builtin),
    Process(Box<ProcessSeat>),
    Wasm(Box<WasmSeat>),
}

impl Seated {
    pub fn contestant(&mut self) -> &mut dyn Contestant {
        match self {
            Seated::Builtin(builtin) => builtin,
            Seated::Process(process) => process.as_mut(),
            Seated::Wasm(wasm) => wasm.as_mut(),
        }
    }
}

fn is_timeout<T>(chosen: &Result<T, Fault>) -> bool {
    matches!(
        chosen,
        Err(Fault::Forfeit(Forfeit {
            reason: Reason::Timeout,
            ..
        }))
    )
}

/// Skips games by the bot's streak of timeouts on this worker.
pub struct ProcessSeat {
    pub bot: ProcessBot,
    registry: Arc<BotRegistry>,
    role: Role,
}

impl ProcessSeat {
    pub fn new(bot: ProcessBot, registry: Arc<BotRegistry>, role: Role) -> Self {
        ProcessSeat {
            bot,
            registry,
            role,
        }
    }
}

impl Contestant for ProcessSeat {
    fn begin(&mut self, cake: &[i64], shape: Shape, game: u64, seat: Seat) {
        self.role.size = cake.len().ilog2();
        self.bot.begin(cake, shape, game, seat);
    }

    fn choose(&mut self, position: &Position) -> Result<usize, Fault> {
        if position.moves().len() < 2 && lock(&self.registry.streaks).skips(&self.role) {
            return Err(Fault::forfeit(
                Reason::Skipped,
                format!("had timed out in {STREAK} games in a row"),
            ));
        }
        let chosen = self.bot.choose(position);
        if chosen.is_err() || position.remaining() <= 2 {
            lock(&self.registry.streaks).record(&self.role, is_timeout(&chosen));
        }
        chosen
    }
}

/// A streak would depend on how games fall into batches. So the bot is judged on trial games that
/// every worker plays alike: the run's first cakes, against `greedy`. If it runs out of fuel in
/// all of them, it plays each game but the first on a ration, and is skipped where that runs out.
pub struct WasmSeat {
    pub bot: WasmBot,
    move_fuel: u64,
    seat: Seat,
    run_seed: u64,
    identity: String,
    /// With the number of slices that it holds for.
    is_hopeless: Option<(usize, bool)>,
    is_rationed: bool,
}

impl WasmSeat {
    pub fn new(bot: WasmBot, move_fuel: u64, seat: Seat, run_seed: u64, identity: String) -> Self {
        WasmSeat {
            bot,
            move_fuel,
            seat,
            run_seed,
            identity,
            is_hopeless: None,
            is_rationed: false,
        }
    }

    /// Call this before each game.
    pub fn judge(
        &mut self,
        cakes: &CakeSource,
        slices: usize,
        verdicts: &mut HashMap<String, bool>,
    ) -> Result<(), BotError> {
        if self.is_hopeless.is_some_and(|(judged, _)| judged == slices) {
            return Ok(());
        }
        let kind = match cakes {
            CakeSource::Generated { kind, .. } => *kind,
            // A job holds only its own part of a user's cakes.
            CakeSource::Listed { shape, .. } => "uniform:1..100"
                .parse()
                .and_then(|values| CakeKind::new(*shape, slices, values))
                .map_err(BotError::unplayable)?,
        };
        let key = format!(
            "{} {} {:?} {kind:?}",
            self.identity, self.run_seed, self.seat
        );
        let verdict = verdicts
            .get(&key)
            .copied()
            .map_or_else(|| self.fails_all_trials(&kind), Ok)?;
        verdicts.insert(key, verdict);
        self.is_hopeless = Some((slices, verdict));
        Ok(())
    }

    fn fails_all_trials(&self, kind: &CakeKind) -> Result<bool, BotError> {
        let (mut bot, mut greedy) = (
            self.bot.twin(self.move_fuel),
            Builtin::new("greedy", self.run_seed)?,
        );
        for game in 0..u64::from(STREAK) {
            let mut players: [&mut dyn Contestant; 2] = [&mut bot, &mut greedy];
            players.rotate_left(self.seat.index());
            let (_, forfeit) =
                play_game(&kind.cake(self.run_seed, game), kind.shape(), game, players)?;
            if forfeit.is_none_or(|forfeit| forfeit.reason != Reason::Timeout) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Contestant for WasmSeat {
    fn begin(&mut self, cake: &[i64], shape: Shape, game: u64, seat: Seat) {
        self.is_rationed = game > 0 && self.is_hopeless.is_some_and(|(_, verdict)| verdict);
        self.bot.set_move_fuel(if self.is_rationed {
            self.move_fuel / RATION
        } else {
            self.move_fuel
        });
        self.bot.begin(cake, shape, game, seat);
    }

    fn choose(&mut self, position: &Position) -> Result<usize, Fault> {
        match self.bot.choose(position) {
            chosen if self.is_rationed && is_timeout(&chosen) => Err(Fault::forfeit(
                Reason::Skipped,
                format!("had run out of fuel in all {STREAK} trial games"),
            )),
            chosen => chosen,
        }
    }
}
