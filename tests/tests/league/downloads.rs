//! From each course system's download to its filled gradebook. The people are invented.

use crate::support::*;
use cake_tests::Sandbox;
use std::collections::BTreeMap;

const USES_HELPER: &str = "import idea\n\n\ndef choose(turn):\n    return idea.choose(turn)\n";
const HELPER: &str = "from best import choose as best\n\nglobals()['cho' + 'ose'] = best\n";
const NOTEBOOK: &str = "{\"cells\": []}";
const PENALTY: &str = "[late]\npoints = 10\npoints_a_day = 5\n";
const DEADLINE: &str = "[live]\ndeadline = '31 January 2030, 5 pm Europe/Berlin'\n";

/// A sandbox with these files in `download.zip`, and unpacked in `download/`.
fn download_of(files: &[(&str, &[u8])], more_rules: &str) -> Sandbox {
    let sandbox = class_of(&[]);
    sandbox.write("rules.toml", format!("{RULES}{more_rules}"));
    sandbox.write("download.zip", zip_of(files));
    unzip(zip_of(files), &sandbox.path().join("download"));
    sandbox
}

fn command(source: &str, flags: &str) -> String {
    format!("league mark {source} --output results --rules rules.toml {flags}")
}

/// Marks the folder and then the zip, which must give the same. Returns the summary and the rows.
#[track_caller]
fn mark_both(sandbox: &Sandbox, flags: &str) -> (String, BTreeMap<String, Row>) {
    run(sandbox, &command("download", flags)).success();
    let of_folder = marks(sandbox);
    let summary = run(sandbox, &command("download.zip", flags)).success();
    assert_eq!(marks(sandbox), of_folder);
    (summary, of_folder)
}

fn table(rows: &BTreeMap<String, Row>, columns: &str) -> Vec<String> {
    rows.values().map(|row| fields(row, columns)).collect()
}

#[test]
fn a_canvas_download_fills_its_gradebook() {
    let zipped = zip_of(&[("project/mine.py", FLAWLESS)]);
    let sandbox = download_of(
        &[
            ("lovelaceada_101_9001_mine-2.py", USES_HELPER.as_bytes()),
            ("lovelaceada_101_9002_idea-1.py", HELPER.as_bytes()),
            ("lovelaceada_101_9003_best.py", FLAWLESS.as_bytes()),
            ("lovelaceada_101_9004_report.pdf", b"%PDF"),
            ("noycebob_LATE_102_9005_my_bot_2.zip", &zipped),
            ("noycebob_103_9006_work.ipynb", NOTEBOOK.as_bytes()),
            ("müllerzoë_104_text.html", b"<p>See my email</p>"),
            ("vernondi_106_9007_mine.py", b"def choose(turn)\n"),
        ],
        "[late]\npoints = 10\n",
    );
    let gradebook = |marks: [&str; 3]| {
        format!(
            "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Cake (8),Current Score\r\n\
             ,,,,,,Manual Posting,\r\n    Points Possible,,,,,5.00,20.00,(read only)\r\n\
             \"Lovelace, Ada\",101,s1,ada@uni.example,A,4.00,{},80\r\n\
             \"Noyce, Bob\",102,s2,bob,A,-1,{},\r\n\"Noyce, Bob\",103,s3,bob2,A,,,\r\n\
             \"Müller, Zoë\",104,s4,zoe,A,,,\r\n\"Twombly, Cy\",105,s5,cy,A,,,\r\n\
             \"Vernon, Di\",106,s6,di,A,,{},\r\n\"Student, Test\",999,,abc,A,,,\r\n",
            marks[0], marks[1], marks[2]
        )
    };
    sandbox.write("grades.csv", gradebook(["", "3.00", ""]));
    assert_refused(
        run(&sandbox, &command("download", "--gradebook grades.csv")),
        "--column; it has `Quiz (7)` and `Cake (8)`",
    );
    let (summary, rows) = mark_both(&sandbox, "--gradebook grades.csv --column cake");
    let mut found = table(&rows, "id name status mark late main");
    found.sort();
    assert_eq!(
        found,
        [
            "101|Lovelace, Ada|ok|100.0|no|mine.py",
            "102|Noyce, Bob|ok|90.0|yes|mine.py",
            "103|Noyce, Bob|unmarked||no|",
            "104|Müller, Zoë|unmarked||no|",
            "105|Twombly, Cy|missing|||",
            "106|Vernon, Di|broken|0.0|no|mine.py",
        ]
    );
    assert_eq!(
        sandbox.read("results/gradebook.csv"),
        gradebook(["20", "18", "0"])
    );
    for part in [
        "Read a download from Canvas.",
        "`work.ipynb`",
        "scaled to its 20 points",
        "replace the marks that it had for noycebob-",
    ] {
        assert!(summary.contains(part), "{part}: {summary}");
    }

    let out_of = |points: &str| {
        sandbox.write("grades.csv", gradebook([""; 3]).replace("20.00", points));
        run(
            &sandbox,
            &command("download", "--gradebook grades.csv --column cake"),
        )
    };
    out_of("\"1,000.00\"").success();
    assert!(sandbox.read("results/gradebook.csv").contains(",-1,900,"));
    assert_refused(out_of("\"1,000\""), "no clear number of points");
    assert!(out_of("").success().contains("they are out of 100"));

    // Canvas does not say how late, so a penalty by the day needs a person.
    sandbox.write("rules.toml", format!("{RULES}{PENALTY}"));
    let summary = run(&sandbox, &command("download", "")).success();
    assert!(
        summary.contains("is unmarked: it earns 100 and is late"),
        "{summary}"
    );
    assert!(
        !sandbox.path().join("results/gradebook.csv").exists(),
        "it would be out of date"
    );
}

