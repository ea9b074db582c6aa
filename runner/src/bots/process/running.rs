//! A running bot: its pipes, and the checks of its time and memory.

use super::reply::{self, MAX_STDOUT, Output, beginning_of};
use super::system::Meter;
use super::{Usage, command};
use crate::abandon::AbandonFlag;
use crate::bots::contestant::{BotError, Fault, Forfeit};
use crate::bots::limits::mebibytes;
use cake_proto::records::Reason;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process};
use std::io::{ErrorKind, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{ChildStderr, ChildStdin, ChildStdout, ExitStatus};
use std::time::{Duration, Instant};

/// Reading /proc costs more than a quick move. So a move is first measured when it has lasted this
/// long, and its CPU time before that does not count towards the limit.
const FIRST_CHECK: Duration = Duration::from_millis(5);
const CHECK_INTERVAL: Duration = Duration::from_millis(50);
/// More than this on stderr in one move is a flood.
const MAX_STDERR: usize = 1 << 20;
const STDERR_TAIL: usize = 1_000;

/// What a bot may use for one answer.
pub struct AnswerLimits<'a> {
    pub cpu: Duration,
    /// Time in which no thread of the bot wanted a CPU, which a busy machine does not lengthen.
    pub idle: Duration,
    pub memory_bytes: u64,
    /// Ends the wait, whatever the cause.
    pub deadline: Instant,
    pub abandon: &'a AbandonFlag,
}

pub struct Running {
    spawned: command::Spawned,
    /// `None` once the bot has been stopped.
    stdin: Option<ChildStdin>,
    stdout: ChildStdout,
    /// `None` once the bot has closed it.
    stderr: Option<ChildStderr>,
    output: Vec<u8>,
    has_closed_stdout: bool,
    stderr_bytes: usize,
    stderr_tail: Vec<u8>,
    scratch: Box<[u8; 8192]>,
    meter: Meter,
    usage: Usage,
    measured: Instant,
}

/// What one answer has used so far.
struct AnswerUsage {
    next_check: Instant,
    cpu_at_first_check: Option<Duration>,
    idle: Duration,
}

impl Running {
    pub fn spawn(
        launch: &crate::bots::launch::Launch,
        limits: &cake_proto::BotLimits,
    ) -> Result<Running, String> {
        let mut spawned = command::spawn(launch, limits).map_err(|error| error.to_string())?;
        spawned.violation();
        let supervisor = &mut spawned.supervisor;
        let (Some(stdin), Some(stdout), stderr) = (
            supervisor.stdin.take(),
            supervisor.stdout.take(),
            supervisor.stderr.take(),
        ) else {
            return Err("could not be given its pipes".to_owned());
        };
        // A bot that does not read must not block its worker.
        rustix::io::ioctl_fionbio(&stdin, true).map_err(|error| error.to_string())?;
        Ok(Running {
            meter: Meter::new(Pid::from_child(supervisor)),
            spawned,
            stdin: Some(stdin),
            stdout,
            stderr,
            output: Vec::new(),
            has_closed_stdout: false,
            stderr_bytes: 0,
            stderr_tail: Vec::new(),
            scratch: Box::new([0; _]),
            usage: Usage::default(),
            measured: Instant::now(),
        })
    }

    /// Sends `request`, and returns what `parse` makes of the one line that comes back.
    pub fn ask<T>(
        &mut self,
        mut request: &[u8],
        limits: &AnswerLimits,
        due: &str,
        parse: impl Fn(&[u8]) -> Option<T>,
    ) -> Result<T, Fault> {
        let mut now = Instant::now();
        let mut answer_usage = AnswerUsage {
            next_check: now + FIRST_CHECK,
            cpu_at_first_check: None,
            idle: Duration::ZERO,
        };
        self.output.clear();
        self.stderr_bytes = 0;
        loop {
            if limits.abandon.is_set() {
                return Err(BotError::abandoned().into());
            }
            self.send(&mut request);
            self.receive(
                !request.is_empty(),
                answer_usage.next_check.saturating_duration_since(now),
            );
            now = Instant::now();
            let answer = match reply::classify(&self.output) {
                Output::Line(line) if request.is_empty() => Some(parse(line)),
                Output::Nothing if self.output.len() <= MAX_STDOUT => None,
                _ => Some(None),
            };
            let was_slow = answer.is_some() && answer_usage.cpu_at_first_check.is_some();
            if was_slow || now >= answer_usage.next_check || now >= self.measured + CHECK_INTERVAL {
                self.enforce(limits, &mut answer_usage, answer.is_none())?;
            }
            if self.stderr_bytes > MAX_STDERR {
                return Err(self.forfeit(
                    Reason::Flood,
                    "wrote more than 1 MiB to stderr at one go".to_owned(),
                ));
            }
            match answer {
                Some(Some(answer)) => return Ok(answer),
                Some(None) => return Err(self.unexpected_output(due)),
                None if self.has_closed_stdout => return Err(self.crashed()),
                None => {}
            }
        }
    }

