//! Explains a mark: its parts, any late penalty, and what the teacher has adjusted.

use super::{WHAT_REGRET_IS, lines, sizes};
use crate::assessment::{Assessment, Points, Results, Status};
use crate::outcome::{Lateness, Outcome};
use crate::rules::Rules;
use cake_plan::text::escape::printable;
use cake_plan::text::units::{counted, duration, listed, number, percent};
use maud::{Markup, html};

/// One part of the rubric, in words for students.
pub(super) struct Part {
    pub name: &'static str,
    pub most: f64,
    /// What earns the points.
    pub rule: String,
    earned: fn(Points) -> f64,
    /// What a bot did in this part.
    result: fn(&Rules, &Results) -> String,
}

impl Rules {
    /// The parts of the rubric that give points.
    pub(super) fn parts(&self) -> Vec<Part> {
        let reference = &self.rubric.reference;
        let baselines = listed(self.baselines.iter().map(ToString::to_string));
        let parts = [
            Part {
                name: "Few mistakes",
                most: self.rubric.regret,
                rule: format!(
                    "You get full points for no regret, and no points for as much regret as the built-in player {reference} has."
                ),
                earned: |points| points.regret,
                result: regret_result,
            },
            Part {
                name: "Winning games",
                most: self.rubric.baselines,
                rule: format!(
                    "Your bot plays against the built-in players {baselines}, moving first and moving second. You get full points \
                     if it wins half of its games against each, and forfeits none. A draw is half a win."
                ),
                earned: |points| points.baselines,
                result: baselines_result,
            },
            Part {
                name: "Larger cakes",
                most: self.rubric.tiers,
                rule: format!(
                    "Your bot plays cakes of {} slices. Each size earns an equal share, by your regret on it. \
                     A forfeit loses that size and all larger ones.",
                    sizes(&self.tiers.sizes())
                ),
                earned: |points| points.tiers,
                result: tiers_result,
            },
        ];
        parts.into_iter().filter(|part| part.most > 0.0).collect()
    }

    /// What a bot earned in each part, and why.
    pub(super) fn earned_parts(&self, points: Points, results: &Results) -> Markup {
        html! {
            p.source { (WHAT_REGRET_IS) }
            ul.parts {
                @for part in self.parts() {
                    li {
                        b { (part.name) ": " (format!("{:.1}", (part.earned)(points))) " of " (part.most) }
                        p { ((part.result)(self, results)) }
                        p.source { (part.rule) }
                    }
                }
            }
        }
    }

    /// A part of a page that has [`STYLE`](super::STYLE). It shows nothing of the final's cakes.
    pub fn explain(&self, outcome: &Outcome) -> Markup {
        let assessment = &outcome.assessment;
        let penalty = outcome.late_penalty().filter(|&points| points > 0.0);
        let penalty = penalty.filter(|_| outcome.adjusted_mark().is_none());
        html! {
            p.lead {
                @match outcome.mark() {
                    Some(mark) => { "Your mark is " (mark) " of " (self.full_marks()) "." }
                    None if assessment.status == Status::Missing => "You have no mark, as you handed nothing in.",
                    None => "You have no mark yet. Your teacher will look at your hand-in.",
                }
            }
            @if let Some(adjustment) = &outcome.adjustment {
                p #adjustment {
                    @match (adjustment.mark, &adjustment.main) {
                        (None, Some(main)) => { "Your teacher chose " code { (printable(main)) } " as your bot" }
                        _ => "Your teacher set this mark",
                    }
                    ", for this reason: " q { (printable(&adjustment.reason)) }
                }
            }
            @if let Some((points, results)) = assessment.points.zip(assessment.results.as_ref()) {
                p {
                    "In the final, your bot earned " (assessment.mark().unwrap_or(0.0)) " points."
                    @if let Some(penalty) = penalty {
                        " Your hand-in was "
                        @if let Some(days) = outcome.lateness.days() { (counted(days, "day")) " " }
                        "late, which cost " (penalty) " of them."
                        @if let (Lateness::Late { seconds: Some(seconds) }, Some(1)) = (outcome.lateness, outcome.lateness.days()) {
                            " It came " (duration(seconds as f64)) " after the deadline."
                        }
                        @if self.late.points_a_day > 0.0 { " Each day that has begun counts." }
                    }
                }
                (self.earned_parts(points, results))
            } @else if assessment.status != Status::Missing {
                (why_it_did_not_play(assessment))
            }
        }
    }
}

pub(super) fn why_it_did_not_play(assessment: &Assessment) -> Markup {
    html! {
        p {
            @match assessment.status {
                Status::Broken => "Your bot did not compile or did not start, so it earned no points. This is what went wrong:",
                _ => "Your bot could not be played. This is why:",
            }
        }
        pre { (lines(assessment.cause.as_deref().unwrap_or_default())) }
    }
}

fn regret_result(rules: &Rules, results: &Results) -> String {
    format!(
        "Your regret was {} in an average game. That of {} is {}.",
        number(results.regret_per_game),
        rules.rubric.reference,
        number(results.reference_regret_per_game)
    )
}

fn baselines_result(_: &Rules, results: &Results) -> String {
    let scores = results.baselines.iter();
    let scores = scores.map(|one| format!("{} against {}", percent(one.score.value), one.baseline));
    let forfeits = match results.forfeit_count() {
        0 => String::new(),
        count => format!(
            " It forfeited {count} of {}.",
            counted(results.games, "game")
        ),
    };
    format!("Your bot won {}.{forfeits}", listed(scores))
}

fn tiers_result(rules: &Rules, results: &Results) -> String {
    let mut sentences = Vec::new();
    for tier in &results.tiers {
        sentences.push(match tier.forfeits {
            0 => format!(
                "On {} slices, your regret was {}, and that of {} is {}.",
                tier.slices,
                number(tier.regret_per_game),
                rules.rubric.reference,
                number(tier.reference_regret_per_game)
            ),
            count => format!(
                "On {} slices, your bot forfeited {count} of {}.",
                tier.slices,
                counted(tier.games, "game")
            ),
        });
    }
    let untried = Vec::from_iter(rules.tiers.sizes().into_iter().skip(results.tiers.len()));
    if !untried.is_empty() {
        sentences.push(format!(
            "After its forfeits, it was not tried on {} slices.",
            sizes(&untried)
        ));
    }
    sentences.join(" ")
}
