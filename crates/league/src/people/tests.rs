//! Lists as course systems and spreadsheets save them. The people in `samples/` are invented.

use super::*;
use crate::rules::Rules;

/// Each person as `name|email|id`, or else the refusal. `live` has lines of the rules' `[live]`.
fn read_with(bytes: impl AsRef<[u8]>, live: &str) -> Result<Vec<String>, String> {
    let rules = Rules::parse(&format!("[live]\n{live}")).unwrap();
    let people = read_people(bytes.as_ref(), &rules.live).map_err(|error| error.to_string())?;
    let shown = |one: &Person| format!("{}|{}|{}", one.name, one.email, one.id);
    Ok(people.iter().map(shown).collect())
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<String>, String> {
    read_with(bytes, "")
}

fn sample(name: &str) -> Vec<u8> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/src/people/samples");
    std::fs::read(format!("{folder}/{name}")).unwrap()
}

#[test]
fn the_files_of_course_systems_give_their_people() {
    let two = ["Al Example|al@example.org|", "Bo Sample|bo@example.org|"];
    for (name, expected) in [
        ("title-row.csv", &two[..]),
        (
            "workbook.xlsx",
            &[
                "Zoë Example|zoe@example.org|1001",
                "Max Sample|max@example.org|1002",
            ],
        ),
        ("workbook.ods", &two),
        ("canvas.csv", &["Example, Al||501"]),
        (
            "github-classroom.csv",
            &[
                "Al Example||al@example.org",
                "bo@example.org||bo@example.org",
            ],
        ),
        (
            "german.csv",
            &["Zoë Müster|z@example.org|1", "Max Müster|m@example.org|2"],
        ),
    ] {
        assert_eq!(read(sample(name)).unwrap(), expected, "{name}");
    }
    let canvas = String::from_utf8(sample("canvas.csv")).unwrap();
    let without_posting = canvas.replace(",,,,,Manual Posting\n", "");
    assert_eq!(read(without_posting).unwrap(), ["Example, Al||501"]);
}

#[test]
fn a_damaged_row_is_refused_with_its_line() {
    for (name, part) in [
        ("unclosed-quote.csv", "quote"),
        ("bare-comma.csv", "`Al` is no email address"),
    ] {
        let refusal = read(sample(name)).unwrap_err();
        assert!(
            refusal.contains("line 2") && refusal.contains(part),
            "{refusal}"
        );
    }
}

#[test]
fn the_line_that_a_refusal_names_makes_the_list_readable() {
    let bytes = sample("windows-1250.csv");
    let refusal = read(&bytes).unwrap_err();
    assert!(
        refusal.contains("line 2") && refusal.contains("`encoding = \"windows-1252\"`"),
        "{refusal}"
    );
    assert_eq!(
        read_with(&bytes, "encoding = 'windows-1250'").unwrap(),
        ["Michał Przykład|m@example.org|"]
    );

    let logins = "name,E-Mail\nAl,aexample\n";
    let line = "columns.email = \"E-Mail\"";
    assert!(read(logins).unwrap_err().contains(line));
    assert_eq!(read_with(logins, line).unwrap(), ["Al|aexample|"]);
}

#[test]
fn the_rules_can_name_the_columns() {
    let list = "Sukunimi;Etunimi;Sähköposti;Numero\nMalli;Aino;a@example.org;7\n";
    assert!(read(list).unwrap_err().contains("`columns = {"));
    let named = "columns = { name = ['etunimi', 'Sukunimi'], email = 'Sähköposti', id = 'Numero' }";
    assert_eq!(
        read_with(list, named).unwrap(),
        ["Aino Malli|a@example.org|7"]
    );
    assert_eq!(
        read_with(sample("canvas.csv"), "columns.id = 'SIS Login ID'").unwrap(),
        ["Example, Al||aexample"]
    );
    let refusal = read_with(list, "columns.name = 'Nimi'").unwrap_err();
    assert!(refusal.contains("`live.columns`"), "{refusal}");
}

#[test]
fn every_way_of_saving_a_class_gives_the_same_people() {
    for text in [
        "name,email\nZoë Müller,zoe@a.example\nAl Turing,al@a.example\n",
        "\u{feff}Name;E-mail\r\nZoë Müller;zoe@a.example\r\nAl Turing;al@a.example\r\n;\r\n---;\r\n",
        "sep=;\nName;Email;\nZoë Müller;zoe@a.example;\n\nAl  Turing ; al@a.example;",
        "Student\t\t\nSurname\tFirst name\tEmail address\nMüller\tZoë\tzoe@a.example\nTuring\tAl\tal@a.example",
        "\"Group\",\"Full name\",\"email\"\r\"A, B\",\"Zoë Müller\",zoe@a.example\r,\"Al\nTuring\",al@a.example",
        "name,first name,email\nZoë Müller,Zoë,zoe@a.example\nTuring,Al,al@a.example\n",
        "name,email\nZoë Müller,zoe@a.example\nname,email\nAl Turing,al@a.example\n",
    ] {
        let expected = ["Zoë Müller|zoe@a.example|", "Al Turing|al@a.example|"];
        assert_eq!(read(text).unwrap(), expected, "{text}");
    }
    for (text, expected) in [
        ("Name\nTuring, Al\n", "Turing, Al||"),
        ("student;id\nAl;7\n", "Al||7"),
        ("name,role\nAl,Student\n", "Al||"),
        ("first name,surname\nLi,Li\n", "Li Li||"),
        (
            "Name:,Algorithms,\nTeacher:,ada@x,\nFirst name,Surname,Email\nAl,Ex,al@x\n",
            "Al Ex|al@x|",
        ),
        ("Name:,Role:\nAl,Student\n", "Al||"),
        ("Name:,Algorithms\nid,group\n7,B\n", "7||7"),
    ] {
        assert_eq!(read(text).unwrap(), [expected], "{text}");
    }
}

#[test]
fn namesakes_get_entries_of_their_own() {
    let people = read_people(b"name,id\nLi Wei,1\nLi Wei,2\n", &LiveRules::default()).unwrap();
    assert!(people[0].entry != people[1].entry && people[0].entry.starts_with("li-wei-"));
}

#[test]
fn what_is_ambiguous_is_named() {
    let crowd = (0..=MOST_PEOPLE).fold("id\n".to_owned(), |text, id| format!("{text}{id}\n"));
    for (text, part) in [
        ("Ada\nBob\n", "no row has a heading"),
        ("name\n\n", "nobody"),
        ("name\nAda\nBob\nADA\n", "line 4: `ada` is on line 2 too"),
        (
            "name,email\nTuring, Al,al@a.example\n",
            "line 2: it has more fields",
        ),
        ("name,group\n,B\n", "line 2: it has no name"),
        (
            "Name,Algorithms\nTeacher,ada@x\nName,Email\nAl,al@x\n",
            "line 3: it has headings, and so has line 1",
        ),
        (&crowd, "500 people at most"),
    ] {
        assert!(read(text).unwrap_err().contains(part), "{:?}", read(text));
    }
}
