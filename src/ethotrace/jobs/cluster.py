"""Workers on other computers, reached through a Dask scheduler.

They read the videos and write the cache themselves, so they must have the study under the same path.
"""

import logging
import os
import pickle
import socket
import threading
import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol

from threadpoolctl import threadpool_limits

from ethotrace.errors import InputError

CONNECTING_S = 10
WATCHING_S = 1.0  # between checks that there still are workers
# These log a traceback for each failed try to reach a lost scheduler, which would bury our one message.
_DASK_LOGS = ("distributed", "distributed.client", "tornado.application", "asyncio")


class _DaskCluster(Protocol):
    @property
    def scheduler_address(self) -> str: ...


Scheduler = str | _DaskCluster
"""An address; or one of Dask's cluster objects, which also holds the keys to an encrypted scheduler."""


@dataclass(frozen=True)
class _Needs:
    """What a worker must have. It is asked at its first task, since a queue's workers come and go."""

    release: str
    token: Path  # made for this run, so a copy of the study does not pass for the study
    sizes: tuple[tuple[Path, int], ...]


@dataclass(frozen=True)
class Cluster:
    address: str
    client: Any
    needs: _Needs

    def submit(self, work: Callable[[Any], Any], tasks: Sequence[Any]) -> deque[Any]:
        """For each task, its future and a way to submit it again. Dask gives a lost worker's tasks to another."""
        from cloudpickle import dumps

        def task(needs: bytes, work: bytes, own: bytes) -> Any:
            # A nested function travels whole, so the scheduler needs no ethotrace, and a worker can say so.
            from ethotrace.jobs.cluster import perform

            return perform(needs, work, own)

        with _explained(self.address):
            # What all tasks share is sent once, as a task and not as data, which would be lost with its worker.
            needs, shared = (self.client.submit(bytes, dumps(x), pure=False) for x in (self.needs, work))

            def start(own: Any) -> Any:
                return self.client.submit(task, needs, shared, dumps(own), pure=False)

            return deque((start(own), partial(start, own)) for own in tasks)

    def results(self, futures: deque[Any], say: Callable[[str], None]) -> Generator[Any, None, None]:
        """The results in order. Each time that there is no worker to get them from, it will `say` so."""
        with _explained(self.address), self._watching(say):
            while futures:
                yield self._result(*futures.popleft())
        # A network disk remembers for a while that a file was missing, unless its folder is opened again.
        for folder in (self.needs.token.parent, *self.needs.token.parent.glob("*/")):
            os.scandir(folder).close()

    def _result(self, future: Any, again: Callable[[], Any]) -> Any:
        """A task that is cut off while the scheduler lives, as when its worker is leaving, gets another try."""
        from distributed.comm import CommClosedError

        try:
            return future.result()
        except (CancelledError, CommClosedError):
            if self.client.status != "running":
                raise
            return again().result()

    @contextmanager
    def _watching(self, say: Callable[[str], None]) -> Iterator[None]:
        """The watch has its own thread, since a result that was lost with its worker blocks whoever asks for it."""
        done = threading.Event()

        def watch(staffed: bool) -> None:
            with suppress(Exception):  # whoever waits for a result meets the same fault, and reports it
                while not done.wait(WATCHING_S):
                    before, staffed = staffed, bool(self.client.nthreads())
                    if before and not staffed and not done.is_set():
                        say(f"No workers are left at {self.address}. Waiting for others to join")

        if not (staffed := bool(self.client.nthreads())):
            say(f"Waiting for workers to join {self.address}")
        threading.Thread(target=watch, args=[staffed], daemon=True).start()
        try:
            yield
        finally:
            done.set()


@contextmanager
def connected(scheduler: Scheduler, cache_folder: Path, files: Iterable[Path]) -> Iterator[Cluster]:
    """`files` are those that workers will read. All paths are absolute."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            '--scheduler needs Dask. Install it with `pip install ".[cluster]"` in the folder of ethotrace.'
        ) from None
    address = scheduler if isinstance(scheduler, str) else scheduler.scheduler_address
    token = cache_folder / f".{uuid.uuid4().hex}.draft"
    with _without_logs():
        try:
            client = Client(scheduler, timeout=CONNECTING_S, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(
                f"No Dask scheduler answers at {address} ({error}). Start one, and give the address that it "
                "prints, such as tcp://HOST:8786."
            ) from None
        try:
            cache_folder.mkdir(exist_ok=True)
            token.touch()
            # A file that cannot be read here costs its own recording, and no worker is sent to it.
            readable = (path for path in files if os.access(path, os.R_OK) and path.is_file())
            sizes = tuple((path, path.stat().st_size) for path in readable)
            yield Cluster(address, client, _Needs(version("ethotrace"), token, sizes))
        finally:
            token.unlink(missing_ok=True)
            with suppress(OSError, CancelledError):  # the scheduler may be lost as the client takes its leave
                client.close()


@contextmanager
def _without_logs() -> Iterator[None]:
    levels = {log: log.level for log in map(logging.getLogger, _DASK_LOGS)}
    for log in levels:
        log.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for log, level in levels.items():
            log.setLevel(level)


@contextmanager
def _explained(address: str) -> Iterator[None]:
    from distributed import KilledWorker
    from distributed.client import ClosedClientError
    from distributed.comm import CommClosedError

    again = "run the command again: what was finished is kept."
    try:
        yield
    except KilledWorker as error:
        raise InputError(
            f"Several workers died at one task, the last at {error.last_worker.address}. Give them more memory "
            f"or time, and {again}"
        ) from None
    except (CancelledError, ClosedClientError, CommClosedError):
        raise InputError(f"The scheduler at {address} was lost. Start it again, and {again}") from None
    except ModuleNotFoundError as error:
        raise InputError(
            f"A worker of {address} has no `{error.name}`. Start the workers in this Python environment, and {again}"
        ) from None


def perform(needs: bytes, work: bytes, task: bytes) -> Any:
    """One task, on a worker."""
    _require(needs)
    do, own = pickle.loads(work), pickle.loads(task)
    threadpool_limits(1)
    return do(own)


@cache
def _require(pickled: bytes) -> None:
    needs, worker = pickle.loads(pickled), f"The worker on {socket.gethostname()}"
    if version("ethotrace") != needs.release:
        raise InputError(
            f"{worker} has ethotrace {version('ethotrace')}, and this is {needs.release}. Install the same on both."
        )
    remedy = "Keep the study and its recordings on a disk that all workers have under the same path."
    if not os.access(needs.token, os.W_OK):
        raise InputError(f"{worker} cannot see {needs.token.parent}, or cannot write there. {remedy}")
    for path, size in needs.sizes:
        if not os.access(path, os.R_OK) or path.stat().st_size != size:
            raise InputError(f"{worker} cannot see {path}, or has another file of that name. {remedy}")
