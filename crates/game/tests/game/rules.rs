//! How rules are spelt, and whose turn they make it.

use crate::{any_rules, any_turns, seeded, spec};
use cake_game::{HeadStart, Rules, Seat, Turns};
use proptest::prelude::*;

fn rules(text: &str) -> Rules {
    text.parse().unwrap()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn rules_are_read_back_from_their_text(rules in any_rules()) {
        prop_assert_eq!(rules.to_string().parse::<Rules>().unwrap(), rules);
    }

    #[test]
    fn every_question_about_turns_follows_the_letters(turns in any_turns(), made in 0..300usize) {
        let letters = Vec::from_iter(turns.to_string().chars().cycle().take(400));
        for (seat, letter) in Seat::BOTH.into_iter().zip(['A', 'B']) {
            prop_assert_eq!(turns.seat(made) == seat, letters[made] == letter);
            prop_assert_eq!(turns.count(seat, made), letters[..made].iter().filter(|&&it| it == letter).count());
            prop_assert_eq!(Some(turns.next(seat, made)), (made..400).find(|&turn| letters[turn] == letter));
        }
        prop_assert_eq!(turns.previous(made), (0..made).rfind(|&turn| letters[turn] == letters[made]));
    }
}

#[test]
fn a_pattern_that_repeats_is_its_shortest_part() {
    for (typed, kept) in [
        ("ABAB", "AB"),
        (" abbaABBA ", "ABBA"),
        ("ABA", "ABA"),
        ("ABABA", "ABABA"),
    ] {
        assert_eq!(typed.parse::<Turns>().unwrap().to_string(), kept);
    }
    assert!(rules("ring most ABABAB 0").is_standard());
}

#[test]
fn a_wrong_rule_is_refused_with_its_cause() {
    let too_long = "AB".repeat(33);
    for (typed, cause) in [
        ("", "begins with A"),
        ("BA", "begins with A"),
        ("AAA", "needs a B"),
        ("ABC", "only the letters A and B"),
        ("AÄ", "only the letters A and B"),
        (&too_long, "at most 64"),
    ] {
        let error = typed.parse::<Turns>().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    for typed in [
        "",
        "1.5",
        "even",
        "1000000000000001",
        "-9223372036854775808",
        "000",
    ] {
        assert!(typed.parse::<HeadStart>().is_err(), "{typed}");
    }
}

#[test]
fn other_turns_refuse_what_needs_alternate_ones() {
    let snake = rules("ring most ABBA 0");
    for name in ["parity", "noisy:0.1:parity", "exploit:parity"] {
        let error = spec(name).under(snake).unwrap_err().to_string();
        assert!(error.contains("no meaning with the turns ABBA"), "{error}");
        assert!(spec(name).under(rules("ring least AB fair")).is_ok());
    }
    assert!(spec("perfect").checked(snake, 20_000).is_ok());
    assert!(spec("perfect").checked(snake, 20_001).is_err());
    assert!(snake.check_size(20_001).is_ok());
    assert!(rules("ring most ABBA fair").check_size(20_001).is_err());
    assert!(rules("ring least AB fair").check_size(1_000_000).is_ok());
}

#[test]
fn a_forfeit_is_the_worst_outcome_with_the_head_start() {
    let rules = rules("ring least AB 5").for_cake(&[3, -4]);
    assert_eq!(rules.margin([3, -4]), -12);
    assert_eq!(
        Seat::BOTH.map(|seat| rules.forfeit_margin(&[3, -4], seat)),
        [-12, 2]
    );
}
