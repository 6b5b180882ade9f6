"""Changes of class along a path."""

import numpy as np

from ethotrace.model import Array


def transition_counts(classes: Array, count: int) -> Array:
    """How often each class (row) gave way to each other (column). Entries of -1 are passed over."""
    known = classes[classes >= 0]
    counts = np.zeros((count, count), dtype=int)
    np.add.at(counts, (known[:-1], known[1:]), 1)
    np.fill_diagonal(counts, 0)
    return counts
