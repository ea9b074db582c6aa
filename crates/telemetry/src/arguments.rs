//! Reads the command line of either program.

use clap::error::ErrorKind;
use std::ffi::OsString;
use std::io::Write;

/// Why a command line is not carried out. It may only have asked for help.
pub struct Refusal {
    error: clap::Error,
    message: String,
}

/// Parses as clap does, but a bad value gets one line, and a quoted URL loses its password.
/// `args` begin with the program's name.
pub fn parse_from<T: clap::Parser>(args: &[OsString]) -> Result<T, Refusal> {
    T::try_parse_from(args).map_err(|error| {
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
        for word in args {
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
        Refusal { error, message }
    })
}

impl Refusal {
    /// Prints the help or the error, and returns the exit code.
    pub fn print(&self) -> u8 {
        // If the stream is closed, there is nowhere left to say so.
        let _ = if self.error.use_stderr() {
            std::io::stderr().write_all(self.message.as_bytes())
        } else {
            self.error.print().and_then(|()| std::io::stdout().flush())
        };
        self.error.exit_code() as u8
    }
}

fn password_in(after_scheme: &str) -> Option<&str> {
    let (credentials, _) = after_scheme.rsplit_once('@')?;
    Some(credentials.split_once(':')?.1)
}
