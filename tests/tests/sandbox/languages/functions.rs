//! A `choose` function is enough in C, C++, Java, JavaScript and Rust.

use crate::support::Class;
use serde_json::Value;

/// The cells of `submit`, for these bots as the first player.
fn cells(class: &Class, bots: &[&str], flags: &str) -> Vec<Value> {
    let bots = bots.join(",");
    let mut words = vec![
        "submit",
        "--format=json",
        "--cost-games=0",
        "--first",
        &bots,
    ];
    words.extend(flags.split(' '));
    let report = class.run(class.coordinator(&words)).json();
    report["cells"].as_array().unwrap().clone()
}

/// For each bot, the digests of its cells. None may have a forfeit.
fn digests(class: &Class, bots: &[&str], flags: &str) -> Vec<Vec<String>> {
    let mut by_bot: Vec<(Value, Vec<String>)> = Vec::new();
    for cell in cells(class, bots, flags) {
        for seat in cell["seats"].as_array().unwrap() {
            assert_eq!(seat["forfeits"], 0, "{seat}");
        }
        let digest = cell["digest"].to_string();
        match by_bot.iter_mut().find(|(bot, _)| *bot == cell["first"]) {
            Some((_, digests)) => digests.push(digest),
            None => by_bot.push((cell["first"].clone(), vec![digest])),
        }
    }
    assert_eq!(by_bot.len(), bots.len());
    by_bot.into_iter().map(|(_, digests)| digests).collect()
}

/// Adds the constant of the file's language.
fn interleaved(file: &str, source: &str) -> String {
    match file.rsplit('.').next().unwrap() {
        "java" => format!("{source}\nclass Flags {{ static boolean INTERLEAVE_GAMES = true; }}"),
        "js" => format!("{source}\nconst INTERLEAVE_GAMES = true;"),
        "rs" => format!("{source}\nconst INTERLEAVE_GAMES: bool = true;"),
        _ => format!("{source}\n#define INTERLEAVE_GAMES 1\n"),
    }
}

fn gets_the_turns_of_python(file: &str, source: &str) {
    let class = Class::new();
    let many = format!("many-{file}");
    class.write("twin.py", include_str!("probes/probe.py"));
    class.write(file, source);
    class.write(&many, interleaved(file, source));
    let bots = ["twin.py", file, &many].map(|bot| format!("{bot}:depth=3:edge=-1.25"));
    let bots = bots.each_ref().map(String::as_str);
    // The largest cakes make a request that is longer than one read.
    let cakes = "--slices 1,2,9,100 --shape ring,row --games 110 --batch-games 110";
    let values = "--values uniform:-100000000000..100000000000";
    let longest = format!("AABBB{}", "B".repeat(58) + "A");
    let by_other_rules = format!(
        "--slices 2,9,70 --games 30 --turns ABBA,{longest} --goal least --head-start=-7,fair"
    );
    for settings in [cakes, &by_other_rules] {
        let played = digests(
            &class,
            &bots,
            &format!("--second random {settings} {values}"),
        );
        assert_eq!(played[1], played[0]);
        assert_eq!(played[2], played[0]);
    }
}

#[test]
fn javascript_gets_all_of_a_turn() {
    gets_the_turns_of_python("probe.js", include_str!("probes/probe.js"));
}

#[test]
fn c_gets_all_of_a_turn() {
    gets_the_turns_of_python("probe.c", include_str!("probes/probe.c"));
}

#[test]
fn cpp_gets_all_of_a_turn() {
    gets_the_turns_of_python("probe.cpp", include_str!("probes/probe.cpp"));
}

#[test]
fn java_gets_all_of_a_turn() {
    gets_the_turns_of_python("Probe.java", include_str!("probes/Probe.java"));
}

#[test]
fn rust_gets_all_of_a_turn() {
    gets_the_turns_of_python("probe.rs", include_str!("probes/probe.rs"));
}

