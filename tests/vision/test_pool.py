"""Swim paths rendered into a pool with ripples and glare must measure as the paths themselves do."""

import numpy as np
import pytest
from filming import film_swim, follow, misses

from ethotrace.simulate.swim import simulate_swim


@pytest.mark.parametrize(
    "shades", [{}, {"floor": 100, "coat": 25}, {"floor": 60, "coat": 225}], ids=["milky", "murky", "albino"]
)
def test_glare_is_never_taken_for_the_animal(tmp_path, shades):
    track, _ = simulate_swim("r", 0.4, np.random.default_rng(5), limit_s=30)
    take = film_swim(track, radius=75, **shades)
    off = misses(follow(take.save(tmp_path / "pool.mp4")), take.centre)
    in_glare = np.abs(take.centre - (192 + 182j)) < 65
    assert off[~in_glare].max() < 2.5
    assert off[np.isfinite(off)].max() < take.stage.body_length / 3
    assert np.isfinite(off).all() or shades["coat"] == 225  # white on white cannot be seen
