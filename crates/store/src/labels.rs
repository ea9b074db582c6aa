//! Finding runs by their label.

use super::error::Result;
use super::{RunKey, Store};

impl Store {
    /// The runs whose label begins with `start`, oldest first. A store of format 1 is not searched.
    pub fn labelled(&self, start: &str) -> Result<Vec<RunKey>> {
        // The plain search spares most rows the parsing.
        const SQL: &str = "SELECT seq, id FROM run
                           WHERE instr(json, ?1) AND instr(json ->> 'label', ?1) = 1 ORDER BY seq";
        self.read(|db| {
            if db.is_format_1 {
                return Ok(Vec::new());
            }
            let key = |row: &rusqlite::Row| row.try_into().map(|(seq, id)| RunKey { seq, id });
            db.prepare_cached(SQL)?.query_map([start], key)?.collect()
        })
    }
}
