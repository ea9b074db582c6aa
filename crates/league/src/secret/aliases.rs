//! The names under which entries are posted.

use super::Secret;
use std::collections::{BTreeMap, BTreeSet};

const FLAVOURS: &str = "Almond Apple Apricot Banana Caramel Carrot Cherry Chestnut Cinnamon Cocoa Coconut \
    Coffee Fig Ginger Hazelnut Honey Lemon Lime Mango Maple Mint Nutmeg Orange Peach Pear Pecan Pistachio \
    Plum Quince Raspberry Vanilla Walnut";
const CAKES: &str = "Baklava Biscuit Brioche Brownie Bun Cannoli Cheesecake Churro Cobbler Cookie Crumble \
    Cupcake Doughnut Eclair Flan Gateau Macaron Meringue Mochi Muffin Pancake Pavlova Pie Pudding Roulade \
    Scone Souffle Sponge Strudel Torte Trifle Waffle";

impl Secret {
    /// An alias such as `Lemon Strudel 4821` for each name, by name. It depends only on the secret and
    /// that name, unless two draw the same one of nine million: the later in the alphabet draws again.
    ///
    /// Use another secret than the league's, as anyone who has it can tell whose an alias is.
    pub fn aliases<'a>(
        &self,
        names: impl IntoIterator<Item = &'a str>,
    ) -> BTreeMap<String, String> {
        let [flavours, cakes] = [FLAVOURS, CAKES].map(|words| Vec::from_iter(words.split(' ')));
        let mut aliases = BTreeMap::new();
        let mut taken = BTreeSet::new();
        for name in BTreeSet::from_iter(names) {
            let draw = |attempt: u64| {
                let number = self.number(&format!("alias {attempt} {name}"));
                let [flavour, cake, ..] = number.to_le_bytes().map(usize::from);
                let flavour = flavours[flavour % flavours.len()];
                let cake = cakes[cake % cakes.len()];
                let digits = 1000 + (number >> 16) % 9000;
                format!("{flavour} {cake} {digits}")
            };
            let alias = (0..).map(draw).find(|alias| taken.insert(alias.clone()));
            aliases.extend(alias.map(|alias| (name.to_owned(), alias)));
        }
        aliases
    }
}
