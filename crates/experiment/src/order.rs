//! A request together with the files and functions of this machine that it draws on.

use crate::earlier::EarlierRun;
use crate::error::{Result, RunsError};
use crate::expected::ExpectedHashes;
use crate::files;
use crate::notices::{self, Notice};
use cake_game::wording::quoted;
use cake_plan::grid::{Grid, GridError, GridFile};
use cake_plan::input::Limits;
use cake_plan::plan::Plan;
use cake_plan::players::{NamedFunction, PlayerResolver, StartCheck};
use cake_plan::request::RunRequest;
use std::path::{Path, PathBuf};

/// This name stands for the built-in grid, where the name of a grid file is expected.
const PAPER: &str = "paper";

/// What a user of the command line or of Python asks for.
#[derive(Clone, Debug, Default)]
pub struct Order {
    /// The keys that the user gave. They override those of the grid file.
    pub request: RunRequest,
    /// A grid file, or `paper`.
    pub grid: Option<PathBuf>,
    /// A bots file or a folder of hand-ins. The default is `CAKE_BOTS`.
    pub bots: Option<PathBuf>,
    /// Whether entries may run on this machine even if it has no sandbox.
    pub trust_bots: bool,
    /// The functions that the request names as players.
    pub functions: Vec<NamedFunction>,
    /// The order is refused unless its bots and cakes have these hashes.
    pub expected: ExpectedHashes,
    /// The file that the run's report will be written to. It may be none of the order's own files.
    pub output: Option<PathBuf>,
}

/// An order whose grid file has been read. Its file of cakes has not been read yet.
pub struct OpenedOrder {
    /// The user's keys, laid over those of the grid file.
    pub request: RunRequest,
    own_keys: Grid,
    file_name: String,
    file: GridFile,
    output: Option<PathBuf>,
}

impl Order {
    /// Reads the order's files and resolves it on this machine. `earlier` is the run that its `like`
    /// names. The resolver that is returned holds the plan's bots.
    pub fn resolve(&self, earlier: Option<&EarlierRun>) -> Result<(Plan, PlayerResolver)> {
        self.resolve_with(earlier, None)
    }

    /// Like [`Self::resolve`], for a run whose bots must start elsewhere.
    pub(crate) fn resolve_with(
        &self,
        earlier: Option<&EarlierRun>,
        start_check: Option<StartCheck>,
    ) -> Result<(Plan, PlayerResolver)> {
        let bots = self.bots_path().or_else(|| earlier_bots(self, earlier?));
        let mut resolver = self
            .resolver(bots.as_deref())?
            .check_starts_with(start_check);
        let mut opened = self.open(&resolver)?;
        opened.request.grid = with_cakes_read(std::mem::take(&mut opened.request.grid))?;
        let resolved = opened
            .request
            .resolve(earlier.map(EarlierRun::for_request), &mut resolver)
            .map_err(|error| opened.locate(error.into()))?;
        opened.refuse_inputs(&resolver.input_paths())?;
        self.expected.check(&resolved.plan)?;
        for bot in &resolved.changed_bots {
            Notice::warning(bot).log();
        }
        for bot in &resolver.broken() {
            notices::of_skipped_bot(bot).log();
        }
        if let Some(bots) = resolver.unused_file() {
            notices::of_unused_bots(bots).log();
        }
        Ok((resolved.plan, resolver))
    }

    /// Gives the bots file or the folder that the user names, if there is one.
    pub fn bots_path(&self) -> Option<PathBuf> {
        bots_or_default(self.bots.clone())
    }

    /// Makes the resolver of this order's names, with the bots of the file or folder `bots`.
    pub fn resolver(&self, bots: Option<&Path>) -> Result<PlayerResolver> {
        let mut resolver = match bots {
            Some(path) => PlayerResolver::with_bots(path)?,
            None => PlayerResolver::default(),
        };
        for function in &self.functions {
            resolver.give_function(function);
        }
        Ok(resolver.trust_bots(self.trust_bots).open_paths(true))
    }

