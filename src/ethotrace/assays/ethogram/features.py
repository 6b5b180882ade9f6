"""The features of each frame: signals of the body, over several lengths of time."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Self

import numpy as np
from scipy.ndimage import grey_closing, uniform_filter1d

from ethotrace.assays.ethogram import signals
from ethotrace.assays.ethogram.bodies import Body
from ethotrace.assays.ethogram.signals import Motion, Signals
from ethotrace.model import Array

VERSION = 1  # of the features. A model names it, so the old ones must stay for as long as such models exist
FASTEST_HZ = 30.0  # a faster recording is seen as a camera of this rate would have seen it
SLOWER = 0.8  # a recording may have this share of a model's rate, as 25 frames/s has of 30
MOST_PARTS = 8  # between which all distances are taken
BRIEF_S, MIDDLE_S, LONG_S = 0.2, 0.7, 2.0
MARGIN_S = 4.0  # beyond which nothing bears on a frame
STILLEST = 0.01  # body lengths a second. Differences between lower speeds mean nothing
QUIET_SHARE = 0.02  # of the time, in which any animal is taken to be still, so that its movement is noise
LOUDEST_NOISE = -1.0  # as a logarithm of speed. An animal that is never slower than this was never still
MOST_SAMPLED = 12  # recordings of one setup, from which its noise is judged


@dataclass(frozen=True)
class Description:
    """What the features are made from. A model keeps it, and so describes every recording alike.

    A still animal seems to move, by as much as its tracker is noisy. So movement is scaled from that `noise`, which
    is judged for a whole setup. If it were judged for each recording, a restless animal would seem calmer than it is.
    """

    rate_hz: float
    parts: Sequence[str] = ()
    sites: Sequence[str] = ()
    zones: Sequence[str] = ()
    filmed: bool = False
    noise: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # by setup, and then by signal

    @classmethod
    def common_to(cls, bodies: Collection[Body], labelled: Collection[Body]) -> Self:
        """The parts that all of the bodies have, at the rate of the slowest; and the fixed points and zones that
        half of the labelled ones have."""

        def usual(names: Iterable[Iterable[str]]) -> list[str]:
            counts = Counter(chain.from_iterable(names))
            return sorted(name for name, count in counts.items() if 2 * count >= len(labelled))

        first = next(iter(bodies))
        parts = [x for x in first.parts if all(x in body.parts for body in bodies)]
        parts.sort(key=lambda name: -first.stations[first.parts.index(name)])
        chosen = np.unique(np.linspace(0, len(parts) - 1, min(len(parts), MOST_PARTS)).round().astype(int))
        return cls(
            round(min(FASTEST_HZ, *(body.rate_hz for body in bodies)), 3),
            [parts[number] for number in chosen],
            usual(body.sites for body in labelled),
            usual(body.zone_names for body in labelled),
            all(body.filmed for body in bodies),
        ).extended_to(bodies)

    def extended_to(self, bodies: Collection[Body]) -> Self:
        """With the noise of any setup that it has not met."""
        unmet = defaultdict(list)
        for body in bodies:
            if body.setup not in self.noise:
                unmet[body.setup].append(body)
        return replace(
            self, noise={**self.noise, **{name: self._noise_of(own) for name, own in unmet.items()}}
        )

    def absences(self, bodies: Mapping[str, Body]) -> dict[str, list[str]]:
        """Each fixed point or zone that some of the recordings lack, with their names."""
        found = {
            f"the fixed point `{x}`": [n for n, body in bodies.items() if x not in body.sites]
            for x in self.sites
        }
        found |= {
            f"the zone `{x}`": [n for n, body in bodies.items() if x not in body.zone_names]
            for x in self.zones
        }
        return {what: names for what, names in found.items() if names}

    def lacks(self, bodies: Mapping[str, Body]) -> Iterator[tuple[str, str]]:
        """Each recording that cannot be described like this, with what it would need."""
        for name, body in bodies.items():
            yield from ((name, f"the point `{x}`") for x in self.parts if x not in body.parts)
            yield from [(name, "video")] * (self.filmed and not body.filmed)
            yield from [(name, f"{self.rate_hz:.3g} frames a second")] * (
                body.rate_hz < SLOWER * self.rate_hz
            )
        yield from (
            (names[0], what) for what, names in self.absences(bodies).items() if len(names) == len(bodies)
        )

    def kinds(self, body: Body) -> list[list[str]]:
        """The names of the features of movement, of posture and of place, which come in that order."""
        motion = self._motion(body, body.seen.start_s[0], body.seen.start_s[0] + 1)[2]
        return [
            [name for name, _ in kind(motion)]
            for kind in (self._of_movement, self._of_posture, self._of_place)
        ]

    def of(self, body: Body, start_s: float, end_s: float) -> tuple[Array, list[str], Array]:
        """The times of the frames in a span, the names of the features, and their values (n, features)."""
        time_s, inner, motion = self._motion(body, start_s, end_s)
        features = chain(self._of_movement(motion), self._of_posture(motion), self._of_place(motion))
        named = {name: values[inner].astype(np.float32) for name, values in features}
        return time_s[inner], list(named), np.column_stack(list(named.values()))

    def _motion(self, body: Body, start_s: float, end_s: float) -> tuple[Array, slice, Motion]:
        """With a margin on each side of the span, whose own frames are in the slice."""
        origin_s, margin = body.seen.start_s[0], round(MARGIN_S * self.rate_hz)
        first, last = np.ceil((np.array([start_s, end_s]) - origin_s) * self.rate_hz - 1e-3).astype(int)
        time_s = origin_s + np.arange(first - margin, last + margin) / self.rate_hz
        poses = body.poses(time_s[0], time_s[-1])
        return time_s, slice(margin, -margin), Motion.at(time_s, self.rate_hz, body, poses)

    def _noise_of(self, bodies: Sequence[Body]) -> dict[str, float]:
        levels = defaultdict[str, list[float]](list)
        for body in bodies[:: len(bodies) // (MOST_SAMPLED + 1) + 1]:
            time_s, _, motion = self._motion(body, *max(body.pieces(body.seen), key=np.ptp))
            sound = body.seen.contains(time_s) & (self._mean(motion.lost.min(axis=0), MIDDLE_S) < 0.5)
            for name, speed in chain(signals.speeds(motion), signals.rhythms(motion)):
                levels[name] += self._mean(np.log(speed + STILLEST), BRIEF_S)[sound].tolist()
        return {
            name: min(LOUDEST_NOISE, float(np.quantile(own or [0], QUIET_SHARE)))
            for name, own in levels.items()
        }

    def _of_movement(self, motion: Motion) -> Signals:
        noise = self.noise[motion.body.setup]

        def scaled(name: str, speed: Array) -> Array:
            """0 at the noise, and 1 at a body length a second."""
            return 1 - np.log(speed + STILLEST) / noise[name]

        for name, speed in signals.speeds(motion):
            values = scaled(name, speed)
            yield from self._means(name, values, BRIEF_S, MIDDLE_S, LONG_S)
            yield from self._sides(name, values)
            for seconds in (MIDDLE_S / 2, MIDDLE_S, 1.5 * MIDDLE_S):
                # The lowest speed that is not exceeded in some stretch of this length around the frame.
                lull = grey_closing(self._mean(values, BRIEF_S / 2), self._frames(seconds))
                yield f"{name}_lull_{seconds:g}s", lull
        levels = {name: scaled(name, speed) for name, speed in signals.rhythms(motion)}
        overall = np.mean(list(levels.values()), axis=0)
        for name, level in levels.items():
            yield name, level
            yield from self._means(f"{name}_share", level - overall, BRIEF_S, LONG_S)
        for name, values in signals.flickers(motion) if self.filmed else ():
            yield from self._means(name, values, BRIEF_S, LONG_S)

    def _of_posture(self, motion: Motion) -> Signals:
        for name, values in signals.postures(motion):
            yield from self._means(name, values, BRIEF_S, LONG_S)
            variance = self._mean(values**2, MIDDLE_S) - self._mean(values, MIDDLE_S) ** 2
            yield f"{name}_sd", np.sqrt(np.maximum(variance, 0))
        for name, values in signals.distances(motion, self.parts):
            yield from self._means(name, values, BRIEF_S)

    def _of_place(self, motion: Motion) -> Signals:
        for name, values in signals.places(motion, self.sites, self.zones):
            yield name, values
            yield from self._means(name, values, MIDDLE_S)
            yield from self._sides(name, values)

    def _frames(self, seconds: float) -> int:
        return round(seconds * self.rate_hz) | 1

    def _mean(self, values: Array, seconds: float) -> Array:
        return uniform_filter1d(values, self._frames(seconds), mode="nearest")

    def _means(self, name: str, values: Array, *lengths_s: float) -> Signals:
        return ((f"{name}_{seconds:g}s", self._mean(values, seconds)) for seconds in lengths_s)

    def _sides(self, name: str, values: Array) -> Signals:
        """The means just before each frame, and just after."""
        mean, half = self._mean(values, MIDDLE_S), self._frames(MIDDLE_S) // 2
        yield f"{name}_before", np.roll(mean, half)
        yield f"{name}_after", np.roll(mean, -half)
