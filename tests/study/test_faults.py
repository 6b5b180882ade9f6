"""Whatever goes wrong, nothing is lost, nothing stale passes as current, and the next run recovers."""

import os
import shutil
import signal
import subprocess
import sys
import unicodedata
from itertools import count
from pathlib import Path

import psutil
import pytest
from commands import alive, edit, ethotrace, read, start, tables, wait_until
from encoding import encode
from filming import act, follow
from stored import copy_of

from ethotrace.errors import InputError
from ethotrace.jobs import Runner
from ethotrace.study.folder import StudyFolder
from ethotrace.study.results import REPORT, Publication
from ethotrace.vision import pipeline

ONE = ("--workers", 1)
SOON_S = 120  # for a process to end on a busy machine; an idle worker that was left would stay for 300 s
posix = pytest.mark.skipif(os.name != "posix", reason="the fault is brought about by means of POSIX")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    study = copy_of("emesis", tmp_path_factory.mktemp("faults") / "study")
    (study / "labels/journal.jsonl").unlink()
    ethotrace("run", study, *ONE)
    return study


@pytest.fixture
def study(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "Zoë’s étude [2]")


def test_a_moved_study_is_current_and_is_not_tracked_again(study, finished, monkeypatch):
    monkeypatch.delattr(pipeline, "follow")
    assert "out of date" not in ethotrace("check", study)
    ethotrace("run", study, *ONE)
    assert tables(study) == tables(finished)


def test_a_changed_video_makes_the_results_out_of_date_until_the_next_run(study):
    before = read(study / "results/episodes.csv")
    one, other = (study / f"{name}.mp4" for name in ("026", "110"))
    contents = one.read_bytes(), other.read_bytes()
    for path, content in zip((other, one), contents, strict=True):
        times = path.stat()
        path.write_bytes(content)
        os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert "out of date: 026.mp4, 110.mp4 changed" in ethotrace("check", study)
    ethotrace("run", study, *ONE)
    after = read(study / "results/episodes.csv")
    assert (
        after.query("recording == '026'")["start_s"].tolist()
        == before.query("recording == '110'")["start_s"].tolist()
    )
    assert "out of date" not in ethotrace("check", study)


def test_a_video_that_changes_while_it_is_tracked_leaves_nothing_in_the_cache(study, monkeypatch):
    shutil.rmtree(study / "cache/outlines")
    track = pipeline.follow

    def meanwhile(*arguments):
        with (study / "026.mp4").open("ab") as video:
            video.write(b"more")
        return track(*arguments)

    monkeypatch.setattr(pipeline, "follow", meanwhile)
    assert "026.mp4 changed while it was in use" in ethotrace("run", study, *ONE, fails=True)
    assert not list(study.glob("cache/outlines/*"))


def test_a_run_that_fails_says_so_beside_the_earlier_results(study, finished):
    edit(study / "study.toml", "threshold = 0.5", "rate_hz = [20, 40]")
    assert "too low for retches" in ethotrace("run", study, *ONE, fails=True)
    assert tables(study) == tables(finished)
    assert (study / "results/UNFINISHED-run.txt").exists()
    assert "out of date" in ethotrace("check", study)


