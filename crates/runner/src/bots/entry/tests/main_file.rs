//! Which file plays, and which others are compiled with it.

use super::*;
use crate::bots::starters;
use Style::{Function, Program};
use cake_proto::Language;

const NODE: &str =
    "console.log(`ready`); require('readline').createInterface({input: process.stdin})";
const C_CHOOSE: &str = "#include \"cake.h\"\nint choose(const Turn *turn) { return 0; }\n";
const JAVA_CHOOSE: &str = "class Any { static int choose(Turn turn) { return 0; } }\n";
const RUST_CHOOSE: &str = "pub fn choose(turn: &cake::Turn<'_>) -> usize { 0 }\n";

#[track_caller]
fn assert_plays(files: Listing, main: &str, style: Style) {
    let found = read(files).map(|bundle| (bundle.main().to_owned(), bundle.style()));
    assert_eq!(found, Ok((main.to_owned(), style)), "{files:?}");
}

#[test]
fn one_file_is_a_function_or_a_program() {
    let documented =
        format!("\"\"\"No \"ready\",\n'ready' or sys.stdin.\"\"\"\n# 'ready' input()\n{CHOOSE}");
    for (name, code, style) in [
        ("x.py", CHOOSE, Function),
        ("x.py", &documented, Function),
        ("x.py", "if True:\n  def choose(turn): pass", Function),
        ("x.py", "print(GREETING)\nwhile input(): pass", Program),
        ("x.js", NODE, Program),
        ("x.mjs", "export const choose = t => 0", Function),
        ("x.c", C_CHOOSE, Function),
        ("x.cpp", "auto choose(const Turn &t) -> int {}", Function),
        ("x.c", C_MAIN, Program),
        ("x.java", JAVA_CHOOSE, Function),
        ("x.rs", RUST_CHOOSE, Function),
        ("x.rs", "fn main() {}", Program),
    ] {
        assert_plays(&[(name, code)], name, style);
    }
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/bots");
    for (name, style) in [("minimax.py", Program), ("choose.py", Function)] {
        assert_eq!(Bundle::read(&examples.join(name)).unwrap().style(), style);
    }
}

#[test]
fn a_file_with_choose_and_a_main_is_a_program_only_if_it_says_ready() {
    for (name, template) in [
        (
            "x.py",
            format!("{CHOOSE}print('TEXT')\nwhile input(): pass"),
        ),
        (
            "x.js",
            "function choose() {} log('TEXT', process.stdin)".into(),
        ),
        (
            "x.c",
            format!("{C_CHOOSE}int main() {{ printf(\"TEXT\\n\"); }}"),
        ),
        (
            "x.rs",
            format!("{RUST_CHOOSE}fn main() {{ println!(\"TEXT\"); }}"),
        ),
        (
            "x.java",
            format!("{JAVA_CHOOSE}class B {{ void main() {{ f(\"TEXT%n\"); }} }}"),
        ),
    ] {
        for (text, style) in [
            ("Ready", Program),
            ("ready batch", Program),
            ("Ready? ", Function),
        ] {
            assert_plays(&[(name, &template.replace("TEXT", text))], name, style);
        }
    }
    let both = format!("{C_CHOOSE}int main() {{ puts(HELLO); }}");
    assert_plays(
        &[("io.h", "#define HELLO \"ready\""), ("x.c", &both)],
        "x.c",
        Program,
    );
}

