"""The calls on runs, which are played here, on a broker or on a service."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, Unpack, cast

from . import _native
from ._call import calling
from ._keywords import as_text, check_keys, items, path_or_none, text_or_none
from ._order import as_ranges, order_of
from .options import Duel, Grid, Path, Playing, Strategies, Tune, Verifying, Where, Worst
from .players import Functions, Strategy
from .results import DuelReport, Report, Result, Rows, TuningReport, Verification, WorstReport


def submit(**options: Unpack[Grid]) -> Report:
    """Plays a grid. What is not given is as in the paper's."""
    check_keys(options, Grid)
    return Report(_play(None, options), _where(options))


def estimate(**options: Unpack[Grid]) -> dict[str, Any]:
    """Checks a grid and estimates its time, as `--dry-run` does. Nothing is stored."""
    check_keys(options, Grid)
    functions = Functions()
    order = order_of(None, options, functions)
    with calling(options, functions) as call:
        return dict(json.loads(_native.estimate(call, order)))


def duel(a: Strategy, b: Strategy, **options: Unpack[Duel]) -> DuelReport:
    """Plays until it is clear whether `a` is stronger than `b`."""
    check_keys(options, Duel)
    return DuelReport(_play("duel", {"a": a, "b": b, **options}), _where(options))


def worst(a: Strategy, **options: Unpack[Worst]) -> WorstReport:
    """Searches for the cakes on which `a` does worst."""
    check_keys(options, Worst)
    return WorstReport(_play("worst", {"a": a, **options}), _where(options))


def tune(a: Strategy, against: Strategies, **options: Unpack[Tune]) -> TuningReport:
    """Finds the parameters that make `a` strongest, or that give it each `target` score."""
    check_keys(options, Tune)
    keys: dict[str, Any] = {"a": a, **options, "against": against}
    keys["param"] = as_ranges(keys.pop("params", None))
    return TuningReport(_play("tune", keys), _where(options))


def resume(
    run: str = "last",
    functions: Iterable[Strategy] = (),
    *,
    play_again: bool = False,
    **options: Unpack[Playing],
) -> Any:
    """Plays what a run lacks.

    `functions` are its own again, under the same names, and play all their games again. With
    `play_again`, so does a bot whose toolchain is gone.
    """
    check_keys(options, Playing)
    given = Functions()
    for function in items("functions", functions):
        given.name_of(function)
    with calling(options, given) as call:
        report_json = _native.resume(
            call,
            as_text("run", run),
            engine=text_or_none("engine", options),
            bots=path_or_none("bots", options),
            trust_bots=bool(options.get("trust_bots")),
            play_again=bool(play_again),
        )
    return _report(report_json, options)


def report(run: str = "last", **where: Unpack[Where]) -> Any:
    """Opens a stored run, finished or not, as the report that the call which began it gives."""
    check_keys(where, Where)
    with calling(where) as call:
        return _report(_native.report(call, as_text("run", run), "json", details=False), where)


def runs(**where: Unpack[Where]) -> Rows:
    """The stored runs, newest first."""
    check_keys(where, Where)
    with calling(where) as call:
        return Rows(json.loads(_native.list_runs(call))["runs"])


def backup(*runs: str, output: Path, **where: Unpack[Where]) -> list[str]:
    """Writes these runs with their cakes and bots to a new file, or else the whole store.

    It returns the ids of the runs in the file.
    """
    check_keys(where, Where)
    names = [as_text("run", run) for run in runs]
    with calling(where) as call:
        return list(json.loads(_native.backup(call, names, os.fsdecode(output)))["runs"])


def verify(run: str = "last", **options: Unpack[Verifying]) -> Verification:
    """Plays a complete run again here, and compares the results. `db` may be a backup."""
    check_keys(options, Verifying)
    with calling(options) as call:
        found = json.loads(_native.verify(call, as_text("run", run)))
    del found["schema"]
    return Verification(**found | {"differences": Rows(found["differences"])})


def cancel(run: str, **where: Unpack[Where]) -> None:
    check_keys(where, Where)
    with calling(where) as call:
        _native.cancel(call, as_text("run", run))


def delete(run: str, **where: Unpack[Where]) -> None:
    check_keys(where, Where)
    with calling(where) as call:
        _native.delete(call, as_text("run", run))


def share(run: str, **where: Unpack[Where]) -> None:
    """Lets every member of the service see a run."""
    check_keys(where, Where)
    with calling(where) as call:
        _native.share(call, as_text("run", run), True)


def unshare(run: str, **where: Unpack[Where]) -> None:
    """Lets only its owner and administrators see a run."""
    check_keys(where, Where)
    with calling(where) as call:
        _native.share(call, as_text("run", run), False)


def _play(kind: str | None, options: Mapping[str, Any]) -> dict[str, Any]:
    """Plays a run to its end, and returns its report."""
    functions = Functions()
    order = order_of(kind, options, functions)
    with calling(options, functions) as call:
        return dict(json.loads(_native.submit(call, order, path_or_none("save_cakes", options))))


def _report(report_json: str, options: Mapping[str, Any]) -> Result:
    data = json.loads(report_json)
    kinds = {"verdict": DuelReport, "evaluated": WorstReport, "best": TuningReport}
    return next((kinds[key] for key in kinds if key in data), Report)(data, _where(options))


def _where(options: Mapping[str, Any]) -> Where:
    """It must lead to the same store after a change of folder."""
    where = {key: options.get(key) for key in Where.__optional_keys__}
    return cast(Where, where | {"db": where["db"] and os.path.abspath(where["db"])})
