//! The report as one flat table, a row for each cell.

use super::analysis::{Analysis, SEATS};
use super::data::{self, CellData, SeatData};
use super::paper::Comparison;
use crate::report::escape::spreadsheet_text;
use crate::stats::ranking::Standing;
use serde_json::{Map, Value, json};
use std::collections::HashMap;

/// The headings are the keys of the first row. Null is an empty field.
pub fn table(rows: impl IntoIterator<Item = Map<String, Value>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for (index, row) in rows.into_iter().enumerate() {
        // Writing to memory cannot fail.
        if index == 0 {
            let _ = writer.write_record(row.keys());
        }
        let _ = writer.write_record(row.values().map(field));
    }
    writer
        .into_inner()
        .ok()
        .and_then(|bytes| String::from_utf8(bytes).ok())
        .unwrap_or_default()
}

/// For a table of no rows.
pub fn header(like: &Map<String, Value>) -> String {
    like.keys().cloned().collect::<Vec<_>>().join(",") + "\n"
}

fn field(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => spreadsheet_text(text),
        Value::Array(items) => items.iter().map(field).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}

pub fn cells(analysis: &Analysis) -> String {
    let paper = Comparison::new(analysis);
    let pairs = &analysis.run.plan.pairs;
    let standings: HashMap<(usize, usize), &Standing> = (analysis.settings.iter().enumerate())
        .flat_map(|(setting, result)| {
            result
                .ranking
                .standings
                .iter()
                .map(move |standing| ((setting, standing.player), standing))
        })
        .collect();
    let run = json!({"run": analysis.run.summary.id, "status": analysis.run.summary.status.name()});
    let duel = analysis.duel.as_ref().map_or(Value::Null, |duel| {
        let [elo, low, high] = duel.elo();
        json!({
            "a": duel.names[0], "b": duel.names[1], "verdict": duel.verdict_name(), "cakes": duel.cakes(),
            "pentanomial": duel.pentanomial, "llr": duel.llr, "model": super::duel::model_name(duel.test.model),
            "elo": elo, "elo_low": low, "elo_high": high,
        })
    });
    table(
        data::cells(analysis, paper.as_ref())
            .enumerate()
            .map(|(index, cell)| {
                let (setting, pair) = (index / pairs.len(), pairs[index % pairs.len()]);
                let [first, second] = [0, 1].map(|seat| {
                    let standing = standings.get(&(setting, pair[seat])).copied();
                    let fields = data::merged([seat_fields(&cell.seats[seat], standing)]);
                    fields
                        .into_iter()
                        .map(|(key, value)| (format!("{}_{key}", SEATS[seat]), value))
                        .collect()
                });
                data::merged([cell_fields(&cell), first, second, run.clone(), duel.clone()])
            }),
    )
}

fn cell_fields(cell: &CellData) -> Value {
    let worst = cell.worst_game.as_ref();
    json!({
        "first": cell.first,
        "second": cell.second,
        "shape": cell.shape,
        "slices": cell.slices,
        "values": cell.values,
        "games": cell.games,
        "wins": cell.wins,
        "draws": cell.draws,
        "losses": cell.losses,
        "win_rate": cell.win_rate,
        "win_rate_low": cell.win_rate_ci.map(|[low, _]| low),
        "win_rate_high": cell.win_rate_ci.map(|[_, high]| high),
        "mean_margin": cell.mean_margin,
        "digest": cell.digest,
        "engines": cell.engines,
        "cpu_seconds": cell.cpu_seconds,
        "worst_game": worst.map(|worst| worst.game),
        "worst_game_points": worst.map(|worst| worst.points),
        "replay": worst.map(|worst| &worst.replay),
        "paper_win_rate": cell.paper.map(|paper| paper.win_rate),
        "paper_seconds": cell.paper.map(|paper| paper.seconds),
        "paper_agrees": cell.paper.and_then(|paper| paper.agrees),
    })
}

fn seat_fields(seat: &SeatData, standing: Option<&Standing>) -> Value {
    let reasons = seat
        .forfeits_by_reason
        .iter()
        .map(|(reason, count)| format!("{reason}={count}"));
    json!({
        "rank": standing.map(|standing| standing.rank),
        "score": standing.map(|standing| standing.score.value),
        "score_low": standing.map(|standing| standing.score.low),
        "score_high": standing.map(|standing| standing.score.high),
        "rating": standing.map(|standing| standing.rating.value),
        "rating_low": standing.map(|standing| standing.rating.low),
        "rating_high": standing.map(|standing| standing.rating.high),
        "plain_games": seat.plain.map(|plain| plain.games),
        "cpu_seconds_per_game": seat.plain.and_then(|plain| plain.cpu_seconds_per_game),
        "peak_bytes": seat.plain.map(|plain| plain.peak_bytes),
        "positions_per_game": seat.plain.and_then(|plain| plain.positions_per_game),
        "regret_per_game": seat.regret_per_game,
        "opening_regret_per_game": seat.opening_regret_per_game,
        "later_regret_per_game": seat.later_regret_per_game,
        "optimal_move_share": seat.optimal_move_share,
        "forfeits": seat.forfeits,
        "forfeits_by_reason": reasons.collect::<Vec<_>>(),
        "bot_hash": seat.bot_hash,
    })
}
