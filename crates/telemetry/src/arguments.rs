//! Reading the command line of either program.

use clap::error::ErrorKind;
use std::ffi::OsString;
use std::io::Write;

/// Why a command line is not carried out. It may only have asked for help.
pub struct Refusal {
    error: clap::Error,
    message: String,
}

/// Like clap's own `parse`, but a bad value gets one line, and a quoted URL loses its password.
pub fn parse_or_exit<T: clap::Parser>() -> T {
    parse_from(&Vec::from_iter(std::env::args_os())).unwrap_or_else(|refusal| refusal.exit())
}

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
    /// Without the usage.
    pub fn cause(&self) -> String {
        let lines = self.message.lines().take_while(|line| !line.is_empty());
        let cause = Vec::from_iter(lines.map(str::trim)).join(" ");
        cause.trim_start_matches("error: ").to_owned()
    }

    pub fn exit(&self) -> ! {
        if !self.error.use_stderr() {
            self.error.exit();
        }
        let _ = std::io::stderr().write_all(self.message.as_bytes());
        std::process::exit(self.error.exit_code())
    }
}

fn password_in(after_scheme: &str) -> Option<&str> {
    let (credentials, _) = after_scheme.rsplit_once('@')?;
    Some(credentials.split_once(':')?.1)
}
