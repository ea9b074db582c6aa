import logging
import os
import pickle
import signal
import threading
from pathlib import Path

import cake_arena as ca
import numpy as np
import pandas as pd
import pytest

BOT = "def choose(turn):\n    return max(turn.legal, key=turn.cake.__getitem__)\n"


def where_of(place):
    return {key: place[key] for key in ("server", "token") if key in place}


def test_digests_are_the_command_lines_everywhere(place, coordinator, home):
    assert ca.submit(**place).digest == "e6471a5b34a42fcf"
    (home / "Lovelace, Ada.py").write_text(BOT)
    (home / "ada.py").write_text(BOT)
    (home / "cakes.csv").write_text("3,1,4\n1,5,9,2\n")
    ours = ca.submit(
        first=["ada.py", "dp"],
        second=Path("Lovelace, Ada.py"),
        cakes=[[3, 1, 4], np.array([1, 5, 9, 2])],
        **place,
    )
    theirs = coordinator("submit --first ada.py,dp --second greedy --cakes cakes.csv")[0]
    assert [cell["digest"] for cell in ours.cells] == [cell["digest"] for cell in theirs["cells"]]
    assert "2 cakes)" in str(ours) and "--like" in ours["command"]
    duel = ca.duel("greedy", "dp", elo0=-1, slices=np.int8(9), **place)
    theirs = coordinator("duel greedy dp --elo0 -1 --slices 9")[0]
    assert (duel.digest, duel.verdict, duel.score) == (
        theirs["digest"],
        theirs["verdict"],
        theirs["score"],
    )
    again = ca.report(duel.run, **where_of(place))
    assert isinstance(again, ca.DuelReport) and again.data == duel.data
    assert len(ours.export()) == 4 and ca.runs(**where_of(place))[0]["run"] in (
        duel.run,
        theirs["run"],
    )


def test_keywords_are_a_grid_files_keys(coordinator):
    ours = ca.submit(
        strategies="greedy,random",
        slices=range(8, 11),
        shape=["ring", "row"],
        games=1e2,
        seed=2**64 - 1,
        regret=True,
    )
    flags = "--strategies greedy,random --slices 8..10 --shape ring,row --games 100 --regret"
    assert ours.digest == coordinator(f"submit {flags} --seed {2**64 - 1}")[0]["digest"]
    assert ca.submit(like=ours.run, reuse=ours.run).digest == ours.digest
    assert ca.estimate(games=10)["games"] == 160 and len(ca.runs()) == 3


def test_results_suit_pandas_notebooks_and_pickle(home, monkeypatch):
    report = ca.submit(games=20, label="<b>x</b>", db="own.db")
    monkeypatch.chdir("/")
    assert pd.DataFrame(report.cells).games.sum() == len(pd.DataFrame(report.export())) == 320
    assert pd.DataFrame(report.ranking).strategy[0] == "minimax"
    assert "<td>minimax</td>" in report._repr_html_() and "is the strongest" in str(report)
    assert "<td>&lt;b&gt;x&lt;/b&gt;</td>" in ca.runs(db=home / "own.db")._repr_html_()
    pickle.loads(pickle.dumps(report)).save(home / "report.html")
    assert (home / "report.html").read_text() == report.render("html")
    served = ca.submit(games=1, server=os.environ["TEST_SERVER"], token=os.environ["TEST_TOKEN"])
    assert os.environ["TEST_TOKEN"].encode() not in pickle.dumps(served)


def test_ctrl_c_leaves_the_interpreter_alive_and_the_run_resumable(place):
    grid = {"strategies": "mcts:40", "games": 6000, "batch_games": 50}

    def press(progress):
        if progress.done:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt) as caught:
        ca.submit(**grid, **place, progress=press)
    run = ca.runs(**where_of(place))[0]
    assert f"cake_arena.resume({run['run']!r}" in caught.value.__notes__[-1]
    assert "server" in place or run["status"] == "interrupted"
    assert ca.resume(run["run"], **place).digest == ca.submit(**grid).digest


def test_a_long_call_shows_progress_and_lets_another_thread_cancel_it(capsys):
    def cancel():
        while "games" not in capsys.readouterr().err:
            threading.Event().wait(0.05)
        ca.cancel("last")

    threading.Thread(target=cancel, daemon=True).start()
    with pytest.raises(ca.RunError, match="was cancelled") as caught:
        ca.submit(games=1e12)
    assert ca.report(caught.value.run).status == "cancelled"
    ca.delete(caught.value.run)
    assert ca.runs() == []


