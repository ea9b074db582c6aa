//! Checks an upload, with the toolchain that will play its games.

use super::entrant::{CheckOutcome, Verdict};
use crate::assessment::{Assessment, Status};
use crate::cake_sets::Stage;
use crate::error::Result;
use crate::league::League;
use crate::marking::{Games, Obstacle, lineup};
use crate::runs::{Context, Meter};
use crate::submission::{Refusal, Submission};
use crate::toolchains;
use cake_game::Referee;
use cake_plan::check::{self, Problem, Situation, Trials};
use cake_plan::players::NamedBot;
use cake_proto::Player;
use cake_scheduler::Progress;

pub const CHECKED_CAKES: u64 = 2;
/// The findings of an upload that cannot be read, or does not start, begin with these words.
pub const UNREADABLE: &str = "no bot can be read from it: ";
pub const BROKEN: &str = "start: your bot cannot start: ";
const BOT_NAME: &str = "your bot";

impl Verdict {
    fn of(submission: &Submission, passed: bool, findings: String) -> Self {
        Verdict {
            passed,
            findings,
            submission: submission.id().to_owned(),
            main: submission.main.clone(),
            toolchain: None,
        }
    }
}

impl League {
    /// Gives the verdict of `check-bot` on the first practice cakes, under the rules' limits. On a
    /// cluster, this machine fails a bot only if it has the workers' toolchain.
    pub(super) fn check(
        &self,
        submission: &Submission,
        context: Context,
        on_progress: impl FnMut(&Progress),
    ) -> Result<CheckOutcome> {
        let player = match self.player(submission, Stage::Practice) {
            Ok(player) => player,
            Err(Refusal { status, cause }) => {
                let is_broken = status == Status::Broken;
                let findings = format!("{}{cause}\n", if is_broken { BROKEN } else { UNREADABLE });
                let verdict = Verdict::of(submission, false, findings);
                return Ok(CheckOutcome::Verdict(verdict));
            }
        };
        let offered = self.offered_toolchain(submission, context);
        let here = submission.content().ok().and_then(toolchains::here);
        let has_workers = context.supervisor.executor().is_on_broker();
        if !has_workers || offered.is_none() || offered == here {
            let is_alike = offered == here;
            let outcome = self.check_here(submission, &player, here);
            self.stop_processes(submission);
            // The signal that stops the service may be what ended the bot.
            context.check_stop()?;
            let is_sure = matches!(&outcome, CheckOutcome::Verdict(it) if it.passed || is_alike);
            if is_sure || !has_workers {
                return Ok(outcome);
            }
        }
        self.check_on_workers(submission, &player, context, on_progress)
    }

    fn check_here(
        &self,
        submission: &Submission,
        player: &Player,
        toolchain: Option<String>,
    ) -> CheckOutcome {
        let set = &self.cake_sets(Stage::Practice).baselines;
        let plan = lineup(set, submission, player).plan();
        let trials = Trials::of_plan(&plan, Some(CHECKED_CAKES));
        let bot = NamedBot {
            name: BOT_NAME.to_owned(),
            display_name: None,
            bot: Ok(player.clone()),
        };
        match check::verdict_on(&bot, &self.players.registry(), &trials) {
            Ok(found) => CheckOutcome::Verdict(Verdict {
                toolchain,
                ..Verdict::of(submission, found.ok, found.findings())
            }),
            Err(cause) => CheckOutcome::Delay(cause.to_string()),
        }
    }

    fn check_on_workers(
        &self,
        submission: &Submission,
        player: &Player,
        context: Context,
        on_progress: impl FnMut(&Progress),
    ) -> Result<CheckOutcome> {
        let practice = &self.cake_sets(Stage::Practice).baselines;
        let set = practice.for_check(CHECKED_CAKES);
        let meter = &mut Meter {
            done: 0,
            planned: set.games_of_an_entry(),
            on_progress,
        };
        let findings = match self.games(&set, submission, player, context, meter) {
            Ok(games) => findings_of(&games),
            Err(Obstacle::Refused(Refusal { status, cause })) => {
                context.check_stop()?;
                if status == Status::Unmarked {
                    return Ok(CheckOutcome::Delay(cause));
                }
                format!("{BROKEN}{cause}\n")
            }
            Err(Obstacle::Error(error)) => return Err(error),
        };
        Ok(CheckOutcome::Verdict(Verdict {
            toolchain: self.offered_toolchain(submission, context),
            ..Verdict::of(submission, findings.is_empty(), findings)
        }))
    }

    /// Whether the verdict is on these very files, with the toolchain that would play them now.
    pub(super) fn is_current(
        &self,
        verdict: &Verdict,
        submission: &Submission,
        context: Context,
    ) -> bool {
        let offered = self.offered_toolchain(submission, context);
        verdict.submission == submission.id() && (offered.is_none() || offered == verdict.toolchain)
    }

    /// An upload that has passed its check loses no points because the toolchain has changed since.
    /// If it has faults, and fails its check with today's toolchain too, it gets no mark.
    pub(super) fn allow_for_toolchain(
        &self,
        assessment: Assessment,
        verdict: &Verdict,
        submission: &Submission,
        context: Context,
    ) -> Result<Assessment> {
        let has_faults = assessment.mark().is_some() && assessment.cause.is_some();
        if !has_faults || !verdict.passed || self.is_current(verdict, submission, context) {
            return Ok(assessment);
        }
        let cause = match self.check(submission, context, |_| ())? {
            CheckOutcome::Verdict(again) if again.passed => return Ok(assessment),
            CheckOutcome::Verdict(again) => format!(
                "it passed its check with {}, and fails it with {}: {}",
                verdict.toolchain.as_deref().unwrap_or("an earlier release"),
                again.toolchain.as_deref().unwrap_or("this one"),
                again.findings
            ),
            CheckOutcome::Delay(cause) => cause,
        };
        Ok(submission.refused(assessment.stage, Refusal::unmarked(cause)))
    }

    pub(super) fn offered_toolchain(
        &self,
        submission: &Submission,
        context: Context,
    ) -> Option<String> {
        let player = self.player(submission, Stage::Practice).ok()?;
        let executor = context.supervisor.executor();
        toolchains::offered(executor, &player, submission.content().ok()?)
    }
}

/// Tells the first forfeit of these games as `check-bot` would. It is empty if there is none.
fn findings_of(games: &Games) -> String {
    let first = games.forfeited().find_map(|game| {
        let details = game.details.as_ref()?;
        let referee = Referee::after(game.cake, games.set.rules, &game.moves);
        Some(Problem {
            reason: game.forfeit?.name(),
            detail: details.detail.clone(),
            stderr_tail: details.stderr_tail.clone(),
            position: Some(Situation::of(&referee.position())),
        })
    });
    let verdict = check::Verdict {
        bot: BOT_NAME.to_owned(),
        display_name: None,
        bot_hash: None,
        main: None,
        ok: first.is_none(),
        games: games.all.len(),
        problems: Vec::from_iter(first),
        warnings: Vec::new(),
    };
    verdict.findings()
}
