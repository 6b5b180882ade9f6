"""Which end is the head.

Each frame gives weak evidence: a tail, a tapering front, forward movement. Consecutive frames are tied by
how well their outlines overlap. The best explanation of a whole recording is the most likely path of a
chain with two states, as fitted and turned round. With two states a message along the chain is one number,
so chunks are joined exactly, one at a time.
"""

import math

import numpy as np

from ethotrace.compiled import compiled
from ethotrace.model import Array
from ethotrace.shape import landmarks
from ethotrace.shape.landmarks import NOSE, TAIL
from ethotrace.vision.kernels import tail_cue
from ethotrace.vision.silhouette import UNIT, Silhouette

TURN_COST_S = 1.5  # seconds of full evidence that it takes to exchange the ends of a long, steady body


def facing(body: Silhouette, points: Array) -> float:
    """From the look of one frame, −1 to 1: positive if landmark 0 of `points` is the nose."""
    tail = tail_cue(body.presence, body.body, points - body.corner) / (UNIT * body.core)
    return 0.5 * math.tanh(tail / 0.12) + 0.5 * math.tanh(landmarks.taper(points) / 0.12)


def evidence(time_s: Array, points: Array, looks: Array, frame_s: float) -> Array:
    """For each frame of outlines (n, 40), all observed, the evidence in seconds that it is the right way round."""
    middle, axis = points.mean(axis=1), points[:, NOSE] - points[:, TAIL]
    step = np.diff(middle, prepend=middle[:1]) / np.where(axis == 0, 1, axis)
    forward = step.real / np.diff(time_s, prepend=-np.inf) * (np.abs(step) < 0.5)  # body lengths a second
    return (looks + np.tanh(forward / 1.5)) * frame_s


def links(before: Array, after: Array) -> Array:
    """The cost of giving different states to pairs of outlines (n, 40): negative if they face apart."""
    length = np.abs(after[:, NOSE] - after[:, TAIL]) + 1e-6
    width = np.abs(after[:, 10] - after[:, 30]) + 1e-6
    same = np.abs(after - before).mean(axis=1) / length
    turned = np.abs(landmarks.turned_round(after) - before).mean(axis=1) / length
    sure = np.exp(-((np.minimum(same, turned) / 0.25) ** 2)) * np.clip(length / width - 1, 0.3, 1)
    return TURN_COST_S * np.sign(turned - same) * sure


def messages(evidence: Array, link: Array, incoming: float) -> Array:
    """What all earlier frames say about each frame, and last, about the frame after these.

    `link[i]` ties frame i to frame i + 1. Reverse the inputs to get what later frames say.
    """
    evidence, link = (np.array(x, float) for x in (evidence, link))
    return _passed_on(evidence, link, float(incoming))


@compiled()
def _passed_on(evidence: Array, link: Array, incoming: float) -> Array:
    said = np.full(len(link) + 1, incoming)
    for frame, tie in enumerate(link):
        belief = said[frame] + evidence[frame]
        said[frame + 1] = max(-abs(tie), min(abs(tie), belief if tie > 0 else -belief))
    return said
