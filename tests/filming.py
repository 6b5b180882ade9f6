"""Simulated recordings with known truth, and ways to track them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ethotrace.io.encode import write_video
from ethotrace.jobs import Cache, Runner
from ethotrace.model import Outlines, Recording
from ethotrace.shape.landmarks import as_complex, as_pairs
from ethotrace.simulate import camera, shrew
from ethotrace.simulate.body import HALF_WIDTH, STATIONS, Motion
from ethotrace.vision.pipeline import track_videos

SMALL = {"width": 240, "height": 176, "body_length": 48, "wall": 10}


@dataclass
class Take:
    stage: camera.Stage
    motion: object
    events: list
    seed: int

    @property
    def frames(self):
        return camera.film(self.motion, self.stage, np.random.default_rng(self.seed))

    @property
    def spine(self):
        return self.stage.to_pixels(self.motion.spine()[0])

    @property
    def centre(self):
        """The centroid of the true outline."""
        right, left = (self.stage.to_pixels(side) for side in self.motion.sides())
        return np.average((right + left) / 2, axis=1, weights=np.abs(right - left))

    @property
    def episodes(self):
        return [event for event in self.events if len(event.retches_s) > 2]

    def save(self, path):
        write_video(path, self.frames, 1 / self.motion.time_s[1])
        return path

    def outlines(self):
        """What a faultless tracker would give."""
        right, left = (self.stage.to_pixels(side) for side in self.motion.sides())
        nose, tail = (right[:, :1] + left[:, :1]) / 2, (right[:, -1:] + left[:, -1:]) / 2
        halves = np.hstack([nose, right, tail]), np.hstack([tail, left[:, ::-1], nose])
        points = np.hstack([evenly_each(half, 20) for half in halves])
        n = len(points)
        return Outlines(
            self.motion.time_s, as_pairs(self.centre), as_pairs(points), np.ones((n, 12)), np.ones(n)
        )


def evenly_each(lines, count):
    """`count` points at equal steps along each row of `lines`, from its start up to but not including its end."""
    along = np.cumsum(np.abs(np.diff(lines, prepend=lines[:, :1])), axis=1)
    rows = 2 * np.arange(len(lines))[:, None]  # so that one interpolation serves them all
    return np.interp(rows + np.arange(count) / count, (rows + along / along[:, -1:]).ravel(), lines.ravel())


def act(script, seconds, *, seed=0, fps=30, rate_hz=5.4, **stage):
    """`script` is a string of acts; the animal walks about when it runs out."""
    stage = camera.Stage(**{**SMALL, **stage})
    acts = iter([*script.split(), *["walk"] * 1000])
    motion, events = shrew.live(acts, seconds, fps, stage.cage, np.random.default_rng(seed), rate_hz=rate_hz)
    return Take(stage, motion, events, seed)


def along_path(time_s, xy):
    """A body whose centroid follows a path (n, 2), given in body lengths, head first."""
    motion = Motion.at_rest(time_s)
    motion.place[:] = xy[:, 0] + 1j * xy[:, 1]
    motion.heading[:] = np.angle(np.convolve(np.gradient(motion.place), np.hanning(9), "same"))
    motion.place[:] += (np.average(STATIONS, weights=HALF_WIDTH) - 0.5) * np.exp(1j * motion.heading)
    return motion


def film_swim(track, radius, fps=15, **stage):
    """A path about the origin, in a pool of `radius`, which is 130 pixels about (160, 140) in the picture."""
    stage = camera.Stage(**{"height": 280, "wall": 10, "body_length": 26, "surface": "water", **stage})
    seen = track.observed()
    time_s = np.arange(0, np.ptp(seen.time_s) + 1e-6, 1 / fps)
    pixels = np.interp(time_s, seen.time_s - seen.time_s[0], as_complex(seen.xy)) * 130 / radius + (
        160 + 140j
    )
    return Take(stage, along_path(time_s, as_pairs(pixels - (10 + 10j)) / stage.body_length), [], 0)


def follow(*files, workers=1, chunk_s=120, cache=None, **recording):
    cache = Cache(cache or files[0].parent / "cache")
    (video,) = track_videos([Recording("r", files, {}, **recording)], cache, Runner(workers), chunk_s=chunk_s)
    if isinstance(video, Exception):
        raise video
    return video


def table(video):
    return pd.concat(video.tables(), ignore_index=True)


def misses(video, truth):
    """The distance from the tracked centre to the true one in each frame; infinite where there is none."""
    return np.nan_to_num(np.abs(as_complex(video.track().xy) - truth), nan=np.inf)
