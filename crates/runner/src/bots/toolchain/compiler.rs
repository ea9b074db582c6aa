//! Runs a compiler in the sandbox, and words its failure.

use super::super::launch::StartError;
use super::super::sandbox::{Contents, Role, Scratch};
use super::super::spawn::{self, Meter, Shortage, Spawned, Stopwatch, spawn_in};
use super::error::{CompileFailure, Unusable};
use super::{Build, Runtime, missing_package};
use parking_lot::{Condvar, Mutex};
use rustix::process::{Pid, Signal, kill_process};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

/// The CPU time of all of a compiler's processes together. Waiting for a CPU is free, so a busy machine fails no build.
const MAX_CPU: Duration = Duration::from_secs(30);
/// This ends a compiler that hangs.
const MAX_TIME: Duration = Duration::from_secs(600);
const CHECK_INTERVAL: Duration = Duration::from_millis(50);
const POLL_INTERVAL: Duration = Duration::from_millis(4);
/// No entry has a file whose name begins with a dot.
const LOG: &str = ".log";
const SHOWN_LINES: usize = 4;
const SHOWN_CHARACTERS: usize = 200;

/// Compiles an entry, and gives the path at which `output` is then kept.
pub fn compile(build: &Build, arguments: &[String], output: &str) -> Result<PathBuf, StartError> {
    let _core = Core::wait();
    let mut compiler = Runtime::clone(&build.toolchain);
    compiler.readable.push(build.contents.folder().to_owned());
    spawn::check_limits(Role::Compiler)?;
    let attempt = || run(&compiler, arguments, build.contents);
    let outcome = match attempt()? {
        // A compiler reports a child that was killed from outside as it reports any other error.
        Err(CompileFailure::Errors { .. } | CompileFailure::Killed) => attempt()?,
        outcome => outcome,
    };
    let scratch = outcome.map_err(|failure| match failure {
        CompileFailure::Errors {
            package: Some(package),
            ..
        } => StartError::MissingPackage(package),
        CompileFailure::Killed | CompileFailure::Lost(_) => {
            StartError::Machine(failure.to_string())
        }
        _ => StartError::Bot(format!("does not compile: {failure}")),
    })?;
    let kept = build.home.join(output);
    match fs::rename(scratch.path().join(output), &kept) {
        Ok(()) => Ok(kept),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Err(StartError::Bot("compiles to nothing".to_owned()))
        }
        Err(error) => Err(StartError::cannot_copy(error)),
    }
}

/// Sees that a toolchain works when confined, so that no bot is blamed if it does not.
pub fn try_out(runtime: Runtime, arguments: &[&str]) -> Result<Runtime, Unusable> {
    run_own(&runtime, arguments)?;
    Ok(runtime)
}

/// Runs a toolchain on no bot's files.
pub fn run_own(runtime: &Runtime, arguments: &[&str]) -> Result<Scratch, Unusable> {
    let arguments: Vec<String> = arguments.iter().map(|&word| word.to_owned()).collect();
    run(runtime, &arguments, &Contents::default())
        .map_err(Unusable::DoesNotStartConfined)?
        .map_err(Unusable::FailsConfined)
}

/// The folder that it worked in, or why it failed.
type Outcome = Result<Scratch, CompileFailure>;

fn run(runtime: &Runtime, arguments: &[String], files: &Contents) -> Result<Outcome, StartError> {
    spawn::prepare_host();
    let began = Instant::now();
    let kills_for_memory = spawn::kills_for_memory();
    let scratch = Scratch::with(files).map_err(StartError::cannot_copy)?;
    let log = scratch.path().join(LOG);
    let output = File::create(&log).map_err(StartError::cannot_copy)?;
    let mut spawned = spawn_in(
        scratch,
        runtime,
        arguments,
        Role::Compiler,
        None,
        Some(output),
    )?;
    let ending = wait(&mut spawned, MAX_CPU);
    let scratch = spawned.take_scratch();
    let scratch = scratch.ok_or_else(|| StartError::Machine("lost its folder".to_owned()))?;
    let failure = match ending {
        Ok(status) if status.success() => return Ok(Ok(scratch)),
        Ok(status) => failure(status, &beginning_of(&log), scratch.path()),
        Err(passed) => return Ok(Err(passed)),
    };
    if spawn::kills_for_memory() > kills_for_memory {
        return Err(Shortage::Memory.noted().into());
    }
    // The room that it has taken itself is no excuse.
    drop(scratch);
    match Shortage::found_since(began).or_else(|| Shortage::find_by_trial(Role::Compiler)) {
        Some(shortage) => Err(shortage.into()),
        None => Ok(Err(failure)),
    }
}

