"""More varied lives than the simulator's everyday one, for fitting and testing the second stage of detection.

Movements add up, so each addition is laid over an act that the simulator has already placed.
"""

from dataclasses import replace

import numpy as np

from ethotrace.simulate import acts, shrew
from ethotrace.simulate.body import HALF_WIDTH, STATIONS, around

KINDS = ("typical", *acts.EPISODES, "single", "pair")
# Each act, how often it comes, and the range of its duration: short, and rich in what resembles retching.
DENSE = {
    "walk": (5, None),
    "groom": (7, (0.8, 4)),
    "pant": (1.5, (1, 5)),
    "scratch": (2.5, (0.6, 2)),
    "chew": (1.5, (0.7, 3)),
    "sniff": (1.5, (0.7, 3)),
    "shake": (1.5, (0.4, 1)),
    "rest": (5, (0.8, 3)),
}


def during(motion, start_s, end_s):
    return motion[slice(*np.searchsorted(motion.time_s, [start_s, end_s]))]


def wave(body, rates_hz, sizes, rng, unsteadiness=0.1):
    return acts.rhythm(body.time_s, rng.uniform(*rates_hz), unsteadiness, rng) * rng.uniform(*sizes)


def pause(body, rng):
    """All that goes with an episode but its retches, so that stillness and starts say nothing."""
    acts.fidget(body, rng.uniform(0, 0.6) ** 2 * 0.1, rng)
    for time_s in rng.uniform(body.time_s[0], body.time_s[-1], rng.poisson(1)):
        acts.lurch(body, time_s, rng)


def lap(body, rng):
    """Drinking: the head bobs steadily."""
    strokes = wave(body, (5.5, 8.5), (0.005, 0.03), rng, 0.02)
    body.lengthen(strokes.real, around(0.15, 0.1), anchor=1)
    body.bend(rng.normal(0, 2) * strokes.imag, around(0.2, 0.1))


def sway(body, rng):
    """The whole body rocks or wags, and keeps its size."""
    swing = wave(body, (2.5, 8), (0.005, 0.04), rng, rng.uniform(0.05, 0.25))
    body.place[:] += swing.real * np.exp(1j * (body.heading + rng.uniform(0, np.pi)))
    body.heading[:] += rng.normal(0, 1.5) * swing.imag
    acts.fidget(body, rng.uniform(0.003, 0.02), rng)


def sigh(body, rng):
    """Deep, slow breaths."""
    breaths = wave(body, (1, 2.6), (0.005, 0.03), rng).real
    body.widen(breaths, around(0.55, 0.25))
    body.lengthen(rng.normal(0, 0.5) * breaths, around(0.5, 0.3))


def dig(body, rng):
    """The forepaws scrape in turn, and the hind feet kick."""
    strokes = wave(body, (4, 9), (0.01, 0.04), rng, 0.2)
    body.widen(strokes.real, around(0.28, 0.08), (1, -1))
    body.widen(0.5 * strokes.imag, around(0.85, 0.08), (1, -1))
    body.lengthen(0.5 * strokes.imag, around(0.2, 0.15), anchor=0.8)
    acts.fidget(body, rng.uniform(0.01, 0.03), rng)


def shiver(body, rng):
    tremor = wave(body, (9, 14), (0.002, 0.01), rng, 0.15)
    body.widen(tremor.real, around(0.5, 0.35))
    body.lengthen(tremor.imag, around(0.5, 0.35))


def nibble_flank(body, rng):
    """The head is turned to one side, and tugs at the coat there."""
    side, tugs = rng.choice([-1, 1]), wave(body, (3.5, 7), (0.01, 0.03), rng, 0.15)
    body.bend(side * (1.2 * acts.fade(body.time_s, 0.3) + 5 * tugs.real), around(0.3, 0.12))
    body.widen(0.5 * tugs.imag, around(0.5, 0.1), (side > 0, side < 0))
    acts.fidget(body, rng.uniform(0.005, 0.02), rng)


TAUGHT_ACTS = (pause, pause, pause, pause, lap, sway, sigh)
UNTAUGHT_ACTS = (dig, shiver, nibble_flank)  # never fitted to


def one_flank(body, pulses, rng):
    body.widen(1.2 * pulses(0), around(0.6, 0.25), tuple(rng.permutation([1, 0.15])))


def travelling_wave(body, pulses, rng):
    """A constriction runs from the belly to the throat."""
    for place in np.linspace(0.8, 0.25, 5):
        body.widen(-0.6 * pulses(0.8 - place), around(place, 0.08))


