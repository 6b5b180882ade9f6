"""Proposing a pool, its goal, its real size and the time limit."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from scipy.optimize import least_squares

from ethotrace.errors import InputError
from ethotrace.io.names import find_parts
from ethotrace.io.video import has_timestamps, is_video, sample_frames, scan
from ethotrace.model import Arena, Array, Circle, Track
from ethotrace.paths.quality_checks import CM_PER_UNIT
from ethotrace.paths.sites import meeting_place, wall_circle
from ethotrace.study.starting.draft import Draft, Entry
from ethotrace.study.window import inside
from ethotrace.vision.footage import displayed

CLEARANCE = 1.02  # the middle of a swimming body never quite reaches the wall
GOAL_RADII = 0.06
LIKELY_POOL_CM, LIKELY_SPEED_CM_S = (80, 220), (10, 45)


def propose(draft: Draft, width_cm: float | None, *, pool: bool) -> None:
    """Fill in what the draft does not know, and say so. Only a `pool` has a goal and a time limit."""
    trials = [x.track[inside(x.track.time_s, *x.window_s)] for x in draft.entries if x.track]
    tracks = [seen for trial in trials if len(seen := trial.observed()) > 1]
    if pool and draft.trial_limit_s is None and tracks:
        draft.trial_limit_s = _time_limit(tracks)
        if draft.trial_limit_s:
            draft.notes.append(
                f"The longest trials all last {draft.trial_limit_s:g} s, so that is proposed as the time limit."
            )
    if not draft.arenas and all(entry.arena for entry in draft.entries):
        names = {
            arena: f"arena{number}"
            for number, arena in enumerate(dict.fromkeys(x.arena for x in draft.entries), 1)
        }
        draft.arenas = {name: arena for arena, name in names.items() if arena}
        for entry in draft.entries if len(names) > 1 else ():
            entry.cells["arena"] = names[entry.arena]
    if not draft.arenas:
        if tracks:
            arena = _pool_of(tracks, draft.trial_limit_s) if pool else _field_of(tracks)
        else:
            picture = _empty_picture(draft.entries)
            arena = None if picture is None else _pool_in(picture) or (None if pool else _floor_in(picture))
        if arena:
            what = "arena and the goal were" if arena.goal else "arena was"
            draft.notes.append(
                f"The {what} proposed from the {'paths' if tracks else 'picture'}. Check study.toml."
            )
            draft.arenas["pool" if pool else "arena"] = arena
    for name, arena in draft.arenas.items():
        if arena.width_cm is None:
            draft.arenas[name] = arena.model_copy(
                update={"width_cm": width_cm or _real_width(draft, arena, tracks if pool else [])}
            )
        elif width_cm and width_cm != arena.width_cm:
            draft.notes.append(f"--width-cm was not used: the files make {name} {arena.width_cm:g} cm wide.")


def _time_limit(tracks: Sequence[Track]) -> float | None:
    """The length that the longest trials share. A tracker's clock may start before it first sees the animal."""
    ends_s = np.array(
        [track.time_s[-1] - (track.time_s[0] if track.time_s[0] > 3 else 0) for track in tracks]
    )
    limit_s = 5.0 * round(ends_s.max() / 5)
    return (
        limit_s
        if np.sum(np.abs(ends_s - limit_s) <= 0.6) >= max(2, len(tracks) / 20) and ends_s.max() < limit_s + 1
        else None
    )


def _pool_of(tracks: Sequence[Track], limit_s: float | None) -> Arena | None:
    paths = [track.xy @ np.array([1, 1j]) for track in tracks]
    if (wall := wall_circle(np.concatenate(paths))) is None:
        return None
    centre, radius = wall[0], CLEARANCE * wall[1]
    limit_s = limit_s or max(np.ptp(track.time_s) for track in tracks)
    early = [path for path, track in zip(paths, tracks, strict=True) if np.ptp(track.time_s) < 0.9 * limit_s]
    site = meeting_place(np.array([_ahead(path, GOAL_RADII * radius) for path in early]), radius / 4)
    digits = 2 - math.floor(math.log10(radius / 2))

    def rounded(place: complex) -> tuple[float, float]:
        return round(place.real, digits), round(place.imag, digits)

    goal = None if site is None else Circle(centre=rounded(site), radius=round(GOAL_RADII * radius, digits))
    return Arena(shape="circle", centre=rounded(centre), radius=round(radius, digits), goal=goal)


