use cake_tests::{Output, PATIENCE, Sandbox, binary};
use serde_json::Value;
use std::ffi::OsStr;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

/// An id that no account has.
const ORDINARY_USER: u32 = 54_321;

/// The loop of a Python bot that takes the first legal slice.
pub const PLAY: &str = "
import json, sys
print('ready', flush=True)
for line in sys.stdin:
    print(json.loads(line)['legal'][0], flush=True)
";

/// A folder of hand-ins, and the way in which the coordinator is run on them.
pub struct Class {
    pub folder: Sandbox,
    coordinator: PathBuf,
    user: Option<u32>,
    environment: Vec<(&'static str, String)>,
}

impl Class {
    pub fn new() -> Class {
        let folder = Sandbox::new();
        let temp = folder.path().join("tmp");
        std::fs::create_dir(&temp).unwrap();
        Class {
            folder,
            coordinator: binary("coordinator"),
            user: None,
            environment: vec![("TMPDIR", temp.display().to_string())],
        }
    }

    pub fn with(mut self, name: &'static str, value: impl ToString) -> Class {
        self.environment.push((name, value.to_string()));
        self
    }

    pub fn at_abi_1(self) -> Class {
        self.with("CAKE_LANDLOCK_ABI", 1)
    }

    /// Changes nothing unless the tests run as root.
    pub fn unprivileged(mut self) -> Class {
        if rustix::process::geteuid().is_root() {
            // The build may lie where only root can reach it.
            let copy = self.path("coordinator");
            Output::of(Command::new("cp").arg(&self.coordinator).arg(&copy)).success();
            (self.coordinator, self.user) = (copy, Some(ORDINARY_USER));
        }
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        self.folder.write(name, contents)
    }

    /// Runs as the class's user, who then owns all that is in the folder.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.folder.command(program);
        command.envs(self.environment.iter().cloned());
        if let Some(user) = self.user {
            let mut chown = Command::new("chown");
            chown.args(["-R", &format!("{user}:{user}")]);
            Output::of(chown.arg(self.folder.path())).success();
            command.uid(user).gid(user);
        }
        command
    }

    pub fn coordinator(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(&self.coordinator);
        command.args(arguments);
        command
    }

    #[track_caller]
    pub fn run(&self, command: Command) -> Output {
        self.folder.spawn(command).finish(PATIENCE)
    }

    /// `check-bot`, of a path or of a bot of `bots.toml`.
    pub fn checking(&self, bot: &str) -> Command {
        let mut command = self.coordinator(&["check-bot", bot, "--format", "json"]);
        if self.path("bots.toml").exists() {
            command.args(["--bots", "bots.toml"]);
        }
        command
    }

    #[track_caller]
    pub fn assert_plays(&self, bot: &str) {
        let verdict = self.run(self.checking(bot)).json();
        assert!(verdict["ok"] == true && verdict["games"] == 40, "{verdict}");
    }

    /// The first problem that `check-bot` finds, with the end of the bot's stderr.
    #[track_caller]
    pub fn problem(&self, bot: &str) -> String {
        first_problem(self.run(self.checking(bot)))
    }

    #[track_caller]
    pub fn assert_problem(&self, bot: &str, expected: &str) -> String {
        let problem = self.problem(bot);
        assert!(problem.contains(expected), "{bot}: {problem}");
        problem
    }

    /// The temporary folders that coordinators have now.
    pub fn temporary_folders(&self) -> usize {
        self.path("tmp").read_dir().unwrap().count()
    }
}

#[track_caller]
pub fn first_problem(output: Output) -> String {
    assert_eq!(output.code, 1, "{output:?}");
    let verdict: Value = serde_json::from_str(&output.stdout).expect(&output.stderr);
    let text = |key: &str| verdict["problems"][0][key].as_str().unwrap_or_default();
    format!("{}\n{}", text("detail"), text("stderr_tail"))
}
