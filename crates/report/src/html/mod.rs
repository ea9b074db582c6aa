//! The report as one page that needs no network, and its charts as files.

mod charts;
pub mod embedding;
mod figures;
mod files;
mod introduction;
mod search;
mod stepper;
mod tables;

pub use files::{ChartFile, chart_files, search_chart_files};

use super::analysis::{Analysis, SettingResult};
use super::document::{Block, Section, Topic, printable_lines};
use super::search::SearchReport;
use super::sections::{self, conclusion, resources};
use crate::games::Moves;
use cake_plan::text::escape::printable;
use cake_plan::text::units::counted;
use cake_store::record::{RunRecord, RunSummary, Status};
use figures::Figure;
use maud::{DOCTYPE, Markup, PreEscaped, Render, html};

const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

/// More than this many charts of margins, commands, or entries of a table start folded away.
const MOST_OPEN_CHARTS: usize = 8;
const MOST_OPEN_COMMANDS: usize = 8;
const MOST_OPEN_ENTRIES: usize = 90;
/// Without a chart to stand in for it, a table is shown up to this size.
const MOST_OPEN_ENTRIES_ALONE: usize = 400;

/// A titled part of the page.
pub(super) struct Card {
    title: String,
    body: Markup,
}

impl Card {
    fn new(title: impl Into<String>, body: Markup) -> Self {
        Card {
            title: title.into(),
            body,
        }
    }

    fn findings(sentences: &[String]) -> Self {
        Card::new(
            "Findings",
            html! { @for sentence in sentences { p { (printable(sentence)) } } },
        )
    }

    fn anchor(&self) -> String {
        self.title.to_lowercase().replace(' ', "-")
    }
}

impl Render for Card {
    fn render(&self) -> Markup {
        html! { section id=(self.anchor()) { h2 { (self.title) } (self.body) } "\n" }
    }
}

pub fn page(analysis: &Analysis, moves: Moves) -> String {
    let (run, cards) = (&analysis.run.summary, cards(analysis, Some(moves)));
    frame(run, &title(analysis), &opening(analysis), &cards)
}

pub fn search_page(report: &SearchReport, run: &RunRecord) -> String {
    let (title, cards) = (search::title(report), search::cards(report, run, true));
    frame(&run.summary, &title, &[search::findings(report)], &cards)
}

fn frame(run: &RunSummary, title: &str, opening: &[Card], cards: &[Card]) -> String {
    let title = heading(run, title);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(embedding::style())) }
            }
            body {
                header {
                    h1 { (title) }
                    p.byline {
                        (printable(&run.owner)) " · " (printable(run.created.get(..10).unwrap_or(&run.created)))
                        " · Cake Arena run " (printable(&run.id))
                    }
                    @if run.status != Status::Complete { div.notice { (state(run)) } }
                }
                main {
                    @for card in opening { (card) }
                    nav aria-label="Sections" {
                        @for card in cards { a href={ "#" (card.anchor()) } { (card.title) } }
                        button #theme type="button" hidden { "Light or dark" }
                    }
                    @for card in cards { (card) }
                }
                script { (PreEscaped(embedding::SCRIPT)) (PreEscaped(include_str!("page.js"))) }
            }
        }
    };
    page.into_string() + "\n"
}

/// The run's label, or else `title`.
fn heading(run: &RunSummary, title: &str) -> String {
    let label = run
        .label
        .as_deref()
        .filter(|label| !label.trim().is_empty());
    printable(label.unwrap_or(title))
}

fn title(analysis: &Analysis) -> String {
    let names = analysis.players().map(|player| analysis.name(player));
    match (&analysis.duel, &names.collect::<Vec<_>>()[..]) {
        (Some(duel), _) => format!("A duel in the cake game: {}", duel.names.join(" against ")),
        (_, [only]) => format!("The cake game: {only} against itself"),
        (_, names) => format!("The cake game: {} strategies compared", names.len()),
    }
}

