//! The store's format: its tables, and the types of the JSON in them.
//!
//! These types belong to the store alone, and are converted to and from those of other crates. So a
//! message or a plan can change with no migration. Any change to their JSON needs a new format.

/// Defines the stored form of an enum whose variants hold nothing, with a conversion each way.
macro_rules! stored_enum {
    ($stored:ident for $public:ty { $($variant:ident = $name:literal),+ $(,)? }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        pub enum $stored {
            $(#[serde(rename = $name)] $variant),+
        }

        impl From<$public> for $stored {
            fn from(value: $public) -> Self {
                match value {
                    $(<$public>::$variant => Self::$variant),+
                }
            }
        }

        impl From<$stored> for $public {
            fn from(stored: $stored) -> Self {
                match stored {
                    $($stored::$variant => Self::$variant),+
                }
            }
        }
    };
}

/// Converts each way between a stored struct and a public one that has the same fields.
macro_rules! convert_fields {
    ($stored:ident for $public:ty { $($field:ident),+ $(,)? }) => {
        impl From<$public> for $stored {
            fn from(value: $public) -> Self {
                Self { $($field: value.$field.into()),+ }
            }
        }

        impl From<$stored> for $public {
            fn from(stored: $stored) -> Self {
                Self { $($field: stored.$field.into()),+ }
            }
        }
    };
}

pub mod kind;
pub mod plan;
pub mod player;
pub mod results;
pub mod run;
pub mod service;
pub mod tally;

/// The number of today's format, which SQLite keeps as the file's `user_version`.
pub const FORMAT: i32 = 4;
/// This is `CAKE` in ASCII.
pub const APPLICATION_ID: i32 = 0x4341_4b45;

/// The SQL that makes today's tables, each part with the format that added it.
pub const TABLES: [(i32, &str); 3] = [
    (2, include_str!("format2.sql")),
    (3, include_str!("format3.sql")),
    (4, include_str!("format4.sql")),
];

/// Why JSON of the right shape still stands for no value.
#[derive(Debug, thiserror::Error)]
pub enum Malformed {
    #[error(transparent)]
    Name(#[from] cake_game::InputError),
    #[error(transparent)]
    Params(#[from] cake_proto::ParamsError),
    #[error("it names a player that it lacks")]
    MissingPlayer,
    #[error("it lacks the files of a bot, or a list of cakes")]
    MissingContent,
    #[error("its search is of no known kind")]
    Search,
    #[error("its margins do not fit their bins")]
    Histogram,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
