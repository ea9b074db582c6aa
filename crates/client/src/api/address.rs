//! The address of a service, and whether a token may be sent to it.

use http::Uri;
use std::net::IpAddr;

/// Why a text is not the address of a service.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum UrlError {
    #[error("an address holds no password; put the token in CAKE_TOKEN")]
    HasPassword,
    #[error("give a scheme and a host, with no path, such as http://127.0.0.1:8080")]
    NotSchemeAndHost,
    #[error(
        "with http://, tokens would cross the network unencrypted; use https://, or if you trust the network, give --allow-http (allow_http=True in Python) or set CAKE_ALLOW_HTTP=1"
    )]
    InTheClear,
}

/// Whether tokens may go to another machine without encryption.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlainHttp {
    Refused,
    Allowed,
}

impl PlainHttp {
    /// If the user has not said whether it is allowed, `CAKE_ALLOW_HTTP` decides.
    pub fn chosen(is_allowed: Option<bool>) -> Self {
        let by_variable = || {
            let value = std::env::var("CAKE_ALLOW_HTTP").unwrap_or_default();
            matches!(value.trim().to_lowercase().as_str(), "1" | "true" | "yes")
        };
        if is_allowed.unwrap_or_else(by_variable) {
            PlainHttp::Allowed
        } else {
            PlainHttp::Refused
        }
    }
}

/// A scheme and a host, to which tokens may be sent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    /// The whole address, without a last slash.
    pub url: String,
    pub is_encrypted: bool,
    /// The host's name in lower case, or its IP address without brackets.
    pub host: String,
    pub port: u16,
}

impl Address {
    /// Checks an address as a user typed it.
    pub fn parse(typed: &str, plain_http: PlainHttp) -> Result<Self, UrlError> {
        let url = typed.trim().trim_end_matches('/');
        let parsed: Uri = url.parse().map_err(|_| UrlError::NotSchemeAndHost)?;
        let (Some(scheme), Some(authority)) = (parsed.scheme_str(), parsed.authority()) else {
            return Err(UrlError::NotSchemeAndHost);
        };
        if authority.as_str().contains('@') {
            return Err(UrlError::HasPassword);
        }
        // The parser drops a fragment, so only the length shows whether anything follows the host.
        let ends_with_host = url.len() == format!("{scheme}://{authority}").len();
        let usual_port = match scheme {
            "http" if ends_with_host => 80,
            "https" if ends_with_host => 443,
            _ => return Err(UrlError::NotSchemeAndHost),
        };
        let address = Address {
            url: url.to_owned(),
            is_encrypted: scheme == "https",
            host: authority.host().trim_matches(['[', ']']).to_lowercase(),
            port: authority.port_u16().unwrap_or(usual_port),
        };
        if address.is_encrypted || address.is_this_machine() || plain_http == PlainHttp::Allowed {
            Ok(address)
        } else {
            Err(UrlError::InTheClear)
        }
    }

    /// Whether a request to it crosses no network.
    pub fn is_this_machine(&self) -> bool {
        match self.host.parse::<IpAddr>() {
            Ok(ip) => ip.to_canonical().is_loopback() || ip.is_unspecified(),
            Err(_) => self.host == "localhost",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn base_url(typed: &str) -> Result<String, UrlError> {
        Address::parse(typed, PlainHttp::Refused).map(|address| address.url)
    }

    #[test]
    fn plain_http_reaches_another_machine_only_if_it_is_allowed() {
        for host in ["LocalHost:80", "127.0.0.1", "127.8.0.1:1", "[::1]:8080"] {
            assert!(base_url(&format!("http://{host}")).is_ok(), "{host}");
        }
        for host in ["lab", "localhost.example", "127.0.0.1.example", "192.0.2.1"] {
            let url = format!("http://{host}");
            assert_eq!(base_url(&url), Err(UrlError::InTheClear), "{host}");
            assert!(Address::parse(&url, PlainHttp::Allowed).is_ok());
        }
    }

    #[test]
    fn an_address_is_a_scheme_and_a_host() {
        let typed = " https://cake.example:8443/ ";
        assert_eq!(base_url(typed).unwrap(), "https://cake.example:8443");
        for typed in [
            "",
            "a:1",
            "ftp://a",
            "http://a/b",
            "http://a?b",
            "http://a#b",
        ] {
            assert_eq!(base_url(typed), Err(UrlError::NotSchemeAndHost), "{typed}");
        }
        assert_eq!(base_url("http://a:b@c"), Err(UrlError::HasPassword));
    }
}
