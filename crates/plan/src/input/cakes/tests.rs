use super::*;

fn parse(text: &str, limits: Limits) -> Result<Reading> {
    read_cakes(text.as_bytes(), None, limits)
}

fn read_clean(text: &str) -> Reading {
    parse(text, Limits::RUN).unwrap_or_else(|error| panic!("{text:?}: {error}"))
}

fn read_as(text: &str, layout: Layout) -> Result<Reading> {
    read_cakes(text.as_bytes(), Some(layout), Limits::RUN)
}

#[test]
fn files_as_people_save_them_give_the_same_cakes() {
    for text in [
        "3,-1,4\n15,9",
        "3;-1;4\n15;9;\n",
        "3\t-1\t4\n15\t9\t\n",
        "  3   -1 4 \n15\u{a0}9\n",
        "3, -1, 4,\n15 ,\t9\n",
        "3 -1 4\n15,9\n",
        "3,0;-1,0;4,00\n15,0;9,0\n",
        "3.0,\u{2212}1.0,4.000\n1.5e1,+9\n",
        "\"3\",\"-1\", \"4\" \n'15',=\"9\"\n",
        "```csv\n3,-1,4\n15,9\n```",
        "name,slices\n,3,-1,4\n,15,9",
        "3,-1,4\n15,9,NA\nNA,NA,NA",
        "3;-1;4;null\n15;9;null;NaN",
        "[[3, -1, 4], [15, 9, null]]",
        "003,-01,004\n015,009",
        "{\"columns\":[0,1,2],\"index\":[0,1],\"data\":[[3,-1,4],[15,9]]}",
        "Cakes\n[3, -1, 4],\n(15, 9)",
        "\"3,-1,4\"\n\"15 9\"",
        "sep=;\n3;-1;4\n15;9\n",
        "My cakes,,\n,,\nslice 1,slice 2,slice 3\n3,-1,4\n,,\n15,9,\n",
        "Cake test data\n3 -1 4\n15 9\n",
        "# one\n3,-1,4 # two\n\n\"# three, quoted\",,\n// four\n15,9\n",
        ",,,\n,a,b,c\n,3,-1,4\n,15,9\n",
        "| a | b | c |\n|---|---|---|\n| 3 | -1 | 4 |\n| 15 | 9 | |\n",
        "a,b,c\n3,-1,4\na,b,c\n15,9\n",
        "[[3, -1, 4], [15, 9]]",
        "// cakes\n[\n  [3.0, \"-1\", 4,], /* , */\n  [15, 9],\n]\n",
        "[3,-1,4]\n[15,9]\n",
        "[3,-1,4],\n[15,9],\n",
        "{\"title\": \"x\", \"cakes\": [[3,-1,4],[15,9]]}",
        "{\"game\":0,\"values\":null,\"cake\":[3,-1,4],\"moves\":[2,0,1]}\n{\"slices\":[15,9]}",
    ] {
        let found = read_clean(text);
        assert_eq!(found.list.cakes, [vec![3, -1, 4], vec![15, 9]], "{text:?}");
        assert!(
            found.list.names.is_empty() && found.warnings.is_empty(),
            "{text:?}: {found:?}"
        );
    }
}

