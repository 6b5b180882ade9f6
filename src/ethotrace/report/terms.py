"""What a row of comparisons asks, in words."""

from enum import Enum, auto
from typing import Any

from ethotrace.model import Design

ALPHA = 0.05
_ANY_SHAPE = ", any shape"


class Topic(Enum):
    GROUPS = auto()  # over the whole phase: a main effect, a contrast, a trend or an interaction
    SIMPLE = auto()  # one factor, at one level of another
    COURSES = auto()  # whether the groups changed alike
    CHANGE = auto()  # whether the animals changed at all
    ONE_DAY = auto()


def topic_of(term: str, design: Design) -> Topic:
    for time in {"day", "trial"} - set(design.factors):
        if term in (time, f"{time} within group"):
            return Topic.CHANGE
        if term.endswith(f" by {time}"):
            return Topic.COURSES
        if term.endswith(f" within {time}"):
            return Topic.ONE_DAY
    return Topic.SIMPLE if " within " in term else Topic.GROUPS


def question(row: Any, design: Design) -> str:
    """Such as `KO vs WT`, `genotype × drug` or `KO vs WT × day (slope)`."""
    topic, contrast = topic_of(row.term, design), row.contrast.removesuffix(_ANY_SHAPE)
    shape = "any shape" if row.contrast.endswith(_ANY_SHAPE) else "slope"
    if topic is Topic.CHANGE:
        return f"change over {row.term.split()[0]}s in {contrast} ({shape})"
    if topic is Topic.COURSES:
        term, _, time = row.term.rpartition(" by ")
        return f"{_of_groups(term, contrast, design)} × {time} ({shape})"
    return _of_groups(row.term, contrast, design) if topic is Topic.GROUPS else str(row.contrast)


def _of_groups(term: str, contrast: str, design: Design) -> str:
    if " by " in term and term not in design.factors:
        return term.replace(" by ", " × ")
    if term.endswith("trend"):
        return contrast.removesuffix(", for each step up")
    return contrast if " vs " in contrast else f"{design.by if term == 'group' else term} (overall)"
