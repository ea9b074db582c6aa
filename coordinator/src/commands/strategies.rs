//! `strategies`: the names that `--strategies` takes.

use crate::args::bots::BotArgs;
use crate::args::output::OutputArgs;
use crate::failure::Result;
use cake_experiment::report::document::{Section, Topic};
use cake_experiment::report::escape::{csv_text, json_line};
use cake_experiment::report::table::Table;
use cake_experiment::report::{Format, SCHEMA};
use cake_game::{Family, registry};
use serde::Serialize;
use serde_json::json;
use std::io::{self, Write};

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
struct Entry<'a> {
    name: &'a str,
    syntax: &'a str,
    example: &'a str,
    description: &'a str,
    bot: bool,
    /// Whether the vector engine plays `example`.
    vector: bool,
}

impl<'a> Entry<'a> {
    fn built_in(family: &'a Family) -> Self {
        let Family {
            name,
            syntax,
            example,
            description,
            has_vector_form: vector,
            ..
        } = *family;
        Entry {
            name,
            syntax,
            example,
            description,
            bot: false,
            vector,
        }
    }

    fn bot(name: &'a str) -> Self {
        Entry {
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
    let destination = args.output.destination()?;
    let bots = args.bots.resolver()?.bot_names();
    let entries: Vec<Entry> = registry()
        .iter()
        .map(Entry::built_in)
        .chain(bots.iter().map(|name| Entry::bot(name)))
        .collect();
    destination.stream(|out| {
        let written = match args.output.format() {
            Format::Json => out
                .write_all(json_line(&json!({"schema": SCHEMA, "strategies": entries})).as_bytes()),
            Format::Csv => write_csv(&entries, out),
            format => format.write_section(describe(&entries), true, out),
        };
        written.map_err(|error| destination.failure(error))
    })
}

fn write_csv(entries: &[Entry], mut out: impl Write) -> io::Result<()> {
    writeln!(out, "name,syntax,example,description,bot,vector")?;
    entries.iter().try_for_each(|entry| {
        let texts = [entry.name, entry.syntax, entry.example, entry.description].map(csv_text);
        writeln!(out, "{},{},{}", texts.join(","), entry.bot, entry.vector)
    })
}

fn describe(entries: &[Entry]) -> Section {
    let mut table = Table::new().text("name").text("plays").text("vector");
    for entry in entries {
        table.row([
            entry.syntax,
            entry.description,
            if entry.vector { "yes" } else { "" },
        ]);
    }
    let examples: Vec<&str> = entries
        .iter()
        .filter(|entry| entry.example != entry.name)
        .map(|entry| entry.example)
        .collect();
    let mut section = Section::new(Topic::Run, "Strategies");
    section.table(table);
    section.text(format!(
        "Fill in the capitals, as in {}. A pair in which both have a vector form plays fastest.",
        examples.join(", ")
    ));
    section
}
