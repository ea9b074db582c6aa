//! Each language builds and plays in the sandbox.

mod functions;

use crate::support::{Class, PLAY};
use cake_tests::{Output, tool};
use std::fs;
use std::os::unix::fs::PermissionsExt;

const C: &str = r#"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "lib/first.h"
int main(int count, char **words) {
    static char line[1 << 16];
    if (cbrt(count) != 1 || !fopen("data.txt", "r") || !fopen("log.txt", "a")) return 3;
    puts("ready");
    for (fflush(stdout); fgets(line, sizeof line, stdin); fflush(stdout)) printf("%d\n", first(line));
}"#;
const FIRST: &str = r#"
#include <stdlib.h>
#include <string.h>
int first(const char *line) { return atoi(strstr(line, "\"legal\":[") + 9); }"#;

const CPP: &str = r#"
#include <iostream>
#include <string>
#include <thread>
int main() {
    std::jthread([] { std::cout << "ready" << std::endl; }).join();
    for (std::string line; std::getline(std::cin, line);)
        std::cout << std::stoi(line.substr(line.find("\"legal\":[") + 9)) << std::endl;
}"#;

/// It makes 4 MB of garbage a move, which a JVM left to itself would let pile up.
const JAVA: &str = r#"
package school.cake;
import java.nio.file.*;
public class Bot {
    static Object[] recent = new Object[64];
    public static void main(String[] args) throws Exception {
        if (!Files.readString(Path.of("data.txt")).equals("Zoë")) System.exit(3);
        Files.writeString(Files.createTempFile("log", null), "" + Math.random());
        var in = new java.util.Scanner(System.in);
        System.out.println("ready");
        while (in.hasNextLine()) {
            for (int i = 0; i < 500; i++) recent[i & 63] = new long[1024];
            System.out.println(Helper.first(in.nextLine()));
        }
    }
}"#;
const JAVA_HELPER: &str = r#"
package school.cake;
class Helper {
    static String first(String line) { return line.split("\"legal\":\\[")[1].split("[,\\]]")[0]; }
}"#;

const JAVASCRIPT: &str = r#"
console.log("ready");
require("readline").createInterface({ input: process.stdin })
  .on("line", (line) => console.log(JSON.parse(line).legal[0]));"#;

const RUST: &str = r#"
mod first;
fn main() {
    assert_eq!(std::fs::read_to_string("data.txt").unwrap(), "Zoë");
    println!("ready");
    for line in std::io::stdin().lines() {
        println!("{}", first::first(&line.unwrap()));
    }
}"#;
const RUST_HELPER: &str = r#"
pub fn first(line: &str) -> &str {
    line.split_once("\"legal\":[").unwrap().1.split([',', ']']).next().unwrap()
}"#;

/// Under the newest rules and under the oldest, the latter as an ordinary user.
fn plays(files: &[(&str, &str)]) {
    for class in [Class::new(), Class::new().at_abi_1().unprivileged()] {
        class.write("entry/data.txt", "Zoë");
        for (name, contents) in files {
            class.write(&format!("entry/{name}"), contents);
        }
        class.assert_plays("./entry");
    }
}

#[test]
fn c_plays() {
    let header = "int first(const char *);";
    plays(&[
        ("-main.c", C),
        ("lib/first.h", header),
        ("lib/first.c", FIRST),
    ]);
}

#[test]
fn cpp_plays() {
    plays(&[("bot.cpp", CPP)]);
}

/// An ordinary user may be unable to reach the `rustc` that runs these tests.
#[test]
fn rust_plays_and_no_file_in_the_current_folder_chooses_its_compiler() {
    for class in [Class::new(), Class::new().at_abi_1()] {
        class.write("entry/data.txt", "Zoë");
        class.write("entry/main.rs", RUST);
        class.write("entry/first.rs", RUST_HELPER);
        let other = class.path("other");
        class.write("rust-toolchain.toml", format!("toolchain.path = {other:?}"));
        let mut command = class.checking("./entry");
        command.env_remove("RUSTUP_TOOLCHAIN");
        assert_eq!(class.run(command).json()["ok"], true);
    }
}

#[test]
fn headers_are_found_in_any_folder_and_hide_none_of_the_systems() {
    let source = C.replace("lib/first.h", "string.h");
    plays(&[
        ("src/main.c", &source),
        ("include/string.h", "int first(const char *);"),
        ("src/first.c", FIRST),
    ]);
}

