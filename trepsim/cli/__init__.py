"""The command line."""

import errno
import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from trepsim.cli.command import COMMANDS
from trepsim.cli.parser import parse
from trepsim.errors import TrepsimError

FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def run(arguments: Sequence[str]) -> int:
    """Exit status 0 is success, 1 a promise that didn't hold, and 2 bad input."""
    try:
        given = parse(arguments)
        return COMMANDS[given.command].run(given) or 0
    except TrepsimError as error:
        print(f"trepsim: {error}", file=sys.stderr)
        return 2


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows would give a file or a pipe its local code page
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    try:
        try:
            status = run(sys.argv[1:])
        finally:  # --help leaves by SystemExit
            print(end="", flush=True)
    except KeyboardInterrupt:
        print("\ntrepsim: stopped.", file=sys.stderr, flush=True)
        os._exit(130)  # at once, even if a thread is compiling
    except BrokenPipeError:
        os._exit(141)
    except OSError as error:
        is_output_full = error.errno in FULL and not error.filename
        cause = f"the output can't be written: {error.strerror}" if is_output_full else error
        print(f"trepsim: {cause}", file=sys.stderr, flush=True)
        os._exit(2)  # since an ordinary exit would try the output again
    gc.freeze()  # which spares the exit a search through all that was imported
    sys.exit(status)
