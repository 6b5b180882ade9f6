"""A tracked recording. It stays on disk, and is read a chunk at a time, so its length does not matter."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import nlargest

import numpy as np
import pandas as pd

from ethotrace.errors import InputError
from ethotrace.jobs import Cache
from ethotrace.model import Arena, Array, Bundle, Intervals, Outlines, Track
from ethotrace.shape.landmarks import NOSE, TAIL, as_complex, turned_round
from ethotrace.shape.model import ShapeModel
from ethotrace.vision import heading
from ethotrace.vision.footage import Footage, Part
from ethotrace.vision.refusal import Refusal

SIZING_CHUNKS = 10  # that are read for the size of the animal


@dataclass(frozen=True)
class Chunk:
    key: str
    part: Part
    first_s: float  # in the file's own time
    last_s: float
    said_before: float = 0.0  # about the direction of its first frame, by all that came earlier
    said_after: float = 0.0

    @property
    def start_s(self) -> float:
        return self.part.clock(self.first_s)

    @property
    def end_s(self) -> float:
        return min(self.part.clock(self.last_s), self.part.end_s)

    def on_clock(self, file_s: Array) -> Array:
        return self.part.offset_s + file_s * self.part.stretch

    def load(self, cache: Cache, only: Collection[str] | None = None) -> dict[str, Array]:
        bundle = cache.load(self.key, only)
        if bundle is None:
            cache.drop(self.key)
            raise InputError(f"{cache.folder} was damaged or emptied while in use. Run the command again.")
        return dict(bundle.arrays)


def pack(outlines: Outlines, looks: Array, frame_s: float, damage_s: Sequence[float]) -> Bundle:
    """A chunk as it is stored, in about 210 bytes a frame. Times are the file's own."""
    seen = outlines[outlines.seen]
    points = as_complex(seen.points)
    arrays = {
        "time_s": outlines.time_s,
        "centre": outlines.centre.astype(np.float32),
        "offsets": (outlines.points - outlines.centre[:, None]).astype(np.float16),
        "shading": outlines.shading.astype(np.float16),
        "quality": outlines.quality.astype(np.float16),
        "evidence": heading.evidence(seen.time_s, points, looks[outlines.seen], frame_s).astype(np.float32),
        "links": heading.links(points[:-1], points[1:]).astype(np.float16),
        "ends": points[[0, -1]] if len(points) else points,
        "damage_s": np.array(damage_s),
    }
    return Bundle(arrays)


