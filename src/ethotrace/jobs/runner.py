"""The one way in which work is spread: over this computer's cores, or over a cluster."""

import logging
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import TypeVar

import joblib
from threadpoolctl import threadpool_limits

from ethotrace.jobs.cluster import Cluster
from ethotrace.jobs.local import in_processes

BATCH = 100
Task = TypeVar("Task")
Result = TypeVar("Result")
Progress = Callable[[str, int, int], None]
"""Called with the name of a stage, the steps done and the steps in all, which are none for a wait."""


@dataclass(frozen=True)
class Runner:
    workers: int | None = None  # None is one for each core
    progress: Progress | None = None
    cluster: Cluster | None = None  # takes the place of the workers

    def map(self, stage: str, work: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
        """Do `work` on each task and return the results in order.

        Each task runs on one thread, so results do not depend on the number of workers.
        """
        if len(tasks) == 0:
            return []
        if self.cluster:
            futures = self.cluster.submit(work, tasks)
            return self._collect(stage, tasks, self.cluster.results(futures, self._waiting))
        if self.processes == 1 or len(tasks) == 1:
            with threadpool_limits(1):
                return [work(task) for task in self.each(stage, tasks)]
        return self._collect(stage, tasks, in_processes(work, tasks, self.processes))

    def map_small(self, stage: str, work: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
        """`map` for tasks of a few milliseconds. They go in batches, so a few start no worker at all."""
        return self.map_batches(stage, partial(_batch, work), tasks)

    def map_batches(
        self, stage: str, work: Callable[[Sequence[Task]], list[Result]], tasks: Sequence[Task]
    ) -> list[Result]:
        """The same for work that takes a whole batch, and gives a result for each of its tasks."""
        batches = [tasks[first : first + BATCH] for first in range(0, len(tasks), BATCH)]
        return list(chain.from_iterable(self.map(stage, work, batches)))

    @contextmanager
    def warming(self, work: Callable[[int], object]) -> Iterator[None]:
        """Start the workers, and have them do `work` to load its code, while this process does something else."""

        def warm() -> None:
            with suppress(Exception):  # the real work will meet the same fault, and report it
                Runner(self.workers).map("", work, range(self.processes))

        aside = threading.Thread(
            target=warm if self.processes > 1 and not self.cluster else None, daemon=True
        )
        aside.start()
        yield
        aside.join()

    def each(self, stage: str, tasks: Sequence[Task]) -> Iterator[Task]:
        """Go through the tasks in this process, reporting progress."""
        for done in range(len(tasks) + 1):
            if self.progress and len(tasks):
                self.progress(stage, done, len(tasks))
            if done < len(tasks):
                yield tasks[done]

    @property
    def processes(self) -> int:
        return self.workers or joblib.cpu_count()

    def _waiting(self, reason: str) -> None:
        """A wait may never end, so a program that follows no progress is told too."""
        if self.progress:
            self.progress(reason, 0, 0)
        else:
            logging.getLogger("ethotrace").warning(reason)

    def _collect(
        self, stage: str, tasks: Sequence[object], results: Generator[Result, None, None]
    ) -> list[Result]:
        with closing(results):
            return [result for _, result in zip(self.each(stage, tasks), results, strict=True)]


def _batch(work: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
    return [work(task) for task in tasks]
