"""Each test of the engine against another implementation, or a case worked by hand."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from comparing import COUNT, LATENCY, A, B, C, Y, animals, compare, first, numbers, repeated, row_of
from scipy import stats
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import survdiff
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.oneway import anova_oneway

from ethotrace.errors import InputError
from ethotrace.model import Measure


def test_two_groups_get_welchs_test_against_the_control():
    row, expected = first(animals(a=B, vehicle=A)), stats.ttest_ind(B, A, equal_var=False)
    assert row.contrast == "a vs vehicle"
    assert numbers(row) == [7.25, *expected.confidence_interval(), expected.pvalue]
    assert [row.statistic, row.df] == pytest.approx([expected.statistic, expected.df])


def test_three_groups_get_brown_and_forsythes_anova_and_then_contrasts():
    table = compare(animals(a=A, b=B, c=C), "group", Y, reference="c").table
    assert list(table.contrast) == ["c, a, b", "a vs c", "b vs c"]
    expected = anova_oneway([A, B, C], use_var="bf")
    assert table.statistic[0] == pytest.approx(expected.statistic)
    # Box's degrees of freedom, with each variance's square freed of its bias: s^4 (n - 1) / (n + 1).
    sizes, variances = np.array([[len(x), np.var(x, ddof=1)] for x in (A, B, C)]).T
    parts = (1 - sizes / sizes.sum()) * variances
    squared = parts.sum() ** 2 - np.sum(parts**2 * 2 / (sizes + 1))
    assert table.df[0] == pytest.approx(squared / np.sum(parts**2 / (sizes + 1)))
    assert table.p[0] == pytest.approx(stats.f.sf(table.statistic[0], table.df_effect[0], table.df[0]))
    assert table.p[2] == pytest.approx(stats.ttest_ind(B, C, equal_var=False).pvalue)


def test_holm_within_each_family():
    table = animals(a=A, b=B).assign(u=lambda t: t.y**3, v=lambda t: t.y % 3, w=lambda t: t.y, same=1)
    result = compare(
        table, "group", [*map(Measure, "y u v same".split()), Measure("w", family="other")]
    ).table
    assert list(result.p_adjusted[:3]) == pytest.approx(multipletests(result.p[:3], method="holm")[1])
    assert np.isnan(result.p[3])
    assert result.p_adjusted[4] == result.p[4]


def test_more_trials_are_not_more_animals():
    assert first(repeated(animals(a=A, b=B), 5)).p == pytest.approx(first(animals(a=A, b=B)).p)


@pytest.mark.parametrize(("measures", "effect"), [(Y, 0), (COUNT, 1)])
def test_missing_the_long_early_trials_does_not_look_better(measures, effect):
    table = repeated(animals(a=A, b=A), 3)
    early = table.day == "1"
    table["y"] = table.y + 50 * early if measures is Y else table.y * (1 + 9 * early)
    table.loc[early & (table.group == "b"), "y"] = np.nan
    assert first(table, measures).effect == pytest.approx(effect, abs=1e-6)


def test_group_by_day_compares_slopes_in_any_row_order():
    table = repeated(animals(a=A, b=B), 4)
    table["y"] *= table.day.astype(int)
    row = row_of(table.sample(frac=1, random_state=0), "group by day")
    expected = stats.ttest_ind(B, A, equal_var=False)
    assert numbers(row) == [7.25, *expected.confidence_interval(), expected.pvalue]


def test_strata_agree_with_least_squares():
    # The groups' residuals mirror each other, so their variances are equal.
    table = animals(a=[1, 2, 4, 7, 21, 24], b=[4, 7, 24, 25, 27, 30]).assign(sex=list("ffffmmffmmmm"))
    fit = smf.ols("y ~ group + sex", table).fit()
    assert numbers(first(table, strata=["sex"])) == [
        fit.params.iloc[1],
        *fit.conf_int().iloc[1],
        fit.pvalues.iloc[1],
    ]


def test_animals_are_paired_only_if_that_is_declared():
    table = animals(a=A, b=B[:4]).assign(animal=list("12341234"))
    expected = stats.ttest_rel(B[:4], A)
    assert numbers(first(table, paired=True)) == [7.5, *expected.confidence_interval(), expected.pvalue]
    result = compare(table, "group", Y)
    assert result.table.p[0] == pytest.approx(stats.ttest_ind(B[:4], A, equal_var=False).pvalue)
    assert "declare the design `paired`" in result.notes[0]
    with pytest.raises(InputError, match="no animal is under more than one group"):
        first(animals(a=A, b=B), paired=True)


def test_an_unbalanced_crossover_is_freed_of_the_period():
    table = animals(a=C, b=B[:5]).assign(animal=list("12345" * 2), day=list("1111222221"))
    fit = smf.ols("y ~ group + day + animal", table).fit()
    assert numbers(first(table, paired=True)) == [
        fit.params.iloc[1],
        *fit.conf_int().iloc[1],
        fit.pvalues.iloc[1],
    ]


def test_counts_with_equal_exposure_reduce_to_students_test():
    a, b = [0, 0, 12, 7, 0, 20], [0, 1, 0, 0, 3, 0]
    row = first(animals(a=a, b=b), COUNT)
    assert [row.effect, row.p] == pytest.approx([4 / 39, stats.ttest_ind(a, b).pvalue])


def test_rate_ratio_with_exposure_and_strata_and_its_interval():
    table = animals(a=[0, 9, 12, 7, 30, 20], b=[2, 1, 0, 9, 3, 4]).assign(
        time=np.arange(4, 16), sex=list("fm" * 6)
    )
    measures = [Measure("y", "count", exposure="time")]
    row = first(table, measures, strata=["sex"])
    fit = smf.poisson("y ~ group + sex", table, exposure=table.time).fit(disp=0)
    assert row.effect == pytest.approx(np.exp(fit.params.iloc[1]))
    assert row.ci_low < row.effect < row.ci_high
    assert (row.ci_high < 1) == (row.p < 0.05)


def test_the_limits_of_a_rate_ratio_are_where_the_score_test_rejects():
    # Counts that vary less than Poisson's are tested as Poisson's: 27 of the 84 events are in b.
    row = first(animals(a=[9, 10] * 3, b=[4, 5] * 3), COUNT)
    for limit in row.ci_low, row.ci_high:
        share = limit / (1 + limit)
        score = abs(27 - 84 * share) / np.sqrt(84 * share * (1 - share))
        assert 2 * stats.t.sf(score, 10) == pytest.approx(0.05)


def test_a_few_events_leave_a_lower_limit_above_zero():
    table = animals(a=[12, 9, 0, 15, 7, 11, 14, 10], b=[0, 0, 3, 0, 0, 0, 0, 0])
    row = first(table, COUNT)
    assert 0.001 < row.ci_low < row.effect == pytest.approx(3 / 78)
    assert row.effect < row.ci_high < 0.5


def test_a_drug_that_abolishes_emesis_is_found():
    row = first(animals(a=[5, 9, 12, 7, 0, 10], b=[0] * 6), COUNT)
    assert row.effect == row.ci_low == 0 < row.ci_high < 1
    assert row.p < 0.01


@pytest.mark.parametrize("groups", ["ab", "abc"])
def test_log_rank_and_hazard_ratio(groups):
    table = animals(a=A, b=B, c=C).assign(seen=lambda t: 1 * (t.y % 4 != 1), sex=list("fmm" * 5))
    table = table[table.group.isin(list(groups))]
    row = first(table, LATENCY, strata=["sex"])
    columns = [table[x].to_numpy() for x in ("y", "seen", "group")]
    assert row.statistic == pytest.approx(survdiff(*columns, strata=table.sex.to_numpy())[0])
    if groups == "ab":
        fit = PHReg(table.y, 1.0 * (table[["group"]] == "b"), table.seen, strata=1 * (table.sex == "f")).fit()
        assert row.effect == pytest.approx(np.exp(fit.params[0]))


def test_the_log_rank_test_is_exact_in_small_groups():
    table = animals(a=A, b=C).assign(seen=lambda t: 1 * (t.y < 7))

    def chi_square(a, b):
        return survdiff(table.y[[*a, *b]].values, table.seen[[*a, *b]].values, np.arange(9) < 4)[0]

    expected = stats.permutation_test((range(4), range(4, 9)), chi_square, alternative="greater")
    assert first(table, LATENCY).p == pytest.approx(expected.pvalue)


def test_the_log_rank_test_is_the_usual_one_in_large_groups():
    times = np.random.default_rng(0).exponential([[1], [1.5]], (2, 30))
    table = animals(a=times[0], b=times[1]).assign(seen=lambda t: 1 * (t.y < 2))
    assert first(table, LATENCY).p == pytest.approx(
        survdiff(table.y, table.seen, 1 * (table.group == "a"))[1]
    )


def test_incidence_in_three_groups_is_pearsons_test_permuted():
    table = animals(a=[1, 1, 1, 0], b=[1, 0, 0, 0], c=[0] * 4)
    row = first(table)
    assert row.statistic == pytest.approx(11 / 12 * stats.chi2_contingency([[3, 1, 0], [1, 3, 4]]).statistic)
    # Of the 495 ways to place four events, 3 put all in one group and 6 * 16 put three in one.
    assert row.p == pytest.approx(99 / 495, abs=0.01)


def test_paired_incidence_gets_mcnemars_exact_test():
    table = animals(a=[1, 1, 1, 1, 1, 1, 0, 1], b=[0, 0, 0, 0, 0, 0, 1, 1]).assign(
        animal=list("12345678" * 2)
    )
    row = first(table, paired=True)
    assert [row.effect, row.p] == pytest.approx([1 / 6, 2 * 8 / 2**7])


def test_repeated_latencies_complete_a_trial_that_was_cut_short():
    table = repeated(animals(a=[0] * 3, b=[0] * 3), 2)
    table["y"] = [10, 20, 30, 60, 25, 60, 10, 20, 30, 40, 60, 20]
    table["seen"] = [1, 1, 1, 0, 0, 0, 1, 1, 1, 1, 0, 1]
    # The trial stopped at 25 counts as the mean of 30, 60 and 60.
    assert first(table, LATENCY).effect == pytest.approx((180 - 230) / 6)


def test_yes_or_no_gets_fishers_test():
    row = first(animals(a=[1, 1, 1, 1, 1, 0], b=[1, 0, 0, 0, 0, 0]))
    cells = [[1, 5], [5, 1]]
    odds = stats.contingency.odds_ratio(cells)
    assert numbers(row) == [odds.statistic, *odds.confidence_interval(), stats.fisher_exact(cells).pvalue]


def test_the_exact_test_multiplies_chances_over_strata():
    table = animals(a=[1] * 4, b=[0] * 4).assign(sex=list("fm" * 4))
    assert first(table, strata=["sex"]).p == pytest.approx(2 / 6**2)


@pytest.mark.parametrize(
    ("table", "measures", "words"),
    [
        (animals(a=A, b=B[:2]), Y, "Too few animals: b has 2"),
        (animals(a=A, b=[np.nan] * 4), COUNT, "b has 0"),
        (animals(a=[0.1] * 3, b=[0.1] * 4), Y, "same value"),
        (animals(a=[2] * 3, b=[5] * 4), Y, "do not vary"),
        (animals(a=[0] * 3, b=[0] * 4), COUNT, "zero"),
        (animals(a=A, b=B).assign(seen=0), LATENCY, "never seen"),
        (animals(a=A, b=B).assign(cohort=lambda t: t.group), Y, "confounded"),
        (animals(a=A), Y, "Nothing is compared"),
    ],
)
def test_what_cannot_be_tested_gets_words_and_no_numbers(table, measures, words):
    result = compare(table, "group", measures, strata=["cohort"] if "cohort" in table else [])
    assert result.table[["effect", "ci_low", "ci_high", "p", "p_adjusted"]].isna().all(axis=None)
    assert words in result.table.note[0]
    assert words in result.notes[-1]
    assert not result.methods


def test_an_animal_has_one_stratum():
    with pytest.raises(InputError, match="'a0' has more than one day"):
        first(repeated(animals(a=A, b=B), 2), strata=["day"])
