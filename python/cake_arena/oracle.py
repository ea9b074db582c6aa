"""Cakes, exact values and built-in strategies, from arrays to arrays.

Each function takes cakes of one size as [games, slices]. A single cake may be given as [slices],
and its results then lack the first axis too. The keywords `goal`, `turns` and `head_start` give
other rules.
"""

from dataclasses import dataclass, field
from typing import Unpack

import numpy as np
import numpy.typing as npt

from . import _native
from ._numbers import MOST_GAMES, MOST_SEED, Bools, Ints, padded, table, text, whole
from ._rules import RuleNames, Rules, checked_names
from .errors import InputError

#: The value of a move that is not legal. It is below every other.
ILLEGAL = np.iinfo(np.int64).min


@dataclass(frozen=True, eq=False)
class Solution:
    """Whole cakes under perfect play."""

    #: The first player's margin after each opening: of a ring by slice; of a row left, right.
    openings: Ints
    #: Both players' sums.
    totals: Ints
    _slices: int = field(repr=False)

    @property
    def value(self) -> Ints:
        """The first player's margin."""
        return np.asarray(self.openings.max(axis=-1))

    @property
    def best_opening(self) -> Ints:
        """The first slice that reaches it, which is the one that `minimax` takes."""
        step = self._slices - 1 if self.openings.shape[-1] < self._slices else 1
        return np.asarray(self.openings.argmax(axis=-1) * step)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Positions under perfect play. Values are the mover's margin on what is left."""

    #: After taking each slice, or `ILLEGAL`.
    move_values: Ints

    @property
    def legal(self) -> Bools:
        return np.asarray(self.move_values != ILLEGAL)

    @property
    def value(self) -> Ints:
        """0 where the game is over."""
        return np.where(self.legal.any(axis=-1), self.move_values.max(axis=-1), 0)

    @property
    def optimal(self) -> Bools:
        """Every move that keeps the value."""
        return np.asarray(self.move_values == self.value[..., None])


@dataclass(frozen=True, eq=False)
class Regret:
    #: The margin that each move lost against perfect play.
    losses: Ints
    _rules: RuleNames = field(repr=False)

    @property
    def lost(self) -> Ints:
        """Each player's sum of them."""
        firsts = np.array(_native.moves_of_first(self._rules, self.losses.shape[-1]), np.bool_)
        return np.stack([self.losses[..., own].sum(axis=-1) for own in (firsts, ~firsts)], axis=-1)


@dataclass(frozen=True, eq=False)
class Games:
    #: Both players' sums.
    totals: Ints
    #: The slices as they were taken. It has no columns unless they were asked for.
    moves: Ints
    #: The first player's advantage.
    margins: Ints


def cakes(
    games: int = 500,
    slices: int = 32,
    values: str = "uniform:1..100",
    seed: int = 1,
    *,
    first_game: int = 0,
) -> Ints:
    """The cakes that a run with this seed plays, as [games, slices]."""
    size = whole("games", games, 0, MOST_GAMES), whole("slices", slices, 1, _native.MAX_SLICES)
    seed, first_game = _seeds(seed, first_game)
    try:
        out = np.empty(size, np.int64)
    except (MemoryError, ValueError) as error:
        raise InputError(f"{size[0]:,} cakes of {size[1]:,} slices do not fit in memory") from error
    _native.generate(text("values", values), seed, first_game, out)
    return out


def solve(cakes: npt.ArrayLike, shape: str = "ring", **rules: Unpack[Rules]) -> Solution:
    """The exact value of every opening."""
    values, is_one = table("cakes", cakes)
    games, slices = values.shape
    width = min(slices, 2) if text("shape", shape).strip().lower() == "row" else slices
    openings, totals = np.empty((games, width), np.int64), np.empty((games, 2), np.int64)
    _native.solve(values, checked_names(shape, rules), openings, totals)
    return Solution(_unwrap(openings, is_one), _unwrap(totals, is_one), slices)


def evaluate(
    cakes: npt.ArrayLike, moves: npt.ArrayLike = (), shape: str = "ring", **rules: Unpack[Rules]
) -> Evaluation:
    """The exact value of each move, once `moves` have been made."""
    values, made, is_one = _positions(cakes, moves)
    out = np.full(values.shape, ILLEGAL)
    _native.move_values(values, checked_names(shape, rules), made, out)
    return Evaluation(_unwrap(out, is_one))


def regret(
    cakes: npt.ArrayLike, moves: npt.ArrayLike, shape: str = "ring", **rules: Unpack[Rules]
) -> Regret:
    """What the moves of games lost. The games may be unfinished."""
    values, made, is_one = _positions(cakes, moves)
    out = np.zeros(made.shape, np.int64)
    names = checked_names(shape, rules)
    _native.losses(values, names, made, out)
    return Regret(_unwrap(out, is_one), names)


def play(
    cakes: npt.ArrayLike,
    first: str,
    second: str,
    shape: str = "ring",
    *,
    seed: int = 1,
    first_game: int = 0,
    moves: bool = False,
    **rules: Unpack[Rules],
) -> Games:
    """Two built-in strategies, as in a run with this seed."""
    values, is_one = table("cakes", cakes)
    games, slices = values.shape
    totals = np.empty((games, 2), np.int64)
    made = np.empty((games, slices if moves else 0), np.int64)
    players = text("a built-in strategy", first), text("a built-in strategy", second)
    margins = np.empty(games, np.int64)
    names = checked_names(shape, rules)
    _native.play(values, names, players, _seeds(seed, first_game), totals, margins, made)
    return Games(_unwrap(totals, is_one), _unwrap(made, is_one), _unwrap(margins, is_one))


def _seeds(seed: int, first_game: int) -> tuple[int, int]:
    return whole("seed", seed, 0, MOST_SEED), whole("first_game", first_game, 0, MOST_GAMES)


def _unwrap(array: Ints, is_one: bool) -> Ints:
    return array[0, ...] if is_one else array


def _positions(cakes: npt.ArrayLike, moves: npt.ArrayLike) -> tuple[Ints, Ints, bool]:
    """One cake goes with every row of moves, and one row of moves with every cake."""
    (values, is_one_cake), (made, is_one_row) = table("cakes", cakes), table("moves", padded(moves))
    if is_one_cake:
        values = values.repeat(len(made), axis=0)
    elif is_one_row:
        made = made.repeat(len(values), axis=0)
    elif len(values) != len(made):
        raise InputError(f"there are {len(values)} cakes, and {len(made)} rows of moves")
    return values, made, is_one_cake and is_one_row
