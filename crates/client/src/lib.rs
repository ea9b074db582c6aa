//! The types of the service's HTTP API, and a client for it.

pub mod api;
