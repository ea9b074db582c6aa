//! Cake Arena's worker: it takes jobs from RabbitMQ, and sends back their results.
//!
//! [`cli`] reads the flags and starts the queue loop in `serve`, whose `session` is the place to
//! start reading. The playing itself is in [`cake_runner`].

pub mod cli;
mod serve;
