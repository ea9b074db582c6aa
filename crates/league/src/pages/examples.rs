//! The positions in which a bot made its costliest mistakes, or forfeited.

use super::lines;
use crate::assessment::{Forfeit, Mistake, Results, Situation};
use crate::rules::Rules;
use cake_game::{Position, Referee, Seat};
use cake_plan::text::escape::printable;
use cake_plan::text::units::{counted, listed, whole};
use cake_report::cake::{self, Pointer};
use cake_report::transcripts::seat_name;
use maud::{Markup, html};

/// The Play page takes a cake of this many slices at most.
pub const MOST_SLICES_IN_PLAY: usize = 256;
/// Further forfeits start folded away.
const OPEN_FORFEITS: usize = 2;
const MOST_LISTED_SLICES: usize = 16;

impl Rules {
    /// `has_play` says whether the page is on a service, whose Play page can open each position.
    pub(super) fn mistakes(&self, results: &Results, has_play: bool) -> Markup {
        html! { @for mistake in &results.mistakes { (self.mistake(mistake, has_play)) } }
    }

    /// A short list for a service's page, with a link to its Play page for each mistake.
    pub fn mistakes_in_play(&self, results: &Results) -> Markup {
        html! {
            ul.mistakes {
                @for mistake in &results.mistakes {
                    li { span { (mistake_title(mistake)) "." } " " (self.play_link(&mistake.situation)) }
                }
            }
        }
    }

    fn mistake(&self, mistake: &Mistake, has_play: bool) -> Markup {
        let situation = &mistake.situation;
        let slice = |slice: usize| {
            let value = situation.cake.get(slice).copied().unwrap_or_default();
            format!("slice {slice}, worth {value}")
        };
        let pointers = [
            Pointer {
                slice: mistake.taken,
                class: "played",
                word: "✗",
            },
            Pointer {
                slice: mistake.better,
                class: "better",
                word: "✓",
            },
        ];
        let referee = self.referee(situation);
        let turn = referee.position();
        html! {
            h3 { (mistake_title(mistake)) }
            div.example {
                figure { (cake::draw(&turn, &pointers)) }
                div {
                    p { "Your bot took " span.key.played { "✗ " (slice(mistake.taken)) } "." }
                    p {
                        "The best move was " span.key.better { "✓ " (slice(mistake.better)) } ". If neither player "
                        "made a mistake after it, you would end " (whole(mistake.loss as f64)) " better off."
                    }
                    (slices_taken(situation, &turn))
                    @if has_play { p { (self.play_link(situation)) } }
                    (command(situation))
                }
            }
        }
    }

    /// Every value in the address is a number or one of our own words, so none needs escaping.
    fn play_link(&self, situation: &Situation) -> Markup {
        let rules = self.cakes.rules();
        let cake = Vec::from_iter(situation.cake.iter().map(i64::to_string)).join(",");
        let moves = Vec::from_iter(situation.moves.iter().map(usize::to_string)).join(",");
        let mut address = format!("/play?cake={cake}&moves={moves}&shape={}", rules.shape);
        for (key, value) in rules.changes() {
            address += &format!("&{key}={value}");
        }
        if rules.turns.seat(situation.moves.len()) == Seat::Second {
            address += "&starts=opponent";
        }
        html! {
            @if situation.cake.len() <= MOST_SLICES_IN_PLAY { a href=(address) { "Play it yourself from here" } }
        }
    }

    pub(super) fn forfeits(&self, results: &Results) -> Markup {
        let reasons = results.forfeits.iter();
        let reasons = reasons.map(|(reason, count)| format!("{count} {}", forfeited_as(reason)));
        let (open, folded) =
            (results.forfeited_games).split_at(OPEN_FORFEITS.min(results.forfeited_games.len()));
        html! {
            @if results.forfeit_count() > 0 {
                p {
                    "Your bot forfeited " (counted(results.forfeit_count(), "game")) " against the built-in players: "
                    (listed(reasons)) "."
                }
            }
            p { (self.limits_in_words()) }
            @for forfeit in open { (self.forfeit(forfeit)) }
            @if !folded.is_empty() {
                details {
                    summary { "Show " (folded.len()) " more" }
                    @for forfeit in folded { (self.forfeit(forfeit)) }
                }
            }
        }
    }

    fn referee<'a>(&self, situation: &'a Situation) -> Referee<'a> {
        Referee::after(&situation.cake, self.cakes.rules(), &situation.moves)
    }

    fn forfeit(&self, forfeit: &Forfeit) -> Markup {
        let situation = &forfeit.situation;
        let referee = self.referee(situation);
        let turn = referee.position();
        let ends = turn.legal().filter(|_| !turn.is_free_opening());
        let pointers = Vec::from_iter(ends.map(|slice| Pointer {
            slice,
            class: "outlined",
            word: "",
        }));
        html! {
            h3 { (title(situation)) ": your bot forfeited " (forfeited_as(&forfeit.reason)) }
            div.example {
                figure { (cake::draw(&turn, &pointers)) }
                div {
                    @if let Some(detail) = &forfeit.detail { p { "Your bot " (printable(detail)) "." } }
                    @if !forfeit.stderr_tail.trim().is_empty() {
                        p { "The last that it printed was:" }
                        pre { (lines(&forfeit.stderr_tail)) }
                    }
                    (slices_taken(situation, &turn))
                    (command(situation))
                }
            }
        }
    }
}

/// Gives words that follow `forfeited`.
fn forfeited_as(reason: &str) -> String {
    let words = match reason {
        "crash" => "by crashing",
        "timeout" => "by taking too long",
        "illegal" => "by an illegal move",
        "memory" => "by using too much memory",
        "skipped" => "without playing, after five timeouts in a row",
        other => return format!("for “{other}”"),
    };
    words.to_owned()
}

fn mistake_title(mistake: &Mistake) -> String {
    format!(
        "{} lowered your margin by {}",
        title(&mistake.situation),
        whole(mistake.loss as f64)
    )
}

fn title(situation: &Situation) -> String {
    let turn = situation.moves.len() + 1;
    let slices = situation.cake.len();
    format!("Move {turn} of {slices} against {}", situation.opponent)
}

fn command(situation: &Situation) -> Markup {
    html! {
        details {
            summary { "Play this game again on Linux" }
            p.source {
                "Run this in the folder that holds your bot. It shows what your bot prints, and has the standard limits. "
                "A bot that uses chance, or remembers other games, may play differently."
            }
            pre.command { (printable(&situation.command)) }
        }
    }
}

fn slices_taken(situation: &Situation, turn: &Position) -> Markup {
    let made = situation.moves.len();
    let taken_by = |seat: Seat, name: &str| {
        let slices = turn.rules().turns.of_seat(seat, turn.moves());
        let slices = Vec::from_iter(slices.map(usize::to_string));
        html! {
            span.key.(seat_name(seat)) { (name) } " had taken "
            @match slices.len() {
                0 => "nothing",
                1 => { "slice " (slices[0]) },
                2..=MOST_LISTED_SLICES => { "slices " (slices.join(", ")) },
                count => (counted(count as u64, "slice")),
            }
        }
    };
    html! {
        p {
            @if made == 0 { "It was the game's first move." } @else {
                (taken_by(turn.turn(), "Your bot")) ", and " (taken_by(turn.turn().other(), &situation.opponent)) "."
            }
        }
    }
}
