//! The crate `cake`, which every `choose` function in Rust is linked with. It is compiled once, by
//! the user's `rustc`, which may be as old as 1.63.

mod cake;

pub use cake::Turn;

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CStr, CString};
use std::io::Write;
use std::os::raw::{c_char, c_void};
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::slice;

// These four types are those of protocol.h and cake.h.

#[repr(C)]
struct SharedGame {
    cake: *const i64,
    moves: *const i32,
    legal: *const i32,
    number: u64,
    seed: u64,
    head_start: i64,
    random: u64,
    notes: *mut c_void,
    note_bytes: usize,
    answer: i64,
    slices: i32,
    move_count: i32,
    legal_count: i32,
    ends: [i32; 2],
}

#[repr(C)]
struct Request {
    games: *mut SharedGame,
    places: *const i32,
    params: *const Param,
    order: *const c_char,
    mine: *const bool,
    new_games: i32,
    turns: i32,
    is_ring: i32,
    is_least: i32,
    first_move: i32,
    param_count: i32,
}

#[repr(C)]
struct Param {
    name: [c_char; 40],
    value: f64,
}

#[repr(C)]
struct Player {
    state: *mut c_void,
    begin: unsafe extern "C" fn(*mut c_void, *const Request, *mut SharedGame),
    play: unsafe extern "C" fn(*mut c_void, *const Request, *mut SharedGame),
}

extern "C" {
    fn cake_arena_greet(interleaves: i32);
    fn cake_arena_receive() -> *const Request;
    fn cake_arena_answer();
    fn cake_arena_replay(player: *const Player);
    fn cake_arena_fail(kind: *const c_char, message: *const c_char);
}

/// What Rust needs of a game in other types than C.
#[derive(Default)]
struct Game {
    moves: Vec<usize>,
    notes: Rc<RefCell<Option<Box<dyn Any>>>>,
}

#[derive(Default)]
struct Launcher {
    games: Vec<Game>,
    params: Vec<(String, f64)>,
    order: String,
    legal: Vec<usize>,
}

impl Game {
    #[inline]
    fn begin(&mut self) {
        self.moves.clear();
        *self.notes.borrow_mut() = None;
    }
}

impl Launcher {
    /// `request` must be the latest that has been received.
    unsafe fn begin_games(&mut self, request: &Request, count: usize) {
        self.games.resize_with(count, Game::default);
        self.games.iter_mut().for_each(Game::begin);
        self.order = CStr::from_ptr(request.order).to_string_lossy().into_owned();
        self.params.clear();
        for param in slice::from_raw_parts(request.params, request.param_count as usize) {
            let name = CStr::from_ptr(param.name.as_ptr()).to_string_lossy();
            self.params.push((name.into_owned(), param.value));
        }
    }

    /// `request` must be the latest that has been received.
    unsafe fn play(&mut self, request: &Request, choose: &impl Fn(Turn) -> usize) {
        if request.new_games > 0 {
            self.begin_games(request, request.new_games as usize);
        }
        for &place in slice::from_raw_parts(request.places, request.turns as usize) {
            let place = place as usize;
            self.play_turn(request, request.games.add(place), place, choose);
        }
    }

    /// `shared` must be a game of `request`. This is not inlined, so that the bot's frame is on the
    /// stack only while the bot runs.
    #[inline(never)]
    unsafe fn play_turn(
        &mut self,
        request: &Request,
        shared: *mut SharedGame,
        place: usize,
        choose: &impl Fn(Turn) -> usize,
    ) {
        let game = &mut self.games[place];
        for at in game.moves.len()..(*shared).move_count as usize {
            game.moves.push(*(*shared).moves.add(at) as usize);
        }
        let legal = slice::from_raw_parts((*shared).legal, (*shared).legal_count as usize);
        self.legal.clear();
        self.legal.extend(legal.iter().map(|&slice| slice as usize));
        let is_least = request.is_least != 0;
        (*shared).answer = choose(Turn {
            cake: slice::from_raw_parts((*shared).cake, (*shared).slices as usize),
            legal: &self.legal,
            moves: &game.moves,
            is_ring: request.is_ring != 0,
            goal: if is_least { "least" } else { "most" },
            is_least,
            turns: &self.order,
            head_start: (*shared).head_start,
            mine: slice::from_raw_parts(request.mine, (*shared).slices as usize),
            first_turn: (*shared).move_count == request.first_move,
            game: (*shared).number,
            seed: (*shared).seed,
            params: &self.params,
            kept_notes: game.notes.clone(),
        }) as i64;
    }

    /// `request` must be the latest that has been received, and a replay.
    unsafe fn replay<Choose: Fn(Turn) -> usize>(&mut self, request: &Request, choose: &Choose) {
        self.begin_games(request, 1);
        let mut replaying = Replaying {
            launcher: self,
            choose,
        };
        cake_arena_replay(&Player {
            state: (&mut replaying as *mut Replaying<Choose>).cast(),
            begin: Replaying::<Choose>::begin,
            play: Replaying::<Choose>::play,
        });
    }
}

/// The `state` of a `Player`.
struct Replaying<'a, Choose> {
    launcher: &'a mut Launcher,
    choose: &'a Choose,
}

impl<Choose: Fn(Turn) -> usize> Replaying<'_, Choose> {
    unsafe extern "C" fn begin(state: *mut c_void, _: *const Request, game: *mut SharedGame) {
        let launcher = &mut *(*state.cast::<Self>()).launcher;
        exit_on_panic(|| launcher.games[0].begin());
        launcher.games[0].moves.reserve((*game).slices as usize);
        launcher.legal.clear();
        launcher.legal.reserve((*game).slices as usize);
    }

    unsafe extern "C" fn play(state: *mut c_void, request: *const Request, game: *mut SharedGame) {
        let Replaying { launcher, choose } = &mut *state.cast::<Self>();
        exit_on_panic(|| launcher.play_turn(&*request, game, 0, *choose));
    }
}

/// A panic must not unwind into C. Ending the process leaves the bot without a figure.
fn exit_on_panic(work: impl FnOnce()) {
    if panic::catch_unwind(AssertUnwindSafe(work)).is_err() {
        std::process::exit(1);
    }
}

fn fail(payload: &(dyn Any + Send)) {
    let message = match payload.downcast_ref::<String>() {
        Some(message) => message.as_str(),
        None => payload
            .downcast_ref()
            .copied()
            .unwrap_or("it has no message"),
    };
    let message = CString::new(message.replace('\0', " ")).unwrap_or_default();
    // SAFETY: both texts end in a zero.
    unsafe { cake_arena_fail(b"a panic: \0".as_ptr().cast(), message.as_ptr()) }
}

#[doc(hidden)]
pub fn serve_the_arena(interleaves: bool, choose: impl Fn(Turn) -> usize) -> ! {
    // `fail` prints the message.
    panic::set_hook(Box::new(|panic| {
        if let Some(place) = panic.location() {
            eprintln!("The bot panicked at {}.", place);
        }
    }));
    let mut launcher = Launcher::default();
    // SAFETY: one thread makes these calls, and all that a request points to lasts until the next.
    unsafe {
        cake_arena_greet(interleaves.into());
        loop {
            let request = &*cake_arena_receive();
            if request.turns == 0 {
                launcher.replay(request, &choose);
                continue;
            }
            let played = panic::catch_unwind(AssertUnwindSafe(|| launcher.play(request, &choose)));
            let _ = std::io::stdout().flush();
            match played {
                Ok(()) => cake_arena_answer(),
                Err(payload) => fail(&*payload),
            }
        }
    }
}