#[test]
fn games_interleave_only_if_the_bot_asks_for_it() {
    // Each takes the left end, until a game goes on after a turn of another.
    let c = "#include \"cake.h\"
        int choose(const Turn *turn) {
            static long long last;
            int has_changed = turn->move_count > 0 && turn->game != last;
            last = turn->game;
            return turn->legal[has_changed];
        }\n";
    let cpp =
        (c.replace("*turn", "&turn").replace("->", ".")).replace("move_count", "moves.size()");
    let java = "class Bot { static long last; static int choose(Turn turn) {
            boolean hasChanged = turn.moves.length > 0 && turn.game != last;
            last = turn.game;
            return turn.legal[hasChanged ? 1 : 0];
        } }\n";
    let rust = "use std::sync::atomic::{AtomicU64, Ordering};
        static LAST: AtomicU64 = AtomicU64::new(0);
        pub fn choose(turn: &cake::Turn) -> usize {
            let is_other = LAST.swap(turn.game, Ordering::Relaxed) != turn.game;
            turn.legal[usize::from(is_other && !turn.moves.is_empty())]
        }\n";
    let bots = [
        ("a.c", c.to_owned(), false),
        ("b.c", format!("// #define INTERLEAVE_GAMES 1\n{c}"), false),
        ("c.c", format!("#define INTERLEAVE_GAMES 0\n{c}"), false),
        ("d.c", format!("#define INTERLEAVE_GAMES\n{c}"), true),
        ("e.c", format!("{c}#define INTERLEAVE_GAMES true\n"), true),
        (
            "f.c",
            format!("{c}static const int INTERLEAVE_GAMES = 1;"),
            true,
        ),
        ("g.cpp", cpp.clone(), false),
        (
            "h.cpp",
            format!("{cpp}constexpr bool INTERLEAVE_GAMES = true;"),
            true,
        ),
        ("i.java", java.to_owned(), false),
        ("j.java", interleaved("j.java", java), true),
        ("k.rs", rust.to_owned(), false),
        ("l.rs", interleaved("l.rs", rust), true),
    ];
    let class = Class::new();
    for (file, source, _) in &bots {
        class.write(file, source);
    }
    let files = bots.each_ref().map(|bot| bot.0);
    let flags = "--second greedy --slices 8 --games 200 --batch-games 200";
    let played = digests(&class, &files, flags);
    for ((file, _, interleaves), digests) in bots.iter().zip(&played) {
        assert_eq!(*digests != played[0], *interleaves, "{file}");
    }
}

#[test]
fn the_default_generators_depend_on_the_seed_alone() {
    let c = |draw: &str| {
        format!(
            "#include <stdlib.h>\n#include \"cake.h\"
            int choose(const Turn *turn) {{ return turn->legal[{draw}]; }}"
        )
    };
    let java = |body: &str| {
        format!("import java.util.*; class Bot {{ static int choose(Turn turn) {{ {body} }} }}")
    };
    let cpp = c("std::rand() % 2").replace("*turn", "&turn");
    let shuffle = "List<Integer> both = Arrays.asList(turn.legal[0], turn.legal[1]);
        Collections.shuffle(both);
        return both.get(0);";
    let class = Class::new();
    let mut files = Vec::new();
    for (file, source) in [
        ("a.c", c("rand() % 2")),
        ("b.c", c("random() % 2")),
        ("c.c", c("drand48() < 0.5")),
        (
            "d.cpp",
            cpp.replace("->", ".").replace("stdlib.h", "cstdlib"),
        ),
        (
            "e.java",
            java("return turn.legal[Math.random() < 0.5 ? 0 : 1];"),
        ),
        ("f.java", java(shuffle)),
    ] {
        let many = format!("many-{file}");
        class.write(file, &source);
        class.write(&many, interleaved(file, &source));
        files.extend([file.to_owned(), many]);
    }
    // All games have this cake. The bot wins those in which it begins with the right end.
    class.write("cakes.txt", "1 2 4 8 16 32 64 128\n".repeat(60));
    let files: Vec<&str> = files.iter().map(String::as_str).collect();
    let flags = "--second greedy --cakes cakes.txt --shape row --threads 2 --batch-games 25";
    let cells = cells(&class, &files, flags);
    assert_eq!(cells.len(), files.len());
    for pair in cells.chunks(2) {
        let bot = &pair[0]["first"];
        assert_eq!(pair[0]["digest"], pair[1]["digest"], "{bot}");
        let wins = pair[0]["wins"].as_u64().unwrap();
        assert!((15..=45).contains(&wins), "{bot} won {wins} games");
    }
}

#[test]
fn an_exception_forfeits_one_game_and_shows_its_message() {
    let class = Class::new();
    let mut files = Vec::new();
    for (file, source) in [
        (
            "a.cpp",
            r#"#include <stdexcept>
            #include "cake.h"
            int choose(const Turn &turn) {
                if (turn.game == 7) throw std::runtime_error("no \"move\"\n");
                return turn.legal[0];
            }"#,
        ),
        (
            "b.java",
            r#"class Bot { static int choose(Turn turn) {
                if (turn.game == 7) throw new IllegalStateException("no \"move\"\n");
                return turn.legal[0];
            } }"#,
        ),
        (
            "c.rs",
            r#"pub fn choose(turn: &cake::Turn) -> usize {
                assert!(turn.game != 7, "no \"move\"\n");
                turn.legal[0]
            }"#,
        ),
    ] {
        let many = format!("many-{file}");
        class.write(file, source);
        class.write(&many, interleaved(file, source));
        files.extend([file.to_owned(), many]);
    }
    let files: Vec<&str> = files.iter().map(String::as_str).collect();
    let cells = cells(
        &class,
        &files,
        "--second greedy --games 30 --batch-games 30",
    );
    assert_eq!(cells.len(), 6);
    for cell in cells {
        let seat = &cell["seats"][0];
        let forfeit = &seat["first_forfeit"];
        let detail = forfeit["detail"].as_str().unwrap();
        assert!(seat["forfeits"] == 1 && forfeit["game"] == 7, "{seat}");
        assert!(detail.contains("no \"move\""), "{detail}");
    }
}