def test_every_cache_file_may_be_damaged_at_once(study, finished):
    for number, path in enumerate(sorted(study.glob("cache/*/*"))):
        content = bytearray(path.read_bytes())
        content[len(content) // 2] ^= 1
        path.write_bytes([content, content[:100], b""][number % 3])
    (study / "cache/outlines/.0123.draft.npz").write_bytes(b"half")
    ethotrace("run", study, *ONE)
    assert tables(study) == tables(finished)
    assert not list(study.rglob("*.draft*"))


class Killed(BaseException):
    pass


@pytest.mark.parametrize("fault", [Killed, PermissionError])
def test_results_are_never_mixed_whichever_rename_fails(tmp_path, monkeypatch, fault):
    def publish(folder, content, names):
        with REPORT.publishing(folder, {"made": content}) as draft:
            for name in names:
                (draft / name).write_text(content)

    def standing(folder):
        return {path.name: path.read_text() for path in (*folder.glob("*.csv"), *folder.glob("*.html"))}

    rename, old, new = Path.replace, ("a.csv", "gone.csv", "report.html"), ("a.csv", "report.html", "z.csv")
    for failing in range(9):
        folder, steps = tmp_path / str(failing), count()
        publish(folder, "old", old)

        def unreliable(path, target, failing=failing, steps=steps):
            if next(steps) == failing:
                raise fault
            return rename(path, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", unreliable)
            if failing < 8:
                with pytest.raises(fault):
                    publish(folder, "new", new)
            else:  # every step has been tried
                publish(folder, "new", new)
        left = standing(folder)
        assert len(set(left.values())) <= 1
        assert "report.html" not in left or tuple(sorted(left)) in (old, new)
        assert (folder / REPORT.warning).exists() == (failing < 8)
        if fault is PermissionError and failing <= 3:  # a table that is open in a spreadsheet
            assert (left, REPORT.read_record(folder)["made"]) == (dict.fromkeys(old, "old"), "old")
        publish(folder, "newer", ["b.csv", "report.html"])
        assert standing(folder) == {"b.csv": "newer", "report.html": "newer"}


@posix
def test_a_full_disk_loses_no_label_and_no_result(study, finished):
    def with_room_for(size, *arguments):
        import resource

        process = start(
            *arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
        )
        said = process.communicate()[0]
        assert (process.returncode, "is full" in said, "Traceback" in said) == (1, True, False), said

    for name, rows in (("few.csv", 1), ("many.csv", 100)):
        (study / name).write_text(
            "recording,start_s,end_s,label\n" + "".join(f"026,{x},{x}.5,scored\n" for x in range(rows))
        )
    with_room_for(5000, "run", study, *ONE)
    assert tables(study) == tables(finished)
    ethotrace("labels", "import", study, study / "few.csv")
    with_room_for(5000, "labels", "import", study, study / "many.csv")
    assert len(StudyFolder.open(study).journal.labels()) == 1
    assert "Imported 99 labels" in ethotrace("labels", "import", study, study / "many.csv")


def busy(study):
    """A run that has started its workers, and those."""
    shutil.rmtree(study / "cache")
    run = start("run", study, "--workers", 2, start_new_session=True)
    wait_until(lambda: list(study.glob("cache/scans/*")))
    return run, run.children(recursive=True)


@posix
def test_ctrl_c_stops_at_once_and_leaves_no_worker(study):
    run, workers = busy(study)
    os.killpg(run.pid, signal.SIGINT)
    said = run.communicate(timeout=SOON_S)[0]
    assert (run.returncode, said.strip()) == (130, "Stopped. What was finished is kept for the next run.")
    assert len(workers) >= 2
    wait_until(lambda: not alive(workers), SOON_S)


def test_a_killed_run_leaves_no_worker_and_no_lock(study, finished):
    run, workers = busy(study)
    run.suspend()
    assert "in use by another run" in ethotrace("run", study, fails=True)
    run.kill()
    wait_until(lambda: not alive(workers), SOON_S)
    run.communicate()
    assert "out of date" in ethotrace("check", study)
    ethotrace("run", study, *ONE)
    assert tables(study) == tables(finished)


@pytest.mark.parametrize("deaths", [1, 9])
def test_a_killed_worker_is_replaced_but_not_for_ever(tmp_path, deaths):
    def square(number):
        if number == 2 and (died := len(list(tmp_path.iterdir()))) < deaths:
            (tmp_path / str(died)).touch()
            psutil.Process().kill()
        return number**2

    if deaths == 1:
        assert Runner(2).map("Squaring", square, range(5)) == [0, 1, 4, 9, 16]
    else:
        with pytest.raises(InputError, match="lack of memory"):
            Runner(2).map("Squaring", square, range(5))


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_accents_in_file_names_may_be_stored_either_way(finished, tmp_path, form):
    folder = tmp_path / unicodedata.normalize(form, "vidéos d’été [1]")
    folder.mkdir()
    for number, name in enumerate(("026", "110"), 1):
        shutil.copyfile(
            finished / f"{name}.mp4", folder / unicodedata.normalize(form, f"Zoë part{number}.mp4")
        )
    shutil.copyfile(finished / "026.mp4", folder / unicodedata.normalize(form, "Chloé [b].mp4"))
    for added in (2, 0):
        assert f"Added {added} recordings" in ethotrace("init", tmp_path / "s", folder, "--assay", "emesis")
    assert [len(x.files) for x in StudyFolder.open(tmp_path / "s").recordings] == [1, 2]
    assert "0 problems" in ethotrace("check", tmp_path / "s")


def test_a_name_that_the_console_cannot_show_is_no_error(tmp_path):
    study = copy_of("classes", tmp_path / "迷路")
    command = [sys.executable, "-m", "ethotrace", "labels", "export", study, "-o", study / "out.csv"]
    assert b"Wrote 20 labels" in subprocess.check_output(
        command, env={**os.environ, "PYTHONIOENCODING": "cp1252"}
    )


def test_a_new_frame_rate_for_a_bare_stream_gives_new_times(tmp_path):
    video = encode(tmp_path / "bare.h264", act("", 2).frames)
    ends_s = [follow(video, fps=fps).track().time_s[-1] for fps in (30, 25)]
    assert ends_s == pytest.approx([59 / 30, 59 / 25])


def test_an_edit_during_a_run_leaves_its_results_out_of_date(study, monkeypatch):
    begin = Publication.begin

    def meanwhile(*arguments):
        (study / "recordings.csv").write_text(design.replace("drug", "other"))
        begin(*arguments)

    design = (study / "recordings.csv").read_text()
    monkeypatch.setattr(Publication, "begin", meanwhile)
    assert "out of date: recordings.csv changed" in ethotrace("run", study, *ONE)


def test_an_edited_table_is_kept(study):
    (study / "results/candidates.csv").write_text("my own verdicts")
    assert "had been edited" in ethotrace("run", study, *ONE)
    assert [path.read_text() for path in study.glob("results/kept-*/*")] == ["my own verdicts"]


def test_with_the_record_lost_no_old_table_stays_among_the_new(study):
    (study / "results/provenance.json").write_text("")
    edit(study / "recordings.csv", "drug", "vehicle")
    ethotrace("run", study, *ONE)
    assert not (study / "results/comparisons.csv").exists()
    assert list(study.glob("results/kept-*/comparisons.csv"))
