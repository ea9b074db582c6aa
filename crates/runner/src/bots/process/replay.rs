//! Has a launcher measure its `choose` function. Only the cost sample uses what it reports.

use super::ProcessBot;
use super::running::AnswerLimits;
use crate::bots::contestant::Contestant;
use crate::bots::cost::{LONGEST_TRACED_GAME, Measurable, Question, ReplayRequest};
use crate::bots::sandbox::Role;
use crate::bots::spawn;
use cake_proto::Language;
use std::time::{Duration, Instant};

/// The sandbox lets a bot have no more threads than this.
const MOST_THREADS: u128 = spawn::tasks_of(Role::Bot { memory_bytes: 0 }) as u128;

/// A `choose` function, in processes that play none of a run's games.
pub struct MeasuredProcess {
    bot: ProcessBot,
    language: Language,
}

impl MeasuredProcess {
    /// `bot` has no process yet.
    pub fn new(bot: ProcessBot, language: Language) -> Self {
        MeasuredProcess {
            // A start that fails here must not keep the bot from its games.
            bot: bot.last_resort(true),
            language,
        }
    }

    /// Stops the bot, and gives all the CPU time that its processes have used.
    pub fn finish(mut self) -> Duration {
        self.forget();
        self.bot.cost.starting + self.bot.cost.playing
    }
}

impl Measurable for MeasuredProcess {
    fn figures(&mut self, request: &ReplayRequest, deadline: Instant) -> Option<Vec<u64>> {
        let bot = &mut self.bot;
        let process = bot.take_process().ok()?;
        let running = &mut bot.process.insert(process).running;
        let began = Instant::now();
        let left = deadline.checked_duration_since(began)?;
        let limits = AnswerLimits::new(left, left, left, &bot.abandon);
        running.share_cpu();
        let bytes = bot.launcher_request.replay(request);
        let parse = |line: &[u8]| serde_json::from_slice::<Vec<u64>>(line).ok();
        let figures = running.ask(bytes, &limits, "figures", parse).ok()?;
        let most = match request.question {
            Question::Time { .. } => began.elapsed().as_nanos() * MOST_THREADS,
            Question::Memory => bot.limits.memory_bytes.into(),
        };
        let is_possible = |&figure: &u64| u128::from(figure) <= most;
        figures.iter().all(is_possible).then_some(figures)
    }

    fn contestant(&mut self) -> Option<&mut dyn Contestant> {
        Some(&mut self.bot)
    }

    fn forget(&mut self) {
        self.child_cpu();
        self.bot.process = None;
    }

    fn child_cpu(&mut self) -> Duration {
        if let Some(process) = &mut self.bot.process {
            process.running.measure();
        }
        self.bot.charge();
        self.bot.cost.playing
    }

    fn warming(&self) -> Duration {
        match self.language {
            Language::Java => Duration::from_millis(600),
            Language::JavaScript => Duration::from_millis(250),
            Language::Python | Language::C | Language::Cpp | Language::Rust => Duration::ZERO,
        }
    }

    fn can_weigh(&self, game: Duration) -> bool {
        match self.language {
            // Their heaps hold garbage, and what is live is known only just after a collection.
            Language::Java | Language::JavaScript => false,
            Language::Python => game <= LONGEST_TRACED_GAME,
            Language::C | Language::Cpp | Language::Rust => true,
        }
    }
}
