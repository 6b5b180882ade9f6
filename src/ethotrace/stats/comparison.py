"""Comparing groups on many measures, with the animal as the unit."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ethotrace.errors import InputError
from ethotrace.model import Array, Design, Measure
from ethotrace.model.design import are_alike
from ethotrace.model.names import listed
from ethotrace.stats import summaries
from ethotrace.stats.estimate import FEWEST, Estimate, Sample, Untestable, require_overlap
from ethotrace.stats.procedures import FISHER, LOG_RANK, PAIRED, QUASI_POISSON, WELCH, Procedure
from ethotrace.stats.units import Units, units_of

COLUMNS = (
    "measure term contrast test effect_type effect ci_low ci_high p p_adjusted animals family note".split()
)

_NO_VARIATION = _SAME, _ZERO = "Every animal has the same value.", "Every count is zero."


@dataclass(frozen=True)
class Comparison:
    table: pd.DataFrame
    notes: list[str]
    methods: str  # a paragraph for a paper; empty if nothing could be tested

    @property
    def doubts(self) -> list[str]:
        """The notes, but for those on measures that did not vary, which is no fault of a study."""
        return [note for note in self.notes if not note.endswith(_NO_VARIATION)]


@dataclass(frozen=True)
class _Question:
    """One term of one measure, reduced to a value for each animal."""

    measure: Measure
    term: str
    sample: Sample
    procedure: Procedure
    effect_type: str
    note: str = ""
    methods: tuple[str, ...] = ()


def compare(table: pd.DataFrame, design: Design, measures: Sequence[Measure]) -> Comparison:
    """Compare each group with the reference. A measure's first row is its main effect of group.

    `table` has a row for each recording. No test draws random numbers.
    """
    units, by = units_of(table, design), design.by
    if len(units.groups) < 2:
        reason = f"Nothing is compared: that needs named animals under two values of {by} or more."
        blank = [{"measure": x.name, "term": "group", "family": x.family, "note": reason} for x in measures]
        return Comparison(_table(blank), [*units.notes, reason], "")
    rows, sentences = [], []
    untested: dict[str, list[str]] = {}
    for measure in measures:
        for question in _questions(units, measure):
            for row, reason in _answers(units, question):
                rows.append(row)
                if not reason:
                    sentences += [*question.methods, question.procedure.methods]
                elif question.term == "group":
                    untested.setdefault(reason, []).append(measure.name)
    notes = [f"Not tested: {_some(names)}. {reason}" for reason, names in untested.items()]
    result = _table(rows)
    return Comparison(result, units.notes + notes, _methods(units, design.strata, sentences, result))


def holm(p: Array) -> Array:
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def _questions(units: Units, measure: Measure) -> list[_Question]:
    """Choose the tests that suit a measure and the design."""
    values, extent = _columns(units.table, measure)
    known = np.isfinite(values)
    repeated = np.bincount(units.unit, known).max() > 1
    single = not repeated and not units.within
    if single and measure.kind == "censored":
        return [
            _Question(measure, "group", summaries.latencies(units, values, extent), LOG_RANK, LOG_RANK.effect)
        ]
    if single and measure.kind == "continuous" and not measure.exposure and set(values[known]) == {0, 1}:
        return [_Question(measure, "group", summaries.means(units, values), FISHER, FISHER.effect)]

    effect, note, methods = "difference", "", []
    if repeated:
        methods.append(
            "Repeated trials were reduced to one value for each animal, adjusted for the days and trials that it "
            "missed by a fit of animal and occasion."
        )
    scores = values
    if measure.kind == "censored":
        effect, (scores, note) = "difference in restricted mean", summaries.restricted(units, values, extent)
        methods.append("Repeated latencies were analysed as means restricted to the time limit of a trial.")
    elif measure.kind == "count" and measure.exposure:
        effect, scores = f"difference in count per {measure.exposure}", values / extent
    elif measure.exposure and not are_alike(extent[known]):
        effect, scores = "difference per minute observed", 60 * values / extent
        methods.append("Totals over unequal times were compared per minute observed.")
    scores = summaries.without_occasions(units, scores)
    linear = PAIRED if units.within else WELCH
    if measure.kind == "count" and not units.within:
        sample, procedure, main = (
            summaries.totals(units, values, extent),
            QUASI_POISSON,
            QUASI_POISSON.effect,
        )
    else:
        sample, procedure, main = summaries.means(units, scores), linear, effect
    questions = [_Question(measure, "group", sample, procedure, main, note, tuple(methods))]
    if units.day is not None:
        methods.append("The interaction of group and day was tested on each animal's linear change per day.")
        sample = summaries.slopes(units, scores, units.day)
        questions.append(
            _Question(measure, "group by day", sample, linear, f"{effect}, per day", "", tuple(methods))
        )
    return questions


def _columns(table: pd.DataFrame, measure: Measure) -> tuple[Array, Array]:
    """A measure's values, and their events or exposures. A value without its partner is missing."""

    def column(name: str | None) -> Array:
        return pd.to_numeric(table[name]).to_numpy(float, na_value=np.nan) if name else np.ones(len(table))

    values = column(measure.name)
    extent = column(measure.event if measure.kind == "censored" else measure.exposure)
    if measure.kind != "continuous" and (values < 0).any():
        raise InputError(f"{measure.name} has a negative value. Leave the cell empty if it is unknown.")
    usable = np.isin(extent, (0, 1)) if measure.kind == "censored" else extent > 0
    return np.where(usable & np.isfinite(values), values, np.nan), extent


