//! Cake Arena's messages, their encoding, and the way they travel over RabbitMQ.
//!
//! Strategies, shapes, distributions and engines travel by name, so that a new one needs no new
//! message version. The order of fields and variants is the wire format: see `codec`.

#[cfg(feature = "broker")]
pub mod broker;
pub mod codec;
mod content;
mod cost;
mod details;
mod findings;
mod histogram;
mod job;
mod periods;
mod presence;
pub mod records;
mod reply;
mod run_list;
mod tally;

pub use content::{ContentId, ContentKind, JobByHash, PIECE_BYTES, Piece, PieceRequest};
pub use cost::{ResourceSample, SeatCost, Timed};
pub use details::{DetailedReply, Details, PairedMargins};
pub use findings::{Findings, FoundCake};
pub use histogram::MarginHistogram;
pub use job::{BotLimits, Cakes, Job, Player, Ticket};
pub use periods::PeriodFactor;
pub use presence::{Announcement, PRESENCE_PERIOD, Presence, RollCall};
pub use reply::{Outcome, Played, Reply, Side};
pub use run_list::{ListedRun, RUN_LIST_PERIOD, RunList, RunQueue};
pub use tally::{FOLDS, FirstForfeit, Forfeits, NotableGame, Regret, SeatRegret, Tally};
