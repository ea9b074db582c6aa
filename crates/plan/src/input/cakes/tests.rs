use super::*;
use crate::input::OptionStyle;
use cake_game::Shape;

/// `flags` are as on the command line.
fn options(flags: &str) -> ReadOptions {
    let mut options = ReadOptions::default();
    for pair in Vec::from_iter(flags.split_whitespace()).chunks(2) {
        match pair {
            ["--layout", text] => options.layout = Some(text.parse().unwrap()),
            ["--columns", text] => options.columns = Some(text.parse().unwrap()),
            ["--rows", text] => options.rows = Some(text.parse().unwrap()),
            _ => panic!("{flags}"),
        }
    }
    options
}

fn read(text: &str, flags: &str) -> CakeList {
    let reading = read_cakes(text.as_bytes(), options(flags), Limits::RUN);
    let advised = |error: InputError| format!("{error}{}", error.advice(OptionStyle::Flag));
    let reading = reading.unwrap_or_else(|error| panic!("{text:?} {flags}: {}", advised(error)));
    reading.list
}

fn refusal(text: &str, flags: &str) -> String {
    let error = read_cakes(text.as_bytes(), options(flags), Limits::RUN).expect_err(text);
    format!("{error}{}", error.advice(OptionStyle::Flag))
}

#[test]
fn files_as_people_save_them_give_the_same_cakes() {
    for text in [
        "3,-1,4\n15,9",
        "3;-1;4\n15;9;\n",
        "3\t-1\t4\n15\t9\t\n",
        "  3   -1 4 \n15\u{a0}9\n",
        "3, -1, 4,\n15 ,\t9\n",
        "3,0;-1,0;4,00\n15,0;9,0\n",
        "3.0,\u{2212}1.0,4.000\n1.5e1,+9\n",
        "\"3\",\"-1\", \"4\" \n15,\"9\"\n",
        "```csv\n3,-1,4\n15,9\n```",
        "name,slices\n,3,-1,4\n,15,9",
        "3,-1,4\n15,9,NA\nNA,NA,NA",
        "3;-1;4;null\n15;9;null;NaN",
        "[[3, -1, 4], [15, 9, null]]",
        "03,-1,04\n15,09",
        "\"3,-1,4\"\n\"15 9\"",
        "#3,1,4\n3,-1,4\n#two\n15,9",
        "sep=;\n3;-1;4\n15;9\n",
        "My cakes,,\n,,\nslice 1,slice 2,slice 3\n3,-1,4\n,,\n15,9,\n",
        "My cakes\n3 -1 4\n15 9\n",
        "# one\n3,-1,4 # \"two\"\n\n\"# three, quoted\",,\n// four\n15,9\n",
        ",,,\n,a,b,c\n,3,-1,4\n,15,9\n",
        "| a | b | c |\n|---|---|---|\n| 3 | -1 | 4 |\n| 15 | 9 | |\n",
        "a,b,c\n3,-1,4\na,b,c\n15,9\n",
        "[[3, -1, 4], [15, 9]]",
        "// cakes\n[\n  [3.0, \"-1\", 4], # one\n  [15, 9]\n]\n",
        "[3,-1,4]\n[15,9]\n",
        "{\"title\": \"x\", \"cakes\": [[3,-1,4],[15,9]]}",
        "{\"game\":0,\"values\":null,\"cake\":[3,-1,4],\"moves\":[2,0,1]}\n{\"slices\":[15,9]}",
    ] {
        let list = read(text, "");
        assert_eq!(list.cakes, [vec![3, -1, 4], vec![15, 9]], "{text:?}");
        assert!(list.names.is_empty(), "{text:?}: {list:?}");
    }
}

