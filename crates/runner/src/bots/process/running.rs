//! A running bot: its answers, and the checks of its time and memory.

mod ending;

use super::pipes::Pipes;
use super::reply::{self, Output, beginning_of};
use crate::bots::contestant::{BotError, Fault};
use crate::bots::launch::{Launch, StartError};
use crate::bots::limits::mebibytes;
use crate::bots::spawn::{self, Affinity, Meter, Pauser, Spawned, Stopwatch, Usage};
use crate::interrupt::AbandonFlag;
use cake_proto::BotLimits;
use cake_proto::records::Reason;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Reading /proc costs more than a quick move. So a move is first measured when it has lasted this
/// long, and its CPU time before that does not count towards the limit.
const FIRST_CHECK: Duration = Duration::from_millis(5);
const CHECK_INTERVAL: Duration = Duration::from_millis(50);

/// What a bot may use for one answer.
pub struct AnswerLimits<'a> {
    cpu: Duration,
    /// Time in which no thread of the bot wanted a CPU, which a busy machine does not lengthen.
    idle: Duration,
    /// This ends the wait, whatever the bot does. Time in which the host was stopped does not count.
    wall: Duration,
    abandon: &'a AbandonFlag,
}

impl<'a> AnswerLimits<'a> {
    pub fn new(cpu: Duration, idle: Duration, wall: Duration, abandon: &'a AbandonFlag) -> Self {
        AnswerLimits {
            cpu,
            idle,
            wall,
            abandon,
        }
    }
}

pub struct Running {
    spawned: Spawned,
    /// It keeps the bot's files for as long as the bot runs.
    launch: Arc<Launch>,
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
    /// What it used while the host was stopped, and so could not pause it. It is left out of `usage`.
    unwatched_cpu: Duration,
    /// When it was last asked, or else started.
    asked: Instant,
    /// The system's count of kills for lack of memory, when it was started.
    kills_for_memory: Option<i64>,
    has_moved_since_check: bool,
}

/// What one answer has used so far.
struct AnswerUsage {
    /// What the stopwatch showed when it was asked.
    began: Duration,
    /// The host has not been stopped since the last check.
    is_watched: bool,
    next_check: Instant,
    cpu_at_first_check: Option<Duration>,
    idle: Duration,
}

impl Running {
    pub fn spawn(launch: Arc<Launch>, limits: &BotLimits) -> Result<Running, StartError> {
        let began = Instant::now();
        let kills_for_memory = spawn::kills_for_memory();
        let watcher = spawn::Watcher::shared()
            .map_err(|error| StartError::Machine(format!("cannot start a thread: {error}")))?;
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
            pauser: Pauser::new(warden, watcher),
            meter: Meter::new(warden),
            usage: Usage::default(),
            measured: Instant::now(),
            stopwatch: Stopwatch::start(began),
            unwatched_cpu: Duration::ZERO,
            asked: began,
            kills_for_memory,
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
        self.asked = Instant::now();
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
            began: self.watched(),
            is_watched: true,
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
            used.is_watched &= self.stopwatch.tick(now);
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
        let cpu_before = self.usage.cpu;
        self.check_space()?;
        self.has_moved_since_check = is_awaited;
        used.is_watched &= self.stopwatch.tick(self.measured);
        if !std::mem::replace(&mut used.is_watched, true) {
            self.unwatched_cpu += self.usage.cpu - cpu_before;
            self.usage.cpu = cpu_before;
        } else if is_awaited && !self.usage.is_busy && used.cpu_at_first_check.is_some() {
            // A longer gap means that the host was held up, and perhaps the bot with it.
            used.idle += (self.measured - before).min(2 * CHECK_INTERVAL);
        }
        let cpu = self.usage.cpu - *used.cpu_at_first_check.get_or_insert(self.usage.cpu);
        used.next_check = self.measured + CHECK_INTERVAL.min(limits.cpu.max(FIRST_CHECK));
        let detail = if cpu > limits.cpu {
            format!("used more than {:?} of CPU time", limits.cpu)
        } else if used.idle > limits.idle && self.usage.is_halted {
            return Err(self.killed(Reason::Timeout, "was stopped by a signal".to_owned()));
        } else if used.idle > limits.idle {
            reply::describe_silence(&self.pipes.output, limits.idle)
        } else if self.watched() - used.began > limits.wall {
            "used up the time for a whole game".to_owned()
        } else {
            return Ok(());
        };
        Err(self.forfeit(Reason::Timeout, detail))
    }

    fn check_space(&mut self) -> Result<(), Fault> {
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
        detail.map_or(Ok(()), |detail| Err(self.forfeit(Reason::Memory, detail)))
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

    pub fn take_debug_text(&mut self) -> String {
        (self.spawned).without_scratch_path(self.pipes.take_stderr(usize::MAX))
    }

    /// The totals since the bot was started. They never fall, though processes come and go.
    pub fn measure(&mut self) -> Usage {
        if !self.is_stopped {
            let now = self.meter.read();
            self.usage = Usage {
                cpu: (now.cpu.saturating_sub(self.unwatched_cpu)).max(self.usage.cpu),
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
