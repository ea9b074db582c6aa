from typing import Any

DEPTH = 1


def margins(cake: list[int], left: int, right: int, depth: int) -> tuple[int, int]:
    """What each end gives whoever is to move, with `depth` more moves after it."""
    if depth == 0 or left == right:
        return cake[left], cake[right]
    after_left = margins(cake, (left + 1) % len(cake), right, depth - 1)
    after_right = margins(cake, left, (right - 1) % len(cake), depth - 1)
    return cake[left] - max(after_left), cake[right] - max(after_right)


def choose(turn: Any) -> Any:
    by_left, by_right = margins(turn.cake, turn.legal[0], turn.legal[-1], DEPTH)
    return turn.legal[0 if by_left >= by_right else -1]
