"""Running jobs on a Dask cluster, and saying plainly what went wrong there."""

from __future__ import annotations

import logging
import pickle
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from trepsim.engine.fingerprint import code_fingerprint
from trepsim.errors import TrepsimError

PATIENCE = 10  # seconds to wait for a scheduler to answer
NO_WORKERS = 15  # and for it to have any worker
OTHER_CODE = "a worker has another trepsim than this one, or none. Install the same on every worker, and restart them"


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    try:
        from distributed import Client
    except ImportError:
        raise TrepsimError('a cluster needs Dask: install trepsim with its "cluster" extra') from None
    try:
        client = Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TrepsimError(f"no Dask scheduler answers at {address}: {error}") from None
    try:
        yield Cluster(client, address)
    finally:
        log = logging.getLogger("distributed.client")
        log.addFilter(_say_nothing)  # or it prints a traceback if it was trying to reconnect
        client.close()
        log.removeFilter(_say_nothing)


def _say_nothing(record: logging.LogRecord) -> bool:
    return False


@dataclass(frozen=True)
class Cluster:
    client: Any
    address: str

    def threads(self) -> int:
        with self._explaining():
            return sum(self.client.sync(self.client.nthreads, callback_timeout=PATIENCE).values())

    def start(self, job: Callable[..., Any], *arguments: Any) -> Callable[[], Any]:
        """Send a job, and give a function that waits for its result."""
        with self._explaining():
            future = self.client.submit(pickle.loads, pickle.dumps(_Sealed(job, arguments)), pure=False)
        return lambda: self._result(future)

    def _result(self, future: Any) -> Any:
        last_had_workers = time.monotonic()
        while True:
            with self._explaining():
                try:
                    result = future.result(timeout=1)
                    break
                except TimeoutError:
                    pass
            if self.threads():
                last_had_workers = time.monotonic()
            elif time.monotonic() - last_had_workers > NO_WORKERS:
                raise TrepsimError(f"the scheduler at {self.address} has no workers. Start some with `dask worker`")
        if isinstance(result, TrepsimError):
            raise result
        return result

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        from distributed import KilledWorker
        from distributed.client import ClosedClientError

        try:
            yield
        except ImportError:
            raise TrepsimError(OTHER_CODE) from None
        except KilledWorker:
            raise TrepsimError("several workers died on the same fights. Have they enough memory?") from None
        except (CancelledError, ClosedClientError, OSError):
            raise TrepsimError(f"the scheduler at {self.address} was lost. With --out, a rerun carries on") from None


@dataclass(frozen=True)
class _Sealed:
    """A job that runs as it is unpickled.

    Dask then sees only bytes. Its scheduler needs no trepsim, and a worker without ours fails just this job.
    """

    job: Callable[..., Any]
    arguments: tuple[Any, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return _run, (code_fingerprint(), pickle.dumps((self.job, self.arguments)))


def _run(fingerprint: str, work: bytes) -> Any:
    """On a worker. Bad input comes back as a value, since Dask would log it there as a crash."""
    if fingerprint != code_fingerprint():
        return TrepsimError(OTHER_CODE)
    try:
        job, arguments = pickle.loads(work)
        return job(*arguments)
    except TrepsimError as error:
        error.__context__ = error.__cause__ = None
        return error.with_traceback(None)
