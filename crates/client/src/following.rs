//! Starts a run on a service, and waits for it. The stop token ends only the wait.

use crate::api::{Accepted, RunProgress};
use crate::connection::{Connection, PAUSE};
use crate::request::Request;
use cake_experiment::record::Status;
use cake_experiment::runs::{
    Ending, ErrorKind, GameCount, Result, RunsError, ServedRun, StartedRun,
};
use cake_experiment::{Notice, StopToken, notices};
use cake_report::Summary;
use serde_json::{Map, Value};
use std::io::{BufRead, BufReader};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

/// How often the stop token is looked at during a wait.
const STOP_CHECK: Duration = Duration::from_millis(50);

/// Sends a request that submits or resumes a run.
pub fn start(connection: &Connection, request: Request, stop: StopToken) -> Result<StartedRun<'_>> {
    let sender = connection.clone();
    let answers = in_background(move |answers| {
        // Nobody takes the answer if the caller has stopped waiting.
        let _ = answers.send(sender.text(&request));
    })?;
    let answer = next(&answers, &stop).ok_or(RunsError::StoppedBeforeAnswer)??;
    let summary: Summary = connection.parse(&answer)?;
    let accepted: Accepted = connection.parse(&answer)?;
    for bot in &accepted.skipped {
        notices::of_skipped_bot(bot).log();
    }
    accepted.notices.iter().for_each(Notice::log);

    let link = format!("{}{}", connection.url, accepted.page);
    let mut status: Map<String, Value> = connection.parse(&answer)?;
    status.insert("link".into(), link.clone().into());
    let served = ServedRun {
        link: link.clone(),
        status,
    };
    let id = summary.run.clone();
    let mut started = StartedRun::new(summary.run, accepted.is_duel, summary.games, move |tell| {
        follow(connection, id, link, &stop, tell)
    });
    started.service = Some(served);
    Ok(started)
}

fn follow(
    connection: &Connection,
    run: String,
    link: String,
    stop: &StopToken,
    tell: &mut dyn FnMut(GameCount),
) -> Result<(), Ending> {
    let out_of_sight = |error| Ending::OutOfSight(Box::new(error));
    let listener = connection.clone();
    let events = in_background(move |events| listen(&listener, &run, &events));
    let events = events.map_err(out_of_sight)?;
    while let Some(event) = next(&events, stop) {
        let progress = event.map_err(out_of_sight)?;
        match progress.status {
            Status::Running => tell(GameCount {
                done: progress.games,
                planned: progress.games_planned,
                waiting_for: progress.waiting_for,
            }),
            Status::Complete => return Ok(()),
            Status::Failed => return Err(Ending::Failed(progress.cause.unwrap_or_default())),
            Status::Cancelled => return Err(Ending::Cancelled),
            Status::Interrupted => return Err(Ending::Dropped),
        }
    }
    Err(Ending::GoesOn { link })
}

/// Passes events on until nobody takes them. It waits for a service that is away, however long that takes.
fn listen(connection: &Connection, run: &str, events: &Sender<Result<RunProgress>>) {
    let request = Request::get(&["runs", run, "events"]).of_events();
    loop {
        match connection.stream(&request) {
            Ok(body) => {
                for line in BufReader::new(body).lines().map_while(Result::ok) {
                    let Some(data) = line.strip_prefix("data:") else {
                        continue;
                    };
                    let event: Result<RunProgress> = connection.parse(data);
                    let goes_on = event
                        .as_ref()
                        .is_ok_and(|now| now.status == Status::Running);
                    if events.send(event).is_err() || !goes_on {
                        return;
                    }
                }
            }
            Err(refusal @ RunsError::Refused(_)) => {
                // Nobody takes the refusal if the caller has stopped waiting.
                let _ = events.send(Err(refusal));
                return;
            }
            // The service is away, and the connection has logged that.
            Err(_) => {}
        }
        std::thread::sleep(PAUSE);
    }
}

/// A read of a socket cannot be interrupted, so it is done on a thread that nobody waits for.
fn in_background<T: Send + 'static>(
    work: impl FnOnce(Sender<T>) + Send + 'static,
) -> Result<Receiver<T>> {
    let (sender, receiver) = channel();
    match std::thread::Builder::new().spawn(move || work(sender)) {
        Ok(_) => Ok(receiver),
        Err(cause) => Err(RunsError::of_kind(
            ErrorKind::Failed,
            format!("cannot start a thread: {cause}"),
        )),
    }
}

/// Waits for the next message, and gives `None` once the token is stopped.
fn next<T>(messages: &Receiver<T>, stop: &StopToken) -> Option<T> {
    while !stop.is_stopped() {
        match messages.recv_timeout(STOP_CHECK) {
            Err(RecvTimeoutError::Timeout) => {}
            received => return received.ok(),
        }
    }
    None
}
