//! Passes a call's log lines on to the thread that waits for it.

use crate::events::Event;
use std::fmt::Debug;
use std::sync::mpsc::Sender;
use tracing::field::Field;
use tracing::{Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

struct Relay(Sender<Event>);

impl<S: Subscriber> Layer<S> for Relay {
    fn on_event(&self, event: &tracing::Event, _: Context<S>) {
        let mut words = Vec::new();
        event.record(&mut |field: &Field, value: &dyn Debug| match field.name() {
            "message" => words.insert(0, format!("{value:?}")),
            name => words.push(format!("{name}={value:?}")),
        });
        let is_warning = *event.metadata().level() <= Level::WARN;
        let line = words.join(" ");
        // Nobody takes the line if the caller has stopped waiting.
        let _ = self.0.send(Event::Log { is_warning, line });
    }
}

/// It passes on only what our own crates log, as a library's lines might hold a password.
pub fn to(events: Sender<Event>) -> impl Subscriber + Send + Sync {
    let ours = Targets::new().with_target("cake_", Level::INFO);
    tracing_subscriber::registry()
        .with(Relay(events))
        .with(ours)
}
