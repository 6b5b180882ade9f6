"""From a file's time stamps or frame numbers to times that rise."""

from collections.abc import Callable, Mapping

import numpy as np

from ethotrace.errors import InputError
from ethotrace.io.numbers import CALENDAR_S
from ethotrace.model import Array, Track

MOST_SAMPLES = 50_000_000
MOST_REPAIRED = 0.1  # more repeats than this are not slips of a clock, but several animals or rounded times
_SLOWEST_S = 5
_SAME_RATE = 0.1  # stamps are rounded, and cameras run a little off their rate
_DAY_S = 86_400
_MIDNIGHT_GAP_S = 3600  # a longer pause across midnight is more likely a second trial


def from_frames(source: str, frames: Array, fps: float | None) -> Array:
    if fps is None:
        raise InputError(
            f"{source} counts frames and states no frame rate. Give that of the video with `fps` (--fps)."
        )
    return frames / fps


def counts_frames(numbers: Array) -> bool:
    """Whether a column goes up in ones, apart from its gaps."""
    numbers = numbers[np.isfinite(numbers)]
    return len(numbers) > 2 and bool((numbers == numbers.round()).all() and np.median(np.diff(numbers)) == 1)


def bare_unit_s(numbers: Array, fps: float | None) -> float:
    """The unit of times that state none: frames, milliseconds or minutes if the frame rate shows it, or seconds."""
    steps = np.diff(numbers[np.isfinite(numbers)])
    if fps is None or not len(steps):
        return 1
    if counts_frames(numbers):
        return 1 / fps
    return next((unit_s for unit_s in (1e-3, 60) if abs(np.median(steps) * unit_s * fps - 1) < _SAME_RATE), 1)


def past_midnight(time_s: Array) -> Array:
    """Times of day that go on rising where the clock returns to zero."""
    stamped = np.flatnonzero(np.isfinite(time_s))
    steps = np.diff(time_s[stamped]) + _DAY_S
    days = np.zeros(len(time_s))
    days[stamped[1:]] = np.cumsum((steps >= 0) & (steps < _MIDNIGHT_GAP_S))
    return time_s + _DAY_S * days


def limit_samples(source: str, count: float) -> None:
    if count > MOST_SAMPLES:
        raise InputError(f"{source} has {count:,.0f} samples, and {MOST_SAMPLES:,} is the most. Split it.")


def timed(
    source: str,
    time_s: Array,
    xy: Array,
    place: Callable[[int], str],
    points: Mapping[str, Array],
    unit: str | None,
) -> tuple[Track, list[str]]:
    """The track, and a note if time stamps had to be repaired. `place` says where a sample is in the file."""
    seen, stamped = np.isfinite(xy[:, 0]) & np.isfinite(xy[:, 1]), np.flatnonzero(np.isfinite(time_s))
    used = np.flatnonzero(seen | np.isfinite(time_s))
    if not len(used):
        raise InputError(f"{source} has a header but no samples. Export it again.")
    rows = np.arange(used[0], used[-1] + 1)  # rows with nothing in them, at either end, are padding
    for row in rows[[0, -1]][~np.isfinite(time_s[rows[[0, -1]]])]:
        raise InputError(f"{place(row)}: the sample has no time. Give it one or remove the row.")
    steps = np.diff(time_s[stamped], prepend=-np.inf)
    sound = stamped[steps > 0]
    unsound = np.setdiff1d(rows, sound, assume_unique=True) if len(sound) < len(rows) else rows[:0]
    too_many = len(sound) < 2 or seen[unsound].sum() > max(1, MOST_REPAIRED * len(rows))
    if (steps < 0).any() or (too_many and len(unsound)):
        row = stamped[steps < 0][0] if (steps < 0).any() else unsound[0]
        if row not in stamped:
            raise InputError(f"{place(row)}: the sample has no time. Give it one or remove the row.")
        raise InputError(
            f"{place(row)}: time goes from {time_s[stamped[stamped < row][-1]]:g} s to {time_s[row]:g} s, but "
            "it must rise. Export one trial of one animal to a file, with enough decimals."
        )
    times, notes = time_s[rows], []
    if len(unsound):
        usual_s = np.median(np.diff(time_s[sound]) / np.diff(sound))
        times = np.interp(rows, sound, time_s[sound]) + usual_s * (rows - rows.clip(sound[0], sound[-1]))
        if not (np.diff(times) > 0).all():
            raise InputError(f"{place(unsound[0])}: the sample has no time of its own. Remove the row.")
        notes.append(
            f"{place(unsound[0])}: a time stamp is missing or repeated ({len(unsound)} in all). Such samples "
            "were spaced evenly between their neighbours."
        )
    if times[0] > CALENDAR_S:
        times = (times - times[0]).round(6)
        notes.append(f"{source}: the times are a computer's clock, so they now count from the first sample.")
    if len(times) > 1 and (step_s := np.median(np.diff(times))) > _SLOWEST_S:
        notes.append(
            f"{source}: samples are {step_s:g} s apart. If time is not in seconds, put its unit in the column's "
            "name, as in `time_ms`."
        )
    if not seen.any():
        notes.append(f"{source}: no sample has a position.")
    kept = slice(rows[0], rows[-1] + 1)
    named = {name: _both_or_neither(point[kept]) for name, point in points.items()}
    return Track(times, _both_or_neither(xy[kept]), named, unit), notes


def _both_or_neither(xy: Array) -> Array:
    """Positions that are lost altogether wherever x or y is."""
    return np.where((np.isfinite(xy[:, 0]) & np.isfinite(xy[:, 1]))[:, None], xy, np.nan)
