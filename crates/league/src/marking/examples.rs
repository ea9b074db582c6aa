//! Picks the mistakes and forfeits that an entry's feedback shows.

use super::games::{Game, Games};
use crate::assessment::{Forfeit, Mistake, Situation};
use crate::cake_sets::CakeSet;
use cake_game::{Referee, Rules, Seat, best_move};
use cake_plan::StopToken;
use cake_plan::players::PlayerResolver;
use cake_plan::rules::flags;
use cake_plan::text::escape::shell_word;
use cake_proto::Player;
use cake_proto::records::Reason;
use cake_runner::bots::{self, Contestant};
use std::cmp::Reverse;
use std::collections::HashSet;
use std::time::{Duration, Instant};

const MOST_MISTAKES: usize = 4;
const MOST_FORFEITS: usize = 20;

pub struct Examples<'a> {
    /// The games against the baselines, and then those of each tier.
    pub played: &'a [Games<'a>],
    /// The path by which its author's commands name the entry.
    pub path: &'a str,
}

impl Examples<'_> {
    /// Picks the costliest mistakes, each on another cake. They come from the first set that has any, as a small
    /// cake is easier to learn from.
    pub fn mistakes(&self) -> Vec<Mistake> {
        let has_mistakes = |games: &&Games| games.all.iter().any(|game| !game.mistakes.is_empty());
        let Some(Games { set, all, .. }) = self.played.iter().find(has_mistakes) else {
            return Vec::new();
        };
        let mut found = Vec::new();
        for game in all {
            found.extend(game.mistakes.iter().map(|&(turn, loss)| (game, turn, loss)));
        }
        // Against an opponent that leaves nothing to chance, the command is simpler.
        found.sort_by_key(|&(game, _, loss)| (Reverse(loss), !game.opponent.is_deterministic()));
        let mut cakes = HashSet::new();
        found.retain(|(game, ..)| cakes.insert(game.index));
        let mistake = |(game, turn, loss): (&Game, usize, u64)| Mistake {
            situation: self.situation(set, game, turn),
            taken: game.moves[turn],
            better: best_move(
                &Referee::after(game.cake, set.rules, &game.moves[..turn]).position(),
            ),
            loss,
        };
        found.into_iter().take(MOST_MISTAKES).map(mistake).collect()
    }

    /// Those whose details the run has kept come first. Skipped games have nothing to show. Others
    /// are played again for their details, for `replay_time` at most.
    pub fn forfeits(
        &self,
        player: &Player,
        bots: &PlayerResolver,
        stop: &StopToken,
        replay_time: Duration,
    ) -> Vec<Forfeit> {
        let mut found = Vec::new();
        for games in self.played {
            let asked = games
                .forfeited()
                .filter(|game| game.forfeit != Some(Reason::Skipped));
            found.extend(asked.map(|game| (games.set, game)));
        }
        found.sort_by_key(|(_, game)| (game.details.is_none(), !game.opponent.is_deterministic()));
        let deadline = Instant::now() + replay_time;
        let forfeit = |(set, game): (&CakeSet, &Game)| {
            // A timeout would only take its time again.
            let may_replay = game.forfeit != Some(Reason::Timeout)
                && Instant::now() < deadline
                && !stop.is_stopped();
            let details = match &game.details {
                Some(kept) => Some((kept.detail.clone(), kept.stderr_tail.clone())),
                None if may_replay => replay(set, game, player, bots),
                None => None,
            };
            let (detail, stderr_tail) = details.unzip();
            Some(Forfeit {
                situation: self.situation(set, game, game.moves.len()),
                reason: game.forfeit?.name().to_owned(),
                detail,
                stderr_tail: stderr_tail.unwrap_or_default(),
            })
        };
        found
            .into_iter()
            .take(MOST_FORFEITS)
            .filter_map(forfeit)
            .collect()
    }

    fn situation(&self, set: &CakeSet, game: &Game, turn: usize) -> Situation {
        Situation {
            opponent: game.opponent.to_string(),
            cake: game.cake.to_vec(),
            moves: game.moves[..turn].to_vec(),
            command: self.command(set.rules, game),
        }
    }

    /// An opponent that uses chance would need the seed, so its moves are typed in its place.
    fn command(&self, rules: Rules, game: &Game) -> String {
        let (typed, opponent) = if game.opponent.is_deterministic() {
            (String::new(), game.opponent.to_string())
        } else {
            let theirs = rules.turns.of_seat(game.seat.other(), &game.moves);
            let typed: String = theirs.map(|slice| format!(" {slice}")).collect();
            (format!("printf '%s\\n'{typed} | "), "human".to_owned())
        };
        let mut seats = [shell_word(self.path), opponent];
        seats.rotate_left(game.seat.index());
        let [first, second] = seats;
        let cake = Vec::from_iter(game.cake.iter().map(i64::to_string)).join(",");
        format!(
            "{typed}coordinator play --first {first} --second {second} --shape {}{} --cake {cake}",
            rules.shape,
            flags(rules)
        )
    }
}

/// What the bot did and its stderr, if it forfeits this game in the same way here.
fn replay(
    set: &CakeSet,
    game: &Game,
    player: &Player,
    bots: &PlayerResolver,
) -> Option<(String, String)> {
    let mut ours = bots.contestant(player, set.seed).ok()?;
    let opponent = Player::builtin(game.opponent.to_string());
    let mut theirs = bots.contestant(&opponent, set.seed).ok()?;
    let players: [&mut dyn Contestant; 2] = match game.seat {
        Seat::First => [ours.as_mut(), theirs.as_mut()],
        Seat::Second => [theirs.as_mut(), ours.as_mut()],
    };
    let (again, forfeit) = bots::play_game(game.cake, set.rules, game.index, players).ok()?;
    let same = forfeit.filter(|new| Some(new.reason) == game.forfeit && again.moves == game.moves);
    same.map(|forfeit| (forfeit.detail, forfeit.stderr_tail))
}
