//! Chooses the toolchain of each bundle from what machines have. The same offers always give the
//! same choice, however many workers make each.

use cake_plan::plan::Plan;
use cake_proto::{Offer, Player, Toolchain};
use cake_runner::bots::entry::Content;
use cake_runner::bots::{BotRegistry, StartError, check_toolchain, packages_of, toolchain_here};
use std::path::Path;

/// A player that is a bundle, with its files.
#[derive(Clone, Copy)]
pub struct BundledBot<'a> {
    pub player: &'a Player,
    pub content: &'a Content,
    /// The folder of this machine's bots file, in which a command's interpreter may lie.
    pub folder: Option<&'a Path>,
}

impl BundledBot<'_> {
    /// What a run on this machine would record for it.
    pub fn toolchain_here(self) -> Result<Option<Toolchain>, StartError> {
        toolchain_here(self.content, self.folder)
    }
}

/// The machines that play an executor's runs.
pub enum Machines {
    This,
    Workers(Vec<Offer>),
}

impl Machines {
    /// Whether any of them can play the bot with the toolchain that it has recorded.
    pub fn provide(&self, bot: BundledBot) -> bool {
        match (self, bot.player.toolchain()) {
            (Machines::This, Some(wanted)) => {
                check_toolchain(bot.content, bot.folder, wanted).is_ok()
            }
            (Machines::This, None) => matches!(bot.toolchain_here(), Ok(None)),
            (Machines::Workers(offers), _) => {
                offers.iter().any(|offer| offer.has_bundle(bot.player))
            }
        }
    }

    /// Gives a toolchain for each of the `unchosen` bots, or `None` if no machine offers it one.
    /// `chosen` are the run's other bots.
    pub fn choose(&self, chosen: &[&Player], unchosen: &[BundledBot]) -> Vec<Option<Toolchain>> {
        let here = |bot: &BundledBot| bot.toolchain_here().ok().flatten();
        match self {
            Machines::This => unchosen.iter().map(here).collect(),
            Machines::Workers(offers) => choose(offers, chosen, unchosen),
        }
    }
}

/// Each bundle of the plan, with its place among the players.
pub fn bundles_of<'a>(
    plan: &'a Plan,
    registry: &'a BotRegistry,
) -> impl Iterator<Item = (usize, BundledBot<'a>)> {
    let players = plan.players.iter().enumerate();
    players
        .filter(|(_, player)| player.is_bundle())
        .filter_map(|(place, player)| {
            let content = plan.content_of(player)?;
            let folder = registry.folder();
            Some((
                place,
                BundledBot {
                    player,
                    content,
                    folder,
                },
            ))
        })
}

/// Gives a toolchain for each of the `unchosen` bots, or `None` if no worker offers it one. `chosen`
/// are the run's other bots that workers can play. As many bots as possible get the toolchains of
/// one offer, since the two bots of a game play on one worker.
fn choose(offers: &[Offer], chosen: &[&Player], unchosen: &[BundledBot]) -> Vec<Option<Toolchain>> {
    let mut choices = vec![None; unchosen.len()];
    // The entries of one language all get one release, whichever workers play them.
    let entries = chosen.iter().filter(|player| player.language().is_some());
    let mut releases: Vec<Toolchain> = entries.filter_map(|it| it.toolchain().cloned()).collect();
    loop {
        let candidates = offers.iter().map(|offer| {
            let toolchains: Vec<(usize, Toolchain)> = (0..unchosen.len())
                .filter(|&place| choices[place].is_none())
                .filter_map(|place| Some((place, offered(offer, unchosen[place], &releases)?)))
                .collect();
            (Merit::of(offer, chosen, unchosen, &toolchains), toolchains)
        });
        let useful = candidates.filter(|(_, toolchains)| !toolchains.is_empty());
        let Some((_, best)) = useful.max() else {
            return choices;
        };
        for (place, toolchain) in best {
            if unchosen[place].player.language().is_some() {
                releases.push(toolchain.clone());
            }
            choices[place] = Some(toolchain);
        }
    }
}

