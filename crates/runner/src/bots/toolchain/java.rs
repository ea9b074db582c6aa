//! Java: `javac` builds an entry, and the same JDK runs it.

use super::super::launch::StartError;
use super::error::Unusable;
use super::search::{ask, is_executable, real_path};
use super::{Build, Built, Runtime, argument, compiler, heap_mebibytes};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// No entry has a file whose name begins with a dot.
const CLASSES: &str = ".classes";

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

/// Distributions move a JDK's settings to /etc, and leave links to them.
fn files_of(home: &Path) -> Vec<PathBuf> {
    let mut files = vec![home.to_owned()];
    let mut unvisited = Vec::new();
    unvisited.extend(["conf", "lib", "jre/lib"].map(|folder| home.join(folder)));
    while let Some(folder) = unvisited.pop() {
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            match entry.file_type() {
                // It holds passwords.
                _ if entry.file_name() == "management" => {}
                Ok(kind) if kind.is_dir() => unvisited.push(entry.path()),
                Ok(kind) if kind.is_symlink() && entry.path().is_file() => files.push(entry.path()),
                _ => {}
            }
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
        QUIET_AND_SMALL
            .map(str::to_owned)
            .into_iter()
            .chain(own)
            .collect()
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
    let classes = compiler::compile(&build, &arguments, CLASSES)?;
    let main = main_class(&classes, build.bundle.main()).ok_or_else(|| {
        StartError::Bot(format!("has no `main` method in {}", build.bundle.main()))
    })?;
    let home = build.toolchain.program.ancestors().nth(2);
    let java = virtual_machine(
        home.unwrap_or(Path::new("/")),
        build.toolchain.readable.clone(),
    );
    // Resources are looked for beside the main file, and at the top.
    let beside_main = build.bundle.main().rsplit_once('/').unwrap_or_default().0;
    let class_path = format!("{}:.:./{beside_main}{jars}", classes.display());
    Ok((Arc::new(java), vec!["-cp".to_owned(), class_path, main]))
}

/// The full name of the class of `source` that names `main`; of several, the one that `source` is
/// named after. The compiler has filed each class under its package.
fn main_class(classes: &Path, source: &str) -> Option<String> {
    let source = Path::new(source);
    let name = source.file_name()?.to_str()?;
    let stem = source.file_stem()?;
    let mut found = Vec::new();
    let mut unvisited = vec![classes.to_owned()];
    while let Some(path) = unvisited.pop() {
        if let Ok(entries) = path.read_dir() {
            unvisited.extend(entries.flatten().map(|entry| entry.path()));
        } else if let Ok(class) = fs::read(&path)
            && has_constant(&class, "main")
            && has_constant(&class, name)
        {
            let is_static = has_constant(&class, "([Ljava/lang/String;)V");
            found.push((!is_static, path.file_stem() != Some(stem), path));
        }
    }
    let path = found.into_iter().min()?.2.with_extension("");
    let name = path.strip_prefix(classes).ok()?.to_str()?.replace('/', ".");
    Some(name)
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