#[test]
fn a_moodle_download_fills_its_worksheet_and_gets_a_zip_of_feedback() {
    let zipped = zip_of(&[("mine.py", FLAWLESS)]);
    let sandbox = download_of(
        &[
            (
                "Ada Lovelace_11_assignsubmission_file/mine.py",
                FLAWLESS.as_bytes(),
            ),
            ("Ada Lovelace_11_assignsubmission_file/report.docx", b"PK"),
            (
                "Ada Lovelace_11_assignsubmission_onlinetext/onlinetext.html",
                b"Hello",
            ),
            ("Bob O'Noyce_12_assignsubmission_file_/bot.zip", &zipped),
            (
                "Cy Twombly_13_assignsubmission_onlinetext/onlinetext.html",
                b"def choose",
            ),
            (
                "Eve Online_15_assignsubmission_file_mine.py",
                FLAWLESS.as_bytes(),
            ),
        ],
        PENALTY,
    );
    let worksheet = |marks: [&str; 3], name: &str| {
        format!(
            "\u{feff}Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments\r\n\
             Participant 11,Ada Lovelace,ada@uni.example,Submitted for grading -  - ,{},50.00,-,\"Good,\nthanks\"\r\n\
             Participant 12,Bob O'Noyce,bob@uni.example,Submitted for grading - 1 day 2 hours late -  - ,{},50.00,-,\r\n\
             Participant 13,Cy Twombly,cy@uni.example,Submitted for grading,,50.00,-,\r\n\
             Participant 14,{name},di@uni.example,No submission - Assignment is overdue by: 3 days,,50.00,-,\r\n\
             Participant 15,Eve Online,eve@uni.example,Submitted for grading - 3 mins 1 sec late,{},50.00,-,\r\n",
            marks[0], marks[1], marks[2]
        )
    };
    sandbox.write("grades.csv", worksheet([""; 3], "=Di()"));
    assert_refused(
        run(&sandbox, &command("download", "")),
        "give the grading worksheet",
    );
    let (summary, rows) = mark_both(&sandbox, "--gradebook grades.csv");
    assert_eq!(
        table(&rows, "entry id email status mark days_late"),
        [
            "ada-lovelace|11|ada@uni.example|ok|100.0|",
            "bob-onoyce|12|bob@uni.example|ok|80.0|2",
            "cy-twombly|13|cy@uni.example|unmarked||",
            "di|14|di@uni.example|missing||",
            "eve-online|15|eve@uni.example|ok|85.0|1",
        ]
    );
    assert!(summary.starts_with("Read a download from Moodle."));
    assert_eq!(
        sandbox.read("results/gradebook.csv"),
        worksheet(["50", "40", "42.5"], "'=Di()")
    );
    let feedback = std::fs::read(sandbox.path().join("results/feedback.zip")).unwrap();
    unzip(feedback, &sandbox.path().join("sent"));
    let page = sandbox.read("sent/Bob O'Noyce_12_assignsubmission_file_/feedback.html");
    assert_eq!(page, sandbox.read("results/feedback/bob-onoyce.html"));
    assert!(
        page.contains("Your mark is 80 of 100.") && page.contains("was 2 days late, which cost 20")
    );
    assert_eq!(sandbox.path().join("sent").read_dir().unwrap().count(), 4);

    sandbox.write("rules.toml", RULES);
    let german = |mark| {
        format!("ID;Name;Bewertung;Bestwertung\r\nTeilnehmer/in11;Ada Lovelace;{mark};7,50\r\n")
    };
    sandbox.write("grades.csv", german(""));
    assert_refused(
        run(&sandbox, &command("download", "--gradebook grades.csv")),
        "with --column",
    );
    let summary = run(
        &sandbox,
        &command("download", "--gradebook grades.csv --column Bewertung"),
    )
    .success();
    assert_eq!(sandbox.read("results/gradebook.csv"), german("7,5"));
    assert!(
        summary.contains("no row for bob-onoyce, eve-online"),
        "{summary}"
    );
    sandbox.write(
        "grades.csv",
        worksheet([""; 3], "Di").replace("Participant 1", "Participant 2"),
    );
    assert_refused(
        run(&sandbox, &command("download", "--gradebook grades.csv")),
        "lists none of the students",
    );
}

