//! The recorded moves of games in which a bot played, in the format of [`cake_proto::records`].

use super::batches::games_of;
use super::checksum::{integer, put, verify};
use crate::Sql;
use crate::error::damaged;
use crate::schema::run::RunRow;
use cake_proto::records;
use rusqlite::{Connection, OptionalExtension, params};
use std::ops::Range;

/// Rows are joined up to this size: two fit in a page, and a replay need not read much.
const JOINED_BYTES: usize = 2000;

pub struct MovesRow {
    pub cell: usize,
    pub games: Range<u64>,
    pub records: Vec<u8>,
}

impl MovesRow {
    /// The row that holds a recorded game.
    pub fn holding(db: &Connection, run: &RunRow, cell: usize, game: u64) -> Sql<MovesRow> {
        let sql = "SELECT * FROM moves WHERE run = ? AND cell = ? AND start <= ?
                   ORDER BY start DESC LIMIT 1";
        db.prepare_cached(sql)?
            .query_row(params![run.seq, cell, game], |row| {
                verify(row, format_args!("some moves of run {}", run.id))?;
                Ok(MovesRow {
                    cell: row.get("cell")?,
                    games: games_of(row)?,
                    records: row.get("records")?,
                })
            })
            .optional()?
            .filter(|moves| moves.cell == cell && moves.games.contains(&game))
            .ok_or_else(|| damaged(format!("some moves of run {} are missing", run.id)))
    }

    pub fn records_from(self, game: u64) -> Sql<Vec<u8>> {
        if game == self.games.start {
            return Ok(self.records);
        }
        let mut rest = Vec::new();
        for record in records::read(&self.records).skip((game - self.games.start) as usize) {
            record.map_err(damaged)?.write(&mut rest);
        }
        Ok(rest)
    }

    pub fn put(&self, db: &Connection, run: &RunRow) -> Sql<()> {
        let sql = "INSERT INTO moves VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
                   SET (games, records, crc) = (excluded.games, excluded.records, excluded.crc)";
        let columns = [
            integer(run.seq),
            integer(self.cell),
            integer(self.games.start),
            integer(self.games.end - self.games.start),
            self.records.as_slice().into(),
        ];
        put(db, sql, &columns)
    }

    /// Makes one row of the two that meet before `game`, if they are small.
    pub fn join_at(db: &Connection, run: &RunRow, cell: usize, game: u64) -> Sql<()> {
        let mut left = Self::holding(db, run, cell, game - 1)?;
        let right = Self::holding(db, run, cell, game)?;
        // Records are a byte for their version, and then game after game.
        if let Some((version, games)) = right.records.split_first()
            && left.records.first() == Some(version)
            && left.records.len() + games.len() <= JOINED_BYTES
            && left.games.end == right.games.start
        {
            Self::delete(db, run, cell, &right.games)?;
            left.games.end = right.games.end;
            left.records.extend(games);
            left.put(db, run)?;
        }
        Ok(())
    }

    pub fn delete(db: &Connection, run: &RunRow, cell: usize, games: &Range<u64>) -> Sql<()> {
        let sql = "DELETE FROM moves WHERE run = ? AND cell = ? AND start >= ? AND start < ?";
        db.prepare_cached(sql)?
            .execute(params![run.seq, cell, games.start, games.end])
            .map(drop)
    }
}
