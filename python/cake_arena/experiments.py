"""The coordinator's commands on runs: here, on a broker or on a service."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, Unpack, cast

from ._call import as_ranges, call, check_keys
from .options import Duel, Grid, Playing, Strategies, Tune, Where, Worst
from .players import Strategy
from .results import DuelReport, Report, Result, Rows, TuningReport, WorstReport


def submit(**options: Unpack[Grid]) -> Report:
    """Plays a grid. What is not given is as in the paper's."""
    check_keys(options, Grid)
    return Report(json.loads(call("submit", [], options)), _where(options))


def estimate(**options: Unpack[Grid]) -> dict[str, Any]:
    """Checks a grid and estimates its time, as `--dry-run` does. Nothing is stored."""
    check_keys(options, Grid)
    return dict(json.loads(call("submit", [], {**options, "dry_run": True})))


def duel(a: Strategy, b: Strategy, **options: Unpack[Duel]) -> DuelReport:
    """Plays until it is clear whether `a` is stronger than `b`."""
    check_keys(options, Duel)
    return DuelReport(json.loads(call("duel", [a, b], options)), _where(options))


def worst(a: Strategy, **options: Unpack[Worst]) -> WorstReport:
    """Searches for the cakes on which `a` does worst."""
    check_keys(options, Worst)
    return WorstReport(json.loads(call("worst", [a], options)), _where(options))


def tune(a: Strategy, against: Strategies, **options: Unpack[Tune]) -> TuningReport:
    """Finds the parameters that make `a` strongest, or that give it each `target` score."""
    check_keys(options, Tune)
    flags: dict[str, Any] = {**options, "against": against}
    flags["param"] = as_ranges(flags.pop("params", None))
    return TuningReport(json.loads(call("tune", [a], flags)), _where(options))


def resume(
    run: str = "last", functions: Iterable[Strategy] = (), **options: Unpack[Playing]
) -> Any:
    """Plays what a run lacks. `functions` are its own again, under the same names."""
    check_keys(options, Playing)
    return _report(call("resume", [str(run)], options, functions), options)


def report(run: str = "last", **where: Unpack[Where]) -> Any:
    """Opens a stored run, finished or not, as the report that the call which began it gives."""
    check_keys(where, Where)
    return _report(call("report", [str(run)], where), where)


def runs(**where: Unpack[Where]) -> Rows:
    """The stored runs, newest first."""
    check_keys(where, Where)
    return Rows(json.loads(call("runs", [], where))["runs"])


def cancel(run: str, **where: Unpack[Where]) -> None:
    check_keys(where, Where)
    call("cancel", [str(run)], where)


def delete(run: str, **where: Unpack[Where]) -> None:
    check_keys(where, Where)
    call("delete", [str(run)], where)


def _report(printed: str, options: Mapping[str, Any]) -> Result:
    data = json.loads(printed)
    kinds = {"verdict": DuelReport, "evaluated": WorstReport, "best": TuningReport}
    return next((kinds[key] for key in kinds if key in data), Report)(data, _where(options))


def _where(options: Mapping[str, Any]) -> Where:
    """It must lead to the same store after a change of folder."""
    where = {key: options.get(key) for key in Where.__optional_keys__}
    return cast(Where, where | {"db": where["db"] and os.path.abspath(where["db"])})
