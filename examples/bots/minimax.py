"""Plays perfectly: the best margin against an opponent who does the same."""

import json
import sys
from functools import lru_cache


@lru_cache(maxsize=1)
def margins(cake: tuple[int, ...]) -> list[list[int]]:
    """table[length][start] is the margin of whoever is to move on that arc."""
    n = len(cake)
    table = [[0] * n]
    for length in range(1, n):
        rest = table[-1]
        left = [cake[start] - rest[(start + 1) % n] for start in range(n)]
        right = [cake[(start + length - 1) % n] - rest[start] for start in range(n)]
        table.append(list(map(max, left, right)))
    return table


def choose(cake: list[int], moves: list[int], legal: list[int], shape: str) -> int:
    n = len(cake)
    rest = margins(tuple(cake))[n - len(moves) - 1]
    is_opening = shape == "ring" and not moves

    def margin(index: int) -> int:
        start = (index + 1) % n if is_opening or index == legal[0] else legal[0]
        return cake[index] - rest[start]

    return max(legal, key=margin)


print("ready", flush=True)
for line in sys.stdin:
    turn = json.loads(line)
    print(choose(turn["cake"], turn["moves"], turn["legal"], turn["shape"]), flush=True)
