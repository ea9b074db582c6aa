//! `play`: two players on one cake or a file of them, shown move by move.

mod board;
mod human;

use crate::args::bots::BotArgs;
use crate::args::cakes::{CakeArgs, FILE_FLAGS};
use crate::args::output::OutputArgs;
use crate::failure::{Failure, Result};
use crate::output::remark;
use cake_game::limits::MAX_SLICES;
use cake_game::{CakeKind, Game, GameRules, Referee, Seat, Shape, Values};
use cake_plan::grid::check_player;
use cake_plan::input::{CakeList, count};
use cake_report::games::{Forfeit, PlayedGame};
use cake_runner::bots::{BotError, Contestant};
use human::Choice;

const HUMAN: &str = "human";
const DEFAULT_OPPONENT: &str = "minimax";

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coordinator play --first human --slices 10 --seed 7
  coordinator play --cake 2,8,1,10,9 --first greedy --second minimax
  coordinator play --cake 2,8,1,10,9 --first human --second noisy:0.2:minimax
  coordinator play --cakes cakes.csv --first mine --second dp --bots bots.toml")]
pub struct Args {
    /// Who moves first: a strategy, a bot, or `human` for you [default against you: minimax]
    #[arg(long, value_name = "A")]
    first: Option<String>,

    /// Who moves second: a strategy, a bot, or `human`
    #[arg(long, value_name = "B")]
    second: Option<String>,

    #[command(flatten)]
    cakes: CakeArgs,

    /// With no cake of your own, the size of a random one
    #[arg(long, value_name = "N", default_value_t = 32, conflicts_with = "cake", conflicts_with_all = FILE_FLAGS, allow_negative_numbers = true, value_parser = |text: &str| count(text, "slices", 1..=MAX_SLICES as u64))]
    slices: u64,

    /// Its values: uniform:LOW..HIGH, normal:MEAN:SD, exponential:MEAN or permutation
    #[arg(long, value_name = "DIST", default_value = "uniform:1..100", conflicts_with = "cake", conflicts_with_all = FILE_FLAGS)]
    values: Values,

    /// The random cake, and strategies that use chance, are as in a run with this seed
    #[arg(long, value_name = "N", default_value_t = 1, allow_negative_numbers = true, value_parser = |text: &str| count(text, "seed", 0..=u64::MAX))]
    seed: u64,

    #[command(flatten)]
    bots: BotArgs,

    #[command(flatten)]
    output: OutputArgs,
}

fn is_human(name: &str) -> bool {
    name.trim().eq_ignore_ascii_case(HUMAN)
}

impl Args {
    fn names(&self) -> Result<[&str; 2]> {
        match (self.first.as_deref(), self.second.as_deref()) {
            (Some(first), Some(second)) => Ok([first, second]),
            (Some(first), None) if is_human(first) => Ok([first, DEFAULT_OPPONENT]),
            (None, Some(second)) if is_human(second) => Ok([DEFAULT_OPPONENT, second]),
            _ => Err(Failure::bad_input(
                "give both --first and --second, or --first human to play yourself",
            )),
        }
    }

    /// The user's cakes, or else game 0 of a run, with its distribution.
    fn cakes(&self) -> Result<(CakeList, Option<Values>)> {
        if let Some(list) = self.cakes.read()? {
            return Ok((list, None));
        }
        let kind = CakeKind::new(Shape::Ring, self.slices as usize, self.values);
        let cake = kind.map_err(Failure::bad_input)?.cake(self.seed, 0);
        Ok((vec![cake].into(), Some(self.values)))
    }
}

