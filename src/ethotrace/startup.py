"""Settings for a process that is ours alone: the command, or a worker."""

import gc
import os

COLLECT_EVERY = (
    200_000  # new objects. At Python's 700, a fifth of the start goes on searching libraries for garbage
)


def start_lean() -> None:
    """Call it before the numerical libraries are loaded."""
    os.environ.setdefault(
        "OPENBLAS_NUM_THREADS", "1"
    )  # work is spread over processes, and matrices are small
    gc.set_threshold(COLLECT_EVERY)