def test_ctrl_c_from_another_thread_ends_a_long_play():
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        ca.play(ca.cakes(100_000), "mcts:10000", "mcts:10000")


def test_warnings_go_to_logging(caplog, home):
    (home / "broken.py").write_text("def choose(turn)")
    with caplog.at_level(logging.WARNING, "cake_arena"):
        ca.submit(strategies=["greedy", "broken.py"], games=1, skip_broken=True)
    assert "going on without bot `broken`" in caplog.text


@pytest.mark.parametrize(
    ("options", "error", "part"),
    [
        ({"game": 5}, ca.InputError, "did you mean 'games'"),
        ({"games": 2.5}, ca.InputError, "^games: .*2.5"),
        ({"batch_games": -1}, ca.InputError, "^batch_games: "),
        ({"games": float("nan")}, ca.InputError, "^games: "),
        ({"seed": 10**5000}, ca.InputError, "^seed: "),
        ({"threads": 0}, ca.InputError, "threads"),
        ({"strategies": []}, ca.InputError, "the list is empty"),
        ({"strategies": {"dp", "dfs"}}, ca.InputError, "give a list"),
        ({"strategies": [3]}, ca.InputError, "a name, a path or a function"),
        ({"strategies": "minimx"}, ca.InputError, "did you mean 'minimax'"),
        ({"slices": range(10**18)}, ca.InputError, "at most 100,000"),
        ({"cakes": [[1, 2], [1.5]]}, ca.InputError, "cake 1.*not 1.5"),
        ({"cakes": [[1, 10**12]]}, ca.InputError, "cake 0: the value"),
        ({"cakes": "absent.csv"}, ca.InputError, "absent.csv"),
        ({"label": "\ud800"}, ca.InputError, "not text"),
        ({"like": "nothing"}, ca.InputError, "nothing"),
        ({"db": "/"}, ca.UnavailableError, "/"),
        (
            {"server": os.environ.get("TEST_SERVER"), "token": "wrong"},
            ca.UnavailableError,
            "token is wrong",
        ),
    ],
    ids=lambda value: str(list(value)) if isinstance(value, dict) else "",
)
def test_bad_input_raises_with_its_cause_and_stores_nothing(options, error, part):
    with pytest.raises(error, match=part):
        ca.submit(**options)
    assert ca.runs() == []


def test_a_file_of_cakes_is_read_as_its_keywords_say(place, home):
    (home / "part.csv").write_bytes(b"name,a,b,shape\ncaf\xe9,3,1,row\nfig,5,9,row\nall,8,10,row\n")
    with pytest.raises(ca.InputError, match='encoding="windows-1252"'):
        ca.submit(cakes="part.csv", **place)
    with pytest.raises(ca.InputError, match='rows="2:3" reads 2 cakes'):
        ca.submit(cakes="part.csv", encoding="cp1252", **place)
    from_file = ca.submit(cakes="part.csv", encoding="cp1252", rows="2:3", columns="B:C", **place)
    assert from_file.digest == ca.submit(cakes=[[3, 1], [5, 9]], shape="row", **place).digest
    with pytest.raises(ca.InputError, match="layout|JSON"):
        ca.submit(cakes=[[3, 1], [5, 9]], layout="columns", **place)


def test_a_run_is_published_and_verified(place, home):
    report = ca.submit(strategies=["greedy", "dp"], games=8, **place)
    report.save("tables.tex")
    assert (home / "tables.tex").read_text() == report.render("latex")
    bare = report.figure("ratings", captions=False)
    assert ">Ratings</text>" in report.figures()["ratings"].svg
    assert ">Ratings</text>" not in bare.svg and bare.title == "Ratings"
    bare.save("ratings.svg")
    assert (home / "ratings.svg").read_text() == bare.svg

    assert ca.backup(report.run, output="paper.db", **where_of(place)) == [report.run]
    for where in {"db": "paper.db"}, where_of(place):
        verified = ca.verify(report.run, threads=1, **where)
        assert verified and verified.digest == report.digest
    with pytest.raises(ca.InputError, match="choose another name"):
        ca.backup(report.run, output="paper.db", **where_of(place))
