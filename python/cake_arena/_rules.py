"""The rules of the oracle's and the environments' games."""

from typing import Literal, TypedDict

from ._keywords import as_text, check_keys
from ._numbers import text

#: The shape, the goal, the turns and the head start, as the extension takes them.
RuleNames = tuple[str, str, str, str]


class Rules(TypedDict, total=False):
    """Each is the command line's flag of that name."""

    goal: Literal["most", "least"]
    turns: str
    head_start: int | Literal["fair"]


def names_of(shape: str, rules: Rules) -> RuleNames:
    return (
        text("shape", shape),
        text("goal", rules.get("goal", "most")),
        text("turns", rules.get("turns", "AB")),
        as_text("head_start", rules.get("head_start", 0)),
    )


def checked_names(shape: str, rules: Rules) -> RuleNames:
    """Also refuses a keyword that is no rule."""
    check_keys(rules, Rules)
    return names_of(shape, rules)
