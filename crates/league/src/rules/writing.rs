//! Writes rules as a file that gives the same games and the same marks.

use super::{Cakes, LatePenalty, Limits, Rubric, Rules, Tiers};
use cake_plan::text::escape::json_line;

impl Rules {
    /// The text leaves out the table `[live]`, which may name people.
    pub fn to_toml(&self) -> String {
        let Rules {
            title,
            baselines,
            cakes,
            tiers: Tiers {
                slices,
                cakes: tier_cakes,
            },
            limits,
            rubric,
            late: LatePenalty {
                points,
                points_a_day,
            },
            live: _,
        } = self;
        let baselines = Vec::from_iter(baselines.iter().map(ToString::to_string));
        // JSON spells a text, and a list of texts, as TOML does.
        let top = format!(
            "title = {}baselines = {}",
            json_line(title),
            json_line(&baselines)
        );
        let tiers = format!("[tiers]\nslices = {slices:?}\ncakes = {tier_cakes}\n");
        let late = format!("[late]\npoints = {points}\npoints_a_day = {points_a_day}\n");
        [
            top,
            cakes.to_toml(),
            tiers,
            limits.to_toml(),
            rubric.to_toml(),
            late,
        ]
        .join("\n")
    }
}

impl Cakes {
    fn to_toml(&self) -> String {
        let Cakes {
            shape,
            goal,
            turns,
            head_start,
            slices,
            values,
            r#final,
            practice,
            standings,
        } = self;
        let goal = goal.name();
        format!(
            "[cakes]\nshape = \"{shape}\"\ngoal = \"{goal}\"\nturns = \"{turns}\"\n\
             head-start = \"{head_start}\"\nslices = {slices:?}\nvalues = \"{values}\"\n\
             final = {final}\npractice = {practice}\nstandings = {standings}\n"
        )
    }
}

impl Limits {
    fn to_toml(&self) -> String {
        let Limits {
            move_cpu_seconds,
            move_wall_seconds,
            startup_seconds,
            memory_mib,
            move_fuel,
        } = self;
        let keyed = [
            ("move_cpu_seconds", move_cpu_seconds),
            ("move_wall_seconds", move_wall_seconds),
            ("startup_seconds", startup_seconds),
            ("memory_mib", memory_mib),
            ("move_fuel", move_fuel),
        ];
        let lines = keyed.map(|(key, value)| value.map(|value| format!("{key} = {value}\n")));
        format!(
            "[limits]\n{}",
            String::from_iter(lines.into_iter().flatten())
        )
    }
}

impl Rubric {
    fn to_toml(&self) -> String {
        let Rubric {
            regret,
            baselines,
            tiers,
            reference,
        } = self;
        format!(
            "[rubric]\nregret = {regret}\nbaselines = {baselines}\ntiers = {tiers}\n\
             reference = \"{reference}\"\n"
        )
    }
}