#[test]
fn a_column_of_text_names_the_cakes() {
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
        ("a,b,c,name\n3,1,4,plum\n5,9,,fig", ["plum", "fig"]),
        ("plum,3,1,4,too sweet\nfig,5,9,,", ["plum", "fig"]),
        (
            "Year,2024\nname,a,b,c\nplum,3,1,4\nfig,5,9",
            ["plum", "fig"],
        ),
        (
            "2024-01-31,3,1,4\n2024-02-01,5,9",
            ["2024-01-31", "2024-02-01"],
        ),
        ("#1,3,1,4\n#2,5,9", ["#1", "#2"]),
        ("\"#1\",3,1,4\nNA,5,9", ["#1", "NA"]),
        ("plum 3 1 4\n\"dry fig\" 5 9", ["plum", "dry fig"]),
        ("cake 1: 3, 1, 4\ncake 2: 5, 9", ["cake 1", "cake 2"]),
        ("cake 1;3;1;4\ncake 2;5;9", ["cake 1", "cake 2"]),
        ("name,1,2,3\nplum,3,1,4\nfig,5,9", ["plum", "fig"]),
        ("plum;\"3,1,4\"\nfig;\"5,9\"", ["plum", "fig"]),
        ("1: 3, 1, 4\n2: 5, 9", ["1", "2"]),
        ("plum,\"3,1,4\"\nfig,\"5,9\"", ["plum", "fig"]),
        ("plum,3 1 4\nfig,5 9", ["plum", "fig"]),
        ("id;slices\n7;3 1 4\n8;5 9", ["7", "8"]),
        (",cake\n0,\"[3, 1, 4]\"\n1,\"[5, 9]\"", ["0", "1"]),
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
        let list = read(text, "");
        assert_eq!(list.cakes, [vec![3, 1, 4], vec![5, 9]], "{text:?}");
        assert_eq!(list.names, names, "{text:?}");
    }
}

