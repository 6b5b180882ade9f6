"""Which part of a picture is one animal's own, where several are filmed side by side."""

from collections.abc import Sequence

import numpy as np

from ethotrace.model import Array

DIRECTIONS = np.exp(1j * np.radians(np.arange(0, 180, 5)))
RARELY, OFTEN = 0.04, 0.3  # shares of the samples that show more than one body
CROSSINGS = 0.1  # samples with a body only beyond a wall, for each that has one on either side
STRAYS = 0.02  # of the samples, that may have a body in the wrong place

Samples = Sequence[Sequence[complex]]
"""The middles of the bodies in each of some frames."""


def territory(samples: Samples, own: complex, shape: tuple[int, ...]) -> Array:
    """The pixels on the side of `own` of every wall, as bool."""
    pixels = np.add.outer(1j * np.arange(shape[0]), np.arange(shape[1]))
    inside = np.ones(shape, bool)
    while wall := _wall(samples, OFTEN) or _wall(samples, RARELY):
        across, place = wall
        side = (own / across).real > place
        near = [[x for x in bodies if ((x / across).real > place) == side] for bodies in samples]
        with_others = [
            bool(kept) for kept, bodies in zip(near, samples, strict=True) if len(kept) < len(bodies)
        ]
        if with_others.count(False) > CROSSINGS * with_others.count(True):
            break
        inside &= ((pixels / across).real > place) == side
        samples = near
    return inside


def walled_off(samples: Samples) -> bool:
    return _wall(samples, OFTEN) is not None


def _wall(samples: Samples, company: float) -> tuple[complex, float] | None:
    """The widest gap that no animal crosses, as the direction across it and the place of its middle that way.

    With k animals behind a wall, the k-th body from that side never gets as far as the next one ever comes.
    """
    counts = np.array([len(bodies) for bodies in samples])
    animals = int(np.quantile(counts, 1 - company, method="lower"))
    if animals < 2:
        return None
    full = np.array([bodies[:animals] for bodies in samples if len(bodies) >= animals])
    along = np.sort((full / DIRECTIONS[:, None, None]).real, axis=2)
    low, high = np.quantile(along, [STRAYS, 1 - STRAYS], axis=1)
    gaps = low[:, 1:] - high[:, :-1]
    way, behind = np.unravel_index(np.argmax(gaps), gaps.shape)
    if gaps[way, behind] <= 0:
        return None
    return complex(DIRECTIONS[way]), float(high[way, behind] + gaps[way, behind] / 2)
