"""Plays as greedy, but does what its argument says at its second move of game 1.

With `always` as a further argument, it does so at every move.
"""

import json
import os
import random
import signal
import subprocess
import sys
import time

act = sys.argv[1]
always = "always" in sys.argv
hoard = []


def spin(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass


def note(name, text):
    with open(name + ".tmp", "w") as file:
        file.write(text)
    os.rename(name + ".tmp", name)


def misbehave(turn, best):
    """The answer to print, if any."""
    print("last words", file=sys.stderr, flush=True)
    match act:
        case "illegal":
            return turn["moves"][0]
        case "negative":
            return -1
        case "value":
            return turn["cake"][best]
        case "nonsense":
            return "the big one"
        case "debug":
            return f"thinking\n{best}"
        case "crash":
            raise ValueError("no appetite")
        case "segfault":
            os.kill(os.getpid(), signal.SIGSEGV)
        case "exit":
            sys.exit(0)
        case "spin":
            spin(1000)
        case "spin-in-child":
            subprocess.run(["sh", "-c", "while :; do :; done"], check=False)
        case "sleep":
            time.sleep(1000)
        case "unflushed":
            print(best)
            return None
        case "flood":
            while True:
                os.write(1, b"x" * 4096)
        case "flood-lines":
            while True:
                os.write(1, b"spam\n" * 800)
        case "flood-stderr":
            while True:
                print("last words " * 99 + "last words", file=sys.stderr)
        case "hoard":
            hoard.append(b"x" * (200 << 20))
        case "work":
            hoard.append(b"x" * (40 << 20))
            spin(0.2)
        case "nap":
            time.sleep(0.01)
        case "dice":
            return random.choice(turn["legal"])
        case "starved":
            os.nice(12)
            spin(0.05)
        case "environment":
            note("environment.json", json.dumps(dict(os.environ)))
        case "family":
            child = subprocess.Popen(["sleep", "1000"])
            daemon = "sleep 1000 >/dev/null 2>&1 & echo $!"
            orphan = subprocess.check_output(
                ["sh", "-c", daemon], start_new_session=True, text=True
            )
            note("pids", f"{os.getppid()} {os.getpid()} {child.pid} {orphan}")
            time.sleep(1000)
    return best


with open("starts", "a") as starts:
    print(os.getpid(), file=starts)
print("ready", flush=True)
for line in sys.stdin:
    turn = json.loads(line)
    answer = max(turn["legal"], key=turn["cake"].__getitem__)
    if always or (turn["game"] == 1 and len(turn["moves"]) // 2 == 1):
        answer = misbehave(turn, answer)
    if answer is not None:
        print(answer, flush=True)
