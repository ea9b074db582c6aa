//! Holds each sentence of a conclusion to the JSON behind it, over many kinds of run.
//!
//! A conclusion is cut into clauses. Each must match one of the templates, whose check then works
//! the claim out again from the report's figures. So a new sentence fails until it has a check.

mod costs;
mod fairness;
mod outcomes;
mod searches;

use crate::{figure, json, list};
use cake_tests::Sandbox;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use serde_json::Value;
use std::collections::BTreeSet;

/// A template with a `{}` for each hole, and a check that takes the words in the holes.
type Claim = (&'static str, fn(&Run, &[&str]) -> bool);

const SETTING_KEYS: [&str; 5] = ["shape", "goal", "turns", "head_start", "slices"];

struct Run(Value);

impl Run {
    /// The rows of `key` that are of the setting with the most slices.
    fn of_largest(&self, key: &str) -> Vec<&Value> {
        let settings = list(&self.0["settings"]).iter().rev();
        let largest = settings.max_by_key(|it| it["slices"].as_u64()).unwrap();
        self.of_setting(key, largest)
    }

    fn of_setting(&self, key: &str, setting: &Value) -> Vec<&Value> {
        let is_of_it = |row: &&Value| SETTING_KEYS.iter().all(|&it| row[it] == setting[it]);
        list(&self.0[key]).iter().filter(is_of_it).collect()
    }

    fn standing(&self, name: &str) -> &Value {
        let mut standings = self.of_largest("ranking").into_iter();
        standings.find(|it| it["strategy"] == name).unwrap()
    }

    /// Removes the words that say of which seat and setting a clause speaks. They must be there.
    fn without_scope<'a>(&self, entry: &'a str, is_headline: bool) -> &'a str {
        let seat = &self.0["settings"][0]["ranked_seat"];
        if is_headline && let Some(seat) = seat.as_str() {
            let other = if seat == "first" { "second" } else { "first" };
            let opponents = listed(list(&self.0["grid"][other]));
            let scope = format!("When moving {seat} against {opponents}: ");
            return entry.strip_prefix(&scope).expect(&scope);
        }
        let Some((kind, rest)) = entry
            .split_once(", ")
            .filter(|_| entry.starts_with("On a "))
        else {
            return entry;
        };
        let largest = self.of_largest("settings")[0];
        let shape = largest["shape"].as_str().unwrap();
        assert!(kind.starts_with(&format!("On a {shape} of {} slice", largest["slices"])));
        rest
    }
}

/// Gives the words in the holes, if the clause fits the template.
fn holes<'a>(template: &str, clause: &'a str) -> Option<Vec<&'a str>> {
    let Some((literal, template)) = template.split_once("{}") else {
        return (template == clause).then(Vec::new);
    };
    let clause = clause.strip_prefix(literal)?;
    let mut ends = (1..=clause.len()).filter(|&end| clause.is_char_boundary(end));
    ends.find_map(|end| Some([vec![&clause[..end]], holes(template, &clause[end..])?].concat()))
}

