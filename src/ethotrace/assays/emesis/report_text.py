"""What the report says about an emesis analysis: its methods, and what to know before trusting it."""

from collections.abc import Mapping, Set

import pandas as pd

from ethotrace.assays.emesis.bouts import Band
from ethotrace.assays.emesis.huang import BAND, IN_A_ROW
from ethotrace.assays.emesis.settings import Detection
from ethotrace.model.names import plural
from ethotrace.scoring.raters import ARBITER


def methods(
    settings: Detection, band: Band, method: str, *, trained: bool, delayed: bool, taught: Set[bool]
) -> str:
    """`taught` has True if any video was tracked by a taught tracker, and False if any was tracked unaided."""
    if method == "huang":
        detection = (
            "Outlines were projected on the first principal component of the scored episodes. A fall from peak "
            f"to valley within {BAND} standard deviations of theirs was a retch, and {IN_A_ROW} in a row an episode."
        )
    else:
        fitted = "fitted to simulated animals" + (" and adapted to scored episodes" if trained else "")
        detection = (
            f"Runs of like deformations at {band[0]:.3g} to {band[1]:.3g} Hz were given a confidence by an additive "
            "model of their rhythm, extent and symmetry together with a convolutional network on the movement of the "
            f"outline, both {fitted}. A run of at least {settings.least_retches} retches with a confidence of "
            f"{settings.threshold:g} or more was an episode, in every group alike."
        )
    phases = f"The acute phase was the first {settings.acute_hours:g} h after the injection. " * delayed
    ways = {False: "by its relative difference from the background", True: "by the taught tracker"}
    found = " or ".join(ways[way] for way in sorted(taught))
    return (
        f"The animal's silhouette was found in each frame {found}, and a "
        "shape model of 40 landmarks was fitted to its edge by expectation-maximisation (Huang et al. 2011, J "
        f"Neurosci Methods). {detection} {untested(adapted=trained)} The tracker has been validated on real video "
        "of mice only, and not of shrews or other species that vomit. Where a person had scored or reviewed the video, "
        "their verdict was used instead: that of the majority if there were several raters, with the detector "
        "breaking ties. "
        f"{phases}Rates are per hour in which the animal was observed."
    )


def untested(*, adapted: bool) -> str:
    if adapted:
        return "The detector was adapted to scored episodes. Only `ethotrace validate` can say how often it is right."
    return "The built-in detector was fitted to simulated animals, and has not been tested on real emesis."


def headline(tables: Mapping[str, pd.DataFrame], *, adapted: bool) -> str:
    episodes, near = tables["episodes"], len(tables["candidates"])
    reviewed = episodes["reviewed"].sum()
    said = f"Found {plural(len(episodes), 'episode')}, of which a person scored or confirmed {reviewed:,}."
    if near:
        said += f" Near misses and isolated retches are not counted; candidates.csv lists {near:,}."
    return said if 0 < reviewed == len(episodes) else f"{said} {untested(adapted=adapted)}"


def notes(tables: Mapping[str, pd.DataFrame]) -> list[str]:
    episodes, said = tables["episodes"], []
    if "disputes" in tables:
        said.append(
            f"The raters disagree on {plural(len(tables['disputes']), 'episode')}, listed in disputes.csv. The "
            f"majority decided, and the detector broke ties. To settle one, label it as the rater `{ARBITER}`."
        )
    if before := (episodes["phase"] == "before").sum():
        said.append(
            f"{before:,} of the {len(episodes):,} episodes came before the injection, and are in no measure."
        )
    if unmeasured := (episodes["retches"].fillna(0) == 0).sum():
        said.append(
            f"No retches could be measured in {unmeasured:,} of the scored episodes. They count as episodes, "
            "so the totals of retches are too low."
        )
    return said
