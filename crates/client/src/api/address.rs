//! The address of a service.

use http::Uri;

/// Why a text is not the address of a service.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum UrlError {
    #[error("an address holds no password; put the token in CAKE_TOKEN")]
    HasPassword,
    #[error("give a scheme and a host, with no path, such as http://127.0.0.1:8080")]
    NotSchemeAndHost,
}

/// Checks a service's address as a user typed it, and returns it without its last slash.
pub fn base_url(typed: &str) -> Result<String, UrlError> {
    let url = typed.trim().trim_end_matches('/');
    let parsed: Uri = url.parse().map_err(|_| UrlError::NotSchemeAndHost)?;
    let (Some(scheme), Some(host)) = (parsed.scheme_str(), parsed.authority()) else {
        return Err(UrlError::NotSchemeAndHost);
    };
    if host.as_str().contains('@') {
        return Err(UrlError::HasPassword);
    }
    // The parser drops a fragment, so only the length shows whether anything follows the host.
    let ends_with_host = url.len() == format!("{scheme}://{host}").len();
    if matches!(scheme, "http" | "https") && ends_with_host {
        Ok(url.to_owned())
    } else {
        Err(UrlError::NotSchemeAndHost)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
