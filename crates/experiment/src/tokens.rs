//! The tokens that let people use the service of a store.

use crate::error::{Result, RunsError};
use cake_game::wording::quoted;
use cake_plan::text::escape::{json_line, printable};
use cake_report::document::{Table, markdown_table};
use cake_report::{Format, SCHEMA, csv};
use cake_store::Store;
use serde::{Deserialize, Serialize};

pub use cake_store::Role;

const LONGEST_NAME: usize = 64;

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NewToken {
    schema: u32,
    pub name: String,
    pub role: Role,
    /// Only its hash is kept, so it is never shown again.
    pub token: String,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TokenList {
    schema: u32,
    tokens: Vec<Holder>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
struct Holder {
    name: String,
    role: Role,
    created: String,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Revoked {
    schema: u32,
    revoked: String,
}

impl NewToken {
    pub fn add(store: &Store, name: &str, role: Role) -> Result<Self> {
        let is_plain = printable(name.trim()) == name && name.contains(char::is_alphanumeric);
        if !is_plain || name.chars().count() > LONGEST_NAME {
            return Err(RunsError::bad_input(format!(
                "{} is no name: give up to {LONGEST_NAME} characters, with a letter or a digit, and no space at either end",
                quoted(name)
            )));
        }
        let token = store.add_token(name, role)?;
        let taken = || format!("{} has a token; revoke it to make another", quoted(name));
        Ok(NewToken {
            schema: SCHEMA,
            name: name.to_owned(),
            role,
            token: token.ok_or_else(|| RunsError::bad_input(taken()))?,
        })
    }

    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Json => json_line(self),
            _ => format!("{}\n", printable(&self.token)),
        }
    }
}

impl TokenList {
    pub fn of(store: &Store) -> Result<Self> {
        let holders = store.tokens()?.into_iter().map(|token| Holder {
            name: token.name,
            role: token.role,
            created: token.created,
        });
        Ok(TokenList {
            schema: SCHEMA,
            tokens: holders.collect(),
        })
    }

    pub fn render(&self, format: Format) -> String {
        let rows = self
            .tokens
            .iter()
            .map(|holder| [&holder.name, holder.role.name(), &holder.created]);
        let mut table = Table::new().text("name").text("role").text("created (UTC)");
        for row in rows.clone() {
            table.row(row);
        }
        match format {
            Format::Json => json_line(self),
            Format::Csv => csv::to_string(["name", "role", "created"], rows),
            _ if self.tokens.is_empty() => {
                "No tokens yet. `coordinator token add NAME` makes one.\n".to_owned()
            }
            Format::Markdown => markdown_table(&table),
            _ => table.render(),
        }
    }
}

impl Revoked {
    pub fn revoke(store: &Store, name: &str) -> Result<Self> {
        if !store.revoke(name)? {
            let name = quoted(name);
            return Err(RunsError::bad_input(format!("{name} has no token")));
        }
        Ok(Revoked {
            schema: SCHEMA,
            revoked: name.to_owned(),
        })
    }

    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Json => json_line(self),
            _ => format!("{} is shut out\n", printable(&self.revoked)),
        }
    }
}
