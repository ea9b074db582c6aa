"""Tries a bot for a Cake Arena assignment: python3 try.py mine.py

It plays your bot on practice cakes, and prints its regret, its costliest mistakes and an estimate
of its mark. It needs only Python 3.8 or later. With --json, it prints every game as JSON.

What each move costs was worked out beforehand, for these cakes only, and is at the end of this
file. Your mark comes from other cakes.
"""

from __future__ import annotations

import _thread
import argparse
import contextlib
import importlib.util
import inspect
import io
import json
import operator
import os
import random
import signal
import sys
import threading
import time
import traceback
from dataclasses import asdict, dataclass, field
from typing import Any

OPPONENTS = ["random", "greedy", "perfect"]
MOST_MISTAKES = 4
# After so many timeouts in a row, the other games are forfeited without being played.
MOST_TIMEOUTS = 5
TIMEOUT = "took too long"
# The marking allows none of these, so this script does not either.
FORBIDDEN = {"os.fork", "os.system", "subprocess.Popen", "_winapi.CreateProcess", "socket.connect"}


class Turn:
    """What `choose` is given."""

    def __init__(self, **fields: Any) -> None:
        vars(self).update(fields)

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]

    def __repr__(self) -> str:
        return f"Turn({vars(self)})"


@dataclass
class Mistake:
    cost: int
    moves_before: list[int]
    taken: int
    better: int


@dataclass
class Game:
    cake: list[int]
    opponent: str
    seat: int
    moves: list[int] = field(default_factory=list)
    mistakes: list[Mistake] = field(default_factory=list)
    # What the bot did to forfeit the game, if it did.
    forfeit: str | None = None
    regret: int = 0
    # A win is 1, and a draw is half of that.
    score: float = 0.0


class Forfeit(Exception):
    """The bot loses the game. The text says what it did."""


class OutOfTime(BaseException):
    """This is no `Exception`, so that a bot's own `except` does not catch it by accident."""


class Referee:
    """Asks the bot for its moves, and stops a move that takes too long."""

    def __init__(self, choose: Any, kit: dict[str, Any]) -> None:
        self.choose = choose
        self.kit = kit
        # The CPU time and the clock time at which the move that is being made began.
        self.began: tuple[float, float] | None = None
        self.is_interrupting = False
        signal.signal(signal.SIGINT, self.on_interrupt)
        threading.Thread(target=self.watch, daemon=True).start()

    def is_overdue(self) -> bool:
        began = self.began
        return began is not None and (
            time.process_time() - began[0] > self.kit["move_cpu_seconds"]
            or time.monotonic() - began[1] > self.kit["move_wall_seconds"]
        )

    def watch(self) -> None:
        # Windows has no alarm signal, but any system lets a thread interrupt the main one.
        while True:
            time.sleep(0.05)
            if self.is_overdue():
                self.is_interrupting = True
                _thread.interrupt_main()

    def on_interrupt(self, *_: object) -> None:
        is_ours = self.is_interrupting
        self.is_interrupting = False
        if not is_ours:
            raise KeyboardInterrupt
        if self.is_overdue():
            raise OutOfTime

    def ask(self, turn: Turn, legal: list[int]) -> int:
        try:
            try:
                self.began = (time.process_time(), time.monotonic())
                answer = self.choose(turn)
                if self.is_overdue():
                    raise OutOfTime
            finally:
                self.began = None
        except OutOfTime:
            raise Forfeit(TIMEOUT) from None
        except (Exception, SystemExit) as error:
            raise Forfeit("crashed:\n" + bots_traceback(error)) from None
        is_index = hasattr(answer, "__index__") and not isinstance(answer, bool)
        if not is_index or operator.index(answer) not in legal:
            raise Forfeit(
                f"returned {answer!r}, but must return one of the indexes in turn.legal, {legal}. "
                "Return a slice's index, and not its number."
            )
        return operator.index(answer)


def bots_traceback(error: BaseException) -> str:
    """Leaves out this script's own frames, and those of Python's importer."""
    frames = error.__traceback__
    while frames and (
        frames.tb_frame.f_globals is globals() or "importlib" in frames.tb_frame.f_code.co_filename
    ):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames, limit=-5)).rstrip()


def options(kit: dict[str, Any], cake: dict[str, Any], left: int, made: int) -> dict[int, int]:
    """Returns the legal moves in their order, each with what it costs."""
    slices = len(cake["values"])
    if made == 0 and kit["shape"] == "ring":
        return dict(enumerate(cake["openings"]))
    right = (left + slices - made - 1) % slices
    cost = cake["ends"][left][slices - made]
    return {left: max(cost, 0), right: max(-cost, 0)}