/// `new-bot` writes the files `bot` and `support`. The bot `needy` uses `addition`, which goes at
/// the end of the second file, or of its class.
fn plays_with_any_copy(language: &str, [bot, support]: [&str; 2], addition: &str, needy: &str) {
    let class = Class::new();
    for folder in ["damaged", "extended"] {
        let words = ["new-bot", "--language", language, folder];
        class.run(class.coordinator(&words)).success();
    }
    class.write(&format!("damaged/{support}"), "struct Turn { cake");
    class.assert_plays("./damaged");
    let path = format!("extended/{support}");
    let copy = class.folder.read(&path);
    let (start, end) = match language {
        "java" => copy.split_at(copy.rfind('}').unwrap()),
        _ => (copy.as_str(), ""),
    };
    class.write(&path, [start, addition, end].concat());
    class.write(&format!("extended/{bot}"), needy);
    class.assert_plays("./extended");
}

#[test]
fn c_plays_with_a_damaged_or_an_extended_header() {
    let needy = "#include \"cake.h\"\nint choose(const Turn *turn) { return LEFT(turn); }";
    let addition = "#define LEFT(turn) turn->legal[0]\n";
    plays_with_any_copy("c", ["mine.c", "cake.h"], addition, needy);
}

#[test]
fn java_plays_with_a_damaged_or_an_extended_class() {
    let needy = "class Mine { static int choose(Turn turn) { return turn.left(); } }";
    let addition = "int left() { return legal[0]; }";
    plays_with_any_copy("java", ["Mine.java", "Turn.java"], addition, needy);
}

#[test]
fn rust_plays_with_a_damaged_or_an_extended_module() {
    let needy = "mod cake;\npub fn choose(turn: &cake::Turn) -> usize { turn.left() }";
    let addition = "impl Turn<'_> { pub fn left(&self) -> usize { self.legal[0] } }";
    plays_with_any_copy("rust", ["mine.rs", "cake.rs"], addition, needy);
}

#[test]
fn a_function_may_have_several_files() {
    let class = Class::new();
    for (file, source) in [
        (
            "c/src/\"best\".c",
            "#include <left.h>\nint choose(const Turn *turn) { return left(turn); }",
        ),
        (
            "c/include/left.h",
            "#include \"cake.h\"\nint left(const Turn *turn);",
        ),
        (
            "c/lib/left.c",
            "#include \"left.h\"\nint left(const Turn *turn) { return turn->legal[0]; }",
        ),
        (
            "java/Bot.java",
            "class Bot { static int choose(Turn turn) { return Ends.left(turn); } }
            class Turn { int[] legal; }",
        ),
        (
            "java/Ends.java",
            "class Ends { static int left(Turn turn) { return turn.legal[0]; } }",
        ),
        ("rust/Cargo.toml", "[package]\nedition = \"2024\""),
        (
            "rust/src/main.rs",
            "mod ends;\npub fn choose(turn: &cake::Turn) -> usize { ends::left(turn) }",
        ),
        (
            "rust/src/ends.rs",
            "pub fn left(turn: &crate::cake::Turn) -> usize {
                if let Some(&left) = turn.legal.first() && left > 0 { left } else { 0 }
            }",
        ),
    ] {
        class.write(file, source);
    }
    for bot in ["./c", "./java", "./rust"] {
        class.assert_plays(bot);
    }
}

#[test]
fn the_cpp_starter_compiles_with_the_whole_standard_library_in_scope() {
    let class = Class::new();
    class
        .run(class.coordinator(&["new-bot", "mine.cpp"]))
        .success();
    let starter = class.folder.read("mine.cpp");
    let source = format!("#include <bits/stdc++.h>\nusing namespace std;\n{starter}");
    class.write("mine.cpp", source);
    class.assert_plays("mine.cpp");
}

#[test]
fn a_compile_error_is_shown_in_the_bots_own_file() {
    let class = Class::new();
    for (file, source, expected) in [
        (
            "open.c",
            "#include \"cake.h\"\nint choose(const Turn *turn) {\nif (1) { return 0; }",
            "compile: open.c:3:",
        ),
        (
            "value.c",
            "#include \"cake.h\"\nint choose(Turn turn) { return 0; }",
            "the arena calls `int choose(const Turn *turn)`",
        ),
        (
            "typo.rs",
            "pub fn choose(turn: &cake::Turn) -> usize {\nleft }",
            "typo.rs:2:1",
        ),
    ] {
        class.write(file, source);
        class.assert_problem(file, expected);
    }
}
