//! Loopback ports that nothing else will take.

use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::sync::Mutex;

/// A port that is free now, and that no test of any process is given again while this one lives.
///
/// It lies below the range of outgoing connections, which could otherwise take the port of a
/// server that a test has killed and is about to start again.
pub fn free_port() -> u16 {
    static CLAIMS: Mutex<Vec<UnixDatagram>> = Mutex::new(Vec::new());
    let claim = |port: u16| {
        let name = SocketAddr::from_abstract_name(format!("cake-tests-port-{port}")).ok()?;
        let claim = UnixDatagram::bind_addr(&name).ok()?;
        let listener = TcpListener::bind(("127.0.0.1", port)).ok()?;
        // Closing is not enough: a child that another thread is starting holds a copy for a moment.
        TcpStream::from(OwnedFd::from(listener))
            .shutdown(Shutdown::Both)
            .ok()?;
        Some((port, claim))
    };
    let (port, claim) = (20_000..25_000).find_map(claim).expect("a free port");
    CLAIMS.lock().unwrap().push(claim);
    port
}
