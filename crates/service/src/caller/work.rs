//! Does a caller's blocking work away from the thread that serves connections.

use super::Caller;
use crate::error::Result;
use crate::state::Turn;
use axum::body::{Body, Bytes};
use cake_store::Store;
use std::io::{self, Write};
use tokio::sync::mpsc;

/// The most chunks of a streamed answer that may wait for a slow client.
const MOST_WAITING_CHUNKS: usize = 4;

impl Caller {
    /// Does something that takes little time and memory.
    pub async fn query<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Caller, &Store) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let caller = self.clone();
        self.service
            .with_store(&self.person.name, move |_, store| query(&caller, store))
            .await
    }

    /// A person may do only a few costly things at once, and each of them needs a turn.
    pub async fn wait_for_turn(&self) -> Turn {
        self.allowance.wait_for_turn().await
    }

    /// Does something that may be costly.
    pub async fn work<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Caller, &Store) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let turn = self.wait_for_turn().await;
        // The turn moves to the thread, because the work goes on there if the client leaves.
        self.query(move |caller, store| {
            let _turn = turn;
            work(caller, store)
        })
        .await
    }

    /// Makes a text that may be costly. The turn lasts until it is sent, as it may take much memory.
    pub async fn render(
        &self,
        render: impl FnOnce(&Caller, &Store) -> Result<String> + Send + 'static,
    ) -> Result<Body> {
        let turn = self.wait_for_turn().await;
        let text = self.query(move |caller, store| {
            let text = render(caller, store)?;
            Ok(TextWithTurn { text, _turn: turn })
        });
        Ok(Bytes::from_owner(text.await?).into())
    }

    /// Sends an answer that is too large to hold while it is being written. An error on the way
    /// breaks the connection.
    pub fn stream(
        self,
        write: impl FnOnce(&Caller, &Store, &mut dyn Write) -> Result<()> + Send + 'static,
    ) -> Body {
        let (sender, chunks) = mpsc::channel(MOST_WAITING_CHUNKS);
        let mut writer = ChunkWriter {
            sender: sender.clone(),
        };
        tokio::spawn(async move {
            let written = self.work(move |caller, store| write(caller, store, &mut writer));
            if let Err(error) = written.await {
                // If this cannot be sent, the client has left and there is no connection to break.
                let _ = sender.send(Err(io::Error::other(error))).await;
            }
        });
        Body::from_stream(futures_lite::stream::unfold(chunks, async |mut chunks| {
            Some((chunks.recv().await?, chunks))
        }))
    }
}

struct TextWithTurn {
    text: String,
    _turn: Turn,
}

impl AsRef<[u8]> for TextWithTurn {
    fn as_ref(&self) -> &[u8] {
        self.text.as_bytes()
    }
}

/// A write blocks while the client is behind, and fails once the client has gone.
struct ChunkWriter {
    sender: mpsc::Sender<io::Result<Bytes>>,
}

impl Write for ChunkWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.sender.blocking_send(Ok(Bytes::copy_from_slice(bytes))) {
            Ok(()) => Ok(bytes.len()),
            Err(_) => Err(io::ErrorKind::BrokenPipe.into()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
