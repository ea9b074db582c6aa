//! A game as one line of JSON or CSV.

use super::text::seat_name;
use crate::csv::{self, Field, Writer};
use crate::format::SCHEMA;
use crate::games::PlayedGame;
use crate::number_lists;
use cake_game::{GameRegret, Values};
use cake_plan::rules::RuleFields;
use cake_plan::text::escape::printable_json;
use serde::Serialize;
use std::io::{self, Write};

/// Most lines of JSON fit in this many bytes.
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
    #[serde(flatten)]
    rules: RuleFields,
    /// The first player's advantage. A forfeited game has none.
    margin: Option<i64>,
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

/// A forfeited game has no regret.
fn regret(played: &PlayedGame) -> [Option<u128>; 2] {
    let solve = || GameRegret::of(played.cake, played.game.rules, &played.game.moves).lost;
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
        shape: played.game.rules.shape.name(),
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
        rules: RuleFields::of(played.game.rules),
        margin: played.margin(),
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
    number_lists::to_writer(&mut json, &line)?;
    let json = String::from_utf8(json).map_err(io::Error::other)?;
    out.write_all(printable_json(json).as_bytes())
}

const COLUMNS: [&str; 14] = [
    "first",
    "second",
    "game",
    "shape",
    "slices",
    "values",
    "name",
    "first_total",
    "second_total",
    "margin",
    "winner",
    "forfeit",
    "cake",
    "moves",
];

/// Only games by other rules than the standard ones have columns for the rules.
pub fn header(extra: Extra, has_other_rules: bool) -> String {
    let last: &[&str] = match extra {
        Extra::Nothing => &[],
        Extra::Losses(_) => &["losses"],
        Extra::Regret => &["first_regret", "second_regret"],
    };
    let rules = ["goal", "turns", "head_start"]
        .iter()
        .filter(|_| has_other_rules);
    csv::to_string(COLUMNS.iter().chain(last).chain(rules), None::<[Field; 0]>)
}

/// Writes games of one cell as rows of CSV.
pub struct CsvRows<W: Write> {
    writer: Writer<W>,
    has_other_rules: bool,
    /// The fields that are the same in all the rows, which are spelt only for the first.
    shared: Option<CellFields>,
}

struct CellFields {
    players: [Field; 2],
    values: Field,
    turns: Field,
}

impl<W: Write> CsvRows<W> {
    pub fn new(out: W, has_other_rules: bool) -> Self {
        CsvRows {
            writer: Writer::new(out),
            has_other_rules,
            shared: None,
        }
    }

    pub fn write(&mut self, played: &PlayedGame, extra: Extra) -> io::Result<()> {
        let shared = self.shared.get_or_insert_with(|| CellFields {
            players: played.players.map(Field::from),
            values: played.values.as_ref().map(Values::to_string).into(),
            turns: played.game.rules.turns.to_string().into(),
        });
        let [first_total, second_total] = played.game.totals;
        let forfeit = played.forfeit.as_ref();
        let row = &mut self.writer;
        row.field(&shared.players[0])?;
        row.field(&shared.players[1])?;
        row.number(Some(played.index))?;
        row.word(played.game.rules.shape.name())?;
        row.number(Some(played.cake.len()))?;
        row.field(&shared.values)?;
        row.field(&played.name.into())?;
        row.number(Some(first_total))?;
        row.number(Some(second_total))?;
        row.number(played.margin())?;
        row.word(played.winner().map_or("draw", seat_name))?;
        row.word(forfeit.map_or("", |forfeit| forfeit.reason.name()))?;
        row.list(played.cake)?;
        row.list(&played.game.moves)?;
        match extra {
            Extra::Nothing => {}
            Extra::Losses(losses) => row.list(losses)?,
            Extra::Regret => regret(played)
                .into_iter()
                .try_for_each(|lost| row.number(lost))?,
        }
        if self.has_other_rules {
            row.word(played.game.rules.goal.name())?;
            row.field(&shared.turns)?;
            row.number(Some(played.game.rules.head_start))?;
        }
        row.end_row()
    }

    pub fn finish(self) -> io::Result<()> {
        self.writer.finish()
    }
}
