//! C and C++, with GCC or Clang.

use super::super::entry::{Bundle, Style};
use super::super::launch::StartError;
use super::super::starters::HEADER;
use super::compiled::{self, OurFile, PROTOCOL_HEADER, PROTOCOL_OBJECT};
use super::error::Unusable;
use super::search::{ask, installed_beside, real_path};
use super::{Build, Built, Runtime, argument, compiler};
use cake_proto::Language;
use std::collections::BTreeSet;
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// No entry has a file whose name begins with a dot.
const OUTPUT: &str = ".program";

/// The compiler looks for the bot's main file in this folder too, where it must not find ours.
const LAUNCHER_C: &str = ".arena/.launcher.c";
const LAUNCHER_CPP: &str = ".arena/.launcher.cpp";

const OPTIONS: [&str; 7] = [
    "-O2",
    "-pipe",
    "-w",
    "-fmax-errors=3",
    "-pthread",
    "-o",
    OUTPUT,
];

/// GCC 15 takes C to be C23, in which `bool` is a keyword and `f()` has no parameters. So the
/// standard is named. The second is C23, by the name that older compilers know.
const STANDARDS_OF_C: [&str; 2] = ["-std=gnu17", "-std=gnu2x"];

/// Older compilers know C++20 only by this name.
const STANDARD_OF_CPP: &str = "-std=gnu++2a";

/// Newer compilers refuse these habits of older C, even with `-w`.
const OLD_C: [&str; 8] = [
    "-fcommon",
    "-Wno-implicit-function-declaration",
    "-Wno-implicit-int",
    "-Wno-int-conversion",
    "-Wno-incompatible-pointer-types",
    "-Wno-return-type",
    "-Wno-return-mismatch",
    "-Wno-declaration-missing-parameter-type",
];

/// Without this, `= {0}` clears only the first member of a union in GCC 15. Older compilers clear
/// all of it, and refuse the option.
const CLEAR_UNIONS: &str = "-fzero-init-padding-bits=unions";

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
    if ask(program, &[CLEAR_UNIONS, "-E", "-x", "c", "/dev/null"]).is_ok() {
        runtime.options = |_, _| vec![CLEAR_UNIONS.to_owned()];
    }
    compiler::try_out(runtime, &["--version"])
}

pub fn build(build: Build) -> Result<Built, StartError> {
    let program = match build.bundle.language() {
        Language::Cpp => build_with(&build, &[STANDARD_OF_CPP]),
        _ => compiled::by_either_standard(STANDARDS_OF_C, |standard| {
            build_with(&build, &[&[standard][..], &OLD_C].concat())
        }),
    }?;
    runnable(program, &build.toolchain)
}

/// A program that `linker` has made, with the libraries of its installation.
pub fn runnable(program: PathBuf, linker: &Runtime) -> Result<Built, StartError> {
    // The linker was not allowed to.
    std::fs::set_permissions(&program, Permissions::from_mode(0o500))
        .map_err(StartError::cannot_copy)?;
    let mut runtime = Runtime::new(program);
    let linker = real_path(&linker.program).unwrap_or_default();
    runtime.readable = installed_beside(&linker, &["lib", "lib64"]);
    Ok((Arc::new(runtime), Vec::new()))
}

fn build_with(build: &Build, options: &[&str]) -> Result<PathBuf, StartError> {
    let bundle = build.bundle;
    if bundle.style() == Style::Program {
        let sources: Vec<String> = bundle.sources().into_iter().map(argument).collect();
        return compile(build, options, &sources);
    }
    let (launcher, text) = match bundle.language() {
        Language::Cpp => (LAUNCHER_CPP, include_str!("compiled/launcher.cpp")),
        _ => (LAUNCHER_C, include_str!("compiled/launcher.c")),
    };
    let added = [
        OurFile::new(launcher, text),
        OurFile::new(".arena/launcher.h", include_str!("compiled/launcher.h")),
        OurFile::new(".arena/protocol.h", PROTOCOL_HEADER),
        OurFile::new(".arena/include/cake.h", HEADER.text),
        compiled::protocol_object(&build.toolchain)?,
    ];
    let options = [options, &["-I", ".arena/include"]].concat();
    let ours = |_: &[u8]| HEADER.text.to_owned();
    compiled::compile_with(build, &added, HEADER, ours, |build| {
        compile_function(build, &options, launcher)
    })
}

