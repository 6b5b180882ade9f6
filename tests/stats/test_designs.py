"""Crossed factors, days, doses, clusters and phases, against other implementations or cases worked by hand."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from comparing import COUNT, LATENCY, A, B, C, Y, animals, compare, first, numbers, repeated, row_of
from scipy import stats
from statsmodels.duration.survfunc import survdiff
from statsmodels.stats.anova import AnovaRM

from ethotrace.errors import InputError
from ethotrace.model import Design, Measure

BY = ["genotype", "treatment"]


def crossed(sizes, treatments=("vehicle", "drug"), seed=0):
    cells = pd.DataFrame(list(product(("WT", "KO"), treatments)), columns=BY)
    table = cells.loc[cells.index.repeat(sizes)].reset_index(names="cell")
    return table.assign(
        animal=table.index, y=np.random.default_rng(seed).normal(table.cell**2 / 4, 1 + table.cell)
    )


def test_an_interaction_is_a_difference_of_differences_with_satterthwaites_freedom():
    table = crossed([4, 7, 5, 9])
    cells = table.groupby("cell").y.agg(["mean", "sem", "count"])
    variance = np.sum(cells["sem"] ** 2)
    df = variance**2 / np.sum(cells["sem"] ** 4 / (cells["count"] - 1))
    for term, weights in {
        "genotype by treatment": [1, -1, -1, 1],
        "genotype": [-0.5, -0.5, 0.5, 0.5],
    }.items():
        row, effect, error = (
            row_of(table, term, by=BY),
            cells["mean"] @ weights,
            abs(weights[0]) * variance**0.5,
        )
        assert numbers(row) == [
            effect,
            *stats.t.interval(0.95, df, effect, error),
            2 * stats.t.sf(abs(effect) / error, df),
        ]


def test_simple_contrasts_follow():
    table = crossed([4, 7, 5, 9])
    row, own = row_of(table, "treatment within genotype", by=BY), table.groupby("cell").y
    assert row.contrast == "drug vs vehicle, in WT"
    assert row.p == pytest.approx(stats.ttest_ind(own.get_group(1), own.get_group(0), equal_var=False).pvalue)


def test_a_balanced_design_has_the_usual_anovas_f():
    table = crossed([5] * 6, ("vehicle", "x", "z"))
    expected = sm.stats.anova_lm(smf.ols("y ~ genotype * treatment", table).fit())["F"]
    for term in "treatment", "genotype by treatment":
        assert row_of(table, term, by=BY).statistic == pytest.approx(expected[term.replace(" by ", ":")])


def test_three_factors_are_named_in_the_order_given():
    table = crossed([6] * 4).assign(sex=list("fm" * 12))
    row = row_of(table, "sex by genotype by treatment", by=["sex", *BY])
    expected = sm.stats.anova_lm(smf.ols("y ~ sex * genotype * treatment", table).fit())["F"]
    assert row.statistic**2 == pytest.approx(expected["sex:genotype:treatment"])


def test_an_empty_cell_leaves_only_the_contrasts_that_do_not_need_it():
    found = compare(crossed([5, 0, 5, 5]), BY, Y).table
    assert list(found.dropna(subset="p").contrast) == ["KO vs WT, in vehicle", "drug vs vehicle, in KO"]


def test_rates_and_odds_interact_as_in_a_generalised_linear_model():
    # Counts that vary less than Poisson's are tested as Poisson's.
    table = crossed([6] * 4).assign(y=lambda t: np.array([9, 4, 6, 8])[t.cell] + t.index % 2)
    for measures, family, values, scale in (
        (COUNT, sm.families.Poisson(), table.y, 1),
        (Y, sm.families.Binomial(), 1 * (table.index % 6 < np.array([5, 1, 2, 4])[table.cell]), 24 / 20),
    ):
        own = table.assign(y=values)
        row, full = (
            row_of(own, "genotype by treatment", measures, BY),
            smf.glm("y ~ genotype * treatment", own, family=family),
        )
        without = smf.glm("y ~ genotype + treatment", own, family=family).fit()
        assert row.effect == pytest.approx(np.exp(full.fit().params.iloc[-1]), rel=1e-5)
        assert row.statistic == pytest.approx(
            without.score_test(full.exog[:, -1:])[0].item() / scale, rel=1e-5
        )


@pytest.mark.parametrize(("measures", "scale"), [(COUNT, 7), (Y, 1)])
def test_a_drug_that_abolishes_events_in_one_genotype_has_a_finite_limit(measures, scale):
    table = crossed([8] * 4).assign(y=lambda t: scale * (t.index % 8 < np.array([7, 0, 6, 7])[t.cell]))
    row = row_of(table, "genotype by treatment", measures, BY)
    assert 1 < row.ci_low < row.effect == row.ci_high == np.inf
    assert row.p < 0.05


def test_latencies_have_stratified_main_effects_and_interact_in_restricted_means():
    table = crossed([5, 6, 7, 8]).assign(y=lambda t: np.minimum(np.abs(t.y), 3), seen=lambda t: 1 * (t.y < 3))
    expected = survdiff(
        table.y.values, table.seen.values, table.genotype.values, strata=table.treatment.values
    )
    assert row_of(table, "genotype", LATENCY, BY).statistic == pytest.approx(expected[0])
    row = row_of(table, "genotype by treatment", LATENCY, BY)
    assert row.effect == pytest.approx(table.groupby("cell").y.mean() @ [1, -1, -1, 1])


def learning(seed=0):
    table = repeated(animals(a=[0] * 6, b=[0] * 6), 5)
    day = table.day.astype(int)
    return table.assign(
        y=np.random.default_rng(seed).normal(20 - 2 * day + 5 * (table.group == "b") * (day == 3))
    )


def test_groups_that_part_and_meet_again_are_found_with_the_mixed_anovas_f():
    table = learning()
    found = compare(table, "group", Y).table.set_index(["term", "contrast"])
    table = table.assign(**{f"b{day}": 1 * ((table.group == "b") & (table.day == day)) for day in "2345"})
    without, full = (smf.ols(f"y ~ animal + day {x}", table).fit() for x in ("", "+ b2 + b3 + b4 + b5"))
    expected = sm.stats.anova_lm(full)
    assert found.p["group by day", "b vs a"] > 0.05 > 1e-4 > found.p["group by day", "b vs a, any shape"]
    assert found.statistic["group by day", "b vs a, any shape"] == pytest.approx(
        full.compare_f_test(without)[0]
    )
    assert found.statistic["day", "all groups, any shape"] == pytest.approx(
        expected["mean_sq"]["day"] / full.scale
    )
    third = table[table.day == "3"].groupby("group").y
    expected = stats.ttest_ind(third.get_group("b"), third.get_group("a"), equal_var=False)
    assert found.p["group within day", "b vs a, day 3"] == pytest.approx(expected.pvalue)


def test_animals_that_missed_a_day_stay_in_the_test_of_any_shape():
    table = learning().drop([0, 6, 12, 18, 31, 37, 43, 49])
    row = (
        compare(table, "group", Y)
        .table.set_index(["term", "contrast"])
        .loc["group by day", "b vs a, any shape"]
    )
    assert (row.animals, row.p < 0.01) == (12, True)


def test_whether_they_learned_is_a_test_of_each_animals_slope():
    table = learning()
    slopes = table.groupby("animal").y.apply(lambda y: np.polyfit(range(5), y, 1)[0])
    assert row_of(table, "day").effect == pytest.approx(slopes.mean())
    expected = stats.ttest_1samp(slopes[:6], 0)
    assert numbers(row_of(table, "day within group")) == [
        slopes[:6].mean(),
        *expected.confidence_interval(),
        expected.pvalue,
    ]


@pytest.mark.parametrize("numbered", [lambda t: np.arange(len(t)), lambda t: np.where(t.group == "a", 1, 2)])
def test_a_trackers_own_trial_numbers_change_nothing(numbered):
    table = learning().iloc[10:]
    pd.testing.assert_frame_equal(
        compare(table.assign(trial=numbered(table)), "group", Y).table, compare(table, "group", Y).table
    )


def test_a_running_trial_number_makes_few_occasions():
    table = repeated(animals(a=[0] * 300, b=[1] * 300), 5)
    assert len(Design.of(table.assign(trial=table.index)).occasions) == 5


@pytest.mark.parametrize("month", ["2024-03-0", "2024030"])
def test_dates_are_days_of_any_shape(month):
    table = learning()
    dated = compare(table.assign(day=month + table.day), "group", Y).table
    assert dated.p[dated.term == "group by day"].tolist() == pytest.approx(
        [compare(table, "group", Y).table.p[4]]
    )


@pytest.mark.parametrize(
    "names", [("0", "3", "10"), ("vehicle", "2.5 mg/kg", "10 mg/kg"), ("PBS", "LY 1 uM", "LY 5 uM")]
)
def test_doses_get_a_trend(names):
    table = animals(**dict(zip(names, (A, C, B), strict=True)))
    # With three doses, the slope is half the difference between the ends.
    expected = stats.ttest_ind(B, A, equal_var=False)
    assert numbers(row_of(table, "trend")) == [
        7.25 / 2,
        *np.divide(expected.confidence_interval(), 2),
        expected.pvalue,
    ]


def test_a_trend_in_incidence_is_cochran_and_armitages():
    table = animals(**{"0": [1, 1, 1, 1, 0], "1": [1, 1, 0, 0, 0], "10": [0] * 5})
    assert row_of(table, "trend").statistic == pytest.approx(
        14 * np.corrcoef(table.y, table.index // 5)[0, 1] ** 2
    )


@pytest.mark.parametrize("names", ["123", ("1 mg", "2 weeks", "3 mg"), ("saline", "LY", "MK")])
def test_other_names_get_no_trend(names):
    assert "trend" not in set(
        compare(animals(**dict(zip(names, (A, B, C), strict=True))), "group", Y).table.term
    )


@pytest.mark.parametrize("control", ["PBS", "DMSO", "aCSF", "0.9% saline", "+/+", "Veh", "wild-type"])
def test_controls_come_first_unless_an_order_is_set(control):
    table = animals(**{"+/-": A, "AAV": B, control: C})
    assert Design.of(table).levels[0] == control
    assert Design.of(table, order=["AAV", "+/-"]).levels == ("AAV", "+/-", control)
    assert Design.of(table, order=["AAV", control], reference="+/-").levels == ("+/-", "AAV", control)


def test_whole_cages_are_compared_by_their_means():
    table = animals(a=np.repeat(A, 3), b=np.repeat(B[:4], 3)).assign(cage=np.arange(24) // 3)
    table["y"] += np.tile([-1, 0, 1], 8)
    expected = stats.ttest_ind(B[:4], A)
    assert numbers(first(table, cluster="cage")) == [7.5, *expected.confidence_interval(), expected.pvalue]


def test_litters_that_span_the_groups_are_compared_with_themselves():
    table, expected = animals(a=A, b=B[:4]).assign(litter=list("wxyz" * 2)), stats.ttest_rel(B[:4], A)
    assert numbers(first(table, cluster="litter")) == [7.5, *expected.confidence_interval(), expected.pvalue]


def test_one_cage_for_a_group_is_no_test():
    assert "one cluster" in first(animals(a=A, b=B).assign(cage=list("xxxxyyyzzz")), cluster="cage").note


def test_three_treatments_within_animals_have_the_repeated_measures_f():
    table = animals(a=C, b=B[:5], c=[*A, 1]).assign(animal=list("12345" * 3))
    expected = AnovaRM(table, "y", "animal", ["group"]).fit().anova_table["F Value"]
    assert first(table, paired=True).statistic == pytest.approx(expected.item())


def test_a_treatment_within_animals_crosses_a_genotype():
    table = crossed([5] * 4).assign(animal=lambda t: t.genotype + (t.index % 5).astype(str))
    gains = table.pivot_table("y", ["genotype", "animal"], "treatment").eval("drug - vehicle")
    expected = stats.ttest_ind(gains["KO"], gains["WT"])
    assert row_of(table, "genotype by treatment", by=BY, paired=True).p == pytest.approx(expected.pvalue)


def test_a_column_named_group_can_be_a_stratum():
    table = animals(a=[1, 2, 4, 7, 21, 24], b=[4, 7, 24, 25, 27, 30]).assign(sex=list("ffffmmffmmmm"))
    assert row_of(table, "group", by="sex", strata="group").effect == pytest.approx(20)


def test_each_phase_and_each_probe_is_tested_alone():
    table = learning().assign(
        phase=lambda t: t.day.map(dict(zip("12345", ["training"] * 3 + ["probe"] * 2, strict=True)))
    )
    found = compare(table, "group", Y).table
    assert list(found.phase.unique()) == ["training", "probe, day 4", "probe, day 5"]
    for phase, days in ("training", list("123")), ("probe, day 5", ["5"]):
        alone = compare(table[table.day.isin(days)], "group", Y).table
        assert found.p_adjusted[found.phase == phase].tolist() == pytest.approx(alone.p_adjusted.tolist())


def test_a_primary_measure_is_first_and_a_family_of_its_own():
    table, measures = animals(a=A, b=B).assign(u=lambda t: t.y**2, v=lambda t: t.y**3), [*map(Measure, "yuv")]
    row = first(table, measures, primary="v")
    assert (row.measure, row.family, row.p_adjusted) == ("v", "primary", row.p)
    with pytest.raises(InputError, match="none of those compared: y, u, v"):
        first(table, measures, primary="w")


def test_the_summary_is_over_animals_means():
    table = repeated(animals(a=A, vehicle=C), 2).assign(
        y=lambda t: t.y * t.day.astype(int), seen=lambda t: 1 * (t.y < 12)
    )
    summary = compare(table, "group", LATENCY).summary
    assert list(summary.day + " " + summary.group) == [
        f"{d} {g}" for d in ("all", 1, 2) for g in ("vehicle", "a")
    ]
    means = 1.5 * np.array(A)
    expected = [4, means.mean(), means.std(ddof=1), stats.sem(means), 6.75, 1]
    assert summary.loc[1, "n":].tolist() == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(12))
def test_a_ragged_design_gives_numbers_or_reasons_in_any_row_order(seed):
    rng = np.random.default_rng(seed)
    table = crossed(rng.integers(1, 7, 4), seed=seed).assign(
        cage=lambda t: t.index // 2, sex=lambda t: t.index % 2
    )
    declared = [{}, {"strata": "sex"}, {"cluster": "cage"}, {"paired": True}][seed % 4]
    if "paired" in declared:
        table["animal"] = table.groupby("cell").cumcount()
    table = repeated(table, rng.integers(1, 4)).sample(frac=0.85, random_state=rng)
    drawn = rng.poisson(rng.choice([0.2, 1, 9]), len(table))
    table = table.assign(y=np.where(rng.random(len(table)) < 0.1, np.nan, drawn), seen=1 * (drawn < 2))
    table["yes"], by = table["seen"], BY if seed % 3 or "paired" in declared else "cell"
    for measures in [*Y, Measure("yes")], COUNT, LATENCY:
        found = compare(table, by, measures, **declared).table
        assert (found.p.between(0, 1) | (found.p.isna() & (found.note != ""))).all()
        estimated = found.dropna(subset="effect")
        assert ((estimated.ci_low <= estimated.effect) & (estimated.effect <= estimated.ci_high)).all()
        assert compare(table[::-1], by, measures, **declared).table.p.tolist() == pytest.approx(
            found.p.tolist(), nan_ok=True, abs=1e-6
        )
