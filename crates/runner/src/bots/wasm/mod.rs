//! A bot that is a WebAssembly module. It can import nothing, so all it does is a function of its game.

mod advice;
mod compile;
mod fuel;
mod replay;

pub use compile::{Compiled, ModuleError};

use super::contestant::{BotCost, BotError, Contestant, Fault, legal_move};
use super::limits::{self, GAME_FUEL, mebibytes};
use crate::interrupt::AbandonFlag;
use crate::measure::Stopwatch;
use cake_game::{GameRules, Goal, Position, Seat, Shape, seat_seed};
use cake_proto::BotLimits;
use cake_proto::records::Reason;
use compile::brief;
use fuel::Limiter;
use std::rc::Rc;
use std::time::Duration;
use wasmi::{
    Error, Instance, Memory, Store, StoreLimitsBuilder, TrapCode, TypedFunc, WasmParams,
    WasmResults,
};

const MAX_TABLE_ELEMENTS: usize = 100_000;

pub struct WasmBot {
    compiled: Rc<Compiled>,
    limits: BotLimits,
    run_seed: u64,
    seed: u64,
    /// It is made anew for each game, at its first move.
    sandbox: Option<Sandbox>,
    abandon: AbandonFlag,
    pub cost: BotCost,
}

struct Sandbox {
    store: Store<Limiter>,
    memory: Memory,
    /// A module that plays only the standard rules has none.
    rules: Option<TypedFunc<(i32, i64, i32, i64), ()>>,
    begin: TypedFunc<(i32, i32, i64), i32>,
    choose: TypedFunc<(i32, i32), i32>,
    game_fuel_left: u64,
}

impl WasmBot {
    pub fn new(
        compiled: Rc<Compiled>,
        limits: BotLimits,
        run_seed: u64,
    ) -> Result<Self, ModuleError> {
        limits::check_for_wasm(limits)?;
        Ok(WasmBot {
            compiled,
            limits,
            run_seed,
            seed: 0,
            abandon: AbandonFlag::default(),
            sandbox: None,
            cost: BotCost::default(),
        })
    }

    /// The bot's move fails once `abandon` is set.
    pub fn until(mut self, abandon: &AbandonFlag) -> Self {
        self.abandon = abandon.clone();
        self
    }

    /// The same bot, whose costs are counted apart.
    pub fn fresh_copy(&self, move_fuel: u64) -> WasmBot {
        let limits = BotLimits {
            move_fuel,
            ..self.limits
        };
        WasmBot {
            compiled: self.compiled.clone(),
            limits,
            sandbox: None,
            cost: BotCost::default(),
            abandon: self.abandon.clone(),
            ..*self
        }
    }

    pub fn set_move_fuel(&mut self, fuel: u64) {
        self.limits.move_fuel = fuel;
    }

    pub fn try_start(&self) -> Result<(), Fault> {
        self.instantiate().map(drop)
    }

    /// What is left of `move_fuel` after this is for the game's first move.
    fn instantiate(&self) -> Result<Sandbox, Fault> {
        let caps = StoreLimitsBuilder::new()
            .memory_size(self.limits.memory_bytes as usize)
            .memories(1)
            .table_elements(MAX_TABLE_ELEMENTS)
            .tables(4)
            .trap_on_grow_failure(true);
        let mut store = Store::new(&self.compiled.engine, Limiter::new(caps.build()));
        store.limiter(|limiter| limiter);
        let failed = |error| self.fault(&error);
        store.set_fuel(self.limits.move_fuel).map_err(failed)?;
        let instance = Instance::new(&mut store, &self.compiled.module, &[]).map_err(failed)?;
        // Where toolchains put a library's constructors.
        if let Ok(initialize) = instance.get_typed_func::<(), ()>(&store, "_initialize") {
            self.call(&mut store, &initialize, ()).map_err(failed)?;
        }
        let lacks = |what: &str| Fault::forfeit(Reason::Crash, format!("does not export {what}"));
        Ok(Sandbox {
            memory: instance
                .get_memory(&store, "memory")
                .ok_or_else(|| lacks("its memory as `memory`"))?,
            rules: instance.get_typed_func(&store, "rules").ok(),
            begin: instance
                .get_typed_func(&store, "begin")
                .map_err(|_| lacks("`begin(i32, i32, i64) -> i32`"))?,
            choose: instance
                .get_typed_func(&store, "choose")
                .map_err(|_| lacks("`choose(i32, i32) -> i32`"))?,
            store,
            game_fuel_left: GAME_FUEL,
        })
    }

    fn tell_rules(&self, sandbox: &mut Sandbox, rules: GameRules) -> Result<(), Fault> {
        let Some(export) = &sandbox.rules else {
            let checked = self.compiled.check_rules(rules.into());
            return checked.map_err(|cause| BotError::unplayable(cause).into());
        };
        let pattern = rules.turns.pattern();
        let bits = pattern
            .clone()
            .enumerate()
            .map(|(bit, seat)| (seat.index() as u64) << bit);
        let arguments = (
            i32::from(rules.goal == Goal::Least),
            bits.sum::<u64>() as i64,
            pattern.count() as i32,
            rules.head_start,
        );
        (self.call(&mut sandbox.store, export, arguments)).map_err(|error| self.fault(&error))
    }

