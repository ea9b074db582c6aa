import functools
import itertools
import os
import random
import signal
import subprocess
import threading
import traceback

import cake_arena as ca
import numpy as np
import pytest


def choose(turn):
    return max(turn.legal, key=turn.cake.__getitem__)


def largest(observations, masks):
    return np.where(masks, observations[:, :-1], -np.inf).argmax(axis=1)


def digests(report):
    return [cell["digest"] for cell in report.cells]


@pytest.mark.parametrize(
    "player", [choose, lambda turn: np.int8(choose(turn)), ca.batched(largest)]
)
def test_a_function_plays_the_games_of_its_twin(player):
    for cakes in [{"slices": [1, 9], "games": 300}, {"cakes": [[3, -1, 4], [1, 5, 9, 2, 6], [5]]}]:
        grid = {"shape": ["ring", "row"], "regret": True, **cakes}
        twin = ca.submit(strategies=["greedy", "random"], **grid)
        assert digests(ca.submit(strategies=[player, "random"], **grid)) == digests(twin)
    assert ca.duel(player, "dp").data["pentanomial"] == ca.duel("greedy", "dp").data["pentanomial"]


def test_a_turn_is_what_an_entry_gets(home):
    source = (
        "def choose(turn):\n"
        "    turn.notes['turns'] = turn.notes.get('turns', 0) + 1\n"
        "    mixed = turn.seed + turn['game'] + turn.notes['turns']\n"
        "    mixed += sum(turn.moves) + len(turn.shape)\n"
        "    turn.cake.clear()\n"
        "    return turn.legal[mixed % len(turn.legal)] if mixed % 97 else -1\n"
    )
    (home / "entry.py").write_text(source)
    exec(source, own := {})
    ours, theirs = (
        ca.submit(strategies=[one, "dp"], games=100) for one in (own["choose"], "entry.py")
    )
    assert digests(ours) == digests(theirs) and ours.cells[0]["seats"][0]["forfeits"] > 0


WATCHER = """
calls = []
def choose(turn):
    assert len(turn.cake) - len(turn.moves) > 1
    calls.append((len(turn.cake), turn.seed, len(turn.moves)))
    return turn.legal[0]
def other(turn):
    return choose(turn)
class Thinker:
    def __call__(self, turn):
        return choose(turn)
"""


def interleaves(calls):
    """Whether a call is neither the beginning of a game nor the next move of the last call's."""
    return any(
        made >= 2 and (slices != before[0] or made - before[2] not in (1, 2))
        for before, (slices, _, made) in itertools.pairwise(calls)
    )


def test_functions_that_share_globals_see_one_game_at_a_time_on_any_threads():
    exec(WATCHER, module := {})
    players = [
        module["choose"],
        module["other"],
        ca.player(module["choose"], params={"depth": 2}),
        "random",
    ]
    report = ca.submit(strategies=players, slices=[7, 8], games=30, batch_games=5, threads=4)
    assert report.games == 960 and not interleaves(module["calls"])


@pytest.mark.parametrize("name", ["choose", "functools.partial(choose)", "Thinker()"])
@pytest.mark.parametrize(
    ("in_module", "on_function", "expected"),
    [(True, None, True), (False, None, False), (False, True, True), (True, False, False)],
)
def test_interleaving_is_set_in_the_module_or_on_the_function(
    name, in_module, on_function, expected
):
    exec(WATCHER, module := {"INTERLEAVE_GAMES": in_module, "functools": functools})
    function = eval(name, module)
    if on_function is not None:
        function.INTERLEAVE_GAMES = on_function
    ca.submit(first=function, second="greedy", slices=7, games=50, batch_games=50, threads=1)
    assert interleaves(module["calls"]) == expected


def test_a_policy_keeps_its_batches_and_the_callers_generators_are_left_alone():
    sizes = []
    policy = ca.batched(lambda seen, masks: sizes.append(len(seen)) or largest(seen, masks))
    before = random.getstate()
    ca.submit(first=[policy, choose], second="dp", games=50, batch_games=50, threads=2)
    assert max(sizes) > 1 and random.getstate() == before


def test_functions_are_called_on_the_callers_thread_under_names_of_their_own():
    threads = set()

    def weighted(weight):
        return lambda turn: threads.add(threading.get_ident()) or turn.legal[weight]

    def greedy(turn):
        return choose(turn)

    left = weighted(0)
    players = [left, weighted(-1), greedy, ca.player(choose, "My Bot")]
    report = ca.submit(first=players, second=left, games=5, threads=2)
    assert [cell["first"] for cell in report.cells] == [
        "lambda",
        "lambda-2",
        "greedy-entry",
        "my-bot",
    ]
    assert threads == {threading.get_ident()}
    assert report.cells[0]["seats"][0]["plain"]["cpu_seconds_per_game"] > 0


