//! The assignment, written from the rules. It shows no solution, and links to none.

use super::{WHAT_REGRET_IS, document, sizes};
use crate::rules::Rules;
use cake_game::{Goal, HeadStart, Referee, Shape, Values};
use cake_plan::text::escape::printable;
use cake_proto::{Language, Toolchain};
use cake_report::cake::{self, Pointer};
use cake_runner::bots::limits::{PROCESS_DEFAULTS, mebibytes};
use cake_runner::bots::starters;
use maud::{Markup, html};

const EXAMPLE_CAKE: [i64; 6] = [4, 9, 2, 7, 1, 6];
/// These come with every Python, and are of no use to a bot.
const INSTALLERS: [&str; 4] = ["pip", "pkg_resources", "setuptools", "wheel"];

/// `toolchains` are those that will play the bots.
pub fn page(rules: &Rules, toolchains: &[Toolchain]) -> String {
    let byline = match &rules.live.deadline {
        Some(deadline) => format!("The deadline is {deadline}."),
        None => "Your teacher will tell you the deadline.".to_owned(),
    };
    let body = html! {
        main {
            section #game { h2 { "The game" } (game(rules)) }
            section #bot { h2 { "Write a bot" } (bot(rules)) }
            section #try { h2 { "Try it" } (trying()) }
            section #marking { h2 { "How it is marked" } (marking(rules)) }
            section #languages { h2 { "Languages and packages" } (languages(toolchains)) }
            section #handing-in { h2 { "Hand it in" } (handing_in()) }
        }
    };
    document(&rules.title, &byline, body)
}

fn game(rules: &Rules) -> Markup {
    let game = rules.cakes.rules();
    html! {
        p {
            @match game.shape {
                Shape::Ring => "A round cake is cut into slices, each with a number. The first player takes any slice. \
                    After that, a player may take only one of the two slices beside the gap.",
                Shape::Row => "A long cake is cut into a row of slices, each with a number. A player may take only \
                    the slice at one of its two ends.",
            }
            @if game.turns.alternate() { " The two players take turns, one slice at a time." } @else {
                " The turns go " code { (game.turns) } ", again and again, where A is the first player and B the second. "
                "Each letter is one slice."
            }
            " When the cake is gone, each player adds up their slices. "
            b { @if game.goal == Goal::Most { "The larger sum wins." } @else { "The smaller sum wins." } }
        }
        @match game.head_start {
            HeadStart::Points(0) => {}
            HeadStart::Points(points) => p {
                "The " (if points > 0 { "second" } else { "first" }) " player has a head start of " (points.unsigned_abs()) ". "
                "The other player wins only by doing better by more than that."
            },
            HeadStart::Fair => p {
                "On each cake, one player gets a head start that makes the game a draw if neither makes a mistake."
            },
        }
        p {
            "The cakes have " (sizes(&rules.cakes.slices)) " slices"
            @if !rules.tiers.sizes().is_empty() { ", and the larger ones " (sizes(&rules.tiers.sizes())) }
            ". "
            @match rules.cakes.values {
                Values::Uniform { low, high } => { "Each slice has a whole number from " (low) " to " (high) "." }
                other => { "Their numbers are whole, and are drawn from the distribution " code { (other) } "." }
            }
            " Your task is to write a bot that plays as well as possible."
        }
    }
}

fn bot(rules: &Rules) -> Markup {
    let game = rules.cakes.rules();
    let taken = if game.shape == Shape::Ring { 2 } else { 0 };
    let referee = Referee::after(&EXAMPLE_CAKE, game, &[taken]);
    let position = referee.position();
    let [left, right] = [position.left(), position.right()];
    let pointers = [(left, "left"), (right, "right")].map(|(slice, word)| Pointer {
        slice,
        class: "outlined",
        word,
    });
    let example = format!(
        "turn.cake  = {EXAMPLE_CAKE:?}\nturn.moves = [{taken}]\nturn.legal = [{left}, {right}]"
    );
    html! {
        p {
            "A bot is one function, named " code { "choose" } ". It is called at each of your turns, and returns the index of "
            "the slice that you take. This whole bot, in Python, always takes the left end:"
        }
        pre { "def choose(turn):\n    return turn.legal[0]" }
        dl.terms {
            dt { code { "turn.cake" } } dd { "The numbers of all the slices, taken or not. The first has the index 0." }
            dt { code { "turn.moves" } } dd { "The indexes that both players have taken so far, in order." }
            dt { code { "turn.legal" } }
            dd {
                "The indexes that you may take now: " b { "first the left end, and then the right end" } " of what remains. "
                @if game.shape == Shape::Ring {
                    "What remains runs from the left end upwards, and goes on from the last index to 0, so the left end "
                    "may have the higher index. At the first move of a game, it holds every index."
                }
            }
            @if !game.turns.alternate() {
                dt { code { "turn.mine" } } dd { "For each move of the whole game, whether it is yours." }
            }
            @if game.head_start != HeadStart::Points(0) {
                dt { code { "turn.head_start" } } dd { "The second player's head start. It is negative if the first player has it." }
            }
            dt { code { "turn.first_turn" } } dd { "Whether this is your first move of the game." }
            dt { code { "turn.notes" } } dd { "A place for your own data, which lasts for this game." }
            dt { code { "turn.seed" } } dd { "A number to seed a random generator with." }
        }
        div.example {
            figure { (cake::draw(&position, &pointers)) }
            div { p { "After slice " (taken) " has been taken from this cake, the next player gets:" } pre { (example) } }
        }
        p {
            "Your bot plays one game from start to end before the next, so global variables work too. It is not "
            "called for the last slice. It cannot use the network, start other processes, ask for input, or read any files but its own."
        }
    }
}

