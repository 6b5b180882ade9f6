"""The wide sheets, on tables small enough to work by hand."""

import pandas as pd

from ethotrace.assays.base import Compared
from ethotrace.model import Design, Measure
from ethotrace.report.prism import prism_sheets


def sheets_of(columns, rows, measures=None, **design):
    table = pd.DataFrame(rows, columns=columns.split())
    return prism_sheets(Compared(table, measures or [Measure("y")]), Design.of(table, **design))


def cells(sheet):
    return sheet.astype(object).where(sheet.notna(), None).to_numpy().tolist()


def test_rows_are_days_or_the_trials_of_a_single_day_and_probes_are_apart():
    course = [("acquisition", 2, 1), ("acquisition", 2, 2), ("acquisition", 10, 1), ("probe", 11, 1)]
    course += [("reversal", 12, 1), ("reversal", 12, 2)]
    rows = [
        (animal, group, *when, base + n)
        for animal, group, base in (("k", "KO", 10), ("w", "WT", 0))
        for n, when in enumerate(course)
    ]
    sheets = sheets_of("animal group phase day trial y", rows)
    assert list(sheets["wide y"])[1:] == [("WT", "w"), ("KO", "k")]
    assert cells(sheets["wide y"]) == [
        ["acquisition, day 2", 0.5, 10.5],
        ["acquisition, day 10", 2, 12],
        ["reversal, trial 1", 4, 14],
        ["reversal, trial 2", 5, 15],
    ]
    assert cells(sheets["probe y"]) == [[3, 13]]


def test_crossed_factors_have_a_column_for_each_cell():
    rows = [("a", "KO", "drug", 1), ("b", "KO", "PBS", 2), ("c", "WT", "drug", 3), ("d", "WT", "PBS", 4)]
    sheet = sheets_of("animal gene dose y", rows, by=["gene", "dose"])["wide y"]
    assert sheet.to_dict("records") == [{"WT, PBS": 4, "WT, drug": 3, "KO, PBS": 2, "KO, drug": 1}]


def test_paired_animals_stay_in_line_when_one_misses_a_treatment():
    rows = [("a", "drug", 1), ("b", "drug", 2), ("b", "PBS", 3)]
    assert cells(sheets_of("animal group y", rows, paired=True)["wide y"]) == [["a", None, 1], ["b", 3, 2]]
    days = [(*row, day) for row in rows for day in (1, 2)]
    assert cells(sheets_of("animal group y day", days, paired=True)["wide y"])[0] == ["day 1", None, 3, 1, 2]


def test_single_latencies_have_a_survival_sheet_for_each_phase():
    rows = [("b", "drug", "early", 60, 0), ("a", "PBS", "early", 5, 1), ("a", "PBS", "late", 7, 1)]
    sheets = sheets_of("animal group phase y seen", rows, [Measure("y", "censored", event="seen")])
    assert list(sheets) == ["wide y early", "wide y late"]
    assert cells(sheets["wide y early"]) == [["a", 5, 1, None], ["b", 60, None, 0]]


def test_names_are_valid_and_distinct():
    names = [f"zone_far/left_corner_{x}_of_the_box_entries" for x in "ab"]
    rows = [("a", "PBS", 1, 2), ("b", "drug", 3, 4)]
    sheets = sheets_of(f"animal group {' '.join(names)}", rows, [Measure(name) for name in names])
    assert list(sheets) == ["wide zone_far_l…the_box_entries", "wide zone_far_l…e_box_entries 2"]
