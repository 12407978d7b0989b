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
    parser = _Parser(prog="trepsim", description=trepsim.__doc__)
    parser.add_argument("--version", action="version", version=f"trepsim {trepsim.__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (function, options) in COMMANDS.items():
        one = commands.add_parser(name, help=function.__doc__, description=function.__doc__, allow_abbrev=False)
        for option in options:
            flags = ["-p", option] if option == "--parameter" else [option.partition(":")[0]]
            one.add_argument(*flags, **OPTIONS[option])
    if arguments and arguments[0] not in COMMANDS and not arguments[0].startswith("-"):
        raise TrepsimError(unknown("command", arguments[0], COMMANDS))
    if not arguments or arguments[0] not in COMMANDS:
        return parser.parse_args(arguments or ["--help"])
    name, *rest = arguments
    # argparse would take a formula such as -1d6 for an option.
    rest = [f" {word}" if name == "odds" and word[:1] == "-" and word[1:2] not in "-h" else word for word in rest]
    if os.name == "nt":  # whose shells leave data/*.toml as it is
        rest = [file for word in rest for file in (sorted(glob(word)) if "*" in word else []) or [word]]
    given, strays = commands.choices[name].parse_known_intermixed_args(rest, argparse.Namespace(command=name))
    if strays and strays[0].startswith("-"):
        known = [option.partition(":")[0] for option in COMMANDS[name][1] if option.startswith("-")]
        raise TrepsimError(unknown("option", strays[0].split("=")[0], known))
    if strays:
        raise TrepsimError(f"unexpected '{strays[0]}'")
    return given
