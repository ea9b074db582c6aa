//! `play`: two players on cakes of the user's own, shown move by move.

mod human;

use crate::args::bots::BotArgs;
use crate::args::cakes::CakeArgs;
use crate::args::output::OutputArgs;
use crate::failure::{Failure, Result};
use crate::output::remark;
use cake_experiment::games::{Forfeit, PlayedGame};
use cake_experiment::grid::check_size;
use cake_experiment::input::number;
use cake_game::{Game, Referee, Seat, Shape};
use cake_runner::bots::{Contestant, Fault};
use std::io::Write;

const HUMAN: &str = "human";

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coordinator play --cake 2,8,1,10,9 --first greedy --second minimax
  coordinator play --cake 2,8,1,10,9 --first human --second noisy:0.2:minimax
  coordinator play --cakes cakes.csv --first mine --second dp --bots bots.toml")]
pub struct Args {
    #[command(flatten)]
    cakes: CakeArgs,

    /// Who moves first: a strategy, a bot, or `human` for you
    #[arg(long, value_name = "A")]
    first: String,

    /// Who moves second, likewise
    #[arg(long, value_name = "B")]
    second: String,

    /// For strategies that use chance; they play as in a run with this seed
    #[arg(long, value_name = "N", default_value_t = 1, allow_negative_numbers = true, value_parser = |text: &str| number::count(text, "seed", 0..=u64::MAX))]
    seed: u64,

    #[command(flatten)]
    bots: BotArgs,

    #[command(flatten)]
    output: OutputArgs,
}

/// `None` is the person at the terminal.
type Seated = Option<Box<dyn Contestant>>;

pub fn run(args: Args) -> Result<()> {
    let (shape, destination) = (args.cakes.shape()?, args.output.destination()?);
    let mut resolver = args.bots.resolver()?;
    let mut find = |name: &str| {
        (!name.trim().eq_ignore_ascii_case(HUMAN))
            .then(|| resolver.player(name))
            .transpose()
    };
    let players = [find(&args.first)?, find(&args.second)?];
    let has_human = players.contains(&None);
    if has_human && args.cakes.takes_stdin() {
        return Err(Failure::bad_input(
            "stdin cannot hold both the cakes and your moves; give --cakes a file",
        ));
    }
    let list = args.cakes.read()?;
    let most_slices = list.cakes.iter().map(Vec::len).max().unwrap_or(0);
    players
        .iter()
        .flatten()
        .try_for_each(|player| check_size(player, most_slices))?;
    let [first, second] = players.each_ref().map(|player| {
        player
            .as_ref()
            .map(|player| resolver.contestant(player, args.seed))
            .transpose()
    });
    let mut seats = [first?, second?];
    let players = players
        .each_ref()
        .map(|player| player.as_ref().map_or(HUMAN, |player| player.name()));
    let mut out = destination.open()?;
    for (index, cake) in (0..).zip(&list.cakes) {
        let (game, forfeit) = play(cake, shape, index, &mut seats, players)?;
        let played = PlayedGame {
            players,
            index,
            shape,
            values: None,
            name: list.name(index),
            cake,
            game,
            forfeit,
        };
        let shown = played.show(args.output.format(), index == 0, &mut out);
        // A person wants to see each result before the next game.
        shown
            .and_then(|()| if has_human { out.flush() } else { Ok(()) })
            .map_err(|error| destination.failure(error))?;
    }
    out.flush().map_err(|error| destination.failure(error))
}

fn play(
    cake: &[i64],
    shape: Shape,
    index: u64,
    seats: &mut [Seated; 2],
    names: [&str; 2],
) -> Result<(Game, Option<Forfeit>)> {
    for (seat, seated) in Seat::BOTH.into_iter().zip(seats.iter_mut()) {
        seated
            .iter_mut()
            .for_each(|contestant| contestant.begin(cake, shape, index, seat));
    }
    let has_human = seats.iter().any(Option::is_none);
    let mut referee = Referee::new(cake, shape);
    while !referee.is_over() {
        let position = referee.position();
        let seat = position.turn();
        let name = names[seat.index()];
        let slice = match seats[seat.index()]
            .as_mut()
            .map(|contestant| contestant.choose(&position))
        {
            None => human::choose(&position, referee.totals())?,
            Some(Ok(slice)) if has_human => {
                remark(format!(
                    "{name} takes slice {slice}, worth {}.",
                    cake[slice]
                ));
                slice
            }
            Some(Ok(slice)) => slice,
            Some(Err(Fault::Forfeit(forfeit))) => {
                remark(format!(
                    "game {index}: bot `{name}` {}\n{}",
                    forfeit.detail, forfeit.stderr_tail
                ));
                return Ok((
                    referee.into_game(),
                    Some(Forfeit {
                        seat,
                        reason: forfeit.reason,
                    }),
                ));
            }
            Some(Err(Fault::Error(error))) => return Err(Failure::failed(error)),
        };
        referee.take(slice).map_err(Failure::failed)?;
    }
    Ok((referee.into_game(), None))
}
