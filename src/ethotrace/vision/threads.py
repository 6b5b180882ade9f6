"""Sharing the survey's pictures among threads, when one recording has several cores to itself."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
_POOL = ContextVar[ThreadPoolExecutor | None]("pool", default=None)


@contextmanager
def on_threads(count: int) -> Iterator[None]:
    """Let `each` use so many threads."""
    with ThreadPoolExecutor(count) as pool:
        before = _POOL.set(pool if count > 1 else None)
        try:
            yield
        finally:
            _POOL.reset(before)


def each(work: Callable[..., T], *arguments: Iterable[object]) -> list[T]:
    """Like `map`, for work that is mostly OpenCV's or NumPy's and so leaves Python free."""
    pool = _POOL.get()
    return list((pool.map if pool else map)(work, *arguments))
