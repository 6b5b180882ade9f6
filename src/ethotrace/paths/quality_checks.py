"""Looking a track over before it is believed."""

from dataclasses import dataclass, replace

import numpy as np

from ethotrace.errors import InputError
from ethotrace.model import Arena, Track

FASTEST_CM_S = 300.0  # no laboratory animal covers a long step at this speed
SHORTEST_JUMP_CM = 15.0
FAR_OUTSIDE = 0.125  # of the arena's width, beyond its wall
CM_PER_UNIT = {"mm": 0.1, "cm": 1.0, "m": 100.0}


@dataclass(frozen=True)
class Cleaned:
    track: Track  # with what cannot be the animal marked as lost
    doubts: list[str]


def clean(track: Track, arena: Arena | None, source: str) -> Cleaned:
    """Raises an InputError if the track and the arena cannot both be right."""
    kept = np.flatnonzero(np.isfinite(track.xy[:, 0]))
    for area in arena.ignore if arena else ():
        kept = kept[area.beyond(track.xy[kept]) > 0]
    if len(kept) < 2:
        raise InputError(
            f"{source} has {len(kept)} positions in {len(track)} samples. Track it again, or exclude it."
        )
    doubts = (
        [f"{1 - len(kept) / len(track):.0%} of its samples are lost"] if len(kept) < 0.8 * len(track) else []
    )
    if arena is None or arena.width_cm is None:
        return Cleaned(_only(track, kept), doubts)
    _require_scale(track[kept], arena, track.unit, source)
    beyond = arena.beyond(track.xy[kept]) * arena.cm_per_unit / arena.width_cm
    if (outside := np.mean(beyond > FAR_OUTSIDE / 3)) > 0.25:
        low, high = (
            ", ".join(f"{x:.4g}" for x in corner) for corner in np.quantile(track.xy[kept], [0, 1], axis=0)
        )
        raise InputError(
            f"{outside:.0%} of the points of {source} lie outside the arena: they span [{low}] to [{high}]. "
            "In study.toml, give the arena in the units of the file."
        )
    if far := int(np.sum(beyond > FAR_OUTSIDE)):
        doubts.append(f"{far} points lie far outside the arena, and count as lost")
    kept = kept[beyond <= FAR_OUTSIDE]
    jumps = np.flatnonzero(_jumps(arena.calibrate(track[kept])))
    strays, remaining = _excursions(arena.calibrate(track[kept]), jumps)
    if strays:
        doubts.append(f"{len(strays)} points are impossible jumps away and back, and count as lost")
    if remaining:
        first_s = track.time_s[kept[remaining[0]]]
        doubts.append(
            f"{len(remaining)} impossible jumps, the first at {first_s:g} s, make its path too long"
        )
    return Cleaned(_only(track, np.delete(kept, strays)), doubts)


def _only(track: Track, kept: np.ndarray) -> Track:
    xy = np.full_like(track.xy, np.nan)
    xy[kept] = track.xy[kept]
    return replace(track, xy=xy)


def _require_scale(seen: Track, arena: Arena, unit: str | None, source: str) -> None:
    if unit in CM_PER_UNIT and not 0.8 < arena.cm_per_unit / CM_PER_UNIT[unit] < 1.25:
        raise InputError(
            f"{source} is in {unit}, but `width_cm` makes its unit {arena.cm_per_unit:.3g} cm. Correct the arena's "
            "size or its `width_cm` in study.toml."
        )
    if (step_s := float(np.median(np.diff(seen.time_s)))) > 5:
        raise InputError(
            f"{source} has a sample every {step_s:g} s. If its times are in "
            "milliseconds, convert their units to seconds."
        )
    seconds = np.arange(seen.time_s[0], seen.time_s[-1], max(0.2, np.ptp(seen.time_s) / 1e5))
    place = np.interp(seconds, seen.time_s, arena.to_cm(seen.xy) @ np.array([1, 1j]))
    if len(place) > 10 and (speed := np.median(np.abs(np.diff(place)) / np.diff(seconds))) > FASTEST_CM_S / 2:
        raise InputError(
            f"{source} gives a usual speed of {speed:.0f} cm/s, which cannot be "
            "right. Check the units of its times and "
            "of the arena, and `width_cm` and `fps`."
        )


def _jumps(track: Track) -> np.ndarray:
    steps = np.hypot(*np.diff(track.xy, axis=0).T)
    return (steps > SHORTEST_JUMP_CM) & (steps > FASTEST_CM_S * np.diff(track.time_s))


def _excursions(track: Track, jumps: np.ndarray) -> tuple[list[int], list[int]]:
    """The samples between a jump and one that comes back within a second or so; and the jumps that are left."""
    strays, remaining, waiting = list[int](), list[int](), jumps.tolist()
    while waiting:
        out = waiting.pop(0)
        back = waiting[0] + 1 if waiting else None
        if (
            back
            and track.time_s[back] - track.time_s[out] <= 1.5
            and not _jumps(track[np.array([out, back])])[0]
        ):
            strays += range(out + 1, back)
            waiting.pop(0)
        else:
            remaining.append(out)
    return strays, remaining
