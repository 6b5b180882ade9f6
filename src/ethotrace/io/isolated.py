"""Calling a library that may hang or crash on a damaged file, in a process of its own.

One child serves every call, so only the first pays for starting it. It is a fresh interpreter, which works on
Windows and, unlike multiprocessing's, does not run the user's script again.
"""

import atexit
import faulthandler
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")
_LOCK = threading.Lock()


class StoppedError(Exception):
    """The call crashed, or ran out of time."""


def call(limit_s: float, function: Callable[..., T], *arguments: object) -> T:
    """What the function returns or raises. The time to start the child and import the function is not counted."""
    with _LOCK:
        if _child(os.getpid()).poll() is not None:
            _stop()
        child = _child(os.getpid())
        try:
            pickle.dump((limit_s, function, arguments), child.stdin)
            child.stdin.flush()
            result, error = pickle.load(child.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            _stop()
            raise StoppedError from None
        except BaseException:  # after Ctrl-C, its late answer must not be taken for the next call's
            _stop()
            raise
    if error:
        raise error
    return result


@cache
def _child(parent: int) -> Any:
    """The child of this process. A forked copy of the process gets its own."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
    )


@atexit.register
def _stop() -> None:
    if _child.cache_info().currsize:
        with suppress(OSError), _child(os.getpid()) as child:
            child.kill()
        _child.cache_clear()


def _serve() -> None:
    """Answer calls until the parent closes the pipe."""
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    while True:
        limit_s, function, arguments = pickle.load(sys.stdin.buffer)
        # This timer ends the process even inside a C loop, and even if the parent is gone.
        faulthandler.dump_traceback_later(limit_s, exit=True)
        try:
            answer: tuple[object, Exception | None] = function(*arguments), None
        except Exception as error:
            answer = None, error
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    _serve()
