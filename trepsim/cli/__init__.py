"""The command line."""

import gc
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from trepsim.cli.command import COMMANDS
from trepsim.cli.parser import parse
from trepsim.errors import TrepsimError


def run(arguments: Sequence[str]) -> int:
    """Exit status 0 is success, 1 a promise that didn't hold, and 2 bad input."""
    try:
        given = parse(arguments)
        return COMMANDS[given.command][0](given) or 0
    except TrepsimError as error:
        print(f"trepsim: {error}", file=sys.stderr)
        return 2


def main() -> NoReturn:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("\ntrepsim: stopped.", file=sys.stderr, flush=True)
        os._exit(130)  # at once, even if a thread is compiling
    except BrokenPipeError:
        os._exit(141)
    gc.freeze()  # which spares the exit a search through all that was imported
    sys.exit(status)