/// Stops a compiler that passes a limit, and says which.
fn wait(spawned: &mut Spawned, max_cpu: Duration) -> Result<ExitStatus, CompileFailure> {
    let warden = Pid::from_child(&spawned.warden);
    let mut meter = Meter::new(warden);
    let mut stopwatch = Stopwatch::start(Instant::now());
    let mut checked = Instant::now();
    let passed = loop {
        match spawned.warden.try_wait() {
            Ok(Some(status)) => return Ok(status),
            Ok(None) => std::thread::sleep(POLL_INTERVAL),
            Err(error) => return Err(CompileFailure::Lost(error)),
        }
        if checked.elapsed() < CHECK_INTERVAL {
            continue;
        }
        checked = Instant::now();
        stopwatch.tick(checked);
        if meter.read().cpu > max_cpu {
            break CompileFailure::CpuTime(max_cpu);
        } else if stopwatch.total() > MAX_TIME {
            break CompileFailure::WallTime(MAX_TIME);
        } else if let Some(violation) = spawned.violation() {
            break CompileFailure::Violation(violation);
        }
    };
    let _ = kill_process(warden, Signal::HUP);
    let _ = spawned.warden.wait();
    Err(passed)
}

fn beginning_of(log: &Path) -> String {
    let mut bytes = Vec::new();
    let _ = File::open(log).and_then(|log| log.take(1 << 16).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}

fn failure(status: ExitStatus, log: &str, scratch: &Path) -> CompileFailure {
    let limits = Role::Compiler.limits();
    // Quoted source is indented in C, and could say anything.
    let said = |phrases: &[&str]| {
        let mut lines = log.lines().filter(|line| !line.starts_with(' '));
        lines.any(|line| phrases.iter().any(|phrase| line.contains(phrase)))
    };
    let signal = status.code().map(|code| code - 128);
    let out_of_memory = [
        "out of memory",
        "memory exhausted",
        "OutOfMemoryError",
        "bad_alloc",
    ];
    let from_outside = [Signal::KILL, Signal::TERM].map(Signal::as_raw);
    if signal.is_none_or(|signal| from_outside.contains(&signal)) {
        CompileFailure::Killed
    } else if said(&out_of_memory) {
        CompileFailure::Memory(limits.data_bytes)
    } else if signal == Some(Signal::XFSZ.as_raw()) || said(&["File size limit exceeded"]) {
        CompileFailure::FileSize(limits.file_bytes)
    } else {
        let lines = useful_lines(log, &scratch.to_string_lossy());
        CompileFailure::Errors {
            lines: if lines.is_empty() {
                status.to_string()
            } else {
                lines
            },
            package: missing_package(log),
        }
    }
}

/// The first errors, as one line: without the source that they quote, or temporary files' names.
fn useful_lines(log: &str, scratch: &str) -> String {
    const ERRORS: [&str; 3] = ["rror: ", "undefined reference", "multiple definition"];
    const JAVAS_DETAILS: [&str; 3] = ["  symbol:", "  required:", "  found:"];
    let is_error = |line: &str| {
        !line.starts_with(' ')
            && !line.contains(" exit status")
            && !line.contains("linker command failed")
            && !line.starts_with("error: aborting")
            && (line.starts_with("error[") || ERRORS.iter().any(|phrase| line.contains(phrase)))
    };
    let is_detail = |line: &str| {
        let is_rusts_place = line.trim_start().starts_with("--> ");
        is_rusts_place || JAVAS_DETAILS.iter().any(|start| line.starts_with(start))
    };
    let has_errors = log.lines().any(is_error);
    let useful = (log.lines()).filter(|line| !has_errors || is_error(line) || is_detail(line));
    let shown = useful.take(SHOWN_LINES).map(|line| {
        let words = line.split(|c: char| c.is_whitespace() || c.is_control());
        let words = words.filter(|word| !word.is_empty());
        let line = words.collect::<Vec<_>>().join(" ");
        let mut parts = line.strip_prefix("./").unwrap_or(&line).split(scratch);
        let first = parts.next().into_iter();
        // A temporary file's name ends at a colon.
        let others = parts.map(|part| part.split_once(':').unwrap_or_default().1);
        let characters = first.chain(others).flat_map(str::chars);
        characters.take(SHOWN_CHARACTERS).collect::<String>()
    });
    shown.collect::<Vec<_>>().join("; ")
}

/// The right to run a compiler. There is one for each core.
struct Core;

static FREE_CORES: LazyLock<Mutex<usize>> =
    LazyLock::new(|| Mutex::new(std::thread::available_parallelism().map_or(1, usize::from)));
static CORE_FREED: Condvar = Condvar::new();

impl Core {
    fn wait() -> Core {
        let mut free = FREE_CORES.lock();
        CORE_FREED.wait_while(&mut free, |free| *free == 0);
        *free -= 1;
        Core
    }
}

impl Drop for Core {
    fn drop(&mut self) {
        *FREE_CORES.lock() += 1;
        CORE_FREED.notify_one();
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn the_cpu_time_of_all_a_compilers_processes_is_limited() {
        let scratch = Scratch::with(&Contents::default()).unwrap();
        let shell = Runtime::new("/bin/sh".into());
        let many_short_processes = ["-c", "while :; do (:); done"].map(str::to_owned);
        let mut spawned = spawn_in(
            scratch,
            &shell,
            &many_short_processes,
            Role::Compiler,
            None,
            None,
        )
        .unwrap();
        let ending = wait(&mut spawned, Duration::from_millis(100));
        assert_eq!(
            ending.unwrap_err().to_string(),
            "the compiler needs more than 100ms of CPU time"
        );
        assert!(spawned.warden.try_wait().unwrap().is_some());
    }
}
