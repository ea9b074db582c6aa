use super::{assert_near, uniform};
use crate::plan::StopRule;
use crate::stats::Duel;
use crate::stats::EloModel::{self, Logistic, Margin, Normalized};
use crate::stats::elo::{Match, expected_score};
use crate::stats::paired::Paired;
use crate::stats::sprt::{self, Verdict, llr, thresholds};

fn verdict(duel: &Duel, counts: [u64; 5]) -> Option<Verdict> {
    sprt::verdict(duel, llr(duel, counts))
}

fn duel(model: EloModel, elo0: f64, elo1: f64) -> Duel {
    Duel {
        elo0,
        elo1,
        alpha: 0.05,
        beta: 0.05,
        model,
    }
}

/// The first ten inputs are from fastchess's tests, and the values are fishtest's.
#[test]
fn ratios_match_the_reference_values() {
    for (counts, model, elo0, elo1, expected) in [
        ([36027, 68692, 36433], Normalized, 0.0, 2.0, 0.9233),
        ([10650, 20431, 10871], Normalized, -1.75, 0.25, 2.2975),
        ([0, 0, 4250], Normalized, 0.0, 10.0, 120.5483),
        ([21184, 40708, 21404], Logistic, 0.5, 2.5, -1.5719),
        ([57030, 106593, 57433], Logistic, 0.0, 2.0, -2.5930),
    ] {
        assert_near(llr(&duel(model, elo0, elo1), counts), expected, 1e-4);
    }
    for (counts, model, elo0, elo1, expected) in [
        (
            [365, 16618, 36229, 16974, 390],
            Normalized,
            0.0,
            2.0,
            2.2504,
        ),
        (
            [127, 4883, 10712, 5150, 104],
            Normalized,
            -1.75,
            0.25,
            3.0102,
        ),
        ([0, 0, 0, 0, 5550], Normalized, 0.0, 5.0, 111.7976),
        ([223, 9863, 21279, 10037, 246], Logistic, 0.5, 2.5, -3.0741),
        ([871, 26175, 55983, 26678, 821], Logistic, 0.0, 2.0, -4.9787),
        ([0, 0, 250, 0, 0], Normalized, 0.0, 5.0, -0.0987),
        ([0, 0, 250, 0, 0], Logistic, 0.0, 5.0, -3.6149),
        ([0, 0, 0, 0, 250], Logistic, 0.0, 5.0, 3.5719),
        ([40, 0, 150, 0, 60], Normalized, 0.0, 10.0, 1.0813),
        ([40, 0, 150, 0, 60], Logistic, 0.0, 10.0, 1.1844),
    ] {
        assert_near(llr(&duel(model, elo0, elo1), counts), expected, 1e-4);
    }
    assert_near(thresholds(&duel(Logistic, 0.0, 5.0))[1], 2.944439, 1e-6);
}

#[test]
fn a_strategy_against_itself_falls_due_at_the_known_cake() {
    for (model, cakes) in [(Logistic, 204), (Normalized, 7130)] {
        let duel = duel(model, 0.0, 5.0);
        assert_eq!(verdict(&duel, [0, 0, cakes - 1, 0, 0]), None);
        assert_eq!(
            verdict(&duel, [0, 0, cakes, 0, 0]),
            Some(Verdict::NotStronger)
        );
    }
}

#[test]
fn far_bounds_decide() {
    let duel = duel(Normalized, -1500.0, -500.0);
    assert_eq!(
        verdict(&duel, [144, 3, 1, 0, 0]),
        Some(Verdict::NotStronger)
    );
}