#[test]
fn a_blackboard_download_fills_its_grade_centre_file() {
    let ada = "Cake_game_a_love_attempt_2030-01-31-16-59-00";
    let receipt = format!(
        "Name: Ada Lovelace (a_love)\r\nAssignment: Cake_game\r\n\r\nFiles:\r\n\
         \tOriginal filename: größe.py\r\n\tFilename: {ada}_grc3b6c39fe.py\r\n"
    );
    let sandbox = download_of(
        &[
            (&format!("{ada}.txt"), receipt.as_bytes()),
            (
                &format!("{ada}_mine.py"),
                USES_HELPER.replace("import", "import größe as").as_bytes(),
            ),
            (&format!("{ada}_grc3b6c39fe.py"), FLAWLESS.as_bytes()),
            (
                "Cake_game_a_love_attempt_2030-01-20-10-00-00_mine.py",
                GREEDY.as_bytes(),
            ),
            (
                "Cake_game_a_love_attempt_2030-02-01-10-00-00_mine.py",
                GREEDY.as_bytes(),
            ),
            (
                "Cake_game_a_love_attempt_2030-01-31-16-59-30_report.pdf",
                b"%PDF",
            ),
            (
                "Cake_game_bob_attempt_2030-01-31-17-00-01.txt",
                b"Name: Bob Noyce (bob)\n",
            ),
            (
                "Cake_game_bob_attempt_2030-01-31-17-00-01_bot.py",
                FLAWLESS.as_bytes(),
            ),
        ],
        &format!("{PENALTY}{DEADLINE}"),
    );
    let grade_centre = |marks: [&str; 2]| {
        let text = format!(
            "\u{feff}Last Name|First Name|Username|Total [Total Pts: up to 110 Score] ¦1|Quiz [Total Pts: 10 Score] ¦2|Cake_game [Total Pts: 100 Score] ¦3\n\
             Lovelace|Ada|a_love|7.00|7.00|{}\nNoyce|Bob|bob|||{}\nTwombly|Cy|cy|||",
            marks[0], marks[1]
        );
        let quoted = text
            .replace('|', "\"\t\"")
            .replace('\n', "\"\r\n\"")
            .replace('¦', "|");
        let quoted = quoted.replacen("Last", "\"Last", 1) + "\"\r\n";
        Vec::from_iter(quoted.encode_utf16().flat_map(u16::to_le_bytes))
    };
    sandbox.write("gc.xls", grade_centre(["Needs Grading"; 2]));
    let (summary, rows) = mark_both(&sandbox, "--gradebook gc.xls");
    assert_eq!(
        table(&rows, "name id status mark late"),
        [
            "Ada Lovelace|a_love|ok|100.0|no",
            "Bob Noyce|bob|ok|85.0|yes",
            "Cy Twombly|cy|missing||"
        ]
    );
    assert!(summary.starts_with("Read a download from Blackboard."));
    assert!(
        summary.contains("ada-lovelace: Of 4 attempts, that of 31 January 2030, 16:59:00 counts."),
        "{summary}"
    );
    assert!(
        sandbox
            .read("results/feedback/bob-noyce.html")
            .contains("It came 1.00 s after the deadline")
    );
    let filled = std::fs::read(sandbox.path().join("results/gradebook.csv")).unwrap();
    assert_eq!(filled, grade_centre(["100", "85"]));
}

