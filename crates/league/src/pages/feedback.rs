//! One entry's feedback: what it scored on the practice cakes, and where it went wrong.

use crate::assessment::{Assessment, Forfeit, Mistake, Results, Situation, Status};
use crate::league::League;
use cake_game::{Position, Referee, Seat};
use cake_plan::text::escape::{printable, shell_word};
use cake_plan::text::units::{
    counted, duration, listed, number, or_none, percent, points_interval, whole,
};
use cake_report::cake::{self, Pointer};
use cake_report::document::{Table, printable_lines};
use cake_report::transcripts::seat_name;
use cake_runner::bots::limits::{PROCESS_DEFAULTS, mebibytes};
use maud::{Markup, html};

/// Further forfeits start folded away.
const OPEN_FORFEITS: usize = 2;
const MOST_LISTED_SLICES: usize = 16;

impl League {
    /// A whole page from an entry's practice assessment, for its author: `name` is theirs.
    pub fn feedback_page(&self, name: &str, alias: &str, assessment: &Assessment) -> String {
        let byline = format!("Your alias in the standings is {alias}.");
        let main = match &assessment.results {
            Some(results) => html! {
                section #summary { h2 { "Summary" } (self.summary(assessment, results)) }
                @if !results.forfeited_games.is_empty() {
                    section #forfeits { h2 { "Forfeits" } (self.forfeits(results)) }
                }
                @if !results.mistakes.is_empty() {
                    section #mistakes { h2 { "Your costliest mistakes" } (self.mistakes(results)) }
                }
                section #baselines { h2 { "Against the baselines" } (baselines(results)) }
                @if !self.rules.tiers.sizes().is_empty() {
                    section #tiers { h2 { "Larger cakes" } (self.tiers(results)) }
                }
            },
            None => html! { section { h2 { "Your entry did not play" } (refusal(assessment)) } },
        };
        self.page(&format!("feedback for {name}"), &byline, main)
    }

    fn summary(&self, assessment: &Assessment, results: &Results) -> Markup {
        let rubric = &self.rules.rubric;
        let points = assessment.points.unwrap_or_default();
        let mut table = Table::new()
            .text("part")
            .numbers(["points", "of"])
            .text("asks for");
        let less_regret = format!(
            "no regret; as much as {} has earns nothing",
            rubric.reference
        );
        for (part, points, most, aim) in [
            ("regret", points.regret, rubric.regret, &*less_regret),
            (
                "baselines",
                points.baselines,
                rubric.baselines,
                "50% against each, and no forfeit",
            ),
            (
                "larger cakes",
                points.tiers,
                rubric.tiers,
                "no forfeit, and little regret",
            ),
        ] {
            if most > 0.0 {
                table.row([part, &format!("{points:.1}"), &most.to_string(), aim]);
            }
        }
        html! {
            p.lead {
                "On the " (assessment.stage.name()) " cakes, your bot earns "
                (assessment.mark().unwrap_or(0.0)) " of " (self.rules.full_marks()) " points."
            }
            (played_file(assessment))
            p {
                "It played " (counted(results.games, "game")) " on " (self.kind_of_cake()) ", scored "
                (percent(results.score.value)) " and forfeited " (whole(results.forfeit_count() as f64)) ". "
                "Its regret is " (number(results.regret_per_game)) " a game, where that of " (rubric.reference)
                " is " (number(results.reference_regret_per_game)) "."
                @if let Some(seconds) = results.cpu_seconds_per_game {
                    " It took " (duration(seconds)) " of CPU time a game."
                }
            }
            (table)
            p.source {
                "Your margin is how far you end ahead of your opponent, and regret is the margin that your moves give away "
                "against perfect play. Your mark comes from other cakes of the same kind, so it may differ."
            }
        }
    }

    fn mistakes(&self, results: &Results) -> Markup {
        let example = |mistake: &Mistake| {
            let Mistake {
                situation,
                taken,
                better,
                loss,
            } = mistake;
            let slice = |&slice: &usize| {
                let value = situation.cake.get(slice).copied().unwrap_or_default();
                format!("slice {slice}, worth {value}")
            };
            let pointers = [
                Pointer {
                    slice: *taken,
                    class: "played",
                    word: "✗",
                },
                Pointer {
                    slice: *better,
                    class: "better",
                    word: "✓",
                },
            ];
            let referee = self.referee(situation);
            let turn = referee.position();
            html! {
                h3 { (title(situation)) " lost " (whole(*loss as f64)) }
                div.example {
                    figure { (cake::draw(&turn, &pointers)) }
                    div {
                        p { "Your bot took " span.key.played { "✗ " (slice(taken)) } "." }
                        p {
                            "Perfect play takes " span.key.better { "✓ " (slice(better)) } ", which ends "
                            (whole(*loss as f64)) " better in margin if both play perfectly from there."
                        }
                        (position(situation, &turn))
                    }
                }
            }
        };
        html! {
            (how_to_repeat())
            @for mistake in &results.mistakes { (example(mistake)) }
        }
    }

