//! The workers that are there, in groups that can do the same, and how much each group has been sent.

use super::RunId;
use crate::work::Abilities;
use cake_proto::{Offer, PRESENCE_PERIOD, PeriodFactor, Presence};
use cake_runner::identity::VERSION;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

/// A worker that has missed two announcements is taken to be gone.
const SILENCE: Duration = PRESENCE_PERIOD.saturating_mul(5).checked_div(2).unwrap();
/// Batches so short that a round trip outlasts them are sent ahead, up to this much work a thread.
const WORK_AHEAD: Duration = Duration::from_millis(50);
const MOST_AHEAD_A_THREAD: usize = 128;
const MOST_AHEAD: usize = 2048;

/// A group, by how jobs reach it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum GroupKey {
    /// The executor's own threads.
    Local,
    /// The workers that announce this group's name. Each run has queues of its own for them.
    Workers(Arc<str>),
}

/// A run has two queues for a group of workers, so that quick jobs can be fetched many at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum QueueKind {
    Ordinary,
    Quick,
}

#[derive(Default)]
pub struct Workers {
    groups: BTreeMap<GroupKey, Group>,
    members: HashMap<String, Member>,
    /// The largest factor of any member.
    period_factor: PeriodFactor,
}

struct Member {
    group: GroupKey,
    threads: usize,
    heard: Duration,
    period_factor: PeriodFactor,
    version: String,
    /// The jobs that it is playing or has waiting.
    held: usize,
}

/// A worker as it last announced itself, or the executor's own threads.
#[derive(Clone, Debug, serde::Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct WorkerState {
    /// The executor's own threads have no id.
    pub id: Option<String>,
    pub version: String,
    pub threads: usize,
    pub busy_threads: usize,
    /// The engines that it has announced.
    pub engines: Vec<String>,
    /// The languages of the entries that it plays.
    pub languages: Vec<String>,
    /// The toolchain of each of those languages, such as `Python 3.12`.
    pub toolchains: Vec<String>,
}

pub struct Group {
    /// An [`Abilities::Fallback`] is kept without its offers, which are those of the other groups.
    abilities: Abilities,
    pub threads: usize,
    /// Workers have a window for each run. The executor's threads have one for all, under `None`.
    windows: BTreeMap<Option<RunId>, Window>,
}

/// The jobs that are out with a group.
#[derive(Clone, Copy, Default)]
pub struct Window {
    pub jobs: usize,
    /// Their expected time.
    pub work: Duration,
    /// For each [`QueueKind`], the jobs below this id have left the queue, as it keeps their order.
    pub delivered: [u64; 2],
    /// When a worker last had room for a job, which means that the queues were empty.
    pub empty_at: Duration,
}

impl GroupKey {
    fn window_of(&self, run: RunId) -> Option<RunId> {
        matches!(self, GroupKey::Workers(_)).then_some(run)
    }
}

impl Group {
    fn is_fallback(&self) -> bool {
        matches!(self.abilities, Abilities::Fallback(_))
    }
}

impl Workers {
    pub fn count(&self) -> usize {
        self.members.len()
    }

    /// The states are sorted by id.
    pub fn states(&self) -> Vec<WorkerState> {
        let state = |(id, member): (&String, &Member)| {
            let offer = (self.group(&member.group)).and_then(|group| group.abilities.offer());
            let held = offer.map_or_else(|| self.window(&member.group, 0).jobs, |_| member.held);
            let toolchains = || offer.into_iter().flat_map(|offer| &offer.toolchains);
            WorkerState {
                id: offer.map(|_| id.clone()),
                version: member.version.clone(),
                threads: member.threads,
                busy_threads: held.min(member.threads),
                engines: offer.map_or_else(Vec::new, |offer| offer.engines.clone()),
                languages: toolchains()
                    .map(|toolchain| toolchain.language.name().to_owned())
                    .collect(),
                toolchains: toolchains().map(ToString::to_string).collect(),
            }
        };
        let mut states: Vec<_> = self.members.iter().map(state).collect();
        states.sort_by(|a, b| a.id.cmp(&b.id));
        states
    }

    /// After this long, each worker has either been heard again or been forgotten.
    pub fn longest_silence(&self) -> Duration {
        self.period_factor.times(SILENCE)
    }

    pub fn contains(&self, worker: &str) -> bool {
        self.members.contains_key(worker)
    }

    /// The threads of the fallback are not counted.
    pub fn threads(&self) -> usize {
        let regular = self.groups.values().filter(|group| !group.is_fallback());
        regular.map(|group| group.threads).sum()
    }

    pub fn has_fallback(&self) -> bool {
        self.group(&GroupKey::Local).is_some_and(Group::is_fallback)
    }

