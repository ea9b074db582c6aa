//! A running bot: its answers, and the checks of its time and memory.

use super::pipes::Pipes;
use super::reply::{self, Output, beginning_of};
use crate::bots::contestant::{BotError, Fault, Forfeit};
use crate::bots::launch::{Launch, StartError};
use crate::bots::limits::mebibytes;
use crate::bots::spawn::{self, Affinity, Meter, Pauser, Spawned, Stopwatch, Usage};
use crate::interrupt::AbandonFlag;
use cake_proto::BotLimits;
use cake_proto::records::Reason;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Reading /proc costs more than a quick move. So a move is first measured when it has lasted this
/// long, and its CPU time before that does not count towards the limit.
const FIRST_CHECK: Duration = Duration::from_millis(5);
const CHECK_INTERVAL: Duration = Duration::from_millis(50);
const STDERR_TAIL: usize = 1_000;

/// What a bot may use for one answer.
pub struct AnswerLimits<'a> {
    pub cpu: Duration,
    /// Time in which no thread of the bot wanted a CPU, which a busy machine does not lengthen.
    pub idle: Duration,
    /// Ends the wait, whatever the cause.
    pub deadline: Instant,
    pub abandon: &'a AbandonFlag,
}

impl<'a> AnswerLimits<'a> {
    pub fn new(cpu: Duration, idle: Duration, wall: Duration, abandon: &'a AbandonFlag) -> Self {
        AnswerLimits {
            cpu,
            idle,
            deadline: Instant::now() + wall,
            abandon,
        }
    }
}

pub struct Running {
    spawned: Spawned,
    pub launch: Arc<Launch>,
    memory_bytes: u64,
    /// The warden has been waited for, and its id is no longer ours.
    is_stopped: bool,
    pipes: Pipes,
    pauser: Pauser,
    meter: Meter,
    affinity: Affinity,
    usage: Usage,
    measured: Instant,
    stopwatch: Stopwatch,
    has_moved_since_check: bool,
}

/// What one answer has used so far.
struct AnswerUsage {
    next_check: Instant,
    cpu_at_first_check: Option<Duration>,
    idle: Duration,
}

impl Running {
    pub fn spawn(launch: Arc<Launch>, limits: &BotLimits) -> Result<Running, StartError> {
        let mut spawned = spawn::spawn(&launch, limits)?;
        let pipes = Pipes::of(&mut spawned.warden)
            .map_err(|error| StartError::Machine(format!("cannot use its pipes: {error}")))?;
        let warden = Pid::from_child(&spawned.warden);
        Ok(Running {
            affinity: Affinity::new(warden),
            spawned,
            launch,
            memory_bytes: limits.memory_bytes,
            is_stopped: false,
            pipes,
            pauser: Pauser::new(warden),
            meter: Meter::new(warden),
            usage: Usage::default(),
            measured: Instant::now(),
            stopwatch: Stopwatch::start(Instant::now()),
            has_moved_since_check: false,
        })
    }

    /// What `parse` makes of its first line. Any more output is left for its first answer, as it
    /// would be had it come a moment later.
    pub fn greeting<T>(
        &mut self,
        limits: &AnswerLimits,
        parse: impl FnOnce(&[u8]) -> Option<T>,
    ) -> Result<T, Fault> {
        self.exchange(&[], limits)?;
        let greeting = reply::first_line(&self.pipes.output)
            .and_then(|(line, rest)| Some((parse(line)?, rest.to_vec())));
        let Some((greeting, rest)) = greeting else {
            return Err(self.unexpected_output("`ready`"));
        };
        self.pipes.output = rest;
        Ok(greeting)
    }

    /// Lets it get to its first read, and checks that it prints nothing on the way.
    pub fn expect_silence(&mut self) -> Result<(), Fault> {
        let began = Instant::now();
        let cpu = self.measure().cpu;
        self.pauser.resume();
        while self.pipes.can_read_more() && began.elapsed() < Duration::from_secs(5) {
            let usage = self.measure();
            let is_done = !usage.is_busy || usage.cpu - cpu > CHECK_INTERVAL;
            let wait = Duration::from_millis(u64::from(!is_done));
            if !self.pipes.receive(false, wait) && is_done {
                break;
            }
        }
        if self.pipes.output.trim_ascii().is_empty() {
            return Ok(());
        }
        let detail = reply::describe_unasked(&self.pipes.output);
        Err(self.forfeit(Reason::Nonsense, detail))
    }

