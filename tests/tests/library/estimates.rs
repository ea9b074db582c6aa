use crate::*;
use cake_tests::SlowBot;

#[test]
fn a_dry_run_in_which_no_game_ends_gives_a_lower_bound() {
    let (sandbox, bot) = (Sandbox::new(), SlowBot::new(80.0));
    let command = [
        "submit",
        "--dry-run",
        "--first=slow",
        "--second=greedy",
        "--games=10",
        "--threads=1",
        &bot.slow(),
    ];
    let planned = sandbox.json(&command);
    assert_eq!(
        (&planned["is_lower_bound"], &planned["sampled_games"]),
        (&true.into(), &0.into())
    );
    assert!(
        (5.0..800.0).contains(&planned["estimated_seconds"].as_f64().unwrap()),
        "{planned}"
    );
    let table = sandbox.run(&command).success();
    assert!(table.contains("Estimated time: at least"), "{table}");
}
