"""Compiling the loops that NumPy cannot do quickly."""

from collections.abc import Callable
from typing import Any

import numba


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit`, which keeps the machine code for the next process if any folder can be written."""
    options |= {"nogil": True}

    def compile_later(function: Callable[..., Any]) -> Any:
        try:
            return numba.njit(cache=True, **options)(function)
        except RuntimeError:  # neither the installation nor the home folder can be written
            return numba.njit(**options)(function)

    return compile_later
