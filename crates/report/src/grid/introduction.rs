//! What a reader needs before the findings: the rules, the cakes and the strategies.

use crate::cake;
use crate::charts::Figure;
use crate::common::distinct;
use crate::document::Explanation;
use crate::grid::analysis::Analysis;
use crate::grid::analysis::paper;
use crate::transcripts::seat_name;
use cake_game::wording::grouped;
use cake_game::{Goal, HeadStart, Rules, Shape, Values, registry};
use cake_plan::plan::{CakeSource, Setting};
use cake_plan::text::escape::printable;
use cake_plan::text::units::{counted, listed};
use cake_proto::{Player, PlayerKind};
use maud::{Markup, html};

/// No more strategies, or distributions of values, are described.
const MOST_ENTRIES: usize = 400;

pub fn explanations(analysis: &Analysis) -> Vec<Explanation> {
    vec![
        Explanation {
            title: "The game",
            prose: game(analysis),
            figures: figures(analysis),
        },
        Explanation {
            title: "The strategies",
            prose: strategies(analysis),
            figures: Vec::new(),
        },
    ]
}

fn has_shape(analysis: &Analysis, shape: Shape) -> bool {
    analysis
        .run
        .plan
        .settings
        .iter()
        .any(|setting| setting.rules.shape == shape)
}

/// An example of each shape that was played.
fn figures(analysis: &Analysis) -> Vec<Figure> {
    let shapes = [Shape::Ring, Shape::Row]
        .into_iter()
        .filter(|&shape| has_shape(analysis, shape));
    let turns = all_rules(analysis).next().unwrap_or_default().turns;
    let caption = format!(
        "A small example, after two moves. The {} player takes one of the outlined slices next.",
        seat_name(turns.seat(2))
    );
    shapes
        .map(|shape| Figure::new(format!("A {shape}"), &caption, cake::example(shape, turns)))
        .collect()
}

fn all_rules(analysis: &Analysis) -> impl Iterator<Item = Rules> {
    let settings = analysis.run.plan.settings.iter();
    settings.map(|setting| setting.rules)
}

/// Who moves when, and who wins.
fn rules(analysis: &Analysis) -> Markup {
    let orders = distinct(all_rules(analysis).map(|rules| rules.turns));
    let goals = distinct(all_rules(analysis).map(|rules| rules.goal));
    let has_head_start = all_rules(analysis).any(|rules| rules.head_start != HeadStart::default());
    html! {
        @if orders.iter().all(|turns| turns.alternate()) {
            "They take one slice each in turn until none is left. "
        } @else {
            "They take one slice at a time until none is left. The " b { "turns" } ", here "
            (listed(orders.iter().map(ToString::to_string)))
            ", are a pattern that repeats: A is a move of the first player, and B one of the second. "
        }
        @match goals[..] {
            [Goal::Most] => "The larger sum wins",
            [Goal::Least] => "The smaller sum wins",
            _ => { "The larger sum wins if the " b { "goal" } " is most, and the smaller if it is least" }
        }
        @if has_head_start {
            ", once a " b { "head start" } " of some points has been counted in the second player's favour. "
        } @else {
            ", and equal sums draw. "
        }
        @if all_rules(analysis).any(Rules::is_fair) {
            "A " b { "fair" } " head start is the one with which perfect play draws on that cake. "
        }
        "The " b { "margin" } " is " (analysis.what_a_margin_is()) "."
    }
}

fn game(analysis: &Analysis) -> Markup {
    html! {
        p {
            "Two players share a cake of slices. Each slice has a value, and both players see them all. "
            (rules(analysis))
        }
        @if has_shape(analysis, Shape::Ring) {
            p { "On a " b { "ring" } ", the first player takes any slice. After that, only the two slices beside the gap may be taken." }
        }
        @if has_shape(analysis, Shape::Row) {
            p { "On a " b { "row" } ", every move takes the slice at one of the two ends." }
        }
        (cakes(analysis))
        p {
            "A " b { "pairing" } " is one strategy moving first against one moving second, and all pairings play the same cakes. "
            "Wherever the charts use them, " span.key.first { "orange" } " is the first player and " span.key.second { "blue" } " the second. "
            "A " b { "95% interval" } " shows how far chance alone could have moved a figure."
        }
        p.source { "The game and the experiment follow " (paper::AUTHORS) ", " cite { (paper::TITLE) } "." }
    }
}

