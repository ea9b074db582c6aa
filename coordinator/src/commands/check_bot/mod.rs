//! `check-bot`: tries bots on small and odd cakes or on a grid's or a league's, and says what is wrong with them.

mod cakes;
mod text;

use crate::args::bots::BotArgs;
use crate::args::output::{TABLE_OR_JSON, format_among};
use crate::failure::{Failure, Result};
use crate::output::Destination;
use cake_league::Rules;
use cake_plan::check::{self, Verdict};
use cake_plan::players::ALL_BOTS;
use cake_plan::text::escape::{json_line, printable};
use cake_report::{Format, SCHEMA};
use serde::Serialize;
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(
    mut_arg("skip_broken", |flag| flag.hide(true)),
    after_help = "Examples:
  coordinator check-bot mine.py
  coordinator check-bot mine.py --rules rules.toml
  coordinator check-bot mine --bots bots.toml
  coordinator check-bot --bots handins/ --grid final.toml"
)]
pub struct Args {
    /// Each a file, folder or zip, a bot of --bots, or @bots for all of those [default: @bots]
    #[arg(value_name = "BOT")]
    names: Vec<String>,
    #[arg(long, default_value = "table", value_parser = format_among(TABLE_OR_JSON))]
    format: Format,
    /// A league's rules: use its game, its kind of cakes and its limits
    #[arg(long = "rules", value_name = "FILE")]
    league: Option<PathBuf>,
    #[command(flatten)]
    bots: BotArgs,
    #[command(flatten, next_help_heading = "Other cakes than the small and odd ones")]
    cakes: cakes::Args,
    #[command(flatten, next_help_heading = "Other rules than the standard ones")]
    rules: cakes::RuleLists,
}

/// The JSON that is printed for a single bot.
#[derive(Serialize)]
struct VersionedVerdict<'a> {
    schema: u32,
    #[serde(flatten)]
    verdict: &'a Verdict,
}

pub fn run(args: Args) -> Result<()> {
    let mut resolver = args.bots.resolver()?;
    let mut names = args.names;
    if names.is_empty() {
        if args.bots.path().is_none() {
            return Err(Failure::bad_input(
                "name a bot, as in `coordinator check-bot mine.py`, or give --bots",
            ));
        }
        names.push(ALL_BOTS.to_owned());
    }
    // The names decide the form of the result, so that a script gets one form whatever a folder holds.
    let is_one = matches!(&names[..], [name] if name.trim() != ALL_BOTS);
    let league = args.league.as_deref().map(Rules::load).transpose()?;
    let (trials, cakes) = match &league {
        Some(league) => args.cakes.trials_of_league(args.rules, league)?,
        None => args.cakes.trials(args.rules)?,
    };
    let mut bots = resolver.find_bots(&names)?;
    if let Some(league) = &league {
        bots.iter_mut()
            .flat_map(|named| &mut named.bot)
            .for_each(|bot| league.limit(bot));
    }
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let mut done = 0;
    let verdicts = check::examine(&bots, &resolver.registry(), &trials, threads, |verdict| {
        done += 1;
        if !is_one {
            let name = printable(&verdict.bot);
            let result = text::result(verdict);
            tracing::info!("checked {done} of {}: {name}, {result}", bots.len());
        }
    });
    match &verdicts[..] {
        [verdict] if is_one => print_one(verdict, cakes, args.format),
        all => print_several(all, args.format),
    }
}

fn print_one(verdict: &Verdict, cakes: &str, format: Format) -> Result<()> {
    Destination::Stdout.write(&match format {
        Format::Json => json_line(&VersionedVerdict {
            schema: SCHEMA,
            verdict,
        }),
        _ => text::of_one(verdict, cakes),
    })?;
    let ending = match verdict {
        Verdict { ok: true, .. } => return Ok(()),
        _ if verdict.is_unchecked() => "could not be checked",
        _ => "did not pass",
    };
    Err(Failure::failed(format!("bot `{}` {ending}", verdict.bot)))
}

fn print_several(all: &[Verdict], format: Format) -> Result<()> {
    let ok = all.iter().all(|verdict| verdict.ok);
    Destination::Stdout.write(&match format {
        Format::Json => json_line(&json!({"schema": SCHEMA, "ok": ok, "bots": all})),
        _ => text::of_several(all),
    })?;
    if ok {
        return Ok(());
    }
    let unchecked = all.iter().filter(|verdict| verdict.is_unchecked()).count();
    let failed = all.iter().filter(|verdict| !verdict.ok).count() - unchecked;
    let endings = [
        (failed, "did not pass"),
        (unchecked, "could not be checked"),
    ];
    let parts: Vec<String> = (endings.into_iter().filter(|&(count, _)| count > 0))
        .map(|(count, ending)| format!("{count} of {} bots {ending}", all.len()))
        .collect();
    Err(Failure::failed(parts.join(", and ")))
}
