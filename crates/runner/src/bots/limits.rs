//! How much time and memory a bot may use.

use cake_proto::BotLimits;
use std::time::Duration;

const MIB: u64 = 1 << 20;

pub const MAX_MODULE_BYTES: u64 = 4 * MIB;

/// What one bot may use in one game, whatever its limits for a move.
pub const GAME_WALL: Duration = Duration::from_secs(300);
pub const GAME_FUEL: u64 = 20_000_000_000;

pub const PROCESS_DEFAULTS: BotLimits = BotLimits {
    move_cpu_millis: 1_000,
    move_wall_millis: 3_000,
    move_fuel: 200_000_000,
    startup_millis: 10_000,
    memory_bytes: 512 * MIB,
};

pub const WASM_DEFAULTS: BotLimits = BotLimits {
    memory_bytes: 64 * MIB,
    ..PROCESS_DEFAULTS
};

/// A limit as the bots file spells it.
pub struct Limit {
    key: &'static str,
    /// Stored units in one of the file's.
    scale: u64,
    /// In the file's units.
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

/// Lower than a process's, because any job can bring a module to any worker.
pub const MAX_WASM_MEMORY_MIB: u64 = 1_024;

impl Limit {
    pub fn set(&self, limits: &mut BotLimits, value: f64) -> Result<(), String> {
        if !(value > 0.0 && value <= self.most as f64) {
            return Err(self.out_of_range());
        }
        *(self.field)(limits) = ((value * self.scale as f64).round() as u64).max(1);
        Ok(())
    }

    pub fn out_of_range(&self) -> String {
        format!(
            "`{}` must be a number above 0 and at most {}, without quotes",
            self.key, self.most
        )
    }
}

/// A job's limits come from the network, and get the checks that a file's get.
pub fn check(mut limits: BotLimits) -> Result<(), String> {
    [MOVE_CPU, MOVE_WALL, MOVE_FUEL, STARTUP, MEMORY]
        .iter()
        .find(|limit| !(1..=limit.most * limit.scale).contains((limit.field)(&mut limits)))
        .map_or(Ok(()), |limit| Err(limit.out_of_range()))
}

pub fn check_for_wasm(limits: BotLimits) -> Result<(), String> {
    if limits.memory_bytes > MAX_WASM_MEMORY_MIB * MIB {
        return Err(format!(
            "`memory_mib` of a WebAssembly bot must be at most {MAX_WASM_MEMORY_MIB}"
        ));
    }
    check(limits)
}

pub fn mebibytes(bytes: u64) -> String {
    format!("{} MiB", (bytes as f64 / MIB as f64 * 10.0).round() / 10.0)
}
