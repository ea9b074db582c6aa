"""What every call on runs has: a place, the caller's functions, and a listener."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ._keywords import as_text, items, path_or_none, switch_or_none, text_or_none
from .errors import CakeError, InputError
from .players import Functions, NativeFunction
from .progress import Listener


@dataclass(frozen=True)
class Location:
    """Where runs are kept and played."""

    db: str | None
    server: str | None
    token: str | None
    allow_http: bool | None
    brokers: list[str]
    broker_ca: str | None
    threads: str | None


@dataclass(frozen=True)
class Call:
    location: Location
    functions: list[NativeFunction]
    listener: Listener


@contextmanager
def calling(options: Mapping[str, Any], functions: Functions | None = None) -> Iterator[Call]:
    """An exception that leaves a run unfinished gets a note on how to resume it."""
    call = Call(
        location=_location_of(options),
        functions=functions.for_native() if functions else [],
        listener=Listener(options.get("progress", True)),
    )
    try:
        yield call
    except BaseException as failure:
        if run := call.listener.run:
            needs = ", functions=[…]" if call.functions else ""
            where = "".join(f", {key}=…" for key in ("db", "server", "broker") if options.get(key))
            failure.add_note(f"cake_arena.resume({run!r}{needs}{where}) goes on with it")
            if isinstance(failure, CakeError):
                failure.run = run
        raise
    finally:
        call.listener.clear()


def _location_of(options: Mapping[str, Any]) -> Location:
    brokers = []
    if options.get("broker") is not None:
        brokers = [as_text("broker", url) for url in items("broker", options["broker"])]
        if not brokers:
            raise InputError("broker: the list is empty")
    return Location(
        db=path_or_none("db", options),
        server=text_or_none("server", options),
        token=text_or_none("token", options),
        allow_http=switch_or_none("allow_http", options),
        brokers=brokers,
        broker_ca=path_or_none("broker_ca", options),
        threads=text_or_none("threads", options),
    )
