//! What a sweep of sizes says of costs. No test here depends on how long anything takes.

use crate::{figure, json, list, text};
use cake_tests::Sandbox;
use serde_json::json;

#[test]
fn a_doubling_sweep_sets_the_classes_beside_the_papers() {
    let sandbox = Sandbox::new();
    let run = json(&sandbox, "submit --slices 16..300:x2 --games 16");
    assert_eq!(run["grid"]["slices"], json!([16, 32, 64, 128, 256]));
    let classes = |strategy: &str, seat: &str| {
        let mut rows = list(&run["growth"]).iter();
        let row = rows.find(|it| it["strategy"] == strategy && it["seat"] == seat);
        let row = row.unwrap();
        let [low, high] = [0, 1].map(|end| figure(&row["cpu_exponent_ci"][end]));
        assert!(low < figure(&row["cpu_exponent"]) && figure(&row["cpu_exponent"]) < high);
        json!([row["memory_class"], row["paper_memory_class"]])
    };
    assert_eq!(classes("minimax", "first"), json!(["n²", "n²"]));
    assert_eq!(classes("minimax", "second"), json!(["n²", "n"]));
    assert_eq!(classes("greedy", "second"), json!(["1", "1"]));

    for budget in list(&run["budgets"]) {
        let standings = list(&run["ranking"]).iter();
        let mut fitting = standings.filter(|it| {
            it["slices"] == budget["slices"]
                && figure(&it["cpu_seconds_per_game"]) <= figure(&budget["seconds"])
        });
        assert_eq!(
            json!(fitting.next().map(|it| &it["score"])),
            budget["score"]
        );
    }
    assert_eq!(list(&run["budgets"]).last().unwrap()["strategy"], "minimax");
    let mut standings = list(&run["ranking"]).iter();
    assert!(standings.all(|it| figure(&it["slowest_move_seconds"]) >= 0.0));

    let report = text(&sandbox, "report last");
    for title in ["section 5", "Slowest move", "The strongest within a budget"] {
        assert!(report.contains(title), "{title} is not in {report}");
    }
    let page = text(&sandbox, "report last --format html");
    assert!(page.contains("minimax, first (k = ") && page.contains("minimax, second (k = "));
}

#[test]
fn growth_is_not_fitted_on_two_sizes_or_on_a_capped_table() {
    let sandbox = Sandbox::new();
    let pair = "submit --first minimax --second greedy --games 1 --cost-games 1 --slices";
    for sizes in ["16,512", "1024..4096:x2"] {
        let run = json(&sandbox, &format!("{pair} {sizes}"));
        let mut rows = list(&run["growth"]).iter();
        assert!(rows.all(|row| row["strategy"] != "minimax"), "{sizes}");
        assert!(text(&sandbox, "report last").contains("is not given"));
    }
    assert!(text(&sandbox, "report last").contains("From 4,096 slices on"));
}

#[test]
fn the_papers_report_is_short_and_leads_with_the_ranking() {
    let report = text(&Sandbox::new(), "submit --games 50");
    let titles = [
        "Ranking",
        "Win rate of the first player",
        "Running time",
        "Memory",
    ];
    let places = titles.map(|title| report.find(&format!("\n{title}\n")).expect(title));
    assert!(
        places.is_sorted() && report.lines().count() < 140,
        "{report}"
    );
    let fairness = &report[report.find("\nHow fair is it?\n").unwrap()..places[2]];
    assert!(
        report.replace(fairness, "").lines().count() < 120,
        "{report}"
    );
}