    fn send(&mut self, request: &mut &[u8]) {
        if let Some(stdin) = self.stdin.as_mut().filter(|_| !request.is_empty()) {
            match stdin.write(request) {
                Ok(written) => *request = &request[written..],
                Err(error)
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                // The bot has gone, as its stdout is about to show.
                Err(_) => *request = &[],
            }
        }
    }

    /// Waits for output or for room in stdin, and says whether there was output.
    fn receive(&mut self, has_more_to_send: bool, timeout: Duration) -> bool {
        let unused = || PollFd::new(&self.stdout, PollFlags::empty());
        let mut pipes = [
            PollFd::new(&self.stdout, PollFlags::IN),
            self.stderr
                .as_ref()
                .map_or_else(unused, |stderr| PollFd::new(stderr, PollFlags::IN)),
            self.stdin
                .as_ref()
                .filter(|_| has_more_to_send)
                .map_or_else(unused, |stdin| PollFd::new(stdin, PollFlags::OUT)),
        ];
        let _ = poll(&mut pipes, Timespec::try_from(timeout).ok().as_ref());
        let [on_stdout, on_stderr, _] = pipes.map(|pipe| !pipe.revents().is_empty());
        if on_stdout {
            let count = self.stdout.read(&mut self.scratch[..]).unwrap_or(0);
            self.output.extend_from_slice(&self.scratch[..count]);
            self.has_closed_stdout = count == 0;
        }
        if on_stderr {
            self.read_stderr();
        }
        on_stdout || on_stderr
    }

    fn read_stderr(&mut self) {
        let count = self
            .stderr
            .as_mut()
            .and_then(|stderr| stderr.read(&mut self.scratch[..]).ok())
            .unwrap_or(0);
        self.stderr.take_if(|_| count == 0);
        self.stderr_bytes += count;
        self.stderr_tail.extend_from_slice(&self.scratch[..count]);
        self.stderr_tail
            .drain(..self.stderr_tail.len().saturating_sub(STDERR_TAIL));
    }

    fn enforce(
        &mut self,
        limits: &AnswerLimits,
        answer_usage: &mut AnswerUsage,
        is_awaited: bool,
    ) -> Result<(), Fault> {
        let before = self.measured;
        let usage = self.measure();
        if is_awaited && !usage.is_busy && answer_usage.cpu_at_first_check.is_some() {
            // A longer gap means that the worker itself was held up, and perhaps the bot with it.
            answer_usage.idle += (self.measured - before).min(2 * CHECK_INTERVAL);
        }
        let cpu = usage.cpu - *answer_usage.cpu_at_first_check.get_or_insert(usage.cpu);
        answer_usage.next_check = self.measured + CHECK_INTERVAL.min(limits.cpu.max(FIRST_CHECK));
        let (reason, detail) = if usage.peak_bytes > limits.memory_bytes {
            let [used, most] = [usage.peak_bytes, limits.memory_bytes].map(mebibytes);
            (
                Reason::Memory,
                format!("used {used} of memory; its limit is {most}"),
            )
        } else if cpu > limits.cpu {
            (
                Reason::Timeout,
                format!("used more than {:?} of CPU time", limits.cpu),
            )
        } else if answer_usage.idle > limits.idle {
            (Reason::Timeout, self.idle_detail(limits.idle))
        } else if self.measured > limits.deadline {
            (
                Reason::Timeout,
                "used up the time for a whole game".to_owned(),
            )
        } else {
            return Ok(());
        };
        Err(self.forfeit(reason, detail))
    }

