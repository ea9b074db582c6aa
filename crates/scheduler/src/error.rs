//! Why a run cannot be made, taken up or played.

use cake_plan::estimate::EstimateError;
use cake_plan::grid::GridError;
use cake_plan::players::PlayerError;
use cake_store::StoreError;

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
    #[error("cannot start threads: {0}")]
    Threads(std::io::Error),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;
