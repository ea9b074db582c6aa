//! Plays a stored game again with its own seed, and passes on what the bots print.

use super::{GameChoice, with_stored_game};
use crate::error::{ErrorKind, Result, RunsError};
use crate::order::bots_or_default;
use crate::store_choice::StoreChoice;
use cake_game::{GameRules, Position, Seat};
use cake_plan::plan::Plan;
use cake_plan::players::PlayerResolver;
use cake_proto::Player;
use cake_report::Format;
use cake_report::games::{Forfeit, PlayedGame};
use cake_runner::bots::entry::Content;
use cake_runner::bots::{Contestant, Fault, play_game};
use cake_scheduler::ResumeOptions;
use std::path::PathBuf;

/// Is given a bot's name, the number of moves made so far, and what the bot has printed.
type ShowPrinted<'a> = &'a dyn Fn(&str, usize, &str);

/// A game that has been played again.
pub struct Rerun {
    /// The new game, move by move.
    pub transcript: String,
    /// Sentences for the user. The last says whether the game is the same as the stored one.
    pub remarks: Vec<String>,
}

impl GameChoice {
    /// Plays the game on this machine, and stores nothing. Of `options`, only the bots file and the
    /// trust in bots are used.
    pub fn rerun(
        &self,
        store: &StoreChoice,
        run: &str,
        options: ResumeOptions,
        format: Format,
        show_printed: ShowPrinted,
    ) -> Result<Rerun> {
        let store = store.open()?;
        let run = store.find(run)?;
        let plan = store.plan(&run)?;
        if plan.is_search() {
            return Err(RunsError::at_key(
                "rerun",
                "a search keeps no game's seed; to see what the bots print on one of its cakes, give that cake to `coordinator play --cake`",
            ));
        }
        let cell = self.cell(&plan)?;
        let stored_file = store.summary(&run)?.bots_file.map(PathBuf::from);
        let bots_file = bots_or_default(options.bots_file).or(stored_file);
        with_stored_game(&store, &run, &plan, cell, self.game, |stored| {
            let needs_file = |player: &&Player| match plan.content_of(player) {
                Some(Content::Command(command)) => command.needs_its_folder(),
                _ => player.is_command(),
            };
            let resolver = match &bots_file {
                Some(file) if cell.players.iter().any(needs_file) => {
                    PlayerResolver::with_bots_file(file)?
                }
                _ => PlayerResolver::default(),
            };
            let mut resolver = resolver.trust_bots(options.trust_bots);
            let mut remarks = Vec::new();
            let mut seat = |player: &Player| -> Result<Overheard> {
                let present = as_it_is_here(player, &plan, &mut resolver, &mut remarks)?;
                Ok(Overheard {
                    name: player.to_string(),
                    contestant: resolver.contestant(&present, plan.seed)?,
                    show_printed,
                })
            };
            let seats = [seat(cell.players[0])?, seat(cell.players[1])?];
            let played = play_again(stored, seats, &mut remarks)?;
            remarks.push(comparison(stored, &played));
            super::render(&played, format).map(|transcript| Rerun {
                transcript,
                remarks,
            })
        })
    }
}

fn as_it_is_here(
    player: &Player,
    plan: &Plan,
    resolver: &mut PlayerResolver,
    remarks: &mut Vec<String>,
) -> Result<Player> {
    if player.is_function() {
        let message = format!(
            "`{player}` is a function of the program that made the run, and plays only there"
        );
        return Err(RunsError::at_key("rerun", message));
    }
    if player.is_command() {
        remarks.push(format!(
            "Bot `{player}` ran outside the sandbox, so its files were not stored. It has played as it is today."
        ));
        return Ok(resolver.player(&player.to_string())?);
    }
    if let Some(content) = plan.content_of(player) {
        resolver.install(content)?;
    }
    Ok(player.clone())
}

fn play_again<'a>(
    stored: &PlayedGame<'a>,
    [mut first, mut second]: [Overheard; 2],
    remarks: &mut Vec<String>,
) -> Result<PlayedGame<'a>> {
    let outcome = play_game(
        stored.cake,
        stored.game.rules,
        stored.index,
        [&mut first, &mut second],
    );
    let (game, forfeit) = outcome.map_err(|error| RunsError::of_kind(ErrorKind::Failed, error))?;
    let seat = game.turn();
    if let Some(forfeit) = &forfeit {
        let name = stored.players[seat.index()];
        (first.show_printed)(name, game.moves.len(), &forfeit.stderr_tail);
        remarks.push(format!("Bot `{name}` {}", forfeit.detail));
    }
    Ok(PlayedGame {
        game,
        forfeit: forfeit.map(|forfeit| Forfeit {
            seat,
            reason: forfeit.reason,
        }),
        known_regret: None,
        ..*stored
    })
}

fn comparison(stored: &PlayedGame, played: &PlayedGame) -> String {
    let action = |game: &PlayedGame, turn: usize| match (game.game.moves.get(turn), &game.forfeit) {
        (Some(slice), _) => format!("takes slice {slice}"),
        (None, Some(forfeit)) => format!("forfeits ({})", forfeit.reason.name()),
        (None, None) => String::new(),
    };
    let mut turns = 0..=stored.game.moves.len();
    match turns.find(|&turn| action(stored, turn) != action(played, turn)) {
        None => "This game is the same as the stored one.".to_owned(),
        Some(turn) => format!(
            "This game DIFFERS from the stored one. At move {}, `{}` {} here, and {} in the stored game. \
             A bot may play otherwise if it uses the clock or chance of its own, or remembers earlier games.",
            turn + 1,
            stored.players[stored.game.rules.turns.seat(turn).index()],
            action(played, turn),
            action(stored, turn),
        ),
    }
}

/// A player whose debug text is shown after each of its moves.
struct Overheard<'a> {
    name: String,
    contestant: Box<dyn Contestant>,
    show_printed: ShowPrinted<'a>,
}

impl Contestant for Overheard<'_> {
    fn begin(&mut self, cake: &[i64], rules: GameRules, game: u64, seat: Seat) {
        self.contestant.begin(cake, rules, game, seat);
    }

    /// A forfeit comes with its own debug text.
    fn choose(&mut self, position: &Position) -> Result<usize, Fault> {
        let slice = self.contestant.choose(position)?;
        let printed = self.contestant.take_debug_text();
        (self.show_printed)(&self.name, position.moves().len(), &printed);
        Ok(slice)
    }
}
