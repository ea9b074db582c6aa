"""Cake Arena: experiments, an exact oracle and environments for the cake game.

docs/python.md is the reference.
"""

from . import _native
from .environments import VectorEnv, env, gym_env
from .errors import CakeError, InputError, RunError, UnavailableError
from .experiments import (
    backup,
    cancel,
    delete,
    duel,
    estimate,
    report,
    resume,
    runs,
    share,
    submit,
    tune,
    unshare,
    verify,
    worst,
)
from .oracle import (
    ILLEGAL,
    Evaluation,
    Games,
    Regret,
    Solution,
    cakes,
    evaluate,
    play,
    regret,
    solve,
)
from .players import Player, Turn, batched, player
from .progress import Progress
from .results import DuelReport, Figure, Report, Rows, TuningReport, Verification, WorstReport

__version__ = _native.VERSION

__all__ = [
    "ILLEGAL",
    "CakeError",
    "DuelReport",
    "Evaluation",
    "Figure",
    "Games",
    "InputError",
    "Player",
    "Progress",
    "Regret",
    "Report",
    "Rows",
    "RunError",
    "Solution",
    "TuningReport",
    "Turn",
    "UnavailableError",
    "VectorEnv",
    "Verification",
    "WorstReport",
    "backup",
    "batched",
    "cakes",
    "cancel",
    "delete",
    "duel",
    "env",
    "estimate",
    "evaluate",
    "gym_env",
    "play",
    "player",
    "regret",
    "report",
    "resume",
    "runs",
    "share",
    "solve",
    "submit",
    "tune",
    "unshare",
    "verify",
    "worst",
]
