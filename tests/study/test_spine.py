"""What every assay shares: one design, one way of comparing, zones, and the same numbers in memory."""

import re
import shutil
from pathlib import Path

import av
import numpy as np
import pandas as pd
import pytest
from commands import edit, ethotrace, read
from stored import copy_of

import ethotrace as et
from ethotrace.assays.emesis.compared import compared
from ethotrace.assays.registry import ASSAYS
from ethotrace.simulate.studies import write_watermaze_study

ZONE = 'zones = [{ name = "Left", shape = "rectangle", corners = [[-999, -999], [%s, 999]] }]\n'


@pytest.fixture(scope="module")
def maze(tmp_path_factory):
    """Compared by genotype within sex, with probes, a zone and an excluded trial."""
    study = tmp_path_factory.mktemp("spine") / "maze"
    write_watermaze_study(study, animals=4)
    design = read(study / "recordings.csv").query("trial % 3 == 0").rename(columns={"group": "Genotype"})
    design = design.assign(
        sex=design["animal"].str[-1].astype(int) % 2, probe=(design["trial"] == 12).astype(int)
    )
    design.assign(exclude=["ill"] + [""] * (len(design) - 1)).to_csv(study / "recordings.csv", index=False)
    with (study / "study.toml").open("a") as file:
        file.write(ZONE % 0 + '[compare]\nby = "genotype"\nreference = "lesion"\nstrata = ["sex"]\n')
    return study, et.run(study, workers=1)


def assert_same_tests(found, expected):
    declared = found[~found["family"].str.contains("other measures")].reset_index(drop=True)
    pd.testing.assert_frame_equal(declared, expected, rtol=1e-6)


def test_figures_and_tables_show_the_groups_that_are_tested(maze):
    study, outcome = maze
    assert set(outcome.tables["comparisons"].query("term == 'group'")["contrast"]) == {"control vs lesion"}
    assert outcome.tables["probes"]["genotype"].tolist() == ["lesion", "control"]
    for figure in (study / "results/figures").glob("*.svg"):
        drawn = figure.read_text(encoding="utf-8")
        assert 0 < drawn.index("lesion") < drawn.index("control"), figure.name


def test_compare_agrees_with_run_on_the_studys_own_table(maze, tmp_path):
    study, outcome = maze
    copied = shutil.copy(study / "results/measures.csv", tmp_path)
    declared = {"strata": ["sex"], "reference": "lesion"}
    for table, options in (
        (study / "results/measures.csv", {}),
        (copied, declared),
        (outcome.tables["measures"], declared),
    ):
        assert_same_tests(
            et.compare(table, "genotype", **options).tables["comparisons"], outcome.tables["comparisons"]
        )
    assert {"goal_quadrant_share", "zone_left_share"} <= set(outcome.tables["comparisons"]["measure"])


@pytest.mark.parametrize("assay", ["openfield", "avoidance"])
def test_compare_agrees_with_run_in_other_arenas(assay, tmp_path):
    rng, time_s = np.random.default_rng(0), np.arange(0, 40, 0.2)
    for n in range(8):
        walk = 35 * np.sin(np.cumsum(rng.normal(0, 0.1, (len(time_s) - 15 * n, 2)), axis=0)) / 2**0.5
        et.Track(time_s[: len(walk)], walk).to_frame().to_csv(tmp_path / f"{n}.csv", index=False)
    rows = "".join(f"{n},{n}.csv,a{n},{'xy'[n % 2]}\n" for n in range(8))
    (tmp_path / "recordings.csv").write_text(f"recording,file,animal,group\n{rows}")
    arena = 'shape = "circle"\ncentre = [0, 0]\nradius = 40\nwidth_cm = 80\n'
    arena += "sector = { angle_deg = 0, width_deg = 60 }\n"
    turning = "rpm = 1\n" * (assay == "avoidance")
    (tmp_path / "study.toml").write_text(f'assay = "{assay}"\n{turning}[arenas.a]\n{arena}{ZONE % 0}')
    expected = et.run(tmp_path, workers=1).tables["comparisons"]
    assert expected.set_index("measure")["p"].notna()["zone_left_share"]
    assert_same_tests(et.compare(tmp_path / "results/measures.csv", "group").tables["comparisons"], expected)


