//! Java: `javac` builds an entry, and the same JDK runs it.

use super::super::entry::Style;
use super::super::interpreters::is_executable;
use super::super::launch::StartError;
use super::super::starters::CLASS;
use super::compiled::{self, OurFile};
use super::error::Unusable;
use super::search::{ask, real_path};
use super::{Build, Built, Runtime, argument, compiler, heap_mebibytes};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// No entry has a file whose name begins with a dot.
const CLASSES: &str = ".classes";

const LAUNCHER_SOURCE: &str = ".arena/Launcher.java";
const REPLAY_SOURCE: &str = ".arena/Replay.java";
const LAUNCHER_CLASS: &str = "cakearena.Launcher";
/// `javac` takes our `Turn` from this folder if the entry has none.
const SPARE_SOURCES: &str = ".arena/spare";

/// The launcher redirects streams and seeds generators, through private fields of these packages.
/// Java 8 lets it do so anyway, and does not know the options.
const OPEN_PACKAGES: [&str; 4] = [
    "-XX:+IgnoreUnrecognizedVMOptions",
    "--add-opens=java.base/java.io=ALL-UNNAMED",
    "--add-opens=java.base/java.lang=ALL-UNNAMED",
    "--add-opens=java.base/java.util=ALL-UNNAMED",
];

const STACKS: [&str; 3] = [
    // This sizes the main thread's stack. The next option keeps other threads from reserving as much.
    "-Xss64m",
    "-XX:ThreadStackSize=8192",
    // The first line of a long stack trace must stay in the part of stderr that is kept.
    "-XX:MaxJavaStackTraceDepth=40",
];

/// The JDKs of Fedora and RHEL read this with their own settings for security.
const CRYPTO_POLICY: &str = "/etc/crypto-policies/back-ends/java.config";

/// A JVM would size its threads by the machine, and print its warnings where moves belong.
const QUIET_AND_SMALL: [&str; 6] = [
    "-XX:+UseSerialGC",
    "-XX:ActiveProcessorCount=2",
    "-XX:-UsePerfData",
    "-XX:+DisplayVMOutputToStderr",
    "-Xms16m",
    "-Dfile.encoding=UTF-8",
];

pub fn inspect(java: &Path) -> Result<Runtime, Unusable> {
    let home = home_of(java, "-XshowSettings:properties")?;
    compiler::try_out(virtual_machine(&home, files_of(&home)), &["-version"])
}

pub fn inspect_compiler(javac: &Path) -> Result<Runtime, Unusable> {
    let home = home_of(javac, "-J-XshowSettings:properties")?;
    let mut runtime = Runtime::new(home.join("bin/javac"));
    if !is_executable(&runtime.program) {
        return Err(Unusable::OutsideItsJdk(home));
    }
    runtime.readable = files_of(&home);
    runtime.options = |_, _| {
        let short_lived = ["-Xmx512m", "-XX:TieredStopAtLevel=1"];
        let options = QUIET_AND_SMALL.iter().chain(&short_lived);
        options.map(|option| format!("-J{option}")).collect()
    };
    compiler::try_out(runtime, &["-version"])
}

fn home_of(program: &Path, show_settings: &str) -> Result<PathBuf, Unusable> {
    let said = ask(program, &[show_settings, "-version"])?.stderr;
    let said = String::from_utf8_lossy(&said);
    let home = (said.lines()).find_map(|line| line.trim().strip_prefix("java.home = "));
    let home = home.ok_or(Unusable::NoHome)?;
    // Java 8 names a folder within its JDK.
    let jdk = home.strip_suffix("/jre").map(Path::new);
    real_path(
        jdk.filter(|jdk| jdk.join("bin").exists())
            .unwrap_or(Path::new(home)),
    )
}

