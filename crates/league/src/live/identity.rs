//! Keeps each person's uploads, alias and link theirs, although their row in the list reads otherwise.

use crate::people::Person;
use std::collections::{BTreeMap, HashSet};

/// Gives each person the key under which the league knows them. `known` has every key that has a
/// link or an upload.
///
/// `remembered` is what an earlier call returned: the key of each person whose row gives another,
/// by that other one.
pub fn settle_keys(
    people: &mut [Person],
    known: &HashSet<String>,
    renamed: &[(String, String)],
    remembered: &BTreeMap<String, String>,
) -> BTreeMap<String, String> {
    let listed = Vec::from_iter(people.iter().map(|person| person.key.clone()));
    let mut keys: Vec<Option<String>> = vec![None; people.len()];
    let mut taken = HashSet::new();
    // Each pass gives a key to those who have none yet, so an earlier pass has the better right.
    let mut pass = |candidates: &dyn Fn(&Person) -> Vec<String>| {
        for (person, key) in people.iter().zip(&mut keys) {
            if key.is_none() {
                let mut candidates = candidates(person).into_iter();
                *key = candidates.find(|candidate| taken.insert(candidate.clone()));
            }
        }
    };
    let if_known =
        |keys: Vec<String>| Vec::from_iter(keys.into_iter().filter(|it| known.contains(it)));
    pass(&|person| {
        let pairs = renamed
            .iter()
            .filter(|(_, new)| new.to_lowercase() == person.key);
        if_known(pairs.map(|(old, _)| old.to_lowercase()).collect())
    });
    pass(&|person| Vec::from_iter(remembered.get(&person.key).cloned()));
    pass(&|person| if_known(vec![person.key.clone()]));
    pass(&|person| if_known(person.former_keys.clone()));
    // The key that a new person's row gives may be the former key of someone else.
    pass(&|person| vec![person.key.clone(), format!("{} (2)", person.key)]);

    let mut remembered = remembered.clone();
    for ((person, key), listed) in people.iter_mut().zip(keys).zip(listed) {
        person.key = key.unwrap_or_else(|| listed.clone());
        match person.key == listed {
            true => remembered.remove(&listed),
            false => remembered.insert(listed, person.key.clone()),
        };
    }
    remembered
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::people::read_people;
    use crate::rules::Rules;

    type Remembered = BTreeMap<String, String>;

    fn settle(list: &[u8], live: &str, known: &[&str], remembered: &mut Remembered) -> Vec<String> {
        let rules = Rules::parse(&format!("[live]\n{live}")).unwrap().live;
        let mut people = read_people(list, &rules).unwrap();
        let known = known.iter().map(|&key| key.to_owned()).collect();
        *remembered = settle_keys(&mut people, &known, &rules.renamed, remembered);
        people.into_iter().map(|person| person.key).collect()
    }

    #[test]
    fn people_keep_the_keys_that_a_worse_reading_gave_them() {
        let titled = b"Name:,Algorithms,\nFirst name,Surname,Email\nAl,Ex,al@x\nBo,Sa,bo@x\n";
        let known = ["first name", "al", "bo"];
        let remembered = &mut Remembered::new();
        assert_eq!(settle(titled, "", &known, remembered), ["al", "bo"]);
        let tidied = b"name,email\nAl,\nBo Sa,bo@x\nAl Ex,al@x\n";
        assert_eq!(
            settle(tidied, "", &known, remembered),
            ["al (2)", "bo", "al"]
        );
        let of_new_league = settle(titled, "", &[], &mut Remembered::new());
        assert_eq!(of_new_league, ["al@x", "bo@x"]);

        let polish = b"name\nMicha\xb3\n";
        let line = "encoding = 'windows-1250'";
        assert_eq!(settle(polish, line, &["micha³"], remembered), ["micha³"]);
    }

    #[test]
    fn a_renamed_person_keeps_their_key_when_the_line_is_gone() {
        let list = b"name,email\nAl,new@x\n";
        let remembered = &mut Remembered::new();
        let line = "renamed = [['Old@x', 'new@x']]";
        assert_eq!(settle(list, line, &["old@x"], remembered), ["old@x"]);
        assert_eq!(settle(list, "", &["old@x"], remembered), ["old@x"]);
    }
}
