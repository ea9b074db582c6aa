//! The report as one page that needs no network.

mod charts;
mod figures;
mod games;

use super::Moves;
use super::analysis::{Analysis, SettingResult, describe};
use super::commands::Command;
use super::document::{Block, Section, Topic, printable_lines};
use super::sections::{self, conclusion, resources};
use super::table::Table;
use super::units::counted;
use crate::record::Status;
use crate::report::escape::printable;
use figures::Figure;

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

/// A page goes into detail for as many settings as stay within both of these.
const MOST_SETTINGS: usize = 100;
const MOST_CELLS: usize = 20_000;
/// Tables of more rows are folded away: these if charts show the same, and the next in any case.
const SHORT_TABLE: usize = 8;
const LONG_TABLE: usize = 36;
/// So many columns fit beside a chart.
const NARROW_TABLE: usize = 6;

/// A titled part of the page.
struct Card {
    title: String,
    body: String,
}

pub fn page(analysis: &Analysis, moves: Moves) -> String {
    let cards = cards(analysis, moves);
    let link = |card: &Card| format!("<a href=\"#{}\">{}</a>", card.anchor(), escape(&card.title));
    let section = |card: &Card| {
        format!(
            "<section id=\"{}\"><h2>{}</h2>\n{}</section>\n",
            card.anchor(),
            escape(&card.title),
            card.body
        )
    };
    format!(
        include_str!("page.html"),
        policy = POLICY,
        title = escape(&sections::title(
            &analysis.run.summary,
            analysis.duel.is_some()
        )),
        style = STYLE,
        conclusion = conclusion(analysis),
        links = cards.iter().map(link).collect::<String>(),
        cards = cards.iter().map(section).collect::<String>(),
        script = SCRIPT,
    )
}

impl Card {
    fn anchor(&self) -> String {
        self.title.to_lowercase().replace(' ', "-")
    }
}

fn conclusion(analysis: &Analysis) -> String {
    let mut html = String::new();
    for (index, sentence) in conclusion::sentences(analysis).iter().enumerate() {
        let tag = if index == 0 { "h1" } else { "p" };
        html += &format!("<{tag}>{}</{tag}>\n", escape(sentence));
    }
    if analysis.run.summary.status != Status::Complete {
        let mut state = Section::new(Topic::Run, "");
        resources::state(&mut state, &analysis.run.summary);
        html += &format!("<div class=\"notice\">{}</div>", blocks(&state.blocks));
    }
    html
}

fn cards(analysis: &Analysis, moves: Moves) -> Vec<Card> {
    let only = analysis.settings.first().filter(|_| !analysis.is_sweep());
    let fitting = (MOST_CELLS / analysis.run.plan.pairs.len().max(1)).min(MOST_SETTINGS);
    let detailed = &analysis.settings[..fitting.min(analysis.settings.len())];
    let mut cards = illustrated(analysis, only, sections::findings(analysis));
    if analysis.is_sweep() && !detailed.is_empty() {
        cards.push(each_setting(analysis, detailed));
    }
    cards.extend(games::cards(analysis, detailed, moves));
    cards.extend(illustrated(analysis, None, sections::background(analysis)));
    cards
}

/// Sections about one setting, or about the whole run, with their charts.
fn illustrated(
    analysis: &Analysis,
    result: Option<&SettingResult>,
    sections: Vec<Section>,
) -> Vec<Card> {
    let mut cards = Vec::new();
    for Section {
        topic,
        title,
        blocks: parts,
    } in sections
    {
        let body = arrange(&figures::of(analysis, result, topic), &parts);
        cards.push(Card { title, body });
    }
    cards
}

/// The text goes beside a lone chart, and below several. Long tables are folded away.
fn arrange(figures: &[Figure], parts: &[Block]) -> String {
    let tables = || {
        parts.iter().filter_map(|block| {
            if let Block::Table(table) = block {
                Some(table)
            } else {
                None
            }
        })
    };
    let is_narrow = tables().all(|table| table.columns.len() <= NARROW_TABLE);
    let is_long = tables().map(|table| table.rows.len()).sum::<usize>()
        > if figures.len() > 1 {
            SHORT_TABLE
        } else {
            LONG_TABLE
        };
    let text = if is_long {
        format!(
            "<details><summary>The figures</summary>{}</details>",
            blocks(parts)
        )
    } else {
        blocks(parts)
    };
    let charts: String = figures.iter().map(figure).collect();
    match figures {
        [] => text,
        [only] if !only.chart.is_wide() && is_narrow && !is_long => {
            format!("<div class=\"gallery\">{charts}<div>{text}</div></div>")
        }
        _ => format!("<div class=\"gallery\">{charts}</div>{text}"),
    }
}

fn each_setting(analysis: &Analysis, detailed: &[SettingResult]) -> Card {
    let mut body = String::new();
    for result in detailed {
        body += &format!(
            "<details class=\"setting\"><summary>{}</summary>",
            escape(&describe(result.setting))
        );
        for card in illustrated(analysis, Some(result), sections::setting(analysis, result)) {
            body += &format!("<h3>{}</h3>{}", escape(&card.title), card.body);
        }
        body += "</details>\n";
    }
    if detailed.len() < analysis.settings.len() {
        body += &format!(
            "<p>These are the first {}; --format csv and json have all.</p>",
            counted(detailed.len() as u64, "setting")
        );
    }
    Card {
        title: "Each setting".to_owned(),
        body: format!("<div class=\"settings\">{body}</div>"),
    }
}

fn figure(
    Figure {
        title,
        caption,
        chart,
    }: &Figure,
) -> String {
    format!(
        "<figure{}><figcaption><b>{}</b> <span>{}</span></figcaption><div class=\"scroll\">{}</div></figure>\n",
        if chart.is_wide() {
            " class=\"wide\""
        } else {
            ""
        },
        escape(title),
        escape(caption),
        chart.finish(title),
    )
}

fn blocks(blocks: &[Block]) -> String {
    let verbatim = |text: &str| {
        let lines: Vec<String> = printable_lines(text).lines().map(escape).collect();
        format!("<pre>{}</pre>\n", lines.join("\n"))
    };
    let block = |block: &Block| match block {
        Block::Text(text) => format!("<p>{}</p>\n", escape(text)),
        Block::Table(rows) => table(rows),
        Block::Commands(commands) => {
            verbatim(&commands.iter().map(Command::wrapped).collect::<String>())
        }
        Block::Verbatim(text) => verbatim(text),
    };
    blocks.iter().map(block).collect()
}

fn table(table: &Table) -> String {
    let row = |tag: &str, cells: &mut dyn Iterator<Item = &String>| {
        let cells = cells.zip(&table.columns).map(|(cell, column)| {
            format!(
                "<{tag}{}>{}</{tag}>",
                if column.is_number {
                    ""
                } else {
                    " class=\"text\""
                },
                escape(cell)
            )
        });
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    };
    format!(
        "<div class=\"scroll\"><table><thead>{}</thead><tbody>{}</tbody></table></div>\n",
        row(
            "th",
            &mut table.columns.iter().map(|column| &column.heading)
        ),
        table
            .rows
            .iter()
            .map(|cells| row("td", &mut cells.iter()))
            .collect::<String>(),
    )
}

/// Safe as an element's text and as a quoted attribute.
fn escape(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
