//! Cake Arena's messages, their encoding, and the way they travel over RabbitMQ.
//!
//! Start with [`Job`], which asks two [`Player`]s for a batch of games, and with its [`Reply`].
//!
//! Strategies, rules, distributions and engines travel by name, so that a new one needs no new
//! protocol. The order of fields and variants is the wire format: see [`codec`].

#[cfg(feature = "broker")]
pub mod broker;
pub mod codec;
mod content;
mod cost;
mod findings;
mod histogram;
mod job;
mod language;
pub mod params;
mod periods;
mod player;
mod presence;
pub mod records;
mod reply;
mod run_list;
mod sample;
mod tally;
mod toolchain;

pub use content::{ContentId, ContentKind, PIECE_BYTES, Piece, PieceRequest};
pub use cost::{Machine, ResourceSample, SeatCost, Timed};
pub use findings::{Findings, FoundCake};
pub use histogram::MarginHistogram;
pub use job::{Cakes, ChainSearch, Job, JobKind, Ticket};
pub use language::Language;
pub use params::{Params, ParamsError};
pub use periods::PeriodFactor;
pub use player::{BotLimits, BundleKind, Player, PlayerKind};
pub use presence::{Offer, PRESENCE_PERIOD, Presence, RollCall};
pub use reply::{Outcome, PairedMargins, Played, Reply, Side, WorstRegrets};
pub use run_list::{ListedRun, RUN_LIST_PERIOD, RunList, RunQueue};
pub use sample::{ListedSample, OwnCost, ROUNDS, Round};
pub use tally::{FOLDS, FirstForfeit, Forfeits, NotableGame, Regret, SeatRegret, Tally};
pub use toolchain::Toolchain;
