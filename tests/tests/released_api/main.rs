//! Every public item of release 0.1.0 (commit ecd0903), under its released path. The test is that
//! this compiles; nothing here runs. The list was made from rustdoc's JSON of that commit. If a
//! change breaks it, it breaks users' programs too: mend the change, not the list.
//!
//! A function is given its pointer type, or is called with its released signature if it is generic
//! or async. Patterns name every field and variant, so that one more or one fewer is an error.

#![allow(dead_code, clippy::type_complexity)]

use std::panic::{RefUnwindSafe, UnwindSafe};

macro_rules! implements {
    ($type:ty: $($bounds:tt)+) => {{
        fn check<T: $($bounds)+>() {}
        check::<$type>();
    }};
}

mod coordinator;
mod game;
mod proto;
mod worker;

trait AutoTraits: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe {}

impl<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe> AutoTraits for T {}

fn is<T>(_: &T) {}

fn send<F: Future + Send>(future: F) -> F {
    future
}
