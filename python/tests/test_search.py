import cake_arena as ca
import pytest


def leaning(turn):
    """Greedy if `depth` is 2, and else its opposite."""
    pick = max if turn.params["depth"] == 2 and type(turn.params["depth"]) is int else min
    return pick(turn.legal, key=turn.cake.__getitem__)


def test_searches_are_the_command_lines_in_every_place(place, coordinator):
    found = ca.worst("greedy", slices=7, values="uniform:0..20", budget=2e4, by="regret", **place)
    flags = "--slices 7 --values uniform:0..20 --budget 20000 --by regret"
    assert found.cakes == coordinator(f"worst greedy {flags}")[0]["cakes"] and not found.exact
    tuned = ca.tune("noisy:0..1:dp", ["greedy"], slices=6, games=8, target=[0.2, 0.3], **place)
    flags = "--against greedy --slices 6 --games 8 --target 0.2,0.3"
    assert tuned.targets == coordinator(f"tune noisy:0..1:dp {flags}")[0]["targets"]


def test_a_tuning_takes_a_seat_and_cakes(place, coordinator, tmp_path):
    cakes = [[(cake + 3) * (at + 5) * (at + 2) % 101 for at in range(7)] for cake in range(40)]
    path = tmp_path / "cakes.json"
    path.write_text(str(cakes))
    options = {"seat": "second", "games": 8, "generations": 1}
    tuned = ca.tune("lookahead:1..6", "greedy", cakes=cakes, **options, **place)
    flags = f"--against greedy --cakes {path} --seat second --games 8 --generations 1"
    assert tuned["seat"] == "second"
    assert tuned.path == coordinator(f"tune lookahead:1..6 {flags}")[0]["path"]


def test_a_function_is_tuned_played_and_searched():
    ranges = {"depth": range(1, 4)}
    with pytest.raises(ca.RunError, match="`idle` of leaning changed the result of no game"):
        ca.tune(leaning, "greedy", params=ranges | {"idle": (0, 0.5)}, slices=4, games=4)
    tuned = ca.tune(leaning, "greedy", params=ranges, slices=4, games=4, generations=3)
    assert tuned.params["depth"] == 2 and tuned.score == 0.5
    assert isinstance(ca.report(tuned.run), ca.TuningReport)
    best = ca.player(leaning, params=tuned.params)
    other = ca.player(leaning, params={"depth": 1})
    assert ca.duel(best, other, slices=4, by="margin", elo1=50).verdict == "stronger"
    space = {"slices": 5, "values": "uniform:0..2"}
    assert ca.worst(best, **space).cakes == ca.worst("greedy", **space).cakes
    assert ca.report().exact and "<table>" in ca.report()._repr_html_()


@pytest.mark.parametrize("params", [["a"], {"a": 1}, {"a": (1,)}, {"a": range(0)}, {"a": (2, 1)}])
def test_wrong_ranges_are_refused(params):
    with pytest.raises(ca.InputError, match="param"):
        ca.tune(leaning, "greedy", params=params)
