"""Frames spread over a recording, brought to one light, and the spans that get a background each."""

import cv2
import numpy as np

from ethotrace.model import Array
from ethotrace.vision.background import clean_median
from ethotrace.vision.lighting import gain_field
from ethotrace.vision.threads import each

SAMPLES = 120
MOST_BACKGROUNDS = 12
BACKGROUND_S = 120  # the shortest span that gets a background of its own


def is_lit(sample: Array) -> bool:
    return bool(cv2.meanStdDev(sample)[1].item() > 1.5)


def evenly_lit(taken: dict[float, Array]) -> tuple[Array, Array]:
    """Times and samples (n, height, width), all brought to one light."""
    times_s = sorted(taken)
    samples = np.stack([taken[time] for time in times_s])
    levels = samples[:, ::4, ::4].mean(axis=(1, 2))
    reference = rough_median(samples[levels >= 0.8 * np.quantile(levels, 0.75)])
    each(lambda sample: np.copyto(sample, under_light_of(sample, reference)), samples)
    taken.update(zip(times_s, samples, strict=True))  # one copy is enough to keep
    return np.array(times_s), samples


def rough_median(samples: Array) -> Array:
    spread = samples[np.linspace(0, len(samples) - 1, min(len(samples), 21)).round().astype(int)]
    return clean_median(spread, np.zeros(spread.shape, bool), np.arange(len(spread)))


def under_light_of(picture: Array, reference: Array) -> Array:
    return cv2.divide(picture, gain_field(picture, reference), dtype=cv2.CV_8U)


def background_bounds(duration_s: float) -> Array:
    return np.linspace(0, duration_s, min(MOST_BACKGROUNDS, int(duration_s / BACKGROUND_S) or 1) + 1)


def background_at(backgrounds: Array, share: float) -> Array:
    """The one for a share of the way through the recording."""
    return backgrounds[min(int(share * len(backgrounds)), len(backgrounds) - 1)]
