//! Declaring queues, and taking messages from them.

use super::topology;
use super::{BrokerError, Inbox, Link};
use lapin::Channel;

impl Link {
    /// Consumes a run's jobs. Their queue may be gone, which closes a channel, so each consumer has
    /// a channel of its own.
    pub async fn take_jobs(&self, queue: &str, prefetch: u16) -> Result<Inbox, BrokerError> {
        if queue.len() > topology::LONGEST_NAME {
            return Err(BrokerError::Lost("the queue's name is too long".to_owned()));
        }
        let channel = self.in_time(self.connection.create_channel()).await?;
        self.consume(&channel, queue, prefetch).await
    }

    /// Makes and consumes a run's results queue. It has a channel of its own, so that many results
    /// can be acknowledged at once.
    pub async fn take_results(&self, queue: &str, prefetch: u16) -> Result<Inbox, BrokerError> {
        self.in_time(topology::declare_private(&self.channel, queue))
            .await?;
        let channel = self.in_time(self.connection.create_channel()).await?;
        self.consume(&channel, queue, prefetch).await
    }

    /// Makes and consumes a queue that ends with the connection, and that gets a copy of every
    /// message sent to `exchanges`.
    pub async fn take_private(
        &self,
        queue: &str,
        exchanges: &[&str],
        prefetch: u16,
    ) -> Result<Inbox, BrokerError> {
        self.in_time(topology::declare_private(&self.channel, queue))
            .await?;
        self.bind(queue, exchanges).await?;
        self.consume(&self.channel, queue, prefetch).await
    }

    /// Deleting an exchange drops its bindings without a word, so listeners repeat this.
    pub async fn bind(&self, queue: &str, exchanges: &[&str]) -> Result<(), BrokerError> {
        for exchange in exchanges {
            self.in_time(topology::bind(&self.channel, queue, exchange))
                .await?;
        }
        Ok(())
    }

    /// Unless a worker takes from the queue, it expires if this is not repeated every few seconds.
    pub async fn declare_jobs_queue(&self, queue: &str) -> Result<(), BrokerError> {
        self.in_time(topology::declare_jobs(&self.channel, queue))
            .await
    }

    pub async fn delete_queue(&self, queue: &str) -> Result<(), BrokerError> {
        self.in_time(self.channel.queue_delete(queue.into(), Default::default()))
            .await
            .map(drop)
    }

    /// The inbox still yields what was on its way, and then ends.
    pub async fn cancel(&self, inbox: &Inbox) -> Result<(), BrokerError> {
        self.in_time(
            inbox
                .channel
                .basic_cancel(inbox.consumer.tag(), Default::default()),
        )
        .await
    }

    async fn consume(
        &self,
        channel: &Channel,
        queue: &str,
        prefetch: u16,
    ) -> Result<Inbox, BrokerError> {
        self.in_time(channel.basic_qos(prefetch, Default::default()))
            .await?;
        let consuming = channel.basic_consume(
            queue.into(),
            "".into(),
            Default::default(),
            Default::default(),
        );
        Ok(Inbox {
            consumer: self.in_time(consuming).await?,
            channel: channel.clone(),
        })
    }
}
