//! The charts of a run of several settings.

use crate::charts::{
    Axis, Curve, Dots, Figure, Heat, MOST_ROWS, MOST_SERIES, Pen, Plane, Row, Shading,
};
use crate::common::descriptions::worth;
use crate::grid::analysis::{Analysis, Series, SettingResult};
use cake_plan::rules::RuleFields;
use cake_plan::text::units::{percent, whole};

/// There are at most this many charts of each kind. The tables have what is left out.
pub(super) const MOST_CHARTS: usize = 24;
const MOST_COLUMNS: usize = 40;

/// The strategies, in groups that a chart can tell apart.
pub(super) fn groups(analysis: &Analysis) -> Vec<Vec<usize>> {
    let players: Vec<usize> = analysis.players().collect();
    players
        .chunks(MOST_SERIES)
        .map(<[usize]>::to_vec)
        .take(MOST_CHARTS)
        .collect()
}

pub(super) fn pen(analysis: &Analysis, player: usize) -> Pen {
    Pen::strategy(player, analysis.players().len())
}

/// The cakes of a series, in words.
pub(super) fn kind(series: &Series) -> String {
    let setting = series.settings[0].setting;
    let parity = |result: &&SettingResult| result.setting.most_slices() % 2;
    let sizes = match series.settings.iter().map(parity).sum::<usize>() {
        0 => "an even number of ",
        odd if odd == series.settings.len() => "an odd number of ",
        _ => "",
    };
    format!(
        "a {} of {sizes}slices {}{}",
        setting.rules.shape,
        setting.values().map(worth).unwrap_or_default(),
        RuleFields::of(setting.rules).clause()
    )
}

/// Odd and even cakes are different games, and one curve through both would only zigzag.
fn by_parity(series: Series) -> Vec<Series> {
    let halves = [0, 1].map(|parity| Series {
        label: series.label.clone(),
        settings: series
            .settings
            .iter()
            .copied()
            .filter(|result| result.setting.most_slices() % 2 == parity)
            .collect(),
    });
    if halves.iter().all(|half| half.settings.len() > 1) {
        halves.into()
    } else {
        vec![series]
    }
}

pub fn scores(analysis: &Analysis) -> Vec<Figure> {
    let series: Vec<Series> = analysis.series().into_iter().flat_map(by_parity).collect();
    let is_one_pair = analysis.run.plan.pairs.len() == 1;
    // One pair has no ranking to speak of, so its win rate stands in for the score.
    let figure = |result: &SettingResult, player| {
        if is_one_pair {
            result.cells[0].win_rate()
        } else {
            result.score(player)
        }
    };
    let (what, groups) = if is_one_pair {
        ("Win rate", vec![analysis.seated[0].clone()])
    } else {
        ("Score", groups(analysis))
    };
    let by_size = series
        .iter()
        .flat_map(|series| groups.iter().map(move |group| (series, group)))
        .filter_map(|(series, group)| {
            let curve = |&player: &usize| Curve {
                name: analysis.name(player).to_owned(),
                pen: pen(analysis, player),
                points: series.points(|result| figure(result, player)),
            };
            let curves: Vec<Curve> = group.iter().map(curve).collect();
            curves.iter().find(|curve| !curve.points.is_empty())?;
            let plane = Plane {
                x: sizes(series, false),
                y: Axis::shares(&what.to_lowercase()),
            };
            Some(Figure::new(
                format!("{what} by size"),
                format!("On {}. Bands are 95% intervals.", kind(series)),
                plane.curves(&curves),
            ))
        });
    let by_setting = groups
        .iter()
        .filter(|_| series.is_empty())
        .filter_map(|group| {
            let legend: Vec<_> = group
                .iter()
                .map(|&player| (analysis.name(player), pen(analysis, player)))
                .collect();
            let row = |result: &SettingResult| Row {
                name: analysis.label(result.setting),
                dots: group
                    .iter()
                    .map(|&player| Some((figure(result, player)?, pen(analysis, player))))
                    .collect(),
            };
            let rows = analysis.settings.iter().take(MOST_ROWS).map(row).collect();
            let dots = Dots::new(rows, &[0.5], |values| {
                Axis::linear(&what.to_lowercase(), percent, values)
            })?;
            Some(
                Figure::new(
                    format!("{what} by setting"),
                    "Lines are 95% intervals.",
                    dots.draw(&legend),
                )
                .out_of(analysis.settings.len()),
            )
        });
    let overview = (!is_one_pair).then(|| overview(analysis)).flatten();
    by_size
        .chain(by_setting)
        .take(MOST_CHARTS)
        .chain(overview)
        .collect()
}

fn overview(analysis: &Analysis) -> Option<Figure> {
    if !(2..=MOST_COLUMNS).contains(&analysis.players().len()) {
        return None;
    }
    let heat = Heat {
        columns: analysis
            .players()
            .map(|player| analysis.name(player).to_owned())
            .collect(),
        rows: analysis
            .settings
            .iter()
            .take(MOST_ROWS)
            .map(|result| analysis.label(result.setting))
            .collect(),
        headings: ["strategy", "setting"],
        ends: ["loses all", "wins all"],
        shading: Shading::Grey,
        share: &|player, row| analysis.settings[row].score(player),
    };
    let (chart, roomy) = heat.draw();
    let figure = Figure::new(
        "Every score",
        "The score of each strategy that is ranked, in percent.",
        chart,
    );
    Some(Figure { roomy, ..figure }.out_of(analysis.settings.len()))
}

/// The axis is logarithmic if it must be, or if the sizes span a wide range.
pub(super) fn sizes(series: &Series, is_log: bool) -> Axis {
    let sizes: Vec<f64> = series
        .points(|_| Some(()))
        .into_iter()
        .map(|(size, ())| size)
        .collect();
    match sizes[..] {
        [smallest, .., largest] if is_log || largest > 4.0 * sizes.len() as f64 * smallest => {
            Axis::log("slices (log scale)", whole, 2.0, sizes)
        }
        _ => Axis::linear(
            "slices",
            whole,
            sizes
                .iter()
                .flat_map(|&size| [size, size.max(sizes[0] + 3.0)]),
        ),
    }
}
