//! A class with every kind of hand-in, each row held against figures worked out here.

use crate::support::*;
use cake_experiment::plan::Plan;
use cake_game::{GameRegret, Seat, Shape, Spec, play, seat_seed, solve};
use cake_tests::Sandbox;

const LANGUAGES: [&str; 6] = ["python", "javascript", "java", "c", "cpp", "rust"];
const BASELINES: [&str; 3] = ["random", "greedy", "minimax"];

fn write_class() -> Sandbox {
    let gives_up = FLAWLESS.replace(
        "    cake, n =",
        "    if len(turn.moves) == 1:\n        return -1\n    cake, n =",
    );
    let sandbox = class_of(&[
        ("flawless.py", FLAWLESS),
        ("also-flawless.py", MINIMAX),
        ("slow.py", &FLAWLESS.replace("    @cache\n", "")),
        ("crashing.py", CRASHING),
        (
            "looping.py",
            "def choose(turn):\n    while True:\n        pass\n",
        ),
        ("forfeiting.py", &gives_up),
        ("original.py", QUIRKY),
        (
            "copy/mine.py",
            &QUIRKY.replace("    ", "\t").replace('\n', "\r\n"),
        ),
        ("copy/notes.txt", "An extra file hides nothing."),
        ("disguised.py", &QUIRKY.replace("worth", "my_own_idea")),
        ("empty.py", ""),
        ("essay/report.pdf", "%PDF"),
        ("typo.c", "int main(void) { return oops; }\n"),
    ]);
    for language in LANGUAGES {
        let starter = format!("new-bot --language {language} class/greedy-{language}/");
        run(&sandbox, &starter).success();
    }
    sandbox.write(
        "rules.toml",
        format!("{RULES}[limits]\nmove_cpu_seconds = 0.3\n"),
    );
    sandbox
}

/// What a row should say of a bot that plays as `twin`, but for the games that it `forfeits`.
struct Expected {
    /// By baseline and seat.
    scores: [[f64; 2]; 3],
    regret_per_game: f64,
    forfeits: f64,
}

fn expected(plan: &Plan, twin: &str, forfeits: fn(&[i64], Seat) -> bool) -> Expected {
    let build = |name: &str| name.parse::<Spec>().unwrap().build();
    let (mut scores, mut regret, mut forfeited) = ([[0.0; 2]; 3], 0, 0.0);
    let count = cakes(plan).len() as f64;
    for (baseline, scores) in BASELINES.into_iter().zip(&mut scores) {
        for ((index, cake), seat) in (0..)
            .zip(cakes(plan))
            .flat_map(|one| Seat::BOTH.map(|seat| (one, seat)))
        {
            let (own, other) = (seat.index(), seat.other().index());
            if forfeits(cake, seat) {
                // From the cake's value down to losing every slice.
                regret += 2 * solve(cake, Shape::Ring).totals[own] as u128;
                forfeited += 1.0;
                continue;
            }
            let mut names = [twin, baseline];
            names.rotate_left(own);
            let [mut first, mut second] = names.map(build);
            let seeds = Seat::BOTH.map(|seat| seat_seed(plan.seed, index, seat));
            let game = play(cake, Shape::Ring, [first.as_mut(), second.as_mut()], seeds).unwrap();
            regret += GameRegret::of(cake, Shape::Ring, &game.moves).lost[own];
            scores[own] +=
                ((game.totals[own] - game.totals[other]).signum() + 1) as f64 / 2.0 / count;
        }
    }
    Expected {
        scores,
        regret_per_game: regret as f64 / (6.0 * count),
        forfeits: forfeited,
    }
}

#[track_caller]
fn assert_near(row: &Row, column: &str, value: f64, tolerance: f64) {
    let is_near = (figure(row, column) - value).abs() <= tolerance;
    assert!(is_near, "{column} should be {value} in {row:?}");
}

impl Expected {
    #[track_caller]
    fn check_regret(&self, row: &Row) {
        assert_near(row, "regret_per_game", self.regret_per_game, 1e-3);
        assert_near(row, "forfeits", self.forfeits, 0.0);
    }

    #[track_caller]
    fn check(&self, row: &Row) {
        self.check_regret(row);
        let mut baseline_points = 0.0;
        for (baseline, [first, second]) in BASELINES.into_iter().zip(self.scores) {
            let (column, both) = (
                |end: &str| format!("vs_{baseline}{end}"),
                first.midpoint(second),
            );
            for (end, score) in [("", both), ("_first", first), ("_second", second)] {
                assert_near(row, &column(end), score, 1e-4);
            }
            let [low, high] = ["_low", "_high"].map(|end| figure(row, &column(end)));
            assert!(
                low <= both + 1e-4 && both <= high + 1e-4 && low < high,
                "{row:?}"
            );
            baseline_points += 10.0 * (2.0 * both).min(1.0) * (1.0 - self.forfeits / 60.0);
        }
        assert_near(
            row,
            "score",
            self.scores.as_flattened().iter().sum::<f64>() / 6.0,
            1e-4,
        );
        assert_near(row, "baseline_points", baseline_points, 0.01);
    }
}

