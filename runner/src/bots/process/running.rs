//! One living bot: its pipes, and the watch on its time and memory.

use super::keeper;
use super::reply::{self, MAX_STDOUT, Said, quoted};
use super::usage::{Meter, Usage};
use crate::bots::limits::mebibytes;
use crate::bots::{BotError, Fault, Forfeit};
use cake_proto::records::Reason;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, ExitStatus};
use std::time::{Duration, Instant};

/// A look at /proc costs more than a quick move. So a move is watched only once it has lasted this
/// long, and the CPU time before that is not held against it.
const FIRST_LOOK: Duration = Duration::from_millis(5);
const BETWEEN_LOOKS: Duration = Duration::from_millis(50);
/// More than this on stderr in one move is a flood.
const MAX_STDERR: usize = 1 << 20;
const STDERR_TAIL: usize = 1_000;

/// What a bot may use for one answer.
pub struct Allowance {
    pub cpu: Duration,
    /// Time in which no thread of the bot wanted a CPU, which a busy machine does not lengthen.
    pub idle: Duration,
    pub memory_bytes: u64,
    /// Ends the wait, whatever the cause.
    pub deadline: Instant,
}

pub struct Running {
    keeper: Child,
    /// Dropping it ends the bot.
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
    looked: Instant,
}

/// The account of one answer.
struct Watch {
    next_look: Instant,
    cpu_at_first_look: Option<Duration>,
    idle: Duration,
}

impl Running {
    pub fn spawn(folder: &Path, command: &[String]) -> io::Result<Running> {
        let mut keeper = keeper::spawn(folder, command)?;
        let (Some(stdin), Some(stdout), stderr) = (
            keeper.stdin.take(),
            keeper.stdout.take(),
            keeper.stderr.take(),
        ) else {
            return Err(ErrorKind::BrokenPipe.into());
        };
        // A bot that does not read must not block its worker.
        rustix::io::ioctl_fionbio(&stdin, true)?;
        Ok(Running {
            meter: Meter::new(Pid::from_child(&keeper)),
            keeper,
            stdin: Some(stdin),
            stdout,
            stderr,
            output: Vec::new(),
            has_closed_stdout: false,
            stderr_bytes: 0,
            stderr_tail: Vec::new(),
            scratch: Box::new([0; _]),
            usage: Usage::default(),
            looked: Instant::now(),
        })
    }

