"""Settings for a process that is ours alone: the command, or a worker."""

import gc
import os

# New objects between searches for garbage. At Python's 700, those take a fifth of the start.
COLLECT_EVERY = 200_000


def start_lean() -> None:
    """Call it before the numerical libraries are loaded."""
    # Work is spread over processes, and matrices are small.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(COLLECT_EVERY)
