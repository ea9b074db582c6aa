//! The request for a run.

use crate::args::grid::GridArgs;
use crate::commands::duel::DuelArgs;
use crate::commands::tune::TuneArgs;
use crate::commands::worst::WorstArgs;
use clap::Args;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::openapi::schema::{ArrayBuilder, ObjectBuilder, OneOfBuilder, SchemaType, Type};
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

/// A grid file's keys, and these. `{}` is the paper's grid.
#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Submission {
    #[serde(flatten)]
    #[schema(value_type = GridKeys)]
    pub grid: Map<String, Value>,
    /// Shown in lists and reports.
    pub label: Option<String>,
    /// A run whose seed, grid, cakes and bots stand for what is not given.
    pub like: Option<String>,
    /// A run whose games are taken over.
    pub reuse: Option<String>,
    /// Makes it a duel.
    pub duel: Option<DuelArgs>,
    /// Makes it a search for a strategy's worst cakes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worst: Option<WorstArgs>,
    /// Makes it a tuning.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tune: Option<TuneArgs>,
    /// Each can then be named as a strategy.
    pub bots: Vec<SubmittedBot>,
    /// Whether to go on without the bots that cannot start.
    pub skip_broken: bool,
    /// In place of `cakes`.
    pub cakes_upload: Option<SubmittedCakes>,
}

#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct SubmittedBot {
    /// One of your uploads: a source file, a zip or a WebAssembly module.
    pub upload: Option<String>,
    /// In place of `upload`, why the bot could not be read.
    pub broken: Option<String>,
    /// What the grid calls it. The default is the upload's `bot`.
    pub name: Option<String>,
    pub display_name: Option<String>,
    /// Where you have it. It is shown in commands, and never opened.
    pub path: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SubmittedCakes {
    /// One of your uploads.
    pub upload: String,
    /// Where you have it. It is shown in commands, and never opened. The default is the upload's name.
    pub path: Option<String>,
}

/// The keys are the grid's flags, and take what those do as well as JSON's own numbers and lists.
struct GridKeys;

impl ToSchema for GridKeys {}

impl PartialSchema for GridKeys {
    fn schema() -> RefOr<Schema> {
        let scalar = || {
            let types = [Type::String, Type::Number, Type::Boolean, Type::Null];
            ObjectBuilder::new().schema_type(SchemaType::from_iter(types))
        };
        let flags = GridArgs::augment_args(clap::Command::new(""));
        let mut keys = ObjectBuilder::new();
        for flag in flags.get_arguments() {
            keys = match flag.get_long() {
                None | Some("grid") => keys,
                Some("cakes") => {
                    let about = "The cakes themselves, as in a JSON file of cakes, such as [[3, 1, 4]]. A file's name is refused";
                    let any = ObjectBuilder::new().schema_type(SchemaType::AnyValue);
                    keys.property("cakes", any.description(Some(about)))
                }
                Some(key) => {
                    let value = OneOfBuilder::new()
                        .item(scalar())
                        .item(ArrayBuilder::new().items(scalar()))
                        .description(flag.get_help().map(ToString::to_string));
                    keys.property(key, value)
                }
            };
        }
        keys.into()
    }
}
