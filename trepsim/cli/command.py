"""Declaring a command, reading its KEY=VALUE arguments, and printing its answer."""

from __future__ import annotations

import json
from argparse import Namespace
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from trepsim.arguments.values import setting, typed
from trepsim.errors import TrepsimError

if TYPE_CHECKING:
    from trepsim.words.answer import Answer

Given = Namespace
Run = Callable[[Given], int | None]  # which may give an exit status


class Command(NamedTuple):
    run: Run
    options: list[str]  # by their names in options.py


COMMANDS: dict[str, Command] = {}


def command(options: str) -> Callable[[Run], None]:
    """Make a function the command of its name. Its docstring is the command's help."""

    def register(run: Run) -> None:
        COMMANDS[run.__name__] = Command(run, options.split())

    return register


def read_pairs(texts: Sequence[str], read: Callable[[str], Any] = typed) -> dict[str, Any]:
    pairs: dict[str, Any] = {}
    for key, value in map(setting, texts):
        if key in pairs:
            raise TrepsimError(f"{key} is given twice")
        pairs[key] = read(value)
    return pairs


def show(answer: Answer, given: Given) -> None:
    print(as_json(answer.to_dict()) if given.json else answer)


def as_json(data: Any) -> str:
    """JSON has no NaN, so a figure with no value is null."""
    return json.dumps(json.loads(json.dumps(data), parse_constant=lambda _: None), indent=2)
