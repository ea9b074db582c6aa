//! What a bots file's sandboxed command needs to run.

use super::super::entry::{CommandBundle, ItemKind};
use super::super::interpreters::{
    Interpreter, first_line_words, is_system_program, path_folders, without_version,
};
use super::super::launch::{Frozen, StartError};
use super::super::sandbox::{Contents, TempFolder};
use super::error::Unusable;
use super::search::{Inspect, first_working, installed_beside, real_path};
use super::{Runtime, java, node, python};
use crate::causes::NEEDS_BOTS_FILE;
use cake_proto::Language;
use std::path::Path;
use std::sync::Arc;

/// How a command is started.
struct Start {
    /// The installed program that runs it. There is none if it is a compiled program of its own.
    installed: Option<String>,
    arguments: Vec<String>,
}

/// Writes out a command's files. `folder` is that of the bots file, if this process has one.
pub fn freeze_command(bundle: &CommandBundle, folder: Option<&Path>) -> Result<Frozen, StartError> {
    let start = start_of(bundle, folder)?;
    let home = TempFolder::new().map_err(StartError::cannot_copy)?;
    bundle
        .unpack(home.path())
        .map_err(StartError::cannot_copy)?;
    let runtime = match &start.installed {
        Some(program) => runtime_of(program)?,
        None => Arc::new(Runtime::new(home.path().join(bundle.program()))),
    };
    // The first of the bundle's files among the arguments is the script.
    let script = (start.arguments.iter())
        .map(|word| Path::new(word.trim_start_matches("./")))
        .find(|path| path.is_relative() && home.path().join(path).is_file());
    Ok(Frozen {
        contents: Contents::of(home.path(), script).map_err(StartError::cannot_copy)?,
        home: Arc::new(home),
        runtime,
        arguments: start.arguments,
    })
}

/// The interpreter that runs a command here, if it is Python, Node or Java.
pub fn interpreter(
    bundle: &CommandBundle,
    folder: Option<&Path>,
) -> Result<Option<(Language, Arc<Runtime>)>, StartError> {
    let Some(program) = start_of(bundle, folder)?.installed else {
        return Ok(None);
    };
    match language_of(&program) {
        Some(language) => Ok(Some((language, runtime_of(&program)?))),
        None => Ok(None),
    }
}

/// The installed program that runs a command here, of whatever language, if there is one.
pub fn installed_runtime(bundle: &CommandBundle, folder: Option<&Path>) -> Option<Arc<Runtime>> {
    runtime_of(&start_of(bundle, folder).ok()?.installed?).ok()
}

fn start_of(bundle: &CommandBundle, folder: Option<&Path>) -> Result<Start, StartError> {
    let program = bundle.program();
    let arguments = bundle.arguments();
    let Some((kind, contents)) = bundle.own_program() else {
        let installed = match (bundle.needs_its_folder(), folder) {
            (false, _) => program.to_owned(),
            (true, Some(folder)) => folder.join(program).display().to_string(),
            (true, None) => {
                let cause = format!("it runs `{program}`, and so {NEEDS_BOTS_FILE}");
                return Err(StartError::Machine(cause));
            }
        };
        return Ok(Start {
            installed: Some(installed),
            arguments: arguments.to_vec(),
        });
    };
    let refused = |cause: &str| Err(StartError::Bot(format!("cannot run `{program}`: {cause}")));
    if kind != ItemKind::Executable {
        return refused("make it executable with chmod +x, or name its interpreter first");
    }
    // The kernel would start `env`, which may not search PATH from inside the sandbox.
    match first_line_words(contents).split_first() {
        None => Ok(Start {
            installed: None,
            arguments: arguments.to_vec(),
        }),
        Some((interpreter, options)) if is_installed(interpreter) => Ok(Start {
            installed: Some(interpreter.clone()),
            arguments: [options, &[program.to_owned()], arguments].concat(),
        }),
        Some((interpreter, _)) => refused(&format!(
            "its #! line names `{interpreter}`, which is not on the PATH; name its interpreter first in `command`"
        )),
    }
}

/// An interpreter is inspected outside the sandbox, so a bot's own file must not choose just any.
fn is_installed(interpreter: &str) -> bool {
    let path = Path::new(interpreter);
    let is_on_path = |folder: &Path| path_folders().iter().any(|known| known == folder);
    !interpreter.contains('/') || is_system_program(path) || path.parent().is_some_and(is_on_path)
}

fn language_of(program: &str) -> Option<Language> {
    Interpreter::called(program)?.language
}

fn runtime_of(program: &str) -> Result<Arc<Runtime>, StartError> {
    let inspect: Inspect = match language_of(program) {
        Some(Language::Python) => python::inspect,
        Some(Language::JavaScript) => node::inspect,
        Some(Language::Java) => java::inspect,
        _ => inspect_other,
    };
    first_working(&[program], inspect).map_err(|cause| {
        let advice = match program.contains(' ') && !program.starts_with('/') {
            true => "; each word of `command` needs quotes of its own",
            false => "",
        };
        StartError::Machine(format!("cannot run `{program}`: {cause}{advice}"))
    })
}

/// Any other interpreter gets its installation's `lib`, and what `share` has under its name.
fn inspect_other(program: &Path) -> Result<Runtime, Unusable> {
    let real = real_path(program)?;
    let shared = format!("share/{}", without_version(&program.to_string_lossy()));
    let mut runtime = Runtime::new(program.to_owned());
    runtime.readable = installed_beside(&real, &["lib", "lib64", &shared]);
    Ok(runtime)
}