    /// Reads the grid file. If `resolver` has a folder of hand-ins, they take the free seats. So do
    /// the bots of a bots file that this order names, if it names no grid and no player.
    pub fn open(&self, resolver: &PlayerResolver) -> Result<OpenedOrder> {
        // The user's own keys come first, so that a fault in them is not blamed on the file.
        self.request.check()?;
        if self.grid.is_some() && self.request.like.is_some() {
            return Err(RunsError::at_key(
                "like",
                "an earlier run takes the place of a grid, so give only one of the two",
            ));
        }
        let mut opened = OpenedOrder {
            request: self.request.clone(),
            own_keys: self.request.grid.clone(),
            file_name: String::new(),
            file: GridFile::default(),
            output: self.output.clone(),
        };
        let is_paper = self.grid.as_deref().is_some_and(|path| path == PAPER);
        match self.grid.as_deref() {
            Some(_) if is_paper => {}
            Some(path) => opened.lay_over_file(path, resolver)?,
            None if self.bots.is_some() => opened.request.seat_declared_bots(resolver),
            None => {}
        }
        if !is_paper {
            opened.request.seat_hand_ins(resolver);
        }
        if let Some((cakes, _)) = opened.request.grid.unread_cakes() {
            opened.refuse_inputs(&[cakes])?;
        }
        Ok(opened)
    }
}

impl OpenedOrder {
    /// Refuses the order if its output would replace one of these files.
    pub fn refuse_inputs(&self, inputs: &[impl AsRef<Path>]) -> Result<()> {
        let output = self.output.as_deref();
        output.map_or(Ok(()), |output| files::refuse_inputs(output, inputs))
    }

    fn lay_over_file(&mut self, path: &Path, resolver: &PlayerResolver) -> Result<()> {
        self.refuse_inputs(&[path])?;
        self.file_name = files::name_of(path);
        self.file = self.read_grid_file(path)?.with_bots_beside_it(resolver);
        let request = std::mem::take(&mut self.request).over_file(&self.file);
        self.request = request.map_err(|error| match self.file.line_of(&error) {
            Some(line) => self.in_file(Some(line), error.into()),
            None => error.into(),
        })?;
        Ok(())
    }

    fn read_grid_file(&self, path: &Path) -> Result<GridFile> {
        if !files::is_stdin(path) && path.extension().is_none() && !path.exists() {
            let name = quoted(&path.to_string_lossy());
            let message = format!("{name} is neither a file nor the built-in grid, `{PAPER}`");
            return Err(RunsError::at_key("grid", message));
        }
        let source = files::open(path).map_err(|error| GridError::Unreadable(error.into()));
        match source.and_then(GridFile::read) {
            // What comes through a pipe lies in no folder.
            Ok(file) if path.starts_with("/dev/fd") || path == "/dev/stdin" => Ok(file),
            Ok(file) => Ok(file.in_folder(path.parent().unwrap_or(Path::new("")))),
            Err(GridError::File { line, message }) => {
                Err(self.in_file(Some(line), RunsError::bad_input(message)))
            }
            Err(error) => Err(self.in_file(None, error.into())),
        }
    }

    /// Adds the grid file's name and line to an error, if a key of that file is at fault.
    pub fn locate(&self, error: RunsError) -> RunsError {
        let keys = match (error.key(), error.player()) {
            (None, Some(_)) => vec!["first", "second"],
            (key, _) => Vec::from_iter(key),
        };
        let mut keys = keys.into_iter().filter(|key| !self.own_keys.sets(key));
        match keys.find_map(|key| self.file.line(key, error.player())) {
            Some(line) => self.in_file(Some(line), error),
            None => error,
        }
    }

    fn in_file(&self, line: Option<usize>, error: RunsError) -> RunsError {
        RunsError::InGridFile {
            file: self.file_name.clone(),
            line,
            error: Box::new(error),
        }
    }
}

/// Gives the bots file or the folder of the earlier run, if the order needs it again.
fn earlier_bots(order: &Order, earlier: &EarlierRun) -> Option<PathBuf> {
    let path = PathBuf::from(earlier.summary.bots_file.as_ref()?);
    order
        .request
        .needs_earlier_bots(&earlier.plan, &path)
        .then_some(path)
}

/// Reads the file of cakes that a grid names, if it names one.
fn with_cakes_read(grid: Grid) -> Result<Grid> {
    let Some((path, layout)) = grid.unread_cakes() else {
        return Ok(grid);
    };
    let cakes = files::read_cakes(path, layout, Limits::RUN)?;
    if files::is_stdin(path) || !path.is_file() {
        Ok(grid.piped_cakes(cakes))
    } else {
        Ok(grid.cakes(cakes))
    }
}

/// Falls back on `CAKE_BOTS`. An empty path, which is how compose passes an unset variable, is none.
pub(crate) fn bots_or_default(named: Option<PathBuf>) -> Option<PathBuf> {
    let path = named.or_else(|| std::env::var_os("CAKE_BOTS").map(PathBuf::from));
    path.filter(|path| !path.as_os_str().is_empty())
}
