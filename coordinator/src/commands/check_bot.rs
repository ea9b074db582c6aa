//! `check-bot`: tries a bot on small and odd cakes, and says what is wrong with it.

use crate::args::bots::{BotArgs, path_or_nothing};
use crate::args::output::format_among;
use crate::failure::{Failure, Result};
use crate::output::Destination;
use cake_experiment::players::PlayerResolver;
use cake_experiment::report::Format;
use cake_experiment::report::SCHEMA;
use cake_experiment::report::escape::{json_line, printable};
use cake_game::limits::MAX_VALUE;
use cake_game::{Game, Referee, Seat, Shape};
use cake_proto::Player;
use cake_proto::records::Reason;
use cake_runner::bots::{self, Contestant, Forfeit};
use serde::Serialize;
use std::fmt::Write;
use std::path::PathBuf;

const SEED: u64 = 1;
/// Each costs a restart, and more would mostly say the same.
const MAX_FORFEITS: usize = 4;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A bot of the bots file, or the path of a .wasm file
    name: String,
    /// The TOML file that declares the bot
    #[arg(long, env = "CAKE_BOTS", value_name = "FILE", value_parser = path_or_nothing())]
    bots: Option<PathBuf>,
    #[arg(long, default_value = "table", value_parser = format_among(&[Format::Table, Format::Json]))]
    format: Format,
}

#[derive(Serialize)]
struct Verdict {
    schema: u32,
    bot: String,
    bot_hash: Option<String>,
    ok: bool,
    games: usize,
    /// The first of each reason.
    problems: Vec<Problem>,
}

#[derive(Serialize)]
struct Problem {
    /// A forfeit's reason, `start` or `nondeterministic`.
    reason: &'static str,
    detail: String,
    stderr_tail: String,
    position: Option<Situation>,
}

/// What the bot was asked, under the names of its own input.
#[derive(Serialize)]
struct Situation {
    cake: Vec<i64>,
    shape: &'static str,
    moves: Vec<usize>,
    legal: Vec<usize>,
}

struct Trial {
    index: u64,
    cake: Vec<i64>,
    shape: Shape,
    seat: Seat,
}

pub fn run(args: Args) -> Result<()> {
    let mut resolver = BotArgs {
        bots: args.bots,
        ..BotArgs::default()
    }
    .resolver()?;
    let found = resolver
        .find_bots(std::slice::from_ref(&args.name))?
        .remove(0)
        .bot;
    let bot_hash = found
        .as_ref()
        .ok()
        .and_then(Player::bot_hash)
        .map(str::to_owned);
    let (games, problems) =
        match found.and_then(|bot| bots::try_start(&bot, &resolver.registry()).map(|()| bot)) {
            Ok(bot) => examine(&resolver, &bot)?,
            Err(cause) => (
                0,
                vec![Problem {
                    reason: "start",
                    detail: format!("cannot start: {cause}"),
                    stderr_tail: String::new(),
                    position: None,
                }],
            ),
        };
    let verdict = Verdict {
        schema: SCHEMA,
        bot: args.name,
        bot_hash,
        ok: problems.is_empty(),
        games,
        problems,
    };
    Destination::stdout().write(&match args.format {
        Format::Json => json_line(&verdict),
        _ => verdict.text(),
    })?;
    if verdict.ok {
        Ok(())
    } else {
        Err(Failure::failed(format!(
            "bot `{}` did not pass",
            verdict.bot
        )))
    }
}

/// No value in the first cakes is also an index, so that the one cannot pass for the other.
fn trials() -> Vec<Trial> {
    let mixed = |slices: i64| {
        (0..slices)
            .map(|slice| 100 + (slice * 37 + 11) % 61)
            .collect()
    };
    let cakes = [
        vec![30, 10, 40, 15, 90, 20],
        vec![70],
        vec![20, 50],
        vec![30, 10, 40],
        vec![5; 8],
        vec![0; 5],
        vec![-30, -10, -40, -15, -90],
        vec![MAX_VALUE, -MAX_VALUE, 1, MAX_VALUE, 0, MAX_VALUE - 1],
        mixed(31),
        mixed(32),
    ];
    let mut trials = Vec::new();
    for cake in cakes {
        for shape in [Shape::Ring, Shape::Row] {
            for seat in Seat::BOTH {
                trials.push(Trial {
                    index: trials.len() as u64,
                    cake: cake.clone(),
                    shape,
                    seat,
                });
            }
        }
    }
    trials
}

