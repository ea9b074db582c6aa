//! What other rules cost, against the standard ones.

use super::trial::{Trial, best_of_each};
use crate::Result;
use crate::table::{heading, row};
use cake_game::Engine;

/// Each has its heading, and its text in a job. The first is the baseline.
const RULES: [(&str, &str); 8] = [
    ("standard", "ring"),
    ("`least`", "ring least AB 0"),
    ("head start 50", "ring most AB 50"),
    ("`fair`", "ring most AB fair"),
    ("`ABBA`", "ring most ABBA 0"),
    ("`AAB`", "ring most AAB 0"),
    (
        "64 letters",
        "ring most ABBABAABBAABABBABAABABBAABBABAABBAABABBAABBABAABABBABAABBAABABBA 0",
    ),
    ("`ABBA`, `fair`", "ring most ABBA fair"),
];

const GAMES: [(&str, u32, Engine); 9] = [
    ("minimax", 7, Engine::Auto),
    ("minimax", 32, Engine::Auto),
    ("minimax", 301, Engine::Auto),
    ("minimax", 32, Engine::Portable),
    ("minimax", 32, Engine::Plain),
    ("minimax", 1000, Engine::Plain),
    ("greedy", 32, Engine::Auto),
    ("lookahead:4", 32, Engine::Auto),
    ("dfs", 32, Engine::Auto),
];

pub fn run() -> Result<()> {
    let columns = [
        &["self-play of", "slices", "engine"],
        &RULES.map(|rules| rules.0)[..],
    ];
    heading(
        "Self-play: ns a game under the standard rules, and times that under others",
        &columns.concat(),
    );
    for (name, slices, engine) in GAMES {
        let best = best_of_each(RULES.len(), |index| {
            Trial {
                rules: RULES[index].1,
                slices,
                engine,
                ..Trial::paper([name; 2])
            }
            .nanos()
        })?;
        let mut figures = vec![
            format!("`{name}`"),
            slices.to_string(),
            format!("`{engine}`"),
        ];
        figures.push(format!("{:.0}", best[0]));
        figures.extend(
            best[1..]
                .iter()
                .map(|nanos| format!("{:.2}×", nanos / best[0])),
        );
        row(&figures);
    }
    Ok(())
}
