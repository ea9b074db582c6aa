//! Records the compiler's version, which reports name beside the times of the built-in strategies.

use std::process::Command;

fn main() {
    // Cargo runs this again by itself when the compiler changes.
    println!("cargo::rerun-if-changed=build.rs");
    let rustc = std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    if let Ok(output) = Command::new(rustc).arg("--version").output()
        && output.status.success()
    {
        let words = String::from_utf8_lossy(&output.stdout);
        // What follows the name and the version is a commit and a date.
        let version = Vec::from_iter(words.split_whitespace().take(2)).join(" ");
        println!("cargo::rustc-env=CAKE_RUSTC={version}");
    }
}