    /// For its next answer, unless that turns out slow.
    pub fn share_cpu(&mut self) {
        self.affinity.follow_this_thread();
    }

    /// Sends `request`, and returns what `parse` makes of the one line that comes back.
    pub fn ask<T>(
        &mut self,
        request: &[u8],
        limits: &AnswerLimits,
        due: &str,
        parse: impl FnOnce(&[u8]) -> Option<T>,
    ) -> Result<T, Fault> {
        let was_read = self.exchange(request, limits)?;
        let answer = match reply::classify(&self.pipes.output) {
            Output::Line(line) if was_read => parse(line),
            _ => None,
        };
        let answer = answer.ok_or_else(|| self.unexpected_output(due))?;
        self.pipes.output.clear();
        Ok(answer)
    }

    /// Waits for a line of output or a flood. Returns whether all of the request was sent.
    fn exchange(&mut self, mut request: &[u8], limits: &AnswerLimits) -> Result<bool, Fault> {
        let mut now = Instant::now();
        let mut used = AnswerUsage {
            next_check: now + FIRST_CHECK,
            cpu_at_first_check: None,
            idle: Duration::ZERO,
        };
        self.stopwatch.go_on(now);
        (self.pipes.stderr_bytes, self.has_moved_since_check) = (0, true);
        self.pipes.send(&mut request);
        self.pauser.resume();
        loop {
            if limits.abandon.is_set() {
                return Err(BotError::abandoned().into());
            }
            let wait = used.next_check.saturating_duration_since(now);
            self.pipes.receive(!request.is_empty(), wait);
            now = Instant::now();
            self.stopwatch.tick(now);
            let has_answered =
                self.pipes.floods_stdout() || reply::first_line(&self.pipes.output).is_some();
            let was_slow = has_answered && used.cpu_at_first_check.is_some();
            if was_slow || now >= used.next_check || now >= self.measured + CHECK_INTERVAL {
                if !has_answered {
                    self.affinity.release();
                }
                self.check_time(limits, &mut used, !has_answered)?;
            }
            if self.pipes.floods_stderr() {
                let detail = "wrote more than 1 MiB to stderr at one go".to_owned();
                return Err(self.forfeit(Reason::Flood, detail));
            } else if has_answered {
                self.pauser.pause_soon();
                return Ok(request.is_empty());
            } else if self.pipes.has_closed_stdout {
                return Err(self.crashed());
            }
            self.pipes.send(&mut request);
        }
    }

    fn check_time(
        &mut self,
        limits: &AnswerLimits,
        used: &mut AnswerUsage,
        is_awaited: bool,
    ) -> Result<(), Fault> {
        let before = self.measured;
        let usage = self.check_space()?;
        self.has_moved_since_check = is_awaited;
        if is_awaited && !usage.is_busy && used.cpu_at_first_check.is_some() {
            // A longer gap means that the worker itself was held up, and perhaps the bot with it.
            used.idle += (self.measured - before).min(2 * CHECK_INTERVAL);
        }
        let cpu = usage.cpu - *used.cpu_at_first_check.get_or_insert(usage.cpu);
        used.next_check = self.measured + CHECK_INTERVAL.min(limits.cpu.max(FIRST_CHECK));
        let detail = if cpu > limits.cpu {
            format!("used more than {:?} of CPU time", limits.cpu)
        } else if used.idle > limits.idle {
            reply::describe_silence(&self.pipes.output, limits.idle)
        } else if self.measured > limits.deadline {
            "used up the time for a whole game".to_owned()
        } else {
            return Ok(());
        };
        Err(self.forfeit(Reason::Timeout, detail))
    }

    fn check_space(&mut self) -> Result<Usage, Fault> {
        let usage = self.measure();
        let detail = if usage.peak_bytes > self.memory_bytes {
            let [used, most] = [usage.peak_bytes, self.memory_bytes].map(mebibytes);
            let advice = match self.launch.is_java() {
                true => "; a JVM sizes its heap by the machine's memory unless it is given -Xmx",
                false => "",
            };
            Some(format!(
                "used {used} of memory; its limit is {most}{advice}"
            ))
        } else {
            self.spawned.violation()
        };
        detail.map_or(
            Ok(usage),
            |detail| Err(self.forfeit(Reason::Memory, detail)),
        )
    }

