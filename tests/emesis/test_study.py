"""From simulated video to results, with people's verdicts, training and validation."""

import shutil

import av
import numpy as np
import pandas as pd
import pytest
from commands import edit, ethotrace, read
from encoding import encode
from filming import act, follow

from ethotrace.assays.emesis import candidates
from ethotrace.assays.emesis.cascade import Cascade
from ethotrace.jobs import Runner
from ethotrace.model import Span
from ethotrace.shape.anatomy import ANATOMY
from ethotrace.study.folder import StudyFolder
from ethotrace.vision import pipeline

SCRIPT = "typical walk typical walk curved walk typical sniff:1 walk"
ONE = ("--workers", 1)


def make_study(folder, takes):
    folder.mkdir()
    for name, take in takes.items():
        take.save(folder / f"{name}.mp4")
    (folder / "study.toml").write_text('assay = "emesis"\n[emesis]\nthreshold = 0.5\n')
    rows = [f"{name},{name}.mp4,{name},cisplatin" for name in takes]
    (folder / "recordings.csv").write_text("\n".join(["recording,file,animal,group", *rows]))
    return folder


def label(study, rows, name="scores.csv"):
    pd.DataFrame(rows, columns=["recording", "start_s", "end_s", "label"]).to_csv(study / name, index=False)
    ethotrace("labels", "import", study, study / name)


def episodes(study, *options):
    ethotrace("run", study, *ONE, *options)
    return read(study / "results/episodes.csv")


@pytest.fixture(scope="module")
def takes():
    return {"026": act(SCRIPT, 22, seed=600), "110": act(SCRIPT, 22, seed=601)}


@pytest.fixture(scope="module")
def first_run(takes, tmp_path_factory):
    study = make_study(tmp_path_factory.mktemp("emesis") / "study", takes)
    episodes(study)
    return study


@pytest.fixture
def study(first_run, tmp_path):
    return shutil.copytree(first_run, tmp_path / "moved")


@pytest.fixture
def truth(takes):
    return [(name, x.start_s, x.end_s, "emesis") for name, take in takes.items() for x in take.episodes]


def test_a_run_gives_each_episode_with_its_retches_and_a_clip(first_run, truth):
    found = read(first_run / "results/episodes.csv")
    assert found["recording"].tolist() == [row[0] for row in truth]
    assert found["start_s"].tolist() == pytest.approx([row[1] for row in truth], abs=0.25)
    assert len(read(first_run / "results/retches.csv")) == found["retches"].sum()
    assert read(first_run / "results/measures.csv")["episodes"].tolist() == [4, 4]
    with av.open(str(first_run / "results" / found["clip"][0])) as clip:
        assert clip.streams.video[0].frames > 30 * found["duration_s"][0]
    assert {"counts", "latency", "raster", "time-course", "retches", "phases", "episode", "shape-modes"} <= {
        path.stem for path in (first_run / "results/figures").glob("*.svg")
    }


def test_the_table_of_animals_names_their_clips_and_a_short_study_has_no_delayed_phase(first_run):
    results = first_run / "results"
    animals, found = read(results / "animal_summary.csv"), read(results / "episodes.csv")
    assert animals["observed_h"].tolist() == pytest.approx([22 / 3600] * 2, abs=1e-4)
    assert animals["latency_s"].tolist() == found.groupby("recording")["start_s"].min().tolist()
    assert [x.split() for x in animals["clips"]] == found.groupby("recording")["clip"].agg(list).tolist()
    assert not any("delayed" in x.read_text("utf-8") for x in (results / "figures").glob("*.svg"))


def test_a_new_threshold_neither_tracks_nor_searches_again(study, monkeypatch):
    monkeypatch.delattr(pipeline, "follow")
    monkeypatch.delattr(candidates, "find_bouts")
    edit(study / "study.toml", "threshold = 0.5", "threshold = 1")
    assert len(episodes(study)) == 0
    assert len(read(study / "results/candidates.csv")) >= 8
    assert read(study / "results/measures.csv")["had_emesis"].tolist() == [0, 0]


