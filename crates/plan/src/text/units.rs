//! Figures as people read them.

use crate::stats::Estimate;
use cake_game::wording::grouped;

/// Stands where there is no figure.
pub const NONE: &str = "-";

pub fn or_none<T>(figure: Option<T>, show: impl FnOnce(T) -> String) -> String {
    figure.map_or_else(|| NONE.to_owned(), show)
}

/// A share in percent, without the sign.
pub fn points(share: f64) -> String {
    format!("{:.1}", 100.0 * share)
}

pub fn percent(share: f64) -> String {
    format!("{}%", points(share))
}

pub fn points_interval(share: Estimate) -> String {
    format!("{}-{}", points(share.low), points(share.high))
}

/// `low to high`, in any unit.
pub fn interval(estimate: Estimate, show: fn(f64) -> String) -> String {
    format!("{} to {}", show(estimate.low), show(estimate.high))
}

pub fn percent_with_interval(share: Estimate) -> String {
    format!(
        "{} (95% interval {})",
        percent(share.value),
        interval(share, points)
    )
}

pub fn signed(elo: f64) -> String {
    match elo.round() as i64 {
        0 => "0".to_owned(),
        whole => format!("{whole:+}"),
    }
}

/// Three significant digits, or the whole number if that has more.
pub fn number(value: f64) -> String {
    match value.abs() {
        0.0 => "0".to_owned(),
        size if size >= 99.95 => {
            format!(
                "{}{}",
                if value < 0.0 { "-" } else { "" },
                grouped(size.round() as u64)
            )
        }
        size if size >= 9.995 => format!("{value:.1}"),
        size if size >= 0.9995 => format!("{value:.2}"),
        _ => format!("{value:.3}"),
    }
}

pub fn duration(seconds: f64) -> String {
    let units = [
        (3600.0, "h"),
        (60.0, "min"),
        (1.0, "s"),
        (1e-3, "ms"),
        (1e-6, "µs"),
    ];
    let (size, unit) = units
        .into_iter()
        .find(|(size, _)| seconds >= size * 0.9995)
        .unwrap_or((1e-9, "ns"));
    if seconds > 0.0 {
        format!("{} {unit}", number(seconds / size))
    } else {
        "0 s".to_owned()
    }
}

pub fn seconds(nanos: u64) -> f64 {
    nanos as f64 / 1e9
}

pub fn size(bytes: f64) -> String {
    let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")]
        .map(|(shift, unit)| (bytes / f64::from(1 << shift), unit));
    match units.into_iter().find(|&(count, _)| count >= 1.0) {
        Some((count, unit)) => format!("{} {unit}", number(count)),
        None => format!("{bytes:.0} B"),
    }
}

pub fn whole(count: f64) -> String {
    grouped(count.round() as u64)
}

/// `1 game`, `1,000 games`.
pub fn counted(count: u64, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        grouped(count),
        if count == 1 { "" } else { "s" }
    )
}

/// `a`, `a and b`, `a, b and c`; a long list ends in a count.
pub fn listed(items: impl IntoIterator<Item: Into<String>>) -> String {
    const LONGEST: usize = 8;
    let mut items: Vec<String> = items.into_iter().map(Into::into).collect();
    if items.len() > LONGEST {
        let more = items.drain(LONGEST - 1..).count();
        items.push(format!("{} more", grouped(more as u64)));
    }
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_round_into_the_next_unit() {
        assert_eq!(
            [0.0, 4.2e-8, 9.9999e-4, 90.0].map(duration),
            ["0 s", "42.0 ns", "1.00 ms", "1.50 min"]
        );
        assert_eq!(
            [9.999, -1234.5, 0.25].map(number),
            ["10.0", "-1,235", "0.250"]
        );
        assert_eq!(
            [0.0, 1023.0, 1536.0].map(size),
            ["0 B", "1023 B", "1.50 KiB"]
        );
    }
}
