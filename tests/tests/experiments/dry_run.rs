//! `submit --dry-run`.

use crate::*;

#[test]
fn it_counts_and_estimates_and_stores_nothing() {
    let sandbox = Sandbox::new();
    let command = "submit --dry-run --slices 8,9 --games 1e12";
    let planned = json(&sandbox, command);
    assert_eq!(
        (
            planned["cells"].as_array().unwrap().len(),
            planned["games"].as_u64()
        ),
        (32, Some(32_000_000_000_000))
    );
    assert!(
        planned["sampled_games"].as_u64().unwrap() > 0
            && planned["estimated_seconds"].as_f64().unwrap() > 60.0
    );
    let table = run(&sandbox, command).success();
    assert!(
        table.contains("32 cells") && table.contains("32,000,000,000,000 games"),
        "{table}"
    );
    assert_fits_a_terminal(&table);
    assert!(!sandbox.db().exists());
}

#[test]
fn it_ends_though_the_grid_is_huge_and_its_games_are_slow() {
    let planned = json(
        &Sandbox::new(),
        "submit --dry-run --strategies minimax --slices 5001..10000 --engine plain",
    );
    assert_eq!(planned["games"], 5000 * 500);
    assert!(planned["estimated_seconds"].as_f64().unwrap() > 3600.0);
}
