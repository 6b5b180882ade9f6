"""Outlines as the tracker might give them, without filming: thirty times as many for the same time.

A codec leaves a block of the picture as it was until enough has changed there, which erases small movements and
distorts the rest. That is imitated on the landmarks. Sketches are only for fitting; all figures come from video.
"""

# ruff: noqa: NPY002 (compiled code draws from the global generator)

import harness  # noqa: F401  (it puts the tests' helpers on the path)
import numba
import numpy as np
import repertoire
import warping
from filming import Take
from scipy.ndimage import gaussian_filter1d

from ethotrace.model import Outlines
from ethotrace.shape.landmarks import NOSE, TAIL, as_complex, as_pairs
from ethotrace.simulate import camera


@numba.njit(cache=True, fastmath=True)
def _code(true, normal, guess, block_px, tolerance):
    """One frame's landmarks as decoded, from a guess that is corrected block by block."""
    error = ((guess - true) * np.conj(normal)).real
    cell = np.floor(true.real / block_px) * 1000 + np.floor(true.imag / block_px)
    first = 0
    for last in range(1, len(true) + 1):
        if last < len(true) and cell[last] == cell[first]:
            continue
        own, way, limit = error[first:last], normal[first:last], tolerance * np.exp(0.3 * np.random.randn())
        first = last
        if np.sqrt(np.mean(own**2)) > limit:  # the block is moved as a whole, by quarters of a pixel
            for _ in range(2):
                shift = 5 * np.mean(own * way)
                own -= (complex(np.round(shift.real), np.round(shift.imag)) / 4 * np.conj(way)).real
            if np.sqrt(np.mean(own**2)) > 1.3 * limit:  # and what is left is coded, roughly
                own[:] = 0.3 * own.clip(-limit, limit) + 0.25 * limit * np.random.randn(len(own))
    return true + error * normal


@numba.njit(cache=True, fastmath=True)
def _compressed(points, normals, tolerance, block_px, most_between, seed):
    np.random.seed(seed)
    decoded, anchor = points.copy(), 0
    while anchor < len(points) - 1:
        after = min(len(points) - 1, anchor + 1 + max(0, most_between - np.random.poisson(0.5)))
        decoded[after] = _code(points[after], normals[after], decoded[anchor], block_px, 0.7 * tolerance)
        for frame in range(anchor + 1, after):
            share = (frame - anchor) / (after - anchor)
            guess = (1 - share) * decoded[anchor] + share * decoded[after]
            decoded[frame] = _code(points[frame], normals[frame], guess, block_px, tolerance)
        anchor = after
    return decoded


def as_tracked(time_s, points, rng) -> Outlines:
    """Landmarks (n, 40) in pixels, after a drawn codec and a drawn amount of noise."""
    tangents = np.roll(points, -1, axis=1) - np.roll(points, 1, axis=1)
    normals = 1j * tangents / (np.abs(tangents) + 1e-9)
    # Cages filmed at the usual qualities lose as much as they do here at 0.25 to 0.9 pixels.
    tolerance = np.exp(rng.uniform(*np.log((0.02, 0.2) if rng.random() < 0.2 else (0.2, 0.9))))
    codec = tolerance, rng.choice([8, 16, 16]), rng.choice([0, 2, 3, 3, 3]), rng.integers(2**31)
    error = ((_compressed(points, normals, *codec) - points) / (normals + 1e-9)).real
    if rng.random() < 0.4:
        error += 0.15 * rng.random() ** 2 * rng.standard_normal(points.shape, np.float32)
    points = points + normals * gaussian_filter1d(error, rng.uniform(0.4, 1), axis=1, mode="wrap")
    return Outlines(time_s, as_pairs(points.mean(axis=1)), as_pairs(points), *np.ones((2, len(time_s), 1)))


def warped(points, time_s, event, shift_at):
    """Move the landmarks in place, as `warping.warp` moves a picture."""
    frames = slice(*np.searchsorted(time_s, [event.start_s - 0.2, event.end_s + 0.2]))
    nose, tail = points[frames, NOSE, None], points[frames, TAIL, None]
    body = (points[frames] - (nose + tail) / 2) / (nose - tail)
    points[frames] += shift_at(time_s[frames, None], body.real, body.imag) * (nose - tail)


def shrew(seed: int, seconds: float, rate_hz: float = 5.4):
    """A varied life. At the shrew's own rate, some of its rests have an episode of the kind that mice are given."""
    rng = np.random.default_rng(seed)
    stage = camera.Stage(
        body_length=(length := 34 * 3 ** rng.random()), width=4.5 * length, height=3.5 * length
    )
    motion, events = repertoire.varied(
        seconds, rng.choice([25, 25, 30, 30, 30, 30, 60]), stage.cage, rng, rate_hz
    )
    points = as_complex(Take(stage, motion, events, seed).outlines().points)
    for rest in [x for x in events if x.kind == "rest" and rate_hz == 5.4 and rng.random() < 0.5]:
        event, shift_at = warping.drawn_act(rest.start_s + rng.uniform(0, 0.4), rng)
        if event.end_s < min(rest.end_s, seconds):
            warped(points, motion.time_s, event, shift_at)
            events.append(event)
    return as_tracked(motion.time_s, points, rng), events


def mouse(source: Outlines, seed: int, seconds: float):
    """A real mouse's outlines at a drawn size and pace. Now and then it slows down, and a drawn act is added."""
    rng = np.random.default_rng(seed)
    time_s = np.arange(0, seconds, 1 / rng.choice([25, 30, 30]))
    pace, acted, now_s = np.full(len(time_s), rng.uniform(0.6, 1.4)), [], 0.0
    while (now_s := now_s + rng.uniform(1, 5)) < seconds - 4:
        event, shift_at = warping.drawn_act(now_s, rng)
        before_s, after_s = rng.uniform(-0.1, 0.4, 2)
        pace[(time_s > event.start_s - before_s) & (time_s < event.end_s + after_s)] = 0.3 * rng.random() ** 2
        acted.append((event, shift_at))
        now_s = event.end_s
    real = as_complex(source[source.seen].points).astype(complex)
    frames = (rng.integers(len(real)) + np.cumsum(pace)) % (len(real) - 1)
    whole, part = frames.astype(int), frames[:, None] % 1 * rng.integers(2)  # frames are held, or blended
    points = (1 - part) * real[whole] + part * real[whole + 1]
    points *= 36 * 3 ** rng.random() / np.median(np.abs(real[:, NOSE] - real[:, TAIL]))
    for event, shift_at in acted:
        warped(points, time_s, event, shift_at)
    return as_tracked(time_s, points, rng), [event for event, _ in acted]
