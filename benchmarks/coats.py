"""Real footage of a dark mouse, with another coat painted on. The results are simulated."""

from pathlib import Path

import cv2
import numpy as np

from ethotrace.io.encode import write_video
from ethotrace.shape.landmarks import NOSE, TAIL, as_complex
from ethotrace.vision.tracked import TrackedVideo

QUALITY = 10  # nearly lossless: a second encoding at the usual 20 loses retches by itself, with no new coat
WHITE = 250
FAINT = 0.15  # of the contrast that the real coat has with the floor


def repainted(video: TrackedVideo, coat: str, target: Path) -> Path:
    """`coat` is white, hooded (white behind the shoulders) or faint, and leaves the tail and the shadow as they were.

    Or it is faded, which is as faint, tail and shadow included.
    """
    if not target.exists():
        write_video(target, _frames(video, coat), 1 / video.footage.frame_s, quality=QUALITY)
    return target


def _frames(video: TrackedVideo, coat: str):
    floor = np.median([file.colour(frame)[..., 1] for _, file, frame in video.footage.samples(25)], axis=0)
    reach = round(video.body_length())
    shown = video.footage.pictures(0, np.inf)
    for (_, picture), points in zip(shown, video.outlines().points, strict=True):
        picture = picture[..., 1].copy()
        left, top = np.maximum(points.mean(axis=0).astype(int) - reach, 0)
        window = np.s_[:, :] if coat == "faded" else np.s_[top : top + 2 * reach, left : left + 2 * reach]
        picture[window] = _painted(picture[window], floor[window], points - [left, top], coat)
        yield picture


def _painted(picture, floor, points, coat: str):
    if coat == "faded":
        return floor + FAINT * (picture - floor)
    body = cv2.fillPoly(np.zeros_like(picture), [points.round().astype(np.int32)], 1)
    near = cv2.blur(cv2.dilate(body, np.ones((5, 5), np.uint8)).astype(float), (3, 3))
    fur, under = np.median(picture[body > 0]), np.median(floor[body > 0])
    share = near * np.clip((floor - picture) / np.maximum(floor - fur, 20), 0, 1)
    if coat == "faint":
        return np.clip(picture + share * (1 - FAINT) * (under - fur), 0, 255)
    if coat == "hooded":
        nose, tail = as_complex(points[[NOSE, TAIL]])
        places = np.add.outer(1j * np.arange(len(picture)), np.arange(picture.shape[1]))
        share *= np.clip((((places - nose) / (tail - nose)).real - 0.35) / 0.1, 0, 1)
    return np.clip(picture + share * (WHITE - fur), 0, 255)