    /// What the group can do for a run that keeps the `withheld` programs from workers. This is
    /// `None` for a fallback that has nothing to do.
    pub fn abilities(
        &self,
        key: &GroupKey,
        withheld: &BTreeSet<String>,
    ) -> Option<Cow<'_, Abilities>> {
        let restrict = |offer: &Offer| {
            let mut offer = offer.clone();
            offer.suspended.extend(withheld.iter().cloned());
            offer
        };
        match &self.group(key)?.abilities {
            Abilities::Fallback(_) => {
                let offers = || {
                    self.attended()
                        .filter_map(|(_, group)| group.abilities.offer())
                };
                let is_needed =
                    !withheld.is_empty() || offers().any(|offer| !offer.suspended.is_empty());
                is_needed.then(|| Cow::Owned(Abilities::Fallback(offers().map(restrict).collect())))
            }
            Abilities::Only(offer) if !withheld.is_empty() => {
                Some(Cow::Owned(Abilities::Only(restrict(offer))))
            }
            abilities => Some(Cow::Borrowed(abilities)),
        }
    }

    /// [`Self::abilities`] of each group that has a thread.
    pub fn all_abilities(&self, withheld: &BTreeSet<String>) -> Vec<Abilities> {
        let all = self
            .attended()
            .filter_map(|(key, _)| self.abilities(key, withheld));
        all.map(Cow::into_owned).collect()
    }

    /// The groups that have a worker.
    pub fn attended(&self) -> impl Iterator<Item = (&GroupKey, &Group)> {
        self.groups.iter().filter(|(_, group)| group.threads > 0)
    }

    pub fn group(&self, key: &GroupKey) -> Option<&Group> {
        self.groups.get(key)
    }

    pub fn window(&self, key: &GroupKey, run: RunId) -> Window {
        let window = self
            .group(key)
            .and_then(|group| group.windows.get(&key.window_of(run)));
        window.copied().unwrap_or_default()
    }

    pub fn window_mut(&mut self, key: &GroupKey, run: RunId) -> Option<&mut Window> {
        Some(
            self.groups
                .get_mut(key)?
                .windows
                .entry(key.window_of(run))
                .or_default(),
        )
    }

    /// Behind a broker, each thread has a job to play and one to follow. A local thread is given its
    /// next job as it ends the last, so that the choice among runs is made as late as can be.
    pub fn has_room(&self, key: &GroupKey, run: RunId) -> bool {
        let threads = self.group(key).map_or(0, |group| group.threads);
        let window = self.window(key, run);
        if *key == GroupKey::Local {
            return window.jobs < threads;
        }
        let may_run_ahead = window.work < WORK_AHEAD * threads as u32
            && window.jobs < MOST_AHEAD.min(threads * MOST_AHEAD_A_THREAD);
        threads > 0 && (window.jobs <= 2 * threads || may_run_ahead)
    }

    pub fn add_local(&mut self, threads: usize) {
        let member = Member {
            group: GroupKey::Local,
            threads,
            heard: Duration::MAX,
            period_factor: PeriodFactor::default(),
            version: VERSION.to_owned(),
            held: 0,
        };
        self.join(String::new(), member, || Abilities::All);
    }

    /// The fallback's threads count as no worker.
    pub fn add_fallback(&mut self, threads: usize) {
        let group = Group {
            abilities: Abilities::Fallback(Vec::new()),
            threads,
            windows: BTreeMap::new(),
        };
        self.groups.insert(GroupKey::Local, group);
    }

    /// Returns the group that the worker has left for another, if it was the last one there.
    pub fn hear(&mut self, presence: &Presence, now: Duration) -> Option<GroupKey> {
        let former = self.members.remove(&presence.worker).map(|member| {
            leave(&mut self.groups, &member);
            member.group
        });
        if presence.leaving {
            return None;
        }
        let member = Member {
            group: GroupKey::Workers(presence.group.as_str().into()),
            threads: presence.threads.clamp(1, 1024) as usize,
            heard: now,
            period_factor: presence.period_factor,
            version: presence.version.clone(),
            held: presence.held.len(),
        };
        let abilities = || Abilities::Only(presence.offer.clone());
        let group = self.join(presence.worker.clone(), member, abilities);
        for &run in &presence.has_room_for {
            if let Some(window) = group.windows.get_mut(&Some(run)) {
                window.empty_at = now;
            }
        }
        former.filter(|former| self.group(former).is_some_and(|group| group.threads == 0))
    }

    fn join(
        &mut self,
        worker: String,
        member: Member,
        abilities: impl FnOnce() -> Abilities,
    ) -> &mut Group {
        let key = member.group.clone();
        let threads = member.threads;
        self.period_factor = self.period_factor.max(member.period_factor);
        self.members.insert(worker, member);
        let new = || Group {
            abilities: abilities(),
            threads: 0,
            windows: BTreeMap::new(),
        };
        let group = self.groups.entry(key).or_insert_with(new);
        group.threads += threads;
        group
    }

    pub fn forget_silent(&mut self, now: Duration) {
        let silent = self.members.extract_if(|_, member| {
            now.saturating_sub(member.heard) > member.period_factor.times(SILENCE)
        });
        for (_, member) in silent {
            leave(&mut self.groups, &member);
        }
        let factors = self.members.values().map(|member| member.period_factor);
        self.period_factor = factors.max().unwrap_or_default();
        self.groups.retain(|_, group| {
            group.threads > 0 || group.windows.values().any(|window| window.jobs > 0)
        });
    }

    /// The fallback needs no broker, and stays.
    pub fn forget_all(&mut self) {
        self.members.clear();
        self.groups.retain(|_, group| group.is_fallback());
    }

    pub fn forget_run(&mut self, run: RunId) {
        for group in self.groups.values_mut() {
            group.windows.remove(&Some(run));
        }
    }
}

fn leave(groups: &mut BTreeMap<GroupKey, Group>, member: &Member) {
    if let Some(group) = groups.get_mut(&member.group) {
        group.threads -= member.threads;
    }
}
