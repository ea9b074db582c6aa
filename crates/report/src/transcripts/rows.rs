//! A game as one line of JSON or CSV.

use super::lists;
use super::text::seat_name;
use crate::SCHEMA;
use crate::games::PlayedGame;
use cake_game::GameRegret;
use cake_plan::text::escape::{csv_text, printable_json};
use serde::Serialize;
use std::io::{self, Write};

/// Room for most lines of JSON.
const LINE_BYTES: usize = 512;

/// What a row has besides the game itself.
#[derive(Clone, Copy)]
pub enum Extra<'a> {
    Nothing,
    /// What each move lost.
    Losses(&'a [i64]),
    /// What each seat lost in all.
    Regret,
}

#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct JsonGame<'a> {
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
    #[serde(flatten)]
    regret: Option<Regret>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
struct JsonForfeit<'a> {
    seat: &'a str,
    reason: &'a str,
}

#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
struct Regret {
    first_regret: Option<u128>,
    second_regret: Option<u128>,
}

/// A forfeited game has none.
fn regret(played: &PlayedGame) -> [Option<u128>; 2] {
    let solve = || GameRegret::of(played.cake, played.shape, &played.game.moves).lost;
    match played.forfeit {
        Some(_) => [None; 2],
        None => played.known_regret.unwrap_or_else(solve).map(Some),
    }
}

pub fn write_json(played: &PlayedGame, extra: Extra, mut out: impl Write) -> io::Result<()> {
    let line = JsonGame {
        schema: SCHEMA,
        first: played.players[0],
        second: played.players[1],
        game: played.index,
        shape: played.shape.name(),
        values: played.values.map(|values| values.to_string()),
        name: played.name,
        cake: played.cake,
        moves: &played.game.moves,
        first_total: played.game.totals[0],
        second_total: played.game.totals[1],
        forfeit: played.forfeit.as_ref().map(|forfeit| JsonForfeit {
            seat: seat_name(forfeit.seat),
            reason: forfeit.reason.name(),
        }),
        losses: match extra {
            Extra::Losses(losses) => Some(losses),
            _ => None,
        },
        regret: matches!(extra, Extra::Regret).then(|| {
            let [first_regret, second_regret] = regret(played);
            Regret {
                first_regret,
                second_regret,
            }
        }),
    };
    let mut json = Vec::with_capacity(LINE_BYTES);
    lists::to_writer(&mut json, &line)?;
    let json = String::from_utf8(json).map_err(io::Error::other)?;
    out.write_all(printable_json(json).as_bytes())
}

pub fn write_header(extra: Extra, mut out: impl Write) -> io::Result<()> {
    let last = match extra {
        Extra::Nothing => "",
        Extra::Losses(_) => ",losses",
        Extra::Regret => ",first_regret,second_regret",
    };
    writeln!(
        out,
        "first,second,game,shape,slices,values,name,first_total,second_total,margin,winner,forfeit,cake,moves{last}"
    )
}

pub fn write_csv(played: &PlayedGame, extra: Extra, mut out: impl Write) -> io::Result<()> {
    let [first, second] = played.players.map(csv_text);
    let [first_total, second_total] = played.game.totals;
    let (game, shape, slices) = (played.index, played.shape, played.cake.len());
    let values = or_empty(played.values);
    let name = csv_text(played.name.unwrap_or_default());
    let winner = played.winner().map_or("draw", seat_name);
    write!(out, "{first},{second},{game},{shape},{slices},")?;
    write!(out, "{values},{name},{first_total},{second_total},")?;
    match &played.forfeit {
        Some(forfeit) => write!(out, ",{winner},{}", forfeit.reason.name())?,
        None => write!(out, "{},{winner},", first_total - second_total)?,
    }
    csv_list(played.cake, &mut out)?;
    csv_list(&played.game.moves, &mut out)?;
    match extra {
        Extra::Nothing => {}
        Extra::Losses(losses) => csv_list(losses, &mut out)?,
        Extra::Regret => write!(out, ",{}", regret(played).map(or_empty).join(","))?,
    }
    out.write_all(b"\n")
}

fn or_empty(value: Option<impl ToString>) -> String {
    value.map_or_else(String::new, |value| value.to_string())
}

/// A comma, then a field that holds whole numbers of 64 bits as a JSON array, which DuckDB casts to a list.
pub fn csv_list(numbers: &[impl Serialize], mut out: impl Write) -> io::Result<()> {
    out.write_all(b",\"")?;
    lists::to_writer(&mut out, numbers)?;
    out.write_all(b"\"")
}
