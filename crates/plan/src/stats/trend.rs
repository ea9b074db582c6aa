//! How cost grows with the size of the cake.

/// The exponent `k` of the least-squares line `cost = c·sizeᵏ` on log axes.
/// `None` unless the sizes with a cost above zero span a factor of two: less would fit only noise.
pub fn exponent(points: impl IntoIterator<Item = (f64, f64)>) -> Option<f64> {
    let points: Vec<(f64, f64)> = points
        .into_iter()
        .filter(|&(size, cost)| size > 0.0 && cost > 0.0)
        .collect();
    let sizes = || points.iter().map(|&(size, _)| size);
    if sizes().reduce(f64::max)? < 2.0 * sizes().reduce(f64::min)? {
        return None;
    }
    let logs: Vec<(f64, f64)> = points
        .iter()
        .map(|(size, cost)| (size.ln(), cost.ln()))
        .collect();
    let &(x0, y0) = logs.first()?;
    let mean = logs.iter().map(|(x, _)| x - x0).sum::<f64>() / logs.len() as f64;
    let spread: f64 = logs.iter().map(|(x, _)| (x - x0 - mean).powi(2)).sum();
    super::ratio(
        logs.iter().map(|(x, y)| (x - x0 - mean) * (y - y0)).sum(),
        spread,
    )
}
