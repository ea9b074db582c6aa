//! Lays a document's charts out as files of their own.

use super::parts::{Document, Part};
use crate::charts::Figure;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;

const LONGEST_STEM: usize = 100;

/// A chart as an SVG document that has its own styles.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = Chart))]
pub struct ChartFile {
    /// The name, such as `ratings.svg`, has ASCII letters, digits and hyphens, and is unique within a run.
    pub name: String,
    pub title: String,
    /// What the chart shows, whether or not the picture has these words.
    pub caption: String,
    pub svg: String,
}

pub(crate) fn chart_files(document: &Document, has_captions: bool) -> Vec<ChartFile> {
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
    files(figures, has_captions)
}

fn files(all: Vec<Figure>, has_captions: bool) -> Vec<ChartFile> {
    let mut names = UniqueNames::default();
    let file = |figure: Figure| {
        let chart = figure.roomy.as_ref().unwrap_or(&figure.chart);
        ChartFile {
            name: names.for_title(&figure.title) + ".svg",
            svg: chart.document(&figure.title, &figure.caption, has_captions),
            title: figure.title,
            caption: figure.caption,
        }
    };
    all.into_iter().map(file).collect()
}

/// Makes names of titles, and numbers those that would be the same.
#[derive(Default)]
pub(super) struct UniqueNames {
    taken: HashSet<String>,
}

impl UniqueNames {
    pub fn for_title(&mut self, title: &str) -> String {
        let stem = stem(title);
        let mut name = stem.clone();
        let mut number = 1;
        while !self.taken.insert(name.clone()) {
            number += 1;
            name = format!("{stem}-{number}");
        }
        name
    }
}

pub(super) fn stem(title: &str) -> String {
    let words = title
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    let mut stem = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    stem.truncate(LONGEST_STEM);
    stem
}
