//! The page's charts as files of their own.

use super::figures::{self, Figure};
use super::{introduction, search};
use crate::analysis::{Analysis, SettingResult};
use crate::document::Section;
use crate::search::SearchReport;
use crate::sections;
use std::collections::HashSet;

const LONGEST_STEM: usize = 100;

/// A chart as an SVG document, with its own title, caption and styles.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChartFile {
    /// Such as `ratings.svg`: ASCII letters, digits and hyphens, and unique within a run.
    pub name: String,
    pub title: String,
    pub svg: String,
}

pub fn chart_files(analysis: &Analysis) -> Vec<ChartFile> {
    let of = |result: Option<&SettingResult>, sections: Vec<Section>| -> Vec<Figure> {
        sections
            .iter()
            .flat_map(|section| figures::of(analysis, result, section.topic))
            .collect()
    };
    let only = analysis.settings.first().filter(|_| !analysis.is_sweep());
    let mut all = introduction::figures(analysis);
    all.extend(of(only, sections::findings(analysis)));
    for result in figures::detailed_settings(analysis)
        .iter()
        .filter(|_| analysis.is_sweep())
    {
        let label = analysis.label(result.setting);
        let figures = of(Some(result), sections::setting(analysis, result)).into_iter();
        all.extend(figures.map(|figure| Figure {
            title: format!("{label}: {}", figure.title),
            ..figure
        }));
    }
    files(all)
}

pub fn search_chart_files(report: &SearchReport) -> Vec<ChartFile> {
    files(search::figures(report))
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
