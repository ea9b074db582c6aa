use super::{config, mutated_text};
use crate::input::cakes::{Limits, parse, typed};
use cake_game::check_cake;
use cake_game::limits::MAX_VALUE;
use proptest::prelude::*;
use proptest::sample::select;

const SAMPLES: [&str; 9] = [
    "3,1,4\n15,-9\n",
    "Title;;\nname;s1;s2\nplum;3,0;1\n\"fig; dry\";\"5\";9\n",
    "# note\n3 1 4 # more\ncake 1: 5 9\n",
    ",0,1\n0,3,1.0\n1,5,\n",
    "\"V1\" \"V2\"\n\"1\" 3 1\n",
    "| a | b |\n|---|---|\n| 1 | 2 |\n",
    "[[3, 1, 4], /* c */ [1e2, \"5\",],]",
    "{\"name\": \"a\\\"\", \"cake\": [3, 1], \"moves\": [0, 1]}\n{\"cakes\": {\"b\": [2]}}",
    "",
];
const WORDS: &str = ", ; | \" \"\" ' “ ” =\" : # // /* */ [ ] { } \\ . - − e 0 000 1e11 1e-9 99999999999999999999 null #N/A total name cake";

/// Cakes, and a file of them in some mixture of the ways in which people save one.
fn saved_cakes() -> impl Strategy<Value = (Vec<Vec<i64>>, String)> {
    let value = prop_oneof![0..10_i64, -1000..1000_i64, -MAX_VALUE..=MAX_VALUE];
    let cakes = prop::collection::vec(prop::collection::vec(value, 1..6), 1..5);
    let style = (
        select(&[",", ", ", ";", "; ", "\t", " ", "   "][..]),
        select(&["#", "\"#\"", "#.0"][..]),
        any::<[bool; 6]>(),
    );
    (cakes, style).prop_map(
        |(cakes, (separator, number, [title, header, names, padded, comments, spaced]))| {
            let width = cakes.iter().map(Vec::len).max().unwrap_or(0);
            let line = |name: &str, mut cells: Vec<String>| {
                cells.resize(if padded { width + 1 } else { cells.len() }, String::new());
                cells.splice(..0, names.then(|| name.to_owned()));
                cells.join(separator)
                    + if spaced { "\n\n" } else { "\n" }
                    + if comments { "# 1, 2; 3\n" } else { "" }
            };
            let mut text = if title { "Cakes of the year\n" } else { "" }.to_owned();
            text.extend(header.then(|| {
                line(
                    "name",
                    (1..=width).map(|slice| format!("s{slice}")).collect(),
                )
            }));
            for (index, cake) in cakes.iter().enumerate() {
                text += &line(
                    &format!("plum{index}"),
                    cake.iter()
                        .map(|value| number.replace('#', &value.to_string()))
                        .collect(),
                );
            }
            (cakes, text)
        },
    )
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_text_gives_valid_cakes_or_a_place_in_it(text in mutated_text(&SAMPLES, WORDS)) {
        match parse(&text, Limits::RUN) {
            Ok(found) => {
                prop_assert!(found.cakes.iter().all(|cake| check_cake(cake).is_ok()));
                prop_assert!(found.names.is_empty() || found.names.len() == found.cakes.len());
            }
            Err(problem) => prop_assert!(problem.place.is_none_or(|(line, column)| (1..=text.lines().count() + 1).contains(&line) && column > 0)),
        }
        prop_assert!(typed(&text).iter().all(|cake| check_cake(cake).is_ok()));
    }

    #[test]
    fn cakes_come_back_however_they_are_saved((cakes, text) in saved_cakes()) {
        prop_assert_eq!(parse(&text, Limits::RUN).map(|found| found.cakes).map_err(|problem| problem.to_string()), Ok(cakes));
    }

    #[test]
    fn a_slip_in_a_number_is_never_read_silently((_, text) in saved_cakes(), pick: prop::sample::Index) {
        let begins_number = |at: &usize| text[..*at].ends_with([',', ';', '\t', ' ']) && !text[..*at].rsplit('\n').next().unwrap().starts_with('#');
        let places: Vec<usize> = text.match_indices(|c: char| c.is_ascii_digit()).map(|(at, _)| at).filter(begins_number).collect();
        if !places.is_empty() {
            let mut slipped = text.clone();
            slipped.insert(*pick.get(&places) + 1, 'x');
            prop_assert!(!parse(&slipped, Limits::RUN).is_ok_and(|found| found.doubts.is_empty()), "{slipped:?}");
        }
    }
}