def test_verdicts_override_the_detector_and_survive_a_rerun(study):
    first, second, third, fourth = (
        read(study / "results/episodes.csv").query("recording == '026'").itertuples()
    )
    label(
        study,
        [
            ("026", first.start_s, first.end_s, "not_emesis"),
            ("026", second.start_s - 0.2, second.end_s + 0.3, "emesis"),  # corrected
            ("026", third.end_s + 0.4, None, "emesis"),  # a late key press
            ("026", 21, 21.5, "emesis"),  # one that the detector missed
            ("110", 0, 22, "scored"),  # watched throughout, and nothing seen
        ],
    )
    shutil.rmtree(study / "cache" / "bouts")
    found = episodes(study)
    assert found["start_s"].tolist() == pytest.approx(
        [second.start_s - 0.2, third.start_s, fourth.start_s, 21]
    )
    assert found["retches"].tolist()[:3] == [second.retches, third.retches, fourth.retches]
    assert found["reviewed"].tolist() == [1, 1, 0, 1]
    assert read(study / "results/animals.csv")["episodes"].tolist() == [4, 0]
    label(
        study,
        [("026", first.start_s, first.end_s, "emesis"), ("026", 21, 21.5, "not_emesis")],
        "second look.csv",
    )
    assert episodes(study)["start_s"].tolist()[::3] == pytest.approx([first.start_s, fourth.start_s])


def test_late_key_presses_train_a_model_that_works_elsewhere(study, truth, takes, tmp_path):
    label(study, [(name, start + 1, end + 1, what) for name, start, end, what in truth if name == "026"])
    for method in ("default", "huang"):
        ethotrace("train", study, "--method", method, *ONE)
    ethotrace(
        "emesis", study / "110.mp4", "--model", study / "models/default.npz", "-o", tmp_path / "out.csv", *ONE
    )
    assert read(tmp_path / "out.csv")["start_s"].tolist() == pytest.approx(
        [x.start_s for x in takes["110"].episodes], abs=0.25
    )
    assert episodes(study, "--method", "huang").query("reviewed == 1")["start_s"].tolist() == pytest.approx(
        [row[1] for row in truth[:4]], abs=0.25
    )


def test_rejections_lower_the_confidence_of_like_bouts_in_other_animals(study, truth):
    before = read(study / "results/episodes.csv").query("recording == '110'")["confidence"]
    label(study, [(name, start, end, "not_emesis") for name, start, end, _ in truth if name == "026"])
    ethotrace("train", study, *ONE)
    assert episodes(study)["confidence"].sum() < 0.7 * before.sum()


def test_only_watched_time_can_hold_a_false_alarm(study, truth):
    label(study, truth[1:])
    assert "False alarms are unknown" in ethotrace("validate", study, *ONE)
    assert (
        read(study / "results/validation.csv")[["predicted", "fold"]].to_numpy().tolist()
        == [["emesis", 1]] * 3 + [["emesis", 2]] * 4
    )
    label(study, [("026", 0, 9999, "scored")], "watched.csv")
    ethotrace("validate", study, *ONE)
    table = read(study / "results/validation_by_day.csv").set_index(["method", "animal"])
    assert table.loc[("default", "026"), ["scored", "detected", "false_alarms"]].tolist() == [3, 3, 1]
    assert table.loc[("default", "026"), "false_alarms_per_hour"] == pytest.approx(3600 / 22)
    assert pd.isna(table.loc[("default", "110"), "false_alarms"])
    assert table.loc["huang", "scored"].sum() == 7
    assert (study / "results/report.html").exists()


def test_validation_never_trains_on_the_animal_that_it_classifiers(study, truth, monkeypatch):
    from ethotrace.assays.emesis import detectors

    seen, adapt = [], detectors.adapt
    monkeypatch.setattr(
        detectors,
        "adapt",
        lambda classifier, own: seen.append([x.animal for x in own]) or adapt(classifier, own),
    )
    label(study, truth)
    ethotrace("validate", study, *ONE)
    assert seen == [["110"], ["026"]]


def test_an_episode_across_a_chunk_or_a_file_counts_once(takes, tmp_path, monkeypatch):
    take = takes["026"]
    cut, frames = round(15 * (take.episodes[0].start_s + take.episodes[0].end_s)), list(take.frames)
    parts = encode(tmp_path / "1.mp4", frames[:cut]), encode(tmp_path / "2.mp4", frames[cut:])
    video, found = follow(*parts, chunk_s=0.9), {}
    for chunks in (1, 99):
        monkeypatch.setattr(candidates, "CHUNKS_A_TASK", chunks)
        (bouts,) = candidates.find_candidates([video], (3.5, 8.0), Cascade().network, Runner(1))
        found[chunks] = [x.events_s for x, _ in Cascade().best_bouts(bouts) if x.confidence > 0.5]
    assert np.concatenate(found[1]) == pytest.approx(np.concatenate(found[99]), abs=1e-3)
    assert found[1][0] == pytest.approx(take.episodes[0].retches_s, abs=0.04)


