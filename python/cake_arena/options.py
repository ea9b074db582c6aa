"""The keywords of the calls. Each is the command line's flag of that name, with `_` for `-`."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Literal, TypedDict

import numpy.typing as npt

from .players import Strategy
from .progress import Progress

Path = str | os.PathLike[str]
Strategies = Strategy | Iterable[Strategy]


class Where(TypedDict, total=False):
    """Where runs are kept."""

    db: Path | None
    server: str | None
    token: str | None
    allow_http: bool | None


class Verifying(Where, total=False):
    threads: int | None
    progress: bool | Callable[[Progress], object]


class Playing(Where, total=False):
    broker: str | Iterable[str] | None
    broker_ca: Path | None
    threads: int | None
    engine: str | None
    bots: Path | None
    trust_bots: bool
    #: False shows none, and a function is told it instead.
    progress: bool | Callable[[Progress], object]


class Cakes(Playing, total=False):
    seed: int | None
    slices: int | str | Iterable[int] | None
    values: str | Iterable[str] | None
    shape: str | Iterable[str] | None
    goal: str | Iterable[str] | None
    turns: str | Iterable[str] | None
    head_start: int | str | Iterable[int | str] | None
    label: str | None
    share: bool | None


class OwnCakes(Cakes, total=False):
    games: int | float | None
    #: A file, or the cakes themselves.
    cakes: Path | npt.ArrayLike | None
    layout: str | None
    columns: str | int | None
    rows: str | int | None
    encoding: str | None


class Games(OwnCakes, total=False):
    grid: Path | None
    like: str | None
    regret: bool | None
    batch_games: int | None
    cost_games: int | None


class Grid(Games, total=False):
    strategies: Strategies | None
    first: Strategies | None
    second: Strategies | None
    precision: float | None
    reuse: str | None
    skip_broken: bool


class Duel(Games, total=False):
    elo0: float | None
    elo1: float | None
    alpha: float | None
    beta: float | None
    model: Literal["logistic", "normalized"] | None
    by: Literal["score", "margin"] | None


class Worst(Cakes, total=False):
    against: Strategy | None
    seat: Literal["first", "second"] | None
    by: Literal["share", "margin", "regret"] | None
    budget: int | float | None
    chains: int | None
    save_cakes: Path | None


class Tune(OwnCakes, total=False):
    #: By name: `(low, high)`, `(low, high, step)`, or a `range` of whole numbers.
    params: Mapping[str, tuple[float, ...] | range] | None
    by: Literal["score", "margin"] | None
    target: float | Iterable[float] | None
    generations: int | None
    seat: Literal["first", "second"] | None
    skip_broken: bool
