"""The figures of an emesis report, after those of Huang et al. 2011."""

from collections.abc import Sequence

import pandas as pd

from ethotrace.assays.emesis.bouts import Band
from ethotrace.assays.emesis.detection import Subject
from ethotrace.assays.emesis.figures import course, episodes, outlines
from ethotrace.assays.emesis.huang import Huang
from ethotrace.assays.emesis.tally import Animals
from ethotrace.assays.figures import by_group
from ethotrace.model import Design, Span
from ethotrace.model.design import are_alike
from ethotrace.plot.style import Plot


def all_figures(
    subjects: Sequence[Subject],
    counted: Sequence[Sequence[Span]],
    animals: Animals,
    totals: pd.DataFrame,
    every: pd.DataFrame,
    acute_s: float,
    band: Band,
    huang: Huang | None,
    design: Design,
) -> list[Plot]:
    """`totals` has each animal's measures, and `every` the episodes of each source; both have group and animal."""
    plots = [_counts(totals, design)]
    if totals["latency_s"].notna().any():
        plots.append(course.latency(totals, design))
    plots += [course.raster(animals, acute_s, design), course.time_course(animals, design)]
    measured = every[(every["source"] == "counted") & (every["phase"] != "before")].dropna(subset="retches")
    if len(measured):
        measured = measured.reset_index(drop=True)
        plots += [
            episodes.retches(measured, design),
            episodes.means(measured, design),
            outlines.clear_episode(subjects, counted, band, huang),
        ]
    if shape := subjects[0].video.shape:
        plots.append(outlines.shape_modes(subjects[0].recording.id, shape))
    return plots


def _counts(totals: pd.DataFrame, design: Design) -> Plot:
    if are_alike(totals["observed_s"]):
        drawn, remark = {"episodes": "Episodes", "retches": "Retches"}, ""
    else:
        drawn = {"episodes_per_hour": "Episodes per hour", "retches_per_hour": "Retches per hour"}
        remark = "The animals were observed for different times, so counts are per hour observed."
    return by_group(
        "counts", "Episodes and retches of each animal", totals.assign(step=0), design, drawn, remark
    )