def _answers(units: Units, question: _Question) -> list[tuple[dict[str, Any], str]]:
    """The rows for one question, each with the reason why it has no numbers, if it has none."""
    names, procedure = units.groups, question.procedure
    family = question.measure.family + ("" if question.term == "group" else f": {question.term}")

    def answer(groups: list[int], **labels: str) -> tuple[dict[str, Any], str]:
        sample = question.sample.where(np.isin(question.sample.group, groups))
        try:
            estimate, reason = _test(procedure, sample, groups, names), ""
        except Untestable as error:
            estimate, reason = Estimate(note=str(error)), str(error)
        animals = len(sample.animal)
        if units.within:
            animals = int(np.sum(np.bincount(sample.animal) > 1))
        row = {"measure": question.measure.name, "term": question.term, "animals": animals, **labels}
        return row | asdict(estimate) | {"note": f"{estimate.note} {question.note}".strip()}, reason

    rows = []
    if len(names) > 2:
        enough = np.flatnonzero(np.bincount(question.sample.group) >= FEWEST).tolist()
        groups = enough if len(enough) > 1 else list(range(len(names)))
        test = procedure.omnibus or f"{procedure.name} of every pair, Bonferroni"
        row, reason = answer(groups, contrast=", ".join(names[x] for x in groups), test=test, family=family)
        rows.append((row | dict.fromkeys(("effect", "ci_low", "ci_high"), np.nan), reason))
        family += ": contrasts"
    labels = {"test": procedure.name, "effect_type": question.effect_type, "family": family}
    return rows + [
        answer([0, x], contrast=f"{names[x]} vs {names[0]}", **labels) for x in range(1, len(names))
    ]


def _test(procedure: Procedure, sample: Sample, groups: list[int], names: list[str]) -> Estimate:
    sizes = np.bincount(sample.group, minlength=len(names))
    if small := [f"{names[x]} has {sizes[x]}" for x in groups if sizes[x] < FEWEST]:
        raise Untestable(f"Too few animals: {', '.join(small)}, and a test needs {FEWEST} in each group.")
    if procedure in (WELCH, PAIRED, FISHER) and np.ptp(sample.value) <= 1e-10 * np.abs(sample.value).max():
        raise Untestable(_SAME)
    if procedure is QUASI_POISSON and not sample.value.any():
        raise Untestable(_ZERO)
    if procedure is LOG_RANK and not sample.extent.any():
        raise Untestable("The event was never seen.")
    if procedure is not PAIRED:
        require_overlap(sample)
    if len(groups) == 2 or procedure.omnibus:
        return procedure.run(sample)
    found = []
    for pair in combinations(groups, 2):
        try:
            found.append(_test(procedure, sample.where(np.isin(sample.group, pair)), list(pair), names).p)
        except Untestable:
            continue
    if not found:
        raise Untestable("No pair of groups can be tested.")
    return Estimate(min(1, min(found) * len(found)))


def _table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    numbers = dict.fromkeys(("effect", "ci_low", "ci_high", "p", "p_adjusted"), float)
    table = pd.DataFrame(rows, columns=COLUMNS).astype(numbers | {"animals": "Int64"})
    for name in ("contrast", "test", "effect_type"):
        table[name] = table[name].astype(object).where(table[name].notna(), "")
    for _, p in table.dropna(subset="p").groupby("family")["p"]:
        table.loc[p.index, "p_adjusted"] = holm(p.to_numpy())
    return table


def _some(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    return listed(names, 4)


def _methods(units: Units, strata: Sequence[str], sentences: list[str], table: pd.DataFrame) -> str:
    if not sentences:
        return ""
    sizes = "; ".join(
        f"{name}, n = {n}" for name, n in zip(units.groups, np.bincount(units.units.group), strict=True)
    )
    parts = [f"The animal was the unit of analysis ({sizes}), and {units.groups[0]} was the reference."]
    parts += dict.fromkeys(sentences)
    if strata and not units.within:
        parts.append(f"Comparisons were stratified by {' and '.join(strata)}.")
    tested = table.dropna(subset="p")
    if tested["test"].str.endswith("Bonferroni").any():
        parts.append(
            "The overall paired or exact test took the least p of all pairs, with Bonferroni's correction."
        )
    families = "; ".join(f"“{name}”, {n}" for name, n in tested.groupby("family", sort=False).size().items())
    parts.append(
        "Tests were two-sided, and effects are given with unadjusted 95% confidence intervals. P values were "
        f"adjusted by Holm's method within families of tests ({families})."
    )
    return " ".join(parts)
