"""Rebuild the second stage of emesis detection. Needs torch, and about 40 minutes on two cores."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import examples
import numpy as np
import torch
from examples import Examples
from harness import main
from scipy.ndimage import maximum_filter1d
from sklearn.decomposition import PCA

from ethotrace.assays.emesis import network
from ethotrace.assays.emesis.movement import PLACES
from ethotrace.assays.emesis.network import EMBEDDING, HIDDEN, MIRRORED, SHAPES, STRIDE, Network, forward
from ethotrace.io.bundles import write_bundle
from ethotrace.model import Bundle

WINDOW = 112  # samples
EPISODE_WEIGHT = 0.3  # episodes are rare, so a false alarm costs more than a miss


def fresh(seed: int):
    torch.manual_seed(seed)
    gains = {name: 0.3 if name.startswith(("context", "fine", "answer")) else 1 for name in SHAPES}
    return {name: gains[name] * torch.randn(ins + 1, outs) / ins**0.5 for name, (ins, outs) in SHAPES.items()}


def log_odds(weights, speeds: np.ndarray) -> np.ndarray:
    rows = torch.from_numpy(np.pad(speeds, [(0, -len(speeds) % 4096), (0, 0)]).reshape(-1, 1, 4096, PLACES))
    with torch.no_grad():
        return torch.cat([forward(weights, row.float(), torch)[0, :, 0] for row in rows]).numpy()[
            : len(speeds) // STRIDE
        ]


class Source:
    """Windows of some examples: about episodes, about whatever the network takes for one, and anywhere."""

    def __init__(self, examples: Examples, rng):
        self.examples, self.rng = examples, rng
        self.episodes = np.flatnonzero(np.diff(examples.retching == 1, prepend=False, append=False)).reshape(
            -1, 2
        )
        self.confusing = rng.integers(len(examples.retching), size=100_000)

    def find_confusing(self, weights) -> None:
        odds = log_odds(weights, self.examples.speeds)
        clear = maximum_filter1d(self.examples.retching != 0, 4 * STRIDE)[::STRIDE][: len(odds)] == 0
        chance = clear / (1 + np.exp(-odds.clip(-30, 30).astype(float) / 1.5 - 1))
        self.confusing = STRIDE * self.rng.choice(len(odds), 100_000, p=chance / chance.sum())

    def draw(self, count: int):
        rng, speeds = self.rng, self.examples.speeds
        places = rng.integers(*self.episodes[rng.integers(len(self.episodes), size=count)].T)
        kinds = [places, rng.choice(self.confusing, count), rng.integers(len(speeds), size=count)]
        firsts = (
            np.choose(rng.choice(3, count, p=[0.4, 0.5, 0.1]), kinds)
            - WINDOW // 2
            + rng.integers(-12, 13, count)
        )
        frames = firsts.clip(0, len(speeds) - WINDOW)[:, None] + np.arange(WINDOW)
        backwards = np.where(rng.random(count) < 0.3, -1, 1)[:, None]
        frames = np.where(backwards < 0, frames[:, ::-1], frames)
        x = (
            speeds[frames]
            * (backwards * np.exp(rng.normal(0, 0.08, (count, 1)))).astype(np.float32)[..., None]
        )
        x[::2] = x[::2][..., MIRRORED]
        turned = rng.random(count) < 0.01  # the tracker may take the tail for the nose
        x[turned] = np.roll(x[turned], PLACES // 2, axis=2)
        return x, self.examples.retching[frames[:, STRIDE // 2 :: STRIDE]]


def _orthogonal(step):
    """A matrix with the same directions, all of about one size (the Muon optimiser), which learns twice as fast."""
    step = step.T / (step.norm() + 1e-9)
    for _ in range(5):
        square = step @ step.T
        step = 3.4445 * step + (2.0315 * square @ square - 4.775 * square) @ step
    return step.T


def train(weights, sources: dict[Source, int], steps: int, rate: float):
    """`sources` says how many windows of each batch are from each."""
    weights = {name: x.clone().requires_grad_() for name, x in weights.items()}
    momenta = {name: torch.zeros_like(x) for name, x in weights.items()}
    for step in range(steps):
        drawn = [source.draw(count) for source, count in sources.items()]
        x, retching = (torch.from_numpy(np.concatenate(x)) for x in zip(*drawn, strict=True))
        odds = forward(weights, x, torch)[..., 0]
        missed = torch.nn.functional.softplus(-odds)
        missed = 3 * torch.log1p(
            missed / 3
        )  # compression erases some episodes, and those must not pull too hard
        losses = EPISODE_WEIGHT * (retching == 1) * missed + (retching == 0) * torch.nn.functional.softplus(
            odds
        )
        gradients = torch.autograd.grad(losses.mean(), list(weights.values()))
        now = rate * min(1, (step + 1) / 50) * (1 - step / steps)
        with torch.no_grad():
            for (name, weight), gradient in zip(weights.items(), gradients, strict=True):
                momenta[name].lerp_(gradient, 0.05)
                weight.mul_(1 - 0.02 * now).sub_(_orthogonal(gradient.lerp(momenta[name], 0.95)), alpha=now)
    return {name: x.detach() for name, x in weights.items()}


def with_embedding(weights, source: Source) -> Network:
    """Give the spare outputs the main components of the last layer, over episodes and what resembles them."""
    bare = weights | {"answer": torch.eye(HIDDEN + 1, HIDDEN)}
    with torch.no_grad():
        units = forward(bare, torch.from_numpy(source.draw(5000)[0]), torch)[:, 11:17].mean(dim=1).numpy()
    axes = PCA(EMBEDDING, svd_solver="full").fit(units)
    # Halfway to equal variances, so that the smallest components, which are mostly noise, still count for least.
    variances = axes.explained_variance_
    project = axes.components_.T / np.sqrt(np.sqrt(variances) * np.sqrt(variances).mean())
    arrays = {name: x.numpy().copy() for name, x in weights.items()}
    arrays["answer"][:, 1:] = np.vstack([project, -axes.mean_ @ project])
    return Network.from_bundle(Bundle(arrays))


def _kept(path: Path, make):
    if not path.exists():
        torch.save(make(), path)
    return torch.load(path)


def fit(data: Path, work: Path, mice: Sequence[str]) -> Network:
    """First fit to simulated shrews, mostly sketched. Then go on with more filmed ones, and these real mice."""

    def rounds(weights, sources, steps, rate):
        for own in steps:
            for source in sources if own > 2000 else ():  # until then, the network is confused by everything
                source.find_confusing(weights)
            weights = train(weights, sources, own, rate)
        return weights

    def shrews_alone():
        rng = np.random.default_rng(0)
        return rounds(
            fresh(0), {Source(sketched(), rng): 44, Source(filmed, rng): 4}, [2000, 4000, 9000], 0.02
        )

    def with_mice():
        rng, every = np.random.default_rng(1), Examples.join([filmed, examples.filmed_everyday(work)])
        sources = {Source(sketched(), rng): 14, Source(every, rng): 20}
        for mouse in mice:
            sources[Source(examples.sketched_mouse(data, work, mouse), rng)] = 8 // len(mice)
            sources[Source(examples.filmed_mouse(data, work, mouse), rng)] = 6 // len(mice)
        return rounds(_kept(work / "shrews.pt", shrews_alone), sources, [3000], 0.004)

    torch.set_num_threads(1)
    sketched, filmed = partial(examples.sketched_shrews, work), examples.filmed_shrews(work)
    weights = _kept(work / f"shrews-{'-'.join(mice)}.pt", with_mice)
    source = Source(filmed, np.random.default_rng(2))
    source.find_confusing(weights)
    return with_embedding(weights, source)


def rebuild(data: Path, work: Path) -> None:
    built = fit(data, work, list(examples.WARPS))
    write_bundle(Path(network.__file__).with_name("network.npz"), Bundle(built.weights))


if __name__ == "__main__":
    main(__doc__, rebuild=rebuild)
