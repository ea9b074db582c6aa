//! Chooses the proxy for an address from the usual variables.
//!
//! ureq's own choice would send a token to the proxy of another scheme, also for this machine, and
//! it knows neither domains nor networks in `no_proxy`.

use crate::api::Address;
use cake_experiment::runs::{Result, RunsError};
use std::net::IpAddr;
use ureq::{Proxy, ProxyProtocol};

/// Gives `None` for a direct connection. `environment` gives the value of a variable.
pub fn for_address(
    address: &Address,
    environment: impl Fn(&str) -> Option<String>,
) -> Result<Option<Proxy>> {
    let variable = |name: &str| {
        let value = |name: &str| environment(name).filter(|value| !value.trim().is_empty());
        value(&name.to_lowercase()).or_else(|| value(name))
    };
    let exceptions = variable("NO_PROXY").unwrap_or_default().to_lowercase();
    let mut exceptions = exceptions.split([',', ' ']);
    if address.is_this_machine() || exceptions.any(|exception| covers(exception, address)) {
        return Ok(None);
    }
    let of_scheme = if address.is_encrypted {
        "HTTPS_PROXY"
    } else {
        "HTTP_PROXY"
    };
    for name in [of_scheme, "ALL_PROXY"] {
        let Some(url) = variable(name) else {
            continue;
        };
        // The message leaves the value out, as it may hold a password.
        let proxy = Proxy::new(url.trim())
            .map_err(|_| RunsError::bad_input(format!("{name} is not the address of a proxy")))?;
        // The client cannot speak to a SOCKS proxy.
        let is_usable = matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https);
        return Ok(is_usable.then_some(proxy));
    }
    Ok(None)
}

/// An item of `no_proxy` is `*`, a network such as `10.0.0.0/8`, or a host or a domain, which may
/// have a port.
fn covers(exception: &str, address: &Address) -> bool {
    if let Some((network, bits)) = exception.split_once('/') {
        return is_in_network(&address.host, network, bits).unwrap_or(false);
    }
    let port = format!(":{}", address.port);
    let name = exception.strip_suffix(&port).unwrap_or(exception);
    let name = name.trim_matches(['[', ']']);
    if let Some(start) = name.strip_suffix('*') {
        return address.host.starts_with(start);
    }
    let domain = name.trim_start_matches('*').trim_matches('.');
    let host = address.host.trim_end_matches('.');
    host == domain || host.ends_with(&format!(".{domain}"))
}

/// Gives `None` if any of the three cannot be read.
fn is_in_network(host: &str, network: &str, bits: &str) -> Option<bool> {
    let equal_bits = match (host.parse().ok()?, network.parse().ok()?) {
        (IpAddr::V4(host), IpAddr::V4(net)) => (host.to_bits() ^ net.to_bits()).leading_zeros(),
        (IpAddr::V6(host), IpAddr::V6(net)) => (host.to_bits() ^ net.to_bits()).leading_zeros(),
        _ => return Some(false),
    };
    Some(equal_bits >= bits.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::PlainHttp;

    /// The host of the proxy, under variables such as `A=1;B=2`. Nothing is sent.
    fn chosen(url: &str, variables: &str) -> Option<String> {
        let address = Address::parse(url, PlainHttp::Allowed).unwrap();
        let environment = |name: &str| {
            let mut pairs = variables.split(';').filter_map(|pair| pair.split_once('='));
            Some(pairs.find(|pair| pair.0 == name)?.1.to_owned())
        };
        let proxy = for_address(&address, environment).unwrap();
        proxy.map(|proxy| proxy.host().to_owned())
    }

    #[test]
    fn a_proxy_serves_only_its_own_scheme_and_never_this_machine() {
        let all = "ALL_PROXY=all;https_proxy=secure;HTTP_PROXY=http://plain:3128";
        for (url, variables, proxy) in [
            ("https://cake.example", all, Some("secure")),
            ("http://cake.example", all, Some("plain")),
            ("http://cake.example", "HTTPS_PROXY=secure", None),
            ("https://cake.example", "HTTP_PROXY=plain", None),
            ("http://lab", "http_proxy=;ALL_PROXY=all", Some("all")),
            ("http://lab", "ALL_PROXY=socks5://all", None),
            ("http://127.0.0.1:8080", all, None),
            ("https://localhost", all, None),
            ("http://[::1]", all, None),
        ] {
            assert_eq!(
                chosen(url, variables).as_deref(),
                proxy,
                "{url} {variables}"
            );
        }
    }

    #[test]
    fn no_proxy_names_hosts_domains_and_networks() {
        for (host, exceptions, is_direct) in [
            ("cake.uni.example", "*", true),
            ("cake.uni.example", "other, UNI.example", true),
            ("cake.uni.example", ".uni.example", true),
            ("cake.uni.example", "*.uni.example", true),
            ("cake.uni.example:81", "cake.uni.example:81", true),
            ("cake.uni.example:81", "cake.uni.example:82", false),
            ("cake.uni.example", "ni.example,,", false),
            ("192.0.2.9", "192.0.2.0/24", true),
            ("192.0.2.9", "192.0.2.*", true),
            ("192.0.2.9", "192.0.2.0/29,::/0,a/b", false),
            ("[2001:db8::1]", "2001:db8::/32", true),
            ("[2001:db8::1]", "[2001:db8::1]", true),
        ] {
            let variables = format!("http_proxy=plain;NO_PROXY={exceptions}");
            let proxy = chosen(&format!("http://{host}"), &variables);
            assert_eq!(proxy.is_none(), is_direct, "{host} {exceptions}");
        }
    }
}
