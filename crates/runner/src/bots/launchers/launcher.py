"""Plays the `choose` function of the file that its argument names. `mod.rs` has the protocol."""

import io
import os
import sys

# Importing `typing` would add a third to the time of a start.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Choose = Callable[["Turn"], Any]
    # A game's turn, its cake, its moves so far, and how many moves go before the bot's first.
    Game = tuple["Turn", list[int], list[int], int]

# The name of the bot's folder as a package, if it has no name of its own.
OWN_PACKAGE = "__entry__"
NAME_BYTES = 40
PARAM_BYTES = NAME_BYTES + 8
ORDER_END = 16 + 72
DREW_AT_RANDOM = "drew from a default random generator while several games were open"


class Turn:
    """What `choose` is given. The bot may change `cake`, `moves` and `legal`, which are copies."""

    cake: "list[int]"
    moves: "list[int]"
    legal: "list[int]"
    first_turn: bool

    def __init__(
        self,
        names: "tuple[str, str, str]",
        game: int,
        seed: int,
        head_start: int,
        mine: "list[bool]",
        params: "dict[str, Any]",
    ) -> None:
        self.shape, self.goal, self.turns = names
        self.head_start = head_start
        self.mine = mine
        self.game = game
        self.seed = seed
        self.params = params
        self.notes: dict[Any, Any] = {}

    def __getitem__(self, key: str) -> "Any":
        return vars(self)[key]

    def __repr__(self) -> str:
        return f"Turn({', '.join(f'{key}={value!r}' for key, value in vars(self).items())})"


# For each module that has a default random generator: how to seed it, and how to read its state.
GENERATORS: "dict[str, tuple[Callable[[Any, int], object], Callable[[Any], object]]]" = {
    "random": (
        lambda module, seed: module.seed(seed),
        lambda module: module.getstate(),
    ),
    "numpy.random": (
        lambda module, seed: module.seed(seed % 2**32),
        lambda module: [memoryview(module.get_state()[1]).tobytes(), module.get_state()[2:]],
    ),
    "torch": (
        lambda module, seed: module.default_generator.manual_seed(seed),
        lambda module: module.get_rng_state().tolist(),
    ),
}


class Generators:
    """The default random generators that the bot has imported.

    It is an import hook, as a module may be imported in the middle of a game. numpy 2 does so.
    """

    def __init__(self) -> None:
        self.modules: dict[str, Any] = {}
        self.last_seed = 0
        for name in GENERATORS.keys() & sys.modules.keys():
            self.adopt(sys.modules[name])

    def adopt(self, module: "Any") -> None:
        try:
            GENERATORS[module.__name__][0](module, self.last_seed)
        except (AttributeError, KeyError, TypeError):
            # One of the bot's own files has this name.
            return
        self.modules[module.__name__] = module

    def seed(self, seed: int) -> None:
        self.last_seed = seed
        for name, module in self.modules.items():
            GENERATORS[name][0](module, seed)

    def states(self) -> "list[object]":
        return [GENERATORS[name][1](module) for name, module in self.modules.items()]

    def find_spec(self, name: str, path: "Any", target: "Any" = None) -> "Any":
        if name not in GENERATORS:
            return None
        others = [one for one in sys.meta_path if one is not self and hasattr(one, "find_spec")]
        spec: Any = next(filter(None, (one.find_spec(name, path, target) for one in others)), None)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_adopt(module: "Any") -> None:
                execute(module)
                self.adopt(module)

            spec.loader.exec_module = execute_and_adopt
        return spec


class OwnPackage:
    """An import hook that makes the bot's folder a package, so that relative imports work."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    def find_spec(self, name: str, path: "Any", target: "Any" = None) -> "Any":
        if name != OWN_PACKAGE:
            return None
        from importlib.machinery import ModuleSpec, SourceFileLoader

        file = os.path.join(self.folder, "__init__.py")
        loader = SourceFileLoader(name, file) if os.path.isfile(file) else None
        spec = ModuleSpec(name, loader, origin=file)
        spec.has_location = loader is not None
        spec.submodule_search_locations = [self.folder]
        return spec


def open_imports(path: str) -> str:
    """Lets the file import its neighbours in every way, and returns the name of its package."""
    folder = os.path.dirname(path)
    outside = folder
    names: list[str] = []
    while os.path.basename(outside) and os.path.isfile(os.path.join(outside, "__init__.py")):
        outside, name = os.path.split(outside)
        names.insert(0, name)
    sys.path[:0] = dict.fromkeys(os.path.abspath(one) for one in (outside, folder, "."))
    if names and all(name.isidentifier() for name in names):
        return ".".join(names)
    sys.meta_path.append(OwnPackage(os.path.abspath(folder)))
    return OWN_PACKAGE


def load(path: str) -> "dict[str, Any]":
    """Returns the file's globals. It is not named `__main__`, so its own tests do not run."""
    module = type(sys)("__bot__")
    module.__file__ = os.path.abspath(path)
    module.__package__ = open_imports(os.path.normpath(path))
    # A pickle that the file wrote as a script looks for its classes in `__main__`.
    sys.modules["__bot__"] = sys.modules["__main__"] = module
    sys.argv = [path]
    with open(path, "rb") as file:
        exec(compile(file.read(), path, "exec"), vars(module))
    if not callable(vars(module).get("choose")):
        sys.exit(f"{path} defines no function choose(turn) at its top level")
    return vars(module)


