//! Whether a run that was played again matches the stored one, as data and in words.

use super::comparison::differences;
use cake_plan::plan::Cell;
use cake_plan::text::escape::json_line;
use cake_plan::text::units::{counted, listed};
use cake_proto::Player;
use cake_report::document::{Section, Table};
use cake_report::{Format, SCHEMA, describe_setting};
use cake_store::record::RunRecord;
use serde::Serialize;

/// The text names no more cells than this. The JSON has them all.
const MOST_ROWS: usize = 20;

#[derive(Debug, Serialize)]
pub struct Verification {
    schema: u32,
    pub run: String,
    /// Whether the two digests are equal, and all the results beside them too.
    pub matches: bool,
    /// The digest of the games that were played here.
    pub digest: String,
    pub stored_digest: String,
    /// The count of games that were played here. A search counts its chains.
    pub games: u64,
    pub differences: Vec<Difference>,
    /// Sentences on what may explain a difference, such as another toolchain.
    pub notes: Vec<String>,
}

/// A cell whose results are not the stored ones.
#[derive(Debug, Serialize)]
pub struct Difference {
    /// The cell's place among the report's `cells`.
    pub cell: usize,
    pub first: String,
    pub second: String,
    pub cakes: String,
    pub what: Vec<String>,
}

impl Difference {
    fn new(cell: Cell, what: Vec<String>) -> Self {
        let [first, second] = cell.players.map(Player::to_string);
        Difference {
            cell: cell.index,
            first,
            second,
            cakes: describe_setting(cell.setting),
            what,
        }
    }
}

impl Verification {
    pub(super) fn new(stored: &RunRecord, played: &RunRecord) -> Self {
        let mut found = Vec::new();
        for (cell, (was, is)) in stored
            .plan
            .cells()
            .zip(stored.cells.iter().zip(&played.cells))
        {
            let mut what = differences(was, is);
            if what.is_empty() && cell.index == 0 && stored.pentanomial != played.pentanomial {
                what.push("the points from each cake".to_owned());
            }
            if !what.is_empty() {
                found.push(Difference::new(cell, what));
            }
        }
        let digest = played.digest();
        let stored_digest = stored.digest();
        Verification {
            schema: SCHEMA,
            run: stored.summary.id.clone(),
            matches: digest == stored_digest && found.is_empty(),
            digest,
            stored_digest,
            games: played.summary.games_done,
            notes: notes(stored, played, &found),
            differences: found,
        }
    }

    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Json => json_line(self),
            _ => format.section(self.describe()),
        }
    }

    fn describe(&self) -> Section {
        let Verification { run, digest, .. } = self;
        let verdict = if self.matches { "matches" } else { "DIFFERS" };
        let mut section = Section::new(format!("Run {run} {verdict}"));
        section.text(if self.matches {
            format!("Playing it again gave the stored results, and the digest {digest}.")
        } else if *digest == self.stored_digest {
            format!("Playing it again gave the stored digest, {digest}, but other results.")
        } else {
            let stored = &self.stored_digest;
            format!("Playing it again gave the digest {digest}. The stored one is {stored}.")
        });
        if !self.differences.is_empty() {
            section.table(self.table());
        }
        if self.differences.len() > MOST_ROWS {
            let cells = counted(self.differences.len() as u64, "cell");
            section.text(format!("{cells} differ, and --format json lists them all."));
        }
        self.notes.iter().for_each(|note| section.text(note));
        section
    }

    fn table(&self) -> Table {
        let players = Table::new().text("first").text("second").keyed();
        let mut table = players.text("cakes").text("what differs");
        for cell in self.differences.iter().take(MOST_ROWS) {
            table.row([
                &cell.first,
                &cell.second,
                &cell.cakes,
                &cell.what.join("; "),
            ]);
        }
        table
    }
}

fn notes(stored: &RunRecord, played: &RunRecord, differences: &[Difference]) -> Vec<String> {
    let mut notes = Vec::new();
    for (was, is) in stored.plan.players.iter().zip(&played.plan.players) {
        if let (Some(then), Some(now)) = (was.toolchain(), is.toolchain())
            && then != now
        {
            notes.push(format!(
                "Bot `{was}` played with {} in the stored run, and with {} here.",
                then.contrasted_with(now),
                now.contrasted_with(then)
            ));
        }
    }
    let (then, now) = (&stored.summary.version, &played.summary.version);
    if then != now {
        notes.push(format!(
            "Version {then} of Cake Arena began the stored run, and this is {now}."
        ));
    }
    let differs = |bot: &&Player| {
        let mut cells = differences.iter().map(|it| stored.plan.cell(it.cell));
        !bot.is_reproducible() && cells.any(|cell| cell.players.contains(bot))
    };
    let suspects = stored.plan.players.iter().filter(differs);
    let suspects = Vec::from_iter(suspects.map(|bot| format!("`{bot}`")));
    if !suspects.is_empty() {
        notes.push(format!(
            "The cells that differ have {}. An entry may play otherwise if it uses the clock or \
             chance of its own, remembers earlier games, or is near a limit of time.",
            listed(suspects)
        ));
    }
    notes
}
