//! What students are given: the assignment, the starters, and a script that tries a bot.
//!
//! The kit's cakes come from a secret that everyone knows, so it tells nothing of a league's own.

mod practice;

use crate::cake_sets::{CakeSets, Stage};
use crate::pages::assignment;
use crate::rules::Rules;
use crate::secret::Secret;
use cake_plan::check::Trials;
use cake_plan::plan::Plan;
use cake_proto::{Language, Toolchain};
use cake_runner::bots::starters;
use std::collections::BTreeMap;

const SCRIPT: &str = include_str!("try.py");
/// The script has this where its data go.
const PLACE_OF_DATA: &str = "<practice cakes>";

impl Rules {
    /// The assignment as a page. `toolchains` are those that will play the bots.
    pub fn assignment(&self, toolchains: &[Toolchain]) -> String {
        assignment::page(self, toolchains)
    }

    /// The contents of the kit's files, by their relative paths.
    pub fn kit(&self, toolchains: &[Toolchain]) -> BTreeMap<String, String> {
        let data = practice::as_json(self, &self.public_cakes());
        let mut files = BTreeMap::from([
            ("assignment.html".to_owned(), self.assignment(toolchains)),
            ("try.py".to_owned(), SCRIPT.replace(PLACE_OF_DATA, &data)),
            ("rules.toml".to_owned(), self.to_toml()),
        ]);
        // The script plays Python bots, so that starter is always there.
        let languages = toolchains.iter().map(|toolchain| toolchain.language);
        for starter in languages.chain([Language::Python]).map(starters::of) {
            let support = starter.support.map(|file| (file.file_name, file.text));
            for (name, text) in [(starter.file_name, starter.text)]
                .into_iter()
                .chain(support)
            {
                files.insert(format!("starters/{name}"), text.to_owned());
            }
        }
        files
    }

    /// The kit's practice cakes, for checking a bot on.
    pub fn trials(&self, cakes: Option<u64>) -> Trials {
        let set = self.public_cakes().baselines;
        let plan = Plan::on_cakes(set.rules, set.list, set.seed, Vec::new(), Vec::new());
        Trials::of_plan(&plan, cakes)
    }

    fn public_cakes(&self) -> CakeSets {
        CakeSets::draw(self, &Secret::PUBLIC, Stage::Practice)
    }
}
