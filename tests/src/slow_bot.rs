//! A bot whose games last as long as a test likes, and cost no CPU.

use crate::{Output, Sandbox};
use std::fs;
use std::process::Command;
use std::sync::LazyLock;

/// The interpreter itself: a version manager's `python3` takes many times as long to start.
static PYTHON: LazyLock<String> = LazyLock::new(|| {
    let mut python = Command::new("python3");
    Output::of(python.args(["-c", "import sys; print(sys.executable, end='')"])).success()
});

/// The bot `slow`, in two copies of one version. Only the slow copy sleeps, and notes the games in
/// which it did, so it runs outside the sandbox. The quick one is for coordinators, and for the digest to compare with.
pub struct SlowBot {
    folder: Sandbox,
}

impl SlowBot {
    pub fn new(game_seconds: f64) -> SlowBot {
        SlowBot::with_keys(game_seconds, "move_wall_seconds = 120")
    }

    /// With these lines in its table of the bots file.
    pub fn with_keys(game_seconds: f64, keys: &str) -> SlowBot {
        let folder = Sandbox::new();
        let command = [PYTHON.as_str(), "-IS", "slow.py"];
        let table = format!("[bots.slow]\ncommand = {command:?}\nsandbox = false\n{keys}\n");
        for (copy, seconds) in [("slow", game_seconds), ("quick", 0.0)] {
            folder.write(&format!("{copy}/bots.toml"), &table);
            folder.write(&format!("{copy}/slow.py"), include_str!("slow_bot.py"));
            folder.write(&format!("{copy}/seconds"), seconds.to_string());
        }
        SlowBot { folder }
    }

    /// The `--bots` flag of the slow copy.
    pub fn slow(&self) -> String {
        format!("--bots={}/slow/bots.toml", self.folder.path().display())
    }

    /// The `--bots` flag of the quick copy.
    pub fn quick(&self) -> String {
        format!("--bots={}/quick/bots.toml", self.folder.path().display())
    }

    /// Applies to the games under way too. Infinity holds them.
    pub fn set_game_seconds(&self, seconds: f64) {
        let next = self.folder.write("next", seconds.to_string());
        fs::rename(next, self.folder.path().join("slow/seconds")).expect("the bot's folder");
    }

    /// For each slow game that has begun, the process that played it.
    pub fn games_begun(&self) -> Vec<i32> {
        self.noted("begun")
    }

    pub fn games_ended(&self) -> usize {
        self.noted("ended").len()
    }

    fn noted(&self, event: &str) -> Vec<i32> {
        let log = fs::read_to_string(self.folder.path().join("slow").join(event));
        let log = log.unwrap_or_default();
        log.lines().map(|pid| pid.parse().expect(pid)).collect()
    }
}
