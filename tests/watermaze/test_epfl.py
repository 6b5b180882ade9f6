import tomllib

import numpy as np
import pandas as pd
import pytest

from ethotrace.assays.experiment import Experiment
from ethotrace.assays.watermaze import ASSAY as WATERMAZE
from ethotrace.assays.watermaze.default.detector import StrategyDetector
from ethotrace.assays.watermaze.roda.matching import match_labels
from ethotrace.assays.watermaze.segments import segments_of
from ethotrace.assays.watermaze.swims import recorded_swims, swims_of
from ethotrace.jobs import Cache, Runner
from ethotrace.model import Design, Recording, Span, Spans, Track
from ethotrace.model.recording import design_table
from ethotrace.paths.segments import overlapping_segments


@pytest.fixture(scope="module")
def epfl(data, tmp_path_factory):
    settings = WATERMAZE.settings(**tomllib.loads((data / "epfl/study.toml").read_text()))
    recordings, tracks = [], {}
    for row in pd.read_csv(data / "epfl/recordings.csv", dtype=str).to_dict("records"):
        samples = np.loadtxt(data / "epfl" / row["file"], delimiter=",", skiprows=1)
        recordings.append(Recording(row["recording"], (), row, settings.arenas["pool"]))
        tracks[row["recording"]] = Track(samples[:, 0], samples[:, 1:])
    return Experiment(
        settings,
        recordings,
        tracks,
        {},
        Spans(),
        Cache(tmp_path_factory.mktemp("c")),
        Runner(1),
        swims_of,
        Design.of(design_table(recordings)),
    )


@pytest.mark.parametrize(
    ("length", "overlap", "count"),
    [(300, 0.7, 8447), (250, 0.7, 10388), (250, 0.9, 29476), (200, 0.7, 13283)],
)
def test_the_published_numbers_of_segments(epfl, length, overlap, count):
    swims = recorded_swims(epfl).values()
    assert sum(len(overlapping_segments(swim.distance_cm, length, overlap)) for swim in swims) == count


def test_each_published_label_finds_its_own_segment(epfl, data):
    table = pd.read_csv(data / "epfl/scored/segments-250cm-70.csv")
    labels = sorted(Span(*row) for row in table.itertuples(index=False))
    segments = segments_of(epfl, recorded_swims)
    source = match_labels(labels, segments).source
    assert source[source >= 0].size == len(labels) == 1261
    spans = np.array([(label.start_s, label.end_s) for label in labels])
    assert np.allclose(segments.time_s[source >= 0], spans[source[source >= 0]])


def test_group_means_and_successes(epfl):
    measures = WATERMAZE.analyse(epfl, StrategyDetector()).tables["measures"]
    groups = measures.groupby([recording.group for recording in epfl.recordings])
    assert groups.raw_path_length_cm.mean().round(1).tolist() == [1182.1, 1366.3]
    assert groups.path_length_cm.mean().tolist() == pytest.approx([1182.1, 1366.3], rel=0.01)
    assert groups.latency_s.mean().round(1).tolist() == [45.5, 48.6]
    assert 470 <= measures.found_goal.sum() <= 480
