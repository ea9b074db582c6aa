//! The list of commands in `--help`, in groups, which clap cannot make by itself.

use clap::builder::Styles;

/// Each heading, and the commands under it.
const GROUPS: [(&str, &str); 7] = [
    ("Experiments", "submit duel worst tune strategies"),
    ("Runs", "runs status report export resume cancel delete"),
    ("Keeping and checking runs", "backup verify"),
    ("Single games", "play solve replay"),
    ("Your own bots, and a class's", "new-bot check-bot league"),
    ("A service for many people", "serve token share unshare"),
    ("Shell", "completions"),
];

/// Returns the text for [`clap::Command::help_template`].
pub fn template<Commands: clap::Subcommand>() -> String {
    let all = Commands::augment_subcommands(clap::Command::default());
    let styles = Styles::default();
    let header = styles.get_header();
    let literal = styles.get_literal();
    let mut text = "{about}\n\n{usage-heading} {usage}\n".to_owned();
    for (heading, names) in GROUPS {
        text += &format!("\n{header}{heading}:{header:#}\n");
        for command in names
            .split(' ')
            .filter_map(|name| all.find_subcommand(name))
        {
            let name = command.get_name();
            let about = command.get_about().cloned().unwrap_or_default();
            text += &format!("  {literal}{name:11}{literal:#}  {about}\n");
        }
    }
    text + &format!("\n{header}Options:{header:#}\n{{options}}{{after-help}}")
}
