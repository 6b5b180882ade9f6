"""The water maze, for one track in memory. These give the numbers that `run` gives, and write nothing."""

from pathlib import Path

import pandas as pd

from ethotrace.api.outcome import PathLike
from ethotrace.api.tracks import as_series, cleaned
from ethotrace.assays import zones
from ethotrace.assays.watermaze.default.classifying import timelines_of
from ethotrace.assays.watermaze.default.detector import StrategyDetector
from ethotrace.assays.watermaze.measures import measure
from ethotrace.assays.watermaze.settings import Arrival, Segmentation, Zones, pool_fault
from ethotrace.assays.watermaze.strategy_measures import of_strategies
from ethotrace.assays.watermaze.swims import swim_of
from ethotrace.assays.watermaze.timeline import in_detail, transition_table, under_labels, while_swimming
from ethotrace.errors import InputError
from ethotrace.model import Arena, ArenaPath, Spans, Track
from ethotrace.paths.registration import levelled
from ethotrace.study.models import read_model

__all__ = ["measures", "strategies", "strategy_measures"]


def measures(
    track: Track,
    pool: Arena,
    *,
    trial_limit_s: float | None = None,
    probe: bool = False,
    stay_s: float = 3,
    reach_cm: float = 15,
    **sizes: float,
) -> pd.Series:
    """Measure one swim, from the release until it found the goal or time ran out.

    If the goal was not found, `latency_s` is the time searched, which is a lower bound. The tracker's jitter is taken
    out. Gaps are bridged by straight lines. If long ones may hide over a tenth of the path, there is no length.

    Parameters
    ----------
    track : Track
        In the units of the pool.
    pool : Arena
        A circle with `width_cm`. Without a `goal` there is no latency, nor any measure about the goal.
    trial_limit_s : float, optional
        A trial that lasts this long is a failure, and anything later is cut off. Without one, a track that
        lasts a multiple of 15 s is taken to have run out of time.
    probe : bool
        Whether the platform was taken out.
    stay_s : float
        How long the animal must stay over the goal to have found it. In a dry maze, where touching is enough, give 0.
    reach_cm : float
        How far from the goal's edge a track may stop before the limit, and count as a success.
    **sizes
        `wall_cm`, `corridor_cm` and `goal_zone_cm`, each of which is by default a fifth of the pool's radius.

    Returns
    -------
    Series
        The columns of a study's `measures.csv` but for the strategies, with units in their names.
        `.attrs["notes"]` lists what was doubtful about the track.

    Examples
    --------
    >>> found = et.watermaze.measures(et.read_track("rat.csv"), pool, trial_limit_s=60)
    >>> found[["found_goal", "latency_s"]].tolist()
    [1.0, 21.8]
    """
    swim, notes = _swim(track, pool, trial_limit_s, probe, Arrival(stay_s=stay_s, reach_cm=reach_cm))
    drawn = zones.measure(swim, zones.drawn_zones(swim)) if len(swim.track) > 1 else {}
    return as_series({**measure(swim, Zones(**sizes)), **drawn}, notes)


def strategies(
    track: Track,
    pool: Arena,
    *,
    trial_limit_s: float | None = None,
    probe: bool = False,
    stay_s: float = 3,
    reach_cm: float = 15,
    length_cm: float | None = None,
    model: PathLike | None = None,
    detail: bool = False,
) -> Spans:
    """Say which strategy the animal used at each moment of one swim.

    The built-in model was fitted to the rats of one laboratory. Floating and gaps of over 2 s get no strategy.

    Parameters
    ----------
    track, pool, trial_limit_s, probe, stay_s, reach_cm
        As for `measures`. The pool needs a `goal`.
    length_cm : float, optional
        Of the stretches of path that are classified. By default it is 2.5 pool radii.
    model : str or Path, optional
        `models/default.npz` of a trained study, in place of the built-in model.
    detail : bool
        Whether to name the parts of `focused_search`: `focused_search_at_wall`, `focused_search_open_water` and, if
        the pool has an `old_goal`, `perseveration`.

    Returns
    -------
    Spans
        With no overlaps, in seconds on the track's own clock.

    Examples
    --------
    >>> spans = et.watermaze.strategies(et.read_track("rat.csv"), pool)
    >>> list(spans.to_frame())
    ['recording', 'start_s', 'end_s', 'label', 'model']
    """
    swim = _swim(track, pool, trial_limit_s, probe, Arrival(stay_s=stay_s, reach_cm=reach_cm))[0]
    timeline = while_swimming(_timeline(swim, length_cm, model), {"": swim})
    detailed = in_detail(timeline, {"": swim})
    return detailed if detail else under_labels(detailed, timeline.vocabulary)


def strategy_measures(
    track: Track,
    pool: Arena,
    *,
    trial_limit_s: float | None = None,
    probe: bool = False,
    stay_s: float = 3,
    reach_cm: float = 15,
    length_cm: float | None = None,
    model: PathLike | None = None,
) -> pd.Series:
    """Give one swim a class and a spatial score, and measure its time in each strategy.

    Parameters
    ----------
    track, pool, trial_limit_s, probe, stay_s, reach_cm, length_cm, model
        As for `strategies`.

    Returns
    -------
    Series
        The columns of a study's `measures.csv` that `measures` leaves out, from `trial_strategy` on.

    Examples
    --------
    >>> found = et.watermaze.strategy_measures(et.read_track("rat.csv"), pool)
    >>> list(found.index[:3])
    ['trial_strategy', 'spatial_trial', 'spatial_score']
    """
    swim = _swim(track, pool, trial_limit_s, probe, Arrival(stay_s=stay_s, reach_cm=reach_cm))[0]
    whole, swims = _timeline(swim, length_cm, model), {"": swim}
    timeline = while_swimming(whole, swims)
    found = of_strategies(swims, timeline, in_detail(timeline, swims), transition_table(whole))
    return found.iloc[0].rename(None)


def _timeline(swim: ArenaPath, length_cm: float | None, model: PathLike | None) -> Spans:
    if swim.goal is None:
        raise InputError("Strategies are defined relative to the platform. Give the pool a `goal`.")
    openers = {"default": StrategyDetector.from_bundle}
    fitted = (read_model(Path(model), "watermaze", openers) if model else StrategyDetector()).model
    return timelines_of(fitted, {"": swim}, Segmentation(length_cm=length_cm))


def _swim(
    track: Track, pool: Arena, limit_s: float | None, probe: bool, arrival: Arrival
) -> tuple[ArenaPath, list[str]]:
    if fault := pool_fault(levelled(pool).arena):
        raise InputError(f"The track cannot be measured: {fault}")
    if limit_s is not None and not limit_s > 0:
        raise InputError("`trial_limit_s` must be above zero.")
    checked, pool = cleaned(track, pool)
    return swim_of(checked.track, pool, limit_s, probe=probe, arrival=arrival), checked.doubts