def report(error: BaseException) -> str:
    """Prints the traceback without this file's frames, and returns a summary of one line."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals is globals():
        frames = frames.tb_next
    sys.__excepthook__(type(error), error.with_traceback(frames), frames)
    return " ".join(f"{type(error).__name__}: {error}".split())[:200]


def as_json(value: object) -> str:
    """Only a wrong answer or an exception needs this, and importing `json` is slow."""
    import json

    return json.dumps(value, default=lambda other: repr(other)[:100])


def read_params(data: memoryview) -> "dict[str, Any]":
    params: dict[str, Any] = {}
    for at in range(0, len(data), PARAM_BYTES):
        name = data[at : at + NAME_BYTES].tobytes().rstrip(b"\0").decode()
        value = data[at + NAME_BYTES : at + PARAM_BYTES].cast("d")[0]
        params[name] = int(value) if value.is_integer() else value
    return params


def read_games(data: memoryview, count: int) -> "tuple[list[Game], int]":
    """Returns the games, and how many bytes they take."""
    is_ring, is_least, first_move, mine_count = data[:16].cast("i")
    order = data[16:ORDER_END].tobytes().rstrip(b"\0").decode()
    names = ("ring" if is_ring else "row", "least" if is_least else "most", order)
    mine_end = ORDER_END + mine_count
    mine = list(data[ORDER_END:mine_end].cast("?"))
    params_end = mine_end + 8 + data[mine_end : mine_end + 8].cast("q")[0] * PARAM_BYTES
    params = read_params(data[mine_end + 8 : params_end])
    numbers = data[params_end:].cast("q").tolist()
    games: list[Game] = []
    end = 0
    for _ in range(count):
        start = end + 4
        game, seed, head_start, slices = numbers[end:start]
        end = start + slices
        turn = Turn(names, game, seed, head_start, mine[:slices], params.copy())
        games.append((turn, numbers[start:end], [], first_move))
    return games, params_end + 8 * end


def answer(choose: "Choose", games: "list[Game]", columns: "list[int]", turns: int) -> str:
    """Asks the bot for each turn of a request, and returns the reply."""
    new_moves = columns[turns : -2 * turns]
    count = len(new_moves) // turns
    # The columns are equally long, and `strict` needs Python 3.10.
    news = zip(*[iter(new_moves)] * count) if count else [()] * turns  # noqa: B905
    rows = zip(columns[:turns], news, columns[-2 * turns : -turns], columns[-turns:])  # noqa: B905
    answers = []
    are_indexes = True
    for place, new, left, right in rows:
        turn, cake, moves, first_move = games[place]
        moves += new
        turn.cake = cake.copy()
        turn.moves = moves.copy()
        turn.legal = [left, right] if left >= 0 else list(range(len(cake)))
        turn.first_turn = len(moves) == first_move
        chosen = choose(turn)
        if type(chosen) is not int:
            try:
                # numpy's integers become Python's, and a `bool` stays a wrong answer.
                chosen = chosen if type(chosen) is bool else int(chosen.__index__())
            except (AttributeError, TypeError):
                pass
            are_indexes = are_indexes and type(chosen) is int
        answers.append(chosen)
    return repr(answers) if are_indexes else as_json(answers)


def send(replies: "Any", reply: str) -> None:
    sys.stderr.flush()
    replies.write(f"{reply}\n".encode())
    replies.flush()


def replay(choose: "Choose", generators: Generators, request: memoryview) -> str:
    """Measures the bot on the recorded games of a request, and returns the reply."""
    from time import process_time_ns

    from cake_arena_replay import measure

    count, _, stretch = request[:12].cast("i")
    games, size = read_games(request[12:], count)
    words = request[12 + size :].cast("i").tolist()
    recorded = []
    end = 1
    for turn, cake, _, _ in games:
        moves = words[end : end + len(cake)]
        start = end + len(cake) + 1
        end = start + 3 * words[start - 1]
        steps = [(words[at], words[at + 1], words[at + 2]) for at in range(start, end, 3)]
        recorded.append((turn, cake, moves, steps))
    seed = generators.seed if generators.modules else None
    return repr(measure(choose, recorded, words[0], stretch, seed, process_time_ns))


def serve(choose: "Choose", generators: Generators, requests: "Any", replies: "Any") -> None:
    games: list[Game] = []
    while length := requests.read(4):
        request = memoryview(requests.read(int.from_bytes(length, "little")))
        new_games, turns, new_moves = request[:12].cast("i")
        if turns == 0:
            send(replies, replay(choose, generators, request))
            continue
        columns_start = len(request) - 4 * turns * (new_moves + 3)
        columns = request[columns_start:].cast("i").tolist()
        try:
            if new_games:
                # The old games' notes must go before the new games take their memory.
                games.clear()
                games, _ = read_games(request[12:columns_start], new_games)
            if new_games == 1:
                generators.seed(games[0][0].seed)
            if len(games) == 1:
                reply = answer(choose, games, columns, turns)
            else:
                # Games cannot share a generator. The host plays such games again, one by one.
                states = generators.states()
                reply = answer(choose, games, columns, turns)
                if generators.states() != states:
                    reply = as_json(DREW_AT_RANDOM)
        except (Exception, SystemExit) as error:
            reply = as_json(report(error))
        send(replies, reply)


def main() -> None:
    requests = open(os.dup(0), "rb")
    replies = open(os.dup(1), "wb")
    # Whatever the bot prints is debug text, and it has nothing to read.
    os.dup2(2, 1)
    sys.stdin = io.StringIO()
    sys.stdout = sys.stderr
    generators = Generators()
    sys.meta_path.insert(0, generators)
    try:
        bot = load(sys.argv[1])
    except Exception as error:
        report(error)
        sys.exit(1)
    interleaves = bot.get("INTERLEAVE_GAMES")
    replies.write(b"ready choose interleaved\n" if interleaves else b"ready choose\n")
    replies.flush()
    serve(bot["choose"], generators, requests, replies)


main()
