"""A shrew-like body, seen from above: a spine that stretches and bends, with a width on each side."""

from dataclasses import dataclass

import numpy as np

from ethotrace.model import Array

STATIONS = np.linspace(0, 1, 21)  # along the spine, from the nose to the tail base
HALF_WIDTH = (
    np.interp(
        STATIONS,
        [0, 0.05, 0.15, 0.25, 0.33, 0.5, 0.7, 0.85, 0.95, 1],
        [2, 5, 9, 12.5, 13.5, 16.5, 19, 17, 11, 4],
    )
    / 100
)


@dataclass(frozen=True, eq=False)
class Motion:
    """A body in each of n frames, in resting body lengths. Behaviours add their movements to these arrays."""

    time_s: Array  # (n,)
    place: Array  # (n,) complex, the middle of the spine
    heading: Array  # (n,) radians
    stretch: Array  # (n, stations), lengthening as a share
    swell: Array  # (n, 2, stations), added to the half width on the right and on the left
    curve: Array  # (n, stations), radians for each body length
    shade: Array  # (n, stations), the coat's change in brightness as a share of its contrast

    @classmethod
    def at_rest(cls, time_s: Array) -> "Motion":
        n, m = len(time_s), len(STATIONS)
        fields = (np.zeros(shape, np.float32) for shape in ((n, m), (n, 2, m), (n, m), (n, m)))
        return cls(time_s, np.zeros(n, complex), np.zeros(n), *fields)

    def __getitem__(self, frames: slice) -> "Motion":
        """A view, through which the frames can be changed."""
        return Motion(*(field[frames] for field in vars(self).values()))

    def spine(self) -> tuple[Array, Array]:
        """The place of each station, and the unit vector that points forwards there; (n, stations) complex."""
        middle, step = len(STATIONS) // 2, STATIONS[1]
        turned = np.cumsum(self.curve, axis=1) * step
        forward = np.exp(1j * (self.heading[:, None] - turned + turned[:, [middle]]))
        links = (1 + self.stretch) * forward * step
        along = np.cumsum(links, axis=1) - links / 2
        return self.place[:, None] - along + along[:, [middle]], forward

    def sides(self) -> tuple[Array, Array]:
        """The right and the left edge, from nose to tail base; (n, stations) complex."""
        spine, forward = self.spine()
        width = np.maximum(HALF_WIDTH + self.swell, 0.01)
        return spine + 1j * forward * width[:, 0], spine - 1j * forward * width[:, 1]

    def lengthen(self, change: Array, profile: Array, anchor: float = 0.5) -> None:
        """Change the body's length, spread along it by `profile`, while the station at `anchor` stays put."""
        density = profile / profile.mean()
        self.stretch[:] += change[:, None] * density
        so_far = np.cumsum(density) / len(density)
        shift = np.interp(anchor, STATIONS, so_far) - np.interp(0.5, STATIONS, so_far)
        self.place[:] += change * shift * np.exp(1j * self.heading)

    def widen(self, change: Array, profile: Array, sides: tuple[float, float] = (1, 1)) -> None:
        """Change the body's width, by `change` where `profile` is 1."""
        self.swell[:] += change[:, None, None] * np.outer(sides, profile * HALF_WIDTH**0.5 / 0.8)

    def bend(self, radians: Array, profile: Array) -> None:
        self.curve[:] += radians[:, None] * profile / profile.mean()


def around(centre: float, width: float) -> Array:
    """A bump along the spine, of height 1."""
    return np.exp(-0.5 * ((STATIONS - centre) / width) ** 2)
