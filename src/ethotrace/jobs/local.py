"""Workers on this computer."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import joblib
import psutil

from ethotrace.errors import InputError


def in_processes(
    work: Callable[[Any], Any], tasks: Sequence[Any], workers: int
) -> Generator[Any, None, None]:
    """The result of each task, in order. If a worker is killed, new ones go on from the last result."""
    # The first worker is replaced with nothing lost, and the second warning follows any error.
    warnings.filterwarnings("ignore", r"A worker stopped while some jobs|\d+ tasks", module="joblib")
    done, died_at = 0, None
    while done < len(tasks):
        with joblib.parallel_config(
            "loky", inner_max_num_threads=1, initializer=_start, initargs=(os.getpid(), Path.cwd())
        ):
            pool = joblib.Parallel(workers, return_as="generator", max_nbytes=None)
        try:
            with closing(pool(joblib.delayed(work)(task) for task in tasks[done:])) as results:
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


def _start(parent: int, folder: Path) -> None:
    """Workers are reused only while the parent's folder stays the same."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C too, and ends them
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
