//! The process that stands between a host and each of its bots.

use crate::support::*;
use cake_runner::bots::Arena;
use cake_tests::{Output, PATIENCE, Sandbox, binary, wait_until};
use std::fs::{File, read_dir, read_to_string};

/// An arena with an idle bot, and the process ids of the bot and its warden.
fn idle_bot(sandbox: &Sandbox) -> (Arena, [String; 2]) {
    let registry = registry_of(sandbox);
    let mut arena = Arena::new(registry.clone());
    play(&mut arena, &job(&registry, ["misfit", "greedy"], 0..1)).unwrap();
    let bot = sandbox.read("starts").trim().to_owned();
    let warden = status(&bot, "PPid:");
    (arena, [bot, warden])
}

fn status(pid: &str, key: &str) -> String {
    let status = read_to_string(format!("/proc/{pid}/status")).unwrap();
    let value = status.lines().find_map(|line| line.strip_prefix(key));
    words(value.unwrap())[0].to_owned()
}

#[test]
fn the_hosts_executable_need_not_be_ours() {
    // Under the dynamic loader, /proc/self/exe is the loader, as in Python it is the interpreter.
    let maps = read_to_string("/proc/self/maps").unwrap();
    let loader = words(&maps).into_iter().find(|word| word.contains("/ld-"));
    let sandbox = classroom("");
    let mut command = sandbox.command(loader.expect("this test needs dynamic linking"));
    command
        .arg(binary("coordinator"))
        .args(words("check-bot py-greedy --bots bots.toml"));
    assert!(Output::of(&mut command).success().contains("is ok"));
}

#[test]
fn it_keeps_none_of_the_hosts_memory_files_or_environment() {
    let ballast = std::hint::black_box(vec![1_u8; 200 << 20]);
    let sandbox = classroom(&misfit("nothing", ""));
    let (_arena, [bot, warden]) = idle_bot(&sandbox);
    let read = |name: &str| read_to_string(format!("/proc/{warden}/{name}")).unwrap();
    wait_until("the warden's title", PATIENCE, || {
        read("cmdline").trim_end_matches('\0') == "cake-warden"
    });
    assert_eq!(read("environ").trim_end_matches('\0'), "");
    let kibibytes: usize = status(&warden, "RssAnon:").parse().unwrap();
    assert!(kibibytes << 10 < ballast.len() / 10, "{kibibytes} KiB");
    // Stdin, stderr and its signals.
    assert_eq!(read_dir(format!("/proc/{warden}/fd")).unwrap().count(), 3);
    assert_eq!(status(&bot, "SigBlk:"), "0".repeat(16));
}

#[test]
fn a_bot_is_stopped_though_a_fork_of_the_host_holds_its_stdin() {
    let sandbox = classroom(&misfit("nothing", ""));
    let (mut arena, pids) = idle_bot(&sandbox);
    let stdin = format!("/proc/{}/fd/0", pids[0]);
    let _copy = File::options().write(true).open(stdin).unwrap();
    arena.rest();
    assert!(!pids.iter().any(|pid| is_alive(pid)));
}
