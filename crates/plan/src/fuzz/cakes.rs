use super::{config, mutated_text};
use crate::input::{InputError, Layout, Limits, Reading, Warning, parse_cake, read_cakes};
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

fn read(text: &str, layout: Option<Layout>) -> Result<Reading, InputError> {
    read_cakes(text.as_bytes(), layout, Limits::RUN)
}

fn cakes_of(text: &str, layout: Option<Layout>) -> Result<Vec<Vec<i64>>, String> {
    let cakes = read(text, layout).map(|reading| reading.list.cakes);
    cakes.map_err(|error| format!("{error} in {text:?}"))
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_text_gives_valid_cakes_or_a_place_in_it(
        text in mutated_text(&SAMPLES, WORDS),
        layout in select(&[None, None, Some(Layout::Counted), Some(Layout::Columns)][..]),
    ) {
        match read(&text, layout) {
            Ok(Reading { list, .. }) => {
                prop_assert!(list.cakes.iter().all(|cake| check_cake(cake).is_ok()));
                prop_assert!(list.names.is_empty() || list.names.len() == list.cakes.len());
            }
            Err(error) => prop_assert!(error.line().is_none_or(|line| (1..=text.lines().count() + 1).contains(&line))),
        }
        prop_assert!(parse_cake(&text).iter().all(|cake| check_cake(cake).is_ok()));
    }

    #[test]
    fn cakes_come_back_however_they_are_saved((cakes, text) in saved_cakes()) {
        prop_assert_eq!(cakes_of(&text, None), Ok(cakes));
    }

    #[test]
    fn counted_cakes_come_back_wherever_their_lines_break(
        (cakes, _) in saved_cakes(),
        gaps in prop::collection::vec(select(&[" ", "\n", "  ", " \n\n", "\t"][..]), 32),
        is_closed: bool,
    ) {
        let counted = cakes.iter().flat_map(|cake| [&[cake.len() as i64], &cake[..]].concat());
        let text: String = counted.chain(is_closed.then_some(0)).zip(gaps).map(|(value, gap)| format!("{value}{gap}")).collect();
        prop_assert_eq!(cakes_of(&text, Some(Layout::Counted)), Ok(cakes));
        prop_assert!(!read(&text, None).is_ok_and(|reading| !reading.warnings.contains(&Warning::FitsCounted)), "{text:?}");
    }

    #[test]
    fn cakes_in_columns_come_back(
        (cakes, _) in saved_cakes(),
        (separator, padding) in select(&[(",", ""), (";", ""), ("\t", ""), (",", "NA"), (" ", "NA")][..]),
        has_header: bool,
    ) {
        let names = (0..cakes.len()).map(|index| format!("plum{index}"));
        let mut lines = Vec::from_iter(has_header.then(|| Vec::from_iter(names)));
        for slice in 0..cakes.iter().map(Vec::len).max().unwrap() {
            lines.push(cakes.iter().map(|cake| cake.get(slice).map_or(padding.to_owned(), i64::to_string)).collect());
        }
        let text: String = lines.iter().map(|cells| cells.join(separator) + "\n").collect();
        prop_assert_eq!(cakes_of(&text, Some(Layout::Columns)), Ok(cakes));
    }

    #[test]
    fn a_slip_in_a_number_is_never_read_silently((_, text) in saved_cakes(), pick: prop::sample::Index) {
        let begins_number = |at: &usize| text[..*at].ends_with([',', ';', '\t', ' ']) && !text[..*at].rsplit('\n').next().unwrap().starts_with('#');
        let places: Vec<usize> = text.match_indices(|c: char| c.is_ascii_digit()).map(|(at, _)| at).filter(begins_number).collect();
        if !places.is_empty() {
            let mut slipped = text.clone();
            slipped.insert(*pick.get(&places) + 1, 'x');
            prop_assert!(!read(&slipped, None).is_ok_and(|reading| reading.warnings.is_empty()), "{slipped:?}");
        }
    }
}
