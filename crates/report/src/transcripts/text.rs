//! A game move by move, with what each move lost against perfect play.

use crate::document::{Section, Table};
use crate::games::PlayedGame;
use cake_game::{GameRules, Position, Referee, Seat, Values, solve, weight};
use cake_plan::rules::RuleFields;
use cake_plan::text::units::counted;
use std::cmp::Reverse;

/// Of a longer game, only the moves that matter most are shown.
const MOST_MOVES: usize = 1000;
const COSTLIEST_MOVES: usize = 30;
const SHORT_TOTAL: i64 = 10_000_000;
const MOST_VALUES: usize = 100;

pub fn seat_name(seat: Seat) -> &'static str {
    ["first", "second"][seat.index()]
}

pub fn side_of(position: &Position, slice: usize) -> &'static str {
    match slice == position.left() {
        _ if position.is_free_opening() => "opening",
        true => "left",
        false => "right",
    }
}

/// What kind of cake it is, and its values, cut short if there are very many.
pub fn cake_line(cake: &[i64], rules: GameRules, values: Option<Values>) -> String {
    let shown: Vec<String> = cake.iter().take(MOST_VALUES).map(i64::to_string).collect();
    let more = if cake.len() > MOST_VALUES { " ..." } else { "" };
    let from = values
        .map(|values| format!(" from {values}"))
        .unwrap_or_default();
    format!(
        "A {} of {}{from}{}: {}{more}",
        rules.shape,
        counted(cake.len() as u64, "slice"),
        RuleFields::of(rules).clause(),
        shown.join(" ")
    )
}

pub fn transcript(played: &PlayedGame, losses: &[i64]) -> Section {
    let name = played
        .name
        .map(|name| format!(" ({name})"))
        .unwrap_or_default();
    let [first, second] = played.players;
    let mut section = Section::new(format!(
        "Game {}{name}: {first} against {second}",
        played.index
    ));
    let review = Review::of(played, losses);
    section.text(cake_line(played.cake, played.game.rules, played.values));
    section.table(review.table(played));
    if losses.len() > MOST_MOVES {
        section.text("These are the opening and the costliest moves; --format json has all.");
    }
    section.text(result(played));
    section.text(review.verdict(played));
    section
}

fn player(played: &PlayedGame, seat: Seat) -> String {
    format!("{} ({})", played.players[seat.index()], seat_name(seat))
}

fn result(played: &PlayedGame) -> String {
    let Some(forfeit) = &played.forfeit else {
        let name = |seat| player(played, seat);
        return format!(
            "Result: {}.",
            outcome(played.game.rules, played.game.totals, name)
        );
    };
    let loser = player(played, forfeit.seat);
    let winner = player(played, forfeit.seat.other());
    format!(
        "Result: {loser} forfeits at move {} ({}), so {winner} wins.",
        played.game.moves.len() + 1,
        forfeit.reason.name()
    )
}

/// Says how a finished game ended, as in `greedy (first) wins, 19 to 11`.
pub fn outcome(rules: GameRules, totals: [i64; 2], name: impl Fn(Seat) -> String) -> String {
    let margin = rules.margin(totals);
    let seat = Seat::BOTH[usize::from(margin < 0)];
    let [own, other] = [seat, seat.other()].map(|seat| totals[seat.index()]);
    match (margin, rules.head_start) {
        (0, 0) => format!("a draw, {own} each"),
        (0, _) => format!("a draw after the head start, with sums of {own} and {other}"),
        (_, 0) => format!("{} wins, {own} to {other}", name(seat)),
        _ => format!(
            "{} wins by {} after the head start, with a sum of {own} against {other}",
            name(seat),
            margin.abs()
        ),
    }
}

struct Review<'a> {
    losses: &'a [i64],
    /// The first player's margin under perfect play.
    value: i64,
    /// The last move that turned a position which its player need not lose into one that they did.
    losing_move: Option<usize>,
}

impl<'a> Review<'a> {
    fn of(played: &PlayedGame, losses: &'a [i64]) -> Self {
        let value = solve(played.cake, played.game.rules).margin();
        let loser = played
            .winner()
            .filter(|_| played.forfeit.is_none())
            .map(Seat::other);
        let mut margin = value;
        let mut losing_move = None;
        for (turn, (loss, seat)) in losses
            .iter()
            .zip(played.game.rules.turns.seats())
            .enumerate()
        {
            if loser == Some(seat) && (0..*loss).contains(&(seat.sign() * margin)) {
                losing_move = Some(turn);
            }
            margin -= seat.sign() * loss;
        }
        Review {
            losses,
            value,
            losing_move,
        }
    }

    /// The moves that lost anything, the costliest first.
    fn mistakes(&self) -> Vec<usize> {
        let mut turns: Vec<usize> = (0..self.losses.len())
            .filter(|&turn| self.losses[turn] > 0)
            .collect();
        turns.sort_by_key(|&turn| Reverse(self.losses[turn]));
        turns.truncate(COSTLIEST_MOVES);
        turns
    }

    fn table(&self, played: &PlayedGame) -> Table {
        let mistakes = self.mistakes();
        let mut referee = Referee::new(played.cake, played.game.rules);
        // Long totals would push the losses off the line.
        let is_small = weight(played.cake) < SHORT_TOTAL;
        let totals = if is_small { 2 } else { 0 };
        let table = Table::new()
            .numbers(["move"])
            .text("by")
            .numbers(["slice"])
            .text("end")
            .numbers(["value"]);
        let mut table = table
            .numbers(Seat::BOTH.map(seat_name).into_iter().take(totals))
            .numbers(["lost"])
            .text("note");
        for (turn, (&slice, &loss)) in played.game.moves.iter().zip(self.losses).enumerate() {
            let seat = referee.position().turn();
            let side = side_of(&referee.position(), slice);
            if referee.take(slice).is_err() {
                break;
            }
            let note = match turn {
                _ if self.losing_move == Some(turn) => "◀ losing move",
                _ if mistakes.first() == Some(&turn) => "◀ costliest",
                _ => "",
            };
            if self.losses.len() <= MOST_MOVES
                || turn == 0
                || !note.is_empty()
                || mistakes.contains(&turn)
            {
                let lost = if loss == 0 {
                    ".".to_owned()
                } else {
                    loss.to_string()
                };
                let taken: [&dyn ToString; 5] = [
                    &(turn + 1),
                    &seat_name(seat),
                    &slice,
                    &side,
                    &played.cake[slice],
                ];
                let sums = referee
                    .totals()
                    .map(|total| total.to_string())
                    .into_iter()
                    .take(totals);
                table.row(
                    taken
                        .map(ToString::to_string)
                        .into_iter()
                        .chain(sums)
                        .chain([lost, note.to_owned()]),
                );
            }
        }
        table
    }

    fn verdict(&self, played: &PlayedGame) -> String {
        let perfect = match self.value {
            0 => "Perfect play draws.".to_owned(),
            value => format!(
                "With perfect play the {} player wins by {}.",
                if value > 0 { "first" } else { "second" },
                value.abs()
            ),
        };
        let lost = |seat: Seat| {
            let own = played.game.rules.turns.of_seat(seat, self.losses);
            own.map(|&loss| i128::from(loss)).sum::<i128>()
        };
        let [first, second] =
            Seat::BOTH.map(|seat| format!("{} {}", player(played, seat), lost(seat)));
        let losing = self
            .losing_move
            .map(|turn| format!(" Move {} lost the game.", turn + 1))
            .unwrap_or_default();
        format!("{perfect} Points of margin lost against it: {first}, {second}.{losing}")
    }
}
