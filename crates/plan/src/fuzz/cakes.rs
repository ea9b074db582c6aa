//! No text and no workbook makes the reader of cakes panic, or give a cake that cannot be played.

use super::{config, mutated, mutated_text};
use crate::input::{Layout, Limits, ReadOptions, Reading, parse_cake, read_cakes, samples};
use cake_game::check_cake;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use strum::VariantArray;

const SAMPLES: [&str; 13] = [
    "2\n3\n3 1 4\n2 5 9\n0\n",
    "cake,at,value\n1,1,3\n1,2,1\n2,1,5\n2,2,9\n",
    "x,3,1,4\n#y,5,9,14\nz,8,10,18\n",
    "name,cake,shape\nx,\"[3,1]\",row\n",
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

const SHEET: &str = r#"<row r="1"><c r="A1" s="1"><v>45322</v></c><c><f>1</f><v>3</v></c><c t="s"><v></v></c></row>"#;
const SHEET_WORDS: [&str; 7] = ["-", "0", "4294967295", "1e308", "NaN", "XFD", "</row><row>"];

fn options() -> impl Strategy<Value = ReadOptions> {
    let span = || option::weighted(0.2, select(&["1:", "2", "2:3", ":2", "9:"][..]));
    let layout = option::of(select(Layout::VARIANTS));
    (layout, span(), span()).prop_map(|(layout, columns, rows)| ReadOptions {
        layout,
        columns: columns.map(|text| text.parse().unwrap()),
        rows: rows.map(|text| text.parse().unwrap()),
        encoding: None,
    })
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_text_gives_valid_cakes_or_a_place_in_it(text in mutated_text(&SAMPLES, WORDS), options in options()) {
        match read_cakes(text.as_bytes(), options, Limits::RUN) {
            Ok(Reading { list, .. }) => {
                prop_assert!(list.cakes.iter().all(|cake| check_cake(cake).is_ok()));
                prop_assert!(list.names.is_empty() || list.names.len() == list.cakes.len());
            }
            Err(error) => prop_assert!(error.line().is_none_or(|line| (1..=text.lines().count() + 1).contains(&line))),
        }
        prop_assert!(parse_cake(&text).iter().all(|cake| check_cake(cake).is_ok()));
    }

    #[test]
    fn any_sheet_gives_valid_cakes_or_an_error(rows in mutated(vec![SHEET.into()], SHEET_WORDS.map(Vec::from).into())) {
        let bytes = samples::xlsx_of_sheets(&[("visible", &String::from_utf8_lossy(&rows))]);
        if let Ok(Reading { list, .. }) = read_cakes(&bytes[..], ReadOptions::default(), Limits::RUN) {
            prop_assert!(list.cakes.iter().all(|cake| check_cake(cake).is_ok()));
        }
    }
}
