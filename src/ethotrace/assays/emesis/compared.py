"""Which measures of emesis are compared between groups. The parts of one animal's course count as one."""

import numpy as np
import pandas as pd

from ethotrace.assays.base import Compared
from ethotrace.assays.emesis.review.false_alarms import are_material
from ethotrace.assays.emesis.tally import ENDINGS, MICROSTRUCTURE, SHARED, parse_injection
from ethotrace.model import Design, Measure
from ethotrace.model.design import are_alike
from ethotrace.model.occasions import text_column

# Incidence grows with the time watched, and not in proportion. Where that differs by more than this share, it is left
# to the log-rank test of the latency, which allows for it.
WATCHED_ALIKE = 0.2
_SUMMED = [
    f"{phase}{name}" for phase in ("", "acute_", "delayed_") for name in ("observed_s", "episodes", "retches")
] + ["expected_false_alarms", *ENDINGS]
WAITING = (
    "Groups were not compared, because false alarms could be a material share of the counts. Review the "
    "detections with `ethotrace open`, and run again."
)


def compared(recordings: pd.DataFrame, design: Design) -> Compared:
    animals = (
        text_column(recordings, "animal").replace("", None).fillna(recordings.index.to_series().astype(str))
    )
    rows: list[dict[str, object]] = []
    for _, own in recordings.groupby([design.group_of(recordings), animals]):
        rows += [_joined(own)] if len(own) > 1 and _one_course(own) else own.to_dict("records")
    numbers = recordings.select_dtypes("number").columns
    table = pd.DataFrame(rows, columns=recordings.columns)
    table[numbers] = table[numbers].apply(pd.to_numeric).astype(float)
    measures = [
        Measure("episodes", "count", exposure="observed_s", family="emesis"),
        Measure("had_emesis", family="emesis"),
        Measure("latency_s", "censored", event="had_emesis", family="emesis"),
        Measure("retches", "count", exposure="observed_s", family="emesis"),
    ]
    if not are_alike(table["observed_s"], within=WATCHED_ALIKE):
        del measures[1]
    if all(name in table and table[name].any() for name in ("acute_observed_s", "delayed_observed_s")):
        measures += [
            Measure(f"{x}_episodes", "count", exposure=f"{x}_observed_s", family="phases")
            for x in ("acute", "delayed")
        ]
    measures += [Measure(f"mean_{name}", family="microstructure") for name in MICROSTRUCTURE]
    if ENDINGS[0] in table and table[ENDINGS[0]].notna().eq(table["episodes"].notna()).all():
        measures += [Measure(name, "count", exposure="observed_s", family="expulsion") for name in ENDINGS]
    expected = table.get("expected_false_alarms", 0 * table["episodes"])
    return Compared(
        table, measures, waiting=WAITING * are_material(expected.to_numpy(), table["episodes"].to_numpy())
    )


def _one_course(own: pd.DataFrame) -> bool:
    """Whether an animal's recordings follow each other after one injection."""
    from_s = np.maximum(0, [-parse_injection(cell) for cell in text_column(own, "injection_s")])
    order, seconds = np.argsort(from_s, kind="stable"), own["observed_s"].to_numpy(float, na_value=0)
    order = order[seconds[order] > 0]
    shared_s = np.maximum(0, (from_s + seconds)[order][:-1] - from_s[order][1:]).sum()
    return bool(shared_s <= SHARED * seconds.sum())


def _joined(own: pd.DataFrame) -> dict[str, object]:
    """One row for the parts of a course, with the design of the first. Counts add up, and the rest is averaged."""
    numbers = own.select_dtypes("number").astype(float)
    row = own.iloc[0].to_dict()
    for name, values in numbers.items():
        weights = _weights(name, numbers).where(values.notna(), 0).fillna(0)
        if name in _SUMMED or name.endswith(("_entries", "_bouts", "behaviours_observed_s")):
            row[name] = values.sum(min_count=numbers["episodes"].count() or 1 if name in ENDINGS else 1)
        else:
            row[name] = (values * weights).sum() / weights.sum() if weights.any() else np.nan
    had, latency_s = numbers["had_emesis"], numbers["latency_s"]
    row |= {
        "had_emesis": had.max(),
        "latency_s": latency_s[had == 1].min() if had.max() == 1 else latency_s.max(),
    }
    # The latency to a zone or a behaviour is counted from each recording's own start, so the parts have none in common.
    return row | {name: np.nan for name in numbers if name.endswith(("_reached", "_occurred", "_latency_s"))}


def _weights(name: str, numbers: pd.DataFrame) -> pd.Series:
    """How much of what a column is the mean of lies in each part."""
    if name.endswith("_mean_bout_s"):
        return numbers.get(name.replace("_mean_bout_s", "_bouts"), numbers["observed_s"])
    if name == "mean_duration_s":
        return numbers["episodes"]
    if name.startswith("mean_"):  # of the episodes whose retches could be counted
        return numbers["retches"] / numbers.get("mean_retches", np.nan)
    return numbers["observed_s"]
