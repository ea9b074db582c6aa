//! A store and the files beside it are their owner's alone.

use cake_tests::{Process, Sandbox, binary};
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

fn modes_in(folder: &Path) -> Vec<u32> {
    let files = fs::read_dir(folder).unwrap();
    files.map(|file| mode(&file.unwrap().path())).collect()
}

/// While this run goes on, its store has a log, the log's index and a lock beside it.
fn endless_run(sandbox: &Sandbox, umask: &str, store: &str) -> Process {
    let script =
        format!("umask {umask}; exec \"$0\" submit --games 1e11 --threads 1 --db '{store}'");
    let mut shell = sandbox.command("sh");
    let run = sandbox.spawn(shell.args(["-c", &script]).arg(binary("coordinator")));
    run.wait_for_log(" games");
    run
}

#[test]
fn a_new_store_and_its_folders_are_private_whatever_the_umask() {
    let sandbox = Sandbox::new();
    set_mode(sandbox.path(), 0o755);
    let _run = endless_run(&sandbox, "000", "a/b/runs.db");
    let folder = sandbox.path().join("a/b");
    assert_eq!(modes_in(&folder), [0o600; 4]);
    let folders: Vec<u32> = folder.ancestors().take(3).map(mode).collect();
    assert_eq!(folders, [0o700, 0o700, 0o755]);

    set_mode(&sandbox.write("cake.db", ""), 0o644);
    sandbox.json(&["submit", "--games", "1"]);
    assert_eq!(mode(&sandbox.db()), 0o600);
}

#[test]
fn even_reading_tightens_the_default_store() {
    let sandbox = Sandbox::new();
    let _run = endless_run(&sandbox, "022", "");
    let folder = sandbox.path().join(".local/share/cake-arena");
    set_mode(&folder, 0o755);
    let files = ["runs.db", "runs.db-wal", "runs.db-shm"].map(|name| folder.join(name));
    files.iter().for_each(|file| set_mode(file, 0o644));
    sandbox.json(&["runs", "--db", ""]);
    assert_eq!((mode(&folder), modes_in(&folder)), (0o700, vec![0o600; 4]));
}

#[test]
fn a_store_that_its_owner_has_opened_to_a_group_stays_so_with_its_locks() {
    let sandbox = Sandbox::new();
    sandbox.json(&["submit", "--games", "1"]);
    set_mode(&sandbox.db(), 0o660);
    let _run = endless_run(&sandbox, "077", "cake.db");
    assert_eq!(modes_in(sandbox.path()), [0o660; 4]);
}
