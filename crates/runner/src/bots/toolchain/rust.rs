//! Rust: `rustc` builds an entry from its main file, and the system's C compiler links it.

use super::super::entry::Style;
use super::super::launch::StartError;
use super::super::starters::MODULE;
use super::compiled::{self, OurFile, PROTOCOL_OBJECT};
use super::error::Unusable;
use super::search::{output_of, real_path};
use super::{Build, Built, Runtime, argument, c, compiler};
use cake_proto::Language;
use std::path::{Path, PathBuf};
use std::process::Command;

/// No entry has a file whose name begins with a dot.
const OUTPUT: &str = ".program";
const LIBRARY: &str = ".arena/libcake.rlib";

/// A lone file does not say which edition it is written in.
const EDITIONS: [&str; 2] = ["--edition=2021", "--edition=2024"];

const OPTIONS: [&str; 3] = ["-Copt-level=3", "-Ccodegen-units=1", "--cap-lints=allow"];

pub fn inspect(program: &Path) -> Result<Runtime, Unusable> {
    let mut command = Command::new(program);
    // The shim of rustup obeys a file in the current folder, where a hand-in may lie.
    command.current_dir("/").env("RUSTUP_AUTO_INSTALL", "0");
    let said = output_of(command.args(["--print", "sysroot"]))?.stdout;
    let sysroot = real_path(Path::new(String::from_utf8_lossy(&said).trim()))?;
    let mut runtime = Runtime::new(real_path(&sysroot.join("bin/rustc"))?);
    runtime.readable = vec![sysroot.join("lib"), sysroot.join("lib64")];
    compiler::try_out(runtime, &["--version"])
}

/// `rustc`, with all that it needs to run `linker`.
pub fn with_linker(rustc: &Runtime, linker: &Runtime) -> Runtime {
    let mut rustc = rustc.clone();
    rustc.readable.push(linker.program.clone());
    rustc.readable.extend_from_slice(&linker.readable);
    rustc.environment.extend_from_slice(&linker.environment);
    rustc
}

pub fn build(build: Build) -> Result<Built, StartError> {
    let linker = super::of(Language::C)?;
    let program = compiled::by_either_standard(EDITIONS, |edition| {
        let mut arguments = Vec::from(OPTIONS.map(str::to_owned));
        let options = [
            edition,
            "--crate-name=bot",
            "--crate-type=bin",
            "-Cstrip=debuginfo",
            // The linker that comes with `rustc` starts a thread for each core.
            "-Clink-arg=-fuse-ld=bfd",
            "-o",
            OUTPUT,
        ];
        arguments.extend(options.map(str::to_owned));
        arguments.push(format!("-Clinker={}", linker.program.display()));
        arguments.push(argument(build.bundle.main()));
        match build.bundle.style() {
            Style::Program => compiler::compile(&build, &arguments, OUTPUT),
            Style::Function => compile_function(&build, &linker, edition, arguments),
        }
    })?;
    c::runnable(program, &linker)
}

fn compile_function(
    build: &Build,
    linker: &Runtime,
    edition: &str,
    mut arguments: Vec<String>,
) -> Result<PathBuf, StartError> {
    let main = build.bundle.main();
    let mut added = vec![
        OurFile::new(main, with_our_main(build, edition)),
        library(&build.toolchain)?,
        compiled::protocol_object(linker)?,
    ];
    // This is where `mod cake;` looks.
    let module = Path::new(main).with_file_name(MODULE.file_name);
    let mut paths = build.bundle.files().map(|(path, _)| Path::new(path));
    if !paths.any(|path| path.starts_with(&module) || path.starts_with(module.with_extension(""))) {
        added.push(OurFile::new(module.to_string_lossy(), MODULE.text));
    }
    arguments.push(format!("--extern=cake={LIBRARY}"));
    arguments.push(format!("-Clink-arg={PROTOCOL_OBJECT}"));
    let ours = |_: &[u8]| MODULE.text.to_owned();
    compiled::compile_with(build, &added, MODULE, ours, |build| {
        compiler::compile(build, &arguments, OUTPUT)
    })
}

/// The bot's main file, with our `main` in place of any of its own. Its lines keep their numbers.
fn with_our_main(build: &Build, edition: &str) -> Vec<u8> {
    let mut ending = include_str!("compiled/ending.rs").to_owned();
    if edition != EDITIONS[0] {
        ending = ending.replace(r#"export_name = "main""#, r#"unsafe(export_name = "main")"#);
    }
    [b"#![no_main] ", build.main_text(), b"\n", ending.as_bytes()].concat()
}

fn library(rustc: &Runtime) -> Result<OurFile, StartError> {
    let sources = [
        OurFile::new("launcher.rs", include_str!("compiled/launcher.rs")),
        OurFile::new(MODULE.file_name, MODULE.text),
    ];
    let kind = [EDITIONS[0], "--crate-name=cake", "--crate-type=rlib"];
    compiled::compile_once(rustc, &[OPTIONS, kind].concat(), &sources, LIBRARY)
}
