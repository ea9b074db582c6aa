//! A hand-in, as a league plays it.

use super::{League, Result, Stage, Status, lock};
use cake_plan::plan::Entry;
use cake_plan::players::{GivenBot, PlayerError};
use cake_proto::{BotLimits, Player};
use cake_runner::bots::entry::{Bundle, HandIn};
use cake_runner::bots::{self, BotRegistry, LEAGUE_PREFIX, Trust, content_hash, limits, sandbox};
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

/// One version of someone's bot, without their name. Clones are cheap.
#[derive(Clone)]
pub struct Submission {
    id: String,
    hand_in: Result<HandIn, String>,
    /// How its author names it in a command, from within its folder.
    pub(super) path_at_home: String,
    start: Arc<OnceLock<Result<(), Refusal>>>,
    _installed: Option<Arc<Installed>>,
}

/// How many submissions have each bundle, by its hash.
pub(super) type Users = Arc<Mutex<HashMap<String, usize>>>;

/// An entry's build goes with the last submission that has it.
struct Installed {
    hash: String,
    users: Users,
    registry: Arc<BotRegistry>,
}

impl Drop for Installed {
    fn drop(&mut self) {
        let mut users = lock(&self.users);
        match users.remove(&self.hash) {
            Some(count @ 2..) => _ = users.insert(self.hash.clone(), count - 1),
            _ => self.registry.entries().remove(&self.hash),
        }
    }
}

/// Why a submission does not play.
#[derive(Clone, Debug)]
pub(super) struct Refusal {
    pub status: Status,
    pub cause: String,
}

impl League {
    /// Quick: the entry is built when it first plays. One that could not be read is admitted too.
    pub fn admit(&self, bot: &GivenBot) -> Result<Submission> {
        let _installed = match &bot.hand_in {
            Ok(HandIn::Entry(bundle)) => Some(self.install(bundle)?.into()),
            _ => None,
        };
        let bytes = bot.hand_in.as_ref().map(HandIn::bytes);
        let hash = bytes.map(|bytes| content_hash(bytes)).unwrap_or_default();
        Ok(Submission {
            id: self.secret.tag(&format!("entry {hash}")),
            hand_in: bot.hand_in.clone(),
            path_at_home: path_at_home(bot),
            start: Arc::default(),
            _installed,
        })
    }

    fn install(&self, bundle: &Bundle) -> Result<Installed> {
        if self.trust != Trust::Trusted {
            sandbox::check().map_err(PlayerError::NoSandbox)?;
        }
        let (hash, registry) = (bundle.hash().to_owned(), self.players.registry());
        let mut users = lock(&self.users);
        *users.entry(hash.clone()).or_default() += 1;
        registry.entries().add(bundle.clone(), self.trust);
        Ok(Installed {
            hash,
            users: self.users.clone(),
            registry,
        })
    }

    /// With the rules' limits. Each stage has its own name for it, and so its own processes: one that
    /// had seen the final's cakes could write them to the stderr of a practice game.
    pub(super) fn player(&self, submission: &Submission, stage: Stage) -> Result<Player, Refusal> {
        let hand_in = submission.hand_in.as_ref().map_err(|cause| Refusal {
            status: Status::Unreadable,
            cause: cause.clone(),
        })?;
        let mut player = hand_in.player(&player_name(stage, &submission.id));
        let ruled = |defaults: BotLimits| self.rules.limits(defaults).unwrap_or(defaults);
        match &mut player {
            Player::Process { limits, .. } => *limits = ruled(*limits),
            Player::Wasm { limits, .. } => *limits = within_a_modules_memory(ruled(*limits)),
            Player::Builtin(_) => {}
        }
        Ok(player)
    }

    /// Builds and starts it here, once.
    pub(super) fn try_start(
        &self,
        submission: &Submission,
        player: &Player,
    ) -> Result<(), Refusal> {
        let refusal = |cause| {
            let lacks = |bundle: &Bundle| !bots::usable_languages().contains(&bundle.language());
            let status = match submission.bundle().is_some_and(lacks) {
                true => Status::Unmarked,
                false => Status::Broken,
            };
            Refusal { status, cause }
        };
        let start = || bots::try_start(player, &self.players.registry()).map_err(refusal);
        submission.start.get_or_init(start).clone()
    }
}

pub(super) fn player_name(stage: Stage, id: &str) -> String {
    format!("{LEAGUE_PREFIX}{}-{id}", stage.name())
}

fn within_a_modules_memory(limits: BotLimits) -> BotLimits {
    BotLimits {
        memory_bytes: (limits.memory_bytes).min(limits::MAX_WASM_MEMORY_MIB << 20),
        ..limits
    }
}

fn path_at_home(bot: &GivenBot) -> String {
    match &bot.hand_in {
        Ok(HandIn::Entry(bundle)) if bundle.files().count() == 1 => format!("./{}", bundle.main()),
        _ => match Path::new(&bot.path)
            .file_name()
            .and_then(|name| name.to_str())
        {
            Some(module) if module.to_lowercase().ends_with(".wasm") => format!("./{module}"),
            _ => ".".to_owned(),
        },
    }
}

impl Submission {
    /// A keyed hash of its files, which tells nothing of its author. Equal hand-ins share it, and
    /// with it their games.
    pub fn id(&self) -> &str {
        &self.id
    }

    fn bundle(&self) -> Option<&Bundle> {
        match &self.hand_in {
            Ok(HandIn::Entry(bundle)) => Some(bundle),
            _ => None,
        }
    }

    pub(super) fn entry(&self, player: &Player) -> Option<Entry> {
        (self.bundle()).map(|bundle| Entry::new(player.name(), "", bundle))
    }

    pub(super) fn language(&self) -> Option<&'static str> {
        let name = |bundle: &Bundle| bundle.language().name();
        (self.hand_in.is_ok()).then(|| self.bundle().map_or("wasm", name))
    }

    /// A hash of its files' contents, whatever their names and white space.
    pub(super) fn contents_hash(&self) -> Option<String> {
        let Some(bundle) = self.bundle() else {
            return Some(content_hash(self.hand_in.as_ref().ok()?.bytes()));
        };
        let hash = |(_, contents): (&str, &[u8])| {
            let visible = contents.iter().filter(|byte| !byte.is_ascii_whitespace());
            content_hash(&Vec::from_iter(visible.copied()))
        };
        let mut hashes: Vec<String> = bundle.files().map(hash).collect();
        hashes.sort();
        Some(content_hash(hashes.concat().as_bytes()))
    }
}
