//! `cake-game` 0.1.0.

use crate::{AutoTraits, is};
use cake_game::{
    Batch, CakeKind, Engine, Family, Game, GameRegret, IllegalMove, InputError, Outcomes, Phase,
    Position, Referee, Seat, Shape, Solution, Spec, Strategy, Values, VectorEngine,
};
use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::Range;
use std::str::FromStr;

fn limits_items() {
    let _: usize = cake_game::limits::MAX_SLICES;
    let _: i64 = cake_game::limits::MAX_VALUE;
    let _: usize = cake_game::limits::MAX_NESTING;
}

fn root_items() {
    let _: fn(&[i64]) -> Result<(), InputError> = cake_game::check_cake;
    let _: fn(&[i64], Shape, [&mut dyn Strategy; 2], [u64; 2]) -> Result<Game, IllegalMove> =
        cake_game::play;
    let _: fn(u64, u64, Seat) -> u64 = cake_game::seat_seed;
    let _: fn(&Position<'_>) -> usize = cake_game::best_move;
    let _: fn(&[i64], Shape, &[usize]) -> Vec<i64> = cake_game::move_losses;
    let _: fn(&[i64], Shape) -> Solution = cake_game::solve;
    let _: fn() -> &'static [Family] = cake_game::registry;
    let _: fn(&Spec, &Spec, usize) -> Option<f64> = cake_game::estimated_vector_nanos;
    let _: fn(&Spec, &Spec, usize) -> bool = cake_game::has_vector_form;
}

fn cake_kind_type() {
    let _: fn(Shape, usize, Values) -> Result<CakeKind, InputError> = CakeKind::new;
    let _: fn(&CakeKind) -> Shape = CakeKind::shape;
    let _: fn(&CakeKind) -> usize = CakeKind::slices;
    let _: fn(&CakeKind) -> Values = CakeKind::values;
    let _: fn(&CakeKind, u64, u64) -> Vec<i64> = CakeKind::cake;
    implements!(CakeKind: Clone + Copy + Debug + PartialEq + AutoTraits);
}

fn values_type(it: Values) {
    match it {
        Values::Uniform { low, high } => {
            is::<i64>(&low);
            is::<i64>(&high);
        }
        Values::Normal { mean, sd } => {
            is::<f64>(&mean);
            is::<f64>(&sd);
        }
        Values::Exponential { mean } => is::<f64>(&mean),
        Values::Permutation => {}
    }
    implements!(Values: Clone + Copy + Debug + PartialEq + FromStr<Err = InputError> + Display + AutoTraits);
}

fn engine_type(it: Engine) {
    match it {
        Engine::Auto | Engine::Plain | Engine::Portable | Engine::Avx2 | Engine::Avx512 => {}
    }
    let _: fn(Engine) -> &'static str = Engine::name;
    let _: fn(Engine) -> bool = Engine::is_available;
    let _: fn() -> Vec<Engine> = Engine::available;
    let _: fn(Engine) -> Result<Engine, InputError> = Engine::resolve;
    implements!(Engine: Clone + Copy + Debug + Default + PartialEq + Eq + Hash + FromStr<Err = InputError> + Display + AutoTraits);
}

fn input_error_type() {
    implements!(InputError: Clone + Debug + PartialEq + Eq + Error + Display + AutoTraits);
}

fn position_type<'a>(_: Position<'a>) {
    let _: fn(&Position<'a>) -> &'a [i64] = Position::cake;
    let _: fn(&Position<'a>) -> Shape = Position::shape;
    let _: fn(&Position<'a>) -> &'a [usize] = Position::moves;
    let _: fn(&Position<'a>) -> usize = Position::remaining;
    let _: fn(&Position<'a>) -> Seat = Position::turn;
    let _: fn(&Position<'a>) -> bool = Position::is_free_opening;
    let _: fn(&Position<'a>) -> usize = Position::left;
    let _: fn(&Position<'a>) -> usize = Position::right;
    let _: fn(&Position<'a>, usize) -> bool = Position::is_legal;
    implements!(Position<'static>: Clone + Copy + Debug + AutoTraits);
}

fn position_legal<'a>(
    this: &Position<'a>,
) -> impl ExactSizeIterator<Item = usize> + DoubleEndedIterator + Clone + use<> {
    Position::legal(this)
}

fn seat_type(it: Seat) {
    match it {
        Seat::First | Seat::Second => {}
    }
    let _: [Seat; 2] = Seat::BOTH;
    let _: fn(Seat) -> usize = Seat::index;
    let _: fn(Seat) -> Seat = Seat::other;
    implements!(Seat: Clone + Copy + Debug + PartialEq + Eq + Hash + AutoTraits);
}

fn shape_type(it: Shape) {
    match it {
        Shape::Ring | Shape::Row => {}
    }
    let _: fn(Shape) -> &'static str = Shape::name;
    implements!(Shape: Clone + Copy + Debug + Default + PartialEq + Eq + Hash + PartialOrd + Ord + FromStr<Err = InputError> + Display + AutoTraits);
}

fn game_type(it: Game) {
    let Game { moves, totals } = it;
    is::<Vec<usize>>(&moves);
    is::<[i64; 2]>(&totals);
    let _: fn(&Game, &[i64], Shape, Seat, &mut dyn Strategy, u64) -> bool = Game::replay_seat;
    implements!(Game: Clone + Debug + PartialEq + Eq + AutoTraits);
}

fn illegal_move_type(it: IllegalMove) {
    let IllegalMove { seat, slice } = it;
    is::<Seat>(&seat);
    is::<usize>(&slice);
    implements!(IllegalMove: Clone + Copy + Debug + PartialEq + Eq + Error + Display + AutoTraits);
}

fn referee_type<'a>(_: Referee<'a>) {
    let _: fn(&'a [i64], Shape) -> Referee<'a> = Referee::new;
    let _: for<'s> fn(&'s Referee<'a>) -> Position<'s> = Referee::position;
    let _: fn(&mut Referee<'a>, usize) -> Result<(), IllegalMove> = Referee::take;
    let _: fn(&Referee<'a>) -> bool = Referee::is_over;
    let _: fn(&Referee<'a>) -> [i64; 2] = Referee::totals;
    let _: fn(Referee<'a>) -> Game = Referee::into_game;
    implements!(Referee<'static>: Clone + Debug + AutoTraits);
}

fn game_regret_type(it: GameRegret) {
    let GameRegret {
        lost,
        lost_in_opening,
        moves,
        optimal_moves,
    } = it;
    is::<[u128; 2]>(&lost);
    is::<u64>(&lost_in_opening);
    is::<[u32; 2]>(&moves);
    is::<[u32; 2]>(&optimal_moves);
    let _: fn(&[i64], Shape, &[usize]) -> GameRegret = GameRegret::of;
    implements!(GameRegret: Clone + Copy + Debug + Default + PartialEq + Eq + AutoTraits);
}

fn solution_type(it: Solution) {
    let Solution {
        totals,
        best_opening,
        openings,
    } = it;
    is::<[i64; 2]>(&totals);
    is::<usize>(&best_opening);
    is::<Vec<i64>>(&openings);
    implements!(Solution: Clone + Debug + PartialEq + Eq + AutoTraits);
}

fn spec_type() {
    let _: fn(&Spec) -> &'static str = Spec::family;
    let _: fn(&Spec) -> bool = Spec::is_deterministic;
    let _: fn(&Spec) -> Box<dyn Strategy> = Spec::build;
    let _: fn(&Spec, usize) -> f64 = Spec::estimated_nanos;
    let _: fn(&Spec, usize) -> Result<(), InputError> = Spec::check_size;
    implements!(Spec: Send + Sync + Unpin + Clone + FromStr<Err = InputError> + Display + Debug + PartialEq + Eq);
}

fn family_type(it: Family) {
    let Family {
        name,
        syntax,
        description,
        example,
        has_vector_form,
        ..
    } = it;
    is::<&'static str>(&name);
    is::<&'static str>(&syntax);
    is::<&'static str>(&description);
    is::<&'static str>(&example);
    is::<bool>(&has_vector_form);
    implements!(Family: Debug + AutoTraits);
}

struct OwnStrategy;

impl Strategy for OwnStrategy {
    fn begin(&mut self, _: &[i64], _: Shape, _: u64) {}
    fn choose(&mut self, _: &Position<'_>) -> usize {
        unreachable!()
    }
}

fn strategy_trait(_: &dyn Strategy) {
    let _: fn(&mut OwnStrategy, &[i64], Shape, u64) = Strategy::begin;
    let _: fn(&mut OwnStrategy, &Position<'_>) -> usize = Strategy::choose;
    let _: fn(&OwnStrategy) -> u64 = Strategy::positions;
    let _: fn(&mut OwnStrategy, &Position<'_>, Seat) = Strategy::anticipate;
    implements!(Box<dyn Strategy>: Send);
}

fn batch_type<'a>(it: Batch<'a>) {
    match it {
        Batch::Generated(a, b) => {
            is::<&'a CakeKind>(&a);
            is::<Range<u64>>(&b);
        }
        Batch::Listed(a, b) => {
            is::<Shape>(&a);
            is::<&'a [(u64, &'a [i64])]>(&b);
        }
    }
    implements!(Batch<'static>: Clone + Debug + AutoTraits);
}

fn outcomes_type(it: Outcomes) {
    let Outcomes { totals, regrets } = it;
    is::<Vec<[i64; 2]>>(&totals);
    is::<Vec<GameRegret>>(&regrets);
    implements!(Outcomes: Clone + Debug + Default + PartialEq + Eq + AutoTraits);
}

fn phase_type(it: Phase) {
    match it {
        Phase::Seat(a) => is::<Seat>(&a),
        Phase::Referee | Phase::BothSeats | Phase::Regret => {}
    }
    implements!(Phase: Clone + Copy + Debug + PartialEq + Eq + AutoTraits);
}

fn vector_engine_type() {
    let _: fn(Engine, [&Spec; 2], u64, bool) -> Result<VectorEngine, InputError> =
        VectorEngine::new;
    let _: fn(usize) -> usize = VectorEngine::games_at_once;
    let _: for<'s> fn(
        &'s mut VectorEngine,
        &Batch<'_>,
        &mut dyn FnMut(Phase),
    ) -> Result<&'s Outcomes, InputError> = VectorEngine::play;
    let _: fn(&VectorEngine) -> Engine = VectorEngine::engine;
    implements!(VectorEngine: AutoTraits);
}
