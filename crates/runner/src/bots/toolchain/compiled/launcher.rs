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

// These three types are those of protocol.h and cake.h.

#[repr(C)]
struct SharedGame {
    cake: *const i64,
    moves: *const i32,
    legal: *const i32,
    number: u64,
    seed: u64,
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
    new_games: i32,
    turns: i32,
    is_ring: i32,
    param_count: i32,
}

#[repr(C)]
struct Param {
    name: [c_char; 40],
    value: f64,
}

extern "C" {
    fn cake_arena_greet(interleaves: i32);
    fn cake_arena_receive() -> *const Request;
    fn cake_arena_answer();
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
    legal: Vec<usize>,
}

impl Launcher {
    /// `request` must be the latest that has been received.
    unsafe fn begin_games(&mut self, request: &Request) {
        self.games
            .resize_with(request.new_games as usize, Game::default);
        for game in &mut self.games {
            game.moves.clear();
            *game.notes.borrow_mut() = None;
        }
        self.params.clear();
        for param in slice::from_raw_parts(request.params, request.param_count as usize) {
            let name = CStr::from_ptr(param.name.as_ptr()).to_string_lossy();
            self.params.push((name.into_owned(), param.value));
        }
    }

    /// `request` must be the latest that has been received.
    unsafe fn play(&mut self, request: &Request, choose: &impl Fn(Turn) -> usize) {
        if request.new_games > 0 {
            self.begin_games(request);
        }
        for &place in slice::from_raw_parts(request.places, request.turns as usize) {
            let shared = request.games.add(place as usize);
            let game = &mut self.games[place as usize];
            for at in game.moves.len()..(*shared).move_count as usize {
                game.moves.push(*(*shared).moves.add(at) as usize);
            }
            self.legal.clear();
            for at in 0..(*shared).legal_count as usize {
                self.legal.push(*(*shared).legal.add(at) as usize);
            }
            (*shared).answer = choose(Turn {
                cake: slice::from_raw_parts((*shared).cake, (*shared).slices as usize),
                legal: &self.legal,
                moves: &game.moves,
                is_ring: request.is_ring != 0,
                game: (*shared).number,
                seed: (*shared).seed,
                params: &self.params,
                kept_notes: game.notes.clone(),
            }) as i64;
        }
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
            let played = panic::catch_unwind(AssertUnwindSafe(|| launcher.play(request, &choose)));
            let _ = std::io::stdout().flush();
            match played {
                Ok(()) => cake_arena_answer(),
                Err(payload) => fail(&*payload),
            }
        }
    }
}
