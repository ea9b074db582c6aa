"""Many games stepped at once, with no framework."""

import copy
from typing import Unpack

import numpy as np
import numpy.typing as npt

from .._numbers import Bools, Floats, Ints
from ..oracle import Evaluation
from .games import Games, Rules, Seat


class VectorEnv:
    """Without an opponent, you move for both players, and each reward is that of whoever moved.

    All games end at the same step, which returns the first observations of the next cakes.
    """

    def __init__(
        self,
        games: int = 1024,
        opponent: str | None = None,
        seat: Seat = "first",
        **rules: Unpack[Rules],
    ) -> None:
        self._games = Games(games, opponent, seat, **rules)
        self.num_envs = self._games.count

    def __copy__(self) -> "VectorEnv":
        return copy.deepcopy(self)

    @property
    def cakes(self) -> Ints:
        return self._games.cakes.copy()

    @property
    def seat(self) -> int:
        """Whose move the observations ask for: 0 for the first player, and 1 for the second."""
        return self._games.seat

    def reset(
        self, *, seed: int | None = None, cakes: npt.ArrayLike | None = None
    ) -> tuple[Floats, dict[str, Bools]]:
        """The observations, and `{"action_mask": …}`."""
        self._games.reset(seed, cakes)
        return self._games.observe(), self._info()

    def step(self, actions: npt.ArrayLike) -> tuple[Floats, Floats, Bools, Bools, dict[str, Bools]]:
        """Observations, rewards, terminations, truncations and `{"action_mask": …}`.

        An action that the mask does not allow raises `InputError`, and changes nothing.
        """
        games = self._games
        rewards = games.step(actions)
        ended, truncated = np.zeros(games.count, np.bool_), np.zeros(games.count, np.bool_)
        if games.is_over:
            ended[:] = True
            games.reset()
        return games.observe(), rewards, ended, truncated, self._info()

    def evaluate(self) -> Evaluation:
        """The oracle's view of the present positions, by action."""
        return self._games.evaluate()

    def _info(self) -> dict[str, Bools]:
        return {"action_mask": self._games.masks()}