#[test]
fn a_leading_column_names_the_cakes() {
    for (text, names) in [
        (
            "plum,3,1,4\n\"fig, \"\"dry\"\"\",5,9",
            ["plum", "fig, \"dry\""],
        ),
        (
            "Cakes\nname,slices\nplum #1,3,1,4\n2024,5,9",
            ["plum #1", "2024"],
        ),
        (
            "\"ripe\n2 plum\",3,1,4\n9\" fig,5,9",
            ["ripe\n2 plum", "9\" fig"],
        ),
        ("name,slices\nplum,\"[3, 1, 4]\"\nfig,5 9", ["plum", "fig"]),
        ("plum: [3, 1, 4]\nfig: [5, 9]", ["plum", "fig"]),
        ("plum\t3,1,4\nfig\t5, 9", ["plum", "fig"]),
        ("plum 3 1 4\n\"dry fig\" 5 9", ["plum", "dry fig"]),
        ("cake 1: 3, 1, 4\ncake 2: 5, 9", ["cake 1", "cake 2"]),
        ("cake 1;3;1;4\ncake 2;5;9", ["cake 1", "cake 2"]),
        ("id,a,b,c\n7,3,1,4\n8,5,9", ["7", "8"]),
        ("#,a,b,c\n7,3,1,4\n8,5,9", ["7", "8"]),
        ("name,1,2,3\nplum,3,1,4\nfig,5,9", ["plum", "fig"]),
        ("cake,1,2,3\n7,3,1,4\n8,5,9", ["7", "8"]),
        (",plum: 3,1,4\n,fig: \"5\",9", ["plum", "fig"]),
        ("plum;\"3,1,4\"\nfig;\"5,9\"", ["plum", "fig"]),
        ("1: 3, 1, 4\n2: 5, 9", ["1", "2"]),
        ("plum,\"3,1,4\"\nfig,\"5,9\"", ["plum", "fig"]),
        ("plum,3 1 4\nfig,5 9", ["plum", "fig"]),
        ("id;slices\n7;3 1 4\n8;5 9", ["7", "8"]),
        ("id slices\n7 3 1 4\n8 5 9", ["7", "8"]),
        (",cake\n0,\"[3, 1, 4]\"\n1,\"[5, 9]\"", ["0", "1"]),
        (",Unnamed: 0,0,1,2\n0,0,3,1,4\n1,1,5,9,", ["0", "1"]),
        ("   0  1    2\n0  3  1  4.0\n1  5  9  NaN", ["0", "1"]),
        ("V1 V2 V3\n1 3 1 4\n2 5 9 NA", ["1", "2"]),
        (",0,1,2\n0,3,1,4.0\n1,5,9,", ["0", "1"]),
        (
            "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",3,1,4\n\"2\",5,9",
            ["1", "2"],
        ),
        ("{\"plum\": [3,1,4], \"fig\": [5,9]}", ["plum", "fig"]),
        (
            "[{\"name\": \"plum\", \"cake\": [3,1,4]}, {\"values\": [5,9], \"id\": 8}]",
            ["plum", "8"],
        ),
    ] {
        let found = read_clean(text);
        assert_eq!(found.list.cakes, [vec![3, 1, 4], vec![5, 9]], "{text:?}");
        assert_eq!(found.list.names, names, "{text:?}");
        assert!(found.warnings.is_empty(), "{text:?}: {found:?}");
    }
}

#[test]
fn what_is_wrong_or_ambiguous_is_refused_with_its_place() {
    for (text, place, cause) in [
        ("3,1,4\n5,9.5", (2, 2), "fraction"),
        ("3;1,5;4", (1, 2), "fraction"),
        ("3;1\n1,5", (2, 1), "one slice or several"),
        ("plum;3,100,400", (1, 2), "one slice or several"),
        ("1,2\n(6)", (2, 1), "not a number"),
        ("3,1,4\n5,,9", (2, 2), "gap"),
        ("3,1,4\n,5,9", (2, 1), "gap"),
        (",1,4", (1, 1), "gap"),
        ("3\t\t4", (1, 2), "gap"),
        ("3,x,4\n5,9", (1, 2), "not a number"),
        ("Cakes, spring\n3 4 x", (2, 3), "not a number"),
        ("x,1,4\n5,9,2", (2, 1), "name or a slice"),
        ("inf,1\n5,9\n2,6", (1, 1), "not a number"),
        ("abc,1\n5,9", (2, 1), "name or a slice"),
        ("1O,1,4", (1, 1), "not a number"),
        ("3,1\n#N/A,9", (2, 1), "gap"),
        ("NaN,1,4", (1, 1), "gap"),
        ("$3,$1\n5,9", (1, 1), "not a number"),
        ("3,1\nthe end", (2, 1), "text among"),
        ("3,1,4\nx,5,9", (1, 1), "name or a slice"),
        ("1.000;2", (1, 1), "two ways"),
        ("1 234;2", (1, 1), "two ways"),
        ("1,000,2,050", (1, 2), "thousands"),
        ("100,000", (1, 2), "thousands"),
        ("1,200, 3,400", (1, 2), "thousands"),
        ("3,100000000001", (1, 2), "100,000,000,000"),
        ("s1,s2,total\n3,1,4", (1, 3), "`total`"),
        ("trial,s1,s2\n1,3,1", (1, 1), "`name`"),
        ("3,NaN,4", (1, 2), "gap"),
        ("1,000,2", (1, 2), "thousands"),
        ("fig,5\nplum,\"1,000,2\"", (2, 1), "text among"),
        ("\"plum,3,1\n\"fig\",5,9", (1, 1), "close its quote"),
        (
            "{\"cake\":[1],\"pie\":[2],\"name\":\"x\"}",
            (1, 33),
            "several lists",
        ),
        ("a,3,1\nTotal,3,1", (2, 1), "`Total`"),
        ("a,3,1\nb\n", (2, 1), "text among"),
        ("[[3,1],\n [4,1.5]]", (2, 8), "fraction"),
        ("[[3,null,4]]", (1, 11), "gap"),
        ("[3,[1]]", (1, 4), "flat"),
        ("[[1],3]", (1, 6), "among cakes"),
        ("[[1],[]]", (1, 7), "at least one"),
        ("[3 1]", (1, 4), "write JSON"),
    ] {
        let problem = parse(text, Limits::RUN).expect_err(text);
        assert!(problem.to_string().contains(cause), "{text:?}: {problem}");
        let InputError::Invalid { line, column, .. } = problem else {
            panic!("{text:?}: {problem}");
        };
        // The JSON parser's column is at the value's end, or just past it.
        let slack = usize::from(json::is_json(text));
        assert!(
            line == place.0 && column.abs_diff(place.1) <= slack,
            "{text:?}{problem}"
        );
    }
}