#[test]
fn the_only_candidate_plays() {
    let referee = "p = Popen(stdin=PIPE)\nassert p.stdout.readline() == 'ready'\np.stdin.write(x)";
    for (name, code) in [
        ("main.py", "def main(): pass"),
        ("referee.py", referee),
        ("test_x.py", CHOOSE),
        ("tests/main.py", LOOP),
        ("main.py", "from x import choose"),
    ] {
        assert_plays(&[(name, code), ("x.py", CHOOSE)], "x.py", Function);
    }
    let guarded = "def run():\n  print('ready')\n  input()\nif __name__ == '__main__': run()";
    assert_plays(
        &[("demo.py", "import x"), ("x.py", guarded)],
        "x.py",
        Program,
    );
    assert_plays(&[("gen.py", "print(1)"), ("x.c", C_MAIN)], "x.c", Program);
    assert_plays(
        &[("a.cc", "/* int main() */"), ("x.CPP", C_MAIN)],
        "x.cpp",
        Program,
    );
    let others = "int choose(const Turn &);\nstruct S { int choose(const Turn &t) {} };\n\
        int S::choose(const Turn &t) {}\nint choose(int n, int k) {}";
    assert_plays(&[("a.cpp", others), ("x.cpp", C_CHOOSE)], "x.cpp", Function);
    let method = "class A { int choose(Turn turn) { return 0; } }";
    assert_plays(
        &[("A.java", method), ("x.java", JAVA_CHOOSE)],
        "x.java",
        Function,
    );
    let method = "impl A { fn choose(&self, turn: &Turn) -> usize { 0 } }";
    assert_plays(&[("a.rs", method), ("x.rs", RUST_CHOOSE)], "x.rs", Function);
}

#[test]
fn among_several_candidates_only_the_names_mine_main_and_bot_decide() {
    let mut files = vec![
        ("Mine.py", CHOOSE),
        ("main.py", CHOOSE),
        ("a/bot.py", CHOOSE),
    ];
    files.extend([("ada.py", CHOOSE), ("old/x.py", CHOOSE)]);
    for _ in 0..3 {
        assert_plays(&files, files[0].0, Function);
        files.remove(0);
    }
    assert_refused(read(&files), "any of `ada.py`, `old/x.py` could be the bot");
    let twice = [("main.py", CHOOSE), ("mine.c", C_MAIN), ("mine.py", CHOOSE)];
    assert_refused(read(&twice), "let only the right one have the name `mine`");

    let renaming = ("mine.py", "from best import move as choose");
    assert_plays(
        &[("best.py", "def move(turn): pass"), renaming],
        "mine.py",
        Function,
    );
    assert_plays(&[("play.py", "input()"), renaming], "mine.py", Function);
    let pointing = [
        ("main.py", "from b import choose"),
        ("a.py", CHOOSE),
        ("b.py", CHOOSE),
    ];
    assert_plays(&pointing, "main.py", Function);
    assert_plays(
        &[("p/__init__.py", LOOP), ("main.py", "from p import run")],
        "main.py",
        Program,
    );
    assert_plays(
        &[("a.js", NODE), ("main.js", "require('./a.js')")],
        "main.js",
        Program,
    );
}

#[test]
fn no_other_file_plays_in_place_of_the_one_that_is_meant() {
    let renaming = ("mine.py", "from best import move as choose");
    assert_plays(&[renaming, ("opponent.py", CHOOSE)], "mine.py", Function);
    let mistyped = ("mine.py", "def Choose(turn): pass");
    assert_refused(
        read(&[mistyped, ("old.py", CHOOSE)]),
        "`mine.py` neither defines",
    );
    let with_helper = format!("import mine\n{CHOOSE}");
    assert_plays(&[mistyped, ("x.py", &with_helper)], "x.py", Function);
    assert_plays(
        &[("main.py", "import x\ninput()"), ("x.py", CHOOSE)],
        "x.py",
        Function,
    );
}

#[test]
fn a_choose_that_a_whole_program_calls_is_a_part_of_it() {
    let python = format!("import mine\n{LOOP}mine.choose(cake, legal)");
    assert_plays(
        &[("mine.py", CHOOSE), ("run.py", &python)],
        "run.py",
        Program,
    );
    let c = "int main() { puts(\"ready\"); choose(&turn); }";
    let bundle = read(&[("mine.c", C_CHOOSE), ("run.c", c)]).unwrap();
    assert_eq!(bundle.main(), "run.c");
    assert_eq!(bundle.sources(), ["mine.c", "run.c"]);
}

