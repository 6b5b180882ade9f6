"""All that is asked of one measure in one phase: about the groups, and about their course over days."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ethotrace.model import Array, Design
from ethotrace.stats import summaries
from ethotrace.stats.estimate import FEWEST, Sample
from ethotrace.stats.hypotheses import Hypothesis, hypotheses_of
from ethotrace.stats.reduction import Kind, Observed
from ethotrace.stats.units import Course

REPEATED = (
    "Repeated trials were reduced to one value for each animal, adjusted for the days and trials that it missed by "
    "a fit of animal and occasion."
)
_FAMILIES = {"contrast": "contrasts", "simple": "simple contrasts", "trend": "trend"}


@dataclass(frozen=True)
class Question:
    """One row of the table of comparisons."""

    hypothesis: Hypothesis
    kind: Kind
    sample: Sample  # for a test of its kind
    means: Sample  # for a test of means
    effect: str  # what a difference of means is called
    family: tuple[str, ...] = ()  # what sets its family apart from that of the measure's main effect
    note: str = ""  # on the means
    methods: tuple[str, ...] = ()


def questions_of(observed: Observed, design: Design) -> Iterator[Question]:
    """The first is about the first factor's main effect."""
    sizes = np.bincount(observed.means.group, minlength=len(design.levels))
    hypotheses = hypotheses_of(tuple(design.factors.items()), tuple(sizes >= FEWEST))
    yield from (_about_groups(observed, hypothesis) for hypothesis in hypotheses)
    if (course := observed.rows.course) and observed.repeated:
        yield from _about_change(observed, course, hypotheses, sizes, design)
        yield from _on_each_day(observed, course, hypotheses)


def _about_groups(observed: Observed, hypothesis: Hypothesis) -> Question:
    scores, family = observed.scores, _FAMILIES.get(hypothesis.role)
    effect = scores.effect.replace(
        "difference", "difference of differences" if hypothesis.role == "interaction" else "difference"
    )
    methods = (REPEATED,) if observed.repeated else ()
    samples = observed.sample, observed.means
    return Question(
        hypothesis, observed.kind, *samples, effect, (family,) if family else (), scores.note, methods
    )


def _about_change(
    observed: Observed, course: Course, hypotheses: list[Hypothesis], sizes: Array, design: Design
) -> Iterator[Question]:
    """Whether the animals changed, and whether the groups changed alike: along a line, and then in any way."""
    day, rows, values = course.name, observed.rows, observed.scores.values
    present = sizes >= min(FEWEST, sizes.max())
    overall = Hypothesis("main", day, "all groups", (present / present.sum())[None])
    crossed = [replace(x, term=f"{x.term} by {day}") for x in hypotheses if x.role != "simple"]
    each = [
        Hypothesis("simple", f"{day} within group", name, np.eye(len(sizes))[[place]])
        for place, name in enumerate(design.levels)
    ]
    views = []
    if course.numbers is not None:
        slopes = summaries.slopes(rows, values, np.append(course.numbers, np.nan)[course.place])
        views.append((slopes, "", f"Change over {day}s was tested on each animal's linear change per {day}."))
    if course.numbers is None or len(course.levels) > 2:
        methods = (
            f"Change of any shape was tested on each animal's {day}-by-{day} means, or if some were missing "
        )
        methods += "on jackknife pseudo-values of its group's least-squares curve."
        views.append((summaries.profiles(rows, values, course.place), "any shape", methods))
    for hypothesis in (overall, *crossed, *each):
        between = hypothesis in crossed
        asked = _about_groups(observed, hypothesis)
        effect = asked.effect if between else asked.effect.replace("difference", "change")
        family, kind = (f"group by {day}", asked.family) if between else (hypothesis.term, ())
        for sample, shape, methods in views:
            if not shape:
                yield Question(
                    hypothesis,
                    "mean",
                    sample,
                    sample,
                    f"{effect}, per {day}",
                    (family, *kind),
                    "",
                    (methods,),
                )
            elif hypothesis.role in ("main", "interaction") or len(views) == 1:
                named = replace(hypothesis, label=f"{hypothesis.label}, {shape}")
                yield Question(named, "mean", sample, sample, "", (family, shape, *kind), "", (methods,))


def _on_each_day(observed: Observed, course: Course, hypotheses: list[Hypothesis]) -> Iterator[Question]:
    """Each contrast of one factor, on each day alone."""
    contrasts = [x for x in hypotheses if x.role in ("main", "contrast") and len(x.weights) == 1]
    for place, level in enumerate(course.levels):
        values, scores = (
            np.where(course.place == place, x, np.nan) for x in (observed.values, observed.scores.values)
        )
        if np.isfinite(values).any():
            that_day = replace(
                observed, values=values, scores=replace(observed.scores, values=scores, note="")
            )
            for x in contrasts:
                named = replace(
                    x, term=f"{x.term} within {course.name}", label=f"{x.label}, {course.name} {level}"
                )
                yield replace(_about_groups(that_day, named), family=(f"each {course.name}",))
