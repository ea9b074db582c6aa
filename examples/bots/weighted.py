"""A heuristic with three weights, for `coordinator tune`. See docs/search.md."""

from typing import Any


def choose(turn: Any) -> int:
    cake, size, left = turn.cake, len(turn.cake), len(turn.cake) - len(turn.moves)
    own, reply, parity = (turn.params.get(name, 1) for name in ("own", "reply", "parity"))

    def worth(index: int) -> float:
        step = -1 if (index + 1) % size in turn.moves else 1
        row = [cake[(index + step * place) % size] for place in range(left)]
        best_reply = max(row[1], row[-1]) if left > 1 else 0
        return float(own * row[0] - reply * best_reply + parity * (sum(row[::2]) - sum(row[1::2])))

    return int(max(turn.legal, key=worth))