#[test]
fn what_is_wrong_is_refused_with_its_place() {
    for (text, line, column, cause) in [
        ("3,1,4\n5,9.5", 2, "B", "fraction"),
        ("3;1,5;4", 1, "B", "fraction"),
        ("3;1\n1,0", 2, "A", "two ways"),
        ("plum;3,100,400", 1, "B", "two ways"),
        ("1,2\n(6)", 2, "A", "not a number"),
        ("3,1,4\n5,,9", 2, "B", "gap"),
        ("3,1,4\n,5,9", 2, "A", "gap"),
        ("3\t\t4", 1, "B", "gap"),
        ("3,1\n#N/A,9", 2, "A", "gap"),
        ("NaN,1,4", 1, "A", "gap"),
        ("3,x,4\n5,9", 1, "B", "not a number"),
        ("3,1,4\n5,9,x", 2, "C", "not a number"),
        ("3,1,4\n5,9,2,6x", 2, "D", "not a number"),
        ("a,b,c\n3,1,x\n5,9,2", 2, "C", "not a number"),
        ("3,1,4 (best)", 1, "C", "not a number"),
        ("3, 1, #REF!", 1, "C", "not a number"),
        ("Cakes, spring\n3 x 4", 2, "B", "not a number"),
        ("x,1,4\n5,9,2", 1, "A", "not a number"),
        ("inf,1,4", 1, "A", "not a number"),
        ("1O,1,4", 1, "A", "not a number"),
        ("3 kg,1,4", 1, "A", "not a number"),
        ("R$3,1,4", 1, "A", "not a number"),
        ("3,1,-", 1, "C", "not a number"),
        ("3,1,4%", 1, "C", "not a number"),
        ("$3,$1\n5,9", 1, "A", "not a number"),
        ("3,1\nthe end", 2, "A", "not a number"),
        ("plum,3,1\nfig\n", 2, "B", "at least one slice"),
        ("1.000;2", 1, "A", "two ways"),
        ("1 234;2", 1, "A", "two ways"),
        ("1,000,2,050", 1, "B", "thousands"),
        ("1,200, 3,400", 1, "B", "thousands"),
        ("3,100000000001", 1, "B", "100,000,000,000"),
        ("cake,shape\n\"[3,1]\",round", 2, "B", "unknown shape"),
        (
            "game,shape,openings\n0,ring,\"[3,1]\"",
            2,
            "B",
            "not a number",
        ),
        (
            &("plum,3,1\n".repeat(300) + "5,9,2"),
            301,
            "A",
            "name or a slice",
        ),
        ("'15',9", 1, "A", "not a number"),
        ("3,=\"9\"", 1, "B", "not a number"),
        ("003,-01,004", 1, "C", "thousands"),
        ("  3,100,  4", 1, "B", "thousands"),
        ("# cakes\n3,1\n-,-", 3, "A", "not a number"),
        ("[3,1,]", 1, "6", "write JSON"),
        ("[3,1],\n[5,9]", 1, "6", "write JSON"),
        ("/* one */ [3,1]", 1, "1", "write JSON"),
        (r#"{"index":[0],"data":[[3,1]]}"#, 1, "28", "another list"),
        (
            r#"{"name":null,"index":[0],"data":[3]}"#,
            1,
            "36",
            "another list",
        ),
        ("[[3,1],\n [4,1.5]]", 2, "7", "fraction"),
        ("[[3,null,4]]", 1, "11", "gap"),
        ("[3,[1]]", 1, "7", "flat"),
        ("[[1],3]", 1, "7", "flat"),
        ("[[1],{}]", 1, "7", "no cake"),
        ("[[1],null]", 1, "10", "flat"),
        ("[[1],[]]", 1, "7", "at least one"),
        ("[3 1]", 1, "4", "write JSON"),
        (
            r#"{"cake":[1],"pie":[2],"name":"x"}"#,
            1,
            "33",
            "another list",
        ),
        (
            r#"{"name":"x","cake":[1],"pie":[2]}"#,
            1,
            "33",
            "another list",
        ),
        (r#"{"sizes":[1],"cakes":[[2]]}"#, 1, "27", "another list"),
    ] {
        let message = refusal(text, "");
        let place = format!("line {line}, column {column}: ");
        assert!(
            message.starts_with(&place) && message.contains(cause),
            "{text:?}: {message}"
        );
    }
}

/// Each file holds the cakes 3 1 4 and 5 9 2, and something that may be slices too.
#[test]
fn a_second_reading_is_refused_with_the_option_that_chooses() {
    for (text, flag) in [
        ("3\n3 1 4\n3\n5 9 2\n0", "--layout counted"),
        ("2\n3\n3 1 4\n3\n5 9\n2", "--layout counted"),
        ("3,3,1,4\n3,5,9,2", "--layout counted"),
        ("plum,fig\n3,5\n1,9\n4,2", "--layout columns"),
        ("cake 1,cake 2\n3,5\n1,9\n4,2", "--layout columns"),
        ("1,0,3\n1,1,1\n1,2,4\n2,0,5\n2,1,9\n2,2,2", "--layout long"),
        ("1,3\n2,5\n1,1\n2,9\n1,4\n2,2", "--layout long"),
        ("x,3\nx,1\nx,4\ny,5\ny,9\ny,2", "--layout long"),
        ("x,3,4\nx,1,3\nx,2,1\ny,1,5\ny,2,9\ny,3,2", "--layout long"),
        ("My 3 cakes\n3 1 4\n5 9 2", "--rows 2:"),
        ("Cakes, 2024\n3,1,4\n5,9,2", "--rows 2:"),
        ("3 1 x\n3,1,4\n5,9,2", "--rows 2:"),
        ("2\n3,1,4\n5,9,2", "--rows 2:3"),
        ("2 3\n3 1 4\n5 9 2", "--rows 2:3"),
        ("0,1,2\n3,1,4\n5,9,2", "--rows 2:3"),
        ("pizza,1,2,3\nx,3,1,4\ny,5,9,2", "--rows 2:3"),
        ("8,10,6\n3,1,4\n5,9,2", "--rows 2:3"),
        ("3,1,4\n5,9,2\n\n8,10,6", "--rows 1:2"),
        ("3,1,4\n5,9,2\n24", "--rows 1:2"),
        ("x,3,1,4\ny,5,9,2\nMoyenne,4,5,3", "--rows 1:2"),
        ("x,3,1,4\ny,5,9,2\n合計,8,10,6\nmax,5,9,4", "--rows 1:2"),
        (
            "x,3,1,4\ny,5,9,2\nx+y,8,10,6\nu,1,1,2\nv,2,2,7\nu+v,3,3,9",
            "--rows 1:2",
        ),
        ("1,3,1,4\n2,5,9,2", "--columns B:"),
        ("8,3,1,4\n16,5,9,2", "--columns B:"),
        ("x,3,3,1,4\ny,3,5,9,2", "--columns C:"),
        ("3,1,4,8\n5,9,2,16", "--columns A:C"),
        ("3,1,4,0\n5,9,2,1", "--columns A:C"),
        ("id,a,b,c\n7,3,1,4\n8,5,9,2", "--columns B:"),
        ("#,a,b,c\n7,3,1,4\n8,5,9,2", "--columns B:"),
        ("cake,1,2,3\n7,3,1,4\n8,5,9,2", "--columns B:"),
        ("id slices\n7 3 1 4\n8 5 9 2", "--columns B:"),
        ("s1,s2,s3,best\n3,1,4,4\n5,9,2,9", "--columns A:C"),
        (",Unnamed: 0,0,1,2\n0,0,3,1,4\n1,1,5,9,2", "--columns C:"),
    ] {
        let message = refusal(text, "");
        let offer = format!("\n  {flag} reads 2 cakes of 3 slices");
        assert!(message.contains(&offer), "{text:?}: {message}");
        assert_eq!(read(text, flag).cakes, [[3, 1, 4], [5, 9, 2]], "{text:?}");
        // The other option settles the same question.
        let other = message.lines().last().unwrap().split_whitespace().take(2);
        let other = options(&Vec::from_iter(other).join(" "));
        let again = read_cakes(text.as_bytes(), other, Limits::RUN);
        assert!(
            !matches!(again, Err(InputError::Ambiguous { .. })),
            "{text:?}: {again:?}"
        );
    }
}

#[test]
fn an_option_settles_only_its_own_question() {
    let text = "3,1,4,8\n5,9,2,16\n8,10,6,24";
    assert!(refusal(text, "--layout rows").contains("--rows 1:2"));
    assert!(refusal(text, "--rows 1:2").contains("--columns A:C"));
    assert_eq!(
        read(text, "--rows :2 --columns 1:3").cakes,
        [[3, 1, 4], [5, 9, 2]]
    );
    assert!(refusal("3,1,4,8\n5,9,14", "").contains("remove them"));
}

#[test]
fn rows_and_columns_cut_a_part_out_of_any_table() {
    let text = "Made in 2024\nname,n,a,b,$\nplum,2,3,1,$4\nfig,2,5,9,$2\nlime,2,6,5,$3\nThe end";
    let list = read(text, "--rows 4:5 --columns c:D");
    assert_eq!(list.cakes, [[5, 9], [6, 5]]);
    assert_eq!(list.names, ["fig", "lime"]);
    for wrong in ["", "0", "3:2", "B:A", "name", "1:2:3", "-1"] {
        assert!(wrong.parse::<crate::input::Columns>().is_err(), "{wrong}");
    }
    assert!(refusal("[3, 1]", "--rows 2").ends_with("leave out --rows 2:2"));
}

#[test]
fn plain_rows_that_people_type_are_not_questioned() {
    for text in [
        "1,2,3\n4,5,6\n7,8,9",
        "1 2\n3 4",
        "3,1,4,1",
        "1,2\n1,2\n1,2\n1,2",
        "7",
        "0,0,0\n0,0,0\n0,0,0",
    ] {
        assert_eq!(read(text, "").cakes.len(), text.lines().count());
    }
}

#[test]
fn a_cakes_shape_is_read() {
    for text in [
        r#"[{"cake": [3, 1], "shape": "row"}, {"cake": [5, 9]}]"#,
        r#"{"shape": "ROW", "cakes": [[3, 1], {"cake": [5, 9], "shape": "ring"}]}"#,
        "shape,a,b\nrow,3,1\nring,5,9",
        "cake,Shape\n3 1,row\n5 9,",
    ] {
        let list = read(text, "");
        assert_eq!(
            [list.shape(0), list.shape(1)],
            [Shape::Row, Shape::Ring],
            "{text}"
        );
        assert!(
            list.cakes == [[3, 1], [5, 9]] && list.names.is_empty(),
            "{list:?}"
        );
        assert_eq!(
            read(&serde_json::to_string(&list).unwrap(), "").shape(0),
            Shape::Row
        );
    }
}

#[test]
fn limits_hold_at_their_edges() {
    let limits = Limits {
        in_cake: 3,
        in_file: 5,
    };
    let parse = |text: &str, limits| read_cakes(text.as_bytes(), ReadOptions::default(), limits);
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
            let list = read(&text, "");
            assert_eq!(list.cakes, [vec![3, 2, 10, 4], vec![7, 1, 9]], "{text:?}");
            assert_eq!(list.names, names, "{text:?}");
        }
    }
}