    fn write_cake(&self, sandbox: &mut Sandbox, position: &Position) -> Result<(), Fault> {
        self.tell_rules(sandbox, position.rules())?;
        let cake = position.cake();
        let arguments = (
            cake.len() as i32,
            i32::from(position.rules().shape == Shape::Ring),
            self.seed as i64,
        );
        let address = self
            .call(&mut sandbox.store, &sandbox.begin, arguments)
            .map_err(|error| self.fault(&error))? as u32 as usize;
        let room = sandbox
            .memory
            .data_mut(&mut sandbox.store)
            .get_mut(address..)
            .and_then(|rest| rest.get_mut(..size_of_val(cake)));
        let room = room.ok_or_else(|| {
            let detail = format!("returned address {address} from `begin`, where its memory has no room for {} slices", cake.len());
            Fault::forfeit(Reason::Nonsense, detail)
        })?;
        for (bytes, value) in room.as_chunks_mut().0.iter_mut().zip(cake) {
            *bytes = value.to_le_bytes();
        }
        Ok(())
    }

    fn ask(&self, sandbox: &mut Sandbox, position: &Position, is_new: bool) -> Result<i32, Fault> {
        let failed = |error| self.fault(&error);
        let fuel = self.limits.move_fuel.min(sandbox.game_fuel_left);
        if is_new {
            self.write_cake(sandbox, position)?;
        } else {
            sandbox.store.set_fuel(fuel).map_err(failed)?;
        }
        let arc = (position.left() as i32, position.remaining() as i32);
        let answer = self
            .call(&mut sandbox.store, &sandbox.choose, arc)
            .map_err(|error| match error.as_trap_code() {
                Some(TrapCode::OutOfFuel) if fuel < self.limits.move_fuel => {
                    Fault::forfeit(Reason::Timeout, "used up the fuel for a whole game")
                }
                _ => self.fault(&error),
            })?;
        sandbox.game_fuel_left -= fuel - sandbox.store.get_fuel().map_err(failed)?;
        Ok(answer)
    }

    fn call<P: WasmParams, R: WasmResults>(
        &self,
        store: &mut Store<Limiter>,
        function: &TypedFunc<P, R>,
        arguments: P,
    ) -> Result<R, Error> {
        let is_abandoned = || self.abandon.is_set();
        fuel::call(store, function, arguments, fuel::PORTION, is_abandoned)
    }

    fn fault(&self, error: &Error) -> Fault {
        use wasmi::errors::{
            ErrorKind, InstantiationError::FailedToInstantiateMemory, MemoryError,
        };
        let too_large = || {
            Fault::forfeit(
                Reason::Memory,
                format!(
                    "asked for more memory than its limit of {}",
                    mebibytes(self.limits.memory_bytes)
                ),
            )
        };
        match (error.as_trap_code(), error.kind()) {
            _ if self.abandon.is_set() => BotError::abandoned().into(),
            (Some(TrapCode::OutOfFuel), _) => Fault::forfeit(
                Reason::Timeout,
                format!("used more than {} fuel for one move", self.limits.move_fuel),
            ),
            // A forfeit for this would differ from machine to machine.
            (Some(TrapCode::OutOfSystemMemory), _)
            | (
                _,
                ErrorKind::Instantiation(FailedToInstantiateMemory(MemoryError::OutOfSystemMemory)),
            ) => BotError::Unplayable(
                "the machine has no memory left for a WebAssembly bot".to_owned(),
            )
            .into(),
            (Some(TrapCode::GrowthOperationLimited), _)
            | (_, ErrorKind::Instantiation(FailedToInstantiateMemory(_))) => too_large(),
            _ => Fault::forfeit(
                Reason::Crash,
                format!("trapped: {}", brief(&error.to_string())),
            ),
        }
    }
}

impl Contestant for WasmBot {
    fn begin(&mut self, _cake: &[i64], _rules: GameRules, game: u64, seat: Seat) {
        self.seed = seat_seed(self.run_seed, game, seat);
        self.sandbox = None;
    }

    fn choose(&mut self, position: &Position) -> Result<usize, Fault> {
        let is_new = self.sandbox.is_none();
        let mut sandbox = self.sandbox.take().map_or_else(|| self.instantiate(), Ok)?;
        let mut stopwatch = Stopwatch::start();
        let answer = self.ask(&mut sandbox, position, is_new);
        self.cost.playing += Duration::from_nanos(stopwatch.lap());
        self.cost.peak_bytes = self
            .cost
            .peak_bytes
            .max(sandbox.memory.data_size(&sandbox.store) as u64);
        self.sandbox = Some(sandbox);
        Ok(legal_move(position, answer?.into())?)
    }
}
