//! Lays a document's charts out as files of their own.

use super::parts::{Document, Part};
use crate::charts::Figure;
use std::collections::HashSet;

const LONGEST_STEM: usize = 100;

/// A chart as an SVG document, with its own title, caption and styles.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChartFile {
    /// The name, such as `ratings.svg`, has ASCII letters, digits and hyphens, and is unique within a run.
    pub name: String,
    pub title: String,
    pub svg: String,
}

pub(crate) fn chart_files(document: &Document) -> Vec<ChartFile> {
    let introduction = (document.introduction)().into_iter();
    let mut figures = Vec::from_iter(introduction.flat_map(|explanation| explanation.figures));
    for part in &document.parts {
        match part {
            Part::Section(illustrated) => figures.extend((illustrated.charts)()),
            Part::Settings(settings) => {
                for (label, sections) in settings().shown {
                    let charts = sections
                        .iter()
                        .flat_map(|illustrated| (illustrated.charts)());
                    figures.extend(charts.map(|figure| Figure {
                        title: format!("{label}: {}", figure.title),
                        ..figure
                    }));
                }
            }
            Part::Games(_) => {}
        }
    }
    files(figures)
}

fn files(all: Vec<Figure>) -> Vec<ChartFile> {
    let mut taken = HashSet::new();
    let file = |figure: Figure| {
        let stem = stem(&figure.title);
        let mut name = format!("{stem}.svg");
        for number in 2.. {
            if taken.insert(name.clone()) {
                break;
            }
            name = format!("{stem}-{number}.svg");
        }
        let chart = figure.roomy.as_ref().unwrap_or(&figure.chart);
        ChartFile {
            name,
            svg: chart.document(&figure.title, &figure.caption),
            title: figure.title,
        }
    };
    all.into_iter().map(file).collect()
}

fn stem(title: &str) -> String {
    let words = title
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    let mut stem = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    stem.truncate(LONGEST_STEM);
    stem
}
