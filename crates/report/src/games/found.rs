//! The games of a search's worst cakes. Game `k` is that of the cake with rank `k`, from 0.

use super::{Forfeit, PlayedGame};
use cake_game::{Referee, Seat};
use cake_proto::records::Reason;
use cake_proto::{Findings, FoundCake};
use cake_store::record::RunRecord;

pub fn findings(run: &RunRecord) -> Option<&Findings> {
    Some(&run.cells.first()?.details.findings)
}

/// The worst first.
pub fn found_games<'a>(run: &'a RunRecord) -> Vec<PlayedGame<'a>> {
    let Some(findings) = findings(run) else {
        return Vec::new();
    };
    let cell = run.plan.cell(0);
    let game = |(index, found): (u64, &'a FoundCake)| {
        let game = Referee::after(&found.cake, cell.setting.shape, &found.moves).into_game();
        let reason = (found.forfeit.as_ref()).and_then(|forfeit| Reason::named(&forfeit.reason));
        let seat = Seat::BOTH[game.moves.len() % 2];
        PlayedGame {
            players: cell.players.map(|player| player.name()),
            index,
            shape: cell.setting.shape,
            values: cell.setting.values().copied(),
            name: None,
            cake: &found.cake,
            game,
            forfeit: reason.map(|reason| Forfeit { seat, reason }),
            known_regret: None,
        }
    };
    (0..).zip(&findings.cakes).map(game).collect()
}
