"""The one thread that makes machine code, and the locks that keep a fork from copying its work half done."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from threading import RLock
from typing import Any, TypeVar

T = TypeVar("T")


def fork_safe_lock() -> RLock:
    """A lock that a fork waits for. The child of a fork has no other threads, so none could ever release it there."""
    lock = RLock()
    if hasattr(os, "register_at_fork"):  # Windows has no forks
        os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)
    return lock


_working = fork_safe_lock()  # numba and llvmlite take locks of their own, which are not safe in this way


@cache
def _thread(process: int) -> ThreadPoolExecutor:
    """A forked process needs a new one."""
    return ThreadPoolExecutor(1)


@cache
def _unfinished(process: int) -> set[Future[Any]]:
    return set()


def jobs_in_hand() -> int:
    return len(_unfinished(os.getpid()))


def in_background(job: Callable[[], T]) -> Future[T]:
    """Start a job that uses numba's compiler or LLVM. The caller still hears Ctrl-C while it waits."""

    def work() -> T:
        with _working:
            return job()

    future = _thread(os.getpid()).submit(work)
    unfinished = _unfinished(os.getpid())
    unfinished.add(future)
    future.add_done_callback(unfinished.discard)
    return future
