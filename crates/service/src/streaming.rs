//! Answers that are too large to hold, and are sent as they are written.

use super::caller::{Caller, Result};
use axum::body::{Body, Bytes};
use cake_experiment::store::Store;
use std::io::{self, Write};
use tokio::sync::mpsc;

impl Caller {
    /// As [`Self::work`]. An error on the way breaks the connection.
    pub fn stream(
        self,
        write: impl FnOnce(&Caller, &Store, &mut dyn Write) -> Result<()> + Send + 'static,
    ) -> Body {
        let (sender, chunks) = mpsc::channel(4);
        tokio::spawn(async move {
            let mut out = Chunks(sender.clone());
            if let Err(problem) = self
                .work(move |caller, store| write(caller, store, &mut out))
                .await
            {
                let _ = sender.send(Err(io::Error::other(problem.detail))).await;
            }
        });
        Body::from_stream(futures_lite::stream::unfold(chunks, async |mut chunks| {
            Some((chunks.recv().await?, chunks))
        }))
    }
}

/// Blocks while the client is behind, and fails once it has gone.
struct Chunks(mpsc::Sender<io::Result<Bytes>>);

impl Write for Chunks {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let sent = self.0.blocking_send(Ok(Bytes::copy_from_slice(bytes)));
        sent.map(|()| bytes.len())
            .map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
