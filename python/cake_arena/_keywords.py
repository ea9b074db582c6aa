"""Checks keywords, and gives their values the forms that the extension takes."""

import difflib
import numbers
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from .errors import InputError

MOST_ITEMS = 100_000


def check_keys(options: Mapping[str, object], known: Any) -> None:
    """`known` is a class of `options.py`."""
    for key in options.keys() - known.__optional_keys__:
        near = difflib.get_close_matches(key, known.__optional_keys__, 1)
        raise InputError(
            f"unknown keyword {key!r}" + "".join(f"; did you mean {one!r}?" for one in near)
        )


def items(key: str, value: Any) -> list[Any]:
    """A single value is a list of one."""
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


def as_text(key: str, value: Any) -> str:
    """Spells a value as its flag would have it, so that both are read by the same code."""
    match value:
        case str() | os.PathLike():
            return checked_text(key, os.fsdecode(value))
        case bool() | np.bool_():
            return str(value).lower()
        case numbers.Integral() if abs(int(value)) < 2**128:
            return str(value)
        case float() | np.floating():
            return np.format_float_positional(value, trim="-")
    raise InputError(f"{key}: a {type(value).__name__} like this one cannot be used here")


def checked_text(key: str, text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"{key}: it is not text: {error.reason}") from None
    return text


def text_or_none(key: str, options: Mapping[str, Any]) -> str | None:
    return None if options.get(key) is None else as_text(key, options[key])


def path_or_none(key: str, options: Mapping[str, Any]) -> str | None:
    """Unlike text, a path may hold any bytes."""
    value = options.get(key)
    if not isinstance(value, str | os.PathLike | None):
        raise InputError(f"{key}: give a path, not a {type(value).__name__}")
    return None if value is None else os.fsdecode(value)


def switch_or_none(key: str, options: Mapping[str, Any]) -> bool | None:
    """A text such as "no" is refused, as Python would take it for true."""
    value = options.get(key)
    if not isinstance(value, bool | np.bool_ | None):
        raise InputError(f"{key}: give True or False, not a {type(value).__name__}")
    return None if value is None else bool(value)
