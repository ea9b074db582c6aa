//! `league mark`: from a folder of hand-ins to marks, feedback and standings.

use super::output_folder::OutputFolder;
use super::summary::Summary;
use crate::args::bots::TRUST_HELP;
use crate::args::output::{TABLE_OR_JSON, format_among};
use crate::args::place::PlaceArgs;
use crate::context::Context;
use crate::executor;
use crate::failure::{Exit, Failure, Result};
use crate::output::Destination;
use crate::progress::ProgressDisplay;
use crate::signals::Signals;
use cake_experiment::runs::ProgressMeter;
use cake_game::Engine;
use cake_league::{League, LeagueError, MarkedEntry, Rules, Secret};
use cake_plan::players::{ALL_BOTS, GivenBot, PlayerError, PlayerResolver};
use cake_plan::text::units::counted;
use cake_proto::Language;
use cake_report::Format;
use cake_runner::bots::entry::Content;
use cake_runner::bots::refuse_exposed;
use cake_scheduler::Progress;
use cake_scheduler::supervisor::Supervisor;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coordinator league mark handins/ --output results/
  coordinator league mark handins/ --output results/ --rules rules.toml
  coordinator league mark mine/ --output check/ --secret published.secret")]
pub struct Args {
    /// A folder in which each file, folder or zip is one student's bot
    folder: PathBuf,
    /// Where to write marks.csv, standings.html and feedback/
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    /// A TOML file that sets cakes, baselines, tiers, limits and the rubric
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// The secret that the cakes are drawn from [default: DIR.secret, which is made if need be]
    #[arg(long, value_name = "FILE")]
    secret: Option<PathBuf>,
    /// How to print the summary
    #[arg(long, default_value = "table", value_parser = format_among(TABLE_OR_JSON))]
    format: Format,
    #[arg(long, help = TRUST_HELP)]
    trust_bots: bool,
    #[command(flatten)]
    place: PlaceArgs,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let rules = args.rules.as_deref().map(Rules::load).transpose()?;
    let folder = OutputFolder::new(&args.output, &args.folder, args.rules.as_deref())?;
    let bots = read_class(&args.folder)?;
    let place = args.place.place().check(Engine::Auto)?;
    let secret_file = args
        .secret
        .clone()
        .unwrap_or_else(|| folder.beside("secret"));
    let alias_file = folder.beside("aliases");
    let store_file = context.store.path()?;
    folder.refuse_within("the secret", &secret_file)?;
    folder.refuse_within("the store", &store_file)?;
    let private = [&args.folder, &args.output, &secret_file, &store_file];
    refuse_exposed(
        private.map(PathBuf::as_path),
        bots.iter().filter_map(language_of),
    )
    .map_err(Failure::bad_input)?;
    let secret = folder.secret(&secret_file, args.secret.is_some())?;
    folder.prepare(bots.iter().map(|bot| &*bot.name))?;
    let alias_secret = Secret::of_aliases(&alias_file)?;
    let league = League::new(rules.unwrap_or_default(), secret)
        .map_err(Failure::bad_input)?
        .trust_bots(args.trust_bots);
    let store = context.store.create()?;
    let metrics_addr = args.place.metrics_addr.as_deref();
    let executor = executor::start(place, metrics_addr, &context.store, |_| Vec::new())?;
    let signals = Signals::listen()?;
    let stop = signals.hold();
    store.set_stop_token(stop.clone());
    let supervisor = Supervisor::new(executor, stop);
    let playing = cake_league::Context::new(&store, &supervisor);
    let failure = |error| unfinished(error, &signals);

    let class = bots.iter().map(|bot| league.admit(bot).map_err(failure));
    let class = class.collect::<Result<Vec<_>>>()?;
    tracing::info!("marking {}", counted(class.len() as u64, "hand-in"));
    let assessed = league
        .assess_class(&class, playing, show_progress(context))
        .map_err(failure)?;
    let aliases = alias_secret.aliases(bots.iter().map(|bot| &*bot.name));
    let entries: Vec<MarkedEntry> = (bots.iter().zip(&assessed))
        .map(|(bot, both)| MarkedEntry::new(bot, &aliases[&bot.name], &both.marked))
        .collect();

    // The marks do not need the round robin, so they are written before it is played.
    folder.write_hash(league.secret())?;
    folder.write_feedback(entries.iter().zip(&assessed).map(|(marked, both)| {
        let page = league.feedback_page(marked.name, marked.alias, &both.practice);
        (marked.entry, page)
    }))?;
    folder.write_marks(&league.marks_csv(&entries))?;
    tracing::info!("wrote the marks and the feedback; playing the round robin");
    let standings = league
        .play_standings(&class, &entries, playing, show_progress(context))
        .map_err(failure)?;
    folder.write_standings(&league.standings_page(&standings))?;
    let summary = Summary::new(&league, &entries, &folder.path, &secret_file);
    Destination::Stdout.write(&summary.render(args.format))
}

/// Reads the hand-ins, in the order of their ids.
fn read_class(folder: &Path) -> Result<Vec<GivenBot>> {
    let read = |mut class: PlayerResolver| class.read_hand_ins(&[ALL_BOTS.to_owned()]);
    let shown = folder.display();
    let refusal = match PlayerResolver::with_hand_ins(folder).and_then(read) {
        Ok((_, bots)) => return Ok(bots),
        Err(_) if folder.is_file() => {
            format!("{shown} is not a folder; unpack the hand-ins into one, and name that")
        }
        Err(PlayerError::NoBots(_)) => format!("{shown} holds no hand-in"),
        Err(error @ PlayerError::BotsFileInFolder(_)) => format!("{error}; take it out"),
        Err(error) => return Err(error.into()),
    };
    Err(Failure::bad_input(refusal))
}

fn language_of(bot: &GivenBot) -> Option<Language> {
    match &bot.hand_in {
        Ok(Content::Bundle(bundle)) => Some(bundle.language()),
        _ => None,
    }
}

/// Returns a function that shows progress, until it is dropped.
fn show_progress(context: &Context) -> impl FnMut(&Progress) + use<> {
    let mut meter = ProgressMeter::new(0);
    let mut display = ProgressDisplay::new(context.may_draw);
    move |progress| display.show(&meter.update(progress))
}

fn unfinished(error: LeagueError, signals: &Signals) -> Failure {
    let exit = match error {
        LeagueError::Run(error) => return error.into(),
        LeagueError::Replay(error) => return error.into(),
        LeagueError::Stopped => signals.exit(),
        _ => Exit::Failed,
    };
    Failure::new(exit, format!("the marking is unfinished, as {error}"))
        .followed_by(". What was played is kept, and the same command goes on from there")
}
