//! A person against a strategy. `assets/play.js` draws the game.

use super::forms::{BOT_FILES, choice, described_by, field, text};
use super::layout;
use crate::caller::Caller;
use crate::error::Result;
use crate::uploads::bot_title;
use axum::response::Response;
use cake_plan::text::escape::printable;
use cake_store::Store;
use maud::{Markup, html};

const MOST_UPLOADS: usize = 30;
const OPPONENTS: [(&str, &str); 7] = [
    ("minimax", "minimax: never errs"),
    ("lookahead:3", "lookahead:3: sees three moves ahead"),
    ("mcts:100", "mcts:100: tries random games"),
    ("greedy", "greedy: takes the better slice"),
    ("dp", "dp: hopes for your help"),
    ("dfs", "dfs: searches depth first"),
    ("random", "random: tosses a coin"),
];

pub async fn page(caller: Caller) -> Result<Response> {
    let render = |caller: &Caller, store: &Store| {
        let bots = caller.opponents()?.bot_names();
        let uploads = store.uploads()?;
        let own = uploads
            .iter()
            .filter_map(|file| Some((&file.upload, bot_title(&file.name)?)));
        let opponents = html! {
            select #opponent name="opponent" aria-describedby=(described_by("opponent")) {
                @for (name, words) in OPPONENTS { option value=(name) { (words) } }
                @for name in &bots { option value=(name) { (printable(name)) } }
                @for (hash, title) in own.take(MOST_UPLOADS) { option value=(hash) data-upload=(hash) { (printable(&title)) ": your bot" } }
                option value="" { "Another, by name…" }
            }
            input #other hidden aria-label="The strategy's name" placeholder="noisy:0.2:minimax" autocapitalize="off" spellcheck="false";
        };
        Ok(layout::page(
            caller,
            "Play",
            content(opponents, caller.place().is_none()),
        ))
    };
    Ok(layout::respond(caller.query(render).await?))
}

fn content(opponents: Markup, may_upload: bool) -> Markup {
    let bot_file =
        html! { input #bot type="file" accept=(BOT_FILES) aria-describedby=(described_by("bot")); };
    html! {
        div #play .columns {
            section.table-top {
                h1 #prompt aria-live="polite" { "Cutting the cake…" }
                div #board {}
            }
            div {
                section {
                    div.scores {
                        @for seat in ["first", "second"] {
                            p class=(seat) { small id={ (seat) "-name" } {} b id={ (seat) "-total" } { "0" } }
                        }
                    }
                    p #remark aria-live="polite" {}
                    div.controls {
                        button #hint type="button" aria-keyshortcuts="h" { "Hint " (key("H")) }
                        button #undo type="button" aria-keyshortcuts="u" { "Undo " (key("U")) }
                        button #again type="button" { "Start again" }
                        button #fresh .primary type="button" aria-keyshortcuts="n" { "New cake " (key("N")) }
                    }
                    small { span #how-to-win {} " After the first slice, only the two beside the gap may be taken. Click a slice, or choose it with the arrow keys and press Enter." }
                }
                section {
                    form #rules novalidate {
                        (field("opponent", "Opponent", "", opponents))
                        div.fields {
                            (choice("starts", "First move", &[("", "Yours"), ("opponent", "Theirs")], ""))
                            (text("slices", "Slices", "11", ""))
                        }
                        details {
                            summary { "More choices" }
                            div.fields {
                                (choice("shape", "Shape", &[("", "Ring"), ("row", "Row")], ""))
                                (text("seed", "Seed", "1", ""))
                            }
                            div.fields {
                                (choice("goal", "Who wins", &[("", "The larger sum"), ("least", "The smaller sum")], ""))
                                (text("turns", "Turns", "AB", "Such as ABBA."))
                                (text("head-start", "Head start", "0", "For the second player, or fair."))
                            }
                            (text("values", "Values", "uniform:1..20", ""))
                            (text("cake", "Or this very cake", "2, 8, 1, 10, 9", ""))
                            @if may_upload { (field("bot", "A bot of your own", "", bot_file)) }
                        }
                        p #form-error .error role="alert" {}
                    }
                }
            }
        }
        section #review hidden {
            h2 { "What each move cost" }
            div.gallery {
                ol #moves {}
                figure { figcaption { b { "Points given away" } " " span { "By each move, against perfect play." } } div #losses {} }
            }
        }
    }
}

fn key(letter: &str) -> Markup {
    html! { kbd aria-hidden="true" { (letter) } }
}
