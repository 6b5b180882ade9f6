"""An animal's body in one recording, whether a pose file or our outline gives it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from ethotrace.errors import InputError
from ethotrace.io.tracks.scenery import body_parts, fixed_points, trunk_parts, usual_distance
from ethotrace.model import Array, Intervals, Outlines, Track
from ethotrace.model.body_parts import NOSE, TAIL_BASE, usual_names
from ethotrace.model.path import LONG_GAP_S
from ethotrace.shape.anatomy import ANATOMY
from ethotrace.shape.landmarks import as_complex

if TYPE_CHECKING:
    from ethotrace.vision.tracked import TrackedVideo

RARELY_SEEN = 0.2  # a part that is known in under this share of the frames is left out
FARTHEST = 1.5  # a part that is this many body lengths farther out than usual is misplaced
USUAL_LENGTH_CM = 8.0  # the unit of distance for a track of one point
PIECE_S = 600.0  # of a recording, that are described at once
# Every second landmark of an outline. Those between two named ones are numbered.
LANDMARKS = {
    name: 4 * number + step
    for number, anatomical in enumerate(ANATOMY)
    for step, name in (
        (0, TAIL_BASE if anatomical == "tail" else anatomical),
        (2, f"landmark_{4 * number + 2}"),
    )
}

Zones = Callable[[Array], Mapping[str, Array]]
"""How many centimetres some places (complex, in the file's units) lie outside each zone."""


@dataclass(frozen=True, eq=False)
class Poses:
    """Consecutive frames. Places are complex, in the file's units, and NaN where they are not known."""

    time_s: Array
    centre: Array  # (n,)
    parts: Array  # (k, n)
    shading: Array  # (zones inside an outline, n); there are none in a pose file

    def __getitem__(self, frames: Array | slice) -> "Poses":
        return Poses(self.time_s[frames], self.centre[frames], self.parts[:, frames], self.shading[:, frames])

    @classmethod
    def of_outlines(cls, outlines: Outlines) -> "Poses":
        parts = as_complex(outlines.points[:, list(LANDMARKS.values())].astype(float)).T
        return cls(outlines.time_s, as_complex(outlines.centre.astype(float)), parts, outlines.shading.T)


@dataclass(frozen=True, eq=False)
class Body:
    """What holds for a whole recording, and the source of its poses. A long video is read a piece at a time."""

    source: "Poses | TrackedVideo"
    seen: Intervals
    rate_hz: float
    setup: str  # recordings with the same points at the same rate are taken to share a camera and a tracker
    parts: tuple[str, ...]
    front: int  # the number of the foremost part
    back: int  # and of the hindmost, but for the tail
    length: float  # the usual distance between those two, in the file's units
    stations: Array  # where each part usually lies, from 0 at the back to 1 at the front
    sites: Mapping[str, complex] = field(default_factory=dict)  # the file's fixed points
    zones: Zones | None = None

    @property
    def filmed(self) -> bool:
        return not isinstance(self.source, Poses)

    @property
    def zone_names(self) -> list[str]:
        return list(self.zones(np.zeros(1, complex))) if self.zones else []

    def poses(self, start_s: float, end_s: float) -> Poses:
        if isinstance(self.source, Poses):
            return self.source[slice(*np.searchsorted(self.source.time_s, [start_s, end_s]))]
        return Poses.of_outlines(self.source.outlines(start_s, end_s))

    def around(self, start_s: float, end_s: float) -> "Body":
        """Just enough of a video to describe a span, and so quick to send to a worker."""
        if isinstance(self.source, Poses):
            return self
        return replace(self, source=self.source.around(start_s - PIECE_S / 10, end_s + PIECE_S / 10))

    def pieces(self, times: Intervals) -> Iterator[tuple[float, float]]:
        """Spans that cover these times wherever the animal was seen, and are short enough to describe at once."""
        for start_s, end_s in (times & self.seen).merge_close(PIECE_S / 100).pairs():
            edges_s = np.linspace(start_s, end_s, int((end_s - start_s) // PIECE_S) + 2).tolist()
            yield from pairwise(edges_s)

    @classmethod
    def of_video(cls, video: "TrackedVideo", times: Intervals, zones: Zones | None = None) -> "Body":
        names, length = tuple(LANDMARKS), video.body_length()
        stations = np.abs(np.array(list(LANDMARKS.values())) / LANDMARKS[TAIL_BASE] - 1)
        seen, rate_hz = video.observed.merge_close(LONG_GAP_S) & times, 1 / video.footage.frame_s
        setup = f"{rate_hz:.0f} Hz: outline"
        return cls(
            video, seen, rate_hz, setup, names, 0, names.index(TAIL_BASE), length, stations, zones=zones
        )

    @classmethod
    def of_track(cls, track: Track, cm_per_unit: float | None = None, zones: Zones | None = None) -> "Body":
        places = {name: as_complex(xy) for name, xy in track.points.items()}
        body = body_parts(places)
        own = [x for x in body if np.isfinite(places[x][track.seen]).mean() >= RARELY_SEEN]
        sites = fixed_points(track)
        named = {usual: places[name] for usual, name in usual_names(own).items()} or {"centre": track.place}
        names, parts = tuple(named), np.array(list(named.values()))
        front, back = _ends(names, parts, track.place)
        length = usual_distance(parts[front], parts[back])
        if not 0 < length < np.inf:
            if not cm_per_unit:
                raise InputError(
                    "its file has only one point of the body, so nothing shows the animal's size. Export the "
                    "nose and the tail base too, or give it an arena with `width_cm`."
                )
            length = USUAL_LENGTH_CM / cm_per_unit
        apart = np.abs(parts - track.place)
        parts[apart > np.nanmedian(apart, axis=1, keepdims=True) + FARTHEST * length] = np.nan
        along = (parts - parts[back]) * np.exp(-1j * np.angle(parts[front] - parts[back])) / length
        stations = np.nan_to_num(np.ma.median(np.ma.masked_invalid(along.real), axis=1).filled(0.5))
        time_s, seen_s = track.time_s, track.time_s[track.seen]
        frame_s = float(np.median(np.diff(time_s)))
        seen = Intervals.of(np.c_[seen_s, seen_s + frame_s]).merge_close(LONG_GAP_S - frame_s)
        poses = Poses(time_s, track.place, parts, np.empty((0, len(track))))
        setup = f"{1 / frame_s:.0f} Hz: {', '.join(sorted(usual_names(body)))}"
        return cls(poses, seen, 1 / frame_s, setup, names, front, back, length, stations, sites, zones)


def _ends(names: tuple[str, ...], parts: Array, centre: Array) -> tuple[int, int]:
    """The front and the back: by name or else the two that are farthest apart, with the one that leads in front."""
    trunk = [names.index(name) for name in trunk_parts(names)]
    fronts, backs = ([names.index(x)] if x in names else trunk for x in (NOSE, TAIL_BASE))
    distances = {(a, b): usual_distance(parts[a], parts[b]) for a in fronts for b in backs}
    front, back = max(distances, key=lambda pair: np.nan_to_num(distances[pair], posinf=0))
    forward = np.nansum((np.diff(centre) * np.conj(parts[front] - parts[back])[1:]).real)
    return (back, front) if forward < 0 and fronts == backs else (front, back)
