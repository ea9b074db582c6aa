"""The algorithm of `examples/bots/minimax.c`, as a `choose` function."""

from typing import Any


def margins(cake: list[int]) -> list[list[int]]:
    """table[length][start] is the margin of whoever is to move on that arc."""
    n = len(cake)
    table = [[0] * n]
    for length in range(1, n):
        rest = table[-1]
        ends = [(start, (start + length - 1) % n) for start in range(n)]
        table.append([max(cake[a] - rest[(a + 1) % n], cake[b] - rest[a]) for a, b in ends])
    return table


def choose(turn: Any) -> Any:
    cake, n = turn.cake, len(turn.cake)
    if "table" not in turn.notes:
        turn.notes["table"] = margins(cake)
    rest = turn.notes["table"][n - len(turn.moves) - 1]

    def margin(index: int) -> Any:
        is_left = len(turn.legal) > 2 or index == turn.legal[0]
        return cake[index] - rest[(index + 1) % n if is_left else turn.legal[0]]

    return max(turn.legal, key=margin)
