//! Python: the interpreter with its packages, but nothing else of the folders that they lie in.

mod packages;

use super::super::entry::Style;
use super::super::launch::StartError;
use super::super::launchers;
use super::error::Unusable;
use super::search::{ask, installed_beside, real_path};
use super::{Build, Built, Runtime, argument, compiler};
use cake_proto::{Language, Toolchain};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// Not `sys.path`, to which an editable install adds a whole project. The user's own folder is
/// listed even if it does not exist yet, as `pip install --user` may make it later.
const DESCRIBE: &str = "
import json, os, platform, site, sys
assert sys.version_info >= (3, 8), 'Python 3.8 or later is needed'
has_user_site = sys.prefix == sys.base_prefix
print(json.dumps({
    'executable': sys.executable,
    'name': platform.python_implementation().replace('CPython', 'Python'),
    'version': '%d.%d' % sys.version_info[:2],
    'standard_library': os.path.dirname(os.__file__),
    'settings': os.path.join(sys.prefix, 'pyvenv.cfg'),
    'package_folders': has_user_site * [site.getusersitepackages()] + site.getsitepackages(),
    'user_base': site.getuserbase() if has_user_site else None,
}))";

const COMPILE: &str = "
import py_compile, sys
py_compile.compile(sys.argv[1], 'launcher.pyc', 'launcher.py', doraise=True)";

/// The interpreter that [`use_python`] was given.
static CHOSEN: OnceLock<String> = OnceLock::new();

/// What an interpreter says of itself.
#[derive(serde::Deserialize)]
pub struct Description {
    executable: PathBuf,
    name: String,
    version: String,
    standard_library: PathBuf,
    settings: PathBuf,
    /// The folders are in the order in which Python looks in them.
    pub package_folders: Vec<PathBuf>,
    /// Where `pip install --user` puts packages, which Python would look for in the bot's home.
    user_base: Option<String>,
}

impl Description {
    /// Lists the packages that it has at this moment.
    pub fn toolchain(self) -> Toolchain {
        Toolchain {
            language: Language::Python,
            packages: packages::list(&self.package_folders, &self.standard_library),
            name: self.name,
            version: self.version,
        }
    }
}

/// Makes Python entries play on this interpreter, and not on the first one on `PATH`. Call it once,
/// with an absolute path, before any entry is started.
pub fn use_python(executable: String) {
    CHOSEN.get_or_init(|| executable);
}

/// The programs to try for Python entries, in order.
pub fn programs() -> Vec<&'static str> {
    match CHOSEN.get() {
        Some(executable) => vec![executable],
        None => vec!["python3", "python"],
    }
}

pub fn describe(program: &Path) -> Result<Description, Unusable> {
    // Without `-I` it would import from the current folder, where hand-ins may lie.
    let output = ask(program, &["-I", "-c", DESCRIBE])?.stdout;
    let line = output.trim_ascii().rsplit(|&byte| byte == b'\n').next();
    serde_json::from_slice(line.unwrap_or_default()).map_err(Unusable::NoDescription)
}

pub fn inspect(program: &Path) -> Result<Runtime, Unusable> {
    let python = describe(program)?;
    let libraries = installed_beside(&real_path(&python.executable)?, &["lib", "lib64"]);
    // The executable keeps its links, as they make it a virtual environment's.
    let mut runtime = Runtime::new(python.executable);
    let own = vec![python.standard_library, python.settings];
    runtime.readable = [own, python.package_folders, libraries].concat();
    let switches = ["PYTHONDONTWRITEBYTECODE", "PYTHONUTF8"].map(|name| (name, "1".to_owned()));
    runtime.environment.extend(switches);
    runtime.environment.push(("PYTHONHASHSEED", "0".to_owned()));
    (runtime.environment).extend(python.user_base.map(|base| ("PYTHONUSERBASE", base)));
    compiler::try_out(runtime, &["-c", ""])
}

pub fn build(build: Build) -> Result<Built, StartError> {
    let mut arguments = vec![argument(build.bundle.main())];
    if build.bundle.style() == Style::Function {
        build.add("cake_arena_replay.py", launchers::PYTHON_REPLAY.as_bytes())?;
        arguments.insert(0, build.add("launcher.pyc", &launcher(&build)?)?);
    }
    Ok((build.toolchain, arguments))
}

/// Compiled once for each interpreter, and not at each of a tournament's hundreds of starts.
fn launcher(build: &Build) -> Result<Arc<[u8]>, StartError> {
    static BYTECODE: Mutex<BTreeMap<PathBuf, Arc<[u8]>>> = Mutex::new(BTreeMap::new());
    // After an upgrade, the same link leads to an interpreter that reads other bytecode.
    let interpreter = real_path(&build.toolchain.program).unwrap_or_default();
    if let Some(bytecode) = BYTECODE.lock().get(&interpreter) {
        return Ok(bytecode.clone());
    }
    let source = build.add("launcher.txt", launchers::PYTHON.as_bytes())?;
    let mut python = Runtime::clone(&build.toolchain);
    python.readable.push(source.clone().into());
    let scratch = compiler::run_own(&python, &["-c", COMPILE, &source])
        .map_err(|cause| StartError::Machine(format!("Python {cause}")))?;
    let bytecode = std::fs::read(scratch.path().join("launcher.pyc"));
    let bytecode = Arc::<[u8]>::from(bytecode.map_err(StartError::cannot_copy)?);
    BYTECODE.lock().insert(interpreter, bytecode.clone());
    Ok(bytecode)
}
