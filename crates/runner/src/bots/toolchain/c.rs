//! C and C++, with GCC or Clang.

use super::super::launch::StartError;
use super::error::Unusable;
use super::search::{ask, installed_beside, real_path};
use super::{Build, Built, Runtime, argument, compiler};
use cake_proto::Language;
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// No entry has a file whose name begins with a dot.
const OUTPUT: &str = ".program";

/// The assembler, the linker and the headers.
const SYSTEM: [&str; 5] = [
    "/usr/bin",
    "/usr/libexec/gcc",
    "/usr/include",
    "/usr/local/include",
    "/etc/clang",
];

pub fn inspect(program: &Path) -> Result<Runtime, Unusable> {
    let real = real_path(program)?;
    if real.ends_with("ccache") {
        return Err(Unusable::OnlyCcache);
    }
    let target = ask(program, &["-dumpmachine"])?.stdout;
    let target = String::from_utf8_lossy(&target);
    if target.trim().is_empty() {
        return Err(Unusable::NoTarget);
    }
    let folders = [
        "bin",
        "include",
        "lib",
        "lib64",
        "libexec/gcc",
        target.trim(),
    ];
    // It keeps its name, by which Clang tells C++ from C.
    let mut runtime = Runtime::new(program.to_owned());
    runtime.readable = installed_beside(&real, &folders);
    runtime.readable.extend(SYSTEM.map(PathBuf::from));
    let bin = real.parent().unwrap_or(&real).display();
    runtime
        .environment
        .push(("PATH", format!("{bin}:/usr/bin:/bin")));
    compiler::try_out(runtime, &["--version"])
}

pub fn build(build: Build) -> Result<Built, StartError> {
    let options = [
        "-O2",
        "-pipe",
        "-w",
        "-fmax-errors=3",
        "-pthread",
        "-iquote",
        ".",
        "-o",
        OUTPUT,
    ];
    let mut arguments = Vec::from(options.map(str::to_owned));
    if build.bundle.language() == Language::Cpp {
        // Older compilers know C++20 only by this name.
        arguments.push("-std=gnu++2a".to_owned());
    }
    arguments.extend(build.bundle.sources().into_iter().map(argument));
    arguments.push("-lm".to_owned());
    let program = compiler::compile(&build, &arguments, OUTPUT)?;
    // The linker was not allowed to.
    std::fs::set_permissions(&program, Permissions::from_mode(0o500))
        .map_err(StartError::cannot_copy)?;
    let mut runtime = Runtime::new(program);
    let compiler = real_path(&build.toolchain.program).unwrap_or_default();
    runtime.readable = installed_beside(&compiler, &["lib", "lib64"]);
    Ok((Arc::new(runtime), Vec::new()))
}
