//! SIGTERM and Ctrl-C.

use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;

/// Whether the process has been asked to stop.
#[derive(Clone)]
pub struct StopRequest(watch::Receiver<bool>);

impl StopRequest {
    pub fn on_signals() -> Self {
        let (request, requested) = watch::channel(false);
        for mut signal in [SignalKind::terminate(), SignalKind::interrupt()]
            .into_iter()
            .flat_map(signal)
        {
            let request = request.clone();
            tokio::spawn(async move {
                signal.recv().await;
                request.send_replace(true);
            });
        }
        StopRequest(requested)
    }

    pub async fn arrives(&mut self) {
        if self.0.wait_for(|requested| *requested).await.is_err() {
            std::future::pending().await
        }
    }
}
