//! The store on its disk: its size, a disk that is full or read-only, and damage.

use crate::released_store::with_store;
use cake_tests::{Output, PATIENCE, Sandbox, Signal, binary, wait_until};
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;

fn size(sandbox: &Sandbox) -> u64 {
    fs::metadata(sandbox.db()).unwrap().len()
}

/// Runs a shell script in which `$0` is the coordinator.
fn script(sandbox: &Sandbox, before: &[&str], text: &str) -> Output {
    let mut command = sandbox.command("env");
    command.args(before).args(["bash", "-c", text]);
    Output::of(command.arg(binary("coordinator")))
}

#[test]
fn a_finished_run_takes_no_more_room_for_having_had_many_batches() {
    let [few, many] = ["2000", "1"].map(|batch| {
        let sandbox = Sandbox::new();
        let grid = [
            "submit",
            "--strategies",
            "greedy",
            "--games",
            "2000",
            "--threads",
            "3",
        ];
        let report = sandbox.json(&[&grid[..], &["--batch-games", batch]].concat());
        (
            size(&sandbox),
            report["digest"].clone(),
            report["workers"][0]["batches"].clone(),
        )
    });
    assert_eq!(many, (few.0, few.1, 2000.into()));
}

#[test]
fn status_does_not_load_the_cakes_and_delete_gives_their_room_back() {
    let sandbox = Sandbox::new();
    sandbox.json(&["submit", "--games", "1"]);
    let before = size(&sandbox);
    let cake = |cake: u32| format!("{} 1 2 3 4 5 6 7 {}\n", cake % 1000, cake / 1000);
    sandbox.write("cakes.txt", (0..100_000).map(cake).collect::<String>());
    sandbox.json(&[
        "submit",
        "--strategies",
        "greedy",
        "--cakes",
        "cakes.txt",
        "--cost-games",
        "0",
    ]);
    assert!(size(&sandbox) > before + 2_000_000);
    if cfg!(target_os = "linux") {
        let within_10_mb = |command| {
            script(
                &sandbox,
                &[],
                &format!("ulimit -c 0 -d 10000; \"$0\" {command} last"),
            )
        };
        assert!(within_10_mb("status").success().contains("100,000 cakes"));
        assert_ne!(within_10_mb("report").code, 0, "the limit does not bite");
    }
    sandbox.run(&["delete", "last"]).success();
    assert!(size(&sandbox) <= before + 16_384);
}

#[test]
fn a_store_in_a_read_only_folder_can_be_read() {
    let killed = Sandbox::new();
    let long = [
        "submit",
        "--strategies",
        "dfs",
        "--games",
        "1000000000",
        "--threads",
        "1",
    ];
    let submit = killed.spawn(killed.coordinator(&long));
    submit.wait_for_log(" games");
    wait_until("games are recorded", PATIENCE, || {
        killed.json(&["status", "last"])["games"] != 0
    });
    submit.signal(Signal::KILL);
    submit.wait(PATIENCE);
    // A copy may well lack this file. The run itself is only in the log.
    fs::remove_file(killed.path().join("cake.db-shm")).unwrap();

    // Root ignores permissions, so another user reads, with a copy of the program that it can reach.
    let programs = Sandbox::new();
    fs::copy(binary("coordinator"), programs.path().join("coordinator")).unwrap();
    let set_mode = |path: &std::path::Path, mode| {
        fs::set_permissions(path, Permissions::from_mode(mode)).unwrap()
    };
    set_mode(programs.path(), 0o755);
    for (sandbox, run) in [
        (with_store(1), "abbjk4013f"),
        (with_store(2), "abbjk4013f"),
        (killed, "last"),
    ] {
        let as_reader = |args: &[&str]| {
            let mut command = sandbox.command(programs.path().join("coordinator"));
            if rustix::process::geteuid().is_root() {
                command.uid(65534).gid(65534);
            }
            Output::of(command.args(args))
        };
        for file in fs::read_dir(sandbox.path()).unwrap() {
            set_mode(&file.unwrap().path(), 0o444);
        }
        set_mode(sandbox.path(), 0o555);
        let reads = ["status", "report"].map(|command| [command, run, "--format", "json"]);
        let answers = reads.map(|args| as_reader(&args));
        let refusals = [as_reader(&["submit"]), as_reader(&["delete", run])];
        set_mode(sandbox.path(), 0o755);
        for (answer, args) in answers.into_iter().zip(reads) {
            assert_eq!(answer.success(), sandbox.run(&args).success());
        }
        for refused in refusals {
            assert!(
                refused.code == 3 && refused.stderr.contains("read-only"),
                "{}",
                refused.stderr
            );
        }
    }
}

