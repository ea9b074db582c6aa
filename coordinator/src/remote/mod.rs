//! The commands that are about runs, carried out by a service. They print what they would here.

mod client;
mod following;
mod league;
mod submitting;

use crate::api::{Charts, LONGEST_PAGE, RunPage, TokenRequest};
use crate::args::output::name_of;
use crate::cli::Command;
use crate::commands::league::Command as LeagueCommand;
use crate::commands::manage::{self, Change};
use crate::commands::search::Search;
use crate::commands::token::{self, NewToken, Revoked, TokenList};
use crate::commands::{Context, export, replay, report};
use crate::failure::{Failure, Result};
use crate::output::Destination;
use cake_experiment::record::Status;
use cake_experiment::report::{Format, Summary};
use client::{Client, Request};
use std::io::{self, Read, Write};
use submitting::Kind;

pub fn run(command: Command, url: &str, context: &Context) -> Result<()> {
    if context.store.is_given_by_flag() {
        return Err(not_with_a_server("db"));
    }
    let client = &Client::new(url)?;
    match command {
        Command::Submit(args) => submitting::submit(client, &args, Kind::Grid, context),
        Command::Duel(args) => {
            submitting::submit(client, &args.submit, Kind::Duel(args.duel), context)
        }
        Command::Worst(args) => {
            let (search, args) = args.into_parts();
            submitting::submit(client, &args, Kind::Search(search), context)
        }
        Command::Tune(args) => submitting::submit(
            client,
            &args.submit,
            Kind::Search(Search::Tune(args.tune)),
            context,
        ),
        Command::Resume(args) => following::resume(client, &args, context),
        Command::Runs(args) => runs(client, args.format),
        Command::Status(args) => {
            let request = Request::get(&["runs", &args.run.run]).format(args.list.format);
            Destination::stdout().write(&client.text(&request)?)
        }
        Command::Report(args) => show_report(client, args, context),
        Command::Cancel(args) => change(
            client,
            Request::post(&["runs", &args.run.run, "cancel"]),
            &args,
        ),
        // By its id, as `last` would be another run if the request were sent again.
        Command::Delete(args) => change(
            client,
            Request::delete(&["runs", &find(client, &args.run.run)?.run]),
            &args,
        ),
        Command::Export(args) => export_games(client, &args),
        Command::Replay(args) => show_game(client, &args),
        Command::League(LeagueCommand::Upload(args)) => league::upload(client, &args),
        Command::Token(command) => tokens(client, command),
        _ => Err(Failure::at_flag("server", "this command uses no service")),
    }
}

fn not_with_a_server(flag: &str) -> Failure {
    Failure::at_flag(
        flag,
        "it is not for a service, which --server or CAKE_SERVER names; --server '' works here instead",
    )
}

fn find(client: &Client, name: &str) -> Result<Summary> {
    client.json(&Request::get(&["runs", name]))
}

fn runs(client: &Client, format: Format) -> Result<()> {
    let (mut runs, mut after) = (Vec::new(), None);
    loop {
        let request = Request::get(&["runs"]).query("limit", Some(LONGEST_PAGE));
        let page: RunPage = client.json(&request.query("after", after))?;
        runs.extend(page.list.into_summaries());
        after = page.next;
        if after.is_none() {
            return Destination::stdout().write(&cake_experiment::report::runs(&runs, format));
        }
    }
}

fn change(client: &Client, request: Request, args: &manage::ChangeArgs) -> Result<()> {
    client.json::<Change>(&request)?.print(args.format)
}

fn write_report(client: &Client, run: &str, output: &report::ReportOutput) -> Result<()> {
    output.write_with(|format| {
        Ok(client.text(&Request::get(&["runs", run, "report"]).format(format))?)
    })
}

fn show_report(client: &Client, args: report::Args, context: &Context) -> Result<()> {
    let (args, output) = args.checked_output(context)?;
    if let Some(folder) = &args.figures {
        let Charts { charts, .. } =
            client.json(&Request::get(&["runs", &args.run.run, "figures"]))?;
        report::write_figures(
            folder,
            charts.iter().map(|chart| (&*chart.name, &*chart.svg)),
        )?;
    }
    write_report(client, &args.run.run, &output)
}

fn show_game(client: &Client, args: &replay::Args) -> Result<()> {
    let (destination, cell) = (args.output.destination()?, &args.cell);
    let request = Request::get(&["runs", &args.run.run, "replay"])
        .query("first", Some(&cell.first))
        .query("second", Some(&cell.second))
        .query("game", Some(args.game))
        .query("slices", cell.slices)
        .query("values", cell.values)
        .query("shape", cell.shape)
        .format(args.output.format());
    destination.write(&client.text(&request)?)
}

fn export_games(client: &Client, args: &export::Args) -> Result<()> {
    let (destination, format) = args.checked()?;
    let run = find(client, &args.run.run)?;
    export::warn_unless_complete(&run.run, run.status);
    let request =
        Request::get(&["runs", &run.run, "export"]).query("format", Some(name_of(format)));
    destination.stream(|out: &mut dyn Write| {
        let (mut written, mut chunk) = (0, vec![0; 1 << 16]);
        loop {
            let (mut body, before) = (client.send(&request)?, written);
            // A complete run gives the same bytes each time, so a broken export can go on.
            let mut read = io::copy(&mut body.by_ref().take(written), &mut io::sink())
                .and_then(|_| body.read(&mut chunk));
            while let Ok(count @ 1..) = read {
                (out.write_all(&chunk[..count])).map_err(|error| destination.failure(error))?;
                written += count as u64;
                read = body.read(&mut chunk);
            }
            match read {
                Ok(_) => return Ok(()),
                Err(_) if run.status == Status::Complete && written > before => {}
                Err(cause) => {
                    return Err(Failure::unavailable(format!(
                        "the export broke off: {cause}"
                    )));
                }
            }
        }
    })
}

fn tokens(client: &Client, command: token::Command) -> Result<()> {
    match command {
        token::Command::Add(args) => {
            let (role, name) = (args.role(), args.person.name);
            let request = Request::post(&["tokens"]).json(&TokenRequest { name, role });
            client.json::<NewToken>(&request)?.print(args.person.format)
        }
        token::Command::List(args) => client
            .json::<TokenList>(&Request::get(&["tokens"]))?
            .print(args.format),
        token::Command::Revoke(args) => client
            .json::<Revoked>(&Request::delete(&["tokens", &args.name]))?
            .print(args.format),
    }
}