#[test]
fn any_counts_and_bounds_give_a_finite_ratio_that_mirrors() {
    let mut random = uniform(1);
    for case in 0..1500 {
        let counts: [u64; 5] = std::array::from_fn(|_| 1e12f64.powf(2.0 * random() - 1.0) as u64);
        let mut bounds = [(); 2].map(|()| 2000f64.powf(random()).copysign(random() - 0.5));
        bounds.sort_by(f64::total_cmp);
        let model = [Logistic, Normalized][case % 2];
        let found = llr(&duel(model, bounds[0], bounds[1]), counts);
        let mut mirrored = counts;
        mirrored.reverse();
        let opposite = llr(&duel(model, -bounds[1], -bounds[0]), mirrored);
        let is_sound = found.abs() < 1e15 && (found + opposite).abs() <= 1e-3 * (1.0 + found.abs());
        assert!(
            is_sound,
            "{counts:?} {model:?} {bounds:?}: {found}, {opposite}"
        );
    }
}

/// The share of simulated duels, asked at the real checkpoints, that end in `Stronger`.
fn share_stronger(duel: Duel, shares: [f64; 5], seed: u64) -> f64 {
    const DUELS: u32 = 2000;
    let mut random = uniform(seed);
    let mut play = || {
        let (mut counts, mut cakes) = ([0; 5], 0);
        loop {
            let checkpoint = StopRule::Duel(duel).next_checkpoint(cakes);
            while cakes < checkpoint {
                let mut left = random();
                let outcome = shares.iter().position(|share| {
                    left -= share;
                    left < 0.0
                });
                counts[outcome.unwrap_or(4)] += 1;
                cakes += 1;
            }
            if let Some(verdict) = verdict(&duel, counts) {
                return verdict;
            }
        }
    };
    (0..DUELS).filter(|_| play() == Verdict::Stronger).count() as f64 / f64::from(DUELS)
}

#[test]
fn error_rates_hold_in_simulation() {
    // As with deterministic strategies, most cakes go to whoever moves first.
    let level = [0.15, 0.01, 0.68, 0.01, 0.15];
    let lead = expected_score(40.0) - 0.5;
    let ahead = [0.15 - lead, 0.01, 0.68, 0.01, 0.15 + lead];
    let normalized = Match::new(ahead.map(|share| (share * 1e9) as u64))
        .unwrap()
        .normalized_elo
        .unwrap();
    for duel in [duel(Logistic, 0.0, 40.0), duel(Normalized, 0.0, normalized)] {
        let errors = [
            share_stronger(duel, level, 2),
            1.0 - share_stronger(duel, ahead, 3),
        ];
        // 2,000 duels measure a rate of 5% to within 1.5 points, at three standard errors.
        assert!(
            errors.iter().all(|rate| (0.025..0.065).contains(rate)),
            "{duel:?}: {errors:?}"
        );
    }
}

#[test]
fn error_rates_on_margins_hold_when_most_cakes_are_level() {
    let mut random = uniform(4);
    // Half of the cakes are level, and the others spread evenly over 200 points.
    let mut share_stronger = |duel: Duel, lead: f64| {
        let mut play = || {
            let mut paired = Paired::default();
            loop {
                for _ in
                    paired.margins.cakes..StopRule::Duel(duel).next_checkpoint(paired.margins.cakes)
                {
                    let margin = (200.0 * random() - 100.0 + 2.0 * lead).round() as i64;
                    paired.margins.add_cake(margin * i64::from(random() < 0.5));
                }
                if let Some(verdict) = paired.verdict(&duel) {
                    return verdict;
                }
            }
        };
        (0..2000).filter(|_| play() == Verdict::Stronger).count() as f64 / 2000.0
    };
    let (lead, deviation) = (5.0, (200.0_f64.powi(2) / 24.0 + 25.0).sqrt());
    let duel = duel(Margin, 0.0, 347.43 * lead / deviation / 2.0_f64.sqrt());
    let errors = [share_stronger(duel, 0.0), 1.0 - share_stronger(duel, lead)];
    assert!(
        errors.iter().all(|rate| (0.025..0.065).contains(rate)),
        "{errors:?}"
    );
}

#[test]
fn every_win_rate_is_precise_at_the_most_games() {
    for points in [50.0, 17.3, 10.0, 3.0625, 1.0, 0.3] {
        let games = StopRule::Precision(points).most_games();
        assert!(
            (0..=games).all(|wins| crate::stats::is_precise(wins, games, points)),
            "{points}"
        );
    }
}