fn trying() -> Markup {
    html! {
        p {
            "The kit has a bot to start from in " code { "starters/" } ", and the script " code { "try.py" } ". That needs only "
            "Python 3.8 or later, on Windows, macOS or Linux. On Windows, type " code { "py" } " in place of " code { "python3" } "."
        }
        pre { "python3 try.py starters/mine.py" }
        p { "It plays a Python bot on practice cakes. It then shows your regret, your costliest mistakes, and an estimate of your mark." }
        p.source {
            "For other languages, you need Linux and Cake Arena's own program. Then "
            code { "coordinator check-bot mine.c --rules rules.toml" } " checks that your bot keeps to the rules."
        }
    }
}

fn marking(rules: &Rules) -> Markup {
    let late = &rules.late;
    html! {
        p { "There are " (rules.full_marks()) " points. " (WHAT_REGRET_IS) }
        ul.parts { @for part in rules.parts() { li { b { (part.name) ": " (part.most) " points" } p { (part.rule) } } } }
        p { "Results in between earn points in between. A bot that makes no mistake gets full marks, even though it loses some games." }
        p { (rules.limits_in_words()) }
        @if rules.has_late_penalty() {
            p {
                "A late hand-in loses "
                @if late.points > 0.0 { (late.points) " points" }
                @if late.points > 0.0 && late.points_a_day > 0.0 { ", and " }
                @if late.points_a_day > 0.0 { (late.points_a_day) " points for each day or part of a day that it is late" }
                "."
            }
        }
        p {
            "Your mark comes from the final, in which your bot plays secret cakes of the same kind as the practice cakes. "
            "It does not depend on anyone else's bot. Your teacher is told of hand-ins that have the same code, or make the same unusual mistakes."
        }
    }
}

fn languages(toolchains: &[Toolchain]) -> Markup {
    let packages = |toolchain: &Toolchain| {
        let names = toolchain.installed().map(|(name, _)| name.as_str());
        let useful = names.filter(|name| !name.starts_with('_') && !INSTALLERS.contains(name));
        Vec::from_iter(useful.map(printable))
    };
    html! {
        @if toolchains.is_empty() { p { "Ask your teacher which languages you may use." } }
        dl.terms {
            @for toolchain in toolchains {
                @let packages = packages(toolchain);
                dt { (toolchain.language.title()) }
                dd {
                    "Start from " code { "starters/" (starters::of(toolchain.language).file_name) } ". "
                    "Your bot is played with " (printable(&toolchain.to_string())) " and its standard library."
                    @if toolchain.language == Language::Python && !packages.is_empty() {
                        " You may also import " (packages.join(", ")) "."
                    }
                }
            }
        }
        p { "A bot that needs any other package gets no mark until your teacher has looked at it." }
    }
}

fn handing_in() -> Markup {
    html! {
        p {
            "Hand in your bot's source file, and not a notebook. If it needs other files, hand in a zip of them all, "
            "and give your bot's own file the name " code { "mine.py" } ", or " code { "mine" } " with your language's ending."
        }
    }
}

impl Rules {
    pub(super) fn limits_in_words(&self) -> String {
        let limits = self.limits_over(PROCESS_DEFAULTS);
        let [cpu, wall, start] = [
            limits.move_cpu_millis,
            limits.move_wall_millis,
            limits.startup_millis,
        ]
        .map(|millis| millis as f64 / 1e3);
        format!(
            "For each move, your bot may use {cpu} s of CPU time, and must answer within {wall} s. It has {start} s to \
             start, and {} of memory. If it breaks a limit, crashes or returns an illegal move, it forfeits that \
             game. A forfeit counts as the worst possible result, so any legal move is better.",
            mebibytes(limits.memory_bytes)
        )
    }
}
