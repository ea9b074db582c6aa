//! A store on a file system that cannot share memory, as those of a network cannot.

use crate::released_store::with_store;
use cake_tests::{ADMIN, PATIENCE, Process, Sandbox, Service, Signal, wait_until};
use rusqlite::Connection;
use serde_json::json;
use std::io::Write;
use std::path::PathBuf;

const ENDLESS: &[&str] = &["submit", "--games", "1e11", "--threads", "1"];
const SMALL: &[&str] = &["submit", "--games", "50", "--batch-games", "5"];

/// A sandbox's folder, seen through FUSE.
struct Mount {
    view: PathBuf,
    bindfs: Process,
    _folder: Sandbox,
}

impl Mount {
    fn of(disk: &Sandbox) -> Option<Mount> {
        let folder = Sandbox::new();
        let view = folder.write("view/unmounted", "").with_file_name("");
        let script = r#"exec bindfs -f --no-allow-other -o direct_io,nonempty "$0" "$1""#;
        let mut shell = folder.command("sh");
        let bindfs = folder.spawn(shell.args(["-c", script]).arg(disk.path()).arg(&view));
        let is_mounted = || !view.join("unmounted").exists();
        wait_until("the mount", PATIENCE, || {
            is_mounted() || !bindfs.is_running()
        });
        if !is_mounted() {
            // This goes past the capture of test output.
            let skipped = "SKIPPED: the tests of a network file system need FUSE and bindfs";
            let line = format!("{skipped}: {}\n", bindfs.stderr());
            std::io::stderr().write_all(line.as_bytes()).unwrap();
            return None;
        }
        Some(Mount {
            view,
            bindfs,
            _folder: folder,
        })
    }

    /// A user whose store is the mounted sandbox's.
    fn user(&self) -> Sandbox {
        let store = self.view.join("cake.db");
        let user = Sandbox::new();
        std::os::unix::fs::symlink(store, user.db()).unwrap();
        user
    }
}

impl Drop for Mount {
    fn drop(&mut self) {
        self.bindfs.signal_if_running(Signal::TERM);
        self.bindfs.wait(PATIENCE);
    }
}

fn journal_mode(disk: &Sandbox) -> String {
    let store = Connection::open(disk.db()).unwrap();
    store
        .query_row("PRAGMA journal_mode", [], |row| row.get(0))
        .unwrap()
}

fn endless_run(user: &Sandbox) -> Process {
    let run = user.spawn(user.coordinator(ENDLESS));
    run.wait_for_log(" games");
    wait_until("games are recorded", PATIENCE, || {
        user.json(&["status", "last"])["games"] != 0
    });
    run
}

#[test]
fn readers_writers_locks_and_the_service_share_a_new_store() {
    let disk = Sandbox::new();
    let Some(mount) = Mount::of(&disk) else {
        return;
    };
    let digest = Sandbox::new().json(SMALL)["digest"].take();
    let user = mount.user();
    let running = endless_run(&user);
    let status = user.json(&["status", "last"]);
    let id = status["run"].as_str().unwrap();
    assert_eq!(status["status"], "running");
    assert!(user.run(&["resume", id]).stderr.contains("another process"));

    let start = |_| user.spawn(user.coordinator(SMALL).args(["--format", "json"]));
    let writers = [(); 3].map(start);
    let service = Service::start_in(mount.user(), &["--threads", "1"]);
    let served = service.submit(ADMIN, json!({"games": 50}));
    assert_eq!(service.wait_for_end(&served)["digest"], digest);
    assert_eq!(
        service.get(&format!("/runs/{id}/report"))["status"],
        "running"
    );
    assert_eq!(user.run(&["serve", "--listen", "127.0.0.1:0"]).code, 3);
    for writer in writers {
        assert_eq!(writer.finish(PATIENCE).json()["digest"], digest);
    }

    running.signal(Signal::KILL);
    running.wait(PATIENCE);
    assert_eq!(user.json(&["report", id])["status"], "interrupted");
    user.run(&["delete", id]).success();
    assert_eq!(service.stop(Signal::TERM), 0);
    // The file server sees a local disk, and must not bring the log back.
    disk.json(SMALL);
    assert_eq!(journal_mode(&disk), "delete");
}

#[test]
fn a_store_that_is_moved_there_keeps_the_games_in_its_log() {
    let disk = Sandbox::new();
    let Some(mount) = Mount::of(&disk) else {
        return;
    };
    let killed = endless_run(&disk);
    killed.signal(Signal::KILL);
    killed.wait(PATIENCE);
    let copy = Sandbox::new();
    for name in ["cake.db", "cake.db-wal"] {
        std::fs::copy(disk.path().join(name), copy.path().join(name)).unwrap();
    }
    let before = copy.json(&["status", "last"]);

    let user = mount.user();
    let start = |_| user.spawn(user.coordinator(&["status", "last", "--format", "json"]));
    for reader in [(); 4].map(start) {
        assert_eq!(reader.finish(PATIENCE).json(), before);
    }
    assert_eq!(journal_mode(&disk), "delete");
    assert!(!disk.path().join("cake.db-wal").exists());
}

#[test]
fn released_stores_are_read_and_upgraded_there() {
    for format in 1..=3 {
        let disk = with_store(format);
        let Some(mount) = Mount::of(&disk) else {
            return;
        };
        let user = mount.user();
        let before = with_store(format).json(&["runs"]);
        assert_eq!(user.json(&["runs"]), before);
        assert!(
            user.run(&["token", "add", "ada"])
                .stderr
                .contains("upgraded")
        );
        assert_eq!(user.json(&["runs"]), before);
        assert_eq!(journal_mode(&disk), "delete");
    }
}

#[test]
fn a_log_that_another_program_has_open_there_is_not_joined() {
    let disk = Sandbox::new();
    let Some(mount) = Mount::of(&disk) else {
        return;
    };
    disk.json(SMALL);
    let other = Connection::open(mount.view.join("cake.db")).unwrap();
    let open_log = "PRAGMA locking_mode = EXCLUSIVE; SELECT count(*) FROM run";
    other.execute_batch(open_log).unwrap();
    let user = mount.user();
    let refused = user.run(&["runs"]);
    assert!(
        refused.code == 3 && refused.stderr.contains("stop that program"),
        "{refused:?}"
    );
    drop(other);
    user.json(&["status", "last"]);
}