/// Distributions move a JDK's settings to /etc, and leave links to single files or whole folders.
fn files_of(home: &Path) -> Vec<PathBuf> {
    // This folder holds passwords.
    const PRIVATE: &str = "management";
    let mut files = vec![home.to_owned(), CRYPTO_POLICY.into()];
    let mut seen = BTreeSet::new();
    let mut unvisited = Vec::from(["conf", "lib", "jre/lib"].map(|folder| home.join(folder)));
    while let Some(path) = unvisited.pop() {
        let Ok(real) = path.canonicalize() else {
            continue;
        };
        if path.ends_with(PRIVATE) || !seen.insert(real.clone()) {
            continue;
        }
        let entries = real.read_dir().into_iter().flatten().flatten();
        unvisited.extend(entries.map(|entry| entry.path()));
        let is_covered = files.iter().any(|folder| real.starts_with(folder));
        if !is_covered && !real.join(PRIVATE).exists() {
            files.push(real);
        }
    }
    files
}

fn virtual_machine(home: &Path, readable: Vec<PathBuf>) -> Runtime {
    let mut runtime = Runtime::new(home.join("bin/java"));
    runtime.readable = readable;
    runtime.options = |memory_bytes, scratch| {
        let own = [
            format!("-Xmx{}m", heap_mebibytes(memory_bytes)),
            format!("-Duser.home={}", scratch.display()),
            format!("-Djava.io.tmpdir={}", scratch.display()),
        ];
        let fixed = QUIET_AND_SMALL.into_iter().chain(STACKS);
        fixed.map(str::to_owned).chain(own).collect()
    };
    runtime
}

pub fn build(build: Build) -> Result<Built, StartError> {
    let paths = build.bundle.files().map(|(path, _)| path);
    let jars = paths.filter(|path| path.ends_with(".jar") && !path.contains(':'));
    let jars: String = jars.map(|path| format!(":./{path}")).collect();
    #[rustfmt::skip]
    let options = [
        // Annotation processors and plugins would run the entry's code, here and now.
        "-proc:none", "-processorpath", CLASSES,
        "-cp", &format!("{CLASSES}{jars}"), "-d", CLASSES,
        "-encoding", "UTF-8", "-nowarn", "-Xmaxerrs", "3",
    ];
    let mut arguments = Vec::from(options.map(str::to_owned));
    arguments.extend(build.bundle.sources().into_iter().map(argument));
    let source = build.bundle.main();
    let (classes, start) = match build.bundle.style() {
        Style::Program => {
            let classes = compiler::compile(&build, &arguments, CLASSES)?;
            let main = main_class(&classes, source)
                .ok_or_else(|| StartError::Bot(format!("has no `main` method in {source}")))?;
            (classes, vec![main])
        }
        Style::Function => {
            let classes = compile_function(&build, arguments)?;
            let words = OPEN_PACKAGES.into_iter().chain([LAUNCHER_CLASS]);
            let names = classes_of(&classes, source).into_iter().map(|it| it.name);
            (classes, words.map(str::to_owned).chain(names).collect())
        }
    };
    let home = build.toolchain.program.ancestors().nth(2);
    let java = virtual_machine(
        home.unwrap_or(Path::new("/")),
        build.toolchain.readable.clone(),
    );
    // Resources are looked for beside the main file, and at the top.
    let beside_main = source.rsplit_once('/').unwrap_or_default().0;
    let class_path = format!("{}:.:./{beside_main}{jars}", classes.display());
    let arguments = [vec!["-cp".to_owned(), class_path], start].concat();
    Ok((Arc::new(java), arguments))
}

fn compile_function(build: &Build, mut arguments: Vec<String>) -> Result<PathBuf, StartError> {
    let mut added = vec![
        OurFile::new(LAUNCHER_SOURCE, include_str!("compiled/Launcher.java")),
        OurFile::new(REPLAY_SOURCE, include_str!("compiled/Replay.java")),
    ];
    // A class in a package cannot use one that is in none.
    if compiled::copies_of(build, CLASS).all(|(_, copy)| package_of(copy).is_none()) {
        let main = build.main_text();
        let folder = package_of(main).unwrap_or_default().replace('.', "/");
        let path = format!("{SPARE_SOURCES}/{folder}/{}", CLASS.file_name);
        added.push(OurFile::new(path, turn_beside(main)));
    }
    let ours = ["-sourcepath", SPARE_SOURCES, LAUNCHER_SOURCE, REPLAY_SOURCE];
    arguments.extend(ours.map(str::to_owned));
    compiled::compile_with(build, &added, CLASS, turn_beside, |build| {
        compiler::compile(build, &arguments, CLASSES)
    })
}

