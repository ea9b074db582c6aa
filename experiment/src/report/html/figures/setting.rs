//! The charts of one setting.

use super::{Figure, MOST_ROWS, exact, name};
use crate::report::analysis::{Analysis, SEATS, SettingResult, distinct, win_rate};
use crate::report::html::charts::{Axis, Dots, Heat, Plane, Row, Spot, Tile};
use crate::report::sections::{FEW_PLAYERS, MOST_CELLS};
use crate::report::units::{counted, duration, number, percent, points_interval, signed, size};
use crate::report::usage::Usage;
use crate::stats::ratio;
use std::collections::HashMap;

/// Makes an axis for some values.
pub type Scale<'a> = &'a dyn Fn(Vec<f64>) -> Axis;

pub fn dots(series: &[&str], rows: Vec<Row>, rules: &[f64], scale: Scale) -> Option<Dots> {
    let ends: Vec<f64> = rows
        .iter()
        .flat_map(|row| &row.dots)
        .flatten()
        .flat_map(|dot| dot.interval())
        .collect();
    ends.first()?;
    let series = series.iter().map(|&name| name.to_owned()).collect();
    Some(Dots {
        axis: scale([&ends, rules].concat()),
        series,
        rows,
        rules: rules.to_vec(),
    })
}

pub fn shares(title: &str) -> Axis {
    Axis::linear(title, percent, [0.0, 1.0])
}

fn best_first(analysis: &Analysis, result: &SettingResult) -> Vec<usize> {
    let ranked = result
        .ranking
        .standings
        .iter()
        .map(|standing| standing.player);
    distinct(ranked.chain(analysis.players()))
}

pub fn heat_map(analysis: &Analysis, result: &SettingResult) -> Option<Figure> {
    let mut seated = analysis.seated.clone();
    if analysis.players().len() > FEW_PLAYERS {
        let places: HashMap<usize, usize> =
            best_first(analysis, result).into_iter().zip(0..).collect();
        seated
            .iter_mut()
            .for_each(|players| players.sort_by_key(|player| places[player]));
    }
    let [firsts, seconds] = &seated;
    let tile = |column: usize, row: usize| {
        let pair = [firsts[column], seconds[row]];
        let tally = &analysis.cell(result, pair)?.tally;
        let (share, [first, second]) = (win_rate(tally)?, pair.map(|player| analysis.name(player)));
        let counts = format!(
            "{} of {}, {}",
            counted(tally.wins, "win"),
            tally.games,
            counted(tally.draws, "draw")
        );
        Some(Tile {
            share,
            tip: format!(
                "{first} against {second}: {counts} ({}%)",
                points_interval(share)
            ),
        })
    };
    let [columns, rows] = [firsts, seconds].map(|players| {
        players
            .iter()
            .map(|&player| name(analysis, player))
            .collect()
    });
    let heat = Heat {
        columns,
        rows,
        headings: ["moving first", "second"],
        ends: ["first never wins", "always"],
        tile: &tile,
    };
    let caption = "in percent. Point at a tile for its counts and 95% interval.";
    (result.cells.len() <= MOST_CELLS)
        .then(|| Figure::new("How often the first player wins", caption, heat.draw()))
}

/// One row for each strategy, best first, with a dot for each seat.
fn by_seat(
    analysis: &Analysis,
    result: &SettingResult,
    words: [&str; 2],
    scale: Scale,
    figure: impl Fn(usize, usize) -> Option<f64>,
) -> Option<Figure> {
    let players = best_first(analysis, result);
    let row = |&player: &usize| Row {
        name: name(analysis, player),
        dots: (0..2).map(|seat| figure(player, seat).map(exact)).collect(),
    };
    let series = SEATS.map(|seat| format!("moving {seat}"));
    let dots = dots(
        &series.each_ref().map(String::as_str),
        players.iter().take(MOST_ROWS).map(row).collect(),
        &[],
        scale,
    )?;
    Some(Figure::new(words[0], words[1], dots.draw()).out_of(players.len()))
}

fn usage(
    result: &SettingResult,
    figure: fn(&Usage) -> Option<f64>,
) -> impl Fn(usize, usize) -> Option<f64> {
    move |player, seat| figure(&result.usage[player][seat])
}

