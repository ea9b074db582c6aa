//! Python: the interpreter with its packages, but nothing else of the folders that they lie in.

use super::super::entry::Style;
use super::super::launch::StartError;
use super::super::launchers;
use super::error::Unusable;
use super::search::{ask, installed_beside, real_path};
use super::{Build, Built, Runtime, argument, compiler};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// Not `sys.path`, to which an editable install adds a whole project.
const DESCRIBE: &str = "
import json, os, site, sys
assert sys.version_info >= (3, 8), 'Python 3.8 or later is needed'
stdlib = os.path.dirname(os.__file__)
settings = os.path.join(sys.prefix, 'pyvenv.cfg')
has_user_site = sys.prefix == sys.base_prefix and os.path.isdir(site.getusersitepackages())
print(json.dumps({
    'executable': sys.executable,
    'readable': [stdlib, settings, *site.getsitepackages(), *has_user_site * [site.USER_SITE]],
    'user_base': site.USER_BASE if has_user_site else None,
}))";

const COMPILE: &str = "
import py_compile, sys
py_compile.compile(sys.argv[1], 'launcher.pyc', 'launcher.py', doraise=True)";

#[derive(serde::Deserialize)]
struct Description {
    executable: PathBuf,
    readable: Vec<PathBuf>,
    /// Where `pip install --user` puts packages, which Python would look for in the bot's home.
    user_base: Option<String>,
}

pub fn inspect(program: &Path) -> Result<Runtime, Unusable> {
    // Without `-I` it would import from the current folder, where hand-ins may lie.
    let output = ask(program, &["-I", "-c", DESCRIBE])?.stdout;
    let line = output.trim_ascii().rsplit(|&byte| byte == b'\n').next();
    let python: Description =
        serde_json::from_slice(line.unwrap_or_default()).map_err(Unusable::NoDescription)?;
    let libraries = installed_beside(&real_path(&python.executable)?, &["lib", "lib64"]);
    // The executable keeps its links, as they make it a virtual environment's.
    let mut runtime = Runtime::new(python.executable);
    runtime.readable = [python.readable, libraries].concat();
    let switches = ["PYTHONDONTWRITEBYTECODE", "PYTHONUTF8"].map(|name| (name, "1".to_owned()));
    runtime.environment.extend(switches);
    runtime.environment.push(("PYTHONHASHSEED", "0".to_owned()));
    (runtime.environment).extend(python.user_base.map(|base| ("PYTHONUSERBASE", base)));
    compiler::try_out(runtime, &["-c", ""])
}

pub fn build(build: Build) -> Result<Built, StartError> {
    let mut arguments = vec![argument(build.bundle.main())];
    if build.bundle.style() == Style::Function {
        arguments.insert(0, build.add("launcher.pyc", launcher(&build)?)?);
    }
    Ok((build.toolchain, arguments))
}

/// Compiled once, and not at each of a tournament's hundreds of starts.
fn launcher(build: &Build) -> Result<&'static [u8], StartError> {
    static BYTECODE: OnceLock<Vec<u8>> = OnceLock::new();
    if let Some(bytecode) = BYTECODE.get() {
        return Ok(bytecode);
    }
    let source = build.add("launcher.txt", launchers::PYTHON.as_bytes())?;
    let mut python = Runtime::clone(&build.toolchain);
    python.readable.push(source.clone().into());
    let scratch = compiler::run_own(&python, &["-c", COMPILE, &source])
        .map_err(|cause| StartError::Machine(format!("Python {cause}")))?;
    let bytecode = std::fs::read(scratch.path().join("launcher.pyc"));
    let bytecode = bytecode.map_err(StartError::cannot_copy)?;
    Ok(BYTECODE.get_or_init(|| bytecode))
}
