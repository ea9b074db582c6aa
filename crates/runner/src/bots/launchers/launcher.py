"""Plays the `choose` function of the file that its argument names, many games to a line."""

import io
import json
import operator
import os
import sys

# Importing `typing` would add a third to the time of a start.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class Turn:
    """What `choose` is given. Its lists are copies, which the bot may change."""

    cake: "list[int]"
    moves: "list[int]"
    legal: "list[int]"

    def __init__(self, game: "dict[str, Any]") -> None:
        self.shape: str = game["shape"]
        self.game: int = game["game"]
        self.seed: int = game["seed"]
        self.params: dict[str, Any] = game.get("params", {})
        self.notes: dict[Any, Any] = {}

    def __getitem__(self, key: str) -> "Any":
        return vars(self)[key]

    def __repr__(self) -> str:
        return f"Turn({', '.join(f'{key}={value!r}' for key, value in vars(self).items())})"


def load(path: str) -> "Callable[[Turn], Any]":
    """Not as `__main__`, so that the file's own tests do not run."""
    module = type(sys)("__bot__")
    module.__file__ = os.path.abspath(path)
    sys.modules[module.__name__] = module
    sys.path.insert(0, os.path.dirname(module.__file__))
    sys.argv = [path]
    with open(path, "rb") as file:
        exec(compile(file.read(), path, "exec"), vars(module))
    choose: Callable[[Turn], Any] | None = vars(module).get("choose")
    if not callable(choose):
        sys.exit(f"{path} defines no function choose(turn) at its top level")
    return choose


def report(error: BaseException) -> str:
    """Prints the traceback without this file's frames, and returns a summary."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals is globals():
        frames = frames.tb_next
    sys.__excepthook__(type(error), error.with_traceback(frames), frames)
    return f"{type(error).__name__}: {error}"[:200]


def as_index(answer: "Any") -> "int | str":
    """For what JSON has no form for, such as numpy's integers."""
    try:
        return operator.index(answer)
    except TypeError:
        return repr(answer)[:100]


def serve(choose: "Callable[[Turn], Any]", requests: "Any", replies: "Any") -> None:
    encode = json.JSONEncoder(default=as_index).encode
    games: list[tuple[Turn, list[int], list[Any]]] = []
    for line in requests:
        request = json.loads(line)
        if "games" in request:
            new = request["games"]
            games = [(Turn(game), game["cake"], game["moves"]) for game in new]
            active, legals = games, [game["legal"] for game in new]
        else:
            active, legals = [games[index] for index in request["active"]], request["legal"]
            for (_, _, moves), move in zip(active, request["moves"]):  # noqa: B905
                moves.append(move)
        answers = []
        try:
            for (turn, cake, moves), legal in zip(active, legals):  # noqa: B905
                turn.cake, turn.moves, turn.legal = cake.copy(), moves.copy(), legal
                answer = choose(turn)
                moves.append(answer if type(answer) is int else as_index(answer))
                answers.append(answer)
            reply = encode(answers)
        except (Exception, SystemExit) as error:
            reply = encode(report(error))
        sys.stderr.flush()
        replies.write(reply.encode() + b"\n")
        replies.flush()


def main() -> None:
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")
    # Whatever the bot prints is debug text, and it has nothing to read.
    os.dup2(2, 1)
    sys.stdin, sys.stdout = io.StringIO(), sys.stderr
    try:
        choose = load(sys.argv[1])
    except Exception as error:
        report(error)
        sys.exit(1)
    replies.write(b"ready batch\n")
    replies.flush()
    serve(choose, requests, replies)


main()