    fn forfeits(&self, results: &Results) -> Markup {
        let limits = self.rules.limits_over(PROCESS_DEFAULTS);
        let [cpu, wall] =
            [limits.move_cpu_millis, limits.move_wall_millis].map(|time| time as f64 / 1e3);
        let reasons = results.forfeits.iter();
        let reasons = reasons.map(|(reason, count)| format!("{count} for “{reason}”"));
        let (open, folded) =
            (results.forfeited_games).split_at(OPEN_FORFEITS.min(results.forfeited_games.len()));
        html! {
            p {
                @if results.forfeit_count() > 0 {
                    "Against the baselines, your bot forfeited " (counted(results.forfeit_count(), "game"))
                    ": " (listed(reasons)) ". "
                }
                @if results.forfeits.contains_key("skipped") { "Games are skipped after five timeouts in a row. " }
                "A forfeit counts as the cake's worst outcome, so any legal move is better. A program has "
                (cpu) " s of CPU time and " (wall) " s of waiting for a move, and " (mebibytes(limits.memory_bytes)) "."
                @if limits != PROCESS_DEFAULTS { " The commands below have the default limits instead." }
            }
            (how_to_repeat())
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
        Referee::after(&situation.cake, self.rules.cakes.rules(), &situation.moves)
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
            h3 { (title(situation)) ": " (forfeit.reason) }
            div.example {
                figure { (cake::draw(&turn, &pointers)) }
                div {
                    @if let Some(detail) = &forfeit.detail { p { "Your bot " (printable(detail)) "." } }
                    @if !forfeit.stderr_tail.trim().is_empty() {
                        p { "The end of its stderr:" }
                        pre { (lines(&forfeit.stderr_tail)) }
                    }
                    (position(situation, &turn))
                }
            }
        }
    }

    fn tiers(&self, results: &Results) -> Markup {
        let reference = format!("that of {}", self.rules.rubric.reference);
        let headings = [
            "slices",
            "forfeits",
            "regret a game",
            &reference,
            "CPU time a game",
        ];
        let mut table = Table::new().numbers(headings);
        for tier in &results.tiers {
            table.row([
                whole(tier.slices as f64),
                format!("{} of {}", tier.forfeits, tier.games),
                number(tier.regret_per_game),
                number(tier.reference_regret_per_game),
                or_none(tier.cpu_seconds_per_game, duration),
            ]);
        }
        let untried = self
            .rules
            .tiers
            .sizes()
            .into_iter()
            .skip(results.tiers.len());
        let untried = Vec::from_iter(untried.map(|slices| slices.to_string()));
        html! {
            p {
                @match results.largest_cake {
                    Some(slices) => { "The largest cake that your bot handles has " (counted(slices as u64, "slice")) "." }
                    None => "Your bot forfeits on cakes of every size.",
                }
                @if !untried.is_empty() { " After its forfeits, it was not tried on " (listed(untried)) " slices." }
            }
            @if !results.tiers.is_empty() { (table) }
        }
    }
}

fn played_file(assessment: &Assessment) -> Markup {
    html! {
        @if let Some(main) = &assessment.main {
            p #main-file {
                "The file that plays is " code { (printable(main)) }
                @if let Some(toolchain) = assessment.toolchain() { ", with " (printable(toolchain)) }
                "."
            }
        }
    }
}

fn refusal(assessment: &Assessment) -> Markup {
    html! {
        p.lead {
            @match assessment.status {
                Status::Unreadable => "No bot could be read from your hand-in.",
                Status::Broken => "Your bot does not build or start.",
                _ => "Your bot could not be played here, and has no mark yet.",
            }
        }
        (played_file(assessment))
        pre { (lines(assessment.cause.as_deref().unwrap_or_default())) }
        p { "This checks it at home, from the folder that holds it:" }
        pre.command { "coordinator check-bot " (printable(&shell_word(&assessment.path_at_home))) }
    }
}

fn baselines(results: &Results) -> Table {
    let headings = ["score", "95% interval", "moving first", "moving second"];
    let mut table = Table::new().text("baseline").numbers(headings);
    for one in &results.baselines {
        table.row([
            one.baseline.clone(),
            percent(one.score.value),
            points_interval(one.score.estimate()),
            percent(one.by_seat[0]),
            percent(one.by_seat[1]),
        ]);
    }
    table
}

fn lines(text: &str) -> String {
    printable_lines(&text.replace('\t', "    "))
}

fn title(situation: &Situation) -> String {
    let turn = situation.moves.len() + 1;
    let slices = situation.cake.len();
    format!("Move {turn} of {slices} against {}", situation.opponent)
}

fn how_to_repeat() -> Markup {
    html! {
        p.source {
            "Each command plays its game again, from the folder that holds your bot, and shows what your bot prints. "
            "A bot that uses chance, or remembers other games, may play otherwise."
        }
    }
}

fn position(situation: &Situation, turn: &Position) -> Markup {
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
                (taken_by(turn.turn(), "Your bot")) "; " (taken_by(turn.turn().other(), &situation.opponent)) "."
            }
        }
        pre.command { (printable(&situation.command)) }
    }
}
