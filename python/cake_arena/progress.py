"""What a long call tells meanwhile: its progress on stderr, and its log through `logging`."""

import logging
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

LOGGER = logging.getLogger("cake_arena")
FIRST_SECONDS = 1.0
REDRAW_SECONDS = 0.2
LONGEST_SILENCE = 60.0


class Progress(NamedTuple):
    done: int
    planned: int
    #: The same in words, with the rate and the time left.
    text: str


class Listener:
    """Rewrites one line in a terminal or a notebook, and elsewhere adds one ever more rarely."""

    def __init__(self, progress: bool | Callable[[Progress], object]) -> None:
        self._progress = progress
        self._began = time.monotonic()
        self._next = FIRST_SECONDS
        self._width = 0
        #: The id of the call's run, once it has been stored.
        self.run: str | None = None

    def started(self, run: str) -> None:
        self.run = run

    def log(self, is_warning: bool, line: str) -> None:
        if is_warning:
            self.clear()
        LOGGER.log(logging.WARNING if is_warning else logging.INFO, "%s", line)

    def progress(self, done: int, planned: int, text: str) -> None:
        now = time.monotonic() - self._began
        if callable(self._progress):
            self._progress(Progress(done, planned, text))
        elif not self._progress or now < self._next or sys.stderr is None:
            return
        elif sys.stderr.isatty() or "ipykernel" in sys.modules:
            print(f"\r{text:{self._width}}", end="", file=sys.stderr, flush=True)
            self._next, self._width = now + REDRAW_SECONDS, len(text)
        else:
            print(text, file=sys.stderr, flush=True)
            self._next = now + min(now, LONGEST_SILENCE)

    def clear(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
            self._width = 0