@dataclass(frozen=True)
class TrackedVideo:
    key: str  # changes whenever anything about the outlines does
    footage: Footage
    cache: Cache
    chunks: tuple[Chunk, ...]
    observed: Intervals  # when the animal was seen
    notes: tuple[str, ...]  # what could not be read or seen
    shape: ShapeModel | None  # none if no animal was found
    refusal: Refusal | None  # what was seen, if it was not one whole animal
    arena: Arena | None
    scene_key: str = ""

    @property
    def keys(self) -> list[str]:
        """Of its entries in the cache."""
        return [self.scene_key, *(chunk.key for chunk in self.chunks)]

    def outlines(self, start_s: float = 0, end_s: float = np.inf) -> Outlines:
        """The frames in [start_s, end_s). An hour takes about 40 MB; go through `chunks` for more."""
        return Outlines.join(
            [self.read(x).between(start_s, end_s) for x in self.around(start_s, end_s).chunks]
        )

    def around(self, start_s: float, end_s: float) -> "TrackedVideo":
        """Just enough of the video to read a span, and so quick to send to a worker."""
        near = tuple(chunk for chunk in self.chunks if chunk.start_s <= end_s and start_s <= chunk.end_s)
        return replace(self, chunks=near or self.chunks[:1], observed=Intervals.of([]))

    def excerpts(self, chunks: int, margin_s: float) -> list["Excerpt"]:
        """The recording in spans of some chunks, each light enough to be sent to a worker."""
        pieces = []
        for first in range(0, len(self.chunks), chunks):
            start_s, end_s = self.chunks[first].start_s, self.chunks[first : first + chunks][-1].end_s
            light = self.around(start_s - margin_s, end_s + margin_s)
            pieces.append(
                Excerpt(f"{self.key}-{start_s}-{end_s}-{margin_s}", light, start_s, end_s, margin_s)
            )
        return pieces

    def read(self, chunk: Chunk) -> Outlines:
        stored = chunk.load(self.cache)
        evidence, links = stored["evidence"], stored["links"]
        offsets, shading = stored["offsets"].astype(np.float32), stored["shading"].astype(np.float32)
        if len(evidence):
            before = heading.messages(evidence[:-1], links, chunk.said_before)
            after = heading.messages(evidence[:0:-1], links[::-1], chunk.said_after)[::-1]
            wrong = np.flatnonzero(np.isfinite(stored["centre"][:, 0]))[before + evidence + after < 0]
            offsets[wrong] = turned_round(offsets[wrong].swapaxes(1, 2)).swapaxes(1, 2)
            shading[wrong] = np.roll(shading[wrong], shading.shape[1] // 2, axis=1)
        centre, quality = stored["centre"], stored["quality"].astype(np.float32)
        return Outlines(chunk.on_clock(stored["time_s"]), centre, offsets + centre[:, None], shading, quality)

    def worst_fits(self, count: int) -> list[float]:
        """The times of the observed frames with the lowest quality, at least two seconds apart."""
        worst: list[tuple[float, float]] = []
        for chunk in self.chunks:
            stored = chunk.load(self.cache, ("time_s", "quality"))
            frames = pd.Series(stored["quality"].astype(float), chunk.on_clock(stored["time_s"])).dropna()
            for _ in range(count):
                if len(frames):
                    worst.append((frames.min(), frames.idxmin()))
                    frames = frames[np.abs(frames.index - worst[-1][1]) > 2]
        return [time_s for _, time_s in sorted(worst)[:count]]

    def longest_absences(self, count: int) -> list[float]:
        """The time of the middle frame in each of the longest runs of unobserved frames, in order of time."""
        runs: list[tuple[int, float]] = []
        for chunk in self.chunks:
            stored = chunk.load(self.cache, ("time_s", "quality"))
            time_s, absent = chunk.on_clock(stored["time_s"]), np.isnan(stored["quality"])
            bounds = np.flatnonzero(np.diff(absent, prepend=False, append=False)).reshape(-1, 2)
            runs = nlargest(
                count, runs + [(end - first, time_s[(first + end) // 2]) for first, end in bounds]
            )
        return sorted(time_s for _, time_s in runs)

    def body_length(self) -> float:
        """The usual distance from nose to tail base, in pixels, in some chunks spread over the recording."""
        lengths = []
        for chunk in [x for x in self.chunks if self._has_animal(x)][
            :: len(self.chunks) // SIZING_CHUNKS + 1
        ]:
            offsets = as_complex(
                chunk.load(self.cache, ("offsets",))["offsets"][:, [NOSE, TAIL]].astype(float)
            )
            lengths.append(np.abs(offsets[:, 0] - offsets[:, 1]))
        return float(np.nanmedian(np.concatenate(lengths))) if lengths else np.nan

    def _has_animal(self, chunk: Chunk) -> bool:
        return (
            self.observed & Intervals.of([(chunk.start_s, chunk.end_s)])
        ).total_s > self.footage.frame_s / 2

    def track(self, *, points: bool = False) -> Track:
        """The body's centre in pixels. `points` adds `nose` and `tail_base`, for which every outline is read."""
        stored = [chunk.load(self.cache, ("time_s", "centre")) for chunk in self.chunks]
        time_s = np.concatenate([c.on_clock(s["time_s"]) for c, s in zip(self.chunks, stored, strict=True)])
        named = {}
        if points:
            ends = np.concatenate([self.read(chunk).points[:, [NOSE, TAIL]] for chunk in self.chunks])
            named = {"nose": ends[:, 0], "tail_base": ends[:, 1]}
        return Track(time_s, np.concatenate([piece["centre"] for piece in stored]), named, "px")

    def tables(self) -> Iterator[pd.DataFrame]:
        """The track as a table with one row for each frame, in pieces."""
        done = 0
        for chunk in self.chunks:
            piece = self.read(chunk)
            columns = {"frame": done + np.arange(len(piece)), "time_s": piece.time_s.round(6)}
            for prefix, xy in (
                ("", piece.centre),
                ("nose_", piece.points[:, NOSE]),
                ("tail_", piece.points[:, TAIL]),
            ):
                columns[f"{prefix}x"], columns[f"{prefix}y"] = xy.astype(float).round(2).T
            yield pd.DataFrame({**columns, "quality": piece.quality.astype(float).round(2)})
            done += len(piece)


@dataclass(frozen=True)
class Excerpt:
    key: str
    video: TrackedVideo
    start_s: float
    end_s: float
    margin_s: float

    def outlines(self) -> Outlines:
        return self.video.outlines(self.start_s - self.margin_s, self.end_s + self.margin_s)