def test_training_learns_a_slower_species(tmp_path):
    take = act("typical walk " * 9, 60, seed=602, fps=20, rate_hz=1.1)
    study = make_study(tmp_path / "ferrets", {"f": take})
    label(study, [("f", x.start_s + 1, None, "emesis") for x in take.episodes[:3]])
    ethotrace("train", study, *ONE)
    low, high = StudyFolder.open(study).detector("default").model.band
    assert low < 1.1 < high < 2.5
    assert episodes(study)["start_s"].tolist() == pytest.approx([x.start_s for x in take.episodes], abs=1.2)


def test_a_frame_rate_too_low_is_refused_with_the_reason(tmp_path):
    said = ethotrace(
        "emesis", act("", 2, fps=10).save(tmp_path / "slow.mp4"), "-o", tmp_path / "out.csv", fails=True
    )
    assert "frame rate of 10 a second, too low for retches of up to 8 Hz" in said


def test_placed_outlines_train_the_shape_model(study, takes):
    placed = takes["026"].outlines().points[::40, ::4]
    (study / "labels").mkdir()
    columns = [f"{name}_{axis}" for name in ANATOMY for axis in "xy"]
    pd.DataFrame(placed.reshape(len(placed), -1), columns=columns).to_csv(
        study / "labels/outlines.csv", index=False
    )
    before = set((study / "cache/outlines").iterdir())
    assert "shape.npz" in ethotrace("train", study, *ONE)
    assert len(episodes(study)) == 8
    after = set((study / "cache/outlines").iterdir())
    assert (len(before), len(after), before & after) == (2, 2, set())  # both were tracked again, with it


def test_the_real_box_clip(data, tmp_path):
    ethotrace("emesis", data / "retching/box-1.mp4", "-o", tmp_path / "out.csv", *ONE)
    starts_s = read(data / "retching/box-1.csv").query("kind == 'episode'")["start_s"]
    assert np.array(read(tmp_path / "out.csv")["start_s"]) == pytest.approx(starts_s, abs=0.3)


def test_confirming_the_detectors_own_episodes_shows_no_recall(study):
    found = read(study / "results/episodes.csv")[["recording", "start_s", "end_s"]]
    label(study, found.assign(label=["emesis"] * 7 + ["not_emesis"]).to_numpy().tolist())
    assert "Recall is unknown" in ethotrace("validate", study, *ONE)
    label(study, [("026", 0, 22, "scored")], "watched.csv")
    said = ethotrace("validate", study, *ONE)
    assert "found 4 of 4 scored episodes" in said
    assert "Recall leaves out the 3 outside" in said
    assert "a person rejected 1 of its detections" in said


def test_validation_says_when_a_tied_vote_keeps_an_episode_out_of_recall(study):
    found = read(study / "results/episodes.csv")[["recording", "start_s", "end_s"]]
    found[:1].assign(label="not_emesis").to_csv(study / "review.csv", index=False)
    ethotrace("labels", "import", study, study / "review.csv", "--rater", "AB")
    watched = [(name, 0, 22, "scored") for name in found["recording"].unique()]
    label(study, [*found.assign(label="emesis").to_numpy().tolist(), *watched])
    said = ethotrace("validate", study, *ONE)
    assert "of 7 scored episodes" in said
    assert "Recall leaves out 1 episode on which the raters are evenly split" in said
    ethotrace("labels", "import", study, study / "scores.csv", "--rater", "AB", "--replace")
    said = ethotrace("validate", study, *ONE)
    assert "of 8 scored episodes" in said
    assert "evenly split" not in said


def test_an_injection_after_all_of_an_animals_video_is_a_problem(study):
    def design(animal):
        rows = f"026,026.mp4,026,10:30:00\n110,110.mp4,{animal},0\n"
        (study / "recordings.csv").write_text(f"recording,file,animal,injection_s\n{rows}")

    design("110")
    assert "026 cannot be analysed: it ends at 22 s, before" in ethotrace("check", study, fails=True)
    design("026")  # now it is a baseline
    assert "4 of the 8 episodes came before the injection" in ethotrace("run", study, *ONE)


def test_a_label_after_the_end_is_named_by_check(study):
    label(study, [("026", 2900, 2901, "emesis")])
    assert "026 ends at 22.0 s, so labels that start later are not used" in ethotrace("check", study)


def test_confirmations_in_the_app_neither_make_nor_hide_a_test_of_recall(study, truth):
    confirmed = [Span(name, start_s + 0.01, end_s, "emesis", "me") for name, start_s, end_s, _ in truth]
    label(study, [truth[0], ("110", 20.5, 21.5, "emesis")])  # the second is where nothing happens
    StudyFolder.open(study).journal.revise("from-the-app", confirmed)
    assert "found 1 of 2 scored episodes" in ethotrace("validate", study, *ONE)