/// The number of games played, and what went wrong in them.
fn examine(resolver: &PlayerResolver, bot: &Player) -> Result<(usize, Vec<Problem>)> {
    let mut opponent = resolver.contestant(&Player::Builtin("random".to_owned()), SEED)?;
    let mut contestant = resolver.contestant(bot, SEED)?;
    let (mut played, mut problems) = (Vec::new(), Vec::<Problem>::new());
    let mut forfeits = 0;
    for trial in trials() {
        let (game, forfeit) = trial.play(contestant.as_mut(), opponent.as_mut())?;
        forfeits += usize::from(forfeit.is_some());
        let has_timed_out = forfeit
            .as_ref()
            .is_some_and(|forfeit| forfeit.reason == Reason::Timeout);
        if let Some(Forfeit {
            reason,
            detail,
            stderr_tail,
        }) = forfeit
            && problems.iter().all(|known| known.reason != reason.name())
        {
            problems.push(Problem {
                reason: reason.name(),
                detail,
                stderr_tail,
                position: Some(trial.after(&game.moves)),
            });
        }
        played.push((trial, game));
        if has_timed_out || forfeits == MAX_FORFEITS {
            break;
        }
    }
    if problems.is_empty()
        && matches!(
            bot,
            Player::Process {
                deterministic: true,
                ..
            }
        )
    {
        let mut afresh = resolver.contestant(bot, SEED)?;
        problems.extend(first_difference(
            &played,
            afresh.as_mut(),
            opponent.as_mut(),
        )?);
    }
    Ok((played.len(), problems))
}

/// Plays the games again backwards, as an audit may meet them in any order.
fn first_difference(
    played: &[(Trial, Game)],
    bot: &mut dyn Contestant,
    opponent: &mut dyn Contestant,
) -> Result<Option<Problem>> {
    for (trial, game) in played.iter().rev() {
        let (again, _) = trial.play(bot, opponent)?;
        if again != *game {
            let shared = game
                .moves
                .iter()
                .zip(&again.moves)
                .take_while(|(before, now)| before == now)
                .count();
            let detail = "is declared deterministic, yet moved differently when a game was played again; \
                          take all randomness from `seed`, or remove `deterministic = true`";
            let position = Some(trial.after(&game.moves[..shared]));
            return Ok(Some(Problem {
                reason: "nondeterministic",
                detail: detail.to_owned(),
                stderr_tail: String::new(),
                position,
            }));
        }
    }
    Ok(None)
}

impl Trial {
    fn play(
        &self,
        bot: &mut dyn Contestant,
        opponent: &mut dyn Contestant,
    ) -> Result<(Game, Option<Forfeit>)> {
        let mut players: [&mut dyn Contestant; 2] = [bot, opponent];
        players.rotate_left(self.seat.index());
        bots::play_game(&self.cake, self.shape, self.index, players).map_err(Failure::failed)
    }

    fn after(&self, moves: &[usize]) -> Situation {
        let mut referee = Referee::new(&self.cake, self.shape);
        let moves = moves
            .iter()
            .copied()
            .take_while(|&slice| referee.take(slice).is_ok())
            .collect();
        Situation {
            cake: self.cake.clone(),
            shape: self.shape.name(),
            moves,
            legal: referee.position().legal().collect(),
        }
    }
}

impl Verdict {
    fn text(&self) -> String {
        let name = printable(&self.bot);
        let mut text = String::new();
        if let (true, Some(hash)) = (self.ok, &self.bot_hash) {
            let _ = writeln!(
                text,
                "{name} ({hash}) is ok: {} games on small and odd cakes, no forfeit",
                self.games
            );
        }
        for Problem {
            reason,
            detail,
            stderr_tail,
            position,
        } in &self.problems
        {
            let _ = writeln!(text, "{reason}: {name} {}", printable(detail));
            if let Some(Situation {
                cake,
                shape,
                moves,
                legal,
            }) = position
            {
                let _ = writeln!(
                    text,
                    "  cake   {cake:?} ({shape})\n  moves  {moves:?}\n  legal  {legal:?}"
                );
            }
            for line in stderr_tail.lines() {
                let _ = writeln!(text, "  stderr | {}", printable(line));
            }
        }
        text
    }
}
