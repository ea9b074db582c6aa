//! Threads, scratch space and memory.

use crate::support::{Class, PLAY};

/// A bot that runs `code` as it starts, and then waits to be measured.
fn passes_limit(code: &str, expected: &str) {
    let class = Class::new().unprivileged();
    let source = format!("import ctypes, os, threading, time\n{code}\ntime.sleep(5)\n{PLAY}");
    class.write("hog.py", source);
    class.assert_problem("hog.py", expected);
    assert_eq!(class.temporary_folders(), 0);
}

#[test]
fn a_bot_may_use_nearly_all_that_it_is_allowed() {
    let class = Class::new();
    let code = "
import threading, time
for _ in range(63): threading.Thread(target=time.sleep, args=[99], daemon=True).start()
for name in range(995): open(str(name), 'w').write('x' * 32_000)
time.sleep(0.2)";
    class.write("thrifty.py", [code, PLAY].concat());
    class.assert_plays("thrifty.py");
}

#[test]
fn threads_are_limited() {
    passes_limit(
        "for _ in range(64): threading.Thread(target=time.sleep, args=[99], daemon=True).start()",
        "more than 64 threads",
    );
}

#[test]
fn a_bot_cannot_hide_by_ending_its_main_thread() {
    passes_limit(
        "threading.Thread(target=time.sleep, args=[99]).start(); ctypes.CDLL(None).pthread_exit(0)",
        "ended its main thread",
    );
}

#[test]
fn scratch_space_is_limited() {
    let too_much = "more than 32 MiB to its scratch space";
    let three_files =
        "for name in 'abc':\n    file = open(name, 'wb+', 0); file.write(bytes(12 << 20))";
    passes_limit(three_files, too_much);
    let open = format!("kept = []\n{three_files}; os.remove(name); kept.append(file)");
    passes_limit(&open, too_much);
    let map = "ctypes.CDLL(None).mmap(None, 1, 1, 2, file.fileno(), ctypes.c_long(0))";
    passes_limit(
        &format!("{three_files}; os.remove(name); {map}; file.close()"),
        too_much,
    );
    passes_limit("open('a', 'wb').write(bytes(17 << 20))", "File too large");
}

#[test]
fn the_number_and_depth_of_files_are_limited() {
    passes_limit(
        "for name in range(1001): open(str(name), 'w')",
        "more than 1,000 files",
    );
    passes_limit(
        "for _ in range(900): os.mkdir('d' * 99); os.chdir('d' * 99)",
        "too deeply",
    );
}

#[test]
fn a_huge_allocation_fails_at_once() {
    passes_limit("bytes(3 << 30)", "MemoryError");
}
