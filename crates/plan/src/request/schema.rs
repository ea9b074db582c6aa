//! The OpenAPI schema of a request.

use super::RunRequest;
use crate::grid::GridKey;
use strum::VariantArray;
use utoipa::openapi::schema::{
    AdditionalProperties, ArrayBuilder, ObjectBuilder, OneOfBuilder, SchemaType, Type,
};
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

/// The keys of an object, each with its description.
type Keys = &'static [(&'static str, &'static str)];

#[rustfmt::skip]
const DUEL_KEYS: Keys = &[
    ("a", "The strategy that the verdict is about."),
    ("b", "Its opponent."),
    ("elo0", "The lead at which `a` is \"not stronger\". The default is 0."),
    ("elo1", "The lead at which `a` is \"stronger\". The default is 5."),
    ("alpha", "The chance of a wrong \"stronger\". The default is 0.05."),
    ("beta", "The chance of a wrong \"not stronger\". The default is 0.05."),
    ("model", "The scale of `elo0` and `elo1`: `logistic`, the default, or `normalized`. A duel by margin is always normalized."),
    ("by", "What is tested: `score`, the default, or `margin`, which also tells apart games that have the same winner."),
];

#[rustfmt::skip]
const WORST_KEYS: Keys = &[
    ("a", "The strategy or bot to find cakes for."),
    ("against", "Its opponent. The default is `minimax`."),
    ("seat", "Whether `a` moves `first`, the default, or `second`."),
    ("by", "What is to be worst: the `share` that `a` gets of the cake, which is the default, its `margin`, or its `regret` against perfect play."),
    ("budget", "The most cakes to try. If there are no more, all are tried. The default is 1e7, and fewer for slow players."),
    ("chains", "The number of independent searches that share the budget. By default it follows from the budget."),
];

#[rustfmt::skip]
const TUNING_KEYS: Keys = &[
    ("a", "A bot, or a built-in with ranges in its name, such as `noisy:0..1:minimax`."),
    ("against", "Its opponents, which count equally."),
    ("param", "The numbers that the bot gets in `params`, each as `NAME=LOW..HIGH` or `NAME=LOW..HIGH:STEP`."),
    ("by", "What to maximise: `score`, the default, or `margin`."),
    ("target", "The scores, from 0 to 1, to find a setting for, in place of the strongest setting."),
    ("generations", "The number of generations, of 12 candidates each. The default is 10, and 5 more for each range."),
    ("seat", "Whether `a` moves `first` or `second`. By default it takes both seats, which count equally."),
];

fn description(key: GridKey) -> &'static str {
    match key {
        GridKey::Strategies => "Every ordered pair of these plays: built-in strategies, or bots.",
        GridKey::First => "The strategies that move first.",
        GridKey::Second => "The strategies that move second.",
        GridKey::Slices => {
            "The sizes of cake: 32, a list as 31,32, a range as 8..16, one in steps as 8..64:8, or one that doubles as 16..512:x2."
        }
        GridKey::Values => {
            "The slices' values: uniform:LOW..HIGH, normal:MEAN:SD, exponential:MEAN or permutation. A list sweeps."
        }
        GridKey::Shape => {
            "ring (the first player opens anywhere), row (only at an end), or both. The default is the shape that your own cakes have, or else ring."
        }
        GridKey::Goal => {
            "most, the default, if the larger sum wins; least if the smaller does; or both."
        }
        GridKey::Turns => {
            "Who takes each slice, as a pattern that repeats, such as ABBA. A is the first player. The default is AB. A list sweeps."
        }
        GridKey::HeadStart => {
            "Points in the second player's favour, or fair, with which perfect play draws on every cake. The default is 0. A list sweeps."
        }
        GridKey::Cakes => {
            "The cakes themselves, as in a JSON file of cakes, such as [[3, 1, 4]]. A file's name is refused."
        }
        GridKey::Layout => {
            "How an uploaded file holds its cakes: rows, columns, counted (a count and then that many values, repeated) or long (one slice a row). A file that may have several is refused without it."
        }
        GridKey::Columns => "The columns of an uploaded file that hold slices, such as B:F or B:.",
        GridKey::Rows => "The lines of an uploaded file that hold slices, such as 2:9 or 2:.",
        GridKey::Encoding => {
            "The encoding of an uploaded file, such as windows-1252. The default is UTF-8, or what a byte-order mark says."
        }
        GridKey::Games => {
            "The games for each pair on each kind of cake, such as 500 or 1e6. In a duel or with a precision, this is the cap."
        }
        GridKey::Seed => "The same seed gives the same cakes and the same games. The default is 1.",
        GridKey::Regret => "Whether to measure what each seat loses against perfect play.",
        GridKey::Precision => {
            "Each pair plays until its win rate's 95% interval is within this many percentage points."
        }
        GridKey::Engine => {
            "auto, the default, plain, portable, avx2 or avx512. All give the same games."
        }
        GridKey::BatchGames => {
            "The games in a batch. The default is as many as take a fraction of a second."
        }
        GridKey::CostGames => {
            "The games of each pair to time on the plain engine, or 0 for none. The default is a short sample."
        }
    }
}

