"""The bare loop of Python. `mod.rs` says what it reads and prints."""

import runpy
from time import process_time


class Turn:
    def __init__(self, cake: list[int], legal: list[int]) -> None:
        self.cake = cake
        self.legal = legal


def turns_of(line: str) -> list[Turn]:
    numbers = [int(word) for word in line.split()]
    cake = numbers[: len(numbers) // 2]
    return [Turn(cake, numbers[at : at + 2]) for at in range(len(cake), len(numbers), 2)]


def main() -> None:
    choose = runpy.run_path("search.py")["choose"]
    with open("games.txt") as file:
        turns = [turn for line in file for turn in turns_of(line)]
    end = process_time() + 0.25
    while (began := process_time()) < end:
        for turn in turns:
            choose(turn)
        print(process_time() - began)


main()
