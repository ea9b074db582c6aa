//! A person against a strategy. The service keeps no game: each request has all its moves.

use crate::api::Problem;
use crate::service::caller::{Caller, Result};
use crate::service::limits::JsonBody;
use axum::Json;
use cake_experiment::grid::check_size;
use cake_experiment::input::parse_cake;
use cake_experiment::report::SCHEMA;
use cake_experiment::store::Store;
use cake_game::{CakeKind, Referee, Seat, Shape, Spec, best_move, move_losses};
use cake_runner::bots::{Fault, contestant};
use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant};
use utoipa::ToSchema;

/// More could not be clicked.
const MOST_SLICES: usize = 64;
/// For all of an opponent's moves in one request.
const PATIENCE: Duration = Duration::from_secs(40);

#[derive(Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct PlayRequest {
    /// A built-in strategy, or a bot of the service.
    opponent: String,
    /// One of your uploads, in place of `opponent`.
    upload: Option<String>,
    opponent_starts: bool,
    /// Its values as typed, such as `3,1,4`. Without it, the cake is game 0 of a run with the keys below.
    cake: Option<String>,
    slices: usize,
    values: String,
    seed: u64,
    shape: String,
    /// Both players' so far. The opponent then moves, if it is its turn.
    moves: Vec<usize>,
}

impl Default for PlayRequest {
    fn default() -> Self {
        PlayRequest {
            opponent: "minimax".into(),
            upload: None,
            opponent_starts: false,
            cake: None,
            slices: 11,
            values: "uniform:1..100".into(),
            seed: 1,
            shape: "ring".into(),
            moves: Vec::new(),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct PlayState {
    schema: u32,
    opponent: String,
    shape: &'static str,
    cake: Vec<i64>,
    moves: Vec<usize>,
    /// The first player's, and the second's.
    totals: [i64; 2],
    /// Your options; none once the game is over.
    legal: Vec<usize>,
    /// A perfect move in the place of each that was made, and then of your next.
    best: Vec<usize>,
    /// What each move gave away, in points of margin.
    losses: Vec<i64>,
    /// What the opponent did to lose the game.
    forfeit: Option<String>,
}

/// Play a game yourself
#[utoipa::path(post, path = "/play", request_body = PlayRequest, responses((status = OK, description = "It is your turn, or the game is over", body = PlayState)))]
pub async fn play(
    caller: Caller,
    JsonBody(request): JsonBody<PlayRequest>,
) -> Result<Json<PlayState>> {
    caller
        .work(move |caller, store| request.play(caller, store).map(Json))
        .await
}

fn at<E: std::fmt::Display>(key: &str) -> impl Fn(E) -> Problem {
    move |error| Problem::invalid(error).at(key)
}

impl PlayRequest {
    fn cake(&self, shape: Shape) -> Result<Vec<i64>> {
        let check = |key, slices| match (1..=MOST_SLICES).contains(&slices) {
            true => Ok(()),
            false => Err(at(key)(format!(
                "a cake to play by hand has 1 to {MOST_SLICES} slices"
            ))),
        };
        if let Some(text) = &self.cake {
            let cake = parse_cake(text).map_err(at("cake"))?;
            return check("cake", cake.len()).map(|()| cake);
        }
        check("slices", self.slices)?;
        let values = self.values.parse().map_err(at("values"))?;
        let kind = CakeKind::new(shape, self.slices, values).map_err(at("values"))?;
        Ok(kind.cake(self.seed, 0))
    }

    /// The opponent is asked for each of its earlier moves again, which gives it back its memory and
    /// its random numbers.
    fn play(&self, caller: &Caller, store: &Store) -> Result<PlayState> {
        let shape: Shape = self.shape.parse().map_err(at("shape"))?;
        let cake = self.cake(shape)?;
        let found =
            (caller.service.opponents).find(caller, store, &self.opponent, self.upload.as_deref());
        let (player, registry) = found.map_err(|problem| problem.at("opponent"))?;
        check_size(&player, cake.len()).map_err(at("opponent"))?;
        if let Ok(spec) = player.name().parse::<Spec>() {
            let seconds = spec.estimated_nanos(cake.len()) / 1e9;
            (caller.check_game_time(seconds)).map_err(|problem| problem.at("opponent"))?;
        }
        let mut opponent = contestant(&player, &registry, self.seed).map_err(at("opponent"))?;
        let seat = Seat::BOTH[usize::from(!self.opponent_starts)];
        opponent.begin(&cake, shape, 0, seat);
        let (mut referee, began) = (Referee::new(&cake, shape), Instant::now());
        let (mut given, mut best, mut forfeit) = (self.moves.iter().copied(), Vec::new(), None);
        while !referee.is_over() {
            let (position, mut slice) = (referee.position(), given.next());
            best.push(best_move(&position));
            if position.turn() == seat {
                if began.elapsed() > PATIENCE {
                    let limit = PATIENCE.as_secs();
                    return Err(at("opponent")(format!(
                        "it takes over {limit} s for a game; try fewer slices"
                    )));
                }
                match opponent.choose(&position) {
                    Ok(chosen) => slice = slice.or(Some(chosen)),
                    Err(Fault::Forfeit(fault)) => (slice, forfeit) = (None, Some(fault.detail)),
                    Err(Fault::Error(error)) => return Err(at("opponent")(error)),
                }
            }
            match slice {
                Some(slice) => referee.take(slice).map_err(at("moves"))?,
                None => break,
            }
        }
        if forfeit.is_none() && given.next().is_some() {
            return Err(at("moves")("there are more moves than slices"));
        }
        let is_open = forfeit.is_none() && !referee.is_over();
        let legal = is_open.then(|| referee.position().legal().collect());
        let game = referee.into_game();
        Ok(PlayState {
            schema: SCHEMA,
            opponent: player.name().to_owned(),
            shape: shape.name(),
            losses: move_losses(&cake, shape, &game.moves),
            legal: legal.unwrap_or_default(),
            moves: game.moves,
            totals: game.totals,
            cake,
            best,
            forfeit,
        })
    }
}
