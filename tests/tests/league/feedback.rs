//! What students are given: nothing of others or of the secret, and commands that work.

use crate::support::*;
use cake_game::{Rules, move_losses};
use cake_tests::{PATIENCE, Sandbox, binary};
use serde_json::Value;

/// Runs a page's command in a shell, from `folder`. Returns the game, and what went to stderr.
fn repeat(sandbox: &Sandbox, folder: &str, command: &str) -> (Value, String) {
    let programs = binary("coordinator").parent().unwrap().to_owned();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let mut shell = sandbox.command("sh");
    shell
        .args(["-c", &format!("{command} --format json")])
        .env("PATH", path);
    let output = sandbox
        .spawn(shell.current_dir(sandbox.path().join(folder)))
        .finish(PATIENCE);
    let stderr = output.stderr.clone();
    (output.json(), stderr)
}

fn numbers<T: serde::de::DeserializeOwned>(list: &Value) -> Vec<T> {
    serde_json::from_value(list.clone()).unwrap()
}

fn slices_taken(game: &Value) -> Vec<usize> {
    numbers(&game["moves"])
}

/// The examples under one heading of an entry's page.
fn examples(sandbox: &Sandbox, entry: &str, section: &str) -> Vec<String> {
    let page = sandbox.read(&format!("results/feedback/{entry}.html"));
    let section = page
        .split(&format!("<section id=\"{section}\">"))
        .nth(1)
        .unwrap();
    let section = section.split("</section>").next().unwrap();
    section.split("<h3>").skip(1).map(str::to_owned).collect()
}

fn number_after(text: &str, start: &str) -> usize {
    let rest = text.split_once(start).unwrap().1;
    rest.split(|c: char| !c.is_ascii_digit())
        .next()
        .unwrap()
        .parse()
        .unwrap()
}

fn command_in(example: &str) -> String {
    between(example, "<pre class=\"command\">", "</pre>").remove(0)
}

#[test]
fn each_command_repeats_its_mistake() {
    let sandbox = class_of(&[
        ("it's $(mine) & yours.py", QUIRKY),
        ("bob/main.py", "from idea import choose\n"),
        ("bob/idea.py", QUIRKY),
    ]);
    for (entry, folder, game_rules, rules) in [
        (
            "its-mine-yours",
            "class",
            "ring",
            "baselines = 'minimax'\n[cakes]",
        ),
        (
            "bob",
            "class/bob",
            "row",
            "baselines = 'random'\n[cakes]\nshape = 'row'\nvalues = 'uniform:-90..-1'",
        ),
        (
            "bob",
            "class/bob",
            "ring least AABB fair",
            "baselines = 'random'\n[cakes]\ngoal = 'least'\nturns = 'AABB'\nhead-start = 'fair'",
        ),
    ] {
        let game_rules: Rules = game_rules.parse().unwrap();
        sandbox.write(
            "rules.toml",
            format!("{rules}\nfinal = 1\nstandings = 0\n[tiers]\nslices = 13\n"),
        );
        mark(&sandbox);
        let mut losses = Vec::new();
        for example in examples(&sandbox, entry, "mistakes") {
            let (game, _) = repeat(&sandbox, folder, &command_in(&example));
            let (cake, mut moves) = (numbers(&game["cake"]), slices_taken(&game));
            let (turn, loss) = (
                number_after(&example, "Move ") - 1,
                number_after(&example, " margin by "),
            );
            assert_eq!(moves[turn], number_after(&example, "✗ slice "));
            assert_eq!(move_losses(&cake, game_rules, &moves)[turn], loss as i64);
            moves[turn] = number_after(&example, "✓ slice ");
            assert_eq!(move_losses(&cake, game_rules, &moves[..=turn])[turn], 0);
            assert!(example.contains("class=\"played\"") && example.contains("class=\"better\""));
            losses.push(loss);
        }
        assert!(
            losses.len() == 4 && losses.is_sorted_by(|a, b| a >= b),
            "{losses:?}"
        );
    }
}

#[test]
fn each_forfeit_has_its_own_stderr_and_a_command_that_repeats_it() {
    let sandbox = class_of(&[("ada.py", CRASHING)]);
    mark(&sandbox);
    let forfeits = examples(&sandbox, "ada", "forfeits");
    assert_eq!(
        forfeits.len(),
        2 * 3 * 2,
        "two odd cakes, three baselines, both seats"
    );
    for example in forfeits {
        let (game, stderr) = repeat(&sandbox, "class", &command_in(&example));
        let (cake, moves): (Vec<i64>, _) = (numbers(&game["cake"]), slices_taken(&game));
        assert_eq!(moves.len() + 1, number_after(&example, "Move "));
        let printed = format!("lost in <b> {} {moves:?}", cake.iter().sum::<i64>());
        let shown = between(&example, "<pre>", "</pre>").remove(0);
        for text in [shown, stderr] {
            assert!(
                text.contains(&printed) && text.contains("IndexError"),
                "{text}"
            );
        }
        assert!(!example.contains("<b>"));
    }
}

