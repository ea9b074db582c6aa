//! Where the broker is, in a form that never shows the password.

use lapin::uri::{AMQPScheme, AMQPUri};
use std::fmt;
use std::path::Path;

/// lapin's own default of a minute would leave a frozen peer unnoticed for two.
const HEARTBEAT_SECONDS: u16 = 10;
const CONNECT_MILLIS: u64 = 5000;

#[derive(Clone)]
pub struct Address {
    pub(super) uri: AMQPUri,
    pub(super) authority_pem: Option<String>,
}

impl Address {
    /// `authority` is a PEM file with a private CA's certificate, trusted beside the system's.
    pub fn parse(url: &str, authority: Option<&Path>) -> Result<Self, String> {
        let advice = "write amqp://USER:PASSWORD@HOST:PORT/VHOST, with characters such as / ? # @ in the password percent-encoded";
        // With an unescaped `/` or `?` in it, a password would be taken for a port and a vhost, and be shown.
        let after_scheme = url.split_once("://").map_or(url, |(_, rest)| rest);
        if after_scheme
            .rsplit_once('@')
            .is_some_and(|(user, _)| user.contains(['/', '?', '#']))
        {
            return Err(format!("the broker's URL is not valid; {advice}"));
        }
        let mut uri: AMQPUri = url
            .parse()
            .map_err(|cause| format!("the broker's URL is not valid ({cause}); {advice}"))?;
        if uri.vhost.is_empty() {
            // People end URLs in a slash, and RabbitMQ has no vhost without a name.
            uri.vhost = "/".to_owned();
        }
        uri.query.heartbeat.get_or_insert(HEARTBEAT_SECONDS);
        uri.query.connection_timeout.get_or_insert(CONNECT_MILLIS);
        let authority = authority.filter(|path| !path.as_os_str().is_empty());
        if authority.is_some() && uri.scheme == AMQPScheme::AMQP {
            return Err("a CA certificate was given, but the broker's URL is not encrypted; begin it with amqps://".to_owned());
        }
        Ok(Address {
            uri,
            authority_pem: authority.map(read_certificate).transpose()?,
        })
    }
}

fn read_certificate(path: &Path) -> Result<String, String> {
    let bytes = std::fs::read(path)
        .map_err(|error| format!("cannot read the CA certificate {}: {error}", path.display()))?;
    let text = String::from_utf8_lossy(&bytes);
    match text.find("-----BEGIN CERTIFICATE-----") {
        Some(start) => Ok(text[start..].to_owned()),
        None => Err(format!(
            "{} holds no certificate in PEM form",
            path.display()
        )),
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
            let shown =
                Address::parse(url, None).map_or_else(|error| error, |address| address.to_string());
            assert!(!shown.contains("hunter2"), "{shown}");
        }
    }

    #[test]
    fn a_trailing_slash_is_the_default_vhost() {
        let address = Address::parse("amqp://ann:x@127.0.0.1:5999/", None).unwrap();
        assert_eq!(address.to_string(), "amqp://ann@127.0.0.1:5999/%2f");
    }
}