#[test]
fn a_gradescope_download_fills_its_own_scores_or_the_gradebook_of_canvas() {
    let metadata = "---\nsubmission_1:\n  :submitters:\n  - :name: Ada Lovelace\n    :sid: '007'\n    :email: ada@uni.example\n  \
        - :name: Bob Noyce\n    :sid:\n    :email: bob@uni.example\n  :created_at: 2030-01-31 07:59:59.123456000 -08:00\n  \
        :score: 0.0\n  :results:\n    output: |-\n      submission_3:\n  :history: []\n\
        submission_2:\n  :submitters:\n  - :name: \"Zo\\u00EB M\\u00FCller\"\n    :sid: 12\n    :email: zoe@uni.example\n  \
        :created_at: 2030-01-31 16:00:01.000000000 Z\n";
    let sandbox = download_of(
        &[
            (
                "assignment_5_export/submission_metadata.yml",
                metadata.as_bytes(),
            ),
            (
                "assignment_5_export/submission_1/mine.py",
                FLAWLESS.as_bytes(),
            ),
            (
                "assignment_5_export/submission_2/src/mine.py",
                MINIMAX.as_bytes(),
            ),
        ],
        &format!("{PENALTY}{DEADLINE}"),
    );
    let (summary, rows) = mark_both(&sandbox, "");
    assert_eq!(
        table(&rows, "name id mark late same_files_as"),
        [
            "Ada Lovelace|007|100.0|no|",
            "Bob Noyce||100.0|no|",
            "Zoë Müller|12|85.0|yes|"
        ]
    );
    assert!(summary.starts_with("Read a download from Gradescope."));

    // Gradescope knows that Zoë has an extension.
    let scores = |mark: &str| {
        format!(
            "First Name,Last Name,SID,Email,Total Score,Max Points,Status,Lateness (H:M:S)\r\n\
             Ada,Lovelace,007,ADA@uni.example,{mark},10.0,Ungraded,00:00:00\r\nBob,Noyce,,bob@uni.example,{mark},10.0,Ungraded,00:00:00\r\n\
             Zoë,Müller,12,zoe@uni.example,{mark},10.0,Ungraded,00:00:00\r\nCy,Twombly,13,cy@uni.example,,10.0,Missing,\r\n"
        )
    };
    sandbox.write("grades.csv", scores(""));
    run(&sandbox, &command("download.zip", "--gradebook grades.csv")).success();
    assert_eq!(sandbox.read("results/gradebook.csv"), scores("10"));
    assert_eq!(
        fields(&marks(&sandbox)["cy-twombly"], "id status"),
        "13|missing"
    );

    let canvas = |marks: [&str; 2]| {
        format!(
            "Student,ID,SIS User ID,Cake (8)\r\nPoints Possible,,,100\r\n\"Lovelace, Ada\",12,007,{}\r\n\"Müller, Zoë\",2,12,{}\r\n",
            marks[0], marks[1]
        )
    };
    sandbox.write("grades.csv", canvas(["EX", ""]));
    run(&sandbox, &command("download.zip", "--gradebook grades.csv")).success();
    assert_eq!(sandbox.read("results/gradebook.csv"), canvas(["EX", "85"]));
}

#[test]
fn a_mark_goes_neither_to_a_namesake_nor_into_another_assignments_column() {
    let metadata = "submission_1:\n  :submitters:\n  - :name: Wei Zhang\n    :sid: 777\n  - :name: Ada Lovelace\n";
    let sandbox = download_of(
        &[
            ("submission_metadata.yml", metadata.as_bytes()),
            ("submission_1/mine.py", FLAWLESS.as_bytes()),
        ],
        "",
    );
    let canvas = |mark: &str| {
        format!(
            "Student,ID,SIS User ID,Midterm (8)\r\n\"Zhang, Wei\",777,555,\r\n\"Lovelace, Ada\",2,556,{mark}\r\n"
        )
    };
    let with_gradebook = |text: &str| {
        sandbox.write("grades.csv", text);
        run(&sandbox, &command("download", "--gradebook grades.csv"))
    };
    assert_refused(
        with_gradebook(&canvas("33")),
        "--column; it has `Midterm (8)`",
    );
    assert!(
        with_gradebook(&canvas(""))
            .success()
            .contains("no row for wei-zhang")
    );
    assert_eq!(sandbox.read("results/gradebook.csv"), canvas("100"));
    assert_refused(
        with_gradebook(
            "First name,Last name,Username,ID number,Email address,Cake\nWei,Zhang,wz,777,wz@uni.example,-\n",
        ),
        "a whole Moodle course",
    );
}