#[test]
fn pages_and_runs_give_away_no_name_code_seed_or_final_cake() {
    let tells_all = "seen = []\ndef choose(turn):\n    seen.append(','.join(map(str, turn.cake)))\n    \
                     print(set(seen))\n    raise ValueError\n";
    let sandbox = class_of(&[
        ("Lovelace.py", tells_all),
        ("Turing/hopscotch.py", &format!("{QUIRKY}# banburismus\n")),
        ("Hopper.py", &format!("{QUIRKY}# banburismus\n")),
    ]);
    let rows = mark(&sandbox);
    let page_of = |entry: &str| sandbox.read(&format!("results/feedback/{entry}.html"));
    let listed = |cake: &Vec<i64>| Vec::from_iter(cake.iter().map(i64::to_string)).join(",");
    let mut secrets = vec![
        SECRET.trim().to_owned(),
        "--seed".into(),
        "banburismus".into(),
    ];
    secrets.extend(
        plans(&sandbox, "league")
            .iter()
            .map(|plan| plan.seed.to_string()),
    );
    for plan in plans(&sandbox, "final") {
        secrets.extend(cakes(&plan).iter().map(listed));
    }
    let practice = &plans(&sandbox, "practice baselines")[0];
    assert!(page_of("lovelace").contains(&listed(&cakes(practice)[0])));

    let posted = sandbox.read("results/standings.html");
    for (entry, row) in &rows {
        assert!(page_of(entry).contains(&row["alias"]) && page_of(entry).contains(&row["name"]));
        assert!(posted.contains(&row["alias"]) && !posted.to_lowercase().contains(entry));
        for page in rows
            .keys()
            .filter(|other| *other != entry)
            .map(|other| page_of(other))
        {
            assert!(!page.to_lowercase().contains(entry) && !page.contains(&row["alias"]));
        }
        for secret in &secrets {
            assert!(
                !page_of(entry).contains(secret) && !posted.contains(secret),
                "{secret}"
            );
        }
    }
    let runs = run(&sandbox, "runs --format json").success();
    // A hand-in's own files may say anything, so only the rest of each plan is searched.
    let mut plans = plans(&sandbox, "league");
    plans.iter_mut().for_each(|plan| plan.content.clear());
    let stored = format!("{runs}{plans:?}").to_lowercase();
    for name in ["lovelace", "turing", "hopper", "hopscotch", "class"] {
        assert!(!stored.contains(name), "{name}");
    }
}

#[test]
fn hostile_names_and_messages_stay_text() {
    let raises = "def choose(turn):\n    raise ValueError('\";=1+1,\\x1b[2J<script>')\n";
    let sandbox = class_of(&[
        ("=cmd|' calc'!A0.py", GREEDY),
        ("<img src=x onerror=alert(1)>.py", raises),
        ("O'Brien, \"Zoë\"; 李.txt", "no bot"),
        ("@SUM(1)\n+2.py", ""),
    ]);
    sandbox.write("rules.toml", format!("title = '</title><script>'\n{RULES}"));
    let summary = run(&sandbox, MARK).success();
    let (rows, text) = (marks(&sandbox), sandbox.read("results/marks.csv"));
    assert!(text.starts_with("\u{feff}entry,") && text.matches("\r\n").count() == 5);
    assert_eq!(
        Vec::from_iter(rows.values().map(|row| &*row["name"])),
        [
            "'=cmd|' calc'!A0",
            "<img src=x onerror=alert(1)>",
            "O'Brien, \"Zoë\"; 李.txt",
            "'@SUM(1)\u{fffd}+2"
        ]
    );
    for field in rows.values().flat_map(Row::values) {
        assert!(!field.starts_with(['=', '+', '-', '@']), "{field}");
    }
    let pages = rows.keys().map(|entry| format!("feedback/{entry}.html"));
    for name in pages.chain(["standings.html".to_owned()]) {
        let page = sandbox.read(&format!("results/{name}"));
        assert!(!page.contains("<script") && !page.contains("<img") && !page.contains('\u{1b}'));
        assert!(page.contains("&lt;/title&gt;&lt;script&gt;"));
    }
    assert!(!(summary + &text).contains('\u{1b}'));
}