@pytest.mark.parametrize("failure", [ZeroDivisionError, KeyboardInterrupt])
def test_its_exception_reaches_the_caller_and_resuming_needs_it_again(failure):
    def fragile(turn):
        while turn.game == 900:
            signal.raise_signal(signal.SIGINT) if failure is KeyboardInterrupt else 1 / 0
        return choose(turn)

    with pytest.raises(failure) as caught:
        ca.submit(first=fragile, second="dp", games=1000, batch_games=100, threads=1)
    assert traceback.extract_tb(caught.tb)[-1].name == "fragile"
    assert "functions=" in caught.value.__notes__[-1]
    assert (ca.report().status, ca.report().games) == ("interrupted", 900)
    with pytest.raises(ca.InputError, match="`fragile` is a function"):
        ca.resume(functions=[choose])
    refused = subprocess.run(
        [os.environ["TEST_COORDINATOR"], "resume", "last"], capture_output=True
    )
    assert refused.returncode == 2 and b"is a function" in refused.stderr
    resumed = ca.resume(functions=[ca.player(choose, "fragile")])
    assert digests(resumed) == digests(ca.submit(first="greedy", second="dp", games=1000))


def test_its_own_cost_is_measured_on_cakes_that_it_has_not_seen():
    @functools.cache
    def table(cake):
        return [0] * len(cake) ** 2

    def cached(turn):
        table(tuple(turn.cake))
        return turn.legal[0]

    for _ in range(2):
        [cell] = ca.submit(first=cached, second=choose, slices=100, games=20).cells
        first, second = (seat["plain"] for seat in cell["seats"])
        assert 80_000 < first["peak_bytes"] < 100_000 and second["peak_bytes"] < 2_000
        assert first["cpu_seconds_per_game"] > 0


def test_measuring_changes_no_game_and_its_exceptions_cost_only_the_figures():
    def chancy(turn):
        return random.choice(turn.legal)

    def fussy(turn):
        return turn.legal[[0, 0, 0][turn.game]]

    played = []
    for cost_games in (0, 20):
        random.seed(1)
        grid = {"games": 20, "batch_games": 1, "cost_games": cost_games, "threads": 1}
        played.append(digests(ca.submit(first=chancy, second="dp", **grid)))
    assert played[0] == played[1]
    [cell] = ca.submit(first=fussy, second="dp", games=3).cells
    assert not (cell["seats"][0]["plain"] or {}).get("cpu_seconds_per_game")


def test_its_games_are_never_reused():
    grid = {"strategies": [choose, "dp"], "games": 10}
    first = ca.submit(**grid)
    again = ca.submit(**grid, reuse=first.run)
    assert [cell["reused_from"] for cell in again.cells] == [None, None, None, first.run]
    with pytest.raises(ca.InputError, match="choose"):
        ca.submit(like=first.run)
    assert ca.estimate(**grid)["games"] == 40


def test_no_command_plays_a_folder_in_its_place(home):
    (home / "choose").mkdir()
    (home / "choose/main.py").write_text("def choose(turn):\n    return turn.legal[0]\n")
    grid = ca.submit(first=choose, second="dp", games=2)
    search = ca.worst(choose, slices=3, budget=5)
    for report in grid, search:
        text = report.render("markdown")
        assert report["command"] is None and "No command can play" in text
        assert "coordinator submit" not in text
    with pytest.raises(ca.InputError, match="is a function"):
        ca.submit(like=grid.run)
    with pytest.raises(ca.InputError, match="is a function"):
        ca.verify(grid.run)
    assert ca.submit(like=grid.run, first=choose).digest == grid.digest


@pytest.mark.parametrize(
    ("player", "part"),
    [
        (lambda turn: None, "index, not None"),
        (lambda turn: 0.0, "index, not 0.0"),
        (ca.batched(lambda seen, masks: seen[:, 0] / 1000), "whole number"),
        (ca.batched(lambda seen, masks: masks), "not True"),
        (ca.batched(lambda seen, masks: 0), "actions, not shape"),
        (ca.batched(lambda seen, masks: np.ones(len(seen), int)), "mask does not allow"),
    ],
)
def test_an_answer_of_the_wrong_kind_is_named(player, part):
    with pytest.raises(ca.InputError, match=part):
        ca.duel(player, "greedy")


def test_it_plays_nowhere_else(place):
    if "threads" in place:
        assert ca.duel(choose, "random", **place).verdict == "stronger"
        return
    with pytest.raises(ca.InputError, match="save it as an entry"):
        ca.duel(choose, "random", **place)
    assert ca.runs() == []
