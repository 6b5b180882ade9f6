"""All the bouts of a recording, with their features. They are cached, so a new threshold or model is quick."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ethotrace.assays.emesis.bouts import (
    LEAST_RHYTHMIC,
    REACH,
    Band,
    Bout,
    Filtered,
    bout_between,
    find_bouts,
)
from ethotrace.assays.emesis.episode import amplitude, detected
from ethotrace.assays.emesis.features import FEATURES, describe
from ethotrace.assays.emesis.movement import movements
from ethotrace.assays.emesis.network import EMBEDDING, Network, usual_rates
from ethotrace.errors import InputError
from ethotrace.jobs import Runner
from ethotrace.model import Array, Bundle, Outlines, Span
from ethotrace.vision.footage import Footage
from ethotrace.vision.tracked import Excerpt, TrackedVideo

VERSION = 3
FRAMES_A_RETCH = 2.45  # the fewest with which retches can be counted
CHUNKS_A_TASK = 5
SURE_ODDS = 3.0
LEAST_LENGTH_PX = 25  # in shrunken clips, 86% of episodes are found at 26 px and only 71% at 20 px


@dataclass(frozen=True, eq=False)
class Candidates:
    start_s: Array  # (n,)
    end_s: Array
    count: Array
    amplitude: Array
    merit: Array
    features: Array  # (n, features)
    network_odds: Array  # (n,) the second stage's mean log odds from the first retch to the last
    embedding: Array  # (n, EMBEDDING)
    retches_s: Array  # of all the bouts, one after another

    def __len__(self) -> int:
        return len(self.count)

    @classmethod
    def join(cls, pieces: Sequence[Mapping[str, Array]]) -> "Candidates":
        return cls(**{name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]})

    @cached_property
    def _ends(self) -> Array:
        return np.cumsum(self.count)

    def episode(self, index: int, confidence: float) -> Span:
        retches_s = self.retches_s[self._ends[index] - self.count[index] : self._ends[index]]
        times_s = self.start_s[index], self.end_s[index]
        return detected(*times_s, retches_s, self.amplitude[index], confidence, "default")


def can_count(frame_s: float, band: Band) -> bool:
    """Whether the frames come often enough to count retches at these rates."""
    return 1 / frame_s >= FRAMES_A_RETCH * band[1]


def frame_rate_fault(footage: Footage, band: Band) -> str | None:
    """Why retches cannot be found at this frame rate, if they cannot."""
    name, fps = footage.parts[0].video.path.name, 1 / footage.frame_s
    if can_count(footage.frame_s, band):
        return None
    return (
        f"{name} has a frame rate of {fps:.3g} a second, too low for retches of up to {band[1]:g} Hz, which "
        f"would fall between frames. Record at {np.ceil(FRAMES_A_RETCH * band[1]):g} frames/s or more or, "
        "for a slower species, lower the range of retch rates."
    )


def size_fault(video: TrackedVideo) -> str | None:
    """Why retches cannot be judged in an animal of this size, if they cannot."""
    name, length = video.footage.parts[0].video.path.name, video.body_length()
    if length < LEAST_LENGTH_PX:
        return (
            f"{name}: the animal is only {int(length)} px long, too small to judge retches, so no count is given. "
            f"Under {LEAST_LENGTH_PX} px a retch moves the outline by about a pixel, and many would be missed. Bring "
            "the camera closer, or record at a higher resolution: 60 px or more is best."
        )
    return None


def find_candidates(
    videos: Sequence[TrackedVideo], band: Band, network: Network, runner: Runner
) -> list[Candidates]:
    """The bouts of each video. Each piece is read with a margin, so a bout across a join is seen whole."""
    tasks = []
    for video in videos:
        if fault := frame_rate_fault(video.footage, band):
            raise InputError(fault)
        tasks.append(
            [(piece, band, network) for piece in video.excerpts(CHUNKS_A_TASK, (REACH + 8) / band[0])]
        )
    missing = [task for own in tasks for task in own if task[0].video.cache.load(_key(task), ()) is None]
    runner.map("Finding retches", _find_in_piece, missing)
    return [Candidates.join([_find_in_piece(task).arrays for task in own]) for own in tasks]


def _key(task: tuple[Excerpt, Band, Network]) -> str:
    piece, band, network = task
    return piece.video.cache.key("bouts", VERSION, piece.key, band, network.digest)


def _find_in_piece(task: tuple[Excerpt, Band, Network]) -> Bundle:
    piece, band, network = task

    def find() -> Bundle:
        # Bouts just outside are kept too: should two pieces time one differently, it is doubled and not lost.
        own = piece.start_s - 2 / band[0], piece.end_s + 2 / band[0]
        return Bundle(bouts_in(piece.outlines(), piece.video.footage.frame_s, band, network, own))

    return piece.video.cache.get(_key(task), find)


def bouts_in(
    outlines: Outlines,
    frame_s: float,
    band: Band,
    network: Network,
    within_s: tuple[float, float] = (-np.inf, np.inf),
) -> dict[str, Array]:
    """The fields of `Candidates` for the bouts at a rate in the band whose middle is `within_s`."""
    rows, features, embeddings, retches = [], [], [], [np.empty(0)]
    for movement in movements(outlines, frame_s):
        signals = Filtered.of(movement, band)
        for bout, (odds, embedding) in _bouts(signals, network):
            times_s, period_s = movement.time_s[0] + bout.peaks / movement.fps, bout.period / movement.fps
            if within_s[0] <= times_s.mean() < within_s[1]:
                size = amplitude(movement.time_s, movement.extents, times_s, period_s)
                span = max(0, times_s[0] - period_s / 2), times_s[-1] + period_s / 2
                rows.append((*span, len(times_s), size, bout.merit, odds))
                features.append(describe(signals, bout))
                embeddings.append(embedding)
                retches.append(times_s)
    start_s, end_s, count, size, merit, network_odds = np.reshape(rows, (-1, 6)).T
    table = np.reshape(features, (-1, len(FEATURES))).astype(np.float32)
    embedded = np.reshape(embeddings, (-1, EMBEDDING)).astype(np.float32)
    return vars(
        Candidates(
            start_s,
            end_s,
            count.astype(int),
            size,
            merit,
            table,
            network_odds,
            embedded,
            np.concatenate(retches),
        )
    )


def _bouts(signals: Filtered, network: Network) -> list[tuple[Bout, tuple[float, Array]]]:
    """Those at a rate in the band, with what the network says about each.

    Where it is sure of an episode, the ends that it gives decide which retches belong.
    """
    movement, rates_hz = signals.movement, usual_rates(signals.band)
    responses = [network.respond(movement, rate_hz) for rate_hz in rates_hz]

    def judged(bouts: Iterable[Bout | None]) -> list[tuple[Bout, tuple[float, Array]]]:
        return [
            (
                x,
                responses[np.abs(np.log(rates_hz * x.period / movement.fps)).argmin()].about(
                    *x.peaks[[0, -1]]
                ),
            )
            for x in bouts
            if x and signals.periods[0] <= x.period <= signals.periods[1]
        ]

    confined = judged(bout_between(signals, *ends) for response in responses for ends in response.stretches())
    sure = [x for x, (odds, _) in confined if len(x.peaks) >= LEAST_RHYTHMIC and odds > SURE_ODDS]
    return [*judged(find_bouts(signals, sure)), *confined]
