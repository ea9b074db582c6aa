use super::*;
use crate::document::{Section, Table, WIDTH, markdown, short_terminal, terminal};
use crate::shell::Command;
use unicode_width::UnicodeWidthStr;

fn numbered(prefix: &str, count: usize) -> Vec<String> {
    (0..count)
        .map(|number| format!("{prefix}{number}"))
        .collect()
}

#[test]
fn nothing_is_wider_than_the_terminal() {
    let mut crowded = record(&numbered("bot", 20), &[8], 2);
    let worker = |id| WorkerRecord {
        id,
        games: 1 << 40,
        ..WorkerRecord::default()
    };
    crowded.workers = numbered("cake-worker-5d8f7c9b6d-", 1000)
        .into_iter()
        .map(worker)
        .collect();
    let long = "a-name-of-unusual-length-".repeat(4);
    let records = [
        crowded,
        record(&["greedy", "dfs", "dp", "minimax"], &[32], 2),
        record(&numbered(&long, 3), &[8], 2),
        record(&numbered(&long, 20), &[8, 9], 2),
        record(&numbered("蛋糕切割の戦略その", 8), &[8, 10_000_000], 2),
        with_text_everywhere(&"it's 蛋糕\t".repeat(30)),
        duel([u64::from(u32::MAX); 5], Status::Interrupted),
    ];
    for text in records
        .iter()
        .flat_map(|run| everything(run, Format::Table))
    {
        assert_eq!(text.lines().find(|line| line.width() > WIDTH), None);
    }
    assert!(status(&records[0], Format::Table).contains("950 more"));
}

#[test]
fn a_sweep_has_one_row_for_each_setting() {
    let sizes: Vec<usize> = (101..=150).collect();
    for count in [4, 20] {
        let text = report(
            &record(&numbered("player", count), &sizes, 1),
            Format::Table,
        );
        let ranking = text.split("A strategy's figure").next().unwrap();
        assert_eq!(
            ranking
                .lines()
                .filter(|line| line.contains(" slices  "))
                .count(),
            50,
            "{ranking}"
        );
    }
}

#[test]
fn a_grid_of_the_most_cells_gives_a_short_report() {
    let wide = record(&numbered("bot", 316), &[8], 1);
    let deep = record(&["greedy", "dp"], &(1..=25_000).collect::<Vec<_>>(), 1);
    for run in [wide, deep] {
        let lines = report(&run, Format::Table).lines().count();
        assert!(lines < run.cells.len() / 10, "{lines} lines");
    }
}

#[test]
fn a_wide_table_is_split_into_panels_and_loses_nothing() {
    let figures = numbered("1000000", 30);
    let mut table = Table::new().text("key").numbers(numbered("c", 30));
    table.row(["row".to_owned()].iter().chain(&figures));
    let text = table.render();
    let rows = text.lines().filter_map(|line| line.strip_prefix("row"));
    assert_eq!(
        rows.flat_map(str::split_whitespace).collect::<Vec<_>>(),
        figures
    );
}

#[test]
fn a_long_list_in_a_command_breaks_only_between_its_items() {
    let names = numbered("student-", 20);
    let text = report(&record(&names, &[8], 1), Format::Table);
    let command = &text[text.rfind("coordinator submit").unwrap()..];
    let words: Vec<&str> = command.split_whitespace().collect();
    let lists = words.windows(2).filter(|two| two[0] == "--strategies");
    assert_eq!(
        lists.flat_map(|two| two[1].split(',')).collect::<Vec<_>>(),
        names
    );
}

#[test]
fn a_wrapped_command_is_the_same_words_to_a_shell() {
    let words = [
        "it's a $name; ".repeat(12),
        "x".repeat(200),
        "short".to_owned(),
    ];
    let command = Command::new(&words.each_ref().map(String::as_str)).wrapped();
    let script = format!("coordinator() {{ printf '%s\\n' \"$@\"; }}\n{command}");
    let output = std::process::Command::new("sh")
        .args(["-c", &script])
        .output()
        .unwrap();
    assert_eq!(
        String::from_utf8(output.stdout)
            .unwrap()
            .lines()
            .collect::<Vec<_>>(),
        words
    );
}

#[test]
fn a_table_aligns_figures_to_the_right_and_ends_its_headings_on_one_line() {
    let mut table = Table::new()
        .text("name")
        .numbers(["mean of all games"])
        .text("note");
    table.row(["a", "1.5", &"word ".repeat(14)]);
    table.row(["蛋糕", "-20.25"]);
    let lines = [
        "        mean".to_owned(),
        "      of all".to_owned(),
        "name   games  note".to_owned(),
        format!("----  ------  {}", "-".repeat(66)),
        format!("a        1.5  {}", "word ".repeat(13).trim()),
        "              word".to_owned(),
        "蛋糕  -20.25".to_owned(),
    ];
    assert_eq!(table.render(), lines.join("\n") + "\n");
}

#[test]
fn only_the_short_report_leaves_details_out() {
    let mut mixed = Section::new("Mixed");
    mixed.text("before");
    mixed.in_detail(|section| section.text("within"));
    mixed.text("after");
    let mut hidden = Section::new("Hidden");
    hidden.in_detail(|section| section.text("alone"));
    let sections = vec![mixed, hidden];
    for whole in [terminal(&sections), markdown(&sections)] {
        assert!(whole.contains("before\n\nwithin\n\nafter\n"), "{whole}");
        assert!(whole.contains("alone") && !whole.contains("--details"));
    }
    let short = short_terminal(sections);
    let (shown, last_line) = short.trim_end().rsplit_once('\n').unwrap();
    assert_eq!(shown, "Mixed\n=====\nbefore\n\nafter\n");
    assert!(last_line.contains("--details"));

    let mut plain = Section::new("Plain");
    plain.text("all");
    plain.in_detail(|_| {});
    assert_eq!(short_terminal(vec![plain]), "Plain\n=====\nall\n");
}

#[test]
fn latex_keeps_every_row_of_a_large_run_in_tables_that_fit_a_page() {
    let names = numbered("a_%&#", 12);
    let sizes = Vec::from_iter(100..190);
    for (run, parts) in [
        (
            record(&names, &[8], 2),
            names
                .iter()
                .map(|name| name.replace("_%&#", r"\_\%\&\#"))
                .collect(),
        ),
        (
            record(&["a", "b"], &sizes, 2),
            Vec::from_iter(sizes.iter().map(usize::to_string)),
        ),
    ] {
        let latex = report(&run, Format::Latex);
        let code = Vec::from_iter(latex.lines().filter(|line| !line.starts_with('%'))).join("\n");
        assert!(code.is_ascii() && !code.contains("a_"));
        assert!(parts.iter().all(|part| code.contains(part)), "{code}");
        for float in code.split(r"\begin{table}") {
            assert!(float.matches("\\\\\n").count() <= 45, "{float}");
        }
        for tabular in code.split(r"\begin{tabular}{@{}").skip(1) {
            let columns = tabular.find('@').unwrap();
            let rows = tabular.lines().filter(|line| line.ends_with(r"\\"));
            for row in rows {
                assert_eq!(row.split(" & ").count(), columns, "{row}");
            }
        }
        let labels = Vec::from_iter(code.lines().filter(|line| line.starts_with(r"\label")));
        assert_eq!(crate::common::distinct(&labels).len(), labels.len());
    }
}
