from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import ethotrace as et
from ethotrace.assays import figures, maps
from ethotrace.assays.emesis.figures import course
from ethotrace.assays.emesis.tally import animal_summary
from ethotrace.assays.watermaze.figures import quadrants
from ethotrace.io.names import file_stems
from ethotrace.model import Design
from ethotrace.plot.style import group_colours, style

NAN = np.nan
OCCASIONS = [
    *(("acquisition", day, trial) for day in (1, 2) for trial in (1, 2)),
    ("probe", 2, 3),
    *(("reversal", day, trial) for day in (3, 4) for trial in (1, 2)),
    ("reversal_probe", 4, 3),
]


def study(occasions=OCCASIONS):
    """Each value is 10 × the day + the trial, and 2 more for a group's second animal."""
    rows = [
        (group, f"{group}{animal}", phase, day, trial, 10 * day + trial + 2 * animal)
        for group, animal, (phase, day, trial) in product(("drug", "vehicle"), (0, 1), occasions)
    ]
    return pd.DataFrame(rows, columns=["group", "animal", "phase", "day", "trial", "value"])


def located(table, *by, **options):
    design = Design.of(table, by or "group", **options)
    return design.locate(table), design


def curve(table, **options):
    """The axes, and the first group's means. An unknown one is a break in the line."""
    ax = et.plot.by_group(table, "value", ax=Figure().subplots(), **options)
    return ax, ax.containers[0].lines[0].get_ydata().tolist()


def texts(labels):
    return [label.get_text() for label in labels]


def test_curves_are_by_day_and_never_join_phases_or_pool_probes():
    ax, means = curve(study())
    assert means == pytest.approx([12.5, 22.5, NAN, 24, NAN, 32.5, 42.5, NAN, 44], nan_ok=True)
    assert texts(ax.get_xticklabels()) == ["1", "2", "2", "3", "4", "4"]
    assert texts(ax.get_xticklabels(minor=True)) == ["acquisition", "probe", "reversal", "reversal probe"]
    assert ax.get_legend_handles_labels()[1] == ["vehicle (n = 2)", "drug (n = 2)"]


def test_the_mean_and_sem_are_over_animals_and_not_over_trials():
    ax, means = curve(study(OCCASIONS[:4]).query("not (animal == 'vehicle1' and trial == 1)"))
    assert means == [(11.5 + 14) / 2, (21.5 + 24) / 2]
    assert ax.containers[0].lines[2][0].get_segments()[0][:, 1] == pytest.approx([11.5, 14])


def test_trials_are_drawn_on_request_and_in_a_phase_of_one_day():
    assert curve(study(OCCASIONS[:4]), by_trial=True)[1] == [12, 13, 22, 23]
    assert curve(study(OCCASIONS[:2]).drop(columns="day"))[1] == [12, 13]
    ax, means = curve(study([*OCCASIONS[:4], *OCCASIONS[5:7]]))
    assert means == pytest.approx([12.5, 22.5, NAN, 32, 33], nan_ok=True)
    assert texts(ax.get_xticklabels()) == ["1", "2", "3.1", "3.2"]


def test_a_probe_that_lacks_the_measure_takes_no_room():
    table = study()
    ax, _ = curve(table.assign(value=table["value"].mask(table["trial"] == 3)))
    assert texts(ax.get_xticklabels(minor=True)) == ["acquisition", "reversal"]


def test_paired_animals_are_joined():
    table = study(OCCASIONS[:1]).assign(animal=list("abba"), value=[1, 2, 3, 4])
    ax = et.plot.by_group(table, "value", Design.of(table, paired=True), ax=Figure().subplots())
    assert [x[:, 1].tolist() for x in ax.collections[-1].get_segments()] == [[4, 1], [3, 2]]


