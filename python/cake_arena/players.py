"""Your own functions as players."""

import functools
import inspect
import operator
import os
import random
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, SupportsIndex

import numpy as np
import numpy.typing as npt

from . import _native
from ._numbers import Bools, Floats, Ints, integers, text
from .errors import InputError

#: A function that sets this can keep many games apart.
SWITCH = "INTERLEAVE_GAMES"


@dataclass
class Turn:
    """What `choose` is given, as an entry's is. Its lists are copies, which it may change."""

    cake: list[int]
    shape: str
    moves: list[int]
    legal: list[int]
    game: int
    seed: int
    #: It is empty at first, and lasts for the game.
    notes: dict[Any, Any] = field(default_factory=dict)
    params: dict[str, Any] = field(default_factory=dict)
    goal: str = "most"
    turns: str = "AB"
    head_start: int = 0
    #: For each move of the game, whether it is this player's.
    mine: list[bool] = field(default_factory=list)
    first_turn: bool = False

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]


Choose = Callable[[Turn], SupportsIndex]
Policy = Callable[[Floats, Bools], npt.ArrayLike]
#: A turn's `goal`, `turns`, `head_start` and `mine`.
_Rules = tuple[str, str, int, list[bool]]
#: A game's number, seed, cake and moves, the steps at which `choose` is called, and its rules.
_Recorded = tuple[int, int, list[int], list[int], list[tuple[int, int, int]], str, _Rules]
#: The fields of a turn up to its rules.
_Basics = tuple[list[int], str, list[int], list[int], int, int, dict[Any, Any], dict[str, Any]]


@dataclass(frozen=True)
class Player:
    """A function with its name. `player` and `batched` make one."""

    name: str
    function: Callable[..., Any]
    is_batched: bool
    #: As they end a name, such as `:depth=3`.
    params: str = ""

    def _on_turn(self, basics: _Basics, rules: _Rules, first_turn: bool) -> int:
        answer = self.function(Turn(*basics, *rules, first_turn))
        try:
            if not isinstance(answer, bool):
                # Whatever is past these is just as illegal.
                return max(-(2**62), min(operator.index(answer), 2**62))
        except TypeError:
            pass
        raise InputError(f"{self.name} must return a slice's index, not {answer!r:.80}")

    def _replay(
        self,
        measure: Callable[..., list[int]],
        games: list[_Recorded],
        params: dict[str, Any],
        lead: int,
        stretch: int,
    ) -> list[int] | None:
        """Measures the function on games that are not the run's, where it may fail at no cost."""
        recorded = [
            (Turn([], shape, [], [], game, seed, {}, params.copy(), *rules), cake, moves, steps)
            for game, seed, cake, moves, steps, shape, rules in games
        ]
        # What it draws here must not change what it draws in the run's games.
        own_state, numpy_state = random.getstate(), np.random.get_state()
        try:
            # The process's clock would count the threads that play other games.
            return measure(self.function, recorded, lead, stretch, None, time.thread_time_ns)
        except Exception:
            return None
        finally:
            random.setstate(own_state)
            np.random.set_state(numpy_state)

    def _on_arrays(self, observations: Floats, masks: Bools) -> Ints:
        actions = integers(f"what {self.name} returns", self.function(observations, masks.copy()))
        if actions.shape != masks.shape[:1]:
            raise InputError(
                f"{self.name} must return {len(masks)} actions, not shape {actions.shape}"
            )
        places = actions.clip(0, masks.shape[1] - 1)
        illegal = actions[(places != actions) | ~masks[np.arange(len(masks)), places]]
        if len(illegal):
            raise InputError(
                f"{self.name} returned the action {illegal[0]}, which its mask does not allow"
            )
        return actions


#: A built-in's name, the name or path of a bot, or a function.
Strategy = str | os.PathLike[str] | Choose | Player


def player(
    choose: Choose, name: str | None = None, params: Mapping[str, float] | None = None
) -> Player:
    """`choose(turn)` under a name, and with numbers for `turn.params`, such as `tune` finds."""
    ending = "".join(f":{key}={value}" for key, value in (params or {}).items())
    return replace(_named(choose, name, is_batched=False), params=ending)


def batched(policy: Policy, name: str | None = None) -> Player:
    """`policy(observations, action_masks)` returns an action for each game, as in `VectorEnv`."""
    return _named(policy, name, is_batched=True)


def _named(function: Callable[..., Any], name: str | None, is_batched: bool) -> Player:
    if not callable(function):
        raise InputError(f"a player is a name, a path or a function, not {function!r:.80}")
    own = getattr(function, "__name__", type(function).__name__)
    return Player(
        _native.name_of(text("name", own if name is None else name)), function, is_batched
    )


def _interleaves(function: Callable[..., Any]) -> bool:
    """Reads `INTERLEAVE_GAMES` from the function or its object, or else from its globals."""
    for holder in (function, getattr(function, "__self__", None)):
        if hasattr(holder, SWITCH):
            return bool(getattr(holder, SWITCH))
    if isinstance(function, functools.partial):
        return _interleaves(function.func)
    inner = inspect.unwrap(function)
    code = inner if inspect.isroutine(inner) else type(inner).__call__
    return bool(getattr(code, "__globals__", {}).get(SWITCH))


class NativeFunction(NamedTuple):
    """A function in the form in which the extension calls it."""

    name: str
    call: Callable[..., Any]
    replay: Callable[..., Any]
    is_batched: bool
    interleaves: bool


class Functions:
    """The functions of one call, each with a name of its own."""

    def __init__(self) -> None:
        self._players: dict[str, Player] = {}

    def name_of(self, strategy: Strategy) -> str:
        if isinstance(strategy, str | os.PathLike):
            return os.fspath(strategy)
        given = strategy if isinstance(strategy, Player) else player(strategy)
        name, count = given.name, 1
        while self._players.setdefault(name, replace(given, name=name)).function != given.function:
            count += 1
            name = _native.name_of(f"{given.name[:40]}-{count}")
        return name + given.params

    def for_native(self) -> list[NativeFunction]:
        return [
            NativeFunction(
                name,
                call=one._on_arrays if one.is_batched else one._on_turn,
                replay=one._replay,
                is_batched=one.is_batched,
                interleaves=_interleaves(one.function),
            )
            for name, one in self._players.items()
        ]