def test_a_window_and_a_duration_limit_the_episodes_and_the_time_observed(study, takes):
    edit(study / "study.toml", "[emesis]", "duration_s = 10\n[emesis]")
    (study / "recordings.csv").write_text("recording,file,start_s,end_s\n026,026.mp4,5,20\n110,110.mp4,,\n")
    label(study, [("110", 15, 16, "emesis"), ("110", 12, 22, "scored")])
    windows = {"026": (5, 20), "110": (0, 10)}
    expected = [
        name
        for name, (a, b) in windows.items()
        for x in takes[name].episodes
        if a < (x.start_s + x.end_s) / 2 < b
    ]
    assert episodes(study)["recording"].tolist() == expected
    assert read(study / "results/measures.csv")["observed_s"].tolist() == pytest.approx([15, 10], abs=0.1)


@pytest.mark.parametrize(
    ("second", "acute", "has_latency"), [("", 4, True), ("0", 8, False), ("-24:00:00", 4, True)]
)
def test_an_animals_days_make_one_row(study, second, acute, has_latency):
    rows = f"110,110.mp4,a,2,{second}\n026,026.mp4,a,1,\n"
    (study / "recordings.csv").write_text(f"recording,file,animal,day,injection_s\n{rows}")
    said = ethotrace("run", study, *ONE)
    (row,) = read(study / "results/animals.csv").itertuples()
    assert (row.episodes, round(row.observed_s), row.acute_episodes, row.latency_s > 0) == (
        8,
        44,
        acute,
        has_latency,
    )
    assert ("time since the injection is unknown in 110" in said) == (not second)


def test_an_empty_injection_beside_a_stated_baseline_gives_no_latency(study):
    (study / "recordings.csv").write_text(
        "recording,file,animal,injection_s\n110,110.mp4,a,1\n026,026.mp4,b,\n"
    )
    assert "time since the injection is unknown in 026" in ethotrace("run", study, *ONE)
    assert read(study / "results/animals.csv")["latency_s"].notna().tolist() == [True, False]


def test_expulsions_are_counted_apart_however_they_were_marked(study, truth):
    first, second, third, fourth, *others = truth
    label(
        study,
        [
            first,
            ("026", first[2] + 0.3, None, "expulsion"),  # a key press after its episode
            (*second[:3], "expulsion"),  # the whole episode under that name
            ("026", third[2] + 0.3, None, "expulsion"),  # a key press alone
            fourth,
            others[0],
        ],
    )
    found = episodes(study)
    assert found["start_s"].tolist() == pytest.approx([x[1] for x in truth], abs=0.25)
    assert found["expulsion"].fillna(-1).tolist() == [1, 1, 1, 0, 0, -1, -1, -1]
    counts = read(study / "results/animals.csv")[["episodes", "expulsions", "retching_only"]]
    assert counts.fillna(-1).to_numpy().tolist() == [[4, 3, 1], [4, -1, -1]]
    assert read(study / "results/review.csv").query("kind == 'detected'")["recording"].tolist() == ["110"] * 3
    label(study, [(*second[:3], "emesis")], "second thoughts.csv")
    assert episodes(study)["expulsion"].tolist()[:4] == [1, 0, 1, 0]


def test_a_study_whose_raters_mark_no_expulsion_claims_none(first_run):
    assert "expulsion" not in read(first_run / "results/episodes.csv")
    assert "expulsions" not in read(first_run / "results/animals.csv")


def test_group_tests_wait_while_false_alarms_could_matter(study, truth):
    """One animal's detections are rejected, so the other's cannot be trusted until they are reviewed too."""
    (study / "recordings.csv").write_text(
        "recording,file,animal,group\n026,026.mp4,a,drug\n110,110.mp4,b,vehicle\n"
    )
    label(study, [(*row[:3], "not_emesis") for row in truth[:4]])
    said = ethotrace("run", study, *ONE)
    assert "Groups were not compared, because false alarms" in said
    assert "Review that remains: about 1 minute" in (study / "results/report.html").read_text("utf-8")
    assert not (study / "results/comparisons.csv").exists()
    queue = read(study / "results/review.csv")
    assert list(queue) == ["recording", "start_s", "end_s", "kind"]
    answers = np.where(queue["kind"] == "detected", "emesis", "not_emesis")
    label(study, queue.assign(kind=answers).to_numpy().tolist(), "answers.csv")
    ethotrace("run", study, *ONE)
    assert (study / "results/comparisons.csv").exists()
    assert read(study / "results/animals.csv").set_index("animal")["confirmed"].to_dict() == {"a": 0, "b": 4}