def play(referee: Referee, cake: dict[str, Any], number: int, opponent: str, seat: int) -> Game:
    kit = referee.kit
    values = cake["values"]
    sign = 1 if kit["goal"] == "most" else -1
    mine = [kit["turns"][made % len(kit["turns"])] == "AB"[seat] for made in range(len(values))]
    turn = Turn(shape=kit["shape"], goal=kit["goal"], turns=kit["turns"], mine=mine.copy())
    vars(turn).update(game=number, seed=cake["seeds"][seat], head_start=cake["head_start"])
    vars(turn).update(params={}, notes={})
    random.seed(cake["seeds"][seat])
    random_choices = iter(cake["random_choices"][seat])
    game = Game(values, opponent, seat)
    left = 0
    for made, is_mine in enumerate(mine):
        costs = options(kit, cake, left, made)
        legal = list(costs)
        best = min(legal, key=costs.__getitem__)
        if len(legal) == 1:
            taken = legal[0]
        elif is_mine:
            vars(turn).update(cake=values.copy(), moves=game.moves.copy(), legal=legal.copy())
            vars(turn).update(first_turn=not any(mine[:made]))
            try:
                taken = referee.ask(turn, legal)
            except Forfeit as forfeit:
                game.forfeit = str(forfeit)
                game.regret = cake["forfeit_regrets"][seat]
                return game
        elif opponent == "random":
            taken = legal[next(random_choices)]
        elif opponent == "greedy":
            taken = max(legal, key=lambda index: sign * values[index])
        else:
            taken = best
        if is_mine and costs[taken] > 0:
            game.mistakes.append(Mistake(costs[taken], game.moves.copy(), taken, best))
        if taken == left or (made == 0 and kit["shape"] == "ring"):
            left = (taken + 1) % len(values)
        game.moves.append(taken)

    lead = sum(values[taken] * (1 if mine[made] else -1) for made, taken in enumerate(game.moves))
    margin = sign * lead + (cake["head_start"] if seat == 1 else -cake["head_start"])
    game.score = 0.5 if margin == 0 else float(margin > 0)
    game.regret = min(sum(one.cost for one in game.mistakes), cake["forfeit_regrets"][seat])
    return game


def play_all(
    referee: Referee, cakes: list[dict[str, Any]], opponents: list[str], most_timeouts: int
) -> list[Game]:
    games: list[Game] = []
    for opponent in opponents:
        for seat in (0, 1):
            timeouts = 0
            for number, cake in enumerate(cakes):
                if timeouts < most_timeouts:
                    game = play(referee, cake, number, opponent, seat)
                    timeouts = timeouts + 1 if game.forfeit == TIMEOUT else 0
                else:
                    game = Game(cake["values"], opponent, seat, forfeit=TIMEOUT)
                    game.regret = cake["forfeit_regrets"][seat]
                games.append(game)
    return games


def mean(numbers: list[float]) -> float:
    return sum(numbers) / max(len(numbers), 1)


def regret_of(games: list[Game]) -> float:
    return mean([game.regret for game in games])


def forfeits_in(games: list[Game]) -> int:
    return sum(game.forfeit is not None for game in games)


def score_against(opponent: str, games: list[Game]) -> float:
    return mean([game.score for game in games if game.opponent == opponent])


def credit(games: list[Game], reference_regret: float) -> float:
    """No regret earns 1, and as much as the reference has earns 0."""
    regret = regret_of(games)
    if regret == 0:
        return 1.0
    return max(1 - regret / reference_regret, 0.0) if reference_regret else 0.0


def points_of(kit: dict[str, Any], small: list[Game], larger: list[list[Game]]) -> list[float]:
    finished = 1 - forfeits_in(small) / len(small)
    wins = [finished * min(2 * score_against(opponent, small), 1) for opponent in OPPONENTS]
    sizes: list[float] = []
    for place, (_, tier) in enumerate(kit["tiers"]):
        if not tier["cakes"]:
            # These cakes are too large for this script, so the last size stands for them.
            sizes.append(sizes[-1] if sizes else 0.0)
        elif place < len(larger) and not forfeits_in(larger[place]):
            sizes.append(credit(larger[place], tier["reference_regret"]))
        else:
            sizes.append(0.0)
    shares = [credit(small, kit["baselines"]["reference_regret"]), mean(wins), mean(sizes)]
    return [most * shares[part] for part, most in enumerate(kit["points"])]


def print_position(game: Game, moves: list[int]) -> None:
    print(f"    turn.cake  = {game.cake}")
    print(f"    turn.moves = {moves}")


def print_examples(small: list[Game], larger: list[list[Game]]) -> None:
    all_sets = [small, *larger]
    forfeited = next((game for games in all_sets for game in games if game.forfeit), None)
    if forfeited:
        print(f"\nYour first forfeit was against {forfeited.opponent}, in this position:")
        print_position(forfeited, forfeited.moves)
        print(f"  Your bot {forfeited.forfeit}")
    # A small cake is easier to learn from.
    games = next((games for games in all_sets if any(game.mistakes for game in games)), [])
    found = [(mistake, game) for game in games for mistake in game.mistakes]
    found.sort(key=lambda pair: -pair[0].cost)
    if found:
        print("\nYour costliest mistakes:")
    shown: list[list[int]] = []
    for mistake, game in found:
        if game.cake not in shown and len(shown) < MOST_MISTAKES:
            shown.append(game.cake)
            print(
                f"  Taking slice {mistake.taken} (worth {game.cake[mistake.taken]}) cost you "
                f"{mistake.cost}. Slice {mistake.better} (worth {game.cake[mistake.better]}) "
                "was better."
            )
            print_position(game, mistake.moves_before)


