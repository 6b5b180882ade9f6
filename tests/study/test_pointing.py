"""Pointing at the animal, in a lone video and in a study. Only the first test has the real teacher."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import astuple
from importlib.util import find_spec

import numpy as np
import pytest
from commands import edit, ethotrace, read, tables
from filming import act
from pointing import NOTHING, STORED, click_on, distances, film, hooded, replace_teacher, words_for
from stored import FORMAT_1

import ethotrace as et
from ethotrace.io.bundles import read_bundle, write_bundle
from ethotrace.io.clicks import read_clicks
from ethotrace.io.encode import write_video
from ethotrace.model import Bundle
from ethotrace.study.folder import StudyFolder
from ethotrace.study.last_run import LastRun

ONE = ("--workers", 1)
TRACKER = "models/tracker-240x176.npz"


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    """The folder of two short clips that the stored tracker has not seen, and their takes."""
    folder = tmp_path_factory.mktemp("clips")
    return folder, {name: film(folder / f"{name}.mp4", 3, seed) for seed, name in enumerate("ab", 1)}


@pytest.fixture
def takes(clips, tmp_path, monkeypatch):
    """The test works in a study of those clips."""
    monkeypatch.chdir(shutil.copytree(clips[0], tmp_path / "study"))
    (tmp_path / "study/study.toml").write_text('assay = "emesis"\n')
    (tmp_path / "study/recordings.csv").write_text("recording,file,animal\n026,a.mp4,a\nb,b.mp4,b\n")
    return clips[1]


@pytest.fixture
def study(takes, tmp_path):
    return tmp_path / "study"


@pytest.fixture
def lessons(monkeypatch):
    return replace_teacher(monkeypatch.setattr)


def assert_follows(track, take):
    assert distances(track, take.centre).max() < 2
    assert np.percentile(distances(track, take.spine[:, 0], "nose_"), 95) < 5
    assert np.percentile(distances(track, take.spine[:, -1], "tail_"), 95) < 5


def stored(study):
    return [(row.recording, row.click) for row in read_clicks(study / "labels/clicks.csv")]


@pytest.mark.skipif(
    not (find_spec("torch") and find_spec("transformers")) and not os.environ.get("ETHOTRACE_TEST_TEACHER"),
    reason="the extra `teach` is not installed",
)
def test_one_click_teaches_what_the_unaided_tracker_cannot_follow(tmp_path):
    take, output = film(clip := tmp_path / "hooded.mp4"), tmp_path / "track.csv"
    assert "no track is given" in ethotrace("track", clip, "-o", output, *ONE)
    ethotrace("track", clip, "-o", output, *words_for(click_on(take, 2)), *ONE)
    assert_follows(read(output), take)


def test_a_saved_tracker_follows_the_animal_with_no_torch(takes, study, tmp_path, monkeypatch):
    """On any number of workers, none of which may import it."""
    for name in ("torch", "transformers"):
        (tmp_path / f"{name}.py").write_text(f"open({str(tmp_path / 'imported')!r}, 'w').close()")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    given = ["track", "a.mp4", "b.mp4", "--tracker", str(STORED), "-o"]
    subprocess.run([sys.executable, "-m", "ethotrace", *given, "two.csv", "--workers", "2"], check=True)
    assert not (tmp_path / "imported").exists()
    ethotrace(*given, "one.csv", *ONE)
    assert (study / "one.csv").read_bytes() == (study / "two.csv").read_bytes()
    track = read("one.csv")
    assert_follows(track[:75], takes["a"])
    assert_follows(track[75:], takes["b"])


def test_taught_tracking_resumes(takes):
    source, totals = et.Source(["a.mp4", "b.mp4"], tracker=STORED), set()

    def interrupt(stage, done, total):
        if (stage, done) == ("Tracking", 1):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        et.track(source, "out.csv", workers=1, progress=interrupt)
    et.track(source, "out.csv", workers=1, progress=lambda stage, _, total: totals.add((stage, total)))
    assert {total for stage, total in totals if stage == "Tracking"} == {1}
    assert_follows(read("out.csv")[75:], takes["b"])


def test_without_the_extra_teaching_says_what_to_install(study, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    for command in (
        ("track", "a.mp4", "-o", "out.csv"),
        ("teach", "a.mp4", "-o", "rig.npz"),
        ("teach", study, "--recording", "b"),
    ):
        assert 'pip install ".[teach]"' in ethotrace(*command, "--animal", 9, 9, fails=True)
    assert not (study / "labels").exists()


@pytest.mark.parametrize(
    ("words", "clicks"),
    [
        ("--animal 5 6", [(5, 6, 0, True)]),
        ("--at=1.5 --animal=5 6", [(5, 6, 1.5, True)]),
        ("--animal 5 6 --not-animal 7 8", [(5, 6, 0, True), (7, 8, 0, False)]),
        (
            "--animal 5 6 --at 2 --not-animal 7 8 --at 0 --animal 9 9.5 --at 1",
            [(5, 6, 2, True), (7, 8, 0, False), (9, 9.5, 1, True)],
        ),
    ],
)
def test_each_time_goes_with_its_click(takes, lessons, words, clicks):
    ethotrace("teach", "a.mp4", *words.split(), "-o", "rig.npz")
    assert [astuple(click) for click in lessons[0][0].clicks] == clicks


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("--at 1", "there is none"),
        ("--animal 5 6 --not-animal 7 8 --at 1", "once after each"),
        ("--not-animal 7 8", "a click on the animal too"),
        ("--animal nan 6", "no place in a video"),
        ("--animal 5 6 --at -1", "no place in a video"),
        ("--animal left 6 --animal 5 6", "takes two numbers"),
        ("--animal 5 177", "outside the picture of 240 × 176"),
        ("--animal 5 6 --at 3.5", "past the end"),
        ("--tracker rig.npz --animal 241 6", "outside the picture"),
        ("--tracker rig.npz --not-animal 5 6", "learns nothing"),
        ("--tracker absent.npz", "does not exist"),
        ("--tracker b.mp4", "`ethotrace teach`"),
        ("--tracker other.npz", "but a taught tracker is needed"),
    ],
)
def test_clicks_that_cannot_be_meant_are_refused_before_teaching(study, lessons, words, reason):
    shutil.copyfile(STORED, "rig.npz")
    shutil.copyfile(FORMAT_1 / "emesis/models/default.npz", "other.npz")
    assert reason in ethotrace("track", "a.mp4", "-o", "out.csv", *words.split(), fails=True)
    assert (lessons, list(study.glob("*out.csv*"))) == ([], [])


def test_a_tracker_for_another_size_is_refused(takes, study):
    act("", 1, width=200).save(study / "narrow.mp4")
    said = ethotrace("track", "narrow.mp4", "--tracker", STORED, "-o", "out.csv", fails=True)
    assert "pictures of 240 × 176, but narrow.mp4 has 200 × 176" in said


def test_every_command_on_a_lone_video_takes_clicks(takes, lessons):
    click = click_on(takes["a"])
    assert "in view for 3.0 s" in ethotrace("emesis", "a.mp4", "-o", "out.csv", *words_for(click), *ONE)
    assert "Note" not in ethotrace("sheet", "a.mp4", "-o", "out.png", *words_for(click), *ONE)
    ethotrace("overlay", "a.mp4", "-o", "out.mp4", "--end", 0.2, *words_for(click), *ONE)
    assert et.read_video(et.Source("a.mp4", clicks=[click]), workers=1).track.seen.all()
    assert [recording.clicks for (recording,) in lessons] == [(click,)] * 4


def test_with_a_saved_tracker_a_click_says_which_animal(study):
    (left, first), (right, second) = hooded(3, 1), hooded(3, 2)
    write_video(study / "a.mp4", [np.hstack(pair) for pair in zip(first, second, strict=True)], 25)
    with pytest.MonkeyPatch.context() as patch:
        replace_teacher(patch.setattr)
        ethotrace("teach", "a.mp4", *words_for(click_on(left)), "-o", "rig.npz")
    click = click_on(right)
    ethotrace(
        "track", "a.mp4", "--tracker", "rig.npz", "--animal", click.x + 240, click.y, "-o", "out.csv", *ONE
    )
    assert distances(read("out.csv"), right.centre + 240).max() < 2


def test_a_study_is_taught_once_and_can_go_back(study, takes, lessons):
    assert "ethotrace teach STUDY --recording" in ethotrace("run", study, *ONE, fails=True)
    click = click_on(takes["a"], 1)
    for _ in range(2):
        assert "1 click, for 2 recordings" in ethotrace(
            "teach", study, "--recording", "026", *words_for(click), *ONE
        )
    assert (study / "labels/clicks.csv").read_text() == (
        f"recording,at_s,x,y,is_animal\n026,1,{click.x},{click.y},yes\n"
    )

    assert "teach" not in ethotrace("run", study, *ONE).replace(str(study), "")
    assert distances(et.Study(study).track("b").to_frame(), takes["b"].centre).max() < 2
    assert "Note" not in ethotrace("sheet", study, "--recording", "b", "-o", "out.png", *ONE)
    assert {TRACKER, "labels/clicks.csv"} < set(
        json.loads((study / "results/provenance.json").read_text())["sha256"]
    )
    assert list(LastRun(study, StudyFolder.open(study).journal.clocks).inputs) == [
        study / "a.mp4",
        study / "b.mp4",
    ]
    report = (study / "results/report.html").read_text(encoding="utf-8")
    assert "In every video, the animal was found by a taught tracker" in report
    assert "difference from the background" not in report
    assert "0 problems" in (said := ethotrace("check", study))
    assert "clicks" not in said

    edit(study / "labels/clicks.csv", "yes\n", "yes\nb,2,5,6,no\n")
    assert "labels/clicks.csv changed" in et.Study(study).outdated[0]
    assert f"The clicks have changed since {TRACKER} was taught" in ethotrace("check", study)
    assert "The clicks have changed" in ethotrace("run", study, *ONE)
    ethotrace("teach", study, *ONE)
    assert [recording.clicks for recording in lessons[-1]] == [(click,), (et.Click(5, 6, 2, False),)]
    said = ethotrace("check", study)
    assert (f"{TRACKER} changed" in said, "The clicks have changed" in said) == (True, False)

    ethotrace("teach", study, "--recording", "b", "--forget", *ONE)
    assert stored(study) == [("026", click)]
    ethotrace("teach", study, "--forget")
    assert "no track is given" in ethotrace("run", study, *ONE, fails=True)
    assert {path.name for path in study.glob("*/*.bak")} == {"clicks.csv.1.bak", "tracker-240x176.npz.1.bak"}


def test_a_click_that_fails_is_not_kept(study, takes, lessons):
    ethotrace("teach", study, "--recording", "026", *words_for(click_on(takes["a"])), *ONE)
    before = [(study / name).read_bytes() for name in ("labels/clicks.csv", TRACKER)]
    for place in (NOTHING, (500, 5)):
        ethotrace("teach", study, "--recording", "026", "--forget", "--animal", *place, *ONE, fails=True)
    assert [(study / name).read_bytes() for name in ("labels/clicks.csv", TRACKER)] == before


def test_rigs_are_parted_by_their_column_and_their_size(study, takes, lessons):
    act("", 2, width=200).save(study / "c.mp4")
    shutil.copyfile(study / "b.mp4", study / "d.mp4")
    (study / "recordings.csv").write_text(
        "recording,file,Rig\na,a.mp4,../Box 1\nb,b.mp4,2\nc,c.mp4,../Box 1\nd,d.mp4,../box  1\n"
    )
    (study / "labels").mkdir()
    (study / "labels/clicks.csv").write_text("recording,at_s,x,y,is_animal\na,0,9,9,yes\nc,0,3,3,yes\n")
    assert "No tracker has been taught from the clicks in a" in ethotrace("check", study, fails=True)
    assert "Nothing like an animal" in ethotrace("teach", study, *ONE, fails=True)
    assert [[recording.id for recording in lesson] for lesson in lessons] == [["a", "d"], ["c"]]
    (saved,) = (study / "models").iterdir()
    assert saved.match("tracker-_box_1-*-240x176.npz")
    problems = et.run(study, workers=1).tables["measures"].set_index("recording")["problem"].dropna()
    assert list(problems.index) == ["b"]
    assert "In 2 of the 3 videos" in (study / "results/report.html").read_text(encoding="utf-8")
    edit(study / "recordings.csv", "Rig", "box")
    assert f"models/{saved.name} serves no recording" in ethotrace("check", study, fails=True)


def test_a_rig_is_not_compared(tmp_path):
    study = shutil.copytree(FORMAT_1 / "watermaze", tmp_path / "study")
    shutil.rmtree(study / "models")
    notes, before = et.run(study, workers=1).notes, tables(study)
    design = read(study / "recordings.csv")
    design.assign(rig=np.arange(len(design)) % 3).to_csv(study / "recordings.csv", index=False)
    assert et.run(study, workers=1).notes == notes
    assert tables(study)["comparisons.csv"] == before["comparisons.csv"]
    assert "rig" in read(study / "results/measures.csv")
    assert "rig" not in set(
        et.compare(study / "results/measures.csv", "group").tables["comparisons"]["measure"]
    )


def test_a_tracker_passes_between_a_lone_video_and_a_study(study, takes):
    assert "for 2 recordings" in ethotrace("teach", study, "--tracker", STORED, *ONE)
    assert "tracker" not in ethotrace("check", study)
    assert et.Study(study).track("026").seen.all()
    ethotrace("track", "b.mp4", "--tracker", study / TRACKER, "-o", "out.csv", *ONE)
    assert_follows(read("out.csv"), takes["b"])
    assert "keeps its own" in ethotrace(
        "sheet", study, "--recording", "b", "--animal", 5, 6, "-o", "a.png", fails=True
    )


@pytest.mark.parametrize("damage", ["cut short", "an array gone", "renamed"])
def test_a_damaged_tracker_is_mended_by_teaching(study, takes, lessons, damage):
    ethotrace("teach", study, "--recording", "026", *words_for(click_on(takes["a"])), *ONE)
    path = study / TRACKER
    if damage == "cut short":
        path.write_bytes(path.read_bytes()[:1000])
    elif damage == "an array gone":
        bundle = read_bundle(path)
        write_bundle(path, Bundle(dict(list(bundle.arrays.items())[1:]), bundle.facts))
    else:
        ethotrace("teach", act("", 1, width=200).save(study / "c.mp4"), "--animal", 9, 9, "-o", path)
    for command in ("check", "run"):
        said = ethotrace(command, study, fails=True)
        assert (path.name in said, "`ethotrace teach`" in said, "train" in said) == (True, True, False)
    ethotrace("teach", study, *ONE)
    ethotrace("check", study)


def test_clicks_from_a_spreadsheet_mean_the_same_and_keep_their_remarks(study, lessons):
    (study / "labels").mkdir()
    path = study / "labels/clicks.csv"
    path.write_text(
        "X;Y;Recording;Is animal;At (s);Remark\r\n10,5;20;026;TRUE;0:00:01,125;hood\r\n", "utf-8-sig"
    )
    ethotrace("teach", study, "--recording", "b", "--not-animal", 1.25, 2, *ONE)
    assert stored(study) == [("026", et.Click(10.5, 20, 1.125)), ("b", et.Click(1.25, 2, 0, False))]
    assert read(path)["Remark"].fillna("").tolist() == ["hood", ""]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("26,0,5,6,yes", "line 2: recordings.csv has no recording '26'"),
        ("026,,5,6,yes", "line 2: a click needs"),
        ("026,0,5,6,", "line 2: `is_animal`"),
        ("026,0,5,6,no", "no click on the animal"),
        ("026,9,5,6,yes", "past the end"),
    ],
)
def test_a_slip_in_the_clicks_is_named(study, lessons, row, reason):
    (study / "labels").mkdir()
    (study / "labels/clicks.csv").write_text(f"recording,at_s,x,y,is_animal\n{row}\n")
    assert reason in ethotrace("teach", study, *ONE, fails=True)
    assert lessons == []
