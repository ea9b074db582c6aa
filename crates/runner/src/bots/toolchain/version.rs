//! Which version of each toolchain this machine has, and with which packages. A process that lives
//! long notices an upgrade, or a package that is installed meanwhile.

use super::super::entry::Content;
use super::super::launch::StartError;
use super::error::Unusable;
use super::search::ask;
use super::{Runtime, of, program, python};
use cake_proto::{Language, Toolchain};
use parking_lot::Mutex;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

/// An installer may still be writing for this long after it has changed a folder.
const SETTLING_TIME: Duration = Duration::from_secs(2);
/// A toolchain that is there and does not work may take a second to fail.
const SEARCH_PAUSE: Duration = Duration::from_secs(15);

type Result<T, E = StartError> = std::result::Result<T, E>;

/// What was learnt of a program. It holds for as long as the `watched` paths keep their `stamps`.
struct Known {
    toolchain: Arc<Toolchain>,
    watched: Vec<PathBuf>,
    stamps: Vec<Option<Stamp>>,
}

#[derive(PartialEq, Eq)]
struct Stamp {
    inode: u64,
    modified: SystemTime,
    /// This makes a folder that was read during an install be read once more.
    is_recent: bool,
}

/// The toolchain of each language that this machine has, with all its packages. The first call
/// runs each toolchain. One that was not found is looked for again after a while.
pub fn usable_toolchains() -> Vec<Toolchain> {
    static MISSED: Mutex<BTreeMap<Language, Instant>> = Mutex::new(BTreeMap::new());
    let mut missed = MISSED.lock();
    missed.retain(|_, since| since.elapsed() < SEARCH_PAUSE);
    let mut toolchains = Vec::new();
    for &language in Language::ALL {
        let Entry::Vacant(miss) = missed.entry(language) else {
            continue;
        };
        match of(language).and_then(|runtime| identify(language, &runtime)) {
            Ok(toolchain) => toolchains.push(Arc::unwrap_or_clone(toolchain)),
            Err(_) => _ = miss.insert(Instant::now()),
        }
    }
    toolchains
}

/// What a run on this machine records for a bot. A module has no toolchain, and neither has a
/// command whose program is not Python, Node or Java. Only a command needs the `folder` of the bots
/// file, in which its interpreter may lie.
pub fn toolchain_here(content: &Content, folder: Option<&Path>) -> Result<Option<Toolchain>> {
    let whole = whole_toolchain(content, folder)?;
    Ok(whole.map(|toolchain| toolchain.for_imports(&packages_of(content))))
}

/// Refuses a bot for which its run has recorded a toolchain that this machine lacks.
pub fn check_toolchain(content: &Content, folder: Option<&Path>, wanted: &Toolchain) -> Result<()> {
    let here = match whole_toolchain(content, folder)? {
        Some(here) if here.provides(wanted) => return Ok(()),
        here => here.map(|here| here.for_imports(wanted.packages.keys())),
    };
    Err(StartError::Machine(match here {
        Some(here) => format!(
            "the run has {}, and this machine has {}",
            wanted.contrasted_with(&here),
            here.contrasted_with(wanted)
        ),
        None => format!("the run has {wanted}, which this machine lacks"),
    }))
}

/// The names that a bot imports from outside its own files.
pub fn packages_of(content: &Content) -> BTreeSet<String> {
    let (mut names, files, main) = match content {
        Content::Bundle(entry) => (entry.imports(), Vec::from_iter(entry.files()), entry.main()),
        Content::Command(command) => {
            let script = command
                .arguments()
                .iter()
                .find(|word| word.ends_with(".py"));
            let main = script.map_or(command.program(), String::as_str);
            (command.imports(), Vec::from_iter(command.files()), main)
        }
        Content::Module(_) => return BTreeSet::new(),
    };
    // Python looks beside the main file before it looks among the packages.
    let main = Path::new(main.trim_start_matches("./"));
    let folder = main.parent().unwrap_or(main);
    let own_files: BTreeSet<&Path> = files.iter().map(|(path, _)| Path::new(path)).collect();
    names.retain(|name| {
        let places = [format!("{name}.py"), format!("{name}/__init__.py")];
        !places
            .iter()
            .any(|place| own_files.contains(&*folder.join(place)))
    });
    names
}

/// The toolchain that would play the bot now, with all its packages.
pub fn whole_toolchain(content: &Content, folder: Option<&Path>) -> Result<Option<Arc<Toolchain>>> {
    let found = match content {
        Content::Bundle(entry) => Some((entry.language(), of(entry.language())?)),
        Content::Command(command) => program::interpreter(command, folder)?,
        Content::Module(_) => None,
    };
    found
        .map(|(language, runtime)| identify(language, &runtime))
        .transpose()
}

