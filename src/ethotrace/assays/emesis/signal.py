"""The retch signal of a span of video, for people to look at."""

from collections.abc import Sequence

import numpy as np

from ethotrace.assays.emesis.bouts import Band, Filtered, without_posture
from ethotrace.assays.emesis.episode import extents
from ethotrace.assays.emesis.movement import movements
from ethotrace.model import Array, Outlines, Span
from ethotrace.shape.landmarks import as_complex


def retch_signal(outlines: Outlines, frame_s: float, band: Band, episode: Span | None = None) -> Array:
    """For each frame, the edge's movement along the span's main deformation, in body lengths.

    If an `episode` is given, it is that episode's deformation, with retches upwards.
    """
    signal = np.full(len(outlines), np.nan)
    for movement in movements(outlines, frame_s):
        signals, time_s = Filtered.of(movement, band), movement.time_s
        direction = np.linalg.eigh(signals.brisk.T @ signals.brisk)[1][:, -1]
        frames = np.searchsorted(time_s, episode.events_s if episode else ())
        if len(frames := frames[(frames > 0) & (frames < len(time_s))]):
            direction = signals.brisk[frames].mean(axis=0)
        values = without_posture(signals.smooth @ direction, 6 * signals.periods[1])
        within = (outlines.time_s >= time_s[0]) & (outlines.time_s <= time_s[-1])
        signal[within] = np.interp(
            outlines.time_s[within], time_s, values * np.abs(direction).max() / (direction @ direction)
        )
    return signal


def running_signal(outlines: Outlines, frame_s: float, band: Band, episodes: Sequence[Span]) -> Array:
    """The signal of a long span: each episode's own around it, and elsewhere the body's shortening."""
    length = extents(as_complex(outlines.points))[:, 0]
    signal = np.full(len(outlines), np.nan)
    if (seen := outlines.seen).any():
        signal[seen] = -without_posture(np.log(length[seen]), 6 / band[0] / frame_s) / 2
    for episode in episodes:
        near = slice(
            *np.searchsorted(outlines.time_s, [episode.start_s - 1 / band[0], episode.end_s + 1 / band[0]])
        )
        signal[near] = retch_signal(outlines[near], frame_s, band, episode)
    return signal
