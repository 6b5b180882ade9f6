"""Which file labels came from, and whose they are."""

import json
import shutil
from itertools import permutations

import pytest
from commands import ethotrace
from labelling import COLUMNS, exported, field, give, save

ANNA = [("a", n, n + 1, "groom") for n in (1, 5, 9, 13)]
BEN = [("a", n, n + 1, "groom") for n in (1, 21, 25, 29)]
WATCHED = [("a", 0, 60, "scored")]


@pytest.fixture
def study(tmp_path):
    return field(tmp_path / "study")


def bring(study, path, rows, *options):
    return ethotrace("labels", "import", study, save(path, rows), *options)


@pytest.mark.parametrize("moved", ["nothing", "study", "scores", "folder"])
def test_replacing_touches_only_its_own_file(study, tmp_path, moved):
    ben = tmp_path / "scores/ben"
    bring(study, tmp_path / "scores/anna/scores.csv", ANNA)
    assert "Withdrew 0" in bring(study, ben / "scores.csv", BEN, "--replace")
    if moved == "study":
        study = shutil.move(study, tmp_path / "archive/2027")
    elif moved == "scores":
        ben = shutil.move(ben.parent, tmp_path / "elsewhere") / "ben"
    elif moved == "folder":
        ben = ben.rename(ben.with_name("benjamin"))
    bring(study, ben / "scores.csv", BEN[:3], "--replace")
    assert exported(study) == ANNA + BEN[:3]
    bring(study, ben / "scores.csv", [("a", 50, 51, "groom")], "--replace")
    assert exported(study) == [*ANNA, ("a", 50, 51, "groom")]


@pytest.mark.parametrize("earlier", [[ANNA, BEN], [ANNA]])
def test_replacing_tells_apart_the_bare_names_of_format_1(study, earlier):
    (study / "labels").mkdir()
    added = [[dict(zip(COLUMNS, (*row, ""), strict=True), events_s=[]) for row in rows] for rows in earlier]
    lines = [json.dumps({"format": 1, "source": "scores.csv", "withdraw": [], "add": add}) for add in added]
    (study / "labels/journal.jsonl").write_text("\n".join(lines) + "\n")
    said = give(study, BEN[:3], "--replace", name="ben/scores.csv")
    assert ("nothing shows that it was this file" in said) == (BEN not in earlier)
    assert exported(study) == ANNA + BEN[:3]
    give(study, ANNA[:3], "--replace", name="anna/scores.csv")
    assert exported(study) == ANNA[:3] + BEN[:3]


@pytest.mark.parametrize(
    ("names", "extra"), [(("anna/scores.csv", "ben/scores.csv"), []), (("anna.csv", "ben.csv"), WATCHED)]
)
def test_files_that_name_no_rater_can_show_that_there_were_two(tmp_path, names, extra):
    files = list(zip(names, (ANNA + extra, ANNA[:2] + extra), ("anna", "ben"), strict=True))
    for number, order in enumerate(permutations(files)):
        study = field(tmp_path / str(number))
        for name, rows, _ in order * 2:
            give(study, rows, name=name)
        assert sorted(exported(study, 5)) == sorted((*row, who) for _, rows, who in files for row in rows)
        ethotrace("labels", "export", study, "-o", study / "out.csv")
        assert "Imported 0" in ethotrace("labels", "import", study, study / "out.csv")
        give(study, [("a", 9, 10, "rear")], name="corrections.csv")
        assert exported(study, 5)[-1] == ("a", 9, 10, "rear", "consensus")


def test_naming_the_rater_later_doubles_nothing_and_spares_other_raters(study):
    give(study, ANNA)
    give(study, ANNA, "--rater", "anna")
    give(study, BEN, "--rater", "ben", "--replace")
    assert exported(study, 5) == [(*row, "anna") for row in ANNA] + [(*row, "ben") for row in BEN]
    named = save(study / "named.csv", [(*ANNA[0], "anna")])
    assert "by the rater anna, not ben" in ethotrace(
        "labels", "import", study, named, "--rater", "ben", fails=True
    )


def test_a_copy_of_a_file_is_no_second_rater(study):
    give(study, ANNA + WATCHED, name="anna/scores.csv")
    assert "Imported 0" in give(study, ANNA + WATCHED, name="backup/scores.csv")


def test_a_file_that_scores_on_under_a_new_name_is_no_second_rater(study):
    monday = [*ANNA, ("a", 0, 20, "scored")]
    give(study, monday, name="monday.csv")
    assert "Imported 2 labels" in give(study, [*monday, BEN[1], ("a", 20, 40, "scored")], name="tuesday.csv")
    assert {row[4] for row in exported(study, 5)} == {""}