/// 960 cells, whose results take over 1 MB.
fn wide_grid() -> String {
    let slices: Vec<String> = (2..62).map(|slices| slices.to_string()).collect();
    format!(
        "submit --games 2 --cost-games 0 --slices {}",
        slices.join(",")
    )
}

fn wide_digest(sandbox: &Sandbox) -> serde_json::Value {
    sandbox.json(&wide_grid().split(' ').collect::<Vec<_>>())["digest"].clone()
}

#[test]
fn a_store_that_may_not_grow_stops_the_run_and_loses_nothing() {
    let sandbox = Sandbox::new();
    let limited = format!("trap '' XFSZ; ulimit -f 600; exec \"$0\" {}", wide_grid());
    let Output { code, stderr, .. } = script(&sandbox, &[], &limited);
    assert!(
        code == 3 && stderr.contains("limit on the size") && stderr.contains("coordinator resume"),
        "{stderr}"
    );
    assert_eq!(
        sandbox.json(&["resume", "last"])["digest"],
        wide_digest(&sandbox)
    );
}

#[test]
fn a_full_disk_is_named_and_can_still_be_read() {
    let sandbox = Sandbox::new();
    let on_small_disk = |text: &str| {
        let text = format!(
            "mkdir -p disk && mount -t tmpfs -o size=1m none disk && export CAKE_DB=disk/runs.db && {text}"
        );
        script(&sandbox, &["unshare", "--map-root-user", "--mount"], &text)
    };
    if on_small_disk("true").code != 0 {
        // Past the capture of test output.
        let skipped =
            "SKIPPED: the test of a full disk needs user namespaces, to mount a small one\n";
        return std::io::Write::write_all(&mut std::io::stderr(), skipped.as_bytes()).unwrap();
    }
    let output = on_small_disk(&format!(
        r#""$0" {} 2> mid-run; echo $?
        mount -o remount,size=16m disk
        "$0" resume last --format json > resumed
        cat /dev/zero > disk/filler
        "$0" submit 2> at-the-start; echo $?
        "$0" report last --format json > read; echo $?"#,
        wide_grid()
    ));
    assert_eq!(output.stdout, "3\n3\n0\n", "{}", output.stderr);
    for log in ["mid-run", "at-the-start"].map(|name| sandbox.read(name)) {
        assert!(log.contains("the disk is full"), "{log}");
    }
    let clean = wide_digest(&sandbox).to_string();
    assert!(sandbox.read("resumed").contains(&clean) && sandbox.read("read").contains(&clean));
}

#[test]
fn a_damaged_run_is_named_and_can_be_deleted() {
    let sandbox = Sandbox::new();
    let sound = sandbox.json(&["submit", "--games", "3"]);
    let damaged = sandbox.json(&["submit", "--strategies", "greedy", "--games", "777"]);
    let [sound_id, damaged_id] = [&sound, &damaged].map(|run| run["run"].as_str().unwrap());
    let digits = "UPDATE batch SET json = replace(json, '\"checksum\":', '\"checksum\":1') WHERE games = 777";
    rusqlite::Connection::open(sandbox.db())
        .unwrap()
        .execute_batch(digits)
        .unwrap();
    for command in ["report", "export"] {
        let refused = sandbox.run(&[command, damaged_id]);
        let cause = format!("is damaged: the checksum of a batch of run {damaged_id} is wrong");
        assert!(
            refused.code == 3 && refused.stderr.contains(&cause),
            "{}",
            refused.stderr
        );
    }
    rusqlite::Connection::open(sandbox.db())
        .unwrap()
        .execute_batch("UPDATE run_plan SET json = replace(json, '777', '778') WHERE run = 2")
        .unwrap();
    let newest = &sandbox.json(&["runs"])["runs"][0];
    assert_eq!(
        [&newest["run"], &newest["subject"]],
        [damaged_id, "(unreadable)"]
    );
    assert_eq!(sandbox.json(&["report", sound_id]), sound);
    sandbox.run(&["delete", damaged_id]).success();
}
