"""Builds the request for a run from a call's keywords."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _native
from ._keywords import as_text, checked_text, items, path_or_none
from ._numbers import Ints, integers
from .errors import InputError
from .options import Playing
from .players import Functions

#: The values of these keys are players.
SEATS = ("strategies", "first", "second", "a", "b", "against")
#: These keywords say where and how to play, or name files. They are not keys of the request.
OTHER_KEYWORDS = (Playing.__optional_keys__ - {"engine"}) | {"grid", "cakes", "save_cakes"}
#: The keys that each kind of run has in an object of its own.
KEYS_OF_KIND = {
    "duel": ("a", "b", "elo0", "elo1", "alpha", "beta", "model", "by"),
    "worst": ("a", "against", "seat", "by", "budget", "chains"),
    "tune": ("a", "against", "param", "by", "seat", "target", "generations"),
}


@dataclass(frozen=True)
class Order:
    """A request, with the files and cakes that it draws on."""

    #: The JSON that the service takes too, without the cakes.
    request: str
    cakes_file: str | None
    cakes: list[Ints] | None
    grid: str | None
    bots: str | None
    trust_bots: bool


def order_of(kind: str | None, options: Mapping[str, Any], functions: Functions) -> Order:
    """`kind` is `None` for a grid. The players that are functions are added to `functions`."""
    request = {
        key.replace("_", "-"): _as_value(key, value, functions)
        for key, value in options.items()
        # The two strategies of a duel and the one of a search are not optional.
        if key not in OTHER_KEYWORDS and (value is not None or key in ("a", "b"))
    }
    if kind is not None:
        request[kind] = {key: request.pop(key) for key in KEYS_OF_KIND[kind] if key in request}
    is_file = isinstance(options.get("cakes"), str | os.PathLike | None)
    return Order(
        request=json.dumps(request),
        cakes_file=path_or_none("cakes", options) if is_file else None,
        cakes=None if is_file else _as_cakes(options["cakes"]),
        grid=path_or_none("grid", options),
        bots=path_or_none("bots", options),
        trust_bots=bool(options.get("trust_bots")),
    )


def _as_value(key: str, value: Any, functions: Functions) -> Any:
    if key == "skip_broken":
        return bool(value)
    if key in SEATS:
        texts = [checked_text(key, functions.name_of(one)) for one in items(key, value)]
    else:
        texts = [as_text(key, one) for one in items(key, value)]
    if not texts:
        raise InputError(f"{key}: the list is empty")
    return texts[0] if len(texts) == 1 else texts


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


def _as_cakes(cakes: Any) -> list[Ints]:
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
        checked.append(cake)
    return checked
