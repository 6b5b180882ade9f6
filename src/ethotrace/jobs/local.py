"""Workers on this computer."""

import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import closing, contextmanager, suppress
from multiprocessing import resource_tracker
from pathlib import Path
from typing import Any

import joblib
import psutil
from joblib.externals.loky.backend import resource_tracker as loky_tracker

from ethotrace.errors import InputError
from ethotrace.startup import start_lean


def in_processes(
    work: Callable[[Any], Any], tasks: Sequence[Any], workers: int
) -> Generator[Any, None, None]:
    """The result of each task, in order. If a worker is killed, new ones go on from the last result."""
    # A worker that has grown is replaced with nothing lost, and tasks are left over after any error.
    warnings.filterwarnings("ignore", r"A worker stopped while some jobs|\d+ tasks", module="joblib")
    done, died_at = 0, None
    while done < len(tasks):
        with joblib.parallel_config(
            "loky", inner_max_num_threads=1, initializer=_start, initargs=(os.getpid(), Path.cwd())
        ):
            pool = joblib.Parallel(workers, return_as="generator", max_nbytes=None)
        try:
            with _ctrl_c_held_back():
                results = pool(joblib.delayed(work)(task) for task in tasks[done:])
            with closing(results):
                for result in results:
                    done += 1
                    yield result
        except BrokenExecutor as error:
            if died_at == done:
                raise InputError(
                    "A worker was killed twice at the same task, perhaps for lack of memory. Run the command again "
                    "with fewer --workers: what was finished is kept."
                ) from error
            died_at = done


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """Workers that start meanwhile never hear it. Otherwise each would print a traceback if it came as they load."""
    if sys.platform == "win32":
        yield
        return
    for tracker in (resource_tracker, loky_tracker):
        tracker.ensure_running()  # starting one would let the signal through again
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start(parent: int, folder: Path) -> None:
    """Workers are reused only while the parent's folder stays the same."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C too, and ends them
    start_lean()
    os.chdir(folder)
    end_with(parent)


def end_with(pid: int) -> None:
    """End this process as soon as another ends, however that happens."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            other = psutil.Process(pid)
            while other.is_running() and other.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
