//! Reading the command line of either program.

use std::io::Write;

/// Like clap's own `parse`, but a URL that is quoted in an error loses its password.
pub fn parse_or_exit<T: clap::Parser>() -> T {
    T::try_parse().unwrap_or_else(|error| {
        if !error.use_stderr() {
            error.exit();
        }
        let message =
            std::env::args_os().fold(error.to_string(), |message, word| {
                match password_in(&word.to_string_lossy()) {
                    Some(password) => message.replace(&format!(":{password}@"), ":***@"),
                    None => message,
                }
            });
        let _ = std::io::stderr().write_all(message.as_bytes());
        std::process::exit(error.exit_code())
    })
}

fn password_in(word: &str) -> Option<&str> {
    Some(
        word.split_once("://")?
            .1
            .rsplit_once('@')?
            .0
            .split_once(':')?
            .1,
    )
}
