//! The games of a search's worst cakes. Game `k` is that of the cake with rank `k`, from 0.

use super::{Forfeit, PlayedGame};
use cake_game::Referee;
use cake_proto::records::Reason;
use cake_proto::{Findings, FoundCake};
use cake_store::record::RunRecord;

pub fn findings(run: &RunRecord) -> Option<&Findings> {
    Some(&run.cells.first()?.findings)
}

pub struct FoundGames<'a> {
    run: &'a RunRecord,
    names: [String; 2],
}

impl<'a> FoundGames<'a> {
    pub fn of(run: &'a RunRecord) -> Self {
        let names = run.plan.cell(0).players.map(ToString::to_string);
        FoundGames { run, names }
    }

    /// Gives the worst game first.
    pub fn iter(&self) -> impl Iterator<Item = PlayedGame<'_>> {
        let cakes = findings(self.run)
            .into_iter()
            .flat_map(|found| &found.cakes);
        (0..)
            .zip(cakes)
            .map(|(index, found)| self.game(index, found))
    }

    fn game(&self, index: u64, found: &'a FoundCake) -> PlayedGame<'_> {
        let setting = self.run.plan.cell(0).setting;
        let game = Referee::after(&found.cake, setting.rules, &found.moves).into_game();
        let reason = (found.forfeit.as_ref()).and_then(|forfeit| Reason::named(&forfeit.reason));
        let seat = game.turn();
        PlayedGame {
            players: self.names.each_ref().map(String::as_str),
            index,
            has_other_rules: !setting.rules.is_standard(),
            values: setting.values().copied(),
            name: None,
            cake: &found.cake,
            game,
            forfeit: reason.map(|reason| Forfeit { seat, reason }),
            known_regret: None,
        }
    }
}