/// GCC 14 and 15 refuse these habits by default, or give them another meaning.
#[test]
fn c_of_an_old_textbook_plays_with_gcc_and_with_clang() {
    let source = r#"
        #include "cake.h"
        typedef enum { false, true } bool;
        int left();
        static count;
        int choose(const Turn *turn) {
            union { char small; long large; } both = {0};
            char *address = turn->seed;
            long *ends = turn->legal;
            count += toupper('a');
            return both.large + left(ends);
        }
        left(ends) int *ends; { if (!ends) return; return ends[0]; }"#;
    for class in [Class::new(), with_only("clang")] {
        class.write("old.c", source);
        class.assert_plays("old.c");
    }
}

#[test]
fn java_has_a_deep_stack_and_room_for_many_threads() {
    let source = "class Deep {
        static int depth(int left) { return left == 0 ? 0 : depth(left - 1) + 1; }
        static {
            depth(300_000);
            for (int count = 0; count < 40; count++) {
                new Thread(java.util.concurrent.locks.LockSupport::park).start();
            }
        }
        static int choose(Turn turn) { return turn.legal[0]; }
    }";
    let class = Class::new();
    class.write("Deep.java", source);
    class.assert_plays("Deep.java");
}

#[test]
fn java_that_fails_to_start_shows_its_exception() {
    let class = Class::new();
    let program = r#"class Opener { public static void main(String[] words) throws Exception {
        new java.io.FileReader("weights.txt");
    } }"#;
    let function = r#"class Parser {
        static int left = Integer.parseInt("left");
        static int choose(Turn turn) { return turn.legal[left]; }
    }"#;
    for (file, source, expected) in [
        ("Opener.java", program, "FileNotFoundException: weights.txt"),
        ("Parser.java", function, "NumberFormatException"),
    ] {
        class.write(file, source);
        class.assert_problem(file, expected);
    }
}

#[test]
fn a_missing_package_is_named_and_is_no_verdict() {
    let class = Class::new();
    let javascript = "require('absent/part');\nfunction choose(turn) {}";
    let java = "import absent.Part;\nclass Bot { static int choose(Turn turn) { return 0; } }";
    let rust = "use absent::Part;\npub fn choose(turn: &cake::Turn) -> usize { 0 }";
    let c = "#include <absent.h>\nint choose(const Turn *turn) { return 0; }";
    for (file, source, name) in [
        ("bot.py", "import absent\ndef choose(turn): pass", "absent"),
        ("bot.js", javascript, "absent"),
        ("Bot.java", java, "absent"),
        ("bot.rs", rust, "absent"),
        ("bot.c", c, "absent.h"),
    ] {
        class.write(file, source);
        let output = class.run(class.coordinator(&["duel", file, "greedy"]));
        let said = Vec::from_iter(output.stderr.split_whitespace()).join(" ");
        let expected = format!("needs the package `{name}`");
        assert!(output.code != 0 && said.contains(&expected), "{output:?}");
    }
}

/// Its `PATH` has no other compiler.
fn with_only(compiler: &str) -> Class {
    let class = Class::new();
    let question = format!("command -v {compiler}");
    let program = Output::of(class.command("sh").args(["-c", &question])).success();
    let bin = class.path("bin");
    fs::create_dir(&bin).unwrap();
    std::os::unix::fs::symlink(program.trim(), bin.join(compiler)).unwrap();
    class.with("PATH", bin.display())
}

#[test]
fn clang_serves_where_it_is_the_only_compiler() {
    let class = with_only("clang++");
    class.write("bot.cpp", CPP);
    class.assert_plays("bot.cpp");
    class.write("probe.cpp", include_str!("probes/probe.cpp"));
    class.assert_plays("probe.cpp");
}

#[test]
fn java_plays_from_a_package_and_keeps_within_its_memory() {
    plays(&[("src/Bot.java", JAVA), ("src/Helper.java", JAVA_HELPER)]);
}

