import numpy as np
import pytest
from commands import edit, ethotrace, read
from laps import at, write_study

import ethotrace as api


@pytest.fixture
def study(tmp_path):
    return write_study(tmp_path)


def test_motifs_are_found_with_a_feature_of_ones_own(study):
    api.run(study, features={"seconds": lambda piece: piece.time_s[-1] - piece.time_s[0]}, workers=1)
    (running,), (resting,) = at(study, 5) | at(study, 45), at(study, 15) | at(study, 55)
    assert {running, resting} == {"motif_1", "motif_2"}
    seconds = read(study / "results/motifs.csv").set_index("motif")["seconds"]
    assert seconds[[running, resting]].tolist() == pytest.approx([5, 10], abs=1)  # a run is two arena widths
    assert read(study / "results/measures.csv")["motif_1_share"].tolist() == pytest.approx(
        [0.5] * 4, abs=0.05
    )


def test_a_labs_own_classes_are_learned(study):
    rows = [f"{x},{s + 1},{s + 9},{'still' if s % 20 else 'lap'}\n" for x in "abc" for s in range(0, 100, 10)]
    (study / "scores.csv").write_text("recording,start_s,end_s,label\n" + "".join(rows))
    ethotrace("labels", "import", study, study / "scores.csv")
    for command in ("validate", "train", "run"):
        ethotrace(command, study, "--workers", 1)
    assert (at(study, 5), at(study, 15)) == ({"lap"}, {"still"})
    answers = read(study / "results/validation.csv")
    assert answers["predicted"].tolist() == answers["label"].tolist()


def test_an_unknown_feature_is_named(study):
    edit(study / "study.toml", "count = 2", 'features = ["sinuosty"]')
    assert "sinuosty" in ethotrace("run", study, fails=True)


def tracker_file(states):
    """A rat that sits on an 82 cm disc, which carries it round once a minute."""
    header = (
        "%%BEGIN_HEADER\n%ArenaDiameter_m.0 ( 0.82 )\n%TrackerResolution_PixPerCM.0 ( 3.1220 )\n"
        "%ArenaCenterXY.0 ( 127.5 127.5 )\n%Frame.0 ( RoomFrame )\n%ReinforcedSector.0 ( 135 60 0.0000 127.5000 )\n"
        "%Sample.0 ( FrameCount 1msTimeStamp RoomX RoomY Sectors State )\n%%END_HEADER\n"
    )
    places = 127.5 * (1 + 1j) + 100 * np.exp(2j * np.pi * np.arange(len(states)) / 1500)
    places[states == 5] = 0
    return header + "".join(
        f"{i + 1}\t{40 * i}\t{p.real:.0f}\t{p.imag:.0f}\t0\t{states[i]}\n" for i, p in enumerate(places)
    )


def test_avoidance_from_a_trackers_header_and_log(tmp_path):
    """The sector at 135° on the screen is reached after 32.5 s. A shock that spans a lost sample is one shock."""
    states = np.zeros(1500, int)
    states[813:1063] = np.repeat([1, 2, 3, 2, 5, 2, 3, 4], [8, 8, 25, 4, 1, 3, 176, 25])
    (tmp_path / "rat1.dat").write_text(tracker_file(states))
    ethotrace("init", tmp_path / "study", tmp_path / "rat1.dat", "--assay", "avoidance")
    ethotrace("run", tmp_path / "study", "--workers", 1)
    row = read(tmp_path / "study/results/measures.csv").iloc[0]
    assert (row["entrances"], row["shocks"], row["rpm"]) == (1, 2, 1)
    assert row[["first_entrance_s", "longest_avoided_s", "sector_1_s"]].tolist() == pytest.approx(
        [32.5, 32.5, 10], abs=0.15
    )


def test_a_water_maze_can_ask_for_motifs(study):
    edit(study / "study.toml", '"openfield"\nbin_s = 30', '"watermaze"\ntrial_limit_s = 100')
    edit(study / "study.toml", "[motifs]", "goal = { centre = [0, 15], radius = 4 }\n[motifs]")
    ethotrace("run", study, "--workers", 1)
    assert set(read(study / "results/motif_strategies.csv")["label"]) == {"motif_1", "motif_2"}
    assert "thigmotaxis" in set(read(study / "results/strategies.csv")["label"])
