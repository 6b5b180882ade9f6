"""The student: a small U-shaped network that gives each pixel's log odds of being the animal's body."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import cv2
import numpy as np

from ethotrace.compiled import compiled
from ethotrace.model import Array

STRIDE = 4  # the sides of its input are multiples of this


class Layer(NamedTuple):
    """A 3 × 3 convolution, then negative values set to zero."""

    inputs: int
    outputs: int  # a multiple of 4
    dilation: int = 1


LAYERS = {
    "fine_in": Layer(4, 8),
    "middle_in": Layer(8, 16),
    "coarse_1": Layer(16, 16),
    "coarse_2": Layer(16, 16, 2),
    "coarse_3": Layer(16, 16, 3),
    "middle_out": Layer(16, 8),
    "fine_out": Layer(8, 8),
}


def forward(
    x: Any, layer: Callable[[str, Any], Any], halve: Callable[[Any], Any], double: Callable[[Any], Any]
) -> Any:
    """The wiring, for training and for tracking alike. A weighted sum of its channels is the answer."""
    fine = layer("fine_in", x)
    middle = layer("middle_in", halve(fine))
    coarse = layer("coarse_1", halve(middle))
    coarse = coarse + layer("coarse_2", coarse)
    coarse = coarse + layer("coarse_3", coarse)
    middle = layer("middle_out", middle + double(coarse))
    return layer("fine_out", fine + double(middle))


def inputs(shot: Array, level: float) -> Array:
    """(4, height, width) from a shot (height, width, 4): brightness, two of colour, and the background's brightness.

    `level` is the scene's mean brightness. On a logarithmic scale, a dim corner shows as much as a bright one.
    """
    return _inputs(shot, _LOGS - np.float32(np.log(level + DIM)))


DIM = 8.0  # grey levels added before the logarithm, so that noise in black places is not magnified
_LOGS = np.log(np.arange(256, dtype=np.float32) + np.float32(DIM))


@compiled(fastmath=True)
def _inputs(shot: Array, logs: Array) -> Array:
    x = np.empty((4, shot.shape[0], shot.shape[1]), np.float32)
    for row in range(shot.shape[0]):
        for column in range(shot.shape[1]):
            luma, blue, red, behind = shot[row, column]
            x[0, row, column] = logs[luma]
            x[1, row, column] = (np.float32(blue) - 128) / 32
            x[2, row, column] = (np.float32(red) - 128) / 32
            x[3, row, column] = 2 * (logs[luma] - logs[behind])
    return x


@dataclass(frozen=True, eq=False)
class Network:
    weights: Mapping[str, Array]  # float32, as `shapes` lists them

    @staticmethod
    def shapes() -> dict[str, tuple[int, ...]]:
        found: dict[str, tuple[int, ...]] = {"answer": (LAYERS["fine_out"].outputs,), "answer_bias": (1,)}
        for name, layer in LAYERS.items():
            found |= {name: (layer.outputs, layer.inputs, 3, 3), f"{name}_bias": (layer.outputs,)}
        return found

    def share(self, shot: Array, level: float) -> Array:
        """How much of each pixel is the animal's body, 0 to 1."""
        height, width = shot.shape[:2]
        if height % STRIDE or width % STRIDE:
            shot = cv2.copyMakeBorder(shot, 0, -height % STRIDE, 0, -width % STRIDE, cv2.BORDER_REPLICATE)
        last = forward(inputs(shot, level), self._layer, halve, double)
        odds = self.weights["answer"] @ last.reshape(len(last), -1) + self.weights["answer_bias"]
        return (0.5 + 0.5 * np.tanh(0.5 * odds)).reshape(last.shape[1:])[:height, :width]

    def _layer(self, name: str, x: Array) -> Array:
        return convolve(x, self.weights[name], self.weights[f"{name}_bias"], LAYERS[name].dilation)


@compiled(fastmath=True)
def convolve(x: Array, weights: Array, bias: Array, dilation: int) -> Array:
    """A `Layer` on (channels, height, width), with zeros beyond the edges.

    Each padded channel is taken as one long row, and four outputs are summed at a time, so that the processor works on
    many pixels at once.
    """
    channels, height, width = x.shape
    pitch = width + 2 * dilation
    count = (height * pitch + 15) // 16 * 16
    padded = np.zeros((channels, count + 2 * dilation * (pitch + 1)), np.float32)
    for channel in range(channels):
        for row in range(height):
            line = padded[channel, (row + dilation) * pitch + dilation :]
            for column in range(width):
                line[column] = x[channel, row, column]
    result = np.empty((len(bias), height, width), np.float32)
    sums = np.empty((4, count), np.float32)
    for first in range(0, len(bias), 4):
        sums[:] = 0
        for channel in range(channels):
            _add_channel(sums, padded[channel], weights[first : first + 4, channel], pitch, dilation)
        for k in range(4):
            for row in range(height):
                line, offset = sums[k, row * pitch :], bias[first + k]
                for column in range(width):
                    result[first + k, row, column] = max(line[column] + offset, np.float32(0))
    return result


@compiled(fastmath=True, inline="always")
def _add_channel(sums: Array, source: Array, weights: Array, pitch: int, dilation: int) -> None:
    for row in range(3):
        start = row * dilation * pitch
        left, middle, right = source[start:], source[start + dilation :], source[start + 2 * dilation :]
        a0, a1, a2 = weights[0, row, 0], weights[0, row, 1], weights[0, row, 2]
        b0, b1, b2 = weights[1, row, 0], weights[1, row, 1], weights[1, row, 2]
        c0, c1, c2 = weights[2, row, 0], weights[2, row, 1], weights[2, row, 2]
        d0, d1, d2 = weights[3, row, 0], weights[3, row, 1], weights[3, row, 2]
        for i in range(sums.shape[1]):
            u, v, w = left[i], middle[i], right[i]
            sums[0, i] += a0 * u + a1 * v + a2 * w
            sums[1, i] += b0 * u + b1 * v + b2 * w
            sums[2, i] += c0 * u + c1 * v + c2 * w
            sums[3, i] += d0 * u + d1 * v + d2 * w


@compiled(fastmath=True)
def halve(x: Array) -> Array:
    """The mean of each 2 × 2 pixels."""
    result = np.empty((len(x), x.shape[1] // 2, x.shape[2] // 2), np.float32)
    for channel in range(len(x)):
        for row in range(result.shape[1]):
            upper, lower = x[channel, 2 * row], x[channel, 2 * row + 1]
            for i in range(result.shape[2]):
                total = upper[2 * i] + upper[2 * i + 1] + lower[2 * i] + lower[2 * i + 1]
                result[channel, row, i] = total * np.float32(0.25)
    return result


@compiled(fastmath=True)
def double(x: Array) -> Array:
    """Each pixel repeated 2 × 2 times."""
    result = np.empty((len(x), 2 * x.shape[1], 2 * x.shape[2]), np.float32)
    for channel in range(len(x)):
        for row in range(result.shape[1]):
            for i in range(x.shape[2]):
                result[channel, row, 2 * i] = result[channel, row, 2 * i + 1] = x[channel, row // 2, i]
    return result
