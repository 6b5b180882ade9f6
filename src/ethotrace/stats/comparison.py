"""Comparing groups on many measures, with the animal as the unit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ethotrace.errors import InputError
from ethotrace.model import Array, Design, Measure
from ethotrace.model.names import listed, plural
from ethotrace.model.occasions import text_column
from ethotrace.stats.descriptive import describe
from ethotrace.stats.estimate import FEWEST, Estimate, Sample, Untestable
from ethotrace.stats.hypotheses import Hypothesis
from ethotrace.stats.procedures import LOG_RANK, QUASI_POISSON, RATES_INTERACT, Procedure, procedure_for
from ethotrace.stats.questions import Question, questions_of
from ethotrace.stats.reduction import Observed
from ethotrace.stats.units import units_of

COLUMNS = (
    "measure phase term contrast test statistic_type statistic df_effect df effect_type effect ci_low ci_high p "
    "p_adjusted animals family note"
).split()
PRIMARY = "primary"

_NUMBERS = ("statistic", "df_effect", "df", "effect", "ci_low", "ci_high", "p", "p_adjusted")
_NO_VARIATION = _SAME, _ZERO = "Every animal has the same value.", "Every count is zero."


@dataclass(frozen=True)
class Comparison:
    table: pd.DataFrame
    summary: pd.DataFrame
    notes: list[str]
    methods: str  # a paragraph for a paper; empty if nothing could be tested

    @property
    def doubts(self) -> list[str]:
        """The notes, but for those on measures that did not vary, which is no fault of a study."""
        return [note for note in self.notes if not note.endswith(_NO_VARIATION)]


def compare(table: pd.DataFrame, design: Design, measures: Sequence[Measure]) -> Comparison:
    """Test each measure in each phase. Its first row there is the main effect of the first factor.

    `table` has a row for each recording. The same table always gives the same answer.
    """
    table = table.reset_index(drop=True)
    located, notes = _usable(table, design)
    measures = _with_primary_first(measures, design)
    summary = describe(located, design, measures)
    if located["group"].nunique() < 2:
        reason = f"Nothing is compared: that needs named animals under two values of {design.by} or more."
        blank = [{"measure": x.name, "term": "group", "family": x.family, "note": reason} for x in measures]
        return Comparison(_table(blank), summary, [*notes, reason], "")
    rows, sentences, parts = [], [], dict(design.parts(located))
    untested: dict[str, list[str]] = {}
    for phase, own in parts.items():
        units, named = units_of(own, table.loc[own.index], design), phase if len(parts) > 1 else ""
        for measure in (x for x in measures if x.applies(in_a_probe=own["probe"].all())):
            observed = Observed.of(units, measure)
            if len(parts) > 1 and np.isnan(observed.values).all():
                continue
            for number, question in enumerate(questions_of(observed, design)):
                row, procedure = answer(question, design)
                family = ": ".join(filter(None, [named, measure.family, ", ".join(question.family)]))
                rows.append({"measure": measure.name, "phase": phase, "family": family, **row})
                if np.isfinite(row["p"]):
                    sentences += [
                        *question.methods,
                        procedure.methods,
                        "" if procedure.ratio else observed.scores.methods,
                    ]
                elif number == 0 or question.hypothesis.term == "group":
                    untested.setdefault(row["note"], []).append(
                        measure.name + (f" in {named}" if named else "")
                    )
    notes += [
        f"Not tested: {listed(list(dict.fromkeys(names)), 4)}. {why}" for why, names in untested.items()
    ]
    result = _table(rows)
    return Comparison(result, summary, notes, _methods(located, design, sentences) if sentences else "")


def holm(p: Array) -> Array:
    """As in statsmodels, whose version runs the garbage collector at every call."""
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def _usable(table: pd.DataFrame, design: Design) -> tuple[pd.DataFrame, list[str]]:
    """The located rows whose place in the design is known, and what a reader should know about that design."""
    needed, notes = ["animal", *design.factors, *filter(None, [design.cluster])], []
    known = np.all([text_column(table, name) != "" for name in needed], axis=0)
    if not known.all():
        notes.append(f"Rows with no {' or no '.join(needed)} are left out: {(~known).sum()} of {len(table)}.")
    located = design.locate(table[known])
    groups = located.groupby("animal")["group"].nunique()
    if len(shared := groups.index[groups > 1]) and not design.paired:
        notes.append(
            f"Animal names under more than one {design.by} ({len(shared)}, such as {min(shared)!r}) are taken for "
            "different animals. If they are the same animals, declare the design `paired`."
        )
    elif design.paired and not len(shared) and located["group"].nunique() > 1:
        raise InputError(
            f"The design is declared `paired`, but no animal is under more than one {design.by}."
        )
    notes += [
        f"Animals with no {name} form a stratum of their own."
        for name in design.strata
        if (text_column(table[known], name) == "").any()
    ]
    return located, notes


def _with_primary_first(measures: Sequence[Measure], design: Design) -> list[Measure]:
    names = dict.fromkeys(measure.name for measure in measures)
    if unknown := [name for name in design.primary if name not in names]:
        raise InputError(f"The primary measure {unknown[0]!r} is none of those compared: {', '.join(names)}.")
    primary = [
        replace(x, family=PRIMARY)
        for name in dict.fromkeys(design.primary)
        for x in measures
        if x.name == name
    ]
    return [*primary, *(x for x in measures if x.name not in design.primary)]


def answer(question: Question, design: Design) -> tuple[dict[str, Any], Procedure]:
    """A row of the table. If it has no numbers, its note says why."""
    hypothesis = question.hypothesis
    sample = question.means.where(np.isin(question.means.group, hypothesis.cells))
    procedure, note = procedure_for(question.kind, hypothesis, sample, design), question.note
    if procedure.ratio:
        sample, note = question.sample.where(np.isin(question.sample.group, hypothesis.cells)), ""
    try:
        _require_enough(procedure, sample, hypothesis, design)
        estimate = procedure.run(sample, hypothesis)
        estimate = replace(estimate, note=f"{estimate.note} {note}".strip())
    except Untestable as error:
        estimate = Estimate(note=str(error))
    has_effect = not np.isnan(estimate.effect) and (procedure.ratio or question.effect)
    row = {
        "term": hypothesis.term,
        "contrast": hypothesis.label,
        "test": procedure.name,
        "effect_type": has_effect or "",
        "animals": len(set(sample.animal)) if design.paired else len(sample.animal),
    }
    return row | vars(
        estimate if has_effect else replace(estimate, effect=np.nan, ci_low=np.nan, ci_high=np.nan)
    ), procedure


def _require_enough(procedure: Procedure, sample: Sample, hypothesis: Hypothesis, design: Design) -> None:
    sizes = np.bincount(sample.group, minlength=len(design.levels))
    pooled = len(design.factors) > 1 and len(hypothesis.cells) > 2
    fewest = 2 if pooled or hypothesis.role == "trend" else FEWEST
    if small := [f"{design.levels[x]} has {sizes[x]}" for x in hypothesis.cells if sizes[x] < fewest]:
        raise Untestable(f"Too few animals: {', '.join(small)}, and a test needs {fewest} in each group.")
    if procedure in (QUASI_POISSON, RATES_INTERACT):
        if not sample.value.any():
            raise Untestable(_ZERO)
    elif procedure is LOG_RANK:
        if not sample.extent.any():
            raise Untestable("The event was never seen.")
    elif np.ptp(sample.value) <= 1e-10 * np.abs(sample.value).max():
        raise Untestable(_SAME)


def _table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=COLUMNS).astype(dict.fromkeys(_NUMBERS, float) | {"animals": "Int64"})
    for name in ("phase", "contrast", "test", "statistic_type", "effect_type"):
        table[name] = table[name].astype(object).where(table[name].notna(), "")
    table["p_adjusted"] = table["p"].dropna().groupby(table["family"]).transform(lambda p: holm(p.to_numpy()))
    return table


def _methods(located: pd.DataFrame, design: Design, sentences: list[str]) -> str:
    sizes = "; ".join(
        f"{name}: {plural(own['animal'].nunique(), 'animal')}" for name, own in design.groups(located)
    )
    unit = f"The {design.cluster}" if design.cluster else "The animal"
    parts = [f"{unit} was the unit of analysis ({sizes}), and {design.levels[0]} was the reference."]
    if design.paired:
        parts.append("An animal that had several treatments was compared with itself.")
    if len(design.factors) > 1:
        parts.append(
            f"The factors {' and '.join(design.factors)} were crossed. In tests of means every group weighed the same "
            "(type III); other tests of one factor were stratified by the rest."
        )
    if located["part"].nunique() > 1:
        parts.append("Each phase, and each probe trial, was analysed on its own.")
    parts += filter(None, dict.fromkeys(sentences))
    if design.strata:
        parts.append(f"Comparisons were stratified by {' and '.join(design.strata)}.")
    if design.primary:
        names = " and ".join(re.sub(r"_(cm_s|s|cm)$", "", name).replace("_", " ") for name in design.primary)
        parts.append(f"The primary outcome was {names}, which formed a family of its own.")
    parts.append(
        "Tests were two-sided, and effects are given with unadjusted 95% confidence intervals. P values were adjusted "
        "by Holm's method within each phase, kind of test and family of measures."
    )
    return " ".join(parts)
