use super::{assert_near, uniform};
use crate::stats::trend::{Class, Trend};

const SIZES: [f64; 6] = [16.0, 32.0, 64.0, 128.0, 256.0, 512.0];

fn trend(sizes: &[f64], mut cost: impl FnMut(f64) -> f64) -> Option<Trend> {
    Trend::of(&Vec::from_iter(
        sizes.iter().map(|&size| (size, cost(size))),
    ))
}

#[test]
fn each_class_is_told_from_the_others() {
    let class = |cost: fn(f64) -> f64| trend(&SIZES, cost).unwrap().class;
    assert_eq!(class(|_| 0.0), Some(Class::Constant));
    assert_eq!(class(|_| 48.0), Some(Class::Constant));
    assert_eq!(class(|n| 3.0 * n + 2.0), Some(Class::Linear));
    assert_eq!(class(|n| n * n.ln()), Some(Class::Linearithmic));
    assert_eq!(class(|n| n * n + 4.0 * n), Some(Class::Quadratic));
    assert_eq!(class(|n| n.powi(3)), Some(Class::Cubic));
    for between in [0.5, 1.4, 1.6, 2.5, 4.0] {
        assert_eq!(trend(&SIZES, |n| n.powf(between)).unwrap().class, None);
    }
}

#[test]
fn too_few_sizes_or_too_narrow_a_span_give_nothing() {
    assert_eq!(trend(&[], |n| n), None);
    assert_eq!(trend(&[8.0, 512.0], |n| n), None);
    assert_eq!(trend(&[30.0, 40.0, 59.0], |n| n), None);
    let narrow = trend(&[30.0, 40.0, 60.0], |n| n).unwrap();
    assert_near(narrow.exponent.unwrap().value, 1.0, 1e-12);
    assert_eq!(narrow.class, None);
}

#[test]
fn an_exponents_interval_covers_at_its_rate() {
    let mut random = uniform(3);
    let is_covered = |_: &usize| {
        let noisy = trend(&SIZES, |n| n * n * (random() - 0.5).exp());
        let exponent = noisy.unwrap().exponent.unwrap();
        (exponent.low..=exponent.high).contains(&2.0)
    };
    let covered = (0..2000).filter(is_covered).count();
    assert!((1860..=1930).contains(&covered), "{covered}");
}

#[test]
fn a_quadratic_cost_on_small_cakes_is_not_given_a_lower_class() {
    let memory = trend(&SIZES, |n| n * n);
    for linear in [0.0, 10.0, 60.0, 150.0, 400.0, 1000.0, 5000.0] {
        let time = trend(&SIZES, |n| n * n + linear * n).unwrap();
        let class = time.not_below(memory).class;
        assert_eq!(
            class,
            (linear < 100.0).then_some(Class::Quadratic),
            "{linear}"
        );
    }
}