pub fn run(args: Args) -> Result<()> {
    let (destination, format) = args.output.checked()?;
    let mut resolver = args.bots.resolver()?;
    let players = match args.names()? {
        names if names.into_iter().any(is_human) => {
            let mut find = |name| (!is_human(name)).then(|| resolver.player(name)).transpose();
            [find(names[0])?, find(names[1])?]
        }
        // They are found together, so that two files of one name get ids that tell them apart.
        names => resolver.one_each(names)?.map(Some),
    };
    destination.refuse_inputs(args.cakes.file().as_slice())?;
    destination.refuse_inputs(&resolver.input_paths())?;
    let has_human = players.contains(&None);
    if has_human && args.cakes.takes_stdin() {
        return Err(Failure::bad_input(
            "stdin cannot hold both the cakes and your moves; give --cakes a file",
        ));
    }
    let (list, values) = args.cakes()?;
    let rules = args.cakes.rules(&list)?;
    let most_slices = list.cakes.iter().map(Vec::len).max().unwrap_or(0);
    let mut contestants = [None, None];
    for (contestant, player) in contestants.iter_mut().zip(&players) {
        if let Some(player) = player {
            check_player(player, &resolver.registry(), rules(0), most_slices)?;
            *contestant = Some(resolver.contestant(player, args.seed)?);
        }
    }
    let names = players.map(|player| player.map_or(HUMAN.to_owned(), |player| player.to_string()));
    let names = names.each_ref().map(String::as_str);
    let mut seats = Seats { contestants, names };
    if has_human {
        let seed = values.map(|_| format!("This is the cake of --seed {}. ", args.seed));
        remark(seed.unwrap_or_default() + "Type help for the rules and the commands.");
    }
    // A person's finished games are kept, even if they leave a later one.
    let mut stopped = Ok(());
    destination.stream(|out| {
        for (index, cake) in (0..).zip(&list.cakes) {
            let (game, forfeit) = match seats.play(cake, rules(index).for_cake(cake), index) {
                Err(failure) if has_human && index > 0 => {
                    stopped = Err(failure);
                    break;
                }
                ended => ended?,
            };
            let played = PlayedGame {
                players: names,
                index,
                has_other_rules: !rules(index).is_standard(),
                values,
                name: list.name(index),
                cake,
                game,
                forfeit,
                known_regret: None,
            };
            let shown = played.show(format, index == 0, out);
            // A person wants to see each result before the next game.
            shown
                .and_then(|()| if has_human { out.flush() } else { Ok(()) })
                .map_err(|error| destination.failure(error))?;
        }
        Ok(())
    })?;
    stopped
}

pub(super) fn show_debug_text(name: &str, moves_made: usize, text: &str) {
    for line in text.lines() {
        remark(format!("{name}, move {} | {line}", moves_made + 1));
    }
}

struct Seats<'a> {
    /// `None` is a person at the terminal.
    contestants: [Option<Box<dyn Contestant>>; 2],
    names: [&'a str; 2],
}

impl Seats<'_> {
    fn begin<'a>(&mut self, cake: &'a [i64], rules: GameRules, index: u64) -> Referee<'a> {
        for (seat, contestant) in Seat::BOTH.into_iter().zip(&mut self.contestants) {
            if let Some(contestant) = contestant {
                contestant.begin(cake, rules, index, seat);
            }
        }
        Referee::new(cake, rules)
    }

    /// To undo, the game is begun again, and the opponent is asked for each earlier move again. Its
    /// memory and its random numbers are then as if the moves taken back had never been made.
    fn play(
        &mut self,
        cake: &[i64],
        rules: GameRules,
        index: u64,
    ) -> Result<(Game, Option<Forfeit>)> {
        let is_human = self.contestants.each_ref().map(Option::is_none);
        let mut referee = self.begin(cake, rules, index);
        // These are the moves from before an undo, which are made again.
        let mut kept = Vec::new();
        while !referee.is_over() {
            let position = referee.position();
            let seat = position.turn();
            let moves = position.moves();
            let name = self.names[seat.index()];
            let repeated = kept.get(moves.len()).copied();
            let chosen = self.contestants[seat.index()].as_mut().map(|player| {
                let chosen = player.choose_or_forfeit(&position)?;
                let debug_text = player.take_debug_text();
                // A forfeit comes with its own debug text.
                if chosen.is_ok() && repeated.is_none() {
                    show_debug_text(name, moves.len(), &debug_text);
                }
                Ok::<_, BotError>(chosen)
            });
            let chosen = chosen.transpose().map_err(Failure::failed)?;
            let slice = match (chosen, repeated) {
                (None | Some(Ok(_)), Some(slice)) => slice,
                (None, None) => {
                    let last_own =
                        (0..moves.len()).rfind(|&turn| is_human[rules.turns.seat(turn).index()]);
                    match human::choose(&position, referee.totals(), last_own)? {
                        Choice::Take(slice) => slice,
                        Choice::BackTo(turn) => {
                            kept = moves[..turn].to_vec();
                            referee = self.begin(cake, rules, index);
                            continue;
                        }
                    }
                }
                (Some(Ok(slice)), None) => {
                    if is_human.contains(&true) {
                        remark(format!(
                            "{name} takes slice {slice}, worth {}.",
                            cake[slice]
                        ));
                    }
                    slice
                }
                (Some(Err(forfeit)), _) => {
                    let reason = forfeit.reason;
                    show_debug_text(name, moves.len(), &forfeit.stderr_tail);
                    remark(format!("game {index}: bot `{name}` {}", forfeit.detail));
                    return Ok((referee.into_game(), Some(Forfeit { seat, reason })));
                }
            };
            referee.take(slice).map_err(Failure::failed)?;
        }
        Ok((referee.into_game(), None))
    }
}
