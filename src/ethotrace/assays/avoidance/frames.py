"""How fast the disc turns under the animal, which is recorded in the room's frame."""

import numpy as np

from ethotrace.model import Track

FASTEST_RPM = 5.0


def turning_rpm(room: Track) -> float:
    """How fast the disc turns, from +x towards +y: the rate at which a resting animal is carried round.

    That is the commonest rate among the spans of two seconds in which it keeps its distance from the centre.
    """
    ticks_s = np.arange(room.time_s[0], room.time_s[-1], 0.5)
    place = np.interp(ticks_s, room.time_s, room.place)
    before, after = place[:-4], place[4:]
    resting = (np.abs(np.abs(after) - np.abs(before)) < 0.7) & (np.abs(before) > 10)
    rates = np.angle(after * before.conj())[resting] / (2 * np.pi) * 30
    counts, edges = np.histogram(rates, 50, (-FASTEST_RPM, FASTEST_RPM))
    rate = edges[np.convolve(counts, [1, 2, 1], "same").argmax()] + 0.1
    for reach in (0.3, 0.2, 0.2):
        near = rates[np.abs(rates - rate) < reach]
        if len(near) < 10:
            return np.nan
        rate = np.median(near)
    return float(rate)
