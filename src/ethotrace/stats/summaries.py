"""From an animal's trials to one value, allowing for the trials that it missed.

Each function takes a value for every row of the design, NaN where it is missing.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import helmert

from ethotrace.model import Array
from ethotrace.stats.estimate import Sample
from ethotrace.stats.units import Units


def occasion_effects(rows: Units, values: Array) -> Array:
    """The effect of each row's day and trial, from a least-squares fit of animal and occasion.

    The effects are learned within animals, so they hold no difference between groups. They add up to zero.
    """
    counts, sums = _grid(rows, np.isfinite(values)), _grid(rows, values)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    eigenvalues, vectors = np.linalg.eigh(np.diag(counts.sum(axis=0)) - counts.T @ shares)
    known = eigenvalues > 1e-8  # the rest compare occasions that no animal links, and are left at zero
    excess = sums.sum(axis=0) - sums.sum(axis=1) @ shares
    return np.asarray(vectors[:, known] @ (excess @ vectors[:, known] / eigenvalues[known]))[rows.occasion]


def means(rows: Units, values: Array) -> Sample:
    return _sample(rows, _mean(rows, values - occasion_effects(rows, values)))


def slopes(rows: Units, values: Array, day: Array) -> Sample:
    """The least-squares change per day of each animal that has two days or more.

    An animal that missed a day is set against the common curve on the days that it had, since that is seldom straight.
    """
    effects, day = occasion_effects(rows, values), np.where(np.isnan(values), np.nan, day)
    _, each = np.unique(np.where(np.isnan(day), -1, rows.occasion), return_index=True)
    each = each[np.isfinite(day[each])]
    common = np.polyfit(day[each], effects[each], 1)[0] if len(set(day[each])) > 1 else 0
    day = day - _mean(rows, day)[rows.unit]
    spread = _mean(rows, day**2)
    own = _mean(rows, day * (values - effects)) / np.where(spread > 1e-12, spread, np.nan)
    return _sample(rows, own + common)


def profiles(rows: Units, values: Array, place: Array) -> Sample:
    """The differences between the days of each animal that has two or more, in independent contrasts.

    `place` numbers each row's day. A day that over half of the animals lack is left out.
    """
    known, effects = np.isfinite(values) & (place >= 0), occasion_effects(rows, values)
    shape, cells = (rows.unit.max() + 1, place.max() + 1), (rows.unit[known], place[known])
    days = _divide(_sums(shape, cells, (values - effects)[known]), _sums(shape, cells, 1), np.nan)
    each = np.flatnonzero(known)[np.unique(rows.occasion[known], return_index=True)[1]]
    days += _divide(_sums(shape[1], place[each], effects[each]), _sums(shape[1], place[each], 1), 0)
    had = np.isfinite(days)
    days = days[:, had.sum(axis=0) >= had.any(axis=1).sum() / 2]
    usable, found = np.isfinite(days).sum(axis=1) > 1, np.full(days.shape, np.nan)
    for group in np.unique(rows.units.group[usable]):
        members = usable & (rows.units.group == group)
        found[members] = _completed(days[members])
    contrasts = helmert(max(1, days.shape[1]))[:, : days.shape[1]]
    return replace(rows.units, value=found @ contrasts.T).where(usable & np.isfinite(found).all(axis=1))


def _completed(days: Array) -> Array:
    """A whole curve for each of a group's animals, whose spread shows the error of the group's own curve.

    These are the jackknife's pseudo-values of the least-squares curve. If no day is missing they are the animals' own
    curves. If the group's curve hangs on one animal, the missing days stay missing.
    """
    had, count = np.isfinite(days), len(days)
    if had.all():
        return days
    centring = had[:, :, None] * (np.eye(days.shape[1]) - had[:, None] / had.sum(axis=1)[:, None, None])
    centred = centring @ np.nan_to_num(days)[:, :, None]
    weights, sums = centring.sum(axis=0) + 1, centred.sum(axis=0)  # the 1 sets the curve's level to zero
    if np.linalg.eigvalsh(weights - centring).min() < 1e-9:
        return days
    without_each = np.linalg.solve(weights - centring, sums - centred)
    return np.asarray(count * np.linalg.solve(weights, sums) - (count - 1) * without_each)[:, :, 0]


def totals(rows: Units, counts: Array, exposure: Array) -> Sample:
    """Total counts. Exposure is weighted by each occasion's rate, from a Poisson fit of animal and occasion."""
    events, time = _grid(rows, counts), _grid(rows, np.where(np.isnan(counts), np.nan, exposure))
    by_animal, by_occasion = events.sum(axis=1), events.sum(axis=0)
    weights = np.ones(len(by_occasion))
    for _ in range(200):
        expected = _divide(by_animal, time @ weights, 0) @ time
        weights, before = _divide(by_occasion, expected, 1), weights
        if np.allclose(weights, before, rtol=1e-10, atol=0):
            break
    extent = time @ weights
    return _sample(rows, np.where(extent > 0, by_animal, np.nan), extent)


def latencies(rows: Units, times: Array, seen: Array) -> Sample:
    """The time and outcome of animals that have one trial each."""
    return _sample(rows, _mean(rows, times), _mean(rows, np.where(np.isnan(times), np.nan, seen)))


def restricted(rows: Units, times: Array, seen: Array) -> tuple[Array, str]:
    """Times up to the usual limit of a trial, and a note of what was done.

    A trial that was cut short gets the mean of its group's longer trials, which makes a group's mean the
    area under its Kaplan-Meier curve.
    """
    censored = np.isfinite(times) & (seen == 0)
    if not censored.any():
        return times, ""
    limit = np.quantile(times[censored], 0.5, method="higher")
    note = f"Trials without the event ({censored.sum()} of {np.isfinite(times).sum()}) count up to {limit:g}."
    group, values = rows.units.group[rows.unit], np.minimum(times, limit)
    early = censored & (times < limit)
    for time in np.unique(times[early])[::-1]:
        for code in np.unique(group[early & (times == time)]):
            longer = (group == code) & (times > time)
            values[early & (times == time) & (group == code)] = (
                values[longer].mean() if longer.any() else limit
            )
    if short := np.sum(early & (times < 0.95 * limit)):
        note += f" Those cut short ({short}) are completed from their group's longer trials."
    return values, note


def _grid(rows: Units, values: Array) -> Array:
    """Sums by unit and occasion."""
    shape = rows.unit.max() + 1, rows.occasion.max() + 1
    return _sums(shape, (rows.unit, rows.occasion), np.nan_to_num(values.astype(float)))


def _sums(shape: int | tuple[int, int], cells: Array | tuple[Array, Array], values: Array | float) -> Array:
    sums = np.zeros(shape)
    np.add.at(sums, cells, values)
    return sums


def _mean(rows: Units, values: Array) -> Array:
    sums, counts = (np.bincount(rows.unit, x) for x in (np.nan_to_num(values), np.isfinite(values)))
    return _divide(sums, counts, np.nan)


def _divide(top: Array, bottom: Array, otherwise: float) -> Array:
    return np.divide(top, bottom, out=np.full(top.shape, float(otherwise)), where=bottom > 0)


def _sample(rows: Units, value: Array, extent: Array | None = None) -> Sample:
    extent = np.ones(len(value)) if extent is None else extent
    return replace(rows.units, value=value, extent=extent).where(np.isfinite(value))
