"""The opening figure and the words for comparisons."""

import pandas as pd
import pytest
from matplotlib.collections import PathCollection

from ethotrace.assays.base import Compared
from ethotrace.model import Design, Measure
from ethotrace.report import text
from ethotrace.report.comparisons import Comparisons, Means
from ethotrace.report.primary import primary_results, statements
from ethotrace.report.primary_figure import primary_figure
from ethotrace.stats.comparison import compare

ANIMALS = pd.DataFrame(
    {"animal": list("abcdef"), "group": ["drug"] * 3 + ["PBS"] * 3, "y": [5, 7, 9, 1, 2, 3]}
)


def opening(table, measures=None, **declared):
    design, measures = Design.of(table, **declared), measures or [Measure("y")]
    return primary_results(Compared(table, measures), compare(table, design, measures).table, design), design


def panel(results, design):
    return primary_figure(results, design).draw().axes[0]


def dots(axes):
    return sorted(
        tuple(xy) for x in axes.collections if isinstance(x, PathCollection) for xy in x.get_offsets()
    )


def test_every_animal_is_a_dot_under_the_test_with_controls_first():
    results, design = opening(ANIMALS)
    assert statements(results[0], design) == [
        "drug vs PBS: difference 5.0 (95% CI 0.8 to 9.2); t(2.9) = 3.87, p = 0.032 (Welch's t test)."
    ]
    axes = panel(results, design)
    assert dots(axes) == [(0, 1), (0, 2), (0, 3), (1, 5), (1, 7), (1, 9)]
    assert axes.texts[0].get_text() == "drug vs PBS: 5.0, 95% CI 0.8 to 9.2, p = 0.032"
    assert axes.figure.get_figwidth() == 3.5


def test_equal_values_do_not_hide_each_other():
    assert len(set(dots(panel(*opening(ANIMALS.assign(y=[0, 0, 0, 0, 0, 1])))))) == 6


def test_lines_join_a_paired_animals_dots():
    axes = panel(*opening(ANIMALS.assign(animal=list("abccba")), paired=True))
    assert [list(line.get_ydata()) for line in axes.lines[:3]] == [[3, 5], [2, 7], [1, 9]]


def test_clusters_are_shown_by_their_means():
    axes = panel(*opening(ANIMALS.assign(cage=list("ppqrss")), cluster="cage"))
    assert [list(x.get_ydata()) for x in axes.lines if x.get_marker() == "D"] == [[1, 2.5], [6, 9]]


def test_totals_over_unequal_times_are_per_minute():
    table = ANIMALS.assign(observed_s=[120] * 3 + [60] * 3)
    (result,), _ = opening(table, [Measure("y", "count", exposure="observed_s")])
    assert (result.axis, sorted(result.animals["value"])) == ("Y per minute", [1, 2, 2.5, 3, 3.5, 4.5])


@pytest.mark.parametrize(("primary", "first"), [((), "y"), ("speed", "speed")])
def test_each_phase_and_probe_has_a_panel(primary, first):
    table = pd.concat(ANIMALS.assign(phase=x) for x in ("acquisition", "probe", "reversal"))
    measures = [
        Measure("y", in_probes=False),
        Measure("share", in_probes=True),
        Measure("speed", in_probes=False),
    ]
    results, _ = opening(table.assign(share=table["y"], speed=table["y"]), measures, primary=primary)
    assert [(x.phase, x.measure) for x in results] == [
        ("acquisition", first),
        ("probe", "share"),
        ("reversal", first),
    ]


def test_every_row_is_in_one_table_with_the_means_of_its_day():
    table = pd.concat(ANIMALS.assign(day=day, y=ANIMALS["y"] * day, flat=3) for day in (1, 2))
    design = Design.of(table)
    found = compare(table, design, [Measure("y"), Measure("flat")])
    comparisons = Comparisons(found.table, Means.of(found.summary), design)
    (tested,) = comparisons.by_family()[""]
    assert tested.length + comparisons.untested().length == len(found.table)
    (block,) = tested.blocks
    assert block.remark == "PBS 3.00 ± 0.87 (n = 3); drug 10.5 ± 1.7 (n = 3)"
    assert [row[0] for row in block.rows] == [
        "drug vs PBS",
        "change over days in all groups (slope)",
        "drug vs PBS × day (slope)",
        "change over days in PBS (slope)",
        "change over days in drug (slope)",
        "drug vs PBS, day 1\nPBS 2.00 ± 0.58 (n = 3); drug 7.0 ± 1.2 (n = 3)",
        "drug vs PBS, day 2\nPBS 4.0 ± 1.2 (n = 3); drug 14.0 ± 2.3 (n = 3)",
    ]


def test_rounding_never_hides_the_side_of_the_threshold():
    assert [text.p_value(p) for p in (0.0004, 0.0497, 0.051, 1)] == ["< 0.001", "0.0497", "0.051", "> 0.999"]


@pytest.mark.parametrize(("extra", "sentences"), [(0, 3), (20, 7)])
def test_simple_contrasts_follow_an_interaction(extra, sentences):
    males = ANIMALS.assign(sex="m", animal=list("uvwxyz"), y=ANIMALS["y"] + ([extra] * 3 + [0] * 3))
    (result,), design = opening(pd.concat([ANIMALS.assign(sex="f"), males]), by=["group", "sex"])
    said = statements(result, design)
    assert len(said) == sentences
    assert said[2].startswith(f"group × sex: difference of differences {extra}.0 ")
