//! Accepting connections, and ending those that would hold the service up.

use axum::Router;
use cake_plan::StopToken;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use tokio::io::{copy, sink};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::AbortHandle;
use tokio_io_timeout::TimeoutStream;

/// A request's head has this long to arrive, so an idle connection is closed after this time too.
const HEAD_TIME: Duration = Duration::from_secs(10);
const MOST_HEAD_BYTES: usize = 64 << 10;
/// A client may take nothing of an answer for this long.
const WRITE_TIME: Duration = Duration::from_secs(60);
/// A client has this long to send the rest of a body that has been answered already.
const LINGER_TIME: Duration = Duration::from_secs(60);
/// Beyond this many connections that have shown no token, the oldest is closed.
const MOST_ANONYMOUS: usize = 512;
const STOP_CHECK: Duration = Duration::from_millis(100);

/// Each request carries its connection as an extension.
#[derive(Clone, Default)]
pub struct Connection {
    has_shown_token: Arc<AtomicBool>,
}

impl Connection {
    pub fn mark_authenticated(&self) {
        self.has_shown_token.store(true, Ordering::Relaxed);
    }
}

/// Serves until `stop` is stopped. Connections are then cut: clients ask again, and what was accepted is stored.
pub fn serve(listener: std::net::TcpListener, router: Router, stop: &StopToken) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let served = runtime.block_on(async {
        // The standard library's backlog of 128 would delay a crowd by whole seconds.
        rustix::net::listen(&listener, 4096)?;
        listener.set_nonblocking(true)?;
        accept(TcpListener::from_std(listener)?, router, stop).await;
        Ok(())
    });
    runtime.shutdown_background();
    served
}

async fn accept(listener: TcpListener, router: Router, stop: &StopToken) {
    let mut anonymous: VecDeque<(Connection, AbortHandle)> = VecDeque::new();
    while !stop.is_stopped() {
        let stream = match tokio::time::timeout(STOP_CHECK, listener.accept()).await {
            Ok(Ok((stream, _))) => stream,
            Ok(Err(cause)) => {
                tracing::warn!("cannot accept a connection: {cause}");
                tokio::time::sleep(STOP_CHECK).await;
                continue;
            }
            Err(_) => continue,
        };
        anonymous.retain(|(connection, task)| {
            !task.is_finished() && !connection.has_shown_token.load(Ordering::Relaxed)
        });
        if anonymous.len() >= MOST_ANONYMOUS
            && let Some((_, oldest)) = anonymous.pop_front()
        {
            oldest.abort();
        }
        let connection = Connection::default();
        let task = tokio::spawn(answer(stream, router.clone(), connection.clone()));
        anonymous.push_back((connection, task.abort_handle()));
    }
}

async fn answer(stream: TcpStream, router: Router, connection: Connection) {
    // If this fails, small answers are only a little slower.
    let _ = stream.set_nodelay(true);
    let mut stream = TimeoutStream::new(stream);
    stream.set_write_timeout(Some(WRITE_TIME));
    let mut stream = Box::pin(stream);
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
        request.extensions_mut().insert(connection.clone());
        router.call(request)
    });
    let served = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEAD_TIME)
        .max_buf_size(MOST_HEAD_BYTES)
        .serve_connection(TokioIo::new(&mut stream), service)
        .await;
    // An error is the client's own. Otherwise it may still be sending, and closing now would give it
    // a broken pipe in place of the answer (RFC 9112, section 9.6).
    if served.is_ok() {
        let _ = tokio::time::timeout(LINGER_TIME, copy(&mut stream, &mut sink())).await;
    }
}
