//! Builds and runs the C++ baseline.

use crate::Result;
use std::process::Command;
use tempfile::TempDir;

const SOURCE: &str = include_str!("../../baselines/paper_grid.cpp");

pub struct Baseline {
    folder: TempDir,
}

fn stdout_of(command: &mut Command) -> Result<String> {
    let output = command
        .output()
        .map_err(|error| format!("cannot run {command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!(
            "{command:?} failed: {}",
            String::from_utf8_lossy(&output.stderr)
        )
        .into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

impl Baseline {
    pub fn build() -> Result<Baseline> {
        let folder = TempDir::new()?;
        std::fs::write(folder.path().join("baseline.cpp"), SOURCE)?;
        let arguments = ["-O3", "-march=native", "baseline.cpp", "-o", "baseline"];
        stdout_of(Command::new("c++").args(arguments).current_dir(&folder))?;
        Ok(Baseline { folder })
    }

    /// CPU nanoseconds a game.
    pub fn nanos(&self, players: [&str; 2]) -> Result<f64> {
        let games = if players.contains(&"dfs") {
            "300"
        } else {
            "8000"
        };
        let printed = stdout_of(
            Command::new(self.folder.path().join("baseline"))
                .args(players)
                .arg(games),
        )?;
        let nanos = printed
            .split(' ')
            .next()
            .and_then(|figure| figure.parse().ok());
        nanos.ok_or_else(|| format!("the baseline printed {printed:?}").into())
    }
}
