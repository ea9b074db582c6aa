"""Measures a `choose` function on recorded games, for the launcher and for the Python package.

The turns are made before the clock starts, so that only the calls of `choose` are measured.
"""

import gc
import sys

# Importing `typing` would add a third to the time of a start.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    Choose = Callable[[Any], object]
    Clock = Callable[[], int]
    # It is given a game's seed before that game. It is `None` if there is nothing to seed.
    Seed = Callable[[int], object] | None
    # How many moves came before a turn, and its two legal slices. These are -1 if all are legal.
    Step = tuple[int, int, int]
    # A game's turn, its cake, all its moves, and the steps at which `choose` is called.
    Recorded = tuple[Any, list[int], list[int], list[Step]]
    # A turn's cake, moves and legal slices, and whether it is the first.
    Lists = tuple[list[int], list[int], list[int], bool]
    # A game's turn, the lists of some of its steps, and whether those end the game.
    Part = tuple[Any, list[Lists], bool]

# These keep their arrays where `tracemalloc` cannot see them.
UNTRACED_PACKAGES = ("jax", "numba", "tensorflow", "torch")


def lists_of(game: "Recorded", step: "Step") -> "Lists":
    """Returns a turn's own copies of the cake, the moves and the legal slices."""
    _, cake, moves, steps = game
    made, left, right = step
    legal = [left, right] if left >= 0 else list(range(len(cake)))
    return cake.copy(), moves[:made], legal, step == steps[0]


def stretches_of(games: "list[Recorded]", stretch: int, seed: "Seed") -> "Iterator[list[Part]]":
    """Makes up to `stretch` turns ready at a time. A game that is seeded begins a new stretch."""
    parts: list[Part] = []
    room = stretch
    for game in games:
        turn, _, _, steps = game
        for start in range(0, len(steps), stretch):
            some = steps[start : start + stretch]
            if parts and (seed or len(some) > room):
                yield parts
                parts = []
                room = stretch
            if seed and start == 0:
                seed(turn.seed)
            is_last = start + stretch >= len(steps)
            parts.append((turn, [lists_of(game, step) for step in some], is_last))
            room -= len(some)
    if parts:
        yield parts


def time_idly(parts: "list[Part]", clock: "Clock") -> int:
    """Times the loop of `time_stretch` without its calls."""
    began = clock()
    for turn, prepared, _ in parts:
        for turn.cake, turn.moves, turn.legal, turn.first_turn in prepared:
            pass
    return clock() - began


def time_stretch(choose: "Choose", parts: "list[Part]", clock: "Clock") -> int:
    ours = min(time_idly(parts, clock) for _ in range(3))
    began = clock()
    for turn, prepared, is_last in parts:
        for turn.cake, turn.moves, turn.legal, turn.first_turn in prepared:
            choose(turn)
        if is_last:
            # Freeing its notes is part of what the function costs.
            turn.notes = {}
    return max(clock() - began - ours, 0)


def time_games(
    choose: "Choose", games: "list[Recorded]", stretch: int, seed: "Seed", clock: "Clock"
) -> "list[int]":
    """Returns the time of all the calls, and that of their slowest stretch."""
    times = [time_stretch(choose, parts, clock) for parts in stretches_of(games, stretch, seed)]
    return [sum(times), max(times, default=0)]


def trace_game(choose: "Choose", game: "Recorded", tracer: "Any") -> int:
    """Returns the most bytes that were held during a call, less the lists of that call's turn."""
    turn, _, _, steps = game
    most = 0
    for step in steps:
        before = tracer.get_traced_memory()[0]
        lists = lists_of(game, step)
        ours = tracer.get_traced_memory()[0] - before
        turn.cake, turn.moves, turn.legal, turn.first_turn = lists
        tracer.reset_peak()
        choose(turn)
        most = max(most, tracer.get_traced_memory()[1] - ours)
    return most


def peak_bytes(choose: "Choose", game: "Recorded", seed: "Seed") -> "list[int]":
    """Returns the most bytes that `choose` held in the game, or nothing if that cannot be told."""
    try:
        # The public module would take longer to import than most games take.
        import _tracemalloc as tracer
    except ImportError:
        return []
    is_hidden = any(name in sys.modules for name in UNTRACED_PACKAGES)
    if is_hidden or tracer.is_tracing() or not hasattr(tracer, "reset_peak"):
        return []
    if seed:
        seed(game[0].seed)
    modules = len(sys.modules)
    # This empties the lists of spare objects, whose use would not be traced.
    gc.collect()
    tracer.start()
    try:
        most = trace_game(choose, game, tracer)
    finally:
        tracer.stop()
    # A module that it imported in the game is no part of the algorithm.
    return [most] if len(sys.modules) == modules else []


def measure(
    choose: "Choose", games: "list[Recorded]", lead: int, stretch: int, seed: "Seed", clock: "Clock"
) -> "list[int]":
    """Returns the figures that a replay asks for. A `stretch` of 0 asks for the memory."""
    if stretch == 0:
        return peak_bytes(choose, games[0], seed)
    time_games(choose, games[:lead], stretch, seed, clock)
    return time_games(choose, games[lead:], stretch, seed, clock)
