//! `cake_arena._native` lets the Python package call our crates. `_native.pyi` has its types.
//!
//! `runs.rs` has the calls on runs, and `arrays.rs` and `environment.rs` have those on arrays.

mod arrays;
mod environment;
mod errors;
mod events;
mod functions;
mod logs;
mod runs;
mod waiting;

use cake_runner::measure::CountingAllocator;
use pyo3::prelude::*;
use std::ffi::OsString;
use std::process::ExitCode;

/// This allocator measures a strategy's memory, as it does in the two programs.
#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

/// An `ExitCode` does not tell its number.
fn number_of(code: ExitCode) -> u8 {
    (0..=u8::MAX)
        .find(|&number| code == number.into())
        .unwrap_or(1)
}

#[pyfunction]
fn coordinator(py: Python, args: Vec<OsString>) -> u8 {
    py.detach(|| cake_coordinator::run(args))
}

#[pyfunction]
fn worker(py: Python, args: Vec<OsString>) -> u8 {
    py.detach(|| number_of(cake_worker::cli::main_with(args, |runner| runner)))
}

#[pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::arrays::{check_cake, generate, losses, move_values, moves_of_first, play, solve};
    #[pymodule_export]
    use super::environment::Environment;
    #[pymodule_export]
    use super::functions::name_of;
    #[pymodule_export]
    use super::runs::{
        backup, cancel, delete, estimate, export, figures, list_runs, report, resume, save,
        save_figure, share, submit, verify,
    };
    #[pymodule_export]
    use super::{coordinator, worker};

    /// Entries play on the interpreter that has imported this module, and so with its packages.
    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        let executable = module.py().import("sys")?.getattr("executable")?;
        // A Python that is embedded in another program may have no executable.
        let executable = executable.extract::<String>().unwrap_or_default();
        if executable.starts_with('/') {
            cake_runner::bots::use_python(executable);
        }
        Ok(())
    }

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const MAX_VALUE: i64 = cake_game::limits::MAX_VALUE;
    #[pymodule_export]
    const MAX_SLICES: usize = cake_game::limits::MAX_SLICES;
    #[pymodule_export]
    const MOST_SLICES_AT_ONCE: usize = cake_game::many::MOST_SLICES_AT_ONCE;
}