fn listed<'a>(names: impl IntoIterator<Item = &'a Value>) -> String {
    let names = Vec::from_iter(names.into_iter().map(|name| name.as_str().unwrap()));
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

fn names(list: &str) -> BTreeSet<&str> {
    list.split(", ").flat_map(|it| it.split(" and ")).collect()
}

/// Whether a written figure is `value`, rounded to the digits that it shows.
fn says(written: &str, value: f64) -> bool {
    let units = [
        ("%", 1e-2),
        (" ns", 1e-9),
        (" µs", 1e-6),
        (" ms", 1e-3),
        (" s", 1.0),
    ];
    let stripped = |&(unit, scale)| Some((written.strip_suffix(unit)?, scale));
    let (digits, scale) = units.iter().find_map(stripped).unwrap_or((written, 1.0));
    let decimals = digits.split_once('.').map_or(0, |it| it.1.len() as i32);
    let number = digits.replace(',', "").parse::<f64>();
    number.is_ok_and(|number| (number - value / scale).abs() <= 0.5001 * 0.1f64.powi(decimals))
}

/// Whether words such as "1,200 games" begin with this count.
fn counts(written: &str, count: f64) -> bool {
    says(written.split(' ').next().unwrap(), count)
}

/// Whether the figure under `key` and its interval are as written. `scale` is 100 for a percentage.
fn says_with_interval(written: &[&str], row: &Value, key: &str, scale: f64) -> bool {
    let ends = list(&row[format!("{key}_ci")]);
    let is_end = |end: usize| says(written[1 + end], scale * figure(&ends[end]));
    says(written[0], figure(&row[key])) && is_end(0) && is_end(1)
}

const BUILT_INS: [&str; 9] = [
    "greedy",
    "dfs",
    "dp",
    "minimax",
    "parity",
    "perfect",
    "random",
    "lookahead:3",
    "exploit:greedy",
];

/// These runs reach the sentences that chance would miss.
const RARE_RUNS: [&str; 21] = [
    "submit --strategies random,greedy,lookahead:3,minimax --slices 12 --values uniform:1..20 --turns AB,ABBA --games 5000 --cost-games 0",
    "submit --turns AB,ABBA,AABB --goal most,least --slices 12 --games 600 --cost-games 0",
    "submit --strategies greedy,minimax --head-start 0,30,fair --slices 12 --games 300",
    "submit --strategies random,minimax --head-start fair --turns ABBA --slices 8 --games 50",
    "submit --strategies lookahead:9,minimax --head-start fair --slices 8 --games 400",
    "submit --strategies lookahead:7,minimax --head-start 14 --turns ABBA --slices 12 --games 60",
    "submit --strategies dp,dfs,random --head-start 0,10,20,30 --slices 8 --games 4",
    "submit --strategies greedy --turns AB,ABBA --slices 8,20001 --games 2 --cost-games 0",
    "submit --games 100",
    "submit --strategies greedy,minimax,exploit:greedy,dp --shape row --slices 15 --games 2000",
    "submit --strategies greedy,minimax,exploit:greedy,dp --shape row --slices 13,15 --games 2000",
    "submit --strategies minimax,perfect --slices 12 --games 40",
    "submit --strategies lines,left.py,dfs,quits.py,absent --bots bots.toml --skip-broken --slices 8 --games 20",
    "submit --strategies greedy,minimax --slices 9 --precision 2 --games 64",
    "duel minimax parity",
    "duel dp dfs --slices 4 --values uniform:1..1",
    "duel minimax perfect --slices 8",
    "duel minimax greedy --cakes repeated.csv",
    "worst greedy --slices 4 --values uniform:0..3",
    "worst random --slices 9 --by margin --budget 300",
    "tune noisy:0..1:minimax --against greedy --slices 8 --games 8 --target 0.4,0.99",
];

fn random_run(rng: &mut Xoshiro256PlusPlus) -> String {
    let mut some = |least: usize, most: usize| {
        let mut names = BUILT_INS;
        names.shuffle(rng);
        names[..rng.random_range(least..=most)].join(",")
    };
    let players = [
        format!("submit --strategies {}", some(2, 5)),
        format!("submit --strategies {}", some(1, 3)),
        format!("submit --first {} --second {}", some(1, 3), some(1, 3)),
    ];
    let cakes = [
        "--slices 9 --games 300",
        "--slices 12 --games 5",
        "--slices 10 --games 60 --cost-games 0",
        "--slices 7 --precision 9",
        "--slices 8..64:x2 --games 32",
        "--slices 7,8 --shape ring,row --games 50",
        "--cakes repeated.csv",
    ];
    let grid = format!(
        "{} {}",
        players.choose(rng).unwrap(),
        cakes.choose(rng).unwrap()
    );
    let [a, b] = [(); 2].map(|()| BUILT_INS.choose(rng).unwrap());
    let by = ["score", "margin"].choose(rng).unwrap();
    let seat = ["--seat first", "--seat second", ""].choose(rng).unwrap();
    let line = match rng.random_range(0..10) {
        0 | 1 => format!("duel {a} {b} --slices 9 --by {by} --games 400 --elo1 20"),
        2 => format!(
            "tune lookahead:1..4 --against {a} {seat} --slices 11 --games 8 --generations 1"
        ),
        _ => grid,
    };
    format!("{line} --seed {}", rng.random_range(0..1000))
}

#[test]
fn each_sentence_of_a_conclusion_follows_from_the_json() {
    let sandbox = Sandbox::new();
    let cakes = "9,1,8,2,7,7\n1,50,2,3,40,6,7\n5,5,9,1,1,8,2,4\n3,9,1,1,8\n";
    sandbox.write("repeated.csv", cakes.repeat(20));
    sandbox.write("left.py", "def choose(turn):\n    return turn.legal[0]\n");
    sandbox.write("quits.py", "def choose(turn):\n    return -1\n");
    let lines = "import json, sys\nprint('ready', flush=True)\nfor line in sys.stdin:\n    print(json.loads(line)['legal'][-1], flush=True)\n";
    sandbox.write("lines.py", lines);
    let bots =
        "[bots.absent]\ncommand = ['./none']\n[bots.lines]\ncommand = ['python3', 'lines.py']\n";
    sandbox.write("bots.toml", bots);

    let claims = [
        fairness::CLAIMS,
        outcomes::CLAIMS,
        costs::CLAIMS,
        searches::CLAIMS,
    ]
    .concat();
    let mut unused = BTreeSet::from_iter(claims.iter().map(|claim| claim.0));
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(28);
    let random_runs = (0..70).map(|_| random_run(&mut rng));
    for line in RARE_RUNS.map(String::from).into_iter().chain(random_runs) {
        println!("{line}");
        let run = Run(json(&sandbox, &line));
        for (place, entry) in list(&run.0["conclusion"]).iter().enumerate() {
            let is_headline = place == 0 && run.0["settings"].is_array();
            let entry = run.without_scope(entry.as_str().unwrap(), is_headline);
            let sentences = entry.strip_suffix('.').unwrap().split(". ");
            // In a list of settings, a semicolon begins no clause.
            let separator = if entry.starts_with("Compared with") {
                ". "
            } else {
                "; "
            };
            for clause in sentences.flat_map(|sentence| sentence.split(separator)) {
                let fits =
                    |&(template, check): &Claim| Some((template, check, holes(template, clause)?));
                let found = claims.iter().find_map(fits);
                let (template, check, words) =
                    found.unwrap_or_else(|| panic!("{line}: no check for: {clause}"));
                assert!(check(&run, &words), "{line}: untrue: {clause}\n{}", run.0);
                unused.remove(template);
            }
        }
    }
    // Which sentences about cost appear depends a little on the times.
    assert!(unused.len() <= claims.len() / 6, "{unused:#?}");
}