#[test]
fn a_data_frame_with_spaces_may_begin_with_a_short_cake() {
    let list = read(" 0 1 2\n0 5 9 \n1 3 1 4\n", "");
    assert_eq!(list.cakes, [vec![5, 9], vec![3, 1, 4]]);
}

#[test]
fn no_cake_is_dropped_because_of_its_name() {
    for name in [
        "pizza", "cake", "game", "row", "data", "values", "index", "NA", "#1", "2nd", "# a", "#a",
        "//a", "a 1 # b",
    ] {
        for text in [
            format!("\"{name}\",1,2,3\nplum,4,5,6"),
            format!("{{\"{name}\": [1, 2, 3], \"plum\": [4, 5, 6]}}"),
        ] {
            let list = read(&text, "");
            assert_eq!(list.cakes, [[1, 2, 3], [4, 5, 6]], "{text}");
            assert_eq!(list.names, [name, "plum"], "{text}");
        }
    }
}

#[test]
fn a_counted_file_is_read_when_the_user_says_so() {
    for (text, cakes) in [
        ("4\n6 20 30 9\n", vec![vec![6, 20, 30, 9]]),
        ("6\n5 12 3\n8 40 7\n", vec![vec![5, 12, 3, 8, 40, 7]]),
        ("2 0 0\n1 -5\n0\n", vec![vec![0, 0], vec![-5]]),
    ] {
        assert!(refusal(text, "").contains("--layout counted"));
        assert_eq!(read(text, "--layout counted").cakes, cakes);
    }
    for (text, error) in [
        (
            "1 5\n3\n1 2",
            "line 2, column A: this counts 3 slices, but 2",
        ),
        ("1 5 0\n1 5", "line 1, column C: this counts 0 slices"),
        ("1 5\n-2 1", "line 2, column A: this counts -2 slices"),
        ("2\n1 5\n1 7", "it can be read in two ways"),
        ("[1, 5]", "it is JSON"),
    ] {
        let message = refusal(text, "--layout counted");
        assert!(message.starts_with(error), "{message}");
    }
}

