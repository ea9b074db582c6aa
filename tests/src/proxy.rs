//! A TCP proxy on loopback, whose connections a test can cut.

use crate::free_port;
use std::io;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

/// Stands between clients and one broker node.
pub struct Proxy {
    port: u16,
    url: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    sockets: Vec<TcpStream>,
    is_refusing: bool,
    is_closed: bool,
}

impl Proxy {
    /// `url` is that of a [`crate::Broker`] or a [`crate::Vhost`].
    pub fn to(url: &str) -> Proxy {
        let (_, rest) = url.split_once("@127.0.0.1:").expect("a URL on loopback");
        let (target, _) = rest.split_once('/').expect("a URL with a vhost");
        let (target, port): (u16, _) = (target.parse().expect("a port"), free_port());
        let listener = TcpListener::bind(("127.0.0.1", port)).expect("a free port");
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let mut state = shared.lock().unwrap();
                if state.is_closed {
                    break;
                }
                // If the node is down, the client sees its connection end.
                if !state.is_refusing {
                    state.sockets.extend(connect(client, target));
                }
            }
        });
        Proxy {
            port,
            url: url.replace(&format!(":{target}/"), &format!(":{port}/")),
            state,
        }
    }

    /// The same broker, by way of this proxy.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Ends the open connections, with no word to either side.
    pub fn cut(&self) {
        for socket in self.state.lock().unwrap().sockets.drain(..) {
            let _ = socket.shutdown(Shutdown::Both);
        }
    }

    /// While it refuses, each new connection ends at once.
    pub fn set_refusing(&self, is_refusing: bool) {
        self.state.lock().unwrap().is_refusing = is_refusing;
    }
}

/// Copies both ways until either side ends. Gives the client's socket, by which to end it.
fn connect(client: TcpStream, target: u16) -> io::Result<TcpStream> {
    let server = TcpStream::connect(("127.0.0.1", target))?;
    for (from, to) in [(&client, &server), (&server, &client)] {
        to.set_nodelay(true)?;
        let (mut from, mut to) = (from.try_clone()?, to.try_clone()?);
        thread::spawn(move || {
            let _ = io::copy(&mut from, &mut to);
            let _ = to.shutdown(Shutdown::Both);
        });
    }
    Ok(client)
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.state.lock().unwrap().is_closed = true;
        self.cut();
        // Wakes the thread that accepts.
        let _ = TcpStream::connect(("127.0.0.1", self.port));
    }
}
