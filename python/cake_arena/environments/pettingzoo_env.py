"""Both players, in PettingZoo's AEC interface."""

from typing import Any, Unpack

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv  # type: ignore[import-untyped]

from ..errors import InputError
from .games import Games, Rules

AGENTS = ["player_0", "player_1"]


class TwoPlayerEnv(AECEnv[str, dict[str, Any], int | None]):  # type: ignore[misc]
    """One player's reward is the other's loss. An action that the mask does not allow forfeits."""

    metadata = {"name": "cake_arena_v0", "render_modes": ["ansi"], "is_parallelizable": False}

    def __init__(self, render_mode: str | None = None, **rules: Unpack[Rules]) -> None:
        if render_mode not in (None, "ansi"):
            raise InputError(f"render_mode must be None or 'ansi', not {render_mode!r:.80}")
        self._games = games = Games(1, None, "first", **rules)
        self.render_mode = render_mode
        self.possible_agents = list(AGENTS)
        self.action_spaces = {agent: spaces.Discrete(games.slices) for agent in AGENTS}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(-games.bound, games.bound, (games.slices + 1,)),
                action_mask=spaces.Box(0, 1, (games.slices,), np.int8),
            )
            for agent in AGENTS
        }
        self._begin()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """`options` may have a `cake` of the environment's size."""
        self._games.reset(seed, (options or {}).get("cake"))
        self._begin()

    def _begin(self) -> None:
        self.agents, self.agent_selection = list(AGENTS), AGENTS[0]
        self.rewards = dict.fromkeys(AGENTS, 0.0)
        self._cumulative_rewards = dict.fromkeys(AGENTS, 0.0)
        self.terminations = dict.fromkeys(AGENTS, False)
        self.truncations = dict.fromkeys(AGENTS, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in AGENTS}

    def observe(self, agent: str) -> dict[str, Any]:
        observation, is_to_move = self._games.observe()[0], agent == AGENTS[self._games.seat]
        observation[-1] *= 1 if is_to_move else -1
        may_move = is_to_move and not self.terminations.get(agent, True)
        return {
            "observation": observation,
            "action_mask": (self._games.masks()[0] & may_move).astype(np.int8),
        }

    def step(self, action: int | None) -> None:
        if not self.agents:
            raise InputError("the game is over; reset the environment")
        mover = self.agent_selection
        if self.terminations[mover]:
            self._was_dead_step(action)
            return
        reward, has_ended = self._games.step_one(action)
        self.agent_selection = AGENTS[1 - AGENTS.index(mover) if has_ended else self._games.seat]
        self.rewards = {agent: reward if agent == mover else -reward for agent in AGENTS}
        self.terminations = dict.fromkeys(AGENTS, has_ended)
        self._cumulative_rewards[mover] = 0.0
        self._accumulate_rewards()

    def render(self) -> str | None:
        return self._games.describe() if self.render_mode else None

    def close(self) -> None:
        """It holds nothing to release."""