#[test]
fn a_guess_is_never_silent() {
    for (text, cakes, doubt) in [
        ("My 3 cakes\n3 1 4\n5 9", 2, "title"),
        ("Cakes, 2024\n3,1,4\n5,9", 2, "title"),
        ("2024-01-31\n3,1,4", 1, "title"),
        ("0,1,2\n3,1,4", 2, "numbers the columns"),
        ("{\"cake\": [1], \"shape\": \"row\"}", 1, "`shape`"),
        (
            "{\"cakes\":[[3,-1,4],[15,9]],\"sizes\":[3,2]}",
            2,
            "`sizes`",
        ),
        ("Cakes, 2024\nplum,3,1\nfig,5,9", 3, "if it is a title"),
        ("Cakes, 2024\nname,a,b\nplum,3,1", 1, "as a title"),
        ("{\"name\":\"x\",\"cake\":[1],\"pie\":[2]}", 1, "`pie`"),
        (
            "cake,slice,value\nplum,0,3\nplum,1,2\nplum,2,10\nfig,0,7\nfig,1,1\nfig,2,9",
            6,
            "long form",
        ),
        ("slice,value\n1,3\n2,2\n3,10", 3, "long form"),
        ("5,9\n5,9\n5,9\n5,9\n5,9\n7,1", 6, "4 of its 6 cakes repeat"),
        ("3\n1\n4", 3, "one slice"),
    ] {
        let found = read_clean(text);
        assert_eq!(found.list.cakes.len(), cakes, "{text:?}");
        assert!(
            found
                .warnings
                .iter()
                .any(|warning| warning.to_string().contains(doubt)),
            "{text:?}: {found:?}"
        );
    }
}

#[test]
fn limits_hold_at_their_edges() {
    let limits = Limits {
        in_cake: 3,
        in_file: 5,
    };
    assert!(parse("1,2,3\n4,5", limits).is_ok());
    for (text, limit) in [
        ("1,2,3,4", "3 slices"),
        ("[1,2,3,4]", "3 slices"),
        ("1,2,3\n4,5,6", "5 slices"),
    ] {
        assert!(
            parse(text, limits).unwrap_err().to_string().contains(limit),
            "{text}"
        );
    }
    assert!(parse(&"[".repeat(100_000), limits).is_err());
    assert!(
        parse("# nothing\n", limits)
            .unwrap_err()
            .to_string()
            .contains("no cake")
    );
}

#[test]
fn a_typed_cake_has_slices_only() {
    for text in ["-3,1,400", "-3 1 400", "[-3, 1, 400]", "-3; 1; 400;"] {
        assert_eq!(parse_cake(text).unwrap(), [-3, 1, 400], "{text}");
    }
    for text in ["x,1,4", "", "3,,4", "[[1],[2]]", "1.5"] {
        assert!(parse_cake(text).is_err(), "{text}");
    }
}

#[test]
fn data_frames_read_alike_whatever_the_separator() {
    for separator in [",", ", ", ";", "\t", "|", " "] {
        for (text, names) in [
            // pandas, and then R's write.csv and write.table.
            (",0,1,2,3\n0,3,2,10,4\n1,7,1,9,\n", ["0", "1"]),
            (",a,b,c,d\n0,3,2,10,4\n1,7,1,9,\n", ["0", "1"]),
            (",0,1,2,3\nplum,3,2,10,4\nfig,7,1,9,\n", ["plum", "fig"]),
            (
                ",name,a,b,c,d\n0,plum,3,2,10,4\n1,fig,7,1,9,\n",
                ["plum", "fig"],
            ),
            (
                ",flavour,a,b,c,d\n0,plum,3,2,10,4\n1,fig,7,1,9,\n",
                ["plum", "fig"],
            ),
            (
                "'','V1','V2','V3','V4'\n'1',3,2,10,4\n'2',7,1,9,NA\n",
                ["1", "2"],
            ),
            ("'a','b','c','d'\n'1',3,2,10,4\n'2',7,1,9,NA\n", ["1", "2"]),
            (
                "'name','a','b','c','d'\n'1','plum',3,2,10,4\n'2','fig',7,1,9,NA\n",
                ["plum", "fig"],
            ),
        ] {
            let text = text.replace(',', separator).replace('\'', "\"");
            let Reading { list, warnings, .. } = read_clean(&text);
            assert_eq!(list.cakes, [vec![3, 2, 10, 4], vec![7, 1, 9]], "{text:?}");
            assert!(
                list.names == names && warnings.is_empty(),
                "{text:?}: {list:?} {warnings:?}"
            );
        }
    }
}