def seesaw(body, pulses, rng):
    """The chest swells as the belly caves in."""
    body.widen(0.8 * pulses(0), around(0.35, 0.12) - around(0.72, 0.12))


def lunge(body, pulses, rng):
    """The whole animal is thrown forwards as its belly narrows."""
    body.place[:] += 0.6 * pulses(0.15) * np.exp(1j * body.heading)
    body.widen(-0.5 * pulses(0), around(0.65, 0.2))


def writhe(body, pulses, rng):
    """The spine takes the shape of an S as it shortens."""
    body.curve[:] += 25 * pulses(0)[:, None] * np.sin(2 * np.pi * STATIONS)
    body.lengthen(-0.5 * pulses(0), around(0.55, 0.3))


UNTAUGHT_RETCHES = (one_flank, travelling_wave, seesaw, lunge, writhe)  # never fitted to


def dense_script(rng, share):
    names, often = list(DENSE), np.array([often for often, _ in DENSE.values()])
    while True:
        if rng.random() < share:
            yield str(rng.choice(KINDS))
        else:
            name = names[rng.choice(len(names), p=often / often.sum())]
            yield f"{name}:{rng.uniform(*DENSE[name][1])}" if DENSE[name][1] else name


def crowd(motion, episode, rng):
    """Leave no stillness on either side of an episode."""
    for start_s, end_s in (
        (episode.start_s - 1.5, episode.start_s + 0.1),
        (episode.end_s - 0.1, episode.end_s + 1.5),
    ):
        if len((body := during(motion, start_s, end_s)).time_s) > 8:
            rng.choice([acts.groom, acts.sniff, acts.chew, sway])(body, rng)


def reshape(motion, rng):
    """Another build: from a ferret's to a hamster's."""
    girth = rng.uniform(0.65, 1.3) + rng.normal(0, 0.12) * np.cos(np.pi * STATIONS)
    blunt = rng.uniform(0, 0.03) * around(0.05, 0.08)
    motion.swell[:] += HALF_WIDTH * (girth - 1) + blunt


def varied(seconds, fps, cage, rng, rate_hz=5.4):
    """A life to learn from: dense in episodes and in what resembles them."""
    motion, events = shrew.live(dense_script(rng, 0.27), seconds, fps, cage, rng, rate_hz=rate_hz)
    for event in events:
        body = during(motion, event.start_s, event.end_s)
        if event.kind == "rest" and len(body.time_s) > 8:
            rng.choice(TAUGHT_ACTS)(body, rng)
        elif event.retches_s and rng.random() < 0.3:
            crowd(motion, event, rng)
    if rng.random() < 0.5:
        reshape(motion, rng)
    return motion, events


def restless(seconds, fps, cage, rng):
    """An everyday life in which no episode has stillness beside it."""
    motion, events = shrew.live(shrew.everyday(rng, acts.EPISODES, 0.3), seconds, fps, cage, rng)
    for event in events:
        if event.retches_s:
            crowd(motion, event, rng)
    return motion, events


def strange(seconds, fps, cage, rng):
    """A life of the acts and the ways of retching that were left out of all fitting, in a body of another build."""
    script = (str(rng.choice(["walk", "rest:3", "rest:3"])) for _ in iter(int, 1))
    motion, lived = shrew.live(script, seconds, fps, cage, rng)
    events = []
    for event in lived:
        body = during(motion, event.start_s, event.end_s)
        if event.kind == "walk" or event.end_s > seconds:
            continue
        if rng.random() < 0.6:
            (act := rng.choice(UNTAUGHT_ACTS))(body, rng)
            events.append(replace(event, kind=act.__name__))
            continue
        bounds_s, size = (
            event.start_s + 0.2 + acts.retch_times("typical", rng.uniform(4.5, 7), rng),
            rng.uniform(0.04, 0.1),
        )

        def pulses(lag, bounds_s=bounds_s, size=size, time_s=body.time_s):
            cycle = np.interp(time_s - lag * np.diff(bounds_s).mean(), bounds_s, np.arange(len(bounds_s)))
            return size * np.sin(np.pi * cycle) ** 2

        (way := rng.choice(UNTAUGHT_RETCHES))(body, pulses, rng)
        acts.fidget(body, rng.uniform(0, 0.6) ** 2 * size, rng)
        events.append(
            shrew.Event(way.__name__, bounds_s[0], bounds_s[-1], tuple((bounds_s[1:] + bounds_s[:-1]) / 2))
        )
    reshape(motion, rng)
    return motion, events
