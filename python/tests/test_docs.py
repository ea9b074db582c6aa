import doctest
import os
import runpy
import subprocess
import sys
from pathlib import Path

import cake_arena as ca

ROOT = Path(__file__).parents[2]
DOCS = (ROOT / "docs/python.md").read_text()


def test_the_examples_of_the_reference():
    names = {"BROKER": os.environ["TEST_BROKER"]}
    examples = doctest.DocTestParser().get_doctest(
        DOCS.replace("```", "\n"), names, "python.md", None, 0
    )
    failed, tried = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples)
    assert failed == 0 and tried > 30


def test_the_reference_has_every_public_name():
    assert [name for name in ca.__all__ if f"`{name}" not in DOCS] == []


def test_the_trained_policy_beats_greedy():
    assert runpy.run_path(ROOT / "examples/python/train_policy.py")["result"].verdict == "stronger"


def test_each_puzzle_has_one_winning_opening_and_beats_greedy(coordinator):
    runpy.run_path(ROOT / "examples/python/puzzles.py")
    rules = "--cakes puzzles.csv --turns ABBA --head-start 3"
    solved = coordinator(f"solve {rules}")
    assert [sum(margin > 0 for margin in cake["openings"]) for cake in solved] == [1] * 20
    [report] = coordinator(f"submit --first greedy,minimax --second minimax {rules}")
    assert [(cell["wins"], cell["losses"]) for cell in report["cells"]] == [(0, 20), (20, 0)]


def test_the_documented_noise_is_that_of_noisy():
    names = {}
    for page in ("cakes", "designers"):
        exec((ROOT / f"docs/{page}.md").read_text().split("```python")[1].split("```")[0], names)

    def level(turn):
        noise = turn.notes.setdefault("noise", names["Noise"](0.6, turn.seed))
        move = noise.move(turn.legal, opens_ring=not turn.moves)
        return max(turn.legal, key=turn.cake.__getitem__) if move is None else move

    players = [level, "noisy:0.6:greedy"]
    report = ca.submit(strategies=players, slices=300, turns="ABBA", games=5, cost_games=0)
    assert len({cell["digest"] for cell in report.cells}) == 1


def test_the_extensions_types_are_its_own(home):
    (home / "allowed").write_text("cake_arena._native.__all__")
    stubtest = "-m mypy.stubtest --allowlist allowed cake_arena._native".split()
    subprocess.run([sys.executable, *stubtest], check=True)
