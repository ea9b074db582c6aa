//! The CPUs and the toolchains behind a run's times, in words.

use super::distinct;
use cake_plan::text::units::listed;
use cake_proto::Machine;
use cake_store::record::RunStatus;

/// Each part is `None` if the run has nothing to say of it.
pub struct Equipment {
    pub cpus: Option<String>,
    pub compilers: Option<String>,
    pub bot_toolchains: Option<String>,
}

impl Equipment {
    pub fn of(run: &RunStatus) -> Self {
        let machines = run.machines();
        let named = |part: fn(&Machine) -> &Option<String>, unknown: &str| {
            let mut names = distinct(machines.iter().filter_map(|it| part(it).clone()));
            if !names.is_empty() && machines.iter().any(|it| part(it).is_none()) {
                names.push(unknown.to_owned());
            }
            listed_if_any(names)
        };
        let bots = run.outline.players.iter();
        let toolchains = bots.filter_map(|bot| Some(bot.toolchain()?.with_packages()));
        Equipment {
            cpus: named(|it| &it.cpu, "a CPU that was not recorded"),
            compilers: named(|it| &it.compiler, "a compiler that was not recorded"),
            bot_toolchains: listed_if_any(distinct(toolchains)),
        }
    }

    pub fn sentences(&self) -> String {
        let mut sentences = vec![match &self.cpus {
            Some(cpus) => format!("The times were taken on {cpus}."),
            None => "The run has no record of the CPU behind its times.".to_owned(),
        }];
        if let Some(compilers) = &self.compilers {
            sentences.push(format!("Built-in strategies were compiled by {compilers}."));
        }
        if let Some(toolchains) = &self.bot_toolchains {
            sentences.push(format!("Bots played with {toolchains}."));
        }
        sentences.join(" ")
    }
}

fn listed_if_any(names: Vec<String>) -> Option<String> {
    (!names.is_empty()).then(|| listed(names))
}
