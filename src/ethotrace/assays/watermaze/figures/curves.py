"""Curves over the days of training, with each animal shown."""

import pandas as pd

from ethotrace.assays.figures import by_group
from ethotrace.assays.watermaze.vocabulary import column_stem
from ethotrace.model import Design, Spans
from ethotrace.model.names import words
from ethotrace.plot.style import Plot, wrapped

CURVES = {"latency_s": "Latency (s)", "path_length_cm": "Path length (cm)", "speed_cm_s": "Speed (cm/s)"}


def learning(training: pd.DataFrame, design: Design, moves: str, *, by_trial: bool) -> Plot:
    """`moves` says when the platform was moved."""
    remark = (
        "A trial in which the platform was not found counts with the time searched. Any probe trials are left "
        f"out. {moves}"
    )
    return by_group("learning", "Learning curves", training, design, CURVES, remark, by_trial=by_trial)


def spatial(training: pd.DataFrame, design: Design, *, by_trial: bool) -> Plot:
    table = training.assign(spatial_share=training["spatial_trial"].astype(float))
    measures = {"spatial_score": "Spatial score", "spatial_share": "Spatial trials"}
    remark = (
        "The score is 0 for a swim along the wall and 1 for a direct one. Spatial trials are direct paths and focal, "
        "directed and indirect searches. Any probe trials are left out."
    )
    return by_group(
        "spatial", "Spatial search in training", table, design, measures, remark, by_trial=by_trial
    )


def strategies(training: pd.DataFrame, design: Design, timeline: Spans, *, by_trial: bool) -> Plot:
    shares = {
        f"{column_stem(name)}_share": wrapped(words(name).capitalize(), 16) for name in timeline.classes
    }
    used = {name: title for name, title in shares.items() if name in training and training[name].any()}
    remark = "Shares are of a trial's classified time. Any probe trials are left out."
    return by_group(
        "strategy-curves", "Each strategy in training", training, design, used, remark, by_trial=by_trial
    )
