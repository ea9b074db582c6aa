//! The likely causes of modules that were built the wrong way.

use wasmi::{ExternType, ImportType};

/// How to be rid of an import.
pub fn for_import(import: &ImportType) -> &'static str {
    match (import.module(), import.name()) {
        (module, _) if module.starts_with("wasi") => {
            "that is WASI, so remove what prints, asserts, exits or uses files or the clock, or build it without WASI"
        }
        _ if matches!(import.ty(), ExternType::Memory(_)) => {
            "let it define its own memory, without --import-memory or AssemblyScript's --importMemory"
        }
        ("env", "abort") => {
            "with AssemblyScript, add `--use abort=`; in C, call __builtin_trap() in place of abort()"
        }
        ("env", "seed") => {
            "AssemblyScript's Math.random needs it, so draw your own random numbers from the `seed` of `begin`"
        }
        ("env", name) if name == "trace" || name.starts_with("console.") => {
            "a module cannot print, so remove the calls of trace and console"
        }
        ("env", "memcpy" | "memmove" | "memset") => {
            "add -mbulk-memory to clang's flags, and call __builtin_memcpy and its like by those names"
        }
        (module, name)
            if module == "wbg" || module.starts_with("__wbindgen") || name.starts_with("__wb") =>
        {
            "that is wasm-bindgen, so leave it out and export plain `extern \"C\"` functions"
        }
        ("env", name) if name.trim_start_matches('_').starts_with("emscripten") => {
            "that is Emscripten's runtime, so build it with clang itself"
        }
        ("go" | "gojs", _) => {
            "that is Go's runtime, so build it with TinyGo and -target=wasm-unknown"
        }
        _ => "it is declared and never defined, so define it or link the library that has it",
    }
}
