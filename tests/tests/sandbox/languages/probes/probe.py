"""Each probe's moves depend on all that a turn holds, in the same way."""

from typing import Any


def choose(turn: Any) -> int:
    turn.notes["calls"] = turn.notes.get("calls", 0) + 1
    numbers = [turn.game, turn.seed, turn.shape == "ring", turn.notes["calls"]]
    numbers += [int(turn.params.get("edge", 0) * 4), turn.params.get("ed", 7)]
    numbers += [len(turn.goal), turn.goal == "least", turn.head_start, turn.first_turn]
    numbers += [*turn.turns.encode(), *turn.mine]
    mixed = 0
    for number in numbers + turn.cake + turn.moves + turn.legal:
        mixed = (mixed * 31 + number) % 1009
    index: int = turn.legal[mixed % len(turn.legal)]
    return index
