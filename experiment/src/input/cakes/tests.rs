use super::*;

fn read_clean(text: &str) -> Found {
    parse(text, Limits::RUN).unwrap_or_else(|problem| panic!("{text:?}{problem}"))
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
        "003,-01,004\n015,009",
        "{\"columns\":[0,1,2],\"index\":[0,1],\"data\":[[3,-1,4],[15,9]]}",
        "{\"cakes\":[[3,-1,4],[15,9]],\"sizes\":[3,2]}",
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
        assert_eq!(found.cakes, [vec![3, -1, 4], vec![15, 9]], "{text:?}");
        assert!(
            found.names.is_empty() && found.doubts.is_empty(),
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
        ("cake,1,2,3\nplum,3,1,4\nfig,5,9", ["plum", "fig"]),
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
        assert_eq!(found.cakes, [vec![3, 1, 4], vec![5, 9]], "{text:?}");
        assert_eq!(found.names, names, "{text:?}");
        assert!(found.doubts.is_empty(), "{text:?}: {found:?}");
    }
}

#[test]
fn what_is_wrong_or_ambiguous_is_refused_with_its_place() {
    for (text, place, cause) in [
        ("3,1,4\n5,9.5", (2, 2), "fraction"),
        ("3;1,5;4", (1, 2), "fraction"),
        ("3;1\n1,5", (2, 1), "one slice or several"),
        ("plum;3,100,400", (1, 2), "one slice or several"),
        ("(6)\n1,2", (1, 1), "not a number"),
        ("3,1,4\n5,,9", (2, 2), "gap"),
        ("3,1,4\n,5,9", (2, 1), "gap"),
        (",1,4", (1, 1), "gap"),
        ("3\t\t4", (1, 2), "gap"),
        ("3,x,4\n5,9", (1, 2), "not a number"),
        ("x,1,4\n5,9,2", (1, 1), "not a number"),
        ("abc,1\n5,9", (1, 1), "not a number"),
        ("1O,1,4", (1, 1), "not a number"),
        ("3,1\n#N/A,9", (2, 1), "not a number"),
        ("NaN,1,4", (1, 1), "not a number"),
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
        ("cake 1,cake 2\n3,1\n4,1", (1, 1), "transpose"),
        ("a,3,1\nTotal,3,1", (2, 1), "`Total`"),
        ("a,3,1\nb\n", (2, 1), "text among"),
        ("[[3,1],\n [4,1.5]]", (2, 8), "fraction"),
        ("[[3,null]]", (1, 8), "gap"),
        ("[3,[1]]", (1, 4), "flat"),
        ("[[1],3]", (1, 6), "among cakes"),
        ("[[1],[]]", (1, 7), "at least one"),
        ("[3 1]", (1, 4), "write JSON"),
    ] {
        let problem = parse(text, Limits::RUN).expect_err(text);
        assert!(problem.message.contains(cause), "{text:?}{problem}");
        let (line, column) = problem.place.unwrap();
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
        ("{\"cake\": [1], \"shape\": \"row\"}", 1, "--shape"),
        ("3\n1\n4", 3, "one slice"),
    ] {
        let found = read_clean(text);
        assert_eq!(found.cakes.len(), cakes, "{text:?}");
        assert!(
            found.doubts[0].message.contains(doubt),
            "{text:?}: {found:?}"
        );
    }
}

#[test]
fn limits_hold_at_their_edges() {
    let limits = Limits {
        slices_in_cake: 3,
        slices_in_file: 5,
    };
    assert!(parse("1,2,3\n4,5", limits).is_ok());
    for (text, limit) in [
        ("1,2,3,4", "3 slices"),
        ("[1,2,3,4]", "3 slices"),
        ("1,2,3\n4,5,6", "5 slices"),
    ] {
        assert!(
            parse(text, limits).unwrap_err().message.contains(limit),
            "{text}"
        );
    }
    assert!(parse(&"[".repeat(100_000), limits).is_err());
    assert!(
        parse("# nothing\n", limits)
            .unwrap_err()
            .message
            .contains("no cake")
    );
}

#[test]
fn a_typed_cake_has_slices_only() {
    for text in ["-3,1,400", "-3 1 400", "[-3, 1, 400]", "-3; 1; 400;"] {
        assert_eq!(typed(text).unwrap(), [-3, 1, 400], "{text}");
    }
    for text in ["x,1,4", "", "3,,4", "[[1],[2]]", "1.5"] {
        assert!(typed(text).is_err(), "{text}");
    }
}
