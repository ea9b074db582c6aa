//! A game as one line of JSON or CSV.

use super::{PlayedGame, seat_name};
use crate::report::SCHEMA;
use crate::report::escape::spreadsheet_text;
use serde::Serialize;
use std::io::{self, Write};

#[derive(Serialize)]
struct JsonGame<'a> {
    schema: u32,
    first: &'a str,
    second: &'a str,
    game: u64,
    shape: &'a str,
    values: Option<String>,
    name: Option<&'a str>,
    cake: &'a [i64],
    moves: &'a [usize],
    first_total: i64,
    second_total: i64,
    forfeit: Option<JsonForfeit<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    losses: Option<&'a [i64]>,
}

#[derive(Serialize)]
struct JsonForfeit<'a> {
    seat: &'a str,
    reason: &'a str,
}

impl PlayedGame<'_> {
    pub const CSV_HEADER: &'static str = "first,second,game,shape,slices,values,name,first_total,second_total,margin,winner,forfeit,cake,moves";

    pub fn write_json(&self, losses: Option<&[i64]>, mut out: impl Write) -> io::Result<()> {
        let line = JsonGame {
            schema: SCHEMA,
            first: self.players[0],
            second: self.players[1],
            game: self.index,
            shape: self.shape.name(),
            values: self.values.map(|values| values.to_string()),
            name: self.name,
            cake: self.cake,
            moves: &self.game.moves,
            first_total: self.game.totals[0],
            second_total: self.game.totals[1],
            forfeit: self.forfeit.as_ref().map(|forfeit| JsonForfeit {
                seat: seat_name(forfeit.seat),
                reason: forfeit.reason.name(),
            }),
            losses,
        };
        serde_json::to_writer(&mut out, &line)?;
        out.write_all(b"\n")
    }

    pub fn write_csv(&self, losses: Option<&[i64]>, mut out: impl Write) -> io::Result<()> {
        let [first, second] = self.players.map(csv_text);
        let [first_total, second_total] = self.game.totals;
        let values = self
            .values
            .map(|values| values.to_string())
            .unwrap_or_default();
        let name = csv_text(self.name.unwrap_or_default());
        let winner = self.winner().map_or("draw", seat_name);
        write!(
            out,
            "{first},{second},{},{},{},",
            self.index,
            self.shape,
            self.cake.len()
        )?;
        write!(out, "{values},{name},{first_total},{second_total},")?;
        match &self.forfeit {
            Some(forfeit) => write!(out, ",{winner},{}", forfeit.reason.name())?,
            None => write!(out, "{},{winner},", first_total - second_total)?,
        }
        csv_list(self.cake, &mut out)?;
        csv_list(&self.game.moves, &mut out)?;
        losses.map_or(Ok(()), |losses| csv_list(losses, &mut out))?;
        out.write_all(b"\n")
    }
}

/// Users' text as a CSV field.
pub fn csv_text(text: &str) -> String {
    let text = spreadsheet_text(text);
    // A spreadsheet may cut at semicolons and tabs too, and would then find a formula after one.
    if text.contains([',', ';', '\t', '"', '\n', '\r']) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text
    }
}

/// A comma, then a field that holds a JSON array, which DuckDB casts to a list.
pub fn csv_list(numbers: &[impl Serialize], mut out: impl Write) -> io::Result<()> {
    out.write_all(b",\"")?;
    serde_json::to_writer(&mut out, numbers)?;
    out.write_all(b"\"")
}
