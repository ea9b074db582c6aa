//! How much time and memory a bot may use.

use cake_proto::BotLimits;
use std::time::Duration;

const MIB: u64 = 1 << 20;

pub const MAX_MODULE_BYTES: u64 = 4 * MIB;

/// What one bot may use in one game, whatever its limits for a move.
pub(super) const GAME_WALL: Duration = Duration::from_secs(300);
pub(super) const GAME_FUEL: u64 = 20_000_000_000;

pub const PROCESS_DEFAULTS: BotLimits = BotLimits {
    move_cpu_millis: 1_000,
    move_wall_millis: 3_000,
    move_fuel: 200_000_000,
    startup_millis: 10_000,
    memory_bytes: 512 * MIB,
    may_interleave: true,
};

pub const WASM_DEFAULTS: BotLimits = BotLimits {
    memory_bytes: 64 * MIB,
    ..PROCESS_DEFAULTS
};

/// A limit as the bots file spells it.
pub struct Limit {
    pub(super) key: &'static str,
    /// How many stored units make one of the file's.
    scale: u64,
    /// The largest value, in the file's units.
    most: u64,
    field: fn(&mut BotLimits) -> &mut u64,
}

pub const MOVE_CPU: Limit = Limit {
    key: "move_cpu_seconds",
    scale: 1_000,
    most: 120,
    field: |limits| &mut limits.move_cpu_millis,
};

pub const MOVE_WALL: Limit = Limit {
    key: "move_wall_seconds",
    scale: 1_000,
    most: 120,
    field: |limits| &mut limits.move_wall_millis,
};

pub const MOVE_FUEL: Limit = Limit {
    key: "move_fuel",
    scale: 1,
    most: GAME_FUEL,
    field: |limits| &mut limits.move_fuel,
};

pub const STARTUP: Limit = Limit {
    key: "startup_seconds",
    scale: 1_000,
    most: 60,
    field: |limits| &mut limits.startup_millis,
};

pub const MEMORY: Limit = Limit {
    key: "memory_mib",
    scale: MIB,
    most: 65_536,
    field: |limits| &mut limits.memory_bytes,
};

/// This is lower than a process's limit, because any job can bring a module to any worker.
pub const MAX_WASM_MEMORY_MIB: u64 = 1_024;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LimitError {
    #[error("`{key}` must be a number above 0 and at most {most}, without quotes")]
    OutOfRange { key: &'static str, most: u64 },
    #[error("`memory_mib` of a WebAssembly bot must be at most {MAX_WASM_MEMORY_MIB}")]
    TooMuchMemoryForAModule,
}

pub(super) const ALL: [Limit; 5] = [MOVE_CPU, MOVE_WALL, MOVE_FUEL, STARTUP, MEMORY];

impl Limit {
    /// `value` is in the file's units.
    pub fn set(&self, limits: &mut BotLimits, value: f64) -> Result<(), LimitError> {
        if !(value > 0.0 && value <= self.most as f64) {
            return Err(self.out_of_range());
        }
        *(self.field)(limits) = ((value * self.scale as f64).round() as u64).max(1);
        Ok(())
    }

    pub(super) fn out_of_range(&self) -> LimitError {
        LimitError::OutOfRange {
            key: self.key,
            most: self.most,
        }
    }
}

/// A job's limits come from the network, and get the checks that a file's get.
pub(super) fn check(mut limits: BotLimits) -> Result<(), LimitError> {
    ALL.iter()
        .find(|limit| !(1..=limit.most * limit.scale).contains((limit.field)(&mut limits)))
        .map_or(Ok(()), |limit| Err(limit.out_of_range()))
}

pub(super) fn check_for_wasm(limits: BotLimits) -> Result<(), LimitError> {
    if limits.memory_bytes > MAX_WASM_MEMORY_MIB * MIB {
        return Err(LimitError::TooMuchMemoryForAModule);
    }
    check(limits)
}

pub fn mebibytes(bytes: u64) -> String {
    format!("{} MiB", (bytes as f64 / MIB as f64 * 10.0).round() / 10.0)
}
