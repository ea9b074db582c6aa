//! How fair a setting is, and in which rules the ranking changes.

use crate::{figure, json, list, text};
use cake_tests::Sandbox;
use serde_json::Value;

fn perfect_rows(report: &Value) -> Vec<&Value> {
    let rows = list(&report["fairness"]).iter();
    rows.filter(|row| row["strategy"].is_null()).collect()
}

/// The win rates and median margins are those of an independent program, on 4,000 other rings.
#[test]
fn perfect_play_has_the_results_that_are_known() {
    let line = "submit --strategies minimax --turns AB,ABBA,AABB --slices 12,31,32 --games 4000 --cost-games 0";
    let report = json(&Sandbox::new(), line);
    let known = [
        (1.0, 120.0),
        (0.995, 42.0),
        (1.0, 234.0),
        (0.71, 15.0),
        (1.0, 96.0),
        (0.89, 44.0),
        (1.0, 110.0),
        (1.0, 196.0),
        (1.0, 156.0),
    ];
    assert_eq!(perfect_rows(&report).len(), known.len());
    for ((row, cell), (wins, margin)) in perfect_rows(&report)
        .iter()
        .zip(list(&report["cells"]))
        .zip(known)
    {
        assert!((figure(&cell["win_rate"]) - wins).abs() < 0.035, "{row}");
        assert!(
            (figure(&row["even_head_start"]) - margin).abs() < 7.0,
            "{cell}"
        );
    }
    assert_eq!(report["fairest"]["turns"], "ABBA");
    assert_eq!(report["fairest"]["slices"], 12);
}

#[test]
fn the_even_head_start_makes_the_games_even() {
    let sandbox = Sandbox::new();
    for rules in ["", "--goal least --turns AABB --slices 13"] {
        let line = format!("submit --strategies greedy --games 4000 --cost-games 0 {rules}");
        for (place, strategy) in ["greedy", "minimax"].into_iter().enumerate() {
            let even = |given: i64| {
                let report = json(&sandbox, &format!("{line} --head-start {given}"));
                report["fairness"][place]["even_head_start"]
                    .as_i64()
                    .unwrap()
            };
            assert!(even(0).abs_diff(even(-50)) <= 3);
            let line = format!(
                "{} --head-start {}",
                line.replace("greedy", strategy),
                even(0)
            );
            let score = figure(&json(&sandbox, &line)["fairness"][0]["first_score"]);
            assert!((score - 0.5).abs() < 0.015, "{line}: {score}");
        }
    }
}

#[test]
fn perfect_play_is_solved_where_nobody_played_it() {
    let sandbox = Sandbox::new();
    let [solved, played] = ["greedy", "greedy,minimax"].map(|strategies| {
        json(
            &sandbox,
            &format!(
                "submit --strategies {strategies} --slices 12 --turns AB,ABBA --head-start 9,fair"
            ),
        )
    });
    assert_eq!(perfect_rows(&solved), perfect_rows(&played));
    let fair = perfect_rows(&solved)[3];
    assert!(
        fair["draw_rate"] == 1.0 && fair["first_score"] == 0.5 && fair["even_head_start"].is_null()
    );
    // A fair head start is even by definition, so it does not compete.
    assert_eq!(solved["fairest"]["head_start"], 9);
    for format in ["table", "markdown", "html", "latex"] {
        assert!(
            text(&sandbox, &format!("report last --format {format}")).contains("How fair is it?")
        );
    }
}

#[test]
fn a_run_without_self_play_says_nothing_of_fairness() {
    let sandbox = Sandbox::new();
    for line in ["submit --first greedy --second dp", "duel greedy dp"] {
        let report = json(&sandbox, line);
        assert!(list(&report["fairness"]).is_empty() && report["fairest"].is_null());
        assert!(!text(&sandbox, "report last").contains("How fair"));
    }
}
