import numpy as np
import pytest

from ethotrace.assays.emesis.episode import interval_s
from ethotrace.assays.emesis.huang import Huang
from ethotrace.model import Outlines
from ethotrace.shape.landmarks import as_pairs

RING = np.exp(2j * np.pi * np.arange(40) / 40)


def retching(sizes, turn=0.0, width=20):
    """An ellipse that lengthens by each of `sizes` in turn, for 6 frames each, after a second of rest."""
    pulse = np.sin(np.pi * np.arange(6) / 6) ** 2
    stretch = np.r_[np.zeros(30), np.outer(sizes, pulse).ravel(), 0, 1e-4, np.zeros(28)]
    points = (50 * (1 + stretch[:, None]) * RING.real + 1j * width * RING.imag) * np.exp(1j * turn) + 200
    n = len(points)
    return Outlines(
        np.arange(n) / 30, as_pairs(points.mean(axis=1)), as_pairs(points), np.ones((n, 12)), np.ones(n)
    )


@pytest.fixture(scope="module")
def model():
    """Retches of 0.08 with a standard deviation of 0.02, so that the rule takes 0.066 to 0.094."""
    return Huang.train([retching([0.06, 0.1] * 3, turn).between(0.95, 2.26) for turn in (0, 2)])


def test_an_episode_is_timed_and_measured(model):
    (episode,) = model.detect(retching([0.08] * 5, turn=4))
    assert episode.events_s == pytest.approx(1.1 + 0.2 * np.arange(5), abs=1e-3)
    assert (episode.start_s, episode.end_s, interval_s(episode)) == pytest.approx((1, 2, 0.2), abs=1e-3)
    assert episode.values["amplitude"] == pytest.approx(0.08, rel=0.1)


@pytest.mark.parametrize(
    ("sizes", "retches"),
    [
        ([0.068, 0.08, 0.092], [3]),
        ([0.08, 0.08], []),
        ([0.064] * 5, []),
        ([0.097] * 5, []),
        ([0.08, 0.08, 0.03, 0.08, 0.08], []),
        ([0.08] * 3 + [0.2] + [0.08] * 4, [3, 4]),
    ],
)
def test_three_in_a_row_must_lie_within_the_band(model, sizes, retches):
    assert [len(episode.events_s) for episode in model.detect(retching(sizes))] == retches


def test_a_stored_model_detects_the_same(model):
    assert Huang.from_bundle(model.to_bundle()).detect(retching([0.08] * 4)) == model.detect(
        retching([0.08] * 4)
    )
