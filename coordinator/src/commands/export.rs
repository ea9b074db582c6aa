//! `export`: every recorded game of a run, one a row.

use super::{Context, RunArg};
use crate::args::output::format_among;
use crate::args::output::format_by_ending;
use crate::failure::{Failure, Result};
use crate::output::{Destination, remark};
use cake_experiment::games::{PlayedGame, Replayer};
use cake_experiment::plan::{Cell, Plan};
use cake_experiment::record::Status;
use cake_experiment::report::Format;
use cake_experiment::store::{RunKey, Store};
use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::sync_channel;
use std::thread;

const FORMATS: &[Format] = &[Format::Csv, Format::Json];
/// A chunk is cut to hold about this many slices, and to take no longer than this to play.
const CHUNK_SLICES: usize = 1 << 15;
const CHUNK_NANOS: f64 = 20e6;
/// More would only wait for the one that writes.
const MOST_THREADS: usize = 16;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coordinator export last --output games.csv
  coordinator export last --format json | head -1")]
pub struct Args {
    #[command(flatten)]
    run: RunArg,

    /// json is one object a line [default: json for a .json or .jsonl file, else csv]
    #[arg(long, value_parser = format_among(FORMATS))]
    format: Option<Format>,

    /// Write the games to this file instead of stdout
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

/// Some games of one batch.
struct Chunk {
    cell: usize,
    games: Range<u64>,
    first_of_batch: u64,
    records: Arc<[u8]>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let destination = Destination::checked(args.output.as_deref())?;
    let format = args
        .format
        .or(format_by_ending(args.output.as_deref(), FORMATS))
        .unwrap_or(Format::Csv);
    let (store, run) = args.run.find(context)?;
    let (plan, status) = (store.plan(&run)?, store.summary(&run)?.status);
    if status != Status::Complete {
        remark(format!(
            "warning: run {} is {}, so these are only the games that it has recorded",
            run.id,
            status.name()
        ));
    }
    let mut out = destination.open()?;
    let mut write = |bytes: &[u8]| {
        out.write_all(bytes)
            .map_err(|error| destination.failure(error))
    };
    if format == Format::Csv {
        write(format!("{}\n", PlayedGame::CSV_HEADER).as_bytes())?;
    }
    stream(&store, &run, &plan, format, &mut write)?;
    out.flush().map_err(|error| destination.failure(error))
}

/// Deals chunks to the threads in turn and takes their rows in the same turn, so the order is kept.
fn stream(
    store: &Store,
    run: &RunKey,
    plan: &Plan,
    format: Format,
    write: &mut dyn FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let lost = || Failure::failed("a thread of the export ended early");
    thread::scope(|scope| {
        let start = |_| {
            let ((give, chunks), (finish, take)) = (sync_channel::<Chunk>(2), sync_channel(2));
            let work = move || {
                chunks
                    .iter()
                    .try_for_each(|chunk| finish.send(chunk.rows(plan, format)))
            };
            thread::Builder::new()
                .spawn_scoped(scope, work)
                .map(|_| (give, take))
                .map_err(Failure::failed)
        };
        let threads = thread::available_parallelism()
            .map_or(1, usize::from)
            .min(MOST_THREADS);
        let lanes = (0..threads).map(start).collect::<Result<Vec<_>>>()?;
        let mut collect =
            |turn: usize| write(&lanes[turn % threads].1.recv().map_err(|_| lost())??);
        let (ahead, mut dealt) = (2 * threads, 0_usize);
        each_chunk(store, run, plan, |chunk| {
            dealt.checked_sub(ahead).map_or(Ok(()), &mut collect)?;
            lanes[dealt % threads].0.send(chunk).map_err(|_| lost())?;
            dealt += 1;
            Ok(())
        })?;
        (dealt.saturating_sub(ahead)..dealt).try_for_each(collect)
    })
}

fn each_chunk(
    store: &Store,
    run: &RunKey,
    plan: &Plan,
    mut visit: impl FnMut(Chunk) -> Result<()>,
) -> Result<()> {
    for cell in plan.cells() {
        let (size, mut next) = (chunk_games(&cell), 0);
        while let Some((batch, records)) = store.batch_from(run, cell.index, next)? {
            let records: Arc<[u8]> = records.into();
            for start in batch.clone().step_by(size) {
                let games = start..batch.end.min(start + size as u64);
                visit(Chunk {
                    cell: cell.index,
                    games,
                    first_of_batch: batch.start,
                    records: records.clone(),
                })?;
            }
            next = batch.end;
        }
    }
    Ok(())
}

fn chunk_games(cell: &Cell) -> usize {
    let slices = cell.setting.most_slices().max(1);
    let specs = cell
        .players
        .iter()
        .filter_map(|player| player.name().parse::<cake_game::Spec>().ok());
    let nanos: f64 = specs.map(|spec| spec.estimated_nanos(slices)).sum();
    // A row has words besides its slices.
    (CHUNK_SLICES / (slices + 16))
        .min((CHUNK_NANOS / nanos) as usize)
        .max(1)
}

impl Chunk {
    fn rows(&self, plan: &Plan, format: Format) -> Result<Vec<u8>> {
        let replayer = Replayer {
            seed: plan.seed,
            cell: plan.cell(self.cell),
            first_game: self.first_of_batch,
            records: &self.records,
        };
        let mut rows = Vec::new();
        replayer.each(self.games.clone(), |game| {
            match format {
                Format::Csv => game.write_csv(None, &mut rows),
                _ => game.write_json(None, &mut rows),
            }
            .map_err(Failure::failed)
        })?;
        Ok(rows)
    }
}
