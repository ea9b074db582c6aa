//! Turns a request into a plan, as the commands do their flags, and opens no file for it.

use super::caller::{Caller, Result};
use crate::advice::Notice;
use crate::api::{Problem, Submission, SubmittedBot, SubmittedCakes};
use crate::args::grid::NOT_OF_A_DUEL;
use crate::commands::duel::NOT_A_DUEL;
use crate::commands::launch::check_reuse;
use crate::commands::search::{NO_SUCH_KEY, Search};
use crate::commands::submit::Earlier;
use crate::failure::Failure;
use cake_experiment::Demand;
use cake_experiment::grid::Grid;
use cake_experiment::input::{Limits, read_cakes};
use cake_experiment::plan::{CakeList, Plan};
use cake_experiment::players::{GivenBot, PlayerResolver};
use cake_experiment::store::{Store, Upload};
use cake_game::wording::quoted;
use cake_proto::Player;
use cake_runner::bots::entry::{HandIn, Language, display_name, id_of};
use serde::Deserialize;
use serde_json::{Map, Value};
use std::path::Path;
use std::sync::Arc;

const LONGEST_LABEL: usize = 200;
const LONGEST_TEXT: usize = 4096;
/// Of all of a run's bots, as they are unpacked.
const MOST_BOT_BYTES: usize = 256 << 20;
/// The ending of an upload that is a bundle, as the command line sends them.
pub const BUNDLE_ENDING: &str = ".entry";

/// A plan that the caller may play.
pub struct Resolved {
    pub plan: Plan,
    pub resolver: PlayerResolver,
    pub notices: Vec<Notice>,
    /// It has the cakes and bots of a run that is.
    pub is_private: bool,
}

pub fn resolve(caller: &Caller, store: &Store, request: &Submission) -> Result<Resolved> {
    check_length("label", request.label.as_deref(), LONGEST_LABEL)?;
    let (search, mut grid) = (search_of(request)?, grid_of(&request.grid)?);
    if let Some(cakes) = &request.cakes_upload {
        grid = grid.cakes(
            uploaded_cakes(store, cakes, &request.grid).map_err(|problem| problem.at("cakes"))?,
        );
    }
    let find = |name| Earlier::find(store, &caller.find(store, name)?.id).map_err(Problem::from);
    let earlier = request.like.as_deref().map(find).transpose()?;
    if let Some(earlier) = &earlier {
        let mut base = Grid::like(&earlier.plan);
        if let Some(duel) = &request.duel {
            base = duel.base(base)?;
        }
        grid = grid.over(base)?;
        if grid.needs_earlier_run() && !caller.may_manage(&earlier.summary.owner) {
            let detail = "that run's bots and cakes are its owner's; give your own in their place";
            return Err(Problem::forbidden(detail).at("like"));
        }
    }
    let mut resolver = caller.service.resolver()?.skip_broken(request.skip_broken);
    let mut room = MOST_BOT_BYTES;
    for bot in &request.bots {
        let bot = uploaded_bot(store, bot).map_err(|problem| problem.at("bots"))?;
        let bytes = bot.hand_in.as_ref().map_or(0, |bot| bot.bytes().len());
        room = room.checked_sub(bytes).ok_or_else(|| {
            let detail = format!(
                "they are past the limit of {} MiB in all",
                MOST_BOT_BYTES >> 20
            );
            Problem::invalid(detail).at("bots")
        })?;
        resolver.give(bot)?;
    }
    let plan = match (&request.duel, search) {
        (_, Some(search)) => search.resolve(&grid, &mut resolver)?,
        (None, None) => grid.resolve(&mut resolver)?,
        (Some(duel), None) => {
            let seats = duel.after(earlier.as_ref().map(|run| &run.plan));
            let (names, test) = seats.ok_or_else(|| match earlier {
                Some(_) => Problem::invalid(NOT_A_DUEL).at("like"),
                None => Problem::invalid("name its two strategies, `a` and `b`").at("duel"),
            })?;
            if let Some(key) = NOT_OF_A_DUEL
                .iter()
                .find(|key| request.grid.contains_key(**key))
            {
                return Err(Problem::invalid("a duel has no such key").at(key));
            }
            grid.resolve_duel(names, test, &mut resolver)?
        }
    };
    check_reuse(&plan, request.reuse.as_deref())?;
    let engine = caller.service.driver.check_engine(plan.engine);
    engine.map_err(|error| Problem::from(error).at("engine"))?;
    let demand = Demand::of(&plan);
    caller.check_games(&demand)?;
    caller.check_cpu(demand.cpu_seconds)?;
    let names_players = ["strategies", "first", "second"]
        .iter()
        .any(|key| request.grid.contains_key(*key))
        || request
            .duel
            .as_ref()
            .is_some_and(|duel| duel.named().is_some());
    let is_private = earlier.as_ref().is_some_and(|run| run.summary.is_private);
    let notices = earlier
        .filter(|_| !names_players)
        .map(|run| run.changed_bots(&plan));
    Ok(Resolved {
        plan,
        resolver,
        is_private,
        notices: notices.unwrap_or_default(),
    })
}