fn cakes(analysis: &Analysis) -> Markup {
    let settings = &analysis.run.plan.settings;
    let mut distributions: Vec<&Values> = Vec::new();
    for values in settings.iter().filter_map(Setting::values) {
        if distributions.len() < MOST_ENTRIES && !distributions.contains(&values) {
            distributions.push(values);
        }
    }
    let sizes = distinct(settings.iter().filter_map(Setting::slices));
    html! {
        p {
            @match settings.first().map(|setting| &setting.cakes) {
                Some(CakeSource::Listed(list)) => {
                    "The games were played on " (counted(list.cakes.len() as u64, "given cake")) ", of "
                    (slices(distinct(list.cakes.iter().map(Vec::len)))) ". "
                }
                _ => { "Each game has a fresh random cake of " (slices(sizes)) ". " }
            }
            @if let [values] = distributions[..] { "Its values are " (how_drawn(values)) ". " }
            @if analysis.is_sweep() { "Each kind of cake, with its rules, is called a " b { "setting" } ", and is ranked by itself. " }
            @if distributions.len() > 1 { "The slices' values are drawn in one of these ways:" }
        }
        @if distributions.len() > 1 {
            ul { @for values in distributions { li { b { (values) } ": " (how_drawn(values)) "." } } }
        }
    }
}

fn slices(mut sizes: Vec<usize>) -> String {
    sizes.sort_unstable();
    let shown = |size: &usize| grouped(*size as u64);
    match &sizes[..] {
        [only] => counted(*only as u64, "slice"),
        [least, _, _, _, .., most] => format!("{} to {} slices", shown(least), shown(most)),
        few => format!(
            "{} slices",
            listed(few.iter().map(shown)).replace(" and ", " or ")
        ),
    }
}

fn how_drawn(values: &Values) -> String {
    match values {
        Values::Uniform { low, high } => {
            format!("whole numbers from {low} to {high}, all equally likely")
        }
        Values::Normal { mean, sd } => format!(
            "whole numbers from a bell curve, with a mean of {mean} and a standard deviation of {sd}"
        ),
        Values::Exponential { mean } => format!(
            "whole numbers, many small and a few large: exponentially distributed, with a mean of {mean}"
        ),
        Values::Permutation => "the numbers from 1 to the count of slices, shuffled".to_owned(),
    }
}

fn strategies(analysis: &Analysis) -> Markup {
    let players = &analysis.run.plan.players;
    html! {
        ul.strategies {
            @for player in players.iter().take(MOST_ENTRIES) {
                li { b { (printable(&player.to_string())) } " " (printable(&how_it_plays(player, players))) "." }
            }
        }
        @if players.len() > MOST_ENTRIES { p { "These are the first " (MOST_ENTRIES) " of " (grouped(players.len() as u64)) "." } }
    }
}

fn how_it_plays(player: &Player, players: &[Player]) -> String {
    match player.kind {
        PlayerKind::Builtin => built_in(&player.name, players),
        PlayerKind::Module { .. } => {
            "is a bot that was brought to this run: a WebAssembly module, asked for each move"
                .to_owned()
        }
        PlayerKind::Bundle { .. } | PlayerKind::Command { .. } | PlayerKind::Function { .. } => {
            "is a bot that was brought to this run: a program, asked for each move".to_owned()
        }
    }
}

/// Describes a strategy to a reader who knows no algorithms. A strategy that is missing here gets its registry's words.
fn built_in(name: &str, players: &[Player]) -> String {
    let (family, argument) = name.split_once(':').unwrap_or((name, ""));
    let words = match family {
        "greedy" => "always takes the best slice on offer",
        "dfs" => {
            "searches the possible games depth first, visiting each position once, and heads for the best total that it saw, with no thought of its opponent"
        }
        "dp" => {
            "uses dynamic programming to find its best possible total, in the hope that every later move, its opponent's too, will suit it"
        }
        "minimax" => {
            "plays perfectly: it looks ahead to the end of the game, and expects the best reply to every move"
        }
        "perfect" => {
            "plays as perfectly as minimax, by a method that stays fast on very large cakes"
        }
        "parity" => {
            "splits an even number of remaining slices into two alternating sets and takes from the better set; with an odd number left it takes the best slice on offer"
        }
        "lookahead" => &format!(
            "looks at the next {} only, and expects the best replies within them",
            counted(argument.parse().unwrap_or(0), "move")
        ),
        "mcts" => &format!(
            "tries {argument} random games before each move, favouring the moves that win most (Monte Carlo tree search)"
        ),
        "exploit" => &format!(
            "assumes that its opponent is {argument}, and plays the moves that take most from that opponent"
        ),
        "noisy" => {
            let (chance, inner) = argument.split_once(':').unwrap_or_default();
            let is_described = players.iter().any(|player| player.name == inner);
            let how = if is_described {
                String::new()
            } else {
                format!(", which {}", built_in(inner, players))
            };
            &format!("moves at random with probability {chance}, and otherwise as {inner}{how}")
        }
        "random" => "takes any allowed slice at random",
        _ => registry()
            .iter()
            .find(|known| known.name == family)
            .map_or("is a built-in strategy", |known| known.description),
    };
    words.to_owned()
}
