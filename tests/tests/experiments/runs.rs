//! Grid files, sweeps and users' cakes in whole runs.

use crate::*;
use cake_tests::Broker;

#[test]
fn every_example_grid_runs() {
    let sandbox = Sandbox::new();
    for grid in examples("grids") {
        let has_own_cakes = std::fs::read_to_string(&grid)
            .unwrap()
            .contains("\ncakes =");
        let fewer_games: &[&str] = if has_own_cakes {
            &[]
        } else {
            &["--games", "20"]
        };
        let report = sandbox.json(
            &[
                &["submit", "--grid", &grid, "--cost-games", "0"],
                fewer_games,
            ]
            .concat(),
        );
        assert!(
            report["status"] == "complete" && report["cells"].as_array().unwrap().len() >= 10,
            "{grid}"
        );
    }
}

#[test]
fn a_cell_is_the_same_in_a_sweep_as_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("grid.toml", "strategies = ['random', 'dp']\nslices = '5..7'\nvalues = ['permutation', 'normal:0:9']\ngames = 40");
    let sweep = json(&sandbox, "submit --grid grid.toml");
    let alone = json(
        &sandbox,
        "submit --first dp --second random --slices 6 --values normal:0:9 --games 40",
    );
    let cells = sweep["cells"].as_array().unwrap();
    assert_eq!(cells.len(), 24);
    assert_eq!(
        cells
            .iter()
            .filter(|cell| cell["digest"] == alone["cells"][0]["digest"])
            .count(),
        1
    );
}

#[test]
fn own_cakes_and_sweeps_give_the_same_digest_over_rabbitmq() {
    let (sandbox, elsewhere, vhost) = (Sandbox::new(), Sandbox::new(), Broker::shared_vhost());
    let _worker = elsewhere.worker(&vhost.url(), &["--threads", "1"]);
    sandbox.write(
        "cakes.csv",
        "a,3,1,4,1,5\nb,-9\nc,100000000000,6,5,3\nd,5,8,9,7,9,3\ne,2,3\n",
    );
    for what in [
        "--cakes cakes.csv --batch-games 2",
        "--slices 7,8 --values permutation,exponential:5 --games 30 --regret",
    ] {
        let submit = format!("submit --strategies exploit:greedy,mcts:5 --shape ring,row {what}");
        let (local, remote) = (
            json(&sandbox, &submit),
            json(&sandbox, &format!("{submit} --broker {}", vhost.url())),
        );
        assert!(
            local["digest"].is_string() && local["workers"][0]["id"] != remote["workers"][0]["id"]
        );
        assert_eq!(
            (&local["digest"], &local["games"]),
            (&remote["digest"], &remote["games"])
        );
    }
}

#[test]
fn a_users_cake_may_have_500_000_slices_and_no_more() {
    let sandbox = Sandbox::new();
    let submit = "submit --strategies greedy --cakes - --cost-games 0 --format json";
    let cake = "7 ".repeat(500_000);
    assert_refused(
        run_with_stdin(&sandbox, submit, &format!("{cake} 7")),
        &["stdin, line 1", "500,000"],
    );
    assert!(!sandbox.db().exists());
    assert_eq!(
        run_with_stdin(&sandbox, submit, &cake).json()["cells"][0]["draws"],
        1
    );
}