def test_maps_pool_days_only_within_a_phase():
    days = [("acquisition" if day <= 6 else "reversal", day, 1) for day in range(1, 10)]
    assert [title for title, _ in maps.stages(located(study(days))[0])] == [
        *(f"acquisition\nDay {days}" for days in ("1–2", "3–4", "5–6")),
        *(f"reversal\nDay {day}" for day in (7, 8, 9)),
    ]
    probes = [("probe", day, 1) for day in range(1, 9)]
    assert [len(own) for _, own in maps.stages(located(study(probes))[0])] == [4] * 8


def test_each_probe_has_its_own_quadrant_chart():
    table, design = located(study())
    shares = {f"{name}_quadrant_share": table["value"] / 100 for name in quadrants.QUADRANTS}
    table = table.assign(**shares, old_goal_quadrant_share=np.where(table["day"] == "4", 0.1, NAN))
    first, second = quadrants.chart(table[table["probe"]], design).draw().axes
    assert [first.get_title(), second.get_title()] == ["probe, day 2", "reversal probe, day 4"]
    assert [bar.get_height() for bar in first.containers[0]] == pytest.approx([0.24] * 4)
    assert [bar.get_height() for bar in second.containers[0]] == pytest.approx([0.44] * 4 + [0.1])


def test_kaplan_meier_by_hand():
    """Of four animals, one vomits at 10 s and one is lost at 20 s; one of the two that are left vomits at 30 s."""
    totals = pd.DataFrame(
        {
            "group": "a",
            "animal": list("12345"),
            "latency_s": [10, 20, 30, 40, NAN],
            "had_emesis": [1, 0, 1, 0, 1],
        }
    )
    plot = course.latency(totals, Design.of(totals))
    steps, marks = plot.draw().axes[0].lines
    assert steps.get_xydata().tolist() == [[0, 1], [10, 0.75], [20, 0.75], [30, 0.375], [40, 0.375]]
    assert marks.get_xydata().tolist() == [[20, 0.75], [40, 0.375]]
    assert "left out: 1 of 5" in plot.caption


def test_an_animal_with_no_episode_has_no_latency_and_no_clips():
    totals = pd.DataFrame(
        [("a", "1", 7200, 2, 9, 30, 1), ("a", "2", 1800, 0, 0, 1800, 0)],
        columns=["group", "animal", "observed_s", "episodes", "retches", "latency_s", "had_emesis"],
    ).assign(confirmed=0, only_detected=[2, 0], estimated=[2.1, NAN], estimated_low=1, estimated_high=4)
    table = animal_summary(totals, pd.DataFrame({"group": "a", "animal": "1", "clip": ["x.mp4", "y.mp4"]}))
    assert table["estimated_total"].tolist() == ["2.1 (1–4)", ""]
    assert table["observed_h"].tolist() == [2, 0.5]
    assert table["latency_s"].tolist() == pytest.approx([30, NAN], nan_ok=True)
    assert table["clips"].tolist() == ["x.mp4 y.mp4", ""]
    assert all(len(stem.split()) == 1 for stem in file_stems(["shrew 1", "shrew\u00a02"]).values())


@pytest.mark.parametrize("occasions", [OCCASIONS[:1], OCCASIONS], ids=["once", "phases"])
def test_twelve_crossed_groups_are_legible(occasions):
    cells = product(("wild type", "knockout"), ("female", "male", "castrated"))
    table = pd.concat(study(occasions).assign(genotype=a, sex=b) for a, b in cells).reset_index(drop=True)
    table, design = located(table.rename(columns={"group": "drug"}), "genotype", "sex", "drug")
    assert len({group_colours(design)[name] for name in design.levels}) == 12
    with style():
        figure = figures.by_group("", "", table, design, {"value": "Latency (s)"}).draw()
        figure.draw_without_rendering()
    assert figure.get_figwidth() in (3.5, 7.2)
    assert figure.bbox_inches.padded(0.01).count_contains(figure.get_tightbbox().corners()) == 4
    for ax in figure.axes:
        level = [x for x in ax.get_xticklabels(which="both") if x.get_rotation() != 45]
        boxes = [x.get_window_extent() for x in (*level, ax.title, *figure.legends)]
        assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