#[test]
fn an_adjustment_stays_with_its_student_when_a_namesake_hands_in() {
    let sandbox = download_of(
        &[("Ada_11_assignsubmission_file/mine.py", GREEDY.as_bytes())],
        "",
    );
    sandbox.write("grades.csv", "Identifier,Full name,Status,Grade\nParticipant 11,Ada,Draft,\nParticipant 13,Wei Zhang,,\n");
    sandbox.write("adjust.csv", "entry,mark,reason\nwei-zhang,90,He was ill\n");
    let adjusted = command("download", "--gradebook grades.csv --adjust adjust.csv");
    assert!(
        run(&sandbox, &adjusted)
            .success()
            .contains("ada: Moodle has this hand-in as a draft")
    );

    sandbox.write(
        "download/Wei Zhang_14_assignsubmission_file/mine.py",
        FLAWLESS,
    );
    sandbox.write(
        "grades.csv",
        sandbox.read("grades.csv") + "Participant 14,Wei Zhang,,\n",
    );
    assert_refused(run(&sandbox, &adjusted), "where students share a name");
    run(&sandbox, &command("download", "--gradebook grades.csv")).success();
    assert_eq!(
        table(&marks(&sandbox), "id mark")[1..],
        ["14|100.0", "13|90.0"]
    );
}

#[test]
fn of_two_uploads_of_one_name_to_canvas_neither_plays_unasked() {
    let sandbox = download_of(
        &[
            ("ada_101_9001_mine.py", GREEDY.as_bytes()),
            ("ada_101_9002_mine-1.py", FLAWLESS.as_bytes()),
        ],
        "",
    );
    let (_, rows) = mark_both(&sandbox, "");
    assert_eq!(table(&rows, "status mark"), ["unmarked|"]);
    sandbox.write(
        "adjust.csv",
        "entry,main,reason\n101,mine-1.py,It is the later one\n",
    );
    let (_, rows) = mark_both(&sandbox, "--adjust adjust.csv");
    assert_eq!(table(&rows, "status mark"), ["ok|100.0"]);
}

#[test]
fn plain_names_that_only_look_like_canvass_are_not_merged() {
    let sandbox = class_of(&[
        ("ada_2030_1_bot.py", GREEDY),
        ("bob_2030_1_bot.py", GREEDY),
        ("index.html", ""),
    ]);
    assert_eq!(mark(&sandbox).len(), 2);
    let sandbox = class_of(&[
        ("ada_2030_1_bot.py", GREEDY),
        ("bob.py", GREEDY),
        ("bob.pdf", "%PDF"),
    ]);
    assert_refused(run(&sandbox, MARK), "`--layout plain`");
    run(&sandbox, &format!("{MARK} --layout plain")).success();
    assert_eq!(
        Vec::from_iter(marks(&sandbox).into_keys()),
        ["ada_2030_1_bot", "bob"]
    );
}

#[test]
fn a_zip_that_leads_out_of_its_folder_is_refused_and_a_link_costs_only_its_own_mark() {
    let sandbox = class_of(&[]);
    sandbox.write("download.zip", zip_of(&[("../ada.py", GREEDY)]));
    assert_refused(
        run(&sandbox, &command("download.zip", "")),
        "points outside",
    );
    let mut zip =
        zip::ZipWriter::new_append(std::io::Cursor::new(zip_of(&[("ada.py", GREEDY)]))).unwrap();
    let target = sandbox.write("answer.py", FLAWLESS);
    let options = zip::write::SimpleFileOptions::default();
    zip.add_symlink("bob.py", target.to_str().unwrap(), options)
        .unwrap();
    sandbox.write("download.zip", zip.finish().unwrap().into_inner());
    run(&sandbox, &command("download.zip", "")).success();
    assert_eq!(
        table(&marks(&sandbox), "entry status"),
        ["ada|ok", "bob|unmarked"]
    );
}

#[test]
fn under_a_late_penalty_a_draft_in_moodle_needs_a_person() {
    let sandbox = download_of(
        &[("Ada_11_assignsubmission_file/mine.py", FLAWLESS.as_bytes())],
        PENALTY,
    );
    let status = "Draft (not submitted) - Assignment is overdue by: 3 days";
    sandbox.write(
        "grades.csv",
        format!("Identifier,Full name,Status,Grade\nParticipant 11,Ada,{status},\n"),
    );
    let (summary, rows) = mark_both(&sandbox, "--gradebook grades.csv");
    assert_eq!(
        table(&rows, "status mark late earned"),
        ["unmarked|||100.0"]
    );
    assert!(
        summary.contains("it earns 100, but it is a draft"),
        "{summary}"
    );
}