impl Resolved {
    pub fn has_bots(&self) -> bool {
        self.plan.players.iter().any(Player::is_bot)
    }
}

fn search_of(request: &Submission) -> Result<Option<Search>> {
    let search = match (&request.worst, &request.tune, &request.duel) {
        (None, None, _) => return Ok(None),
        (Some(worst), None, None) => Search::Worst(worst.clone()),
        (None, Some(tune), None) => Search::Tune(tune.clone()),
        _ => {
            return Err(Problem::invalid(
                "give only one of `duel`, `worst` and `tune`",
            ));
        }
    };
    let is_given = |key: &&str| match *key {
        "like" => request.like.is_some(),
        "reuse" => request.reuse.is_some(),
        key => request.grid.get(key).is_some_and(|value| !value.is_null()),
    };
    let unused = search.unused_keys().find(is_given);
    unused.map_or(Ok(Some(search)), |key| {
        Err(Problem::invalid(NO_SUCH_KEY).at(key))
    })
}

/// Each key is read alone first, so that an error can name it.
fn grid_of(keys: &Map<String, Value>) -> Result<Grid> {
    for (key, value) in keys {
        let alone = Map::from_iter([(key.clone(), value.clone())]);
        let grid = Grid::deserialize(alone).map_err(|error| Problem::invalid(error).at(key))?;
        if grid.unread_cakes().is_some() {
            let detail = "the service opens no file; give the cakes themselves, or an upload as `cakes-upload`";
            return Err(Problem::invalid(detail).at(key));
        }
    }
    Grid::deserialize(keys).map_err(Problem::invalid)
}

fn check_length(key: &str, text: Option<&str>, most: usize) -> Result<()> {
    match text.is_some_and(|text| text.chars().count() > most) {
        true => Err(Problem::invalid(format!("a {key} has at most {most} characters")).at(key)),
        false => Ok(()),
    }
}

pub fn own_upload(store: &Store, hash: &str) -> Result<(Upload, Arc<[u8]>)> {
    let missing = || {
        Problem::invalid(format!(
            "you have no upload {}; upload the file again",
            quoted(hash)
        ))
    };
    store.upload(hash)?.ok_or_else(missing)
}

fn uploaded_cakes(
    store: &Store,
    cakes: &SubmittedCakes,
    keys: &Map<String, Value>,
) -> Result<CakeList> {
    if keys.get("cakes").is_some_and(|cakes| !cakes.is_null()) {
        return Err(Problem::invalid("give `cakes` or `cakes-upload`, not both"));
    }
    check_length("path", cakes.path.as_deref(), LONGEST_TEXT)?;
    let (upload, bytes) = own_upload(store, &cakes.upload)?;
    let file = cakes.path.clone().unwrap_or(upload.name);
    let as_a_file = grid_of(keys)?.cakes_file(&file);
    let layout = as_a_file.unread_cakes().and_then(|(_, layout)| layout);
    let reading = read_cakes(&bytes[..], layout, Limits::RUN);
    let list = reading
        .map_err(|error| Failure::in_cakes(&file, error))?
        .list;
    Ok(CakeList { file, ..list })
}

/// What people call an upload, if its name is that of a bot's file.
pub fn bot_title(upload: &Upload) -> Option<String> {
    let name = upload.name.to_lowercase();
    let is_bot =
        Language::of_file(&name).is_some() || name.ends_with(".zip") || name.ends_with(".wasm");
    match upload.name.strip_suffix(BUNDLE_ENDING) {
        Some(title) => Some(title.to_owned()),
        None => is_bot.then(|| display_name(Path::new(&upload.name))),
    }
}

pub fn uploaded_bot(store: &Store, bot: &SubmittedBot) -> Result<GivenBot> {
    check_length("path", bot.path.as_deref(), LONGEST_TEXT)?;
    check_length("display name", bot.display_name.as_deref(), LONGEST_TEXT)?;
    let mut given = match (&bot.upload, &bot.broken, &bot.name) {
        (Some(hash), None, name) => {
            let (upload, bytes) = own_upload(store, hash)?;
            let title = bot_title(&upload).unwrap_or_else(|| upload.name.clone());
            let hand_in = HandIn::from_bytes(&upload.name, bytes);
            let mut given = GivenBot::new(name.clone().unwrap_or_else(|| id_of(&title)), hand_in);
            // A module that is named by its path has no other name.
            given.display_name = Some(title).filter(|_| !given.name.contains('.'));
            given.path = upload.name;
            given
        }
        (None, Some(cause), Some(name)) => GivenBot::new(name, Err(cause.clone())),
        _ => {
            return Err(Problem::invalid(
                "each has an `upload`, or else a `name` and why it is `broken`",
            ));
        }
    };
    given.display_name = bot.display_name.clone().or(given.display_name);
    given.path = bot.path.clone().unwrap_or(given.path);
    Ok(given)
}
