//! `token`: who may use the service of a store.

use crate::args::output::{TABLE_OR_JSON, TextFormat, format_among};
use crate::context::Context;
use crate::failure::Result;
use cake_report::Format;

#[derive(clap::Subcommand)]
#[command(after_help = "Examples:
  coordinator token add ada
  coordinator token revoke ada")]
pub enum Command {
    /// Make a person's token, and print it this once
    Add(AddArgs),
    /// List who has a token
    List(TextFormat),
    /// End a person's token and log their browsers out; their runs stay
    Revoke(NameArgs),
}

#[derive(clap::Args)]
pub struct AddArgs {
    #[command(flatten)]
    pub person: NameArgs,
    /// Let them do all, with no limits
    #[arg(long)]
    pub admin: bool,
}

#[derive(clap::Args)]
pub struct NameArgs {
    /// The name that their runs have as owner
    pub name: String,
    /// The form of the result
    #[arg(long, default_value = "table", value_parser = format_among(TABLE_OR_JSON))]
    pub format: Format,
}

/// Works on the service that the user names, or else directly on its store.
#[cfg(feature = "service")]
pub fn run(command: Command, context: &Context) -> Result<()> {
    use crate::output::{Destination, remark};
    use cake_experiment::tokens::{NewToken, Revoked, TokenList};
    use cake_store::Role;

    let service = context.service()?;
    let text = match command {
        Command::Add(AddArgs { person, admin }) => {
            let role = if admin {
                Role::Administrator
            } else {
                Role::Member
            };
            let token = match service {
                Some(service) => service.add_token(&person.name, role)?,
                None => NewToken::add(&context.store.create()?, &person.name, role)?,
            };
            if person.format != Format::Json {
                remark(format!(
                    "The token of {} ({}), for CAKE_TOKEN and the login page. It is not shown again.",
                    token.name,
                    token.role.name()
                ));
            }
            token.render(person.format)
        }
        Command::List(output) => {
            let list = match service {
                Some(service) => service.tokens()?,
                None => TokenList::of(&context.store.create()?)?,
            };
            list.render(output.format)
        }
        Command::Revoke(person) => {
            let revoked = match service {
                Some(service) => service.revoke_token(&person.name)?,
                None => Revoked::revoke(&context.store.create()?, &person.name)?,
            };
            revoked.render(person.format)
        }
    };
    Destination::Stdout.write(&text)
}

#[cfg(not(feature = "service"))]
pub fn run(_command: Command, _context: &Context) -> Result<()> {
    Err(crate::features::NotBuilt::service("`token`").into())
}
