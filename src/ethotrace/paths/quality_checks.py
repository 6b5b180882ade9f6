"""Looking a track over before it is believed."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import median_filter

from ethotrace.errors import InputError
from ethotrace.model import Arena, Array, Track
from ethotrace.model.names import plural
from ethotrace.model.path import LONG_GAP_S
from ethotrace.paths.absent_rows import with_absent_rows
from ethotrace.paths.jumps import off_the_body, strays
from ethotrace.paths.stand_ins import held, parked
from ethotrace.paths.units import CM_PER_UNIT, in_units_of, require_lengths, require_times

__all__ = ["CM_PER_UNIT", "Cleaned", "clean"]

FAR_OUTSIDE = 0.125  # of the arena's width, beyond its wall
MOST_OUTSIDE = 0.25  # with more of its points beyond a third of that, a track does not belong to the arena
MOST_IN_HAND = 0.5  # of the samples, before the animal is put in and after it is taken out
FEW = 10  # samples
NOTABLY_LOST = 0.2  # of the samples
MOST_IN_GAPS = 0.5  # of the time from the first position to the last
MOST_UNSEEN = 0.9  # of the whole track, which may begin before the release and go on after the animal is out
GAP_STEPS = 2.5  # so that one lost sample is no long gap, even at a slow rate
MOST_JUMPED = 0.03  # of a path's length, which is as well as jitter lets it be known
STRIDE_S = 0.4  # steps of this duration measure a path with little of its jitter


@dataclass(frozen=True)
class Cleaned:
    track: Track  # with what cannot be the animal marked as lost, and a lost sample for each absent row
    doubts: list[str]


def clean(track: Track, arena: Arena | None, source: str, *, every_frame: bool = False) -> Cleaned:
    """Raises an InputError if the track and the arena cannot both be right, or too little of the track is.

    A track with a row for `every_frame` of a video skips only time that was not filmed, which is not lost.
    """
    scaled = arena if arena and arena.width_cm else None
    track = in_units_of(scaled, track, source) if scaled else track
    kept, doubts = _enough(np.flatnonzero(track.seen), track, source), list[str]()
    kept = kept[~parked(track.time_s[kept], track.xy[kept], scaled.cm_per_unit if scaled else None)]
    for area in arena.ignore if arena else ():
        kept = kept[area.beyond(track.xy[kept]) > 0]
    kept = _enough(kept, track, source)
    if scaled:
        kept, doubts = _on_the_floor(track, kept, scaled, source)
    filmed_s = np.r_[0, np.diff(track.time_s).clip(max=LONG_GAP_S).cumsum()] if every_frame else track.time_s
    _require_mostly_seen(filmed_s, _enough(kept, track, source), source)
    xy = np.full_like(track.xy, np.nan)
    xy[kept] = track.xy[kept]
    track = replace(track, xy=xy) if every_frame else with_absent_rows(replace(track, xy=xy))
    if (lost := 1 - len(kept) / len(track)) > NOTABLY_LOST:
        doubts.insert(0, f"{lost:.0%} of its samples are lost")
    return Cleaned(track, doubts)


def _enough(kept: Array, track: Track, source: str) -> Array:
    if len(kept) < 2:
        raise InputError(
            f"{source} has {len(kept)} positions in {len(track)} samples. Track it again, or exclude it."
        )
    return kept


def _on_the_floor(track: Track, kept: Array, arena: Arena, source: str) -> tuple[Array, list[str]]:
    """Those of the `kept` samples that an animal in this arena can have given, and what was wrong with others."""
    width_cm, doubts = arena.width_cm or 0, []
    seen = Track(track.time_s[kept], track.xy[kept])
    beyond = arena.beyond(seen.xy) * arena.cm_per_unit / width_cm
    time_s, place_cm = seen.time_s, arena.calibrate(seen).place
    require_lengths(seen, arena, source)
    require_times(time_s, place_cm, width_cm, source)
    within = _while_in_the_arena(beyond)
    if (outside := np.mean(beyond[within] > FAR_OUTSIDE / 3)) > MOST_OUTSIDE:
        low, high = (", ".join(f"{x:.4g}" for x in corner) for corner in np.quantile(seen.xy, [0, 1], axis=0))
        raise InputError(
            f"{outside:.0%} of the points of {source} lie outside the arena: they span [{low}] to [{high}]. "
            "In study.toml, or in your `Arena`, give the arena in the units of the track."
        )
    own = np.flatnonzero(within & (beyond <= FAR_OUTSIDE))
    if far := len(kept) - len(own):
        doubts.append(f"{_some(far, len(kept))} positions far outside the arena count as lost")
    own = own[~held(time_s[own], place_cm[own])]
    if (stray := strays(time_s[own], place_cm[own], width_cm)).any():
        doubts.append(f"{_some(stray.sum(), len(kept))} positions beyond impossible jumps count as lost")
    own = own[~stray]
    return kept[own], doubts + _lasting_jumps(time_s[own], place_cm[own], width_cm, source)


def _while_in_the_arena(beyond: Array) -> Array:
    """All samples but those at the start and the end that are mostly far outside, where the animal was in a hand."""
    inside = np.flatnonzero(median_filter(beyond, FEW + 1, mode="nearest") <= 0)
    within = np.ones(len(beyond), bool)
    for end in (slice(inside[0]), slice(inside[-1] + 1, None)) if len(inside) else ():
        within[end] = len(beyond[end]) < FEW or np.median(beyond[end]) <= FAR_OUTSIDE
    return within if within.mean() >= 1 - MOST_IN_HAND else np.ones(len(beyond), bool)


def _some(count: int, total: int) -> str:
    """Small numbers are all worded alike, so that one note can name every recording that has them."""
    return "a few" if count <= max(FEW, total / 100) else f"{count:,}"


def _lasting_jumps(time_s: Array, place_cm: Array, width_cm: float, source: str) -> list[str]:
    """Jumps with a credible path on both sides. They are refused unless they are a negligible part of the length."""
    if not len(at := off_the_body(time_s, place_cm, width_cm)):
        return []
    jumped_cm = np.abs(place_cm[at + 1] - place_cm[at]).sum()
    stride_s = max(STRIDE_S, np.ptp(time_s) / len(time_s))
    strides = np.interp(np.arange(time_s[0], time_s[-1], stride_s), time_s, place_cm)
    found = (
        f"{plural(len(at), 'impossible jump')} of {jumped_cm:.0f} cm in all, the first at {time_s[at[0]]:g} s"
    )
    if jumped_cm > MOST_JUMPED * np.abs(np.diff(strides)).sum():
        raise InputError(
            f"{source} has {found}, and either side could be the animal. Track it again, keep the right part with "
            "`start_s` and `end_s`, or mark the false place with the arena's `ignore`."
        )
    return [f"it has {found}, which is under {MOST_JUMPED:.0%} of its path"]


def _require_mostly_seen(time_s: Array, kept: Array, source: str) -> None:
    steps_s = np.diff(time_s[kept])
    long_s = max(LONG_GAP_S, GAP_STEPS * float(np.median(np.diff(time_s))))
    seen_s, whole_s = steps_s[steps_s <= long_s + 1e-6].sum(), np.ptp(time_s)
    if seen_s < (1 - MOST_IN_GAPS) * steps_s.sum() or (
        seen_s < (1 - MOST_UNSEEN) * whole_s and whole_s - seen_s > long_s
    ):
        raise InputError(
            f"{source} shows the animal for only {seen_s:.4g} of its {whole_s:.4g} s, which is too little to "
            "measure. Track it again, keep the part that was seen with `start_s` and `end_s`, or exclude it."
        )
