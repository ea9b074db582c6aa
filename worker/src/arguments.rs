//! Reading the command line of either program.

use clap::error::ErrorKind;
use std::io::Write;

/// Like clap's own `parse`, but a bad value gets one line, and a quoted URL loses its password.
pub fn parse_or_exit<T: clap::Parser>() -> T {
    T::try_parse().unwrap_or_else(|error| {
        if !error.use_stderr() {
            error.exit();
        }
        let mut message = error.to_string();
        if matches!(
            error.kind(),
            ErrorKind::ValueValidation | ErrorKind::InvalidValue
        ) {
            let lines = message
                .lines()
                .map(str::trim)
                .filter(|line| !line.is_empty() && !line.starts_with("For more information"));
            message = lines.collect::<Vec<_>>().join(" ") + "\n";
        }
        for word in std::env::args_os() {
            // One word may list several URLs.
            for password in word
                .to_string_lossy()
                .split("://")
                .skip(1)
                .filter_map(password_in)
            {
                message = message.replace(&format!(":{password}@"), ":***@");
            }
        }
        let _ = std::io::stderr().write_all(message.as_bytes());
        std::process::exit(error.exit_code())
    })
}

fn password_in(after_scheme: &str) -> Option<&str> {
    let (credentials, _) = after_scheme.rsplit_once('@')?;
    Some(credentials.split_once(':')?.1)
}
