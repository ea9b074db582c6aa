//! Hands a call its fuel in portions, so that it can be stopped between two. A call uses the same
//! fuel, and ends the same way, as if it had been given all at once.

use wasmi::errors::{LimiterError, MemoryError, TableError};
use wasmi::{
    Error, ResourceLimiter, Store, StoreLimits, TrapCode, TypedFunc, TypedResumableCall,
    WasmParams, WasmResults,
};

/// This much fuel lasts for some milliseconds of work.
pub const PORTION: u64 = 2_000_000;

/// The store holds all the fuel that is left, before the call and after it has returned.
pub fn call<P: WasmParams, R: WasmResults>(
    store: &mut Store<Limiter>,
    function: &TypedFunc<P, R>,
    arguments: P,
    portion: u64,
    should_stop: impl Fn() -> bool,
) -> Result<R, Error> {
    let hand_out = |store: &mut Store<Limiter>, wanted: u64| {
        let left = store.get_fuel()? + store.data().held_back;
        store.data_mut().held_back = left.saturating_sub(wanted);
        store.set_fuel(left.min(wanted))
    };
    let check_stop = || match should_stop() {
        true => Err(Error::new("stopped")),
        false => Ok(()),
    };
    check_stop()?;
    hand_out(store, portion)?;
    let mut call = function.call_resumable(&mut *store, arguments)?;
    loop {
        match call {
            TypedResumableCall::Finished(results) => {
                hand_out(store, u64::MAX)?;
                return Ok(results);
            }
            TypedResumableCall::OutOfFuel(paused) if store.data().held_back > 0 => {
                check_stop()?;
                hand_out(store, portion.max(paused.required_fuel()))?;
                call = paused.resume(&mut *store)?;
            }
            TypedResumableCall::OutOfFuel(_) => return Err(TrapCode::OutOfFuel.into()),
            TypedResumableCall::HostTrap(_) => return Err(Error::new("called an import")),
        }
    }
}

/// [`StoreLimits`] trap when growing fails for any reason, even for want of fuel. This lets the
/// call pause instead, as long as fuel is held back.
pub struct Limiter {
    limits: StoreLimits,
    held_back: u64,
}

impl Limiter {
    pub fn new(limits: StoreLimits) -> Self {
        Limiter {
            limits,
            held_back: 0,
        }
    }
}

impl ResourceLimiter for Limiter {
    fn memory_grow_failed(&mut self, error: &MemoryError) -> Result<(), LimiterError> {
        match error {
            MemoryError::OutOfFuel { .. } if self.held_back > 0 => Ok(()),
            _ => self.limits.memory_grow_failed(error),
        }
    }

    fn table_grow_failed(&mut self, error: &TableError) -> Result<(), LimiterError> {
        match error {
            TableError::OutOfFuel { .. } if self.held_back > 0 => Ok(()),
            _ => self.limits.table_grow_failed(error),
        }
    }

    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        maximum: Option<usize>,
    ) -> Result<bool, LimiterError> {
        self.limits.memory_growing(current, desired, maximum)
    }

    fn table_growing(
        &mut self,
        current: usize,
        desired: usize,
        maximum: Option<usize>,
    ) -> Result<bool, LimiterError> {
        self.limits.table_growing(current, desired, maximum)
    }

    fn instances(&self) -> usize {
        self.limits.instances()
    }

    fn tables(&self) -> usize {
        self.limits.tables()
    }

    fn memories(&self) -> usize {
        self.limits.memories()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bots::wasm::Compiled;
    use wasmi::{Instance, StoreLimitsBuilder};

    /// Every kind of instruction at which a call can pause, with live values around each.
    const MODULE: &str = r#"(module
        (memory 1) (table 8 funcref) (data $text "cake and more cake") (elem $own func $sum $sum)
        (func $sum (param $n i32) (result i32)
            (if (result i32) (local.get $n)
                (then (i32.add (local.get $n) (call $sum (i32.sub (local.get $n) (i32.const 1)))))
                (else (i32.const 0))))
        (func (export "run") (param $n i32) (result i32) (local $total i32) (local $real f64)
            (loop
                (local.set $real (f64.add (local.get $real) (f64.const 1.5)))
                (local.set $total (i32.add (i32.mul (local.get $total) (i32.const 3)) (memory.grow (i32.const 1))))
                (local.set $total (i32.add (i32.mul (local.get $total) (i32.const 5)) (table.grow (ref.null func) (i32.const 200))))
                (memory.fill (i32.const 0) (i32.add (local.get $n) (local.get $total)) (i32.const 3000))
                (memory.init $text (local.get $n) (i32.const 0) (i32.const 18))
                (memory.copy (i32.const 5000) (i32.const 0) (i32.mul (local.get $n) (i32.const 700)))
                (table.fill (i32.const 0) (ref.func $sum) (i32.const 100))
                (table.init $own (i32.const 0) (i32.const 0) (i32.const 2))
                (table.copy (i32.const 100) (i32.const 0) (i32.const 100))
                (local.set $total (i32.add (i32.xor (local.get $total) (i32.load (i32.const 5000)))
                    (call_indirect (param i32) (result i32) (local.get $n) (i32.const 150))))
                (br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
            (i32.add (local.get $total) (i32.trunc_f64_s (local.get $real)))))"#;

    #[test]
    fn portions_change_neither_the_result_nor_the_fuel_nor_the_trap() {
        let compiled = Compiled::new(&wat::parse_str(MODULE).unwrap()).unwrap();
        let run = |fuel: u64, portion: Option<u64>| {
            let limits = StoreLimitsBuilder::new().trap_on_grow_failure(true).build();
            let mut store = Store::new(&compiled.engine, Limiter::new(limits));
            store.limiter(|limiter| limiter);
            store.set_fuel(fuel).unwrap();
            let instance = Instance::new(&mut store, &compiled.module, &[]).unwrap();
            let function = instance.get_typed_func::<i32, i32>(&store, "run").unwrap();
            let result = match portion {
                Some(portion) => call(&mut store, &function, 3, portion, || false),
                None => function.call(&mut store, 3),
            };
            result
                .map(|answer| (answer, store.get_fuel().unwrap()))
                .map_err(|error| error.as_trap_code())
        };
        let needed = PORTION - run(PORTION, None).unwrap().1;
        for fuel in (0..needed).step_by(37).chain([needed - 1, needed, PORTION]) {
            for portion in [1, 7, 100, 1_500] {
                assert_eq!(
                    run(fuel, Some(portion)),
                    run(fuel, None),
                    "{fuel} {portion}"
                );
            }
        }
    }
}