/// The launcher includes the main file, and is compiled in its place.
fn compile_function(
    build: &Build,
    options: &[&str],
    launcher: &str,
) -> Result<PathBuf, StartError> {
    let main = build.bundle.main();
    // An `#include` has no way to escape a quote.
    let included = match main.contains('"') {
        true => format!("<../../{main}>"),
        false => format!("\"{main}\""),
    };
    let mut inputs = vec![
        format!("-DCAKE_ARENA_BOT={included}"),
        // Looking a function up at its first call would take stack, which is measured.
        "-Wl,--wrap=main,-z,now".to_owned(),
        launcher.to_owned(),
        PROTOCOL_OBJECT.to_owned(),
    ];
    let others = build.bundle.sources().into_iter();
    inputs.extend(others.filter(|&path| path != main).map(argument));
    if mentions(build.bundle, b"INTERLEAVE_GAMES") {
        let options = [options, &["-DCAKE_ARENA_HAS_CONSTANT"]].concat();
        match compile(build, &options, &inputs) {
            Err(StartError::Bot(_)) => {}
            outcome => return outcome,
        }
    }
    match compile(build, options, &inputs) {
        // A brace that the bot leaves open shows as an error in the launcher, unless it is alone.
        Err(StartError::Bot(errors)) if errors.contains(".arena/") => {
            compile(build, options, &["-c".to_owned(), argument(main)])?;
            let parameter = match build.bundle.language() {
                Language::Cpp => "const Turn &turn",
                _ => "const Turn *turn",
            };
            Err(StartError::Bot(format!(
                "{errors}; the arena calls `int choose({parameter})`, with the `Turn` of cake.h"
            )))
        }
        outcome => outcome,
    }
}

fn mentions(bundle: &Bundle, word: &[u8]) -> bool {
    let mut files = bundle.files();
    files.any(|(_, contents)| contents.windows(word.len()).any(|bytes| bytes == word))
}

/// The entry's headers are found in any of its folders. They are not offered for `#include <…>`
/// unless the bot needs that, as its own `time.h` would then hide the system's.
fn compile(build: &Build, options: &[&str], inputs: &[String]) -> Result<PathBuf, StartError> {
    let attempt = |search: &str| {
        let words = OPTIONS.iter().chain(options);
        let mut arguments: Vec<String> = words.map(|&word| word.to_owned()).collect();
        for folder in header_folders(build.bundle) {
            arguments.extend([search.to_owned(), folder]);
        }
        arguments.extend_from_slice(inputs);
        arguments.push("-lm".to_owned());
        compiler::compile(build, &arguments, OUTPUT)
    };
    let is_own = |header: &str| {
        let mut files = build.bundle.files();
        files.any(|(path, _)| Path::new(path).ends_with(header))
    };
    match attempt("-iquote") {
        Err(StartError::MissingPackage(header)) if is_own(&header) => attempt("-I"),
        outcome => outcome,
    }
}

/// The top, and then each folder that has a header in it or below it.
fn header_folders(bundle: &Bundle) -> BTreeSet<String> {
    const ENDINGS: [&str; 5] = [".h", ".hh", ".hpp", ".hxx", ".inc"];
    let paths = bundle.files().map(|(path, _)| path);
    let headers = paths.filter(|path| ENDINGS.iter().any(|ending| path.ends_with(ending)));
    let folders = headers.flat_map(|path| path.match_indices('/').map(|(end, _)| &path[..end]));
    folders.map(argument).chain([".".to_owned()]).collect()
}
