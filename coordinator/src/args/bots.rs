//! The flags that name a bots file or a folder of hand-ins.

use crate::failure::Result;
use cake_experiment::runs::Order;
use cake_plan::players::PlayerResolver;
use clap::builder::{OsStringValueParser, TypedValueParser};
use std::path::PathBuf;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct BotArgs {
    /// A folder in which each file, folder or zip is a bot, or a TOML file that declares bots; their names, or @bots for all, then work as strategies [env: CAKE_BOTS]
    // The variable is read later, as `submit` must know whether the flag itself was typed.
    #[arg(long, value_name = "FOLDER|FILE", value_parser = path_or_nothing(), help_heading = "Bots")]
    pub bots: Option<PathBuf>,
    /// Go on without the bots that cannot start
    #[arg(long, help_heading = "Bots")]
    pub skip_broken: bool,
    #[arg(long, help = TRUST_HELP, help_heading = "Bots")]
    pub trust_bots: bool,
}

pub const TRUST_HELP: &str =
    "Run bots on this machine even if it has no sandbox; they can then do all that you can";

/// Unlike clap's own parser, this takes the empty value that a compose file gives an unset variable.
pub fn path_or_nothing() -> impl TypedValueParser<Value = PathBuf> {
    OsStringValueParser::new().map(PathBuf::from)
}

impl BotArgs {
    fn order(&self) -> Order {
        Order {
            bots: self.bots.clone(),
            trust_bots: self.trust_bots,
            ..Order::default()
        }
    }

    /// The bots file or the folder of hand-ins, by the flag or else by `CAKE_BOTS`.
    pub fn path(&self) -> Option<PathBuf> {
        self.order().bots_path()
    }

    /// Finds players for a command that plays them itself, and stores no run.
    pub fn resolver(&self) -> Result<PlayerResolver> {
        let resolver = self.order().resolver(self.path().as_deref())?;
        Ok(resolver.skip_broken(self.skip_broken))
    }
}
