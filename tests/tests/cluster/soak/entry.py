"""Plays as greedy. Each game needs a thread and some room, so a machine's fault makes it fail."""

import tempfile
import threading
import time


def choose(turn):
    if len(turn.moves) < 2:
        threading.Thread(target=print).start()
        with tempfile.TemporaryFile(dir=".") as notes:
            notes.write(bytes(1 << 20))
    time.sleep(0.03)
    return max(turn.legal, key=turn.cake.__getitem__)
