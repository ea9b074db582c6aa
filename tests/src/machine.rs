//! A place where a program can be starved of room or of processes, while nothing else suffers.

use crate::{Output, Process, Sandbox, binary};
use rustix::process::{Pid, geteuid};
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::chown;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};

/// No account has an id from here on.
const FIRST_USER: u32 = 100_000_000;

/// Its commands run as a user of its own, and each has a temporary folder that is a small file system.
pub struct Machine {
    pub folder: Sandbox,
    user: u32,
    room_mebibytes: u64,
}

impl Machine {
    /// Says so and gives `None` where no such machine can be made.
    pub fn with_room(room_mebibytes: u64) -> Option<Machine> {
        static MADE: AtomicU32 = AtomicU32::new(0);
        let number = MADE.fetch_add(1, Ordering::Relaxed);
        let machine = Machine {
            folder: Sandbox::new(),
            user: FIRST_USER + std::process::id() * 100 + number,
            room_mebibytes,
        };
        fs::create_dir(machine.folder.path().join("tmp")).expect("a folder in the sandbox");
        if geteuid().is_root() && Output::of(machine.shell("true")).code == 0 {
            return Some(machine);
        }
        let skipped = "SKIPPED: a machine with faults needs root, and user namespaces\n";
        // The capture of test output would hide a macro's words.
        let _ = io::stderr().write_all(skipped.as_bytes());
        None
    }

    /// Runs one of our programs, with room for this many processes and threads in all.
    pub fn command(&self, program: &str, tasks: u64) -> Command {
        // The build may lie where only root can reach it.
        let own = self.folder.path().join(program);
        if !own.exists() && fs::hard_link(binary(program), &own).is_err() {
            Output::of(Command::new("cp").arg(binary(program)).arg(&own)).success();
        }
        let mut command = self.shell(&format!(r#"exec prlimit --nproc={tasks}: "$0" "$@""#));
        command.arg(own);
        command
    }

    fn shell(&self, line: &str) -> Command {
        let user = Some(self.user);
        chown(self.folder.path(), user, user).expect("root may give a folder away");
        let room = self.room_mebibytes;
        let script = format!("mount -t tmpfs -o size={room}m none tmp && {line}");
        let mut command = self.folder.command("unshare");
        command
            .args(["--map-root-user", "--mount", "sh", "-c", &script])
            .env("TMPDIR", self.folder.path().join("tmp"))
            .uid(self.user)
            .gid(self.user);
        command
    }

    /// Leaves no room in the temporary folder of a program that has started.
    pub fn fill_temp(&self, process: &Process) {
        let filler = self.filler(process);
        let ours = self.folder.path().join("tmp");
        let device = |path| rustix::fs::stat(path).expect("a folder").st_dev;
        let theirs = filler.parent().expect("a folder");
        assert_ne!(device(theirs), device(&ours), "its tmpfs is not mounted");
        let mut command = Command::new("dd");
        command.args(["if=/dev/zero", "bs=1M"]);
        command.arg(format!("count={}", self.room_mebibytes + 1));
        command.arg(format!("of={}", filler.display()));
        let output = Output::of(command.env("LC_ALL", "C").uid(self.user).gid(self.user));
        assert!(output.stderr.contains("No space left"), "{output:?}");
    }

    pub fn empty_temp(&self, process: &Process) {
        fs::remove_file(self.filler(process)).expect("a folder that was filled");
    }

    /// Changes a limit of a program and of all that it has started. `option` is one of `prlimit`'s.
    pub fn limit(&self, process: &Process, option: &str) {
        let set = |pid: String| {
            let mut command = Command::new("prlimit");
            command.args([option, "--pid", &pid]);
            Output::of(command.uid(self.user).gid(self.user))
        };
        for (descendant, _) in process.descendants() {
            // It may have ended meanwhile.
            set(descendant.as_raw_pid().to_string());
        }
        set(process.pid().to_string()).success();
    }

    fn filler(&self, process: &Process) -> PathBuf {
        format!("/proc/{}/cwd/tmp/filler", process.pid()).into()
    }
}

impl Process {
    /// The id and the name of each process that it has started, directly or not.
    pub fn descendants(&self) -> Vec<(Pid, String)> {
        let processes = procfs::process::all_processes().expect("/proc").flatten();
        let all: Vec<_> = processes.filter_map(|it| it.stat().ok()).collect();
        let mut found = Vec::new();
        let mut parents = vec![self.pid() as i32];
        while let Some(parent) = parents.pop() {
            for child in all.iter().filter(|stat| stat.ppid == parent) {
                parents.push(child.pid);
                found.extend(Pid::from_raw(child.pid).map(|pid| (pid, child.comm.clone())));
            }
        }
        found
    }
}