def _ahead(path: Array, distance: float) -> complex:
    """Where a path was going when it ended, since trackers stop short of the platform."""
    way = path[-1] - path[np.abs(path - path[-1]) > distance][-1:]
    return complex(path[-1] + distance * np.sum(way / np.abs(way)))


def _field_of(tracks: Sequence[Track]) -> Arena | None:
    """The box round the paths or, if they keep out of its corners, the circle that they follow."""
    xy = np.concatenate([track.xy for track in tracks])
    low, high = np.quantile(xy, [0.001, 0.999], axis=0)
    middle, half = (low + high) / 2, CLEARANCE * (high - low) / 2
    if not half.all():
        return None
    if np.mean(np.hypot(*((xy - middle) / half).T) > 1.1) < 0.002 and (wall := _pool_of(tracks, None)):
        return wall.model_copy(update={"goal": None})
    return Arena.model_validate(
        {"shape": "rectangle", "corners": np.round([middle - half, middle + half], 3).tolist()}
    )


def _floor_in(grey: Array) -> Arena | None:
    """The box round the patch of one shade that holds the picture's middle, as far as its edges let it spread."""
    free = cv2.dilate(cv2.Canny(cv2.GaussianBlur(grey, (0, 0), 2), 10, 25), np.ones((5, 5), np.uint8)) == 0
    _, _, boxes, _ = cv2.connectedComponentsWithStats(free.view(np.uint8), connectivity=4)
    left, top, width, height, area = max(boxes[1:].tolist(), key=lambda box: box[4], default=[0] * 5)
    return (
        Arena(shape="rectangle", corners=((left, top), (left + width, top + height)))
        if area > 0.15 * grey.size
        else None
    )


def _empty_picture(entries: Sequence[Entry]) -> Array | None:
    """The scene without the animal, from the first video that can be read."""
    for entry in (x for x in entries if is_video(x.source)):
        try:
            # Only the pictures matter here, so any rate will do for a video that states none.
            first = find_parts(entry.source.parent, entry.source.name)[0]
            video = scan(first, None if has_timestamps(first) else float(entry.cells.get("fps") or 30))
        except InputError:
            continue
        times_s = video.after_filming(np.linspace(0, min(video.filmed_s, 60), 9, endpoint=False))
        pictures = [
            displayed(video, x.picture).mean(axis=2) for x in sample_frames(video, times_s, exact=True)
        ]
        if pictures:
            return np.median(pictures, axis=0).astype(np.uint8)
    return None


def _pool_in(grey: Array) -> Arena | None:
    side = min(grey.shape)
    circles = cv2.HoughCircles(
        cv2.GaussianBlur(grey, (0, 0), 1.5),
        cv2.HOUGH_GRADIENT_ALT,
        1.5,
        side / 10,
        param1=30,
        param2=0.8,
        minRadius=side // 4,
        maxRadius=int(0.6 * side),
    )
    if circles is None:
        return None
    x, y, radius = min(
        circles.reshape(-1, 3).tolist(), key=lambda circle: circle[2]
    )  # the water, not the rim
    rows, columns = np.nonzero(cv2.Canny(cv2.GaussianBlur(grey, (0, 0), 1.5), 15, 30))
    for tolerance in (0.05, 0.01):  # that circle is rough, so settle it on the edges near it
        fitted = least_squares(
            lambda circle: np.hypot(columns - circle[0], rows - circle[1]) - circle[2],
            [x, y, radius],
            loss="arctan",
            f_scale=tolerance * radius,
        )
        x, y, radius = fitted.x
    return Arena(shape="circle", centre=(round(x), round(y)), radius=round(radius))


def _real_width(draft: Draft, arena: Arena, tracks: Sequence[Track]) -> float | None:
    width, units = float(np.ptp(arena.boundary()[:, 0])), {entry.unit for entry in draft.entries}
    if len(units) == 1 and (unit := units.pop()) is not None:
        return round(width * CM_PER_UNIT[unit], 1) if unit in CM_PER_UNIT else None
    speeds = [np.hypot(*np.diff(track.xy, axis=0).T).sum() / np.ptp(track.time_s) for track in tracks]
    if (
        speeds
        and LIKELY_POOL_CM[0] <= width <= LIKELY_POOL_CM[1]
        and LIKELY_SPEED_CM_S[0] <= np.median(speeds) <= LIKELY_SPEED_CM_S[1]
    ):
        note = (
            "The files state no unit. The pool's size and the animals' speed "
            "both suit centimetres: check `width_cm`."
        )
        draft.notes += [] if note in draft.notes else [note]
        return round(width, 1)
    return None
