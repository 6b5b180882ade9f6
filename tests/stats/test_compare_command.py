import pytest
from commands import edit, ethotrace, read

TABLE = """Animal,Drug,cohort,had_emesis,latency_s,episodes,observed_s,Weight (g),remark
026,vehicle,1,1,300,8,3600,41,
26,vehicle,1,1,420,12,3600,44,calm
3,vehicle,2,1,200,4,3600,47,
4,ondansetron,1,0,1800,0,1800,42,
5,ondansetron,2,1,900,2,1800,45,
6,ondansetron,2,1,1200,1,1800,51,
"""


@pytest.fixture
def table(tmp_path):
    (tmp_path / "table.csv").write_text(TABLE)
    return tmp_path / "table.csv"


def test_each_column_gets_the_test_for_its_kind(table, tmp_path):
    said = ethotrace("compare", table, "--by", "drug", "-o", tmp_path / "out.csv")
    result = read(tmp_path / "out.csv").set_index("measure")
    assert result.effect_type.to_dict() == {
        "had_emesis": "odds ratio",
        "latency_s": "hazard ratio",
        "episodes": "rate ratio",
        "Weight (g)": "difference",
    }
    assert list(result.effect[2:]) == pytest.approx([0.25, 2])
    assert set(result.animals) == {6}
    assert "cohort, remark" in said


def test_events_may_be_words(table, tmp_path):
    ethotrace("compare", table, "--by", "drug", "-o", tmp_path / "digits.csv")
    words = read(table).assign(Animal=list("abcdef"))
    words.assign(had_emesis=words.had_emesis == 1).to_csv(table, index=False)
    ethotrace("compare", table, "--by", "drug", "-o", tmp_path / "words.csv")
    assert read(tmp_path / "words.csv").equals(read(tmp_path / "digits.csv"))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (",44,", ",4o,", "line 3: weight_g '4o' is not a number"),
        ("3,vehicle", "3,Vehicle", "line 4: drug 'Vehicle' differs"),
        ("3,vehicle", "3,vehicle.", "line 4: drug 'vehicle.' differs"),
        ("00,", "00 s,", "line 2: latency_s '300 s'"),
        ("1,1,420", "1,2,420", "line 3: had_emesis '2'"),
        (",420,", ",-1,", "line 3: latency_s '-1'"),
        (",12,", ",-1,", "line 3: episodes '-1'"),
        ("ondansetron", "vehicle", "fewer than two groups"),
        ("Drug", "Dose", "no header with the columns animal, drug"),
    ],
)
def test_bad_input_is_named(table, tmp_path, old, new, words):
    edit(table, old, new)
    assert words in ethotrace("compare", table, "--by", "drug", "-o", tmp_path / "out.csv", fails=True)
    assert not (tmp_path / "out.csv").exists()


def test_measures_can_be_chosen_and_summarised(table, tmp_path):
    options = (
        "--measure",
        "weight (g)",
        "--measure",
        "episodes",
        "--primary",
        "Episodes",
        "--order",
        "ondansetron",
    )
    ethotrace(
        "compare",
        table,
        "--by",
        "drug",
        "-o",
        tmp_path / "out.csv",
        *options,
        "--summary",
        tmp_path / "n.csv",
    )
    result = read(tmp_path / "out.csv")
    assert list(result.measure + ": " + result.family) == ["episodes: primary", "Weight (g): all measures"]
    assert list(result.effect) == pytest.approx([4, -2])
    assert list(read(tmp_path / "n.csv")["mean"]) == pytest.approx([1, 8, 46, 44])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--measure", "height"), "'height' is not one of its measures"),
        (("--by", "drug"), "a column of their own"),
        (("--order", "water"), "No animal has the drug 'water'"),
        (("--cluster", "cage"), "cage"),
        (("--paired",), "no animal is under more than one drug"),
    ],
)
def test_a_design_that_the_table_lacks_is_named(table, tmp_path, options, words):
    assert words in ethotrace(
        "compare", table, "--by", "drug", "-o", tmp_path / "out.csv", *options, fails=True
    )
