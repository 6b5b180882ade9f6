import numpy as np
import pytest
from filming import act
from scipy.special import logsumexp

from ethotrace.shape import fit as fitting
from ethotrace.shape import landmarks
from ethotrace.shape.anatomy import from_anatomy
from ethotrace.shape.fit import fit, fit_afresh, snap
from ethotrace.shape.model import align, learn


@pytest.fixture(scope="module")
def shapes():
    return landmarks.as_complex(act("groom sniff walk curved groom sleep:2 walk", 40).outlines().points[::10])


@pytest.fixture(scope="module")
def model(shapes):
    return learn(shapes)


def posed(model, angle, deviations=(1.5, -1.0)):
    b = np.zeros(len(model.variances))
    b[:2] = deviations * np.sqrt(model.variances[:2])
    return 300 * np.exp(1j * angle) * (model.mean + b @ model.modes) + (200 + 150j), b


def edge_of(points, rng, noise=0.5, outliers=0):
    edge = landmarks.evenly(np.append(points, points[0]), 160) + noise * (rng.normal(size=(160, 2)) @ [1, 1j])
    return np.r_[edge, points.mean() + rng.uniform(-90, 90, (outliers, 2)) @ [1, 1j]]


def test_alignment_undoes_place_turn_and_scale(model):
    assert align(7 * np.exp(2j) * model.mean + 3 - 5j, model.mean) == pytest.approx(model.mean)


def test_the_model_keeps_the_fewest_modes_that_hold_95_per_cent(shapes, model):
    total = learn(shapes, share=1 - 1e-9).variances.sum()
    assert model.variances[:-1].sum() < 0.95 * total <= model.variances.sum()
    assert (model.modes.conj() @ model.modes.T).real == pytest.approx(np.eye(len(model.modes)), abs=1e-9)


def test_one_planted_deformation_is_the_one_mode(model):
    widen = 1j * model.mean.imag
    widen -= model.mean * np.vdot(model.mean, widen)
    learned = learn(np.array([model.mean + size * widen for size in np.linspace(-0.05, 0.05, 9)]) * 5j + 9)
    assert len(learned.modes) == 1
    assert abs(np.vdot(learned.modes[0], widen)) == pytest.approx(np.linalg.norm(widen), rel=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_pose_and_shape_are_recovered_from_noisy_points_with_outliers(model, seed):
    rng = np.random.default_rng(seed)
    angle = rng.uniform(0, 2 * np.pi)
    truth, b = posed(model, angle)
    start = 280 * np.exp(1j * (angle + 0.25)) * model.mean + (208 + 144j)
    found = fit(model, edge_of(truth, rng, outliers=25), start, spread=0.3, iterations=300)
    pose = np.vdot(model.mean, found.points - found.points.mean()) / (300 * np.exp(1j * angle))
    assert abs(np.angle(pose)) < 0.05
    assert abs(pose) == pytest.approx(1, abs=0.03)
    assert np.abs(found.points - truth).mean() < 3  # of a body 150 long
    assert np.abs((found.coefficients - b)[:2] / np.sqrt(model.variances[:2])).max() < 0.5


@pytest.mark.parametrize("seed", range(10))
def test_every_iteration_lowers_the_objective(model, seed):
    rng = np.random.default_rng(seed)
    edge = edge_of(posed(model, 0)[0], rng, noise=2, outliers=30)
    start = 250 * np.exp(1j * rng.normal()) * model.mean + (190 + 160j)
    objectives = fit(model, edge, start, spread=0.6, iterations=40).objectives
    assert np.diff(objectives).max() < 1e-6
    assert objectives[-1] < objectives[0] - 0.3


@pytest.mark.parametrize("angle", np.linspace(0, 2 * np.pi, 7))
def test_a_fresh_fit_finds_the_nose_whichever_way_it_points(model, angle):
    truth, _ = posed(model, angle, (0.5, 0.5))
    assert abs(fit_afresh(model, edge_of(truth, np.random.default_rng(0), 0.2)).points[0] - truth[0]) < 6


def plain_fit(model, edge, start, delta, rounds):
    """The same updates with whole matrices and general least squares."""
    origin = edge.mean()
    size = np.sqrt(np.mean(np.abs(edge - origin) ** 2))
    y, x, shape = (edge - origin) / size, (start - origin) / size, model.mean
    stiffness, gamma = fitting.STIFFNESS, fitting.OUTLIERS
    for _ in range(rounds):
        log_density = np.log((1 - gamma) / (80 * np.pi * delta)) - np.abs(x[:, None] - y) ** 2 / (2 * delta)
        total = np.logaddexp(logsumexp(log_density, axis=0), np.log(gamma / fitting.AREA))
        posterior = np.exp(log_density - total)
        mass = posterior.sum(axis=1)
        target, root = posterior @ y / mass, (delta / mass + 1 / stiffness) ** -0.5
        a, t = np.linalg.lstsq(np.c_[shape, np.ones(40)] * root[:, None], target * root)[0]
        terms, wanted = a * model.modes.T * root[:, None], (target - t - a * model.mean) * root
        matrix = np.vstack([terms.real, terms.imag, np.diag(model.variances**-0.5)])
        b = np.linalg.lstsq(matrix, np.r_[wanted.real, wanted.imag, 0 * model.variances])[0]
        shape = model.mean + b @ model.modes
        x = (posterior @ y / delta + stiffness * (a * shape + t)) / (mass / delta + stiffness)
        delta = max(
            np.sum(posterior * np.abs(x[:, None] - y) ** 2) / (2 * mass.sum()), fitting.LEAST_VARIANCE
        )
    return x * size + origin


def test_the_compiled_fit_equals_its_plain_twin(model):
    edge = edge_of(posed(model, 1)[0], np.random.default_rng(1), outliers=10)
    start = 290 * np.exp(1.1j) * model.mean + (203 + 150j)
    compiled = fit(model, edge, start, spread=0.2, iterations=6).points
    assert compiled == pytest.approx(plain_fit(model, edge, start, 0.04, 6), abs=0.02)


def test_snapping_equals_the_nearest_of_many_points_and_spares_far_landmarks():
    edge = 50 * np.exp(2j * np.pi * np.arange(60) / 60)
    points = np.exp(2j * np.pi * np.arange(40) / 40.3) * np.r_[80, np.linspace(48, 52, 39)]
    snapped, agreement = snap(points, edge)
    dense = landmarks.evenly(np.append(edge, edge[0]), 60_000)
    assert snapped[1:] == pytest.approx(dense[np.abs(dense - points[1:, None]).argmin(axis=1)], abs=0.01)
    assert (snapped[0], agreement) == (80, 39 / 40)


def test_ten_points_on_a_circle_give_forty_at_equal_steps_in_either_order():
    circle = np.exp(2j * np.pi * np.arange(40) / 40)
    assert from_anatomy(circle[::4]) == pytest.approx(circle, abs=2e-3)
    assert from_anatomy(circle[::4].conj()) == pytest.approx(circle, abs=2e-3)
