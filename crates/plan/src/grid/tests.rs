use super::*;
use crate::input::ReadOptions;
use crate::plan::{Duel, EloModel, Plan};
use crate::players::{PlayerError, PlayerResolver};
use serde_json::json;

fn resolve(grid: Grid) -> Result<Plan> {
    grid.resolve(&mut PlayerResolver::default())
}

fn from_json(value: serde_json::Value) -> Grid {
    serde_json::from_value(value).unwrap()
}

#[test]
fn a_grid_file_takes_every_key_of_the_type() {
    let error = serde_json::from_str::<Grid>(r#"{"x": 1}"#).unwrap_err();
    let message = error.to_string();
    let keys: Vec<&str> = message.split('`').skip(3).step_by(2).collect();
    assert!(keys.len() >= 15, "{message}");
    for key in keys {
        let error = GridFile::parse(&format!("{key} = []")).unwrap_err();
        assert!(!error.to_string().contains("unknown key"), "{error}");
    }
}

#[test]
fn json_may_hold_cakes_and_keys_that_are_null() {
    let grid = from_json(json!({"cakes": [[3, 1, 4], [5]], "seed": null, "batch_games": 2}));
    assert_eq!(
        grid,
        Grid::paper()
            .cakes(vec![vec![3, 1, 4], vec![5]])
            .batch_games(2)
    );
    let named = from_json(json!({"cakes": {"plum": [3, 1], "fig": [5]}}));
    assert_eq!(from_json(json!(named)), named);
    let plan = resolve(named).unwrap();
    assert_eq!(
        (plan.games, plan.own_cakes().unwrap().name(1)),
        (2, Some("fig"))
    );
}

#[test]
fn resolving_opens_no_file_of_cakes() {
    let grid = from_json(json!({"cakes": "Cargo.toml"}));
    assert!(matches!(resolve(grid), Err(GridError::UnreadCakes(_))));
}

#[test]
fn a_grid_built_in_rust_is_held_to_the_limits() {
    let paper = Grid::paper;
    for (grid, key) in [
        (paper().games(0), "games"),
        (paper().batch_games(0), "batch-games"),
        (paper().precision(f64::NAN), "precision"),
        (paper().slices([0]), "slices"),
        (
            paper().values([Values::Uniform { low: 2, high: 1 }]),
            "values",
        ),
        (paper().cakes(Vec::new()), "cakes"),
        (paper().cakes(vec![vec![1], vec![]]), "cakes"),
        (paper().cakes(vec![vec![i64::MIN]]), "cakes"),
    ] {
        assert_eq!(resolve(grid).unwrap_err().key(), Some(key));
    }
    let unknown = resolve(paper().second(["nope"])).unwrap_err();
    assert!(matches!(
        unknown,
        GridError::Player {
            key: Some("second"),
            error: PlayerError::Unknown { .. }
        }
    ));
    for ([elo0, elo1, alpha, beta], key) in [
        ([5.0, 5.0, 0.1, 0.1], "elo0"),
        ([0.0, f64::NAN, 0.1, 0.1], "elo1"),
        ([0.0, 5.0, 0.0, 0.1], "alpha"),
        ([0.0, 5.0, 0.1, 0.5], "beta"),
    ] {
        let test = Duel {
            elo0,
            elo1,
            alpha,
            beta,
            model: EloModel::Logistic,
        };
        let duel = paper().resolve_duel(["dp", "dfs"], test, &mut PlayerResolver::default());
        assert_eq!(duel.unwrap_err().key(), Some(key));
    }
}

#[test]
fn every_key_can_be_set_from_a_flag_and_unset() {
    use strum::VariantArray;

    let texts =
        "dp dp dp 8..9 permutation row least ABBA fair mine.csv rows B:F 2: utf-8 1e3 0 false 0.5 plain 2 0"
            .split(' ');
    assert_eq!(texts.clone().count(), GridKey::VARIANTS.len());
    for (&key, text) in GridKey::VARIANTS.iter().zip(texts) {
        let name: &str = key.into();
        let mut grid = Grid::paper();
        assert!(!grid.sets(name));
        grid.set(name, &[text.to_owned()]).unwrap();
        assert!(grid.sets(name));
        assert_eq!(grid, from_json(json!({ name: text })));
        grid.unset(key);
        assert_eq!(grid, Grid::paper());
    }
    let error = Grid::paper().set("games", &["0".into()]).unwrap_err();
    assert_eq!(error.key(), Some("games"));
}

#[test]
fn a_files_cakes_lie_in_its_folder_unless_they_are_stdin() {
    for (written, expected) in [("mine.csv", "grids/mine.csv"), ("-", "-")] {
        let file = GridFile::parse(&format!("cakes = '{written}'")).unwrap();
        let file = file.in_folder(Path::new("grids"));
        assert_eq!(
            file.grid().unread_cakes(),
            Some((Path::new(expected), ReadOptions::default()))
        );
    }
}

#[test]
fn a_range_of_sizes_may_grow_by_a_factor() {
    let sizes = |text: &str| from_json(json!({"slices": text})).slices;
    assert_eq!(sizes("16..500:x2"), [16, 32, 64, 128, 256]);
    assert_eq!(sizes("1..1e7:x10000000"), [1, 10_000_000]);
    assert!(serde_json::from_value::<Grid>(json!({"slices": "2..8:x1"})).is_err());
}