/// What the bot would record if workers with this offer played it.
fn offered(offer: &Offer, bot: BundledBot, releases: &[Toolchain]) -> Option<Toolchain> {
    let own = offer.toolchain_for(bot.player)?;
    let Some(language) = bot.player.language() else {
        return Some(own.clone());
    };
    let release = releases.iter().find(|release| release.language == language);
    let fits = release.is_none_or(|release| release.is_same_release(own));
    fits.then(|| own.for_imports(&packages_of(bot.content)))
}

/// How well an offer suits a run. The fields are compared in order, and more is better.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Merit {
    /// The bots that these workers could play.
    bots: usize,
    /// The imported packages that they have.
    packages: usize,
    /// The bots that this machine would play alike, so that it can check them and stand in.
    like_here: usize,
    /// The numbers of each version. A newer toolchain understands more programs.
    versions: Vec<Vec<u32>>,
}

impl Merit {
    fn of(
        offer: &Offer,
        chosen: &[&Player],
        unchosen: &[BundledBot],
        toolchains: &[(usize, Toolchain)],
    ) -> Merit {
        let provided = chosen.iter().filter(|player| offer.has_bundle(player));
        let is_like_here = |(place, toolchain): &&(usize, Toolchain)| {
            let here = unchosen[*place].toolchain_here();
            here.is_ok_and(|here| here.as_ref() == Some(toolchain))
        };
        let numbers = |toolchain: &Toolchain| {
            let parts = toolchain.version.split('.');
            parts.filter_map(|part| part.parse().ok()).collect()
        };
        let each = || toolchains.iter().map(|(_, toolchain)| toolchain);
        Merit {
            bots: provided.count() + toolchains.len(),
            packages: each().map(|toolchain| toolchain.installed().count()).sum(),
            like_here: toolchains.iter().filter(is_like_here).count(),
            versions: each().map(numbers).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use cake_proto::Language;

    fn offer(version: &str, packages: &[&str]) -> Offer {
        let package = |name: &&str| (name.to_string(), Some("1".to_owned()));
        let python = Toolchain {
            language: Language::Python,
            name: "Mock".to_owned(),
            version: version.to_owned(),
            packages: packages.iter().map(package).collect(),
        };
        Offer {
            toolchains: vec![python],
            ..Offer::default()
        }
    }

    fn entry(file: &str, source: &str) -> (Player, Content) {
        let content = Content::from_upload(file, source.as_bytes().into()).unwrap();
        (content.player(file), content)
    }

    fn described(offers: &[Offer], chosen: &[&Player], bots: &[&(Player, Content)]) -> Vec<String> {
        let bots = Vec::from_iter(bots.iter().map(|(player, content)| BundledBot {
            player,
            content,
            folder: None,
        }));
        let choices = choose(offers, chosen, &bots).into_iter();
        choices
            .map(|choice| choice.map_or("none".to_owned(), |it| it.with_packages()))
            .collect()
    }

    #[test]
    fn a_run_takes_the_offer_with_its_packages_or_else_the_newest() {
        let plain = entry("plain.py", "def choose(turn): return turn.legal[0]");
        let learner = entry("learner.py", "import numpy\ndef choose(turn): return 0");
        let script = entry(
            "script.js",
            "function choose(turn) { return turn.legal[0] }",
        );
        let mut offers = [offer("3.9", &["numpy"]), offer("3.12", &["flask"])];
        for _ in 0..2 {
            assert_eq!(described(&offers, &[], &[&plain]), ["Mock 3.12"]);
            assert_eq!(
                described(&offers, &[], &[&plain, &learner, &script]),
                ["Mock 3.9", "Mock 3.9 (numpy 1)", "none"]
            );
            offers.reverse();
        }
        let mut earlier = plain.0.clone();
        earlier.set_toolchain(Some(offer("3.12", &[]).toolchains.remove(0)));
        assert_eq!(described(&offers, &[&earlier], &[&learner]), ["Mock 3.12"]);
    }
}
