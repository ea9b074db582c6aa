"""A bot for Cake Arena. Two players take slices in turn, and the larger total wins."""

from typing import Any


def choose(turn: Any) -> int:
    """Returns the index of the slice to take: one of `turn.legal`.

    turn.cake    the value of every slice, taken or not
    turn.shape   "ring" or "row"
    turn.moves   the indexes taken so far, by both players in turn
    turn.legal   any index to open a ring; otherwise the left end and the right end
    turn.game    the game's number
    turn.seed    seed your random numbers with this, and your games can be repeated
    turn.params  a dict of the bot's parameters
    turn.notes   a dict that lasts for this game

    Many games are played at once, so remember things in `turn.notes`, not in global variables.
    `coordinator play` shows what you print.
    """
    best: int = turn.legal[0]
    for index in turn.legal:
        if turn.cake[index] > turn.cake[best]:
            best = index
    return best
