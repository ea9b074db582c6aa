//! `strategies`: the names that `--strategies` takes.

use crate::args::bots::BotArgs;
use crate::args::output::OutputArgs;
use crate::failure::Result;
use cake_game::{Family, registry};
use cake_plan::text::escape::json_line;
use cake_report::document::{Section, Table};
use cake_report::{Format, SCHEMA, csv};
use serde::Serialize;
use serde_json::json;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coordinator strategies
  coordinator strategies --bots bots.toml --format json")]
pub struct Args {
    #[command(flatten)]
    bots: BotArgs,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Serialize)]
struct Strategy<'a> {
    name: &'a str,
    syntax: &'a str,
    example: &'a str,
    description: &'a str,
    bot: bool,
    /// Whether the vector engine plays `example`.
    vector: bool,
}

impl<'a> Strategy<'a> {
    fn built_in(family: &'a Family) -> Self {
        let Family {
            name,
            syntax,
            example,
            description,
            has_vector_form: vector,
            ..
        } = *family;
        Strategy {
            name,
            syntax,
            example,
            description,
            bot: false,
            vector,
        }
    }

    fn bot(name: &'a str) -> Self {
        Strategy {
            name,
            syntax: name,
            example: name,
            description: "one of your bots",
            bot: true,
            vector: false,
        }
    }
}

pub fn run(args: Args) -> Result<()> {
    let (destination, format) = args.output.checked()?;
    let bots = args.bots.resolver()?.bot_names();
    let built_ins = registry().iter().map(Strategy::built_in);
    let strategies: Vec<Strategy> = built_ins
        .chain(bots.iter().map(|name| Strategy::bot(name)))
        .collect();
    match format {
        Format::Json => destination.write(&json_line(
            &json!({"schema": SCHEMA, "strategies": strategies}),
        )),
        Format::Csv => destination.write(&csv::table(&strategies)),
        _ => destination.write(&format.section(describe(&strategies))),
    }
}

fn describe(strategies: &[Strategy]) -> Section {
    let mut table = Table::new().text("name").text("plays").text("vector");
    for strategy in strategies {
        table.row([
            strategy.syntax,
            strategy.description,
            if strategy.vector { "yes" } else { "" },
        ]);
    }
    let examples: Vec<&str> = strategies
        .iter()
        .filter(|strategy| strategy.example != strategy.name)
        .map(|strategy| strategy.example)
        .collect();
    let mut section = Section::new("Strategies");
    section.table(table);
    section.text(format!(
        "Fill in the capitals, as in {}. A pair in which both have a vector form plays fastest.",
        examples.join(", ")
    ));
    section
}
