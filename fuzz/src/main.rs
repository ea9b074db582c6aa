//! libFuzzer's entry point. `fuzz/run` builds and starts it.
#![no_main]

use cake_fuzz::{TARGETS, Target};
use std::sync::LazyLock;

static CHOSEN: LazyLock<Target> = LazyLock::new(|| {
    let name = std::env::var("CAKE_FUZZ_TARGET").unwrap_or_default();
    let target = TARGETS.iter().find(|target| target.0 == name);
    target.expect("a target's name in CAKE_FUZZ_TARGET").1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    CHOSEN(bytes);
});
