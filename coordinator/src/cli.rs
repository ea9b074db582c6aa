//! The commands, the flags that all of them take, and the function that carries out each.

use crate::commands::{self, manage};
use crate::context::Context;
use crate::failure::Result;
use crate::output::Destination;
use cake_telemetry::logging::LogArgs;
use clap::CommandFactory;
use std::ffi::OsString;

/// Plays strategies of the cake game against each other, and compares their strength and cost.
#[derive(clap::Parser)]
#[command(
    name = "coordinator",
    version,
    max_term_width = 100,
    help_template = crate::help::template::<Command>(),
    after_help = "Examples:
  coordinator submit --grid paper        repeat the paper's experiment
  coordinator duel minimax greedy        find out which is stronger
  coordinator new-bot -l python          begin a player of your own
  coordinator report last -o run.html    write the last run as a web page
  coordinator serve --listen HOST:PORT   play runs for a lab, with web pages
  coordinator help submit                show a command's flags"
)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The store [default: cake-arena/runs.db in your data directory]
    #[arg(
        long,
        global = true,
        env = "CAKE_DB",
        overrides_with = "db",
        value_name = "FILE",
        display_order = 900
    )]
    db: Option<OsString>,
    /// Work on the runs of this service, with the token in CAKE_TOKEN, instead of a store
    #[arg(
        long,
        global = true,
        env = "CAKE_SERVER",
        hide_env_values = true,
        overrides_with = "server",
        value_name = "URL",
        display_order = 900
    )]
    server: Option<String>,
    /// Let tokens cross a network unencrypted, to or from an http:// service [env: CAKE_ALLOW_HTTP]
    #[arg(
        long,
        global = true,
        overrides_with = "allow_http",
        display_order = 900
    )]
    allow_http: bool,
    #[command(flatten)]
    log: LogArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Play a grid of games, and report on it
    Submit(Box<commands::submit::Args>),
    /// Play two strategies until it is clear which is stronger
    Duel(Box<commands::duel::Args>),
    /// Search for the cakes on which a strategy does worst
    Worst(Box<commands::worst::Args>),
    /// Find a strategy's best parameters, or those for a chosen score
    Tune(Box<commands::tune::Args>),
    /// Go on with an unfinished run
    Resume(commands::resume::Args),
    /// List the runs in the store
    Runs(manage::RunsArgs),
    /// Show a run's progress and its workers
    Status(manage::StatusArgs),
    /// Show a run's findings
    Report(commands::report::Args),
    /// Stop a run, keeping what it has recorded
    Cancel(manage::ChangeArgs),
    /// Remove a run from the store
    Delete(manage::ChangeArgs),
    /// Let every member of the service see a run
    Share(manage::ChangeArgs),
    /// Let only its owner and administrators see a run
    Unshare(manage::ChangeArgs),
    /// Write a run's games, one a row
    Export(commands::export::Args),
    /// Write runs with their cakes and bots, or the store, to one file
    Backup(commands::backup::Args),
    /// Play a run again, and say whether its results match
    Verify(commands::verify::Args),
    /// Show one game of a run, move by move
    Replay(commands::replay::Args),
    /// Play one cake, between strategies or against one yourself
    Play(commands::play::Args),
    /// Show what perfect play makes of a cake
    Solve(commands::solve::Args),
    /// List the built-in strategies
    Strategies(commands::strategies::Args),
    /// Play runs behind an API and web pages, or only serve metrics
    Serve(commands::serve::Args),
    /// Let people use a service, list them, or shut them out
    #[command(subcommand)]
    Token(commands::token::Command),
    /// Write a working bot to start from
    NewBot(commands::new_bot::Args),
    /// Try bots, and explain what is wrong with them
    CheckBot(Box<commands::check_bot::Args>),
    /// Mark a class of bots, or hand one in
    #[command(subcommand)]
    League(commands::league::Command),
    /// Print a script that completes commands and flags in your shell
    #[command(after_help = "Example:\n  source <(coordinator completions bash)")]
    Completions { shell: clap_complete::Shell },
}

impl Cli {
    pub fn start_logging(&self) {
        match &self.command {
            Command::Serve(args) if args.is_service() => self.log.start_with_times(),
            _ => self.log.start_terse(),
        }
    }

    pub fn logs_json(&self) -> bool {
        self.log.is_json()
    }

    pub fn carry_out(self) -> Result<()> {
        let may_draw = !self.logs_json();
        let context = &Context::new(self.db, self.server, self.allow_http, may_draw);
        match self.command {
            Command::Submit(args) => commands::submit::run(&args, context),
            Command::Duel(args) => commands::duel::run(&args, context),
            Command::Worst(args) => commands::worst::run(&args, context),
            Command::Tune(args) => commands::tune::run(&args, context),
            Command::Resume(args) => commands::resume::run(args, context),
            Command::Runs(args) => manage::runs(args, context),
            Command::Status(args) => manage::status(args, context),
            Command::Report(args) => commands::report::run(args, context),
            Command::Cancel(args) => manage::cancel(args, context),
            Command::Delete(args) => manage::delete(args, context),
            Command::Share(args) => manage::share(args, true, context),
            Command::Unshare(args) => manage::share(args, false, context),
            Command::Export(args) => commands::export::run(args, context),
            Command::Backup(args) => commands::backup::run(args, context),
            Command::Verify(args) => commands::verify::run(args, context),
            Command::Replay(args) => commands::replay::run(args, context),
            Command::Play(args) => commands::play::run(args),
            Command::Solve(args) => commands::solve::run(args),
            Command::Strategies(args) => commands::strategies::run(args),
            Command::Serve(args) => commands::serve::run(args, context),
            Command::Token(command) => commands::token::run(command, context),
            Command::NewBot(args) => commands::new_bot::run(args),
            Command::CheckBot(args) => commands::check_bot::run(*args),
            Command::League(command) => commands::league::run(command, context),
            Command::Completions { shell } => print_completions(shell),
        }
    }
}

fn print_completions(shell: clap_complete::Shell) -> Result<()> {
    // clap panics if a write fails, so the script is made in memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "coordinator", &mut script);
    Destination::Stdout.write(&String::from_utf8_lossy(&script))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_flags_of_all_commands_are_consistent() {
        <super::Cli as clap::CommandFactory>::command().debug_assert();
    }

    #[test]
    fn the_help_lists_each_command_once_on_a_short_line() {
        let mut cli = <super::Cli as clap::CommandFactory>::command();
        let names = Vec::from_iter(
            cli.get_subcommands()
                .map(|one| format!("  {} ", one.get_name())),
        );
        let help = cli.render_help().to_string();
        for name in names {
            let lines = Vec::from_iter(help.lines().filter(|line| line.starts_with(&name)));
            assert!(
                matches!(lines[..], [line] if line.len() <= 80),
                "{name}{lines:?}"
            );
        }
    }
}