    /// Checks what its last quick moves have left behind, lest a later game be charged for it.
    pub fn check_between_games(&mut self) -> Result<(), Fault> {
        if std::mem::take(&mut self.has_moved_since_check) && !self.is_stopped {
            self.check_space()?;
        }
        Ok(())
    }

    /// After a time in which it was paused, its last measurement still holds.
    pub fn wake(&mut self) {
        self.measured = Instant::now();
    }

    /// Reads on for a moment, so that a flood is told from nonsense however its first bytes arrived.
    fn unexpected_output(&mut self, due: &str) -> Fault {
        self.pauser.resume();
        for _ in 0..20 {
            while self.pipes.can_read_more() && self.pipes.receive(false, Duration::ZERO) {}
            if !self.pipes.can_read_more()
                || !(self.measure().is_busy | self.pipes.receive(false, FIRST_CHECK))
            {
                break;
            }
        }
        let output = &self.pipes.output;
        let (reason, detail) = if self.pipes.floods_stdout() {
            let detail = format!("flooded stdout, beginning with {}", beginning_of(output));
            (Reason::Flood, detail)
        } else {
            (Reason::Nonsense, reply::describe_nonsense(output, due))
        };
        self.forfeit(reason, detail)
    }

    fn crashed(&mut self) -> Fault {
        // An interpreter may close stdout before it has said why, and exits soon after.
        let has_exited = (self.pipes).drain_stderr(Instant::now() + Duration::from_secs(1));
        self.measure();
        let status = self.stop();
        if status.is_some_and(|status| status.signal() == Some(Signal::TERM.as_raw())) {
            // A service manager that stops a worker signals all its processes. That is no bot's fault.
            return BotError::Missing("a bot was stopped from outside".to_owned()).into();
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

    /// Ends the bot, and adds the end of its stderr to the forfeit.
    pub fn forfeit(&mut self, reason: Reason, detail: String) -> Fault {
        self.measure();
        self.stop();
        self.forfeit_alive(reason, detail)
    }

    /// A forfeit that leaves the bot running, as it can go on to its next game.
    pub fn forfeit_alive(&mut self, reason: Reason, detail: String) -> Fault {
        Fault::Forfeit(Forfeit {
            reason,
            detail,
            stderr_tail: self.take_stderr(STDERR_TAIL),
        })
    }

    pub fn take_debug_text(&mut self) -> String {
        self.take_stderr(usize::MAX)
    }

    fn take_stderr(&mut self, bytes: usize) -> String {
        (self.spawned).without_scratch_path(self.pipes.take_stderr(bytes))
    }

    /// The totals since the bot was started. They never fall, though processes come and go.
    pub fn measure(&mut self) -> Usage {
        if !self.is_stopped {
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

    /// How long it has been waited for in all. Time in which the host was stopped is left out.
    pub fn watched(&self) -> Duration {
        self.stopwatch.total()
    }

    /// What the bot had used when it was last measured.
    pub fn usage(&self) -> Usage {
        self.usage
    }

    pub fn has_ended(&self) -> bool {
        let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        self.is_stopped || !matches!(waitid(WaitId::Pid(self.warden()), peek), Ok(None))
    }

    fn warden(&self) -> Pid {
        Pid::from_child(&self.spawned.warden)
    }

    /// Does not wait, so that many bots can end at once.
    pub fn begin_to_stop(&self) {
        if !self.is_stopped {
            // Closing stdin instead would have the bot print a traceback of our making.
            let _ = kill_process(self.warden(), Signal::HUP);
            // A bot outside the sandbox can stop its warden.
            let _ = kill_process(self.warden(), Signal::CONT);
        }
    }

    /// Returns once the bot and all that it started are gone.
    fn stop(&mut self) -> Option<ExitStatus> {
        self.begin_to_stop();
        self.pauser.resume();
        self.is_stopped = true;
        self.spawned.warden.wait().ok()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.stop();
    }
}
