"""Turns a call into a command of the coordinator, which the extension carries out."""

import difflib
import json
import numbers
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from . import _native
from ._numbers import integers
from .errors import CakeError, InputError, RunError, UnavailableError
from .players import Functions, Strategy
from .progress import Listener

ERRORS: dict[int, type[CakeError]] = {2: InputError, 3: UnavailableError}
SEATS = ("strategies", "first", "second", "against")
SWITCHES = ("skip_broken", "trust_bots", "dry_run")
MOST_ITEMS = 100_000


def check_keys(options: Mapping[str, object], known: Any) -> None:
    """`known` is a class of `options.py`."""
    for key in options.keys() - known.__optional_keys__:
        near = difflib.get_close_matches(key, known.__optional_keys__, 1)
        raise InputError(
            f"unknown keyword {key!r}" + "".join(f"; did you mean {one!r}?" for one in near)
        )


def call(
    command: str,
    operands: Iterable[Strategy],
    options: Mapping[str, Any],
    functions: Iterable[Strategy] = (),
) -> str:
    """Returns what the command prints."""
    options, named = {"format": "json", **options}, Functions()
    listener, token = Listener(options.pop("progress", True)), options.pop("token", None)
    words, cakes = [named.name_of(operand) for operand in operands], b""
    for function in items("functions", functions):
        named.name_of(function)
    if not isinstance(options.get("cakes"), str | os.PathLike | None):
        cakes, options["cakes"] = as_json(options["cakes"]), "-"
    flags = [flag for key, value in options.items() for flag in as_flags(key, value, named)]
    try:
        token = None if token is None else str(token)
        outcome = _native.call(
            [command, *flags, "--", *words], named.for_native(), cakes, token, listener
        )
    except UnicodeEncodeError as error:
        raise InputError(f"an argument is not text: {error.reason}") from None
    finally:
        listener.clear()
    failure, run = outcome["exception"], outcome["run"]
    if failure is None and outcome["code"] == 0:
        return outcome["output"].decode()
    # An error begins with its flag, which is a keyword here.
    message = re.sub(
        r"^--([\w-]+):", lambda flag: flag[1].replace("-", "_") + ":", outcome["message"]
    )
    if failure is None:
        failure = ERRORS.get(outcome["code"], RunError)(message)
    elif run and message:
        failure.add_note(message)
    if run:
        needs = ", functions=[…]" if named.for_native() else ""
        where = "".join(f", {key}=…" for key in ("db", "server", "broker") if options.get(key))
        failure.add_note(f"cake_arena.resume({run!r}{needs}{where}) goes on with it")
        if isinstance(failure, CakeError):
            failure.run = run
    raise failure


def items(key: str, value: Any) -> list[Any]:
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, str | bytes) or callable(value) or not isinstance(value, Iterable):
        return [value]
    if isinstance(value, set | frozenset | Mapping):
        raise InputError(f"{key}: give a list, as its order decides the digest")
    found = [item for item, _ in zip(value, range(MOST_ITEMS + 1), strict=False)]
    if len(found) > MOST_ITEMS:
        raise InputError(f"{key}: a list has at most {MOST_ITEMS:,} items")
    return found


def as_flags(key: str, value: Any, named: Functions) -> list[str]:
    flag = "--" + key.replace("_", "-")
    if value is None or key in SWITCHES:
        return [flag] if value else []
    words = [named.name_of(one) if key in SEATS else as_text(key, one) for one in items(key, value)]
    if not words:
        raise InputError(f"{key}: the list is empty")
    return [f"{flag}={word}" for word in words]


def as_text(key: str, value: Any) -> str:
    match value:
        case str() | os.PathLike():
            return os.fsdecode(value)
        case bool() | np.bool_():
            return str(value).lower()
        case numbers.Integral() if abs(int(value)) < 2**128:
            return str(value)
        case float() | np.floating():
            return np.format_float_positional(value, trim="-")
    raise InputError(f"{key}: a {type(value).__name__} like this one cannot be used here")


def as_ranges(params: Any) -> list[str] | None:
    if params is not None and not isinstance(params, Mapping):
        raise InputError("params: give a dict such as {'edge': (0, 2), 'depth': range(1, 5)}")
    ranges = []
    for name, span in (params or {}).items():
        ends = (span[0], span[-1], span.step) if isinstance(span, range) and span else span
        if not isinstance(ends, tuple | list) or len(ends) not in (2, 3):
            raise InputError(f"params: {name!r} needs (low, high), (low, high, step) or a range")
        low, *rest = (as_text("params", end) for end in ends)
        ranges.append(f"{name}={low}..{':'.join(rest)}")
    return ranges or None


def as_json(cakes: Any) -> bytes:
    """Unlike the oracle's, a run's cakes may differ in size."""
    rows = cakes if isinstance(cakes, list | tuple) else integers("cakes", cakes)
    is_table = np.iterable(rows) and all(np.iterable(row) for row in rows)
    checked = []
    for place, row in enumerate(rows if is_table else [rows]):
        cake = integers(f"cake {place}", row)
        try:
            if cake.ndim != 1:
                raise InputError("it must be a list of numbers")
            _native.check_cake(cake)
        except InputError as error:
            raise InputError(f"cake {place}: {error}") from None
        checked.append(cake.tolist())
    return json.dumps(checked, separators=(",", ":")).encode()