def test_the_parts_of_one_course_of_emesis_are_compared_as_one_and_repeats_are_not():
    parts = {"had_emesis": [0, 1, 1], "latency_s": [100, 150, 210], "observed_s": 100, "episodes": [0, 1, 3]}
    parts |= {"retches": [0, 4, 24], "mean_retches": [np.nan, 4, 8], "animal": "a", "group": "g"}
    (row,) = compared(
        pd.DataFrame(parts | {"injection_s": ["0", "-100", "-200"]}), et.Design()
    ).table.to_dict("records")
    assert [row[name] for name in list(parts)[:6]] == [1, 150, 300, 4, 28, 7]
    assert len(compared(pd.DataFrame(parts), et.Design()).table) == 3


def test_a_track_in_memory_gets_the_numbers_of_its_study(maze):
    study, outcome = et.Study(maze[0]), maze[1]
    for name in study.recordings.query("exclude == ''")["recording"][::5]:
        row = outcome.tables["measures"].set_index("recording").loc[name]
        track, options = (
            et.read_track(Path(study, f"tracks/{name}.csv")),
            {"trial_limit_s": 60, "probe": row["probe"] == "1"},
        )
        found = et.watermaze.measures(track, study.arena(name), **options)
        assert found.tolist() == pytest.approx(
            pd.to_numeric(row[found.index]).astype(float).tolist(), nan_ok=True
        )
        spans = et.watermaze.strategies(track, study.arena(name), detail=True, **options).to_frame()
        pd.testing.assert_frame_equal(
            spans.iloc[:, 1:], study.results.timeline.of(name).to_frame().iloc[:, 1:]
        )
        labels = outcome.tables["strategies"].query("recording == @name")["label"].tolist()
        assert [x.label for x in et.watermaze.strategies(track, study.arena(name), **options)] == labels


def test_emesis_measures_zones_and_only_its_overlay_has_a_signal(tmp_path):
    def height(study):
        ethotrace(
            "overlay", study, "--recording", "026", "--end", 1, "-o", tmp_path / "a.mp4", "--workers", 1
        )
        with av.open(str(tmp_path / "a.mp4")) as video:
            return next(video.decode(video=0)).height

    study = copy_of("emesis", tmp_path / "study")
    with (study / "study.toml").open("a") as file:
        file.write('[arenas.cage]\nshape = "rectangle"\ncorners = [[0, 0], [999, 999]]\n' + ZONE % 999)
    assert et.run(study, workers=1).tables["measures"]["zone_left_share"].tolist() == pytest.approx([1, 1])
    with_signal = height(study)
    edit(study / "study.toml", 'assay = "emesis"', 'assay = "openfield"')
    edit(study / "study.toml", "[emesis]\nthreshold = 0.5\nacute_hours = 24\n", "")
    assert height(study) < with_signal


def test_the_shared_layers_name_no_assay():
    root, named = Path(et.__file__).parent, re.compile(rf"""["'./]({"|".join(ASSAYS)})\b""")
    files = [
        x
        for layer in ("study", "api", "web")
        for x in (root / layer).rglob("*")
        if x.suffix in (".py", ".js")
    ]
    code = {file: re.sub(r">>> .*", "", file.read_text(encoding="utf-8")) for file in files}
    assert len(files) > 40
    found = sorted((file.name, name) for file, text in code.items() for name in named.findall(text))
    assert found == [
        ("lab_sheet.py", "behaviour"),
        ("saved.py", "behaviour"),
    ]  # each is the header of a column