/// Our `Turn`, in the package of `source`.
fn turn_beside(source: &[u8]) -> String {
    match package_of(source) {
        Some(package) => format!("package {package}; {}", CLASS.text),
        None => CLASS.text.to_owned(),
    }
}

fn package_of(source: &[u8]) -> Option<&str> {
    const LONGEST: usize = 255;
    let is_word =
        |word: &str| !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || it == '_');
    str::from_utf8(source).ok()?.lines().find_map(|line| {
        let (name, _) = line
            .trim_start()
            .strip_prefix("package ")?
            .split_once(';')?;
        let name = name.trim();
        (name.len() <= LONGEST && name.split('.').all(is_word)).then_some(name)
    })
}

struct Class {
    /// This includes its package.
    name: String,
    is_named_as_its_file: bool,
    bytes: Vec<u8>,
}

/// The classes that were compiled from `source`, beginning with the one that it is named after.
/// The compiler has filed each class under its package.
fn classes_of(classes: &Path, source: &str) -> Vec<Class> {
    let source = Path::new(source);
    let file_name = source.file_name().unwrap_or_default().to_string_lossy();
    let mut found = Vec::new();
    let mut unvisited = vec![classes.to_owned()];
    while let Some(path) = unvisited.pop() {
        if let Ok(entries) = path.read_dir() {
            unvisited.extend(entries.flatten().map(|entry| entry.path()));
        } else if let Ok(bytes) = fs::read(&path)
            && has_constant(&bytes, &file_name)
            && let Ok(inner) = path.strip_prefix(classes)
        {
            found.push(Class {
                name: inner.with_extension("").to_string_lossy().replace('/', "."),
                is_named_as_its_file: path.file_stem() == source.file_stem(),
                bytes,
            });
        }
    }
    found.sort_by_key(|class| (!class.is_named_as_its_file, class.name.clone()));
    found
}

/// The first class of `source` that names `main`. One with the usual parameters is preferred.
fn main_class(classes: &Path, source: &str) -> Option<String> {
    let all = classes_of(classes, source).into_iter();
    let with_main = all.filter(|class| has_constant(&class.bytes, "main"));
    let best = with_main.min_by_key(|it| !has_constant(&it.bytes, "([Ljava/lang/String;)V"));
    best.map(|class| class.name)
}

/// A class file holds a text as the tag 1, a 16-bit length and its bytes.
fn has_constant(class: &[u8], text: &str) -> bool {
    let constant = [
        &[1],
        &(text.len() as u16).to_be_bytes()[..],
        text.as_bytes(),
    ]
    .concat();
    class.windows(constant.len()).any(|bytes| bytes == constant)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::os::unix::fs::symlink;

    #[test]
    fn a_jdk_may_read_the_folders_that_it_links_to_but_no_passwords() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let wanted = [
            "etc/conf/net.properties",
            "etc/conf/security/java.security",
            "etc/security/default.policy",
            "pki/cacerts",
        ];
        let unwanted = ["etc/conf/management/jmxremote.password", "pki/private.key"];
        for file in wanted.iter().chain(&unwanted).chain(&["jdk/lib/modules"]) {
            fs::create_dir_all(root.join(file).parent().unwrap()).unwrap();
            fs::write(root.join(file), "").unwrap();
        }
        for (link, target) in [
            ("jdk/conf", "etc/conf"),
            ("jdk/lib/security", "etc/security"),
            ("etc/security/cacerts", "pki/cacerts"),
            ("etc/security/circle", "etc/security"),
        ] {
            symlink(root.join(target), root.join(link)).unwrap();
        }
        let readable = files_of(&root.join("jdk"));
        let may_read = |file: &str| readable.iter().any(|it| root.join(file).starts_with(it));
        assert_eq!(wanted.map(may_read), [true; 4]);
        assert_eq!(unwanted.map(may_read), [false; 2]);
    }
}