#[test]
fn every_kind_of_hand_in_gets_the_right_row() {
    let sandbox = write_class();
    let summary = run(&sandbox, MARK).success();
    let rows = marks(&sandbox);
    assert_eq!(rows.len(), 18);
    let fields = |entry: &str, columns: &str| fields(&rows[entry], columns);
    let outcome = |entry: &str| fields(entry, "status mark largest_cake");
    let plan = &plans(&sandbox, "final baselines")[0];

    // Their scores may differ, as they break ties differently.
    for flawless in ["flawless", "also-flawless"] {
        assert_eq!(outcome(flawless), "ok|100.0|30");
        assert_eq!(
            fields(flawless, "regret_per_game forfeits cause"),
            "0.000|0|"
        );
    }
    expected(plan, "minimax", |_, _| false).check(&rows["also-flawless"]);

    let greedy = expected(plan, "greedy", |_, _| false);
    for language in LANGUAGES {
        let entry = &format!("greedy-{language}");
        greedy.check(&rows[entry]);
        assert_eq!(
            fields(
                entry,
                "status language regret_points tier_points largest_cake"
            ),
            format!("ok|{language}|0.00|0.00|30")
        );
        assert_near(
            &rows[entry],
            "mark",
            figure(&rows[entry], "baseline_points"),
            0.051,
        );
    }

    assert_eq!(outcome("slow"), "ok|90.0|10");
    assert!(rows["slow"]["cause"].starts_with("timeout on 30 slices"));

    expected(plan, "greedy", |cake, _| cake.len() % 2 == 1).check(&rows["crashing"]);
    assert!(rows["crashing"]["cause"].contains("IndexError"));

    expected(plan, "greedy", |_, _| true).check(&rows["looping"]);
    assert_eq!(outcome("looping"), "ok|0.0|0");
    assert!(
        rows["looping"]["cause"].contains("0.3s of CPU time")
            || rows["looping"]["cause"].contains("300ms")
    );

    // Every move that it makes is perfect.
    expected(plan, "minimax", |_, seat| seat == Seat::Second).check_regret(&rows["forfeiting"]);
    assert!(rows["forfeiting"]["cause"].starts_with("illegal"));
    for entry in ["forfeiting", "crashing"] {
        assert!(figure(&rows[entry], "mark") < figure(&rows["greedy-c"], "mark"));
    }

    for (entry, outcome, cause) in [
        ("empty", "unmarked|", "is empty"),
        ("essay", "unmarked|", "no source file"),
        ("typo", "broken|0.0", "oops"),
    ] {
        assert_eq!(fields(entry, "status mark score"), format!("{outcome}|"));
        assert!(rows[entry]["cause"].contains(cause), "{:?}", rows[entry]);
        assert!(
            sandbox
                .read(&format!("results/feedback/{entry}.html"))
                .contains(cause)
        );
        assert!(summary.contains(&format!("{entry} is {}", rows[entry]["status"])));
    }
    assert!(summary.find("essay is unmarked") < summary.find("also-flawless"));

    for entry in rows.keys() {
        let alike = match &**entry {
            "original" => "copy|disguised",
            "copy" => "original|disguised",
            "disguised" => "|copy original",
            _ => "|",
        };
        assert_eq!(
            fields(entry, "same_files_as same_mistakes_as"),
            alike,
            "{entry}"
        );
    }
    assert!(summary.contains("copy and original have the same source files"));
    assert!(
        summary.contains("crashing forfeited: crash on "),
        "{summary}"
    );

    let table = standings(&sandbox);
    let row_of = |name: &str| table.iter().find(|row| row[1] == name).unwrap();
    let place = |entry: &str| row_of(&rows[entry]["alias"])[0].parse::<usize>().unwrap();
    assert_eq!(table.len(), 16, "an unmarked entry has no place");
    assert_eq!(
        ["flawless", "also-flawless", "slow", "looping", "typo"].map(place),
        [1, 1, 3, 15, 15]
    );
    let greedy_places = LANGUAGES.map(|language| place(&format!("greedy-{language}")));
    assert_eq!(greedy_places, [greedy_places[0]; 6]);
    assert_eq!(row_of(&rows["slow"]["alias"])[2], "90.0");
}

#[test]
fn a_missing_toolchain_gives_no_mark_rather_than_none_of_the_points() {
    let sandbox = class_of(&[("ada.py", GREEDY)]);
    sandbox.write(
        "class/bob.wasm",
        include_bytes!("../../../examples/bots/minimax.wasm"),
    );
    let mut without_python = sandbox.coordinator(&words(MARK));
    without_python.env("PATH", sandbox.path());
    let summary = sandbox
        .spawn(without_python)
        .finish(cake_tests::PATIENCE)
        .success();
    let rows = marks(&sandbox);
    assert_eq!(
        [
            &rows["ada"]["status"],
            &rows["ada"]["mark"],
            &rows["bob"]["mark"]
        ],
        ["unmarked", "", "100.0"]
    );
    assert!(
        summary.contains("ada is unmarked") && summary.contains("python"),
        "{summary}"
    );
    assert_eq!(mark(&sandbox)["ada"]["status"], "ok");
}