pub fn seats(analysis: &Analysis, result: &SettingResult) -> Option<Figure> {
    let mut sums = vec![[(0.0, 0.0); 2]; analysis.players().len()];
    for (pair, cell) in analysis
        .run
        .plan
        .pairs
        .iter()
        .zip(result.cells)
        .filter(|(pair, _)| pair[0] != pair[1])
    {
        let Some(score) = ratio(
            cell.tally.wins as f64 + cell.tally.draws as f64 / 2.0,
            cell.tally.games as f64,
        ) else {
            continue;
        };
        for (seat, score) in [score, 1.0 - score].into_iter().enumerate() {
            let (sum, cells) = &mut sums[pair[seat]][seat];
            (*sum, *cells) = (*sum + score, *cells + 1.0);
        }
    }
    let words = ["Score by seat", "against the other strategies."];
    by_seat(
        analysis,
        result,
        words,
        &|_| shares("score"),
        |player, seat| ratio(sums[player][seat].0, sums[player][seat].1),
    )
}

pub fn time(analysis: &Analysis, result: &SettingResult) -> Option<Figure> {
    let scale = |values| Axis::log("CPU time a game (log scale)", duration, 10.0, values);
    by_seat(
        analysis,
        result,
        ["Time by seat", "on the plain engine."],
        &scale,
        usage(result, Usage::seconds_per_game),
    )
}

pub fn memory(analysis: &Analysis, result: &SettingResult) -> Option<Figure> {
    let scale = |values| Axis::log("peak memory (log scale)", size, 4.0, values);
    by_seat(
        analysis,
        result,
        ["Memory by seat", "on the plain engine."],
        &scale,
        |player, seat| result.peak(player, seat),
    )
}

pub fn positions(analysis: &Analysis, result: &SettingResult) -> Option<Figure> {
    let scale = |values| Axis::log("positions a game (log scale)", number, 10.0, values);
    let figure = usage(result, |usage| {
        usage
            .positions_per_game()
            .filter(|&positions| positions > 0.0)
    });
    by_seat(
        analysis,
        result,
        ["Positions visited", "by built-in strategies."],
        &scale,
        figure,
    )
}

pub fn regret(analysis: &Analysis, result: &SettingResult) -> Option<Figure> {
    let scale =
        |values: Vec<f64>| Axis::linear("points a game", number, values.into_iter().chain([0.0]));
    by_seat(
        analysis,
        result,
        ["Regret", "is the margin given away."],
        &scale,
        usage(result, Usage::regret_per_game),
    )
}

pub fn optimal_moves(analysis: &Analysis, result: &SettingResult) -> Option<Figure> {
    let words = ["Optimal moves", "give nothing away."];
    by_seat(
        analysis,
        result,
        words,
        &|_| shares("share of moves"),
        usage(result, Usage::optimal_share),
    )
}

pub fn ratings(analysis: &Analysis, result: &SettingResult) -> Option<Figure> {
    let standings = &result.ranking.standings;
    let rows = standings.iter().take(MOST_ROWS).map(|standing| Row {
        name: name(analysis, standing.player),
        dots: vec![Some(standing.rating)],
    });
    let dots = dots(&[], rows.collect(), &[0.0], &|values| {
        Axis::linear("rating, in Elo points", signed, values)
    })?;
    Some(
        Figure::new(
            "Ratings",
            "with 95% intervals, apart from the worth of moving first.",
            dots.draw(),
        )
        .out_of(standings.len()),
    )
}

pub fn tradeoff(analysis: &Analysis, result: &SettingResult) -> Option<Figure> {
    let tradeoff = result.tradeoff();
    let spot = |index: usize| {
        let (standing, x) = tradeoff.points[index];
        Spot {
            name: name(analysis, standing.player),
            x: x.value,
            y: standing.score,
            is_on_front: tradeoff.front.contains(&index),
        }
    };
    let best = 0..tradeoff.points.len().min(MOST_ROWS);
    let spots: Vec<Spot> = distinct(tradeoff.front.iter().copied().chain(best))
        .into_iter()
        .map(spot)
        .collect();
    spots.first()?;
    let plane = Plane {
        x: Axis::log(
            "CPU time a game, plain engine (log scale)",
            duration,
            10.0,
            spots.iter().map(|spot| spot.x),
        ),
        y: Axis::linear(
            "score",
            percent,
            spots.iter().flat_map(|spot| spot.y.interval()),
        ),
    };
    let caption = "Filled dots are the Pareto front: nothing cheaper scores as well.";
    Some(
        Figure::new("Strength against cost.", caption, plane.front(&spots))
            .out_of(tradeoff.points.len()),
    )
}