#[test]
fn javascript_plays_as_a_program_and_as_a_function_of_either_kind_of_module() {
    plays(&[("bot.js", JAVASCRIPT)]);
    let importing = JAVASCRIPT.replace(
        r#"require("readline")"#,
        "import readline from 'readline';\nreadline",
    );
    plays(&[("bot.js", &importing)]);
    let common =
        "const { first } = require('./helper');\nfunction choose(turn) { return first(turn); }";
    let helper =
        "require('fs').appendFileSync('log.txt', 'x'); exports.first = (turn) => turn.legal[0];";
    plays(&[("bot.js", common), ("helper.js", helper)]);
    let module = "import { first } from './helper.js';\nexport function choose(turn) { return first(turn); }";
    plays(&[
        ("bot.js", module),
        ("helper.js", "export const first = (turn) => turn.legal[0];"),
    ]);
}

#[test]
fn python_has_threads_asyncio_and_repeatable_hashes() {
    let source = "
import asyncio, concurrent.futures, random, sys, uuid
assert not sys.flags.hash_randomization and open('data.txt').read() == 'Zoë'
asyncio.run(asyncio.sleep(0))
pool = concurrent.futures.ThreadPoolExecutor(4)
def choose(turn):
    return pool.submit(random.choice, turn.legal).result()";
    plays(&[("bot.py", source)]);
}

#[test]
fn python_has_the_numpy_of_its_virtual_environment() {
    let source = "
import numpy as np
np.linalg.inv(np.random.default_rng().random((200, 200)))
def choose(turn):
    return turn.legal[np.array(turn.cake)[turn.legal].argmax()]";
    for class in [Class::new(), Class::new().at_abi_1()] {
        class.write("bot.py", source);
        class
            .with("PATH", tool("venv/bin").display())
            .assert_plays("bot.py");
    }
}

#[test]
fn a_missing_toolchain_is_named() {
    let class = Class::new().with("PATH", "/nonexistent");
    for (file, source, expected) in [
        (
            "bot.py",
            PLAY,
            "needs Python 3, but there is no `python3` on PATH",
        ),
        (
            "bot.js",
            JAVASCRIPT,
            "needs Node.js, but there is no `node` on PATH",
        ),
        (
            "Bot.java",
            JAVA,
            "needs a JDK, but there is no `javac` on PATH",
        ),
        (
            "bot.c",
            C,
            "needs a C compiler, but there is no `cc` on PATH",
        ),
        (
            "bot.cpp",
            CPP,
            "needs a C++ compiler, but there is no `c++` on PATH",
        ),
        (
            "bot.rs",
            RUST,
            "needs a Rust compiler, but there is no `rustc` on PATH",
        ),
    ] {
        class.write(file, source);
        let output = class.run(class.coordinator(&["duel", file, "greedy"]));
        let said = Vec::from_iter(output.stderr.split_whitespace()).join(" ");
        assert!(output.code == 2 && said.contains(expected), "{output:?}");
    }
}

#[test]
fn a_shim_is_asked_once_and_imports_no_hand_in() {
    let class = Class::new();
    let script = "#!/bin/sh\necho >>\"$HOME/calls\"\nPATH=${PATH#*:} exec python3 \"$@\"\n";
    let shim = class.write("shims/python3", script);
    fs::set_permissions(shim, fs::Permissions::from_mode(0o755)).unwrap();
    class.write("json.py", "open('imported', 'w')");
    class.write("a.py", PLAY);
    class.write("b.py", [PLAY, "#"].concat());
    let path = format!("{}:/usr/bin:/bin", class.path("shims").display());
    let class = class.with("PATH", path);
    class
        .run(class.coordinator(&["submit", "--strategies", "a.py,b.py", "--games", "4"]))
        .success();
    assert_eq!(class.folder.read("calls"), "\n");
    assert!(!class.path("imported").exists());
}

#[test]
fn a_bots_file_may_confine_a_program_or_a_script_of_its_own() {
    let class = Class::new();
    class.write("bot.cpp", CPP);
    Output::of(
        class
            .command("c++")
            .args(["-std=c++20", "-pthread", "-o", "program", "bot.cpp"]),
    )
    .success();
    let script = class.write("script", format!("#!/usr/bin/env python3\r\n{PLAY}"));
    fs::set_permissions(script, fs::Permissions::from_mode(0o755)).unwrap();
    let declare = |name| format!("[bots.own-{name}]\ncommand = ['./{name}']\nsandbox = true\n");
    class.write("bots.toml", ["program", "script"].map(declare).concat());
    class.assert_plays("own-program");
    class.assert_plays("own-script");
}
