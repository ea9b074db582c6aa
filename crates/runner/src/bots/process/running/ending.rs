//! Decides whether the bot or the machine is at fault when a bot fails, and words the forfeit.

use super::Running;
use crate::bots::contestant::{BotError, Fault, Forfeit};
use crate::bots::limits::mebibytes;
use crate::bots::process::idle;
use crate::bots::sandbox::Role;
use crate::bots::spawn::{self, Shortage, last_words};
use cake_proto::records::Reason;
use rustix::process::Signal;
use std::time::{Duration, Instant};

const TIME_TO_EXIT: Duration = Duration::from_secs(1);
const KILLED: i32 = 128 + Signal::KILL.as_raw();
const REFUSAL: &str =
    "; the sandbox refused it a file outside its own, the network or a new process";

impl Running {
    /// Ends the bot. The fault is its forfeit, unless the machine is short of something.
    pub fn forfeit(&mut self, reason: Reason, detail: String) -> Fault {
        self.measure();
        self.stop();
        self.forfeit_alive(reason, detail)
    }

    /// A forfeit that may leave the bot running, as it can go on to its next game.
    pub fn forfeit_alive(&mut self, reason: Reason, mut detail: String) -> Fault {
        let stderr = self.take_debug_text();
        // No shortage chooses a bot's move for it, or adds to its memory.
        if !matches!(reason, Reason::Illegal | Reason::Memory)
            && let Some(shortage) = self.shortage()
        {
            return machines_fault(&shortage);
        }
        let exception = last_words::exception(&stderr).unwrap_or_default();
        let was_refused = last_words::is_refusal(&exception) || last_words::is_refusal(&detail);
        if reason == Reason::Crash && was_refused && self.spawned.is_confined() {
            detail.push_str(REFUSAL);
        }
        Fault::Forfeit(Forfeit {
            reason,
            detail,
            stderr_tail: last_words::tail(&stderr),
        })
    }

    /// A forfeit that counts only if it happens again.
    pub(super) fn killed(&mut self, reason: Reason, detail: String) -> Fault {
        match self.forfeit(reason, detail) {
            Fault::Forfeit(forfeit) => Fault::Killed(forfeit),
            fault => fault,
        }
    }

    /// Call it when the bot has closed its stdout.
    pub(super) fn crashed(&mut self) -> Fault {
        // An interpreter may close stdout before it has said why, and exits soon after.
        let has_exited = self.pipes.drain_stderr(Instant::now() + TIME_TO_EXIT);
        self.measure();
        // The warden exits as a shell does, and has no code if it was killed itself.
        let detail = match self.stop().and_then(|status| status.code()) {
            // On a busy machine, the warden of a killed bot may be this slow.
            _ if !has_exited => "closed its stdout".to_owned(),
            None | Some(KILLED) if self.is_short_of_memory() => {
                return machines_fault(&Shortage::Memory);
            }
            Some(code @ 129..=192) => self.describe_signal(code - 128),
            None => "was killed".to_owned(),
            Some(0) => {
                let detail = "exited with code 0 instead of waiting for more input";
                return self.forfeit(Reason::Crash, detail.to_owned());
            }
            Some(code) => return self.forfeit(Reason::Crash, format!("exited with code {code}")),
        };
        self.killed(Reason::Crash, detail)
    }

    fn describe_signal(&self, signal: i32) -> String {
        let mut detail = format!("was killed by signal {signal}");
        if signal == Signal::SEGV.as_raw() && self.spawned.is_confined() {
            let stack = mebibytes(self.role().limits().stack_bytes);
            detail += &format!(", as after a bad pointer or more than {stack} of stack");
        }
        detail
    }

    /// Whether the system has killed for lack of memory, where the bot may have kept to its limit.
    /// A bot that plays alone on a machine that is large enough has no such excuse.
    fn is_short_of_memory(&self) -> bool {
        spawn::kills_for_memory() > self.kills_for_memory
            && (!idle::is_held_alone() || spawn::memory_bytes() < self.memory_bytes)
    }

    /// What the machine lacks, when all that this bot holds itself is given back.
    fn shortage(&mut self) -> Option<Shortage> {
        if let Some(shortage) = Shortage::found_since(self.asked) {
            return Some(shortage);
        }
        // A trial costs far more than a quick game, but no more than a new start.
        if self.is_stopped {
            Shortage::find_by_trial(self.role())?;
        } else {
            Shortage::find(self.role())?;
        }
        self.measure();
        self.stop();
        drop(self.spawned.take_scratch());
        Shortage::find_by_trial(self.role())
    }

    fn role(&self) -> Role {
        Role::Bot {
            memory_bytes: self.memory_bytes,
        }
    }
}

fn machines_fault(shortage: &Shortage) -> Fault {
    idle::give_way();
    BotError::Machine(shortage.to_string()).into()
}
