//! The form for a run of any kind.

use super::forms::{BOT_FILES, choice, described_by, field, text};
use super::layout;
use crate::caller::Caller;
use crate::error::Result;
use axum::response::Response;
use cake_game::registry;
use cake_plan::text::escape::printable;
use cake_plan::text::units::listed;
use maud::{Markup, html};
use serde_json::{Value, json};

const KINDS: &[(&str, &str)] = &[
    ("grid", "Grid: every ordered pair plays"),
    ("duel", "Duel: is one stronger than another?"),
    ("worst", "Search: on which cakes does one do worst?"),
    ("tune", "Tuning: which parameters are best?"),
];

/// Each preset has its name, its purpose, and the fields that it fills.
fn presets() -> [(&'static str, &'static str, Value); 7] {
    const PAPER: &str = "greedy, dfs, dp, minimax";
    [
        (
            "The paper's grid",
            "16 pairs × 500 games",
            json!({"strategies": PAPER, "slices": "32", "games": "500"}),
        ),
        (
            "Odd and even",
            "Does one slice change the ranking?",
            json!({"strategies": PAPER, "slices": "31, 32", "games": "100000"}),
        ),
        (
            "Growing cakes",
            "Strength and cost by size",
            json!({"strategies": PAPER, "slices": "8..64:8", "games": "2000"}),
        ),
        (
            "Distance from perfect",
            "What each strategy gives away",
            json!({"strategies": "random, greedy, parity, lookahead:3, minimax", "slices": "31", "games": "10000", "regret": "true"}),
        ),
        (
            "A duel",
            "Stops once it is clear",
            json!({"kind": "duel", "a": "lookahead:4", "b": "lookahead:3", "slices": "31"}),
        ),
        (
            "The worst cake",
            "Where perfect play gets only 4/9",
            json!({"kind": "worst", "slices": "15", "values": "uniform:0..9"}),
        ),
        (
            "Difficulty levels",
            "A setting for each score",
            json!({"kind": "tune", "subject": "noisy:0..1:minimax", "against": "greedy", "target": "0.35, 0.5, 0.65"}),
        ),
    ]
}

pub async fn page(caller: Caller) -> Result<Response> {
    let render = |caller: &Caller, _: &_| {
        let bots = caller.service.resolver()?.bot_names();
        Ok(layout::page(
            caller,
            "New run",
            form(caller.service.gate.url(), &bots),
        ))
    };
    Ok(layout::respond(caller.query(render).await?))
}

fn form(url: &str, bots: &[String]) -> Markup {
    let bot_files = html! { input #bots type="file" multiple accept=(BOT_FILES) aria-describedby=(described_by("bots")); };
    let cakes_file = html! { input #cakes type="file" aria-describedby=(described_by("cakes")); };
    html! {
        div.heading { h1 { "New run" } }
        div.presets role="group" aria-label="Presets" {
            @for (name, purpose, fields) in presets() {
                button type="button" data-preset=(fields) aria-pressed="false" { b { (name) } small { (purpose) } }
            }
        }
        form #new-run .columns data-server=(url) novalidate {
            div {
                section {
                    h2 { "Players" }
                    (choice("kind", "Kind of run", KINDS, ""))
                    div data-kind="grid" { (text("strategies", "Strategies", "greedy, dfs, dp, minimax", "With commas between them.")) }
                    div.fields data-kind="duel" {
                        (text("a", "Is this", "minimax", ""))
                        (text("b", "stronger than this", "greedy", ""))
                        (text("elo1", "by this many Elo points?", "5", ""))
                    }
                    div.fields data-kind="worst tune" {
                        (text("subject", "The strategy or bot", "minimax", "To tune a built-in, put a range in its name: lookahead:1..12."))
                        (text("against", "Against", "minimax", "A tuning takes several, with commas between them."))
                    }
                    div.fields data-kind="worst" {
                        (choice("seat", "Which moves", &[("", "first"), ("second", "second")], ""))
                        (choice("measure", "Worst by", &[("", "its share of the cake"), ("margin", "its margin"), ("regret", "what it gives away")], ""))
                    }
                    div.fields data-kind="tune" {
                        (text("param", "A bot's parameters", "", "Such as edge=0..2, depth=1..4:1."))
                        (choice("objective", "Best by", &[("", "score"), ("margin", "margin")], ""))
                        (text("target", "Or scores to aim at", "", "From 0 to 1, such as 0.35, 0.5."))
                    }
                    (field("bots", "Your own bots", "A source file, a zip or a WebAssembly module for each. They run in a sandbox.", bot_files))
                    details {
                        summary { "Which strategies are there?" }
                        ul.strategies { @for family in registry() { li { b { (family.syntax) } " " (family.description) } } }
                        @if !bots.is_empty() { p { "This service also has the bots " (printable(&listed(bots))) "." } }
                    }
                }
                section {
                    h2 { "Cakes" }
                    div.fields {
                        (text("slices", "Slices", "32", "32, or 31,32, or 8..64:8, or 16..512:x2."))
                        (text("values", "Values", "uniform:1..100", "Or normal:50:15, exponential:20, permutation."))
                        (choice("shape", "Shape", &[("", "Ring, or as in your file"), ("ring", "Ring"), ("row", "Row"), ("ring,row", "Both")], "A row is opened only at an end."))
                    }
                    div.fields data-kind="grid duel" {
                        (field("cakes", "Or a file of your own", "CSV, text, JSON, .xlsx or .ods. Each is played once.", cakes_file))
                    }
                    div.fields #file-options data-kind="grid duel" {
                        (choice("layout", "Layout", &[("", "found from the file"), ("rows", "rows: a cake in each"), ("columns", "columns: a cake in each"), ("counted", "counted: a count, then the values"), ("long", "long: a slice in each row")], ""))
                        (text("columns", "Columns", "all with slices", "Such as B:F."))
                        (text("rows", "Rows", "all with slices", "Such as 2:9."))
                        (text("encoding", "Encoding", "utf-8", "Such as windows-1252."))
                    }
                }
                section {
                    h2 { "Rules" }
                    div.fields {
                        (choice("goal", "Who wins", &[("", "The larger sum"), ("least", "The smaller sum"), ("most,least", "Try both")], ""))
                        (text("turns", "Turns", "AB", "A pattern that repeats, such as ABBA. A list sweeps."))
                        (text("head-start", "Head start", "0", "Points for the second player, or fair. A list sweeps."))
                    }
                }
                section {
                    h2 { "Games" }
                    div.fields {
                        div data-kind="grid duel tune" { (text("games", "Games for each pair", "the default", "Such as 500 or 1e6. In a duel, the most.")) }
                        (text("seed", "Seed", "1", "The same seed gives the same games."))
                        div data-kind="grid" { (text("precision", "Or stop at a precision", "", "Of each win rate, in percentage points.")) }
                    }
                    div.fields {
                        div data-kind="grid duel" { (choice("regret", "Regret", &[("", "Not measured"), ("true", "Measured")], "What each move loses against perfect play.")) }
                        (text("label", "Label", "", "Shown in the list of runs."))
                        (choice("share", "Who sees it", &[("", "Only you, if it has bots or files"), ("true", "Every member"), ("false", "Only you")], "Administrators see every run."))
                    }
                }
            }
            section.aside {
                h2 { "Before you start" }
                p #estimate aria-live="polite" {}
                p #form-error .error role="alert" {}
                button #start .primary { "Start the run" }
                div #as-command hidden { h3 { "The same as a command" } pre #command tabindex="0" {} }
            }
        }
    }
}
