"""Compiling rules, here or in helper processes.

One Python process compiles on one core, whatever its threads. So a question about very many rule sets starts helpers,
each of which is sent rules and sends back programs. They need no numba, and are quick to start. They aren't
multiprocessing's, since those would run the designer's own script again.
"""

import gc
import io
import os
import pickle
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cache

from trepsim.compiler.build import compile_fights
from trepsim.compiler.ir.value import Range
from trepsim.compiler.program import Program, Watch
from trepsim.rules.rules import Rules
from trepsim.rules.schema import Game

MOST_HELPERS = 8  # more would only wait for this process to make their rules
Helper = subprocess.Popen[bytes]


@cache
def _idle(process: int) -> deque[Helper]:
    """A forked process must not use its parent's."""
    return deque()


@contextmanager
def helpers(count: int) -> Iterator[None]:
    """Have some helpers for the length of a block."""
    with ExitStack() as stack:
        for _ in range(min(count, MOST_HELPERS)):
            with suppress(OSError):  # then the compiling is done here
                stack.enter_context(_helper())
        yield


@contextmanager
def _helper() -> Iterator[None]:
    command = sys.executable, "-P", "-c", f"import {__name__} as helper; helper.serve()"
    same_trepsim = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    pipe = subprocess.PIPE
    helper = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=same_trepsim)
    idle = _idle(os.getpid())
    idle.append(helper)
    try:
        yield
    finally:
        with suppress(ValueError):  # a thread is waiting for it, and will find that it has ended
            idle.remove(helper)
        helper.kill()
        with suppress(OSError), helper:  # which closes its pipes, and waits for it
            pass


def compiled_by_helper(rules: Rules, bits: int, spans: Mapping[str, Range], watch: Watch) -> list[Program] | None:
    """None if no helper is free, or if it fails. Then compile here, which also gives any error its right words."""
    idle = _idle(os.getpid())
    try:
        helper = idle.popleft()
        assert helper.stdin
        assert helper.stdout
        pickle.dump((rules.document_in_play, bits, spans, watch), helper.stdin)
        helper.stdin.flush()
        reply = pickle.load(helper.stdout)
    except (IndexError, OSError, ValueError, EOFError, pickle.UnpicklingError):
        return None
    idle.append(helper)
    with collector_paused():
        programs: list[Program] | None = pickle.loads(reply)
    return programs


def serve() -> None:
    """A helper's whole life. It ends when the process that started it does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.freeze()
    while True:
        document, bits, spans, watch = pickle.load(sys.stdin.buffer)
        programs = None
        with collector_paused():
            with suppress(Exception):
                programs = compile_fights(Game.model_validate(document), bits, spans, watch)
            pickle.dump(_packed(programs), sys.stdout.buffer)
            sys.stdout.buffer.flush()


def _packed(programs: list[Program] | None) -> bytes:
    """So that the asker can wait for them first, and then unpack them with its collector paused."""
    packed = io.BytesIO()
    pickler = pickle.Pickler(packed)
    pickler.fast = True  # most of the time would go on noting each tuple, in case it came again
    pickler.dump(programs)
    return packed.getvalue()


@contextmanager
def collector_paused() -> Iterator[None]:
    """Compiling makes many objects and keeps them all, so looking for garbage would take a quarter of its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
