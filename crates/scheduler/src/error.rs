//! Why a run cannot be made, taken up or played.

use cake_plan::estimate::EstimateError;
use cake_plan::grid::GridError;
use cake_plan::players::{BrokenBot, PlayerError};
use cake_proto::Player;
use cake_runner::bots::StartError;
use cake_store::StoreError;

/// A failed run stores its cause as text, in which these words tell which advice to give.
pub const TOOLCHAIN_IS_GONE: &str = "a toolchain of the run is gone";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Grid(#[from] GridError),
    #[error(transparent)]
    Player(#[from] PlayerError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Estimate(#[from] EstimateError),
    /// The first connection failed. `broker` is without its password.
    #[cfg(feature = "cluster")]
    #[error("cannot use the broker {broker}: {cause}")]
    Broker {
        broker: String,
        cause: cake_proto::broker::BrokerError,
    },
    #[error("this CPU cannot run the {0} engine")]
    NoEngine(cake_game::Engine),
    /// A run with the function of this name was given to a broker's executor.
    #[error(
        "`{0}` is a function, which plays only on this process's own threads; for a cluster or a service, save it as an entry"
    )]
    FunctionElsewhere(String),
    /// Each text names a bot, the toolchain of its games, and the one that this machine has.
    #[error("{TOOLCHAIN_IS_GONE}: {}", .0.join("; "))]
    ToolchainGone(Vec<String>),
    #[error("cannot start threads: {0}")]
    Threads(std::io::Error),
}

impl Error {
    pub(crate) fn cannot_start(bot: &Player, cause: StartError) -> Self {
        let name = bot.to_string();
        Error::Player(match cause {
            StartError::Machine(_) => PlayerError::Machine { name, cause },
            StartError::Bot(_) | StartError::MissingPackage(_) => {
                PlayerError::Broken(vec![BrokenBot {
                    name,
                    cause: cause.to_string(),
                    display_name: None,
                }])
            }
        })
    }
}

pub type Result<T, E = Error> = std::result::Result<T, E>;
