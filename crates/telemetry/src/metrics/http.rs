//! `/metrics`, `/healthz` and `/readyz`.

use axum::Router;
use axum::http::{StatusCode, header::CONTENT_TYPE};
use axum::routing::get;
use prometheus::proto::MetricFamily;
use prometheus::{TEXT_FORMAT, TextEncoder};
use std::io;
use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::sync::Arc;
use tokio::task::spawn_blocking;

/// Binds at once, then answers from a thread of its own until the process ends, however busy the
/// others are. Both functions may block. Returns the bound address, for a caller that gave port 0.
pub fn serve(
    addr: impl ToSocketAddrs,
    gather: impl Fn() -> Vec<MetricFamily> + Send + Sync + 'static,
    ready: impl Fn() -> bool + Send + Sync + 'static,
) -> io::Result<SocketAddr> {
    let listener = TcpListener::bind(addr)?;
    listener.set_nonblocking(true)?;
    let bound = listener.local_addr()?;
    let routes = routes(Arc::new(gather), Arc::new(ready));
    let serve = move || {
        let mut builder = tokio::runtime::Builder::new_current_thread();
        let runtime = builder.enable_all().max_blocking_threads(2).build()?;
        runtime.block_on(async {
            axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await
        })
    };
    std::thread::Builder::new()
        .name("metrics".into())
        .spawn(move || {
            if let Err(error) = serve() {
                tracing::error!(%error, "metrics are no longer served");
            }
        })?;
    Ok(bound)
}

type Shared<T> = Arc<dyn Fn() -> T + Send + Sync>;

fn routes(gather: Shared<Vec<MetricFamily>>, ready: Shared<bool>) -> Router {
    let metrics =
        async move || match spawn_blocking(move || TextEncoder::new().encode_to_string(&gather()))
            .await
        {
            Ok(Ok(text)) => Ok((
                [(CONTENT_TYPE, format!("{TEXT_FORMAT}; charset=utf-8"))],
                text,
            )),
            _ => Err(StatusCode::INTERNAL_SERVER_ERROR),
        };
    let readiness = async move || match spawn_blocking(move || ready()).await {
        Ok(true) => (StatusCode::OK, "ready\n"),
        _ => (StatusCode::SERVICE_UNAVAILABLE, "not ready\n"),
    };
    Router::new()
        .route("/metrics", get(metrics))
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(readiness))
        .fallback((StatusCode::NOT_FOUND, "try /metrics, /healthz or /readyz\n"))
}
