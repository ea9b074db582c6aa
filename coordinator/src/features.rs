//! The parts that a quick build leaves out, and what a user is told who asks for one.

use std::fmt;

/// The user asked for something that this build does not have.
#[derive(Debug)]
pub struct NotBuilt {
    /// The flag or the command that was typed.
    asked_for: &'static str,
    /// The Cargo feature that it needs.
    feature: &'static str,
}

impl NotBuilt {
    pub fn cluster(asked_for: &'static str) -> Self {
        let feature = "cluster";
        NotBuilt { asked_for, feature }
    }

    #[cfg(not(feature = "service"))]
    pub fn service(asked_for: &'static str) -> Self {
        let feature = "service";
        NotBuilt { asked_for, feature }
    }
}

impl fmt::Display for NotBuilt {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let NotBuilt { asked_for, feature } = self;
        write!(
            formatter,
            "{asked_for} needs the feature `{feature}`, which this coordinator was built without. \
             To get it, run one of these in your clone:\n  \
             cargo run --release --bin coordinator -- ARGUMENTS\n  \
             cargo install --locked --path coordinator"
        )
    }
}
