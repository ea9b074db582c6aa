//! Conclusions rest only on games that are independent, and that can be compared.

use crate::{figure, follow, json, list};
use cake_tests::Sandbox;
use serde_json::{Value, json};

fn headline(run: &Value) -> &str {
    run["conclusion"][0].as_str().unwrap()
}

fn cake(number: usize, slices: usize) -> String {
    let value = |slice: usize| (number * 7919 + slice * slice * 104_729 + number * slice * 31) % 97;
    Vec::from_iter((0..slices).map(|slice| value(slice).to_string())).join(",") + "\n"
}

#[test]
fn a_duel_on_a_sorted_file_judges_all_of_it() {
    let sandbox = Sandbox::new();
    // On the small cakes, lookahead:4 plays perfectly.
    let cakes = (0..1500).map(|number| cake(number, if number < 400 { 4 } else { 21 }));
    sandbox.write("sorted.csv", String::from_iter(cakes));
    let line = "duel minimax lookahead:4 --cakes sorted.csv --elo1 20";
    let duel = json(&sandbox, line);
    assert_eq!(duel["verdict"], "stronger");
    assert_eq!(follow(&sandbox, &duel["command"])["digest"], duel["digest"]);
    assert_eq!(json(&sandbox, "duel --like last")["digest"], duel["digest"]);
    let other_seed = json(&sandbox, &format!("{line} --seed 2"));
    assert_ne!(other_seed["digest"], duel["digest"]);
}

#[test]
fn equal_cakes_count_as_one_unless_a_player_uses_chance() {
    let sandbox = Sandbox::new();
    let four = Vec::from_iter((0..4).map(|number| cake(number, 15)));
    sandbox.write("four.csv", four.concat());
    sandbox.write("cycled.csv", four.concat().repeat(100));
    let sorted = four.iter().map(|cake| cake.repeat(64));
    sandbox.write("sorted.csv", String::from_iter(sorted));
    sandbox.write("left.py", "def choose(turn):\n    return turn.legal[0]\n");
    let grid = "submit --strategies minimax,greedy,left.py --cost-games 0 --cakes";
    let once = json(&sandbox, &format!("{grid} four.csv"));
    for file in ["cycled.csv", "sorted.csv"] {
        let repeated = json(&sandbox, &format!("{grid} {file}"));
        assert_eq!(headline(&repeated), headline(&once));
        let intervals = [
            ("ranking", "score_ci"),
            ("ranking", "rating_ci"),
            ("cells", "win_rate_ci"),
            ("cells", "mean_margin_ci"),
        ];
        for (rows, key) in intervals {
            for (ours, theirs) in list(&repeated[rows]).iter().zip(list(&once[rows])) {
                let [ours, theirs] = [ours, theirs].map(|row| figure(&row[key][0]));
                assert!((ours - theirs).abs() < 1e-6, "{file} {key} {ours} {theirs}");
            }
        }
    }
    let duel = json(&sandbox, "duel minimax dfs --cakes cycled.csv");
    assert_eq!(
        json!([duel["cakes"], duel["verdict"]]),
        json!([4, "inconclusive"])
    );

    let dice = "import random\ndef choose(turn):\n    return random.choice(turn.legal)\n";
    sandbox.write("dice.py", dice);
    let line = "submit --first random,dice.py,dp --second dp --cakes cycled.csv --cost-games 0";
    let run = json(&sandbox, line);
    let counts = list(&run["cells"])
        .iter()
        .map(|it| &it["independent_games"]);
    assert_eq!(Vec::from_iter(counts), [400, 400, 4]);
}

#[test]
fn players_are_ranked_only_on_the_same_opponents_and_seat() {
    let sandbox = Sandbox::new();
    let run = json(
        &sandbox,
        "submit --first greedy,lookahead:3,minimax --second minimax",
    );
    let order = list(&run["ranking"]).iter().map(|it| &it["strategy"]);
    assert_eq!(Vec::from_iter(order), ["minimax", "lookahead:3", "greedy"]);
    assert!(headline(&run).starts_with("When moving first against minimax: minimax has the best"));

    let run = json(
        &sandbox,
        "submit --first minimax --second dfs,greedy --slices 9",
    );
    assert_eq!(run["settings"][0]["ranked_seat"], "second");
    assert_eq!(list(&run["ranking"]).len(), 2);
    let one_pair = json(&sandbox, "submit --first dfs --second minimax --games 9");
    assert_eq!(one_pair["ranking"], json!([]));
}

#[test]
fn a_duel_that_the_seat_decides_goes_by_margin() {
    let sandbox = Sandbox::new();
    for seed in 1..=4 {
        let duel = json(&sandbox, &format!("duel minimax parity --seed {seed}"));
        assert!(headline(&duel).starts_with("The seat decides"), "{duel}");
        assert!(headline(&duel).ends_with("minimax is stronger than parity."));
        assert_eq!(
            json!([duel["verdict"], duel["model"]]),
            json!(["stronger", "margin"])
        );
    }
    let reversed = json(&sandbox, "duel parity minimax");
    assert!(headline(&reversed).ends_with("minimax is stronger than parity."));
    assert_eq!(reversed["verdict"], "not-stronger");
}