#[test]
fn columns_are_cakes_when_the_user_says_so() {
    for (text, flags, names) in [
        ("5,3\n9,1\n,4", "", &[][..]),
        ("cake 1,cake 2\n5,3\n9,1\n,4", "", &["cake 1", "cake 2"]),
        (",pizza,fig\n0,5,3\n1,9,1\n2,NA,4", "", &["pizza", "fig"]),
        (
            "Cakes\nslice;a;b\n1;5;3\n2;9;1\n3;;4",
            "--columns B:",
            &["a", "b"],
        ),
    ] {
        let list = read(text, &format!("--layout columns {flags}"));
        assert_eq!(list.cakes, [vec![5, 9], vec![3, 1, 4]], "{text}");
        assert_eq!(list.names, names, "{text}");
    }
    for (text, error) in [
        ("5,3\n,1\n9,4", "gap"),
        ("5  3\n   1", "write NA"),
        ("slice;a;b\n1;5;3\n2;9;1", "--columns B:"),
        ("plum\n5\n9\n14", "--rows 2:3"),
    ] {
        let message = refusal(text, "--layout columns");
        assert!(message.contains(error), "{message}");
    }
}

#[test]
fn a_long_form_with_two_slices_in_one_place_is_refused() {
    let message = refusal("x,1,3\nx,1,4", "--layout long");
    assert!(
        message.starts_with("line 2, column B: an earlier row"),
        "{message}"
    );
    assert!(refusal("1,1,3,4", "--layout long").contains("in long form"));
}

#[test]
fn a_reading_tells_what_was_read_and_skipped() {
    let text = "Cakes\n,name,a,b\n0,plum,3,2,10,4,1,1,8\n# later\n1,fig,7,1";
    let reading = read_cakes(text.as_bytes(), ReadOptions::default(), Limits::RUN).unwrap();
    assert_eq!(
        reading.list.description(),
        "2 cakes of 2 to 7 slices: `plum` 3 2 10 4 1 ... 8 | `fig` 7 1"
    );
    assert_eq!(
        reading.skipped,
        ["line 1 (title)", "line 2 (header)", "column A", "column B"]
    );
}