    /// Sends `request`, and returns what `parse` makes of the one line that comes back.
    pub fn ask<T>(
        &mut self,
        mut request: &[u8],
        allowance: &Allowance,
        due: &str,
        parse: impl Fn(&[u8]) -> Option<T>,
    ) -> Result<T, Fault> {
        let mut now = Instant::now();
        let mut watch = Watch {
            next_look: now + FIRST_LOOK,
            cpu_at_first_look: None,
            idle: Duration::ZERO,
        };
        self.output.clear();
        self.stderr_bytes = 0;
        loop {
            self.send(&mut request);
            self.receive(
                !request.is_empty(),
                watch.next_look.saturating_duration_since(now),
            );
            now = Instant::now();
            let answer = match reply::said(&self.output) {
                Said::Line(line) if request.is_empty() => Some(parse(line)),
                Said::Nothing if self.output.len() <= MAX_STDOUT => None,
                _ => Some(None),
            };
            let was_slow = answer.is_some() && watch.cpu_at_first_look.is_some();
            if was_slow || now >= watch.next_look || now >= self.looked + BETWEEN_LOOKS {
                self.enforce(allowance, &mut watch, answer.is_none())?;
            }
            if self.stderr_bytes > MAX_STDERR {
                return Err(self.forfeit(
                    Reason::Flood,
                    "wrote more than 1 MiB to stderr at one go".to_owned(),
                ));
            }
            match answer {
                Some(Some(answer)) => return Ok(answer),
                Some(None) => return Err(self.babbled(due)),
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
    fn receive(&mut self, has_more_to_send: bool, patience: Duration) -> bool {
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
        let _ = poll(&mut pipes, Timespec::try_from(patience).ok().as_ref());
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
        allowance: &Allowance,
        watch: &mut Watch,
        is_awaited: bool,
    ) -> Result<(), Fault> {
        let before = self.looked;
        let usage = self.look();
        if is_awaited && !usage.is_busy && watch.cpu_at_first_look.is_some() {
            // A longer gap means that the worker itself was held up, and perhaps the bot with it.
            watch.idle += (self.looked - before).min(2 * BETWEEN_LOOKS);
        }
        let cpu = usage.cpu - *watch.cpu_at_first_look.get_or_insert(usage.cpu);
        watch.next_look = self.looked + BETWEEN_LOOKS.min(allowance.cpu.max(FIRST_LOOK));
        let (reason, detail) = if usage.peak_bytes > allowance.memory_bytes {
            let [used, most] = [usage.peak_bytes, allowance.memory_bytes].map(mebibytes);
            (
                Reason::Memory,
                format!("used {used} of memory; its limit is {most}"),
            )
        } else if cpu > allowance.cpu {
            (
                Reason::Timeout,
                format!("used more than {:?} of CPU time", allowance.cpu),
            )
        } else if watch.idle > allowance.idle {
            (Reason::Timeout, self.silence(allowance.idle))
        } else if self.looked > allowance.deadline {
            (
                Reason::Timeout,
                "used up the time for a whole game".to_owned(),
            )
        } else {
            return Ok(());
        };
        Err(self.forfeit(reason, detail))
    }

    fn silence(&self, idle: Duration) -> String {
        if self.output.trim_ascii().is_empty() {
            format!(
                "sat idle for {idle:?} and printed nothing; it sleeps, waits for input, or forgot to flush stdout"
            )
        } else {
            format!(
                "printed {} with no newline after it, then sat idle for {idle:?}",
                quoted(&self.output)
            )
        }
    }

    /// Listens a little longer, so that a flood is known as one however its first bytes arrived.
    fn babbled(&mut self, due: &str) -> Fault {
        let first_words = quoted(&self.output);
        for _ in 0..20 {
            while self.is_worth_hearing() && self.receive(false, Duration::ZERO) {}
            if !self.is_worth_hearing() || !(self.look().is_busy | self.receive(false, FIRST_LOOK))
            {
                break;
            }
        }
        if self.output.len() > MAX_STDOUT {
            return self.forfeit(
                Reason::Flood,
                format!("flooded stdout, beginning with {first_words}"),
            );
        }
        let detail = format!(
            "printed {} where {due} was due; debug text belongs on stderr, not stdout",
            quoted(&self.output)
        );
        self.forfeit(Reason::Nonsense, detail)
    }

    fn is_worth_hearing(&self) -> bool {
        !self.has_closed_stdout
            && self.output.len() <= MAX_STDOUT
            && self.stderr_bytes <= MAX_STDERR
    }

    fn crashed(&mut self) -> Fault {
        // An interpreter may close stdout before it has said why, and exits soon after.
        let patience = Instant::now() + Duration::from_secs(1);
        while self.has_stderr_within(patience.saturating_duration_since(Instant::now())) {
            self.read_stderr();
        }
        let has_exited = self.stderr.is_none();
        self.look();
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

    fn has_stderr_within(&self, patience: Duration) -> bool {
        self.stderr.as_ref().is_some_and(|stderr| {
            let patience = Timespec::try_from(patience).ok();
            self.stderr_bytes <= MAX_STDERR
                && poll(&mut [PollFd::new(stderr, PollFlags::IN)], patience.as_ref()) == Ok(1)
        })
    }

    /// Ends the bot, and gives its last words with the verdict.
    pub fn forfeit(&mut self, reason: Reason, detail: String) -> Fault {
        self.look();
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
    pub fn look(&mut self) -> Usage {
        if self.stdin.is_some() {
            let now = self.meter.read();
            self.usage = Usage {
                cpu: now.cpu.max(self.usage.cpu),
                peak_bytes: now.peak_bytes.max(self.usage.peak_bytes),
                ..now
            };
        }
        self.looked = Instant::now();
        self.usage
    }

    /// As of the last look.
    pub fn peak_bytes(&self) -> u64 {
        self.usage.peak_bytes
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.keeper.try_wait(), Ok(None))
    }

    /// Returns once the bot and all that it started are gone.
    fn stop(&mut self) -> Option<ExitStatus> {
        self.stdin = None;
        self.keeper.wait().ok()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.stop();
    }
}
