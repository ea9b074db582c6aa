//! Keeps each person's uploads, alias and link theirs, although their row in the list reads otherwise.

use super::decisions::{Decisions, ListedAs};
use crate::people::{Person, name_entries};
use std::collections::{BTreeMap, HashSet};

/// Gives each person the key under which the league knows them. `known` has every key that has a
/// link or an upload.
///
/// It brings the `keys` and the `rows` of `decisions` up to date.
pub fn settle_keys(
    people: &mut [Person],
    known: &HashSet<String>,
    renamed: &[(String, String)],
    decisions: &mut Decisions,
) {
    let remembered = &mut decisions.keys;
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
    // A corrected email is a new key, in a row that is otherwise as it was.
    let rows = &decisions.rows;
    pass(&|person| if_known(same_row(person, people, rows, |row| &row.id)));
    pass(&|person| if_known(same_row(person, people, rows, |row| &row.name)));
    // The key that a new person's row gives may be the former key of someone else.
    pass(&|person| vec![person.key.clone(), format!("{} (2)", person.key)]);

    for ((person, key), listed) in people.iter_mut().zip(keys).zip(listed) {
        person.key = key.unwrap_or_else(|| listed.clone());
        match person.key == listed {
            true => remembered.remove(&listed),
            false => remembered.insert(listed, person.key.clone()),
        };
        decisions
            .rows
            .insert(person.key.clone(), ListedAs::of(person));
    }
    name_entries(people);
}

impl ListedAs {
    fn of(person: &Person) -> Self {
        ListedAs {
            name: person.name.clone(),
            id: person.id.clone(),
        }
    }
}

/// The key of the earlier row that has the same `field` as the person. There is none if either list
/// has that text twice, or if the two rows have different ids.
fn same_row(
    person: &Person,
    people: &[Person],
    rows: &BTreeMap<String, ListedAs>,
    field: fn(&ListedAs) -> &String,
) -> Vec<String> {
    let own = ListedAs::of(person);
    let is_same = |row: &ListedAs| !field(row).is_empty() && field(row) == field(&own);
    let now = people.iter().filter(|one| is_same(&ListedAs::of(one)));
    match Vec::from_iter(rows.iter().filter(|(_, row)| is_same(row)))[..] {
        [(_, row)] if !row.id.is_empty() && !own.id.is_empty() && row.id != own.id => Vec::new(),
        [(key, _)] if now.count() == 1 => vec![key.clone()],
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::people::read_people;
    use crate::rules::Rules;

    type Remembered = Decisions;

    fn settle(list: &[u8], live: &str, known: &[&str], remembered: &mut Remembered) -> Vec<String> {
        let rules = Rules::parse(&format!("[live]\n{live}")).unwrap().live;
        let mut people = read_people(list, &rules).unwrap();
        let known = known.iter().map(|&key| key.to_owned()).collect();
        settle_keys(&mut people, &known, &rules.renamed, remembered);
        people.into_iter().map(|person| person.key).collect()
    }

    #[test]
    fn people_keep_the_keys_that_a_worse_reading_gave_them() {
        let titled = b"Name:,Algorithms,\nFirst name,Surname,Email\nAl,Ex,al@x\nBo,Sa,bo@x\n";
        let known = ["first name", "al", "bo"];
        let remembered = &mut Remembered::default();
        assert_eq!(settle(titled, "", &known, remembered), ["al", "bo"]);
        let tidied = b"name,email\nAl,\nBo Sa,bo@x\nAl Ex,al@x\n";
        assert_eq!(
            settle(tidied, "", &known, remembered),
            ["al (2)", "bo", "al"]
        );
        let of_new_league = settle(titled, "", &[], &mut Remembered::default());
        assert_eq!(of_new_league, ["al@x", "bo@x"]);

        let polish = b"name\nMicha\xb3\n";
        let line = "encoding = 'windows-1250'";
        assert_eq!(settle(polish, line, &["micha³"], remembered), ["micha³"]);
    }

    #[test]
    fn a_corrected_email_keeps_its_person_unless_two_could_be_meant() {
        let before = b"name,email,id\nAl,al@x,\nBo,bo@x,\nBo,bob@x,\nCy,cy@x,3\nDi,di@x,4\n";
        let after = b"name,email,id\nAl,al@y,\nBo,bo@y,\nBo,bob@x,\nCyrus,cy@y,3\nDi,di@y,5\n";
        let known = ["al@x", "bo@x", "bob@x", "cy@x", "di@x"];
        let remembered = &mut Remembered::default();
        settle(before, "", &known, remembered);
        assert_eq!(
            settle(after, "", &known, remembered),
            ["al@x", "bo@y", "bob@x", "cy@x", "di@y"]
        );
    }

    #[test]
    fn a_renamed_person_keeps_their_key_when_the_line_is_gone() {
        let list = b"name,email\nAl,new@x\n";
        let remembered = &mut Remembered::default();
        let line = "renamed = [['Old@x', 'new@x']]";
        assert_eq!(settle(list, line, &["old@x"], remembered), ["old@x"]);
        assert_eq!(settle(list, "", &["old@x"], remembered), ["old@x"]);
    }
}
