"""Takes the largest slice that it may: coordinator duel choose.py random"""

from typing import Any


def choose(turn: Any) -> Any:
    return max(turn.legal, key=turn.cake.__getitem__)
