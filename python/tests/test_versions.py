"""Which interpreter plays an entry, and what `resume` does with a function."""

import logging
import os
import subprocess
import sys
from pathlib import Path

import cake_arena as ca
import pytest

#: It takes the first legal slice only on the interpreter that wrote it.
ENTRY = f"""import sys
def choose(turn):
    return turn.legal[0 if sys.prefix == {sys.prefix!r} else -1]
"""


def first_legal(turn: ca.Turn) -> int:
    return turn.legal[0]


def test_an_entry_plays_on_the_calling_interpreter(tmp_path: Path) -> None:
    other = tmp_path / "other"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", other], check=True)
    entry = tmp_path / "mine.py"
    entry.write_text(ENTRY)
    script = (
        "import cake_arena as ca; "
        f"print(ca.submit(first={str(entry)!r}, second='dp', games=5).cells[0]['digest'])"
    )
    path = os.pathsep.join([str(other / "bin"), os.environ["PATH"]])
    printed = subprocess.check_output(
        [sys.executable, "-c", script], env={**os.environ, "PATH": path}, text=True
    )
    assert printed.strip() == ca.submit(first=first_legal, second="dp", games=5).cells[0]["digest"]


def test_an_edited_function_resumes_to_what_a_fresh_run_gives(
    caplog: pytest.LogCaptureFixture,
) -> None:
    def before_the_edit(turn: ca.Turn) -> int:
        if turn.game >= 900:
            raise KeyError("a bug")
        return max(turn.legal, key=turn.cake.__getitem__)

    with pytest.raises(KeyError):
        ca.submit(first=ca.player(before_the_edit, "mine"), second="dp", games=1000, batch_games=10)
    assert ca.report().games > 0
    edited = ca.player(first_legal, "mine")
    with caplog.at_level(logging.INFO, "cake_arena"):
        resumed = ca.resume(functions=[edited])
    assert "playing bot `mine` again" in caplog.text
    assert resumed.digest == ca.submit(first=edited, second="dp", games=1000).digest
