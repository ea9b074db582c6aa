"""The state that every environment holds: a game on each of some cakes."""

from typing import Any, Literal, Unpack

import numpy as np
import numpy.typing as npt

from .. import _native, _rules, oracle
from .._keywords import check_keys
from .._numbers import MOST_SEED, Bools, Floats, Ints, integers, table, text, whole
from ..errors import InputError

Seat = Literal["first", "second"]


class Rules(_rules.Rules, total=False):
    slices: int
    values: str
    shape: str
    reward: Literal["win", "margin"]
    #: The cakes are those of a run with this seed, one after another.
    seed: int


class Games:
    """A copy or a pickle holds the cakes and the actions, and plays them again."""

    def __init__(
        self, count: int, opponent: str | None, seat: Seat, **rules: Unpack[Rules]
    ) -> None:
        check_keys(rules, Rules)
        reward = rules.get("reward", "win")
        if reward not in ("win", "margin"):
            raise InputError(f"reward must be 'win' or 'margin', not {reward!r:.80}")
        if seat not in ("first", "second") or (opponent is None and seat != "first"):
            raise InputError(
                f"seat must be 'first', or 'second' against an opponent; not {seat!r:.80}"
            )
        self.slices = whole("slices", rules.get("slices", 32), 1, _native.MAX_SLICES)
        self.count = whole("games", count, 1, _native.MOST_SLICES_AT_ONCE // self.slices)
        self._smallest_type = np.min_scalar_type(self.slices)
        self._values = rules.get("values", "uniform:1..100")
        self._rules = _rules.names_of(rules.get("shape", "ring"), rules)
        self._rewards_margin = reward == "margin"
        self._opponent = None if opponent is None else (text("opponent", opponent), seat == "first")
        self.reset(rules.get("seed", 1))
        # The first reset that a user asks for begins there too.
        self._next_game = 0

    def reset(self, seed: int | None = None, cakes: npt.ArrayLike | None = None) -> None:
        """With a seed it begins at that seed's first cakes, and otherwise takes the next."""
        seeds = (
            (self._seeds[0], self._next_game)
            if seed is None
            else (whole("seed", seed, 0, MOST_SEED), 0)
        )
        if cakes is None:
            cakes = oracle.cakes(
                self.count, self.slices, self._values, seeds[0], first_game=seeds[1]
            )
        else:
            cakes = table("cakes", cakes)[0].copy()
        if cakes.shape != (self.count, self.slices):
            raise InputError(
                f"cakes must have the shape {(self.count, self.slices)}, not {cakes.shape}"
            )
        self._native = self._begin(cakes, seeds)
        self.cakes: Ints = cakes
        self._seeds: tuple[int, int] = seeds
        self._next_game = seeds[1] + self.count
        self._actions: list[npt.NDArray[Any]] = []

    def _begin(self, cakes: Ints, seeds: tuple[int, int]) -> _native.Environment:
        return _native.Environment(cakes, self._rules, self._rewards_margin, self._opponent, seeds)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_native": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _actions=[])
        self._native = self._begin(self.cakes, self._seeds)
        for actions in state["_actions"]:
            self.step(actions)

    @property
    def is_over(self) -> bool:
        return self._native.remaining == 0

    @property
    def seat(self) -> int:
        """Whose view the observations give: 0 or 1."""
        return self._native.seat

    @property
    def bound(self) -> np.float32:
        """No number of an observation is further from 0."""
        most = _native.MAX_VALUE * self.slices
        head_start = self._rules[3].strip().lower()
        return np.float32(most + (most if head_start == "fair" else abs(int(head_start))))

    def step(self, actions: npt.ArrayLike) -> Floats:
        taken, rewards = integers("actions", actions), np.empty(self.count, np.float32)
        if taken.ndim != 1:
            raise InputError(f"actions must have the shape {rewards.shape}, not {taken.shape}")
        self._native.step(taken, rewards)
        self._actions.append(taken.astype(self._smallest_type))
        return rewards

    def step_one(self, action: Any) -> tuple[float, bool]:
        """Of a single game: the reward, and whether it has ended. An illegal action forfeits."""
        actions = integers("the action", action).reshape(-1)
        legal = np.flatnonzero(self.masks())
        if len(actions) == 1 and not self.is_over and actions[0] not in legal:
            return self._native.forfeit_rewards()[0], True
        return float(self.step(actions)[0]), self.is_over

    def observe(self) -> Floats:
        out = np.empty((self.count, self.slices + 1), np.float32)
        self._native.observe(out)
        return out

    def masks(self) -> Bools:
        out = np.empty((self.count, self.slices), np.bool_)
        self._native.action_masks(out)
        return out

    def evaluate(self) -> oracle.Evaluation:
        out = np.full((self.count, self.slices), oracle.ILLEGAL)
        self._native.action_values(out)
        return oracle.Evaluation(out)

    def describe(self) -> str:
        """The first game, in a line."""
        *arc, lead = self.observe()[0]
        left = " ".join(f"{value:.0f}" for value in arc[: self._native.remaining])
        return f"player {self.seat} leads by {lead:.0f}; left: {left or 'nothing'}"