fn identify(language: Language, runtime: &Runtime) -> Result<Arc<Toolchain>> {
    static KNOWN: Mutex<BTreeMap<(Language, PathBuf), Known>> = Mutex::new(BTreeMap::new());
    let program = &runtime.program;
    let key = (language, program.clone());
    let mut all_known = KNOWN.lock();
    let is_current = |known: &&Known| known.stamps == stamps_of(&known.watched);
    if let Some(known) = all_known.get(&key).filter(is_current) {
        return Ok(known.toolchain.clone());
    }
    let known = learn(language, program)
        .map_err(|fault| StartError::Machine(format!("{} {fault}", program.display())))?;
    let toolchain = known.toolchain.clone();
    all_known.insert(key, known);
    Ok(toolchain)
}

fn stamps_of(paths: &[PathBuf]) -> Vec<Option<Stamp>> {
    let stamp = |path: &PathBuf| {
        let metadata = path.metadata().ok()?;
        let modified = metadata.modified().ok()?;
        Some(Stamp {
            inode: metadata.ino(),
            modified,
            is_recent: modified.elapsed().is_ok_and(|age| age < SETTLING_TIME),
        })
    };
    paths.iter().map(stamp).collect()
}

fn learn(language: Language, program: &Path) -> Result<Known, Unusable> {
    let mut watched = vec![program.to_owned()];
    let python = match language {
        Language::Python => Some(python::describe(program)?),
        _ => None,
    };
    watched.extend(
        python
            .iter()
            .flat_map(|python| python.package_folders.clone()),
    );
    // The stamps are taken first, so that a change during the reading is noticed later.
    let stamps = stamps_of(&watched);
    let toolchain = match python {
        Some(python) => python.toolchain(),
        None => ask_for_release(language, program)?,
    };
    Ok(Known {
        toolchain: Arc::new(toolchain),
        watched,
        stamps,
    })
}

fn ask_for_release(language: Language, program: &Path) -> Result<Toolchain, Unusable> {
    let arguments: &[&str] = match language {
        // A compiler's macros tell what it is, under any name and in any human language.
        Language::C | Language::Cpp => &["-dM", "-E", "-x", "c", "/dev/null"],
        Language::Java => &["-version"],
        _ => &["--version"],
    };
    let output = ask(program, arguments)?;
    let said = [output.stdout, output.stderr].concat();
    let said = String::from_utf8_lossy(&said);
    let (name, version) = release(language, &said)
        .ok_or_else(|| Unusable::Fails("it does not say which version it is".to_owned()))?;
    Ok(Toolchain {
        language,
        name: name.to_owned(),
        version: version.to_owned(),
        packages: BTreeMap::new(),
    })
}

/// The name and the major version of a toolchain, from what it has said of itself.
fn release(language: Language, said: &str) -> Option<(&'static str, &str)> {
    let after = |start: &str| said.lines().find_map(|line| line.strip_prefix(start));
    let (name, version) = match language {
        // Clang also defines the macros of GCC.
        Language::C | Language::Cpp => match after("#define __clang_major__ ") {
            Some(version) => ("Clang", version),
            None => ("GCC", after("#define __GNUC__ ")?),
        },
        Language::Java => {
            let version = after("javac ").or_else(|| Some(said.split_once(" version \"")?.1))?;
            // Java 8 calls itself 1.8.
            ("Java", version.strip_prefix("1.").unwrap_or(version))
        }
        Language::JavaScript => ("Node.js", after("v")?),
        Language::Rust => ("Rust", after("rustc ")?),
        Language::Python => return None,
    };
    let major = version.split(|c: char| !c.is_ascii_digit()).next()?;
    (!major.is_empty()).then_some((name, major))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_toolchain_is_known_by_its_name_and_major_version() {
        let gcc = "#define __GNUC_MINOR__ 2\n#define __GNUC__ 12\n";
        let clang = "#define __GNUC__ 4\n#define __clang_major__ 18\n";
        let javac = "Picked up JAVA_TOOL_OPTIONS: -Xss4m\njavac 17.0.12\n";
        for (language, said, expected) in [
            (Language::C, gcc, ("GCC", "12")),
            (Language::Cpp, clang, ("Clang", "18")),
            (Language::Java, javac, ("Java", "17")),
            (Language::Java, "javac 1.8.0_412", ("Java", "8")),
            (
                Language::Java,
                "openjdk version \"25-ea\" 2025",
                ("Java", "25"),
            ),
            (Language::JavaScript, "v24.1.0\n", ("Node.js", "24")),
            (Language::Rust, "rustc 1.95.0 (abc 2026)", ("Rust", "1")),
        ] {
            assert_eq!(release(language, said), Some(expected));
        }
        assert_eq!(release(Language::JavaScript, "very odd"), None);
    }
}
