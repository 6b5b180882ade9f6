"""Floors of two shades, stripes and grids: losing one side of an arena would bias every zone."""

import cv2
import numpy as np
import pytest
from filming import act, follow, misses

from ethotrace.io.encode import write_video

Y, X = np.indices((176, 240))
RIGHT = X >= 120
DARK, LIGHT, GREY = {"floor": 170, "coat": 35}, {"floor": 50, "coat": 215}, {"floor": 210, "coat": 110}
# The shades; where the floor is painted, and in what shade; and the share of the light on the right.
FLOORS = {
    "dark animal, dim side": (DARK, None, 0, 0.13),
    "light animal, dim side": (LIGHT, None, 0, 0.2),
    "dark animal, grey side": (DARK, RIGHT, 65, 1),
    "light animal, grey side": (LIGHT, RIGHT, 165, 1),
    "grey animal, black and white": (GREY, RIGHT, 25, 1),
    "dark animal, stripes on one side": (DARK, RIGHT & (X % 12 < 6), 35, 1),
    "dark animal, slanting stripes": (DARK, (X + Y) % 16 < 7, 35, 1),
    "light animal, rods": (LIGHT, Y % 9 < 3, 215, 1),
    "dark animal, grid": (DARK, (X % 14 < 3) | (Y % 14 < 3), 35, 1),
}


def on_floor(shades, painted, paint, light, seed=2):
    """A take, and its frames with a part of the floor painted and the right side dimmed."""
    stage = {"surface": "bare", "furnished": False, "noise": 0, "fps": 10, "seed": seed, "reflection": 0}
    take, rng = act("", 14, **stage, **shades), np.random.default_rng(seed)
    other = act("", 14, **stage, **shades | {"floor": paint}).frames if painted is not None else take.frames
    share = 0 if painted is None else cv2.GaussianBlur(painted.astype(float), (0, 0), 0.6)
    lit = (
        ((1 - share) * a + share * b) * np.where(RIGHT, light, 1)
        for a, b in zip(take.frames, other, strict=True)
    )
    return take, (np.clip(x + rng.normal(0, 1, x.shape), 0, 255).astype(np.uint8) for x in lit)


@pytest.mark.parametrize("floor", FLOORS)
def test_the_animal_is_followed_on_both_sides(tmp_path, floor):
    take, frames = on_floor(*FLOORS[floor])
    write_video(tmp_path / "box.mp4", frames, 10)
    off = misses(follow(tmp_path / "box.mp4"), take.centre)
    for side in (take.centre.real < 120, take.centre.real >= 120):
        assert side.mean() > 0.2
        assert np.mean(off[side] < 4) > 0.95
