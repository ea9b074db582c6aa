//! Turns a request of any kind into a plan, with what it inherits from an earlier run.

use super::{DuelOptions, Result, RunKind, RunRequest};
use crate::grid::{Grid, GridError};
use crate::plan::Plan;
use crate::players::PlayerResolver;
use crate::text::escape::printable;
use cake_proto::Player;
use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

/// The run that a request's `like` names.
#[derive(Clone, Copy, Debug)]
pub struct EarlierPlan<'a> {
    pub id: &'a str,
    /// The run's whole plan, with its cakes and its bots' files.
    pub plan: &'a Plan,
}

/// A request that can be played.
#[derive(Clone, Debug)]
pub struct Resolved {
    pub plan: Plan,
    /// The inherited bots that are no longer what they were in the earlier run.
    pub changed_bots: Vec<ChangedBot>,
}

/// A bot that has changed since an earlier run. It is displayed as a warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChangedBot {
    pub name: String,
    /// The id of the earlier run.
    pub run: String,
}

impl fmt::Display for ChangedBot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ChangedBot { name, run } = self;
        write!(
            formatter,
            "bot `{name}` has changed since run {run}, so its games may differ"
        )
    }
}

impl RunRequest {
    /// Checks every limit, finds the players, and starts each bot once. It does not check that this
    /// CPU has the engine.
    ///
    /// The caller finds the `earlier` run that `like` names, and reads a
    /// [file of cakes](Grid::unread_cakes) that the grid names. Only `resolver` opens files.
    pub fn resolve(
        &self,
        earlier: Option<EarlierPlan>,
        resolver: &mut PlayerResolver,
    ) -> Result<Resolved> {
        self.check()?;
        self.check_earlier(earlier)?;
        if let Some(earlier) = earlier {
            self.refuse_lost_players(earlier, resolver)?;
        }
        let usually_skips_broken = resolver.skips_broken;
        resolver.skips_broken |= self.skip_broken;
        let plan = self.plan(earlier.map(|run| run.plan), resolver);
        resolver.skips_broken = usually_skips_broken;
        let plan = plan?;
        let changed_bots = match earlier {
            Some(earlier) if !self.names_players() => changed_bots(earlier, &plan),
            _ => Vec::new(),
        };
        Ok(Resolved { plan, changed_bots })
    }

    /// Whether the run would play cakes, bundles or modules that `earlier` stored. A service lets
    /// only their owner do that, and must know before any bot is built.
    pub fn takes_content_from(&self, earlier: &Plan) -> Result<bool> {
        Ok(self.grid_after(earlier)?.needs_earlier_run())
    }

    /// Whether the resolver should be opened on the earlier run's bots file or folder of hand-ins.
    /// Stored bundles and modules play without their files, so these may be gone.
    pub fn needs_earlier_bots(&self, earlier: &Plan, bots_file: &Path) -> bool {
        if self.names_players() {
            return bots_file.exists();
        }
        // The path is not needed to play, but the new run keeps it in mind for a later `like`.
        let has_a_player = |bots: PlayerResolver| {
            let names = bots.bot_names();
            earlier.players.iter().any(|it| names.contains(&it.name))
        };
        earlier.needs_bots_file() || PlayerResolver::with_bots(bots_file).is_ok_and(has_a_player)
    }

    fn check_earlier(&self, earlier: Option<EarlierPlan>) -> Result<()> {
        match earlier {
            None if self.like.is_some() => Err(GridError::conflict(
                "like",
                "the run that `like` names has not been looked up",
            )),
            Some(EarlierPlan { id, plan }) if plan.is_search() => {
                let command = plan.command_name();
                let message =
                    format!("run {id} is one of `{command}`, which has no grid to start from");
                Err(GridError::value("like", message))
            }
            _ => Ok(()),
        }
    }

    /// No store holds a function or an unconfined command. The name of one that is inherited must
    /// not be taken for a file or another bot that happens to have it.
    fn refuse_lost_players(&self, earlier: EarlierPlan, resolver: &PlayerResolver) -> Result<()> {
        let keeps_seat = |seat: &usize| match &self.kind {
            RunKind::Grid => self.grid.seats()[*seat].is_empty(),
            _ => !self.names_players(),
        };
        let EarlierPlan { id, plan } = earlier;
        let seats = Vec::from_iter((0..2).filter(keeps_seat));
        let inherited = |pair: &[usize; 2]| Vec::from_iter(seats.iter().map(|&seat| pair[seat]));
        let declared = resolver.registry().names();
        for place in BTreeSet::from_iter(plan.pairs.iter().flat_map(inherited)) {
            let player = &plan.players[place];
            let lack = if player.is_function() && !resolver.has_function(&player.name) {
                "a function, which no store holds; name the players, with that function among them"
            } else if player.is_command() && !declared.contains(&player.name) {
                "a command that no store holds; give the bots file that declares it"
            } else {
                continue;
            };
            let message = format!("`{}` of run {id} is {lack}", printable(&player.name));
            return Err(GridError::value("like", message));
        }
        Ok(())
    }

    fn plan(&self, earlier: Option<&Plan>, resolver: &mut PlayerResolver) -> Result<Plan> {
        let grid = match earlier {
            Some(earlier) => &self.grid_after(earlier)?,
            None => &self.grid,
        };
        match &self.kind {
            RunKind::Grid => grid.resolve(resolver),
            RunKind::Duel(options) => {
                let [a, b] = duel_names(options, earlier)?;
                let test = options.test(earlier.and_then(Plan::duel).copied());
                grid.resolve_duel([&a, &b], test, resolver)
            }
            RunKind::Worst(options) => grid.resolve_worst(options, resolver),
            RunKind::Tuning(options) => grid.resolve_tuning(options, resolver),
        }
    }

    /// The request's grid, laid over that of the earlier run.
    fn grid_after(&self, earlier: &Plan) -> Result<Grid> {
        let mut base = Grid::like(earlier);
        // A stored bot that a duel names again is read again.
        if let RunKind::Duel(options) = &self.kind
            && let Some(names) = options.names()
        {
            base = Grid::default().strategies(names).over(base)?;
        }
        self.grid.clone().over(base)
    }
}

fn duel_names(options: &DuelOptions, earlier: Option<&Plan>) -> Result<[String; 2]> {
    match (&options.a, &options.b, earlier) {
        (Some(a), Some(b), _) => Ok([a.clone(), b.clone()]),
        (None, None, Some(earlier)) => match earlier.duel().and(earlier.cells().next()) {
            Some(cell) => Ok(cell.players.map(Player::to_string)),
            None => Err(GridError::conflict(
                "like",
                "that run is not a duel; name the two strategies",
            )),
        },
        _ => Err(GridError::conflict(
            "duel",
            "name its two strategies, `a` and `b`",
        )),
    }
}

fn changed_bots(earlier: EarlierPlan, plan: &Plan) -> Vec<ChangedBot> {
    let has_changed = |bot: &&Player| {
        let mut old_players = earlier.plan.players.iter();
        old_players.any(|old| {
            old.name == bot.name && old.params == bot.params && old.without_toolchain() != **bot
        })
    };
    plan.players
        .iter()
        .filter(|player| player.is_bot())
        .filter(has_changed)
        .map(|bot| ChangedBot {
            name: bot.to_string(),
            run: earlier.id.to_owned(),
        })
        .collect()
}
