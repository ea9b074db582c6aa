//! Rules files.

use crate::support::{GREEDY, MINIMAX, RULES, class_of, fields, figure, mark};
use cake_experiment::league::{League, Rules, Secret};
use proptest::prelude::*;

const EXAMPLE: &str = include_str!("../../../examples/league/rules.toml");

#[test]
fn the_example_spells_out_the_defaults_however_it_is_saved() {
    let windows = format!("\u{feff}{}", EXAMPLE.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let typed = (EXAMPLE
        .replace("[cakes]", "[Cakes]")
        .replace("[11, 12]", "'11..12'"))
    .replace("final = 50", "Final = \"50\"");
    for saved in [
        EXAMPLE.as_bytes(),
        windows.as_bytes(),
        &utf16,
        typed.as_bytes(),
        b"",
    ] {
        assert_eq!(Rules::read(saved).unwrap(), Rules::default());
    }
    let limit = |key| Rules::parse(&format!("limits.{key} = 2")).unwrap();
    assert!(
        limit("move-cpu-seconds") == limit("move_cpu_seconds")
            && limit("memory_mib") != Rules::default()
    );
}

#[test]
fn a_wrong_file_is_refused_with_the_line_or_the_key() {
    for (text, part) in [
        ("\nbaseline = 'greedy'", "line 2: unknown key `baseline`"),
        ("[cakes]\nsize = 8", "line 2: unknown key `size`"),
        ("cakes = 50", "a table such as [cakes]"),
        ("cakes = [[1, 2, 3]]", "a table such as [cakes]"),
        ("rubric = [50, 30, 20]", "a table such as [rubric]"),
        ("baselines = ['gredy']", "greedy"),
        ("baselines = []", "line 1: the value is empty"),
        ("baselines = ['dp', 'DP']", "`dp` is named twice"),
        (
            "baselines = 'dfs'\ncakes.slices = 5000",
            "`baselines`: `dfs` is too costly",
        ),
        ("baselines = [\n'greedy'\n\n[cakes]", "line 1"),
        ("title = 'a'\nTitle = 'b'", "set twice"),
        (
            "cakes.turns = 'BA'",
            "line 1: an order of turns begins with A",
        ),
        ("cakes.goal = ['most', 'least']", "line 1"),
        ("cakes.head-start = 1.5", "line 1"),
        (
            "baselines = 'parity'\ncakes.turns = 'ABBA'",
            "`baselines`: `parity` has no meaning",
        ),
        ("cakes.final = 0", "`cakes.final`"),
        ("cakes.final = 1e12", "10,000"),
        ("cakes.final = 1.000", "line 1"),
        (
            "cakes.final = 5000\ncakes.slices = 1000",
            "from 1 to 1,000 cakes",
        ),
        ("tiers.slices = 20000", "at most 10,000 slices"),
        ("tiers.slices = '10..90'", "16 tiers at most"),
        ("tiers.cakes = 0", "`rubric.tiers`"),
        (
            "limits.move_cpu_seconds = 500",
            "`move_cpu_seconds` must be",
        ),
        ("rubric.regret = -5", "line 1: give a number"),
        ("rubric.regret = nan", "line 1: give a number"),
        (
            "[rubric]\nregret = 0\nbaselines = 0\ntiers = 0",
            "gives no points",
        ),
    ] {
        let error = Rules::parse(text).expect_err(text).to_string();
        assert!(error.contains(part), "{text}: {error}");
    }
    let endless = Rules::read(std::io::repeat(b' ')).unwrap_err();
    assert!(endless.to_string().contains("1 MiB"));
}

#[test]
fn rules_that_are_not_utf8_are_read_in_the_encoding_that_they_name() {
    let saved = b"title = 'G\xe2teau'\n[live]\n";
    let line = "encoding = \"windows-1252\"";
    let refusal = Rules::read(&saved[..]).unwrap_err().to_string();
    assert!(
        refusal.contains("line 1") && refusal.contains(line),
        "{refusal}"
    );
    let with_line = [saved, line.as_bytes()].concat();
    assert_eq!(Rules::read(&with_line[..]).unwrap().title, "Gâteau");
    let in_utf8 = format!("title = 'Gâteau'\n[live]\n{line}");
    assert_eq!(Rules::read(in_utf8.as_bytes()).unwrap().title, "Gâteau");
}

#[test]
fn rules_are_written_as_a_file_that_gives_the_same_rules() {
    let text = "title = \"It's \\\"cake\\\" \\\\ \\u007f \\u202e 李\"\nbaselines = ['noisy:0.25:greedy', 'mcts:10']\n\
        cakes = { shape = 'row', goal = 'least', turns = 'ABBA', head-start = -3, values = 'normal:5:2', standings = 2 }\n\
        limits = { move_cpu_seconds = 0.25, move_fuel = 1e9 }\nrubric.regret = 12.5\nlate = { points = 1, points_a_day = 2 }";
    for rules in [Rules::parse(text).unwrap(), Rules::default()] {
        assert_eq!(Rules::parse(&rules.to_toml()).unwrap(), rules);
    }
}

#[test]
fn rules_from_json_are_checked_too() {
    let rules: Rules = serde_json::from_str(r#"{"cakes": {"final": 0}}"#).unwrap();
    assert!(League::new(rules, Secret::generate().unwrap()).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(16),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn an_edited_file_gives_rules_or_a_line_within_it(at in 0..EXAMPLE.len(), cut in 0..12_usize, new in "[\\[\\]{}=.,'\"\n 0-9a-zé-]{0,6}") {
        let text = [&EXAMPLE[..at], &new, &EXAMPLE[(at + cut).min(EXAMPLE.len())..]].concat();
        match Rules::parse(&text) {
            Ok(rules) => prop_assert!(rules.full_marks() > 0.0),
            Err(error) => prop_assert!(error.line().unwrap_or(1) <= text.split('\n').count()),
        }
    }
}

#[test]
fn a_class_is_marked_by_the_rules_of_its_assignment() {
    let modest = "def choose(turn):\n    return min(turn.legal, key=turn.cake.__getitem__)\n";
    let sandbox = class_of(&[
        ("copied.py", MINIMAX),
        ("largest.py", GREEDY),
        ("modest.py", modest),
    ]);
    sandbox.write(
        "class/module.wasm",
        include_bytes!("../../../examples/bots/minimax.wasm"),
    );
    let standard = mark(&sandbox);
    assert_eq!(fields(&standard["module"], "status mark"), "ok|100.0");
    assert_eq!(fields(&standard["copied"], "status mark"), "ok|100.0");

    // The games of the first marking are in the store, and must not be taken for these.
    let other = "[cakes]\ngoal = 'least'\nturns = 'ABBA'\nhead_start = -20";
    sandbox.write("rules.toml", RULES.replace("[cakes]", other));
    let marks = mark(&sandbox);
    assert_eq!(marks["module"]["status"], "broken");
    assert!(
        sandbox
            .read("results/marks.csv")
            .contains("plays only the standard rules")
    );
    assert!(figure(&marks["copied"], "mark") < figure(&marks["modest"], "mark"));
    assert!(figure(&marks["largest"], "mark") < figure(&marks["modest"], "mark"));
}
