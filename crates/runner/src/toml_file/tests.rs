use super::*;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
struct Sample {
    names: Vec<String>,
    move_seconds: f64,
    anything: Value,
    inner: Option<Inner>,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Inner {
    batch_games: u64,
}

fn refusal(text: &str) -> TomlError {
    parse::<Sample>(text).unwrap_err()
}

#[test]
fn keys_may_be_in_any_case_and_have_either_dash() {
    let file = parse::<Sample>("Move-Seconds = 0.5\n[INNER]\nbatch_games = 0x10").unwrap();
    assert_eq!(file.value.move_seconds, 0.5);
    assert_eq!(file.value.inner, Some(Inner { batch_games: 16 }));
    assert_eq!(file.lines.of_key("inner.batch-games"), Some(3));
    assert_eq!(file.lines.of_key("names"), None);
}

#[test]
fn each_text_of_a_list_has_its_own_line() {
    let lines = parse::<Sample>("names = [\n'a',\n\n'b']").unwrap().lines;
    assert_eq!(Vec::from_iter(lines.texts("names")), [("a", 2), ("b", 4)]);
    assert!(!lines.is_empty());
    assert!(parse::<Sample>("# nothing").unwrap().lines.is_empty());
}

#[test]
fn a_type_that_takes_anything_gets_what_was_typed() {
    for (typed, given) in [
        ("1.000", json!("1.000")),
        ("[1e6, 2]", json!(["1e6", 2])),
        ("2027-03-01", json!("2027-03-01")),
        ("['only']", json!("only")),
        ("18446744073709551615", json!(u64::MAX)),
        ("18446744073709551616", json!("18446744073709551616")),
    ] {
        let file = parse::<Sample>(&format!("anything = {typed}")).unwrap();
        assert_eq!(file.value.anything, given);
    }
}

#[test]
fn a_mistake_has_its_line_and_its_key() {
    for (text, key, message) in [
        (
            "\nname = []",
            "",
            "line 2: unknown key `name`; did you mean `names`?",
        ),
        (
            "[inner]\nzzz = 1",
            "inner",
            "line 2: unknown key `zzz`; the keys are batch-games",
        ),
        (
            "names = []\nNAMES = []",
            "",
            "line 2: `names` is set twice; remove one",
        ),
        (
            "\ninner = [1]",
            "inner",
            "line 2: `inner` is no key of its own; write a table such as [inner]",
        ),
        (
            "\n[inner]",
            "inner",
            "line 2: the key `batch-games` is missing",
        ),
        (
            "names = [\n'a',\n3]",
            "names",
            "line 3: expected a string, but found integer `3`",
        ),
        (
            "```toml\nnames = []\n```",
            "",
            "line 1: this is a Markdown code fence; remove it, and the closing one",
        ),
    ] {
        let error = refusal(text);
        assert_eq!(
            (error.key.as_str(), error.to_string().as_str()),
            (key, message)
        );
    }
}

#[test]
fn an_open_bracket_is_blamed_where_it_began() {
    let error = refusal("# list\nnames = ['a',\n\nmove_seconds = 1\n");
    assert_eq!(error.line, 2);
    assert!(matches!(error.problem, Problem::Syntax { .. }), "{error}");
}

#[test]
fn no_break_spaces_are_spaces_unless_the_file_parses_with_them() {
    let names = |text: &str| parse::<Sample>(text).unwrap().value.names;
    assert_eq!(names("names\u{a0}= ['a']"), ["a"]);
    assert_eq!(names("names = ['a\u{a0}b']"), ["a\u{a0}b"]);
}