fn of_types(types: impl IntoIterator<Item = Type>) -> ObjectBuilder {
    ObjectBuilder::new().schema_type(SchemaType::from_iter(types))
}

/// A key takes what its flag does, as well as JSON's own numbers and lists.
fn spelt_as_a_flag(description: &str) -> OneOfBuilder {
    let scalar = || of_types([Type::String, Type::Number, Type::Boolean, Type::Null]);
    OneOfBuilder::new()
        .item(scalar())
        .item(ArrayBuilder::new().items(scalar()))
        .description(Some(description))
}

fn text(description: &str) -> ObjectBuilder {
    of_types([Type::String, Type::Null]).description(Some(description))
}

fn options(description: &str, keys: Keys, required: &[&str]) -> ObjectBuilder {
    let mut object = of_types([Type::Object, Type::Null])
        .description(Some(description))
        .additional_properties(Some(AdditionalProperties::FreeForm(false)));
    for &(key, description) in keys {
        object = object.property(key, spelt_as_a_flag(description));
    }
    for &key in required {
        object = object.required(key);
    }
    object
}

impl ToSchema for RunRequest {}

impl PartialSchema for RunRequest {
    fn schema() -> RefOr<Schema> {
        let mut request = ObjectBuilder::new().description(Some(
            "What to play. It has a grid file's keys, and at most one of `duel`, `worst` and `tune`. `{}` is the paper's grid.",
        ));
        for &key in GridKey::VARIANTS {
            let name: &str = key.into();
            request = if key == GridKey::Cakes {
                let any_value = ObjectBuilder::new().schema_type(SchemaType::AnyValue);
                request.property(name, any_value.description(Some(description(key))))
            } else {
                request.property(name, spelt_as_a_flag(description(key)))
            };
        }
        let like = text("A run whose seed, grid, cakes and bots stand for what is not given.");
        let skip_broken = spelt_as_a_flag("Whether to go on without the bots that cannot start.");
        let share = "Whether every member may see the run. By default they may, unless it has bots or cakes of its own, or draws on a private run.";
        let duel = "This makes the run a duel. What is not given comes from the duel that `like` names, or else is the default.";
        let worst = "This makes the run a search for a strategy's worst cakes.";
        let tune = "This makes the run a search for a strategy's best parameters.";
        request
            .property(
                "label",
                text("A name for the run, shown in lists and reports."),
            )
            .property("like", like)
            .property("reuse", text("A run whose games are taken over."))
            .property("skip-broken", skip_broken)
            .property("share", spelt_as_a_flag(share))
            .property("duel", options(duel, DUEL_KEYS, &[]))
            .property("worst", options(worst, WORST_KEYS, &["a"]))
            .property("tune", options(tune, TUNING_KEYS, &["a", "against"]))
            .into()
    }
}