def print_results(kit: dict[str, Any], small: list[Game], larger: list[list[Game]]) -> None:
    reference = kit["reference"]
    print(f"\nYour bot played {len(small)} games, and forfeited {forfeits_in(small)}.")
    for opponent in OPPONENTS:
        print(f"  Against {opponent} play, it won {score_against(opponent, small):.0%}.")
    print("  A draw counts as half a win.")
    print(
        f"Its mistakes cost it {regret_of(small):.3f} in an average game. That is its regret. "
        f"The regret of {reference} is {kit['baselines']['reference_regret']:.3f}."
    )
    for place, (slices, tier) in enumerate(kit["tiers"]):
        if not tier["cakes"]:
            result = "this script has no cake, so the estimate assumes the same as on smaller ones"
        elif place >= len(larger):
            result = "it was not tried, after its forfeits"
        elif forfeits_in(larger[place]):
            result = "it forfeited"
        else:
            result = (
                f"its regret is {regret_of(larger[place]):.3f}, "
                f"and that of {reference} is {tier['reference_regret']:.3f}"
            )
        print(f"  On {slices} slices, {result}.")
    points = points_of(kit, small, larger)
    print(f"\nThe estimate of your mark is {sum(points):.1f} of {sum(kit['points']):g}:")
    for part, name in enumerate(["Few mistakes", "Winning games", "Larger cakes"]):
        if kit["points"][part]:
            print(f"  {name}: {points[part]:.1f} of {kit['points'][part]:g}")
    print("Your real mark comes from other cakes and another machine, which also limits memory.")


def forbid(event: str, _: object) -> None:
    if event in FORBIDDEN:
        raise PermissionError("a bot cannot start other processes, or use the network")


def load(path: str, startup_seconds: float) -> Any:
    """Returns the bot's `choose`. As in the marking, it runs in its own folder."""
    file = os.path.abspath(path)
    spec = importlib.util.spec_from_file_location("__bot__", file)
    if not os.path.isfile(file) or spec is None or spec.loader is None:
        sys.exit(f"{path} is not a Python file. Name your bot's file, such as mine.py.")
    os.chdir(os.path.dirname(file))
    sys.path.insert(0, os.getcwd())
    sys.dont_write_bytecode = True
    sys.stdin = io.StringIO()
    module = sys.modules["__bot__"] = importlib.util.module_from_spec(spec)
    sys.addaudithook(forbid)
    began = time.monotonic()
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        sys.exit(f"Your bot does not start:\n{bots_traceback(error)}")
    if time.monotonic() - began > startup_seconds:
        sys.exit(f"Your bot does not start within the {startup_seconds:g} s that it has.")
    try:
        inspect.signature(module.choose).bind("turn")
    except (AttributeError, TypeError):
        sys.exit(f"{path} has no function choose(turn), with just that one parameter.")
    return module.choose


def main() -> None:
    parser = argparse.ArgumentParser(description="Tries your bot on practice cakes.")
    parser.add_argument("bot", nargs="?", default="mine.py", help="your bot's file")
    parser.add_argument("--json", action="store_true", help="print every game as JSON")
    arguments = parser.parse_args()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal on Windows may lack some character of a bot's error message.
        sys.stdout.reconfigure(errors="replace")
    kit = json.loads(KIT)
    if not kit["baselines"]["cakes"]:
        sys.exit("The cakes of this assignment are too large for this script.")
    # What the bot prints goes to stderr, apart from the results.
    with contextlib.redirect_stdout(sys.stderr):
        referee = Referee(load(arguments.bot, kit["startup_seconds"]), kit)
        small = play_all(referee, kit["baselines"]["cakes"], OPPONENTS, MOST_TIMEOUTS)
        larger: list[list[Game]] = []
        for _, tier in kit["tiers"]:
            if forfeits_in(small) == len(small) or any(map(forfeits_in, larger)):
                break
            larger.append(play_all(referee, tier["cakes"], ["perfect"], 1))
    if arguments.json:
        games = [asdict(game) for games in [small, *larger] for game in games]
        mark = sum(points_of(kit, small, larger))
        print(json.dumps({"mark": mark, "regret_per_game": regret_of(small), "games": games}))
    else:
        print_examples(small, larger)
        print_results(kit, small, larger)


KIT = """<practice cakes>"""

if __name__ == "__main__":
    main()
