"""From the words of a command line to a command and what it is given."""

import argparse
import os
from collections.abc import Sequence
from glob import glob
from typing import NoReturn

import trepsim
from trepsim.cli import projects, questions  # noqa: F401 (which declare their commands)
from trepsim.cli.command import COMMANDS
from trepsim.cli.options import OPTIONS
from trepsim.errors import TrepsimError, unknown


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise TrepsimError(f"{message}. See `{self.prog} --help`.")


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    name, *words = arguments or ["--help"]
    parser = _Parser(prog="trepsim", description=trepsim.__doc__)
    parser.add_argument("--version", action="version", version=f"trepsim {trepsim.__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for known, command in COMMANDS.items():
        summary = command.run.__doc__
        own = commands.add_parser(known, help=summary, description=summary, allow_abbrev=False)
        for option in command.options:
            flags = ["-p", option] if option == "--parameter" else [_flag(option)]
            own.add_argument(*flags, **OPTIONS[option])
    if name.startswith("-"):
        return parser.parse_args([name, *words])
    if name not in COMMANDS:
        raise TrepsimError(unknown("command", name, COMMANDS))

    if name == "odds":
        words = list(map(_kept_as_formula, words))
    if os.name == "nt":  # whose shells leave data/*.toml as it is
        words = [file for word in words for file in _matching_files(word)]
    given, strays = commands.choices[name].parse_known_intermixed_args(words, argparse.Namespace(command=name))
    if strays and strays[0].startswith("-"):
        flags = [_flag(option) for option in COMMANDS[name].options if option.startswith("-")]
        raise TrepsimError(unknown("option", strays[0].split("=")[0], flags))
    if strays:
        raise TrepsimError(f"unexpected '{strays[0]}'")
    return given


def _flag(option: str) -> str:
    """An option such as `--to:new` is `--to`, in one of its meanings."""
    return option.partition(":")[0]


def _kept_as_formula(word: str) -> str:
    """argparse would take a formula such as -1d6 for an option, unless it begins with a space."""
    is_option = word in ("-", "-h") or word.startswith("--")
    return f" {word}" if word.startswith("-") and not is_option else word


def _matching_files(word: str) -> list[str]:
    files = sorted(glob(word)) if "*" in word else []
    return files or [word]
