//! Gathers what both a page and a route of the API show.

mod cluster;
mod people;
pub mod progress;
mod run_list;

pub use cluster::Cluster;
pub use people::People;
pub use run_list::ListQuery;
