"""Plays a file's `choose` as a function of this process, and prints the report's cells as JSON.

Its arguments are the file and the sizes of the cakes, and the number of games.
"""

import json
import runpy
import sys

import cake_arena as ca

file, slices, games = sys.argv[1:]
report = ca.submit(
    first=runpy.run_path(file)["choose"],
    second="greedy",
    slices=[int(size) for size in slices.split(",")],
    games=int(games),
    threads=1,
    progress=False,
)
print(json.dumps({"cells": report.data["cells"]}))
