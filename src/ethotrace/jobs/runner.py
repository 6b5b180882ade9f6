"""The one way in which work is spread over processes."""

import os
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import joblib
from threadpoolctl import threadpool_limits

Task = TypeVar("Task")
Result = TypeVar("Result")
Progress = Callable[[str, int, int], None]
"""Called with the name of a stage, the steps done and the steps in all."""


@dataclass(frozen=True)
class Runner:
    workers: int | None = None  # None is one for each core
    progress: Progress | None = None

    def map(self, stage: str, work: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
        """Do `work` on each task and return the results in order.

        Each task runs on one thread, so results do not depend on the number of workers.
        """
        workers = self.workers or joblib.cpu_count()
        if workers == 1 or len(tasks) <= 1:
            with threadpool_limits(1):
                return [work(task) for task in self.each(stage, tasks)]
        with joblib.parallel_config(
            "loky", inner_max_num_threads=1, initializer=_start, initargs=(os.getpid(), Path.cwd())
        ):
            warnings.filterwarnings(
                "ignore", "A worker stopped while some jobs"
            )  # it is replaced, and nothing is lost
            pool = joblib.Parallel(workers, return_as="generator", max_nbytes=None)
            results = pool(joblib.delayed(work)(task) for task in tasks)
            return [result for _, result in zip(self.each(stage, tasks), results, strict=True)]

    @contextmanager
    def warming(self, work: Callable[[int], object]) -> Iterator[None]:
        """Start the workers, and have them do `work` to load its code, while this process does something else."""
        workers = self.workers or joblib.cpu_count()
        with ThreadPoolExecutor(1) as aside:
            aside.submit(Runner(workers).map, "", work, range(workers if workers > 1 else 0))
            yield

    def each(self, stage: str, tasks: Sequence[Task]) -> Iterator[Task]:
        """Go through the tasks in this process, reporting progress."""
        for done in range(len(tasks) + 1):
            if self.progress and tasks:
                self.progress(stage, done, len(tasks))
            if done < len(tasks):
                yield tasks[done]


def _start(parent: int, folder: Path) -> None:
    """Work in the parent's folder, and end when it is killed. Workers are reused only while both stay the same."""
    os.chdir(folder)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.getppid() == parent:
        threading.Thread(target=watch, daemon=True).start()
