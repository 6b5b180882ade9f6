"""What the second stage of emesis detection is fitted to. The accuracy benchmark uses other seeds."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cages
import numpy as np
import repertoire
import sketching
import warping

from ethotrace.assays.emesis.movement import movements
from ethotrace.assays.emesis.network import edge_speeds, usual_rates
from ethotrace.jobs import Runner

BAND = (3.5, 8.0)  # the paper's mean is 5.4 Hz, its example 7.5 Hz, and anaesthetised shrews' 4 Hz
EVERYDAY, CAGES = range(76), range(5000, 5080)
SHREWS, SLOW = range(10_000, 13_000), range(20_000, 20_100)
WARPS = {"round": range(300, 314), "box": range(320, 334)}  # by mouse
MICE = {"round": range(30_000, 30_200), "box": range(31_000, 31_200)}
UNSURE_S = 0.07  # on each side of an episode's start and end


@dataclass(frozen=True)
class Examples:
    """Recordings end to end."""

    speeds: np.ndarray  # (samples, places)
    retching: np.ndarray  # (samples,): 1 in an episode, -1 where either answer will do, and otherwise 0

    @classmethod
    def of(cls, outlines, events, band=BAND):
        speeds, times = [], []
        for movement in movements(outlines, float(np.median(np.diff(outlines.time_s)))):
            own, step = edge_speeds(movement, *usual_rates(band))
            speeds.append(own.astype(np.float16))
            times.append(movement.time_s[0] + (0.5 + step * np.arange(len(own))) / movement.fps)
        time_s = np.concatenate(times)
        retching, unsure_s = np.zeros(len(time_s), np.int8), UNSURE_S * BAND[0] / band[0]
        for event in events:
            for least, margin_s, value in ((2, unsure_s, -1), (3, -unsure_s, 1)):
                if len(event.retches_s) >= least:
                    retching[
                        slice(*time_s.searchsorted([event.start_s - margin_s, event.end_s + margin_s]))
                    ] = value
        return cls(np.concatenate(speeds), retching)

    @classmethod
    def join(cls, parts):
        return cls(np.concatenate([x.speeds for x in parts]), np.concatenate([x.retching for x in parts]))


def kept(path: Path, make) -> Examples:
    if not path.exists():
        np.savez(path, **vars(Examples.join(make())))
    return Examples(**np.load(path))


def _shrew(seed: int) -> Examples:
    if seed not in SLOW:
        return Examples.of(*sketching.shrew(seed, 150))
    slower = np.random.default_rng(seed).uniform(2, 6)
    return Examples.of(*sketching.shrew(seed, 600, 5.4 / slower), tuple(np.divide(BAND, slower)))


def _mouse(source, seed: int) -> Examples:
    return Examples.of(*sketching.mouse(source, seed, 150))


def _warp(work: Path, source, seed: int):
    return warping.record_drawn(source, work / f"drawn-{seed}.mp4", seed)


def _filmed(videos, events):
    return [
        Examples.of(x.outlines(), own) for x, own in zip(videos, events, strict=True) if x.observed.total_s
    ]


def sketched_shrews(work: Path) -> Examples:
    return kept(work / "sketched.npz", lambda: Runner().map("Sketching", _shrew, [*SHREWS, *SLOW]))


def filmed_shrews(work: Path) -> Examples:
    return kept(work / "filmed.npz", lambda: _filmed(*cages.filmed(work, CAGES, 4, repertoire.varied)))


def everyday_cages(work: Path):
    """Those to which the first stage is fitted."""
    return cages.filmed(work, EVERYDAY, 3, partial(cages.everyday, 0.2))


def filmed_everyday(work: Path) -> Examples:
    return kept(work / "everyday.npz", lambda: _filmed(*everyday_cages(work)))


def warped_mouse(data: Path, work: Path, mouse: str):
    """Tracked videos of one real mouse with drawn acts warped in, and those acts."""
    (source,) = cages.tracked(work, [data / f"video/{mouse}.mp4"])
    paths, events = zip(*Runner().map("Warping", partial(_warp, work, source), WARPS[mouse]), strict=True)
    return cages.tracked(work, paths), events


def filmed_mouse(data: Path, work: Path, mouse: str) -> Examples:
    return kept(work / f"filmed-{mouse}.npz", lambda: _filmed(*warped_mouse(data, work, mouse)))


def sketched_mouse(data: Path, work: Path, mouse: str) -> Examples:
    make = partial(_mouse, cages.tracked(work, [data / f"video/{mouse}.mp4"])[0].outlines())
    return kept(work / f"sketched-{mouse}.npz", lambda: Runner().map("Sketching", make, MICE[mouse]))
