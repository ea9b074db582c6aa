//! Checks a module and compiles it.

use crate::bots::limits::{self, LimitError, mebibytes};
use cake_game::Rules;
use wasmi::{CompilationMode, Config, Engine, FuncType, Module, ValType};

const MAX_CALL_DEPTH: usize = 100_000;
const MAX_STACK_BYTES: usize = 8 << 20;

/// Why a module cannot play on any machine.
#[derive(Debug, thiserror::Error)]
pub enum ModuleError {
    #[error("the module is larger than {}", mebibytes(limits::MAX_MODULE_BYTES))]
    TooLarge,
    #[error("the file is not a compiled WebAssembly module")]
    NotAModule,
    #[error("the module cannot be used: {0}")]
    Invalid(String),
    #[error("the module imports `{name}`, and a bot may import nothing; {advice}")]
    Import { name: String, advice: &'static str },
    #[error(
        "the module plays only the standard rules, as it does not export `rules(i32, i64, i32, i64)`"
    )]
    CannotTakeRules,
    #[error(transparent)]
    Limit(#[from] LimitError),
}

/// Each module has an engine of its own, as an engine frees no code while it lives.
pub struct Compiled {
    pub(super) engine: Engine,
    pub(super) module: Module,
}

impl Compiled {
    pub fn new(bytes: &[u8]) -> Result<Compiled, ModuleError> {
        if bytes.len() as u64 > limits::MAX_MODULE_BYTES {
            return Err(ModuleError::TooLarge);
        }
        if !bytes.starts_with(b"\0asm") {
            return Err(ModuleError::NotAModule);
        }
        let mut config = Config::default();
        config
            .consume_fuel(true)
            // Lazy translation would charge its fuel to whichever game came first.
            .compilation_mode(CompilationMode::Eager)
            .ignore_custom_sections(true)
            .wasm_memory64(false)
            .set_max_recursion_depth(MAX_CALL_DEPTH)
            .set_max_stack_height(MAX_STACK_BYTES);
        let engine = Engine::new(&config);
        let module = Module::new(&engine, bytes)
            .map_err(|error| ModuleError::Invalid(brief(&error.to_string())))?;
        if let Some(import) = module.imports().next() {
            return Err(ModuleError::Import {
                name: brief(&format!("{}.{}", import.module(), import.name())),
                advice: super::advice::for_import(&import),
            });
        }
        Ok(Compiled { engine, module })
    }

    pub fn check_rules(&self, rules: Rules) -> Result<(), ModuleError> {
        if rules.is_standard() {
            return Ok(());
        }
        let wanted = FuncType::new([ValType::I32, ValType::I64, ValType::I32, ValType::I64], []);
        match self.module.get_export("rules") {
            Some(export) if export.func() == Some(&wanted) => Ok(()),
            _ => Err(ModuleError::CannotTakeRules),
        }
    }
}

/// Text that a module can choose, on one short line.
pub(super) fn brief(text: &str) -> String {
    text.split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .chars()
        .take(200)
        .collect()
}
