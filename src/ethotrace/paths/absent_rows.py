"""Samples that a file leaves out, put back as lost ones."""

import numpy as np

from ethotrace.model import Array, Track

ON_THE_TICK = 0.2  # of a step: a steady clock's stamps are rounded by less
STEADY_SHARE = 0.9  # of the steps of a steady clock are a whole number of ticks
BURST_TICKS = 4.5  # if a quarter of the steps are longer, stamps come in bursts and the median is no tick
UNSTEADY_GAP = 3.0  # times an unsteady clock's long steps: anything shorter may be its own unevenness


def with_absent_rows(track: Track) -> Track:
    """The track with a lost sample wherever its clock skips one."""
    if len(track) < 3:
        return track
    steps_s = np.diff(track.time_s)
    parts = _ticks_in(steps_s)
    if (parts == 1).all():
        return track
    rows = np.r_[0, np.cumsum(parts)]

    def spread(xy: Array) -> Array:
        filled = np.full((rows[-1] + 1, 2), np.nan)
        filled[rows] = xy
        return filled

    time_s = np.interp(np.arange(rows[-1] + 1), rows, track.time_s)
    return Track(time_s, spread(track.xy), {name: spread(x) for name, x in track.points.items()}, track.unit)


def _ticks_in(steps_s: Array) -> Array:
    """How many of the clock's usual steps each step stands for."""
    ticks = steps_s / np.quantile(steps_s, 0.5, method="lower")
    on_tick = np.abs(ticks - np.maximum(ticks.round(), 1)) < ON_THE_TICK
    steady = on_tick.mean() >= STEADY_SHARE and np.quantile(ticks, 0.75) < BURST_TICKS
    single = ticks < (1.5 if steady else UNSTEADY_GAP * np.quantile(ticks, STEADY_SHARE, method="lower"))
    return np.where(single, 1, np.round(steps_s / steps_s[single].mean())).astype(int)