#[test]
fn no_cake_is_dropped_because_of_its_name() {
    for name in [
        "pizza", "cake", "game", "row", "data", "values", "index", "NA", "#1", "2nd",
    ] {
        for text in [
            format!("\"{name}\",1,2,3\nplum,4,5,6"),
            format!("{{\"{name}\": [1, 2, 3], \"plum\": [4, 5, 6]}}"),
        ] {
            // As a heading over numbered columns, `index` is what pandas writes.
            if !text.starts_with("\"index") {
                let Reading { list, .. } = read_clean(&text);
                assert_eq!(list.cakes, [[1, 2, 3], [4, 5, 6]], "{text}");
                assert_eq!(list.names, [name, "plum"], "{text}");
            }
        }
    }
}

#[test]
fn a_counted_file_is_pointed_out_and_read_when_the_user_says_so() {
    for (text, cakes) in [
        ("4\n6 20 30 9\n", vec![vec![6, 20, 30, 9]]),
        ("6\n5 12 3\n8 40 7\n", vec![vec![5, 12, 3, 8, 40, 7]]),
        ("2 0 0\n1 -5\n0\n", vec![vec![0, 0], vec![-5]]),
    ] {
        assert_eq!(read_clean(text).warnings, [Warning::FitsCounted]);
        assert_eq!(read_as(text, Layout::Rows).unwrap().warnings, []);
        assert_eq!(read_as(text, Layout::Counted).unwrap().list.cakes, cakes);
    }
    for (text, error) in [
        (
            "1 5\n3\n1 2",
            "line 2, column 1: this counts 3 slices, but the file ends after 2",
        ),
        ("1 5 0\n1 5", "line 2, column 1: this follows the closing 0"),
        (
            "1 5\n-2 1",
            "line 2, column 1: a count of slices must be at least 0",
        ),
        (
            "500001 1",
            "line 1, column 1: `500001` is past the limit of 500,000",
        ),
        ("[1, 5]", "it is JSON"),
    ] {
        let found = read_as(text, Layout::Counted).unwrap_err().to_string();
        assert!(found.starts_with(error), "{found}");
    }
}

#[test]
fn columns_are_cakes_when_the_user_says_so() {
    for (text, names) in [
        ("5,3\n9,1\n,4", &[][..]),
        ("cake 1,cake 2\n5,3\n9,1\n,4", &["cake 1", "cake 2"]),
        (",pizza,fig\n0,5,3\n1,9,1\n2,NA,4", &["pizza", "fig"]),
        ("Cakes\nslice;a;b\n1;5;3\n2;9;1\n3;;4", &["a", "b"]),
    ] {
        let Reading { list, warnings, .. } = read_as(text, Layout::Columns).unwrap();
        assert_eq!(list.cakes, [vec![5, 9], vec![3, 1, 4]], "{text}");
        assert!(list.names == names && warnings.is_empty(), "{text}");
    }
    for (text, error) in [("5,3\n,1\n9,4", "gap"), ("5  3\n   1", "write NA")] {
        let found = read_as(text, Layout::Columns).unwrap_err().to_string();
        assert!(found.contains(error), "{found}");
    }
    let by_rows = parse("cake 1,cake 2\n3,1\n4,1", Limits::RUN);
    assert!(matches!(
        by_rows,
        Err(InputError::CakesInColumns { line: 1 })
    ));
}

#[test]
fn the_summary_says_what_was_read_and_skipped() {
    assert_eq!(
        read_clean("Cakes\n,name,a,b\n0,plum,3,2,10,4,1,1,8\n# later\n1,fig,7,1").summary(),
        "read 2 cakes of 2 to 7 slices; the first, `plum`, is 3 2 10 4 1 1 ...; skipped line 1 (title), \
         line 2 (header), column 1 (labels), column 2 (labels), line 4 (comment)"
    );
    assert_eq!(
        read_clean("7").summary(),
        "read 1 cake of 1 slice; the first is 7; skipped nothing"
    );
}
