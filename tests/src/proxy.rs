//! A TCP proxy on loopback, whose connections a test can cut or hold up.

use crate::free_port;
use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

/// Stands between clients and one broker node.
pub struct Proxy {
    port: u16,
    url: String,
    state: Arc<Mutex<State>>,
    traffic: Arc<Traffic>,
}

#[derive(Default)]
struct State {
    sockets: Vec<TcpStream>,
    is_refusing: bool,
    is_closed: bool,
}

/// In bytes, both ways together.
struct Traffic {
    passed: AtomicU64,
    limit: AtomicU64,
}

impl Proxy {
    /// `url` is that of a [`crate::Broker`] or a [`crate::Vhost`].
    pub fn to(url: &str) -> Proxy {
        let (_, rest) = url.split_once("@127.0.0.1:").expect("a URL on loopback");
        let (target, _) = rest.split_once('/').expect("a URL with a vhost");
        let (target, port): (u16, _) = (target.parse().expect("a port"), free_port());
        let listener = TcpListener::bind(("127.0.0.1", port)).expect("a free port");
        let state = Arc::<Mutex<State>>::default();
        let traffic = Arc::new(Traffic {
            passed: 0.into(),
            limit: u64::MAX.into(),
        });
        let (shared, counted) = (state.clone(), traffic.clone());
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let mut state = shared.lock().unwrap();
                if state.is_closed {
                    break;
                }
                // If the node is down, the client sees its connection end.
                if !state.is_refusing {
                    state.sockets.extend(connect(client, target, &counted));
                }
            }
        });
        Proxy {
            port,
            url: url.replace(&format!(":{target}/"), &format!(":{port}/")),
            state,
            traffic,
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

    /// The bytes that have passed, either way.
    pub fn traffic(&self) -> u64 {
        self.traffic.passed.load(Ordering::Relaxed)
    }

    /// Nothing passes while the traffic is over this limit.
    pub fn hold_at(&self, limit: u64) {
        self.traffic.limit.store(limit, Ordering::Relaxed);
    }

    pub fn release(&self) {
        self.hold_at(u64::MAX);
    }

    /// While it refuses, each new connection ends at once.
    pub fn set_refusing(&self, is_refusing: bool) {
        self.state.lock().unwrap().is_refusing = is_refusing;
    }
}

/// Copies both ways until either side ends. Gives the client's socket, by which to end it.
fn connect(client: TcpStream, target: u16, traffic: &Arc<Traffic>) -> io::Result<TcpStream> {
    let server = TcpStream::connect(("127.0.0.1", target))?;
    for (from, to) in [(&client, &server), (&server, &client)] {
        to.set_nodelay(true)?;
        let (mut from, mut to) = (from.try_clone()?, to.try_clone()?);
        let traffic = traffic.clone();
        thread::spawn(move || {
            let _ = copy(&mut from, &mut to, &traffic);
            let _ = to.shutdown(Shutdown::Both);
        });
    }
    Ok(client)
}

fn copy(from: &mut TcpStream, to: &mut TcpStream, traffic: &Traffic) -> io::Result<()> {
    let mut buffer = [0; 16 << 10];
    while let length @ 1.. = from.read(&mut buffer)? {
        while traffic.passed.load(Ordering::Relaxed) > traffic.limit.load(Ordering::Relaxed) {
            thread::sleep(Duration::from_millis(20));
        }
        to.write_all(&buffer[..length])?;
        traffic.passed.fetch_add(length as u64, Ordering::Relaxed);
    }
    Ok(())
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.release();
        self.state.lock().unwrap().is_closed = true;
        self.cut();
        // Wakes the thread that accepts.
        let _ = TcpStream::connect(("127.0.0.1", self.port));
    }
}
