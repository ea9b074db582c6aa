"""Reports, and rows that pandas takes. Their keys are those of docs/reports.md."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from html import escape
from typing import Any

from . import _native
from ._call import calling
from ._keywords import as_text
from .options import Path, Where

MOST_SHOWN = 60


class Rows(list[dict[str, Any]]):
    """A list of dicts, for `pandas.DataFrame`. A notebook shows its plain columns as a table."""

    def _repr_html_(self) -> str:
        shown = self[:MOST_SHOWN]
        keys = dict.fromkeys(key for row in shown for key in row if _as_cell(row[key]))
        head = _row("th", keys)
        body = "".join(_row("td", (_as_cell(row.get(key)) for key in keys)) for row in shown)
        rest = f"<p>and {len(self) - len(shown):,} more rows</p>" if len(self) > len(shown) else ""
        return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>{rest}"


def _row(tag: str, cells: Iterable[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"


def _as_cell(value: Any) -> str:
    match value:
        case float():
            return f"{value:.4g}"
        case list() if not any(isinstance(item, dict | list) for item in value):
            return ", ".join(map(_as_cell, value))
        case list() | dict() | None:
            return ""
    return str(value)


@dataclass(frozen=True)
class Figure:
    """One chart of a report. A notebook shows it."""

    name: str
    title: str
    caption: str
    svg: str = field(repr=False)

    def save(self, path: Path) -> None:
        _native.save_figure(self.svg, os.fsdecode(path))

    def _repr_svg_(self) -> str:
        return self.svg


@dataclass(frozen=True)
class Verification:
    """What playing a run again gave. It is true only if the results match."""

    run: str
    matches: bool
    digest: str
    stored_digest: str
    games: int
    differences: Rows
    notes: list[str]

    def __bool__(self) -> bool:
        return self.matches


class Result:
    """What any stored run has. `data` is its JSON, and `result[key]` any key of that."""

    def __init__(self, data: dict[str, Any], where: Where) -> None:
        self.data = data
        self.run: str = data["run"]
        self.status: str = data["status"]
        self.digest: str = data["digest"]
        self.conclusion: list[str] = data["conclusion"]
        self._where = where

    def __getitem__(self, key: str) -> Any:
        return self.data[key]

    def __getstate__(self) -> dict[str, Any]:
        """A pickle is passed around, so it holds no token."""
        return vars(self) | {"_where": self._where | {"token": None}}

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of run {self.run}, {self.status}>"

    def __str__(self) -> str:
        return "\n\n".join(self.conclusion)

    def _repr_html_(self) -> str:
        words = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in self.conclusion)
        return f"{words}{self._shown()._repr_html_()}<p><small>{escape(repr(self))}</small></p>"

    def _shown(self) -> Rows:
        return Rows()

    def render(self, format: str = "table", *, details: bool = False) -> str:
        """The report as `table`, `markdown`, `html`, `latex`, `csv` or `json`, from its store.

        A `table` is the short report, unless you ask for its `details`.
        """
        with calling(self._where) as call:
            return _native.report(call, self.run, as_text("format", format), bool(details))

    def save(self, path: Path, *, details: bool = False) -> None:
        """The same into a file, in the format that its ending names."""
        with calling(self._where) as call:
            _native.save(call, self.run, os.fsdecode(path), bool(details))

    def figures(self, *, captions: bool = True) -> dict[str, Figure]:
        """Every chart by its name. Without `captions`, a picture has no title and no caption."""
        return {figure.name: figure for figure in self._figures(None, captions)}

    def figure(self, name: str, *, captions: bool = True) -> Figure:
        """The chart of this name."""
        return self._figures(as_text("name", name), captions)[0]

    def _figures(self, name: str | None, captions: bool) -> list[Figure]:
        with calling(self._where) as call:
            charts = json.loads(_native.figures(call, self.run, name, bool(captions)))
        return [
            Figure(
                chart["name"].removesuffix(".svg"), chart["title"], chart["caption"], chart["svg"]
            )
            for chart in charts
        ]


class Report(Result):
    """The findings of a grid."""

    def __init__(self, data: dict[str, Any], where: Where) -> None:
        super().__init__(data, where)
        self.games: int = data["games"]
        self.cells = Rows(data["cells"])
        self.ranking = Rows(data["ranking"])
        self.settings = Rows(data["settings"])
        self.workers = Rows(data["workers"])

    def _shown(self) -> Rows:
        return self.ranking or self.cells

    def export(self, *, unfinished: bool = False) -> Rows:
        """Every game, with its moves. A run that is not complete needs `unfinished=True`."""
        with calling(self._where) as call:
            lines = _native.export(call, self.run, bool(unfinished)).split("\n")[:-1]
        return Rows(map(json.loads, lines))


class DuelReport(Report):
    """The figures are those of `a`, and `None` before its first game."""

    def __init__(self, data: dict[str, Any], where: Where) -> None:
        super().__init__(data, where)
        #: `stronger`, `not-stronger` or `inconclusive`.
        self.verdict: str = data["verdict"]
        self.score: float | None = data["score"]
        self.score_ci: list[float] | None = data["score_ci"]
        self.elo: float | None = data["elo"]
        self.margin: float | None = data["margin"]


class WorstReport(Result):
    """The cakes on which a strategy did worst."""

    def __init__(self, data: dict[str, Any], where: Where) -> None:
        super().__init__(data, where)
        #: The worst first.
        self.cakes = Rows(data["cakes"])
        self.evaluated: int = data["evaluated"]
        self.exact: bool = data["exact"]

    def _shown(self) -> Rows:
        return self.cakes


class TuningReport(Result):
    """The best setting, or that of the first target. It is `None` until the run is complete."""

    def __init__(self, data: dict[str, Any], where: Where) -> None:
        super().__init__(data, where)
        self.best: str | None = data["best"]
        self.params: dict[str, float] = data["params"]
        self.score: float | None = data["score"]
        self.score_ci: list[float] | None = data["score_ci"]
        self.targets = Rows(data["targets"])
        self.path = Rows(data["path"])

    def _shown(self) -> Rows:
        return self.targets
