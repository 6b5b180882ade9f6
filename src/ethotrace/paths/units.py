"""Whether a track's units of length and time can be those of its arena and of an animal."""

import numpy as np
from scipy.ndimage import median_filter

from ethotrace.errors import InputError
from ethotrace.model import Arena, Array, Track

CM_PER_UNIT = {"mm": 0.1, "cm": 1.0, "m": 100.0}
SAME_UNIT = 1.25  # a drawn wall and a measured one may differ by this factor
NARROWEST_CM = 10.0  # a smaller `width_cm` is itself in metres
NEAR_ORIGIN = 0.025  # of the arena's width: metres in an arena of centimetres reach a hundredth of it
SMOOTH = 0.2  # a path's usual step is under this share of its range; that of jitter is about a third
SLOWEST_STEP_S = 5.0  # trackers sample faster, and milliseconds come in larger steps
FASTEST_STEP_S = 1 / 250  # they sample slower than this, and minutes come in smaller steps
MOST_MINUTES = 120  # a fast clock that runs for longer is taken to be a high-speed camera's
FASTEST_USUAL_CM_S = 150.0
SPEED_OVER_S = 0.1  # so that jitter is no speed
FEWEST_SAMPLES = 10  # from which to judge a speed
LONGEST_SWIM_S = 130  # in a trial no longer than this, an animal may only float
ROAMS = 0.25  # of the arena's width; twice this in such a short trial
CREEPING_CM_S = 4.0  # an animal that roams is faster than this at some time
WALKING_CM_S = 12.0  # one that never reaches this is pottering, and so turns often
HEADING_SAMPLES = 10  # it turns within this many seconds, but not within this many frames
STRAIGHT = 0.8  # chord over arc, above which a path has kept its heading


def in_units_of(arena: Arena, track: Track, source: str) -> Track:
    """The track in the arena's units. Only stated metres are converted: any other mismatch may be the arena's."""
    if track.unit not in CM_PER_UNIT:
        return track
    fits = (unit for unit, cm in CM_PER_UNIT.items() if 1 / SAME_UNIT < arena.cm_per_unit / cm < SAME_UNIT)
    if (unit := next(fits, None)) == track.unit:
        return track
    if unit and track.unit == "m" and (arena.width_cm or 0) >= NARROWEST_CM:
        factor = CM_PER_UNIT["m"] / CM_PER_UNIT[unit]
        return track.transformed(lambda xy: xy * factor, unit)
    raise InputError(
        f"{source} is in {track.unit}, but `width_cm` makes its unit {arena.cm_per_unit:.3g} cm. Correct the "
        "arena's size or its `width_cm` in study.toml."
    )


def require_lengths(seen: Track, arena: Arena, source: str) -> None:
    """Refuse a whole path that has shrunk to a speck at the origin, as metres or shares of the picture do."""
    width = arena.width
    reach = np.quantile(np.abs(seen.xy), 0.99)
    if reach > NEAR_ORIGIN * width and (reach > 1 or width < NARROWEST_CM):
        return
    step, extent = np.median(np.abs(np.diff(seen.place))), np.ptp(seen.xy, axis=0).max()
    can_rest_there = arena.beyond(np.zeros((1, 2)))[0] < -NEAR_ORIGIN * width
    if not can_rest_there or 0 < step < SMOOTH * extent:
        raise InputError(
            f"{source} stays within {reach:.2g} of (0, 0), in an arena that is {width:.4g} wide. It seems to be in "
            "metres or in shares of the picture. In study.toml, give the arena in the units of the file, or name "
            "columns of metres `x_m` and `y_m`."
        )


def require_times(time_s: Array, place_cm: Array, width_cm: float, source: str) -> None:
    """Refuse a clock on which the animal is impossibly fast or slow. The samples are the observed ones."""
    step_s = float(np.median(np.diff(time_s)))
    if step_s > SLOWEST_STEP_S:
        raise InputError(
            f"{source} has a sample every {step_s:g} s. If its times are in milliseconds, name their column "
            "`time_ms`."
        )
    if len(time_s) <= FEWEST_SAMPLES:
        return
    if step_s < FASTEST_STEP_S and np.ptp(time_s) < MOST_MINUTES:
        raise InputError(
            f"{source} has {1 / step_s:,.0f} samples a second. If its times are in minutes, name their column "
            "`time_min`. Otherwise check `fps`."
        )
    lag = int(np.clip(round(SPEED_OVER_S / step_s), 1, len(time_s) // FEWEST_SAMPLES))
    if (speed := np.median(_speeds(time_s, place_cm, lag))) > FASTEST_USUAL_CM_S:
        raise InputError(
            f"{source} gives a usual speed of {speed:.0f} cm/s, which cannot be right. Check the units of its "
            "times and of the arena, and `width_cm` and `fps`."
        )
    if step_s >= 1 and _in_slow_motion(time_s, place_cm, width_cm):
        raise InputError(
            f"{source} has a sample every {step_s:g} s, and on that clock the animal crosses the arena in slow "
            "motion. If its times are frame numbers, give the frame rate with `fps`. Their column must name no unit."
        )


def _speeds(time_s: Array, place_cm: Array, lag: int) -> Array:
    return np.abs(place_cm[lag:] - place_cm[:-lag]) / (time_s[lag:] - time_s[:-lag])


def _in_slow_motion(time_s: Array, place_cm: Array, width_cm: float) -> bool:
    """Whether an animal gets far, but never at an animal's pace. One that floats or freezes does not get far."""
    x, y = (median_filter(axis, 5, mode="nearest") for axis in (place_cm.real, place_cm.imag))  # no spikes
    place_cm, short = x + 1j * y, np.ptp(time_s) <= LONGEST_SWIM_S
    if np.hypot(np.ptp(x), np.ptp(y)) < ROAMS * width_cm * (2 if short else 1):
        return False
    speeds = _speeds(time_s, place_cm, 2)
    if speeds.max() < CREEPING_CM_S:
        return True
    if short or len(time_s) <= 2 * HEADING_SAMPLES:
        return False
    chords = _speeds(time_s, place_cm, HEADING_SAMPLES)
    arcs = np.convolve(speeds, np.ones(HEADING_SAMPLES - 1) / (HEADING_SAMPLES - 1), "valid")
    # Weighted by speed, so that the time at rest has no say.
    return bool(speeds.max() < WALKING_CM_S and chords @ arcs > STRAIGHT * (arcs @ arcs))
