//! What the command of a bots file's sandboxed bot needs to run.

use super::super::launch::{Frozen, StartError, require_sandbox};
use super::super::sandbox::{Contents, TempFolder};
use super::error::Unusable;
use super::search::{Inspect, first_working, installed_beside, is_executable, real_path};
use super::{Built, Runtime, java, node, python};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

/// Runs `command` from a copy of a bot's files, which the result keeps alive.
pub fn freeze_command(copy: Arc<TempFolder>, command: &[String]) -> Result<Frozen, StartError> {
    require_sandbox()?;
    let (runtime, arguments) = for_command(copy.path(), command)?;
    Ok(Frozen {
        contents: Contents::of(copy.path(), None).map_err(StartError::cannot_copy)?,
        home: copy,
        runtime,
        arguments,
    })
}

/// `folder` holds the bot's files.
fn for_command(folder: &Path, command: &[String]) -> Result<Built, StartError> {
    let (program, arguments) =
        (command.split_first()).ok_or_else(|| StartError::Bot("has no command".to_owned()))?;
    let own = folder.join(program);
    if program.starts_with('/') || !(program.contains('/') || own.is_file()) {
        return Ok((installed(program)?, arguments.to_vec()));
    }
    let refused = |cause: &str| Err(StartError::Bot(format!("cannot run `{program}`: {cause}")));
    if !own.is_file() {
        return refused("it is not among the bot's `files`");
    }
    if !is_executable(&own) {
        return refused("make it executable with chmod +x, or name its interpreter first");
    }
    // The kernel would start `env`, which may not search PATH from inside the sandbox.
    match interpreter_of(&own).as_deref() {
        Some([interpreter, options @ ..]) => {
            Ok((installed(interpreter)?, [options, command].concat()))
        }
        _ => Ok((Arc::new(Runtime::new(own)), arguments.to_vec())),
    }
}

/// The words of a script's `#!` line, without `env` and its options.
fn interpreter_of(script: &Path) -> Option<Vec<String>> {
    let mut start = Vec::new();
    File::open(script)
        .ok()?
        .take(256)
        .read_to_end(&mut start)
        .ok()?;
    let start = String::from_utf8_lossy(start.strip_prefix(b"#!")?);
    let words = start.lines().next()?.split_whitespace();
    let words = words.skip_while(|word| word.ends_with("/env") || word.starts_with('-'));
    Some(words.map(str::to_owned).collect())
}

fn installed(program: &str) -> Result<Arc<Runtime>, StartError> {
    let inspect: Inspect = match language_of(program) {
        "python" | "pypy" => python::inspect,
        "node" | "nodejs" => node::inspect,
        "java" => java::inspect,
        _ => inspect_other,
    };
    first_working(&[program], inspect)
        .map_err(|cause| StartError::Machine(format!("cannot run `{program}`: {cause}")))
}

/// The program's name without its version.
fn language_of(program: &str) -> &str {
    let name = program.rsplit('/').next().unwrap_or(program);
    name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
}

/// Any other interpreter gets its installation's `lib`, and what `share` has under its name.
fn inspect_other(program: &Path) -> Result<Runtime, Unusable> {
    let real = real_path(program)?;
    let shared = format!("share/{}", language_of(&program.to_string_lossy()));
    let mut runtime = Runtime::new(program.to_owned());
    runtime.readable = installed_beside(&real, &["lib", "lib64", &shared]);
    Ok(runtime)
}
