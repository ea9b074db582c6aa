//! Where the broker is, in a form that never shows the password.

use lapin::uri::{AMQPScheme, AMQPUri};
use std::fmt;
use std::path::{Path, PathBuf};

/// lapin's own default of a minute would leave a frozen peer unnoticed for two.
const HEARTBEAT_SECONDS: u16 = 10;
const CONNECT_MILLIS: u64 = 5000;

const URL_FORM: &str = "write amqp://USER:PASSWORD@HOST:PORT/VHOST, with characters such as / ? # @ in the password percent-encoded";

/// Why a URL or a certificate cannot be used. No message shows the password.
#[derive(Debug, thiserror::Error)]
pub enum AddressError {
    #[error("the broker's URL is not valid; {URL_FORM}")]
    UnescapedPassword,
    /// The text is the URL parser's complaint.
    #[error("the broker's URL is not valid ({0}); {URL_FORM}")]
    Malformed(String),
    #[error(
        "a CA certificate was given, but the broker's URL is not encrypted; begin it with amqps://"
    )]
    NotEncrypted,
    #[error("cannot read the CA certificate {}: {cause}", path.display())]
    UnreadableCertificate {
        path: PathBuf,
        cause: std::io::Error,
    },
    #[error("{} holds no certificate in PEM form", .0.display())]
    NoCertificate(PathBuf),
}

/// One node of the broker.
#[derive(Clone)]
pub struct Address {
    pub(super) uri: AMQPUri,
    pub(super) authority_pem: Option<String>,
}

impl Address {
    /// `authority` is a PEM file with a private CA's certificate, trusted beside the system's.
    pub fn parse(url: &str, authority: Option<&Path>) -> Result<Self, AddressError> {
        // With an unescaped `/` or `?` in it, a password would be taken for a port and a vhost, and be shown.
        let after_scheme = url.split_once("://").map_or(url, |(_, rest)| rest);
        if after_scheme
            .rsplit_once('@')
            .is_some_and(|(user, _)| user.contains(['/', '?', '#']))
        {
            return Err(AddressError::UnescapedPassword);
        }
        let mut uri: AMQPUri = url.parse().map_err(AddressError::Malformed)?;
        if uri.vhost.is_empty() {
            // People end URLs in a slash, and RabbitMQ has no vhost without a name.
            uri.vhost = "/".to_owned();
        }
        uri.query.heartbeat.get_or_insert(HEARTBEAT_SECONDS);
        uri.query.connection_timeout.get_or_insert(CONNECT_MILLIS);
        let authority = authority.filter(|path| !path.as_os_str().is_empty());
        if authority.is_some() && uri.scheme == AMQPScheme::AMQP {
            return Err(AddressError::NotEncrypted);
        }
        Ok(Address {
            uri,
            authority_pem: authority.map(read_certificate).transpose()?,
        })
    }
}

fn read_certificate(path: &Path) -> Result<String, AddressError> {
    let bytes = std::fs::read(path).map_err(|cause| AddressError::UnreadableCertificate {
        path: path.to_owned(),
        cause,
    })?;
    let text = String::from_utf8_lossy(&bytes);
    match text.find("-----BEGIN CERTIFICATE-----") {
        Some(start) => Ok(text[start..].to_owned()),
        None => Err(AddressError::NoCertificate(path.to_owned())),
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let AMQPUri {
            scheme,
            authority,
            vhost,
            ..
        } = &self.uri;
        let vhost = vhost.replace('/', "%2f");
        write!(
            formatter,
            "{scheme}://{}@{}:{}/{vhost}",
            authority.userinfo.username, authority.host, authority.port
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_password_is_never_shown() {
        for url in [
            "amqp://ann:hunter2@127.0.0.1:5999/",
            "amqp://ann:12/hunter2@127.0.0.1",
            "amqp://ann:hunter2?x@127.0.0.1",
            "amqp://ann:hunter2@127.0.0.1:port",
            "http://ann:hunter2@127.0.0.1",
            "ann:hunter2@127.0.0.1",
        ] {
            let shown = Address::parse(url, None)
                .map_or_else(|error| error.to_string(), |address| address.to_string());
            assert!(!shown.contains("hunter2"), "{shown}");
        }
    }

    #[test]
    fn a_trailing_slash_is_the_default_vhost() {
        let address = Address::parse("amqp://ann:x@127.0.0.1:5999/", None).unwrap();
        assert_eq!(address.to_string(), "amqp://ann@127.0.0.1:5999/%2f");
    }
}