fn state(run: &RunSummary) -> Markup {
    let mut state = Section::new(Topic::Run, "");
    resources::state(&mut state, run);
    blocks(&state.blocks, false)
}

fn opening(analysis: &Analysis) -> [Card; 3] {
    [
        Card::new("The game", introduction::game(analysis)),
        Card::new("The strategies", introduction::strategies(analysis)),
        Card::findings(&conclusion::sentences(analysis)),
    ]
}

/// All that follows the opening. Without `moves`, no games are shown.
fn cards(analysis: &Analysis, moves: Option<Moves>) -> Vec<Card> {
    let only = analysis.settings.first().filter(|_| !analysis.is_sweep());
    let detailed = figures::detailed_settings(analysis);
    let mut cards = illustrated(analysis, only, sections::findings(analysis));
    if analysis.is_sweep() && !detailed.is_empty() {
        cards.push(Card::new("Each setting", each_setting(analysis, detailed)));
    }
    let games = moves.and_then(|moves| stepper::body(analysis, detailed, moves));
    cards.extend(games.map(|body| Card::new("Step through a game", body)));
    cards.extend(illustrated(analysis, None, sections::background(analysis)));
    cards
}

/// Sections about one setting, or about the whole run, with their charts.
fn illustrated(
    analysis: &Analysis,
    result: Option<&SettingResult>,
    sections: Vec<Section>,
) -> Vec<Card> {
    let card = |section: Section| {
        let figures = figures::of(analysis, result, section.topic);
        // The paper's charts make no sense before the reason that they differ.
        let (before, after) = section
            .blocks
            .split_at(usize::from(section.topic == Topic::Paper));
        let is_folded = section.topic == Topic::Margins && figures.len() > MOST_OPEN_CHARTS;
        let body = html! {
            (blocks(before, false))
            @if !figures.is_empty() { (folded(is_folded, figures.len(), "chart", gallery(&figures))) }
            (blocks(after, !figures.is_empty()))
        };
        Card::new(section.title, body)
    };
    sections.into_iter().map(card).collect()
}

fn each_setting(analysis: &Analysis, detailed: &[SettingResult]) -> Markup {
    html! {
        div.settings {
            @for result in detailed {
                details.setting {
                    summary { (printable(&analysis.label(result.setting))) }
                    @for card in illustrated(analysis, Some(result), sections::setting(analysis, result)) {
                        h3 { (card.title) } (card.body)
                    }
                }
            }
            @if detailed.len() < analysis.settings.len() {
                p { "These are the first " (counted(detailed.len() as u64, "setting")) "; the CSV and JSON reports have all." }
            }
        }
    }
}

fn gallery(figures: &[Figure]) -> Markup {
    html! { div.gallery { @for one in figures { (one) } } }
}

fn folded(is_folded: bool, count: usize, noun: &str, content: Markup) -> Markup {
    html! {
        @if is_folded {
            details { summary { "Show " (counted(count as u64, noun)) } (content) }
        } @else { (content) }
    }
}

fn blocks(blocks: &[Block], has_charts: bool) -> Markup {
    let most_entries = if has_charts {
        MOST_OPEN_ENTRIES
    } else {
        MOST_OPEN_ENTRIES_ALONE
    };
    html! {
        @for block in blocks {
            @match block {
                Block::Text(text) => p { (printable(text)) },
                Block::Table(table) => {
                    @let rows = table.rows.len();
                    (folded(rows * table.columns.len() > most_entries, rows, "row", tables::table(table)))
                }
                Block::Commands(commands) => {
                    @let lines = html! { pre { @for command in commands { (command) "\n" } } };
                    (folded(commands.len() > MOST_OPEN_COMMANDS, commands.len(), "command", lines))
                }
                Block::Verbatim(text) => pre { (printable_lines(text)) },
            }
        }
    }
}
