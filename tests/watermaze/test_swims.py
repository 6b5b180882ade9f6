import numpy as np
import pytest

from ethotrace.assays.watermaze import ASSAY as WATERMAZE
from ethotrace.assays.watermaze.roda.intervals import interval_strategies
from ethotrace.assays.watermaze.settings import RodaSettings
from ethotrace.assays.watermaze.swims import swim_of
from ethotrace.assays.watermaze.timeline import joined, while_swimming
from ethotrace.assays.watermaze.vocabulary import LABELS
from ethotrace.model import Arena, Circle, Recording, Track

# Two pixels to the centimetre: a pool of radius 100 cm, with a platform of radius 5 cm at x = 50 cm.
POOL = Arena(
    shape="circle", centre=(300, 200), radius=200, width_cm=200, goal=Circle(centre=(400, 200), radius=10)
)


def track(*stops, lost=(0, 0)):
    """Steady swimming along the x axis through (seconds, centimetres), at 10 Hz."""
    times, x = np.array(stops, dtype=float).T
    time_s = np.arange(round(times[0] * 10), round(times[-1] * 10) + 1) / 10
    xy = np.c_[300 + 2 * np.interp(time_s, times, x), np.full(len(time_s), 200)]
    xy[(time_s > lost[0]) & (time_s < lost[1])] = np.nan
    return Track(time_s, xy)


@pytest.mark.parametrize(
    ("stops", "found", "seconds", "cm"),
    [
        pytest.param([(0, -60), (10, 40)], True, 10, 100, id="stops short of the platform"),
        pytest.param([(500, -60), (510, 40)], True, 10, 100, id="clock starts late"),
        pytest.param([(0, -60.5), (11, 49.5), (60, 49.5)], True, 10.4, 104, id="sits until the limit"),
        pytest.param([(0, -60.5), (11, 49.5), (20, 49.5), (60, 0)], True, 10.4, 104, id="sits, then leaves"),
        pytest.param([(0, -60), (14, 80), (28, -60), (60, -60)], False, 60, 280, id="swims across"),
        pytest.param([(0, -60), (59.9, 40)], False, 59.9, 100, id="time runs out nearby"),
        pytest.param([(2, -60), (59.9, 40)], False, 57.9, 100, id="seen late and time runs out"),
        pytest.param([(0, -60), (60, 0), (65, 50), (75, 50)], False, 60, 60, id="guided after the limit"),
        pytest.param([(0, -60), (5, -10)], False, 5, 50, id="track breaks off"),
    ],
)
def test_finding_the_platform(stops, found, seconds, cm):
    swim = swim_of(track(*stops), POOL, 60)
    assert swim.found_goal is found
    assert (swim.duration_s, swim.length_cm) == pytest.approx((seconds, cm))


def test_what_cannot_be_known_is_unknown():
    assert swim_of(track((0, 0), (5, 50)), POOL.model_copy(update={"goal": None}), 60).found_goal is None
    unseen = swim_of(track((0, 0), (5, 50), lost=(-1, 6)), POOL, 60)
    assert unseen.found_goal is None
    assert np.isnan([unseen.duration_s, unseen.length_cm]).all()


def bouts(swim, edges_s, classes, names):
    spans = while_swimming(joined({"a": (edges_s, classes)}, names, "roda"), {"a": swim})
    return [(span.start_s, span.end_s, span.label) for span in spans]


def test_a_long_gap_is_bridged_for_length_but_gets_no_strategy():
    swim = swim_of(track((0, -100), (10, 0), (20, -100), (30, 0), (40, -100), lost=(12, 16)), POOL, 60)
    spans = np.array([[1, 99], [101, 199], [201, 299], [301, 399]])
    found = bouts(
        swim, *interval_strategies(swim, spans, np.array([0, 0, 0, 1]), np.ones(8), RodaSettings()), LABELS
    )
    assert swim.length_cm == pytest.approx(400)
    assert [label for *_, label in found] == ["thigmotaxis", "thigmotaxis", "incursion"]
    assert np.array([span for *span, _ in found]) == pytest.approx(np.array([[0, 12], [16, 30], [30, 40]]))


@pytest.mark.parametrize(("end_cm", "expected"), [(40, [(0, 10, "direct_finding")]), (0, [])])
def test_a_short_path_is_direct_finding_only_if_it_succeeds(end_cm, expected):
    swim = swim_of(track((0, -60), (10, end_cm)), POOL, 60)
    assert (
        bouts(
            swim,
            *interval_strategies(swim, np.empty((0, 2)), np.empty(0, int), np.ones(8), RodaSettings()),
            LABELS,
        )
        == expected
    )


@pytest.mark.parametrize(
    ("arena", "remedy"),
    [
        (None, "[arenas.pool]"),
        (Arena(shape="rectangle", corners=((0, 0), (1, 1))), 'shape = "circle"'),
        (POOL.model_copy(update={"width_cm": None}), "width_cm"),
        (POOL.model_copy(update={"goal": Circle(centre=(50, 0), radius=5)}), "same units"),
    ],
)
def test_a_wrong_arena_gets_a_remedy(arena, remedy):
    assert remedy in WATERMAZE.check(Recording("a", (), {}, arena))
