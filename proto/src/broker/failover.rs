//! Several addresses of one broker, tried in turn.

use super::{Address, AddressError, BrokerError, Link};
use backon::ExponentialBuilder;
use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

/// The pause between losing a connection and the first attempt to make another.
pub const FIRST_RECONNECT_PAUSE: Duration = Duration::from_millis(250);
/// The pauses after attempts that fail. They have no jitter, because a worker that is back waits
/// only as long as the longest pause for its coordinators.
pub const RECONNECT_PAUSES: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(FIRST_RECONNECT_PAUSE)
    .with_max_delay(Duration::from_secs(4))
    .without_max_times();

/// The nodes of one RabbitMQ cluster: at least one.
#[derive(Clone)]
pub struct Nodes {
    addresses: Vec<Address>,
    /// The attempts so far. Each goes to the next node, as the one that answered last is the
    /// likeliest to be down when a new connection is needed.
    attempts: Arc<AtomicUsize>,
}

impl Nodes {
    /// Takes URLs as [`Address::parse`] does, separated by commas or white space.
    pub fn parse(urls: &str, authority: Option<&Path>) -> Result<Self, AddressError> {
        let addresses = split(urls)
            .into_iter()
            .map(|url| Address::parse(url, authority));
        Ok(Nodes {
            addresses: addresses.collect::<Result<_, _>>()?,
            attempts: Arc::default(),
        })
    }

    /// Tries each node once. The error is a refusal if there was one, and else the last.
    pub async fn connect(&self, name: &str) -> Result<Link, BrokerError> {
        let mut failure = None;
        for _ in 0..self.addresses.len() {
            let attempt = self.attempts.fetch_add(1, Ordering::Relaxed);
            let address = &self.addresses[attempt % self.addresses.len()];
            match Link::connect(address, name).await {
                Ok(link) => return Ok(link),
                Err(_) if matches!(failure, Some(BrokerError::Refused(_))) => {}
                Err(cause) => failure = Some(cause),
            }
        }
        Err(failure.unwrap_or_else(|| BrokerError::Lost("it has no address".to_owned())))
    }
}

impl fmt::Display for Nodes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown: Vec<String> = self.addresses.iter().map(Address::to_string).collect();
        formatter.write_str(&shown.join(", "))
    }
}

/// A password may hold a comma, so only one that comes before a scheme separates.
fn split(urls: &str) -> Vec<&str> {
    let is_separator = |c: char| c == ',' || c.is_whitespace();
    let is_url = |rest: &str| {
        let scheme = rest.split_once("://").map(|(scheme, _)| scheme);
        scheme.is_some_and(|scheme| !scheme.is_empty() && scheme.chars().all(char::is_alphabetic))
    };
    let mut rest = urls.trim_matches(is_separator);
    let mut parts = Vec::new();
    while let Some((at, separator)) = rest
        .match_indices(is_separator)
        .find(|(at, separator)| is_url(&rest[at + separator.len()..]))
    {
        parts.push(rest[..at].trim_end_matches(is_separator));
        rest = &rest[at + separator.len()..];
    }
    parts.push(rest);
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_and_spaces_separate_urls_but_not_a_password() {
        let urls = " amqp://ann:a,b@one, amqps://two\namqp://three,amqp://four,";
        assert_eq!(
            split(urls),
            [
                "amqp://ann:a,b@one",
                "amqps://two",
                "amqp://three",
                "amqp://four"
            ]
        );
        assert!(Nodes::parse(" , ", None).is_err());
        assert!(Nodes::parse("amqp://one,http://two", None).is_err());
    }
}
