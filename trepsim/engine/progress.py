"""A progress bar for long work, on a terminal or in a notebook that someone is watching."""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

PATIENCE = 0.5  # seconds. Shorter work shows nothing, and doesn't pay to import tqdm
_observer: ContextVar[Callable[[float], None] | None] = ContextVar("observer", default=None)


@contextmanager
def observed_by(observer: Callable[[float], None]) -> Iterator[None]:
    """Within this block, the observer hears what share of each piece of work is done. If it raises, the work stops."""
    token = _observer.set(observer)
    try:
        yield
    finally:
        _observer.reset(token)


class Progress:
    def __init__(self, total: int, unit: str):
        self.total = total
        self.unit = unit
        self.done = 0
        self.began = time.monotonic()
        self.bar: Any = None
        in_notebook = "ipykernel" in sys.modules and not os.environ.get("TREPSIM_UNATTENDED")
        in_front = threading.current_thread() is threading.main_thread()  # the workbench also works behind the scenes
        self.is_watched = total > 0 and in_front and (sys.stderr.isatty() or in_notebook)

    def advance(self, amount: int) -> None:
        self.done += amount
        observer = _observer.get()
        if observer:
            observer(min(1, self.done / max(1, self.total)))
        if self.bar is not None:
            self.bar.update(amount)
        elif self.is_watched and time.monotonic() - self.began > PATIENCE and self.done < self.total:
            from tqdm.auto import tqdm

            many = self.total > 10_000
            self.bar = tqdm(total=self.total, initial=self.done, unit=f" {self.unit}", unit_scale=many, leave=False)

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        if self.bar is not None:
            self.bar.close()
