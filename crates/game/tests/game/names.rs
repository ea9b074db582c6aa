//! Names of strategies, distributions, shapes and engines, as people type them.

use crate::{seeded, spec};
use cake_game::{Engine, InputError, Shape, Spec, Values, limits};
use proptest::prelude::*;
use std::fmt::{Debug, Display};
use std::str::FromStr;

fn reading<T: FromStr<Err = InputError> + Display>(text: &str) -> String {
    text.parse::<T>()
        .map_or_else(|error| format!("error: {error}"), |value| value.to_string())
}

#[test]
fn names_have_one_spelling() {
    assert_eq!(
        reading::<Spec>(" Noisy : .50 : LookAhead:04\r\n"),
        "noisy:0.5:lookahead:4"
    );
    assert_eq!(reading::<Spec>("noisy:-0:dp"), "noisy:0:dp");
    assert_eq!(reading::<Values>("Uniform: -5 ..= +7"), "uniform:-5..7");
    assert_eq!(reading::<Values>("normal:-0.0:1e1"), "normal:0:10");
    assert_eq!(reading::<Shape>("ROW "), "row");
    assert_eq!(reading::<Engine>("AVX512"), "avx512");
}

#[test]
fn a_refusal_names_the_cause() {
    let deep = "exploit:".repeat(1_000_000) + "greedy";
    for (text, cause) in [
        ("minmax", "did you mean 'minimax'?"),
        ("noisy:0.1:gredy", "did you mean 'greedy'?"),
        ("", "choose from greedy, dfs"),
        ("greedy:3", "too many arguments"),
        ("lookahead", "such as lookahead:4"),
        ("lookahead:0", "from 1 to"),
        ("mcts:99999999999999999999", "from 1 to 1,000,000"),
        ("noisy:nan:dp", "from 0 to 1"),
        ("noisy:0.5", "S must name a strategy"),
        ("exploit:noisy:0:dp", "deterministic"),
        ("exploit:exploit:exploit:exploit:dp", "at most 4"),
        (&deep, "at most 4"),
    ] {
        assert!(
            reading::<Spec>(text).contains(cause),
            "{}",
            reading::<Spec>(text)
        );
    }
    for (text, cause) in [
        ("uniform:9..1", "write uniform:1..9"),
        ("uniform:1..100000000001", "±100,000,000,000"),
        ("uniform:1..99999999999999999999999", "±100,000,000,000"),
        ("uniform:1.5..3", "whole numbers"),
        ("normal:0:-1", "negative"),
        ("normal:0:1e11", "past the limit"),
        ("exponential:0", "above 0"),
        ("exponential:inf", "such as"),
        ("permutation:3", "nothing after"),
        ("unifrom:1..2", "did you mean 'uniform'?"),
    ] {
        assert!(
            reading::<Values>(text).contains(cause),
            "{}",
            reading::<Values>(text)
        );
    }
}

#[test]
fn a_costly_size_is_refused_with_the_limit_and_a_way_out() {
    for (name, most) in [
        ("dfs", 2_000),
        ("dp", 20_000),
        ("noisy:0.1:minimax", 20_000),
        ("exploit:greedy", 20_000),
        ("exploit:dp", 2_000),
    ] {
        assert!(
            spec(name).check_size(most).is_ok() && spec(name).check_size(most + 1).is_err(),
            "{name}"
        );
    }
    let refusal = spec("dfs").check_size(50_000).unwrap_err().to_string();
    assert!(
        refusal.contains("2,000") && refusal.contains("'perfect'"),
        "{refusal}"
    );
    for name in ["exploit:dfs", "mcts:1000000", "lookahead:100000"] {
        assert!(
            spec(name).check_size(32).is_ok() && spec(name).check_size(1_000_000).is_err(),
            "{name}"
        );
    }
    for name in ["greedy", "perfect", "random", "parity", "lookahead:4"] {
        assert!(spec(name).check_size(limits::MAX_SLICES).is_ok(), "{name}");
    }
}

fn reads_back_or_is_refused_in_a_line<T>(text: &str)
where
    T: FromStr<Err = InputError> + Display + Debug + PartialEq,
{
    match text.parse::<T>() {
        Ok(value) => assert_eq!(value.to_string().parse(), Ok(value)),
        Err(error) => assert!(!error.to_string().contains(char::is_control), "{error}"),
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn any_text_is_read_or_refused(text in prop_oneof![
        "(?s).{0,60}",
        "((noisy:[01]?\\.[0-9]|exploit|lookahead|mcts|greedy|dp|[0-9]{1,22}):?){1,6}",
        "(uniform|normal|exponential)((:|\\.\\.)-?[0-9]{1,21}(\\.5|e-?[0-9]{1,3})?){0,3}",
    ]) {
        reads_back_or_is_refused_in_a_line::<Spec>(&text);
        reads_back_or_is_refused_in_a_line::<Values>(&text);
        reads_back_or_is_refused_in_a_line::<Shape>(&text);
        reads_back_or_is_refused_in_a_line::<Engine>(&text);
    }
}
