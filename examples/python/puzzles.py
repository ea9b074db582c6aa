"""Writes `puzzles.csv`: cakes on which one opening wins, and greedy's opening loses."""

import cake_arena as ca
import numpy as np

PUZZLES = 20
TURNS = "ABBA"
HEAD_START = 3

cakes = ca.cakes(games=20_000, slices=12, values="uniform:1..20")
openings = ca.solve(cakes, turns=TURNS, head_start=HEAD_START).openings

has_one_win = (openings > 0).sum(axis=1) == 1
# Every opening on a largest slice must lose, so that it does not matter how greedy breaks a tie.
is_largest = cakes == cakes.max(axis=1, keepdims=True)
punishes_greed = ((openings < 0) | ~is_largest).all(axis=1)
chosen = np.flatnonzero(has_one_win & punishes_greed)[:PUZZLES]

np.savetxt("puzzles.csv", cakes[chosen], fmt="%d", delimiter=",")
for number, game in enumerate(chosen):
    answer = openings[game].argmax()
    print(f"Puzzle {number}: open at slice {answer}, and win by {openings[game, answer]}.")
