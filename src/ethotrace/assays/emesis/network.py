"""The second stage: a small convolutional network that says, for each moment, how much the outline retches.

It reads only how fast the edge moves at 20 places, over about a second and a half on each side. Time is scaled to the
species' rate of retching, so one network serves all. `benchmarks/fit_network.py` fits it.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from importlib.resources import as_file, files
from types import ModuleType
from typing import Any

import numpy as np
from scipy.signal import find_peaks, resample_poly

from ethotrace.assays.emesis.bouts import Band
from ethotrace.assays.emesis.movement import PLACES, Movement
from ethotrace.io.bundles import read_bundle
from ethotrace.model import Array, Bundle

SAMPLES_A_RETCH = 5.67  # at the middle of the band: 30 a second for the musk shrew
WIDEST_BAND, RATES_APART = 2.4, 1.7  # as ratios; it was fitted to the shrew's 3.5 to 8 Hz
STRIDE = 4  # samples to each answer
SMALLEST_STEP = 0.002  # body lengths in a sample; the network's unit, and about the tracker's noise
MIRRORED = -np.arange(PLACES)  # each place's twin on the other side
DILATIONS = (1, 2, 4, 1)
HIDDEN, EMBEDDING = 64, 16  # the last layer's units, and their main components, which describe a movement
LEAST_PEAK = -4.0  # the log odds from which a stretch is searched for retches
FALL = 10.0  # a stretch ends where the log odds pass 0 or, if it is faint, where they are this far below its peak
SHAPES = {
    "filters": (8 * PLACES, 64),
    "waves": (4 * 32, 48),
    "energies": (64, 48),
    "fine": (3 * 48, 48),
    "coarse": (4 * 48, HIDDEN),
    **{f"context_{number}": (3 * HIDDEN, HIDDEN) for number in range(len(DILATIONS))},
    "answer": (HIDDEN, 1 + EMBEDDING),
}
"""The inputs and outputs of each layer. Its array has one more row, for the bias."""


def usual_rates(band: Band) -> Array:
    """The rates to which time is scaled: the middle of the band, or several if it is wider than the network knows."""
    beyond = np.log(band[1] / band[0] / WIDEST_BAND)
    count = 1 + max(0, int(np.ceil(beyond / np.log(RATES_APART))))
    return np.sqrt(band[0] * band[1]) * np.exp(np.linspace(-beyond / 2, beyond / 2, count) * (count > 1))


def edge_speeds(movement: Movement, rate_hz: float) -> tuple[Array, float]:
    """The network's input (samples, PLACES), and the frames from one sample to the next."""
    wanted = SAMPLES_A_RETCH * rate_hz / movement.fps
    ratio = Fraction(wanted).limit_denominator(max(6, round(6 / wanted)))
    steps = np.diff(movement.outward, axis=0) / np.float32(ratio * SMALLEST_STEP)
    return resample_poly(steps, ratio.numerator, ratio.denominator), float(1 / ratio)


def forward(weights: Mapping[str, Any], speeds: Any, xp: ModuleType = np) -> Any:
    """From (batch, samples, PLACES) to (batch, answers, 1 + EMBEDDING): the log odds, then the embedding.

    `xp` is numpy, or torch while the weights are fitted. The samples must be a multiple of `STRIDE`.
    """

    def taps(x: Any, count: int, stride: int = 1, dilation: int = 1) -> list[Any]:
        spare = dilation * (count - 1) + 1 - stride
        nothing = xp.zeros((len(x), spare, x.shape[2]), dtype=x.dtype)
        padded = xp.concatenate([nothing[:, : spare // 2], x, nothing[:, spare // 2 :]], 1)
        return [padded[:, tap * dilation :][:, : x.shape[1] : stride] for tap in range(count)]

    def layer(name: str, *inputs: Any) -> Any:
        return xp.concatenate(inputs, 2) @ weights[name][:-1] + weights[name][-1]

    filtered = layer("filters", *taps(speeds, 8))
    # Movements differ a hundredfold in size. On a log scale, the share of each part of the body is a difference.
    energies = xp.log1p(sum(taps(filtered * filtered, 4, 2)))
    waves = filtered[..., :32] / xp.sqrt(1 + abs(filtered[..., :32]))
    x = (layer("waves", *taps(waves, 4, 2)) + layer("energies", energies)).clip(0)
    x = x + layer("fine", *taps(x, 3)).clip(0)
    x = layer("coarse", *taps(x, 4, 2)).clip(0)
    for number, dilation in enumerate(DILATIONS):
        x = x + layer(f"context_{number}", *taps(x, 3, 1, dilation)).clip(0)
    return layer("answer", x)


@dataclass(frozen=True, eq=False)
class Response:
    """What the network says about one movement."""

    frames: Array  # (n,) the moments of its answers, with a fraction
    odds: Array  # (n,) the log odds of retching
    embedding: Array  # (n, EMBEDDING)

    def about(self, first: float, last: float) -> tuple[float, Array]:
        """The mean log odds and embedding between two frames, or else the next ones."""
        start, stop = self.frames.searchsorted([first, last])
        own = slice(start := min(start, len(self.frames) - 1), max(stop, start + 1))
        return float(self.odds[own].mean()), self.embedding[own].mean(axis=0)

    def stretches(self) -> list[tuple[float, float]]:
        """The first and last frame of each stretch that may be an episode."""
        # The ends of the movement end a stretch too.
        odds, frames = np.pad(self.odds, 1, constant_values=-1e3), np.pad(self.frames, 1, "edge")
        peaks, found = find_peaks(odds, height=LEAST_PEAK)[0], list[tuple[float, float]]()
        for peak in peaks[np.argsort(-odds[peaks], kind="stable")]:
            low = np.flatnonzero(odds < (level := np.clip(odds[peak] - FALL, LEAST_PEAK - 1, 0)))
            before, after = low[low.searchsorted(peak) - np.array([1, 0])]
            first, last = (
                np.interp(level, odds[x], frames[x]) for x in ([before, before + 1], [after, after - 1])
            )
            if all(last <= start or end <= first for start, end in found):
                found.append((float(first), float(last)))
        return found


@dataclass(frozen=True)
class Network:
    weights: Mapping[str, Array] = field(compare=False)
    digest: str  # of the weights

    @classmethod
    @cache
    def built_in(cls) -> "Network":
        with as_file(files(__package__).joinpath("network.npz")) as path:
            return cls.from_bundle(read_bundle(path))

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "Network":
        weights = {name: bundle.array(name, ins + 1, outs) for name, (ins, outs) in SHAPES.items()}
        return cls(weights, hashlib.sha256(b"".join(x.tobytes() for x in weights.values())).hexdigest())

    def respond(self, movement: Movement, rate_hz: float) -> Response:
        """The mean for the movement and for its mirror image, so that left and right count alike."""
        speeds, step = edge_speeds(movement, rate_hz)
        speeds = np.pad(speeds, [(0, -len(speeds) % STRIDE), (0, 0)])
        answers = forward(self.weights, np.stack([speeds, speeds[:, MIRRORED]])).mean(axis=0)
        frames = 0.5 + step * (STRIDE * np.arange(len(answers)) + STRIDE / 2)
        return Response(frames, answers[:, 0], answers[:, 1:])