#[test]
fn an_unchanged_starter_plays_only_by_itself() {
    for &language in Language::ALL {
        let starter = starters::of(language);
        let saved_again = starter.text.replace("    ", "\t").replace('\n', "\r\n");
        let starter = (starter.file_name, saved_again.as_str());
        assert_eq!(
            read(&[starter, ("Turn.java", "class Turn {}")])
                .unwrap()
                .main(),
            starter.0
        );
        assert_plays(&[starter, ("x.py", CHOOSE)], "x.py", Function);
        assert_refused(
            read(&[starter, ("x.py", "def pick(turn): pass")]),
            "passed over",
        );
        assert_eq!(
            read(&[starter, ("x.c", C_MAIN)]).unwrap().sources(),
            ["x.c"]
        );
    }
}

#[test]
fn a_java_file_is_chosen_by_its_own_name_and_then_named_after_its_public_class() {
    assert_plays(&[("O'Brien (2).java", JAVA)], "Bot.java", Program);
    let class = |name: &str| JAVA.replace("public class Bot", name);
    let demo = class("class Demo");
    assert_plays(
        &[("Demo.java", &demo), ("main.java", &class("class Mine"))],
        "main.java",
        Program,
    );
    let newer = class("public class Solver");
    let older = format!("{newer}// old");
    let bundle = read(&[
        ("Demo.java", &demo),
        ("Solver.java", &older),
        ("main.java", &newer),
    ])
    .unwrap();
    assert_eq!(bundle.main(), "Solver.java");
    assert_eq!(
        bundle.files().last(),
        Some(("Solver.java", newer.as_bytes()))
    );
}

#[test]
fn only_the_bot_s_own_sources_are_compiled() {
    let c = read(&[
        ("bot.cpp", "#include \"lib/table.cpp\"\nint main() {}"),
        ("lib/table.cpp", ""),
        ("other.cpp", "#include \"util.c\"\nint main() {}"),
        ("test_util.cpp", ""),
        ("util.c", ""),
        ("util.h", ""),
    ]);
    assert_eq!(c.unwrap().sources(), ["bot.cpp", "util.c"]);
    let function = read(&[
        ("mine.c", C_CHOOSE),
        ("old.c", C_CHOOSE),
        ("try.c", C_MAIN),
        ("util.c", ""),
    ]);
    assert_eq!(function.unwrap().sources(), ["mine.c", "util.c"]);
    let java = read(&[
        ("Bot (1).java", JAVA),
        ("Bot.java", JAVA),
        (
            "BotTest.java",
            "import org.junit.*; public class BotTest {}",
        ),
        ("cake-1.java", "public final class Cake {}"),
    ]);
    assert_eq!(java.unwrap().sources(), ["Bot.java", "Cake.java"]);
    let copies = read(&[("mine.java", JAVA_CHOOSE), ("old.java", JAVA_CHOOSE)]);
    assert_eq!(copies.unwrap().sources(), ["mine.java"]);
    let cargo = read(&[
        ("src/main.rs", "mod table; fn main() {}"),
        ("src/table.rs", ""),
        ("target/CACHEDIR.TAG", ""),
        ("target/debug/build/main.rs", "fn main() {}"),
    ]);
    assert_eq!(cargo.unwrap().sources(), ["main.rs"]);
}

#[test]
fn a_package_that_imports_itself_by_name_keeps_its_folder() {
    let with_import = |line: &str| {
        let bot = format!("{line}\n{CHOOSE}");
        read(&[
            ("hw/pkg/__init__.py", ""),
            ("hw/pkg/bot.py", &bot),
            ("hw/pkg/util.py", ""),
        ])
        .unwrap()
    };
    assert_eq!(
        with_import("from pkg.util import pick").main(),
        "pkg/bot.py"
    );
    assert_eq!(with_import("from .util import pick").main(), "bot.py");
}

#[test]
fn the_imports_of_python_files_are_listed() {
    let code = "import a.b as c, d\nfrom e.f import g, h\nfrom . import i\nfrom .j import k\n\
        try: import l\nexcept E: raise F from m\nimportlib.import_module('n.o')\n# import p\n";
    let bundle = read(&[("x.py", &format!("{code}{CHOOSE}"))]).unwrap();
    assert_eq!(Vec::from_iter(bundle.imports()), ["a", "d", "e", "l", "n"]);
}
