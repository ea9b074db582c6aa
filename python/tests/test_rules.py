import pickle
from functools import cache

import cake_arena as ca
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test

RULES = [
    {"goal": "least"},
    {"turns": "ABBA", "head_start": 7},
    {"turns": "AAABB", "goal": "least", "head_start": "fair"},
    {"head_start": -(10**15)},
]


def openings(cake, goal="most", turns="AB", head_start=0):
    """By the definition: the margin after each opening of a ring."""
    worths = tuple(cake if goal == "most" else [-value for value in cake])

    @cache
    def value(row):
        side = 1 if turns[(len(cake) - len(row)) % len(turns)] == "A" else -1
        ends = [(row[0], row[1:]), (row[-1], row[:-1])] if row else []
        return side * max((end + side * value(rest) for end, rest in ends), default=0)

    margins = [worths[at] + value(worths[at + 1 :] + worths[:at]) for at in range(len(cake))]
    return [margin - (max(margins) if head_start == "fair" else head_start) for margin in margins]


def best_for(goal):
    sign = 1 if goal == "most" else -1
    return lambda seen, masks: np.where(masks, sign * seen[..., :-1], -np.inf).argmax(axis=-1)


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("slices", [1, 2, 9])
def test_the_oracle_agrees_with_the_definition(slices, rules):
    cakes = ca.cakes(20, slices, "uniform:-9..30")
    solution = ca.solve(cakes, **rules)
    assert solution.openings.tolist() == [openings(cake, **rules) for cake in cakes.tolist()]
    assert ca.solve(cakes[3], **rules).totals.tolist() == solution.totals[3].tolist()
    assert (ca.evaluate(cakes, **rules).optimal.argmax(axis=1) == solution.best_opening).all()
    for players in [("random", "greedy"), ("dfs", "random")]:
        games = ca.play(cakes, *players, moves=True, **rules)
        lost = ca.regret(cakes, games.moves, **rules).lost
        assert (games.margins == solution.value - lost[:, 0] + lost[:, 1]).all()


@pytest.mark.parametrize("rules", RULES[:3])
@pytest.mark.parametrize("seat", ["first", "second"])
def test_episodes_are_the_games_of_a_run(seat, rules):
    players, sign = (("greedy", "mcts:5"), 1) if seat == "first" else (("mcts:5", "greedy"), -1)
    margins = sign * ca.play(ca.cakes(30, 11), *players, **rules).margins
    env = ca.VectorEnv(30, "mcts:5", seat, slices=11, reward="margin", **rules)
    (seen, info), total, ended = env.reset(), 0, np.array(False)
    while not ended.all():
        env = pickle.loads(pickle.dumps(env))
        actions = best_for(rules.get("goal", "most"))(seen, info["action_mask"])
        seen, rewards, ended, _, info = env.step(actions)
        total = total + rewards
    assert total.tolist() == margins.tolist()


def test_both_players_move_in_the_order_of_turns():
    env = ca.env(slices=6, turns="ABBA", head_start="fair")
    env.reset()
    movers = []
    for _ in range(6):
        movers.append(env.agent_selection[-1])
        env.step(0)
    assert "".join(movers) == "011001"
    many, seats = ca.VectorEnv(50, slices=6, turns="ABBA", head_start="fair"), []
    many.reset()
    for _ in range(6):
        seats.append(many.seat)
        _, rewards, *_ = many.step(many.evaluate().optimal.argmax(axis=1))
    assert seats == [0, 1, 1, 0, 0, 1] and not rewards.any()


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("rules", RULES)
def test_the_frameworks_own_checks(rules):
    api_test(ca.env(slices=7, reward="margin", **rules), num_cycles=20)
    check_env(ca.gym_env("minimax", "second", slices=7, **rules))


@pytest.mark.parametrize("rules", RULES[:3])
def test_a_function_and_a_policy_play_by_the_rules(rules):
    def by_the_oracle(turn):
        assert turn.first_turn == (not turn.notes) and turn.mine[len(turn.moves)]
        turn.notes["seen"] = True
        own = {"goal": turn.goal, "turns": turn.turns}
        if rules.get("head_start") == "fair":
            assert turn.head_start == ca.solve(turn.cake, **own).value
        optimal = ca.evaluate(turn.cake, turn.moves, **own).optimal
        return next(at for at in turn.legal if optimal[at])

    policy = ca.batched(best_for(rules.get("goal", "most")))
    seconds = [by_the_oracle, "minimax", policy, "greedy"]
    report = ca.submit(first="random", second=seconds, slices=9, games=20, **rules)
    digests = [cell["digest"] for cell in report.cells]
    assert digests[0] == digests[1] != digests[2] == digests[3]
    assert report.cells[0]["seats"][1]["plain"]["cpu_seconds_per_game"] > 0


def test_a_sweep_is_the_command_lines(place, coordinator):
    rules = {"goal": ["most", "least"], "turns": "AB,ABBA", "head_start": [-4, "fair"]}
    report = ca.submit(games=10, slices=6, **rules, **place)
    flags = "--goal most,least --turns AB,ABBA --head-start=-4,fair"
    assert report.digest == coordinator(f"submit --games 10 --slices 6 {flags}")[0]["digest"]
    assert {game["turns"] for game in report.export()} == {"AB", "ABBA"}


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ({"goal": "fewest"}, "least"),
        ({"turns": "BA"}, "begins with A"),
        ({"head_start": 1.5}, "whole number"),
        ({"head_start": 10**16}, "whole number"),
        ({"turns": 5}, "turns"),
    ],
)
def test_a_wrong_rule_is_refused(rules, cause):
    for call in (lambda: ca.solve([1, 2], **rules), lambda: ca.VectorEnv(**rules)):
        with pytest.raises(ca.InputError, match=cause):
            call()


def test_what_needs_alternate_turns_is_refused():
    with pytest.raises(ca.InputError, match="no meaning"):
        ca.play([1, 2], "parity", "greedy", turns="ABBA")
    with pytest.raises(ca.InputError, match="20,000"):
        ca.solve(ca.cakes(1, 20_001), turns="ABBA")
    with pytest.raises(ca.InputError, match="games"):
        ca.VectorEnv(100, slices=10_000, turns="ABBA", head_start="fair")
