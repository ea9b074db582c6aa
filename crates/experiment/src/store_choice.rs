//! Which store a user means, and under whose name they use it.

use crate::error::{Result, RunsError};
use cake_store::{Store, StoreNotice, StoreOptions};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug)]
pub struct StoreChoice {
    named: Option<PathBuf>,
}

impl StoreChoice {
    /// Without a path it takes `CAKE_DB`. If that is unset, or the path is empty, it is the default store.
    pub fn new(named: Option<PathBuf>) -> Self {
        let named = named.or_else(|| std::env::var_os("CAKE_DB").map(PathBuf::from));
        StoreChoice {
            named: named.filter(|path| !path.as_os_str().is_empty()),
        }
    }

    /// The store's file, unless it is the default store.
    pub fn named(&self) -> Option<&Path> {
        self.named.as_deref()
    }

    /// Gives the key `db` if the user chose another store than their environment does.
    pub fn chosen_by(&self) -> Option<&'static str> {
        let is_chosen = self.named.is_some() && self.named != Self::new(None).named;
        is_chosen.then_some("db")
    }

    pub fn path(&self) -> Result<PathBuf> {
        match &self.named {
            Some(path) => Ok(path.clone()),
            None => Ok(Store::default_path()?),
        }
    }

    /// The options have the owner that the environment names, and log the store's notices.
    pub fn options(&self) -> Result<StoreOptions> {
        let path = self.path()?;
        let options = StoreOptions::new().on_notice(move |notice| log_notice(notice, &path));
        let named = |variable| std::env::var(variable).ok().filter(|name| !name.is_empty());
        let owner = ["CAKE_OWNER", "USER", "LOGNAME"]
            .into_iter()
            .find_map(named);
        Ok(match owner {
            Some(owner) => options.owner(owner),
            None => options,
        })
    }

    /// Opens the store to read it. A store that does not exist is empty, and is not made.
    pub fn open(&self) -> Result<Store> {
        Ok(self.options()?.open_existing(&self.path()?)?)
    }

    /// Opens the store to read it, where an empty one would hide a slip in its name.
    pub fn open_required(&self) -> Result<Store> {
        let path = self.path()?;
        if let Ok(false) = path.try_exists() {
            let message = format!("there is no store {}", path.display());
            return Err(RunsError::bad_input(message));
        }
        self.open()
    }

    /// Opens the store to change a run. A store that does not exist is not made.
    pub fn open_to_change(&self) -> Result<Store> {
        Ok(self.options()?.open_to_change(&self.path()?)?)
    }

    /// Opens the store to add to it, and makes it if it does not exist.
    pub fn create(&self) -> Result<Store> {
        Ok(self.options()?.open(&self.path()?)?)
    }
}

fn log_notice(notice: &StoreNotice, store: &Path) {
    let store = store.display();
    match notice {
        StoreNotice::WaitingForWriter => tracing::warn!(
            "waiting for another process to finish its turn at the store {store}; if it is suspended (Ctrl-Z), continue it or end it"
        ),
        StoreNotice::Upgraded { format } => tracing::info!(
            "upgraded the store {store} to format {format}, which older coordinators cannot open"
        ),
        StoreNotice::DamagedRun { run, cause } => {
            tracing::warn!(
                "run {run} of the store {store} is damaged, and was not upgraded: {cause}; `coordinator delete {run}` removes it"
            )
        }
    }
}