    fn idle_detail(&self, idle: Duration) -> String {
        if self.output.trim_ascii().is_empty() {
            format!(
                "sat idle for {idle:?} and printed nothing; it sleeps, waits for input, or forgot to flush stdout"
            )
        } else {
            format!(
                "printed {} with no newline after it, then sat idle for {idle:?}",
                beginning_of(&self.output)
            )
        }
    }

    /// Reads on for a moment, so that a flood is told from nonsense however its first bytes arrived.
    fn unexpected_output(&mut self, due: &str) -> Fault {
        let beginning = beginning_of(&self.output);
        for _ in 0..20 {
            while self.can_read_more() && self.receive(false, Duration::ZERO) {}
            if !self.can_read_more() || !(self.measure().is_busy | self.receive(false, FIRST_CHECK))
            {
                break;
            }
        }
        if self.output.len() > MAX_STDOUT {
            return self.forfeit(
                Reason::Flood,
                format!("flooded stdout, beginning with {beginning}"),
            );
        }
        let detail = format!(
            "printed {} where {due} was due; debug text belongs on stderr, not stdout",
            beginning_of(&self.output)
        );
        self.forfeit(Reason::Nonsense, detail)
    }

    fn can_read_more(&self) -> bool {
        !self.has_closed_stdout
            && self.output.len() <= MAX_STDOUT
            && self.stderr_bytes <= MAX_STDERR
    }

    fn crashed(&mut self) -> Fault {
        // An interpreter may close stdout before it has said why, and exits soon after.
        let timeout = Instant::now() + Duration::from_secs(1);
        while self.has_stderr_within(timeout.saturating_duration_since(Instant::now())) {
            self.read_stderr();
        }
        let has_exited = self.stderr.is_none();
        self.measure();
        let status = self.stop();
        if status.is_some_and(|status| status.signal() == Some(Signal::TERM.as_raw())) {
            // A service manager that stops a worker signals all its processes. That is no bot's fault.
            return Fault::Error(BotError::Missing(
                "a bot was stopped from outside".to_owned(),
            ));
        }
        let detail = match status.and_then(|status| status.code()) {
            _ if !has_exited => "closed its stdout".to_owned(),
            Some(code @ 129..=192) => format!("was killed by signal {}", code - 128),
            Some(0) => "exited with code 0 instead of waiting for more input".to_owned(),
            Some(code) => format!("exited with code {code}"),
            None => "was killed".to_owned(),
        };
        self.forfeit(Reason::Crash, detail)
    }

    fn has_stderr_within(&self, timeout: Duration) -> bool {
        self.stderr.as_ref().is_some_and(|stderr| {
            let timeout = Timespec::try_from(timeout).ok();
            self.stderr_bytes <= MAX_STDERR
                && poll(&mut [PollFd::new(stderr, PollFlags::IN)], timeout.as_ref()) == Ok(1)
        })
    }

    /// Ends the bot, and adds the end of its stderr to the forfeit.
    pub fn forfeit(&mut self, reason: Reason, detail: String) -> Fault {
        self.measure();
        self.stop();
        while self.has_stderr_within(Duration::ZERO) {
            self.read_stderr();
        }
        let stderr_tail = String::from_utf8_lossy(&self.stderr_tail)
            .trim_end()
            .to_owned();
        Fault::Forfeit(Forfeit {
            reason,
            detail,
            stderr_tail,
        })
    }

    /// The totals since the bot was started. They never fall, though processes come and go.
    pub fn measure(&mut self) -> Usage {
        if self.stdin.is_some() {
            let now = self.meter.read();
            self.usage = Usage {
                cpu: now.cpu.max(self.usage.cpu),
                peak_bytes: now.peak_bytes.max(self.usage.peak_bytes),
                ..now
            };
        }
        self.measured = Instant::now();
        self.usage
    }

    /// As last measured.
    pub fn peak_bytes(&self) -> u64 {
        self.usage.peak_bytes
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.spawned.supervisor.try_wait(), Ok(None))
    }

    /// Returns once the bot and all that it started are gone.
    fn stop(&mut self) -> Option<ExitStatus> {
        // Closing stdin is not enough if the host has forked, as Python's `multiprocessing` does.
        if !self.has_ended() {
            let _ = kill_process(Pid::from_child(&self.spawned.supervisor), Signal::HUP);
        }
        self.stdin = None;
        self.spawned.supervisor.wait().ok()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.stop();
    }
}
