"""Takes the first legal slice. A game lasts for as many seconds as the file `seconds` says."""

import json
import os
import sys
import time


def note(event):
    with open(event, "a") as log:
        print(os.getpid(), file=log)


def seconds():
    with open("seconds") as file:
        return float(file.read())


print("ready", flush=True)
for line in sys.stdin:
    turn = json.loads(line)
    if len(turn["moves"]) < 2 and seconds() > 0:
        note("begun")
        began = time.monotonic()
        while time.monotonic() - began < seconds():
            time.sleep(0.05)
        note("ended")
    print(turn["legal"][0], flush=True)
