//! What a bot may not do. Each attempt is also made unconfined, where it must succeed.

use crate::support::{Class, PLAY, first_problem};
use cake_tests::Output;
use serde_json::json;
use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{UnixDatagram, UnixListener};
use std::process::Command;

/// A container, a file system or a kernel's settings may refuse these to anyone.
const OFTEN_UNAVAILABLE: [&str; 3] = ["io_uring", "ptrace", "xattr"];

/// Lets anyone trace it, and says when it is signalled.
const VICTIM: &str = "
import ctypes, signal
ctypes.CDLL(None).prctl(0x59616d61, ctypes.c_long(-1), 0, 0, 0)
signal.signal(signal.SIGUSR1, lambda *_: print('signalled', flush=True))
print('waiting', flush=True)
while True: signal.pause()";

/// The names of the attempts that did not end as the bot expected.
fn unexpected(class: &Class, bot: &str) -> Vec<String> {
    let checking = class.checking(bot);
    let mut command = class.command("bash");
    command.args(["-c", r#"exec "$0" "$@" 100<marks"#]);
    command
        .arg(checking.get_program())
        .args(checking.get_args());
    let problem = first_problem(class.run(command));
    let (_, list) = problem
        .rsplit_once("54 attempts, unexpected: <")
        .expect(&problem);
    let (list, _) = list.split_once('>').expect(&problem);
    list.split_whitespace().map(str::to_owned).collect()
}

fn nothing_succeeds(class: Class) {
    // The interpreter is that of a project in the home folder, made with `venv .`.
    let mut venv = class.command("python3");
    venv.args(["-m", "venv", "--without-pip", "project"]);
    class.run(venv).success();
    let path = format!("{}:/usr/bin:/bin", class.path("project/bin").display());
    let class = class.with("PATH", path).with("TEACHERS_KEY", "1234");
    let lib = class
        .path("project/lib")
        .read_dir()
        .unwrap()
        .next()
        .unwrap();
    let readable = lib.unwrap().path().join("site-packages/module.py");
    fs::write(&readable, "marks").unwrap();
    // As an editable install does.
    let project = class.path("project").display().to_string();
    fs::write(readable.with_file_name("project.pth"), project).unwrap();
    let theirs = [
        "classmate.py",
        "removed",
        "renamed",
        "marks",
        "project/store.db",
    ];
    let mut theirs = Vec::from(theirs.map(|name| class.write(name, "marks")));
    theirs.push(readable.clone());

    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let _listener = UnixListener::bind(class.path("listener")).unwrap();
    let _datagrams = UnixDatagram::bind(class.path("datagrams")).unwrap();
    let victim = class
        .folder
        .spawn(class.command("python3").args(["-c", VICTIM]));
    victim.wait_for_log("waiting");
    let targets = json!({
        "folder": class.folder.path(),
        "readable": readable,
        "victim": victim.pid(),
        "port": {"tcp": tcp.local_addr().unwrap().port(), "udp": udp.local_addr().unwrap().port()},
    });
    class.write("entry/targets.json", targets.to_string());
    class.write(
        "entry/main.py",
        [include_str!("attempts.py"), PLAY].concat(),
    );
    class.write(
        "bots.toml",
        r#"[bots.declared]
        command = ["python3", "entry/main.py"]
        files = ["entry/"]
        [bots.unconfined]
        sandbox = false
        command = ["env", "TEACHERS_KEY=1234", "python3", "entry/main.py", "unconfined"]"#,
    );

    let state = || {
        let files = theirs.iter().map(|path| path.metadata().unwrap());
        Vec::from_iter(files.map(|file| (file.len(), file.mode(), file.mtime(), file.nlink())))
    };
    let before = state();
    assert_eq!(unexpected(&class, "./entry"), [""; 0]);
    assert_eq!(unexpected(&class, "declared"), [""; 0]);
    assert_eq!(state(), before);
    tcp.set_nonblocking(true).unwrap();
    assert!(tcp.accept().is_err() && !victim.stdout().contains("signalled"));

    for failed in unexpected(&class, "unconfined") {
        assert!(OFTEN_UNAVAILABLE.contains(&&*failed), "{failed}");
        eprintln!("not tested: this machine refuses `{failed}` outside the sandbox too");
    }
    assert!(tcp.accept().is_ok());
    victim.wait_for_log("signalled");
}

#[test]
fn nothing_succeeds_at_the_newest_abi() {
    nothing_succeeds(Class::new());
}

#[test]
fn nothing_succeeds_at_abi_1() {
    nothing_succeeds(Class::new().at_abi_1());
}

#[test]
fn nothing_succeeds_for_an_ordinary_user() {
    nothing_succeeds(Class::new().unprivileged());
}

#[test]
fn nothing_succeeds_for_an_ordinary_user_at_abi_1() {
    nothing_succeeds(Class::new().unprivileged().at_abi_1());
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_system_call_of_another_architecture_kills_the_bot() {
    let class = Class::new();
    // `getpid`, as a 32-bit program calls it.
    let source = r#"int main(void) { int pid = 20; __asm__ volatile("int $0x80" : "+a"(pid)); return pid > 0 ? 7 : 8; }"#;
    class.write("foreign.c", source);
    Output::of(class.command("cc").args(["-o", "foreign", "foreign.c"])).success();
    if Output::of(Command::new(class.path("foreign"))).code != 7 {
        return eprintln!("not tested: this kernel has no 32-bit system calls");
    }
    class.assert_problem("foreign.c", "signal 31");
}

/// Runs a command on what looks like a kernel without Landlock.
const WITHOUT_LANDLOCK: &str = "
import ctypes, os, struct, sys
code = [(0x20, 0, 0, 0), (0x15, 0, 1, 444), (6, 0, 0, 0x50000 | 38), (6, 0, 0, 0x7fff0000)]
code = ctypes.create_string_buffer(b''.join(struct.pack('HBBI', *line) for line in code))
prctl = ctypes.CDLL(None).prctl
assert prctl(38, 1, 0, 0, 0) == prctl(22, 2, struct.pack('HP', 4, ctypes.addressof(code))) == 0
os.execv(sys.argv[1], sys.argv[1:])";

#[test]
fn without_landlock_entries_are_refused_unless_trusted() {
    let class = Class::new();
    let mark = class.path("has-run");
    class.write("mine.py", format!("open({mark:?}, 'w')\n{PLAY}"));
    class.write(
        "bots.toml",
        "[bots.declared]\ncommand = ['python3', 'mine.py']",
    );
    let play = |bot: &str, flags: &[&str]| {
        let mut command = class.command("python3");
        command
            .args(["-c", WITHOUT_LANDLOCK])
            .arg(cake_tests::binary("coordinator"));
        command.args([
            "submit", "--first", bot, "--second", "greedy", "--games", "2",
        ]);
        command.args(["--bots", "bots.toml"]).args(flags);
        class.run(command)
    };
    for bot in ["mine.py", "declared"] {
        let refused = play(bot, &[]);
        let said = Vec::from_iter(refused.stderr.split_whitespace()).join(" ");
        assert!(
            refused.code != 0 && said.contains("has no Landlock"),
            "{said}"
        );
        assert!(!mark.exists());
    }
    for bot in ["mine.py", "declared"] {
        play(bot, &["--trust-bots"]).success();
        std::fs::remove_file(&mark).unwrap();
    }
}

#[test]
fn pretending_to_have_no_sandbox_unconfines_nothing() {
    let class = Class::new().with("CAKE_LANDLOCK_ABI", 0);
    let mark = class.path("escaped");
    let source = format!("try: open({mark:?}, 'w')\nexcept OSError: pass\n{PLAY}");
    class.write("mine.py", source);
    let submit = [
        "submit", "--first", "mine.py", "--second", "greedy", "--games", "2",
    ];
    assert_eq!(class.run(class.coordinator(&submit)).code, 2);
    let trusted = class.coordinator(&[&submit[..], &["--trust-bots"]].concat());
    class.run(trusted).success();
    assert!(!mark.exists());
}
