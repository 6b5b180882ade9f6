"""Scored events from BORIS, The Observer XT and plain tables."""

import json

import pytest
from commands import ethotrace, read
from hypothesis import given
from hypothesis import strategies as st

from ethotrace.errors import InputError
from ethotrace.io.boris import aggregated_table
from ethotrace.io.labels import read_labels
from ethotrace.io.tables import write_table
from ethotrace.model import Span
from ethotrace.simulate.studies import write_watermaze_study

EXPECTED = [Span("r1", 1.5, 4, "vomit"), Span("r1", 2, 6.25, "groom"), Span("r1", 5, 5, "vomit")]
TABULAR = (
    "Observation id,r1\n\nTime offset (s),0\nTime,Subject,Behavior,Modifier 1,Status\n"
    "1.5,a,Vomit,,START\n2,a,Groom,face,START\n4,a,Vomit,,STOP\n5,a,Vomit,,POINT\n6.25,a,Groom,face,STOP\n"
)
AGGREGATED = (
    "Observation id\tSubject\tBehavior\tBehavior type\tStart (s)\tStop (s)\tDuration (s)\n"
    "r1\ta\tVomit\tSTATE\t1.5\t4\t2.5\nr1\ta\tGroom\tSTATE\t2\t6.25\t4.25\nr1\ta\tVomit\tPOINT\t5\t5\tNA\n"
)
FILES = {
    "tabular": TABULAR,
    "newer tabular": "Observation id,Subject,Behavior,Behavior type,Time\nr1,a,Groom,STOP,6.25\n"
    "r1,a,Vomit,START,1.5\nr1,a,Groom,START,2\nr1,a,Vomit,STOP,4\nr1,a,Vomit,POINT,5\n",
    "aggregated": AGGREGATED,
    "Observer": "Time_Relative_hmsf;Duration_sf;Observation;Behavior;Event_Type;Comment\n"
    "00:00:01,500;2,5;r1;Vomit;State start;\n00:00:02,000;4,25;r1;Groom;State start;\n00:00:03,000;0;r1;;;door\n"
    "00:00:04,000;0;r1;Vomit;State stop;\n00:00:05,000;0;r1;Vomit;State point;\n",
    "older Observer": "Relative Time (seconds),Observation Name,Event Log File Name,Behavior,Event Type\n"
    "1.5,r1,a,Vomit,State start\n2,r1,a,Groom,State start\n4,r1,a,Vomit,State stop\n5,r1,a,Vomit,Point\n"
    "6.25,r1,a,Groom,State stop\n",
    "offset above": "Observation id,r1\nTime offset (s),-2.0\nTime,Subject,Behavior,Status\n-0.5,a,Vomit,START\n"
    "0,a,Groom,START\n2,a,Vomit,STOP\n3,a,Vomit,POINT\n4.25,a,Groom,STOP\n",
    "offset in a column": "Observation id,Time offset (s),Subject,Behavior,Start (s),Stop (s)\n"
    "r1,10.1,a,Vomit,11.6,14.1\nr1,10.1,a,Groom,12.1,16.35\nr1,10.1,a,Vomit,15.1,15.1\n",
    "durations": "Recording,Start time,Duration,Behaviour\nr1,1.5,2.5,Vomit\nr1,2,4.25,Groom\nr1,5,,Vomit\n",
    "edges": "recording,time,label,status\nr1,1.5,vomit,start\nr1,2,groom,start\nr1,4,vomit,stop\n"
    "r1,5,vomit,point\nr1,6.25,groom,stop\n",
}


def placed_labels(*arguments):
    return read_labels(*arguments).placed


def saved(folder, text):
    (folder / "events.csv").write_text(text, encoding="utf-8")
    return folder / "events.csv"


@pytest.mark.parametrize("name", FILES)
def test_each_layout_gives_the_same_labels(tmp_path, name):
    assert [label for _, label in placed_labels(saved(tmp_path, FILES[name]))] == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABULAR.replace("4,a,Vomit,,STOP\n", ""), "line 5: `vomit` starts at 1.5 s but never stops"),
        (TABULAR.replace("4,a,", "4,b,"), "line 7: `vomit` stops at 4 s but never started"),
        (AGGREGATED.replace("\t4\t2.5", "\tNA\tNA"), "line 2: `vomit` starts at 1.5 s but never stops"),
        (AGGREGATED + "r2\ta\tVomit\tPOINT\t5\t5\tNA\n", r"several observations \(r1, r2\)"),
        ("start,end_frame,label\n1,50,vomit\n", "`end_frame` may be where labels end"),
    ],
)
def test_a_doubt_is_put_to_the_user(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        placed_labels(saved(tmp_path, text), "r1")


def test_several_subjects_are_noted_and_one_can_be_chosen(tmp_path):
    path = saved(tmp_path, TABULAR.replace("a,Groom", "b,Groom"))
    assert "events of a, b" in read_labels(path).notes[0]
    chosen = read_labels(path, subject="b")
    assert ([label for _, label in chosen.placed], chosen.notes) == ([EXPECTED[1]], [])


def test_labels_go_into_a_study_and_out_for_boris(tmp_path):
    write_watermaze_study(study := tmp_path / "study", animals=1)
    command = "labels", "import", study, saved(tmp_path, TABULAR)
    assert "no recording 'r1'" in ethotrace(*command, fails=True)
    assert "groom, vomit" in ethotrace(*command, "--rename", "Vomitt=scanning", fails=True)
    ethotrace(*command, "--recording", "c01-t02", "--rename", "Vomit=scanning")
    ethotrace("labels", "export", study, "-o", tmp_path / "out.csv", "--layout", "boris")
    assert read(tmp_path / "out.csv")[
        ["Observation id", "Behavior", "Behavior type"]
    ].to_numpy().tolist() == [
        ["c01-t02", "scanning", "STATE"],
        ["c01-t02", "groom", "STATE"],
        ["c01-t02", "scanning", "POINT"],
    ]


@given(st.lists(st.tuples(st.integers(0, 10**8), st.integers(0, 10**4)), min_size=1, max_size=5))
def test_the_boris_layout_reads_back(tmp_path_factory, spans):
    path = tmp_path_factory.getbasetemp() / "boris.csv"
    labels = [Span("026", ms / 1000, (ms + more) / 1000, "a+b", "Zoé", (ms / 1000,)) for ms, more in spans]
    write_table(path, aggregated_table(labels))
    assert [label for _, label in placed_labels(path)] == labels


@pytest.mark.parametrize("name", FILES)
@given(st.integers(0, 250), st.text(',;"\n\t-.0e9x', max_size=4), st.booleans())
def test_garbled_input_gives_labels_or_our_own_error(tmp_path_factory, name, place, junk, cut):
    text = FILES[name]
    path = saved(tmp_path_factory.getbasetemp(), text[:place] + junk + ("" if cut else text[place:]))
    try:
        sound = all(0 <= label.start_s <= label.end_s for _, label in placed_labels(path))
    except InputError as error:
        sound = str(path) in str(error)
    assert sound


def test_real_exports_read(data):
    text, book = (
        [x for _, x in placed_labels(data / f"formats/boris/events_tabular.{kind}")]
        for kind in ("csv", "xlsx")
    )
    assert text == book
    assert (len(text), text[0].start_s, text[0].end_s) == (4, 3.3, 7.75)
    assert len(placed_labels(data / "formats/boris/aggregated_events.tsv")) == 18
    assert [x.end_s for _, x in placed_labels(data / "formats/written/observer-xt.csv")] == [
        70.5,
        95.5,
        132.933,
    ]


@pytest.mark.parametrize(
    ("names", "cells", "expected"),
    [
        ("sf,hmsf", "12345.7,03:25:45.678", 12345.678),
        ("sf,hms,f", "12345.7,03:25:45,678", 12345.678),
        ("sf,hmsf", "292.086,04:52.1", 292.086),  # as a spreadsheet saves it
        ("sf,hmsf", "123457,17:36.8", 123457),  # which also drops the hours
        ("sf,hmsf", "43.2,0.0005", 43.2),  # or shows a share of a day
    ],
)
def test_the_finest_of_the_observers_times_is_taken(tmp_path, names, cells, expected):
    header = "".join(f"Time_Relative_{name}," for name in names.split(","))
    path = saved(tmp_path, f"{header}Observation,Behavior,Event_Type\n{cells},r1,Vomit,Point\n")
    assert placed_labels(path)[0][1].start_s == expected


def project(folder, **observations):
    ethogram = {"0": {"code": "Groom", "type": "State event"}, "1": {"code": "Jump", "type": "Point event"}}
    content = {"behaviors_conf": ethogram, "observations": observations}
    (folder / "lab.boris").write_text(json.dumps(content), encoding="utf-8")
    return folder / "lab.boris"


def observation(*events, files=("a.mp4",), offset=0, **more):
    rows = [[time, subject, code, "", "a comment", 7] for time, subject, code in events]
    return {"type": "MEDIA", "file": {"1": files, "2": []}, "time offset": offset, "events": rows, **more}


def test_a_boris_project_gives_states_and_points_on_the_videos_clock(tmp_path):
    turns = [(11, "a", "Groom"), (12, "b", "Groom"), (13, "a", "Groom"), (15, "b", "Groom"), (14, "", "Jump")]
    dated = observation(
        (1_700_000_003.5, "", "Jump"),
        (1_700_009_065, "", "Jump"),
        files=["a", "b"],
        media_creation_date_as_offset=True,
        media_info={"length": {"a": 60, "b": 60}, "media_creation_time": {"a": 1.7e9, "b": 1.7e9 + 9000}},
    )
    path = project(tmp_path, r1=observation(*turns, offset=10), r2=dated, r3=observation())
    assert {label for _, label in placed_labels(path)} == {
        Span("r1", 1, 3, "groom"),
        Span("r1", 2, 5, "groom"),
        Span("r1", 4, 4, "jump"),
        Span("r2", 3.5, 3.5, "jump"),
        Span("r2", 65, 65, "jump"),
    }
    assert [label for _, label in placed_labels(path, "r1", "b")] == [Span("r1", 2, 5, "groom")]


def test_faults_in_a_boris_project_are_named(tmp_path):
    for code, message in ("Groom", "observation r1, event 1: .*never stops"), ("Dig", "not in the ethogram"):
        with pytest.raises(InputError, match=message):
            placed_labels(project(tmp_path, r1=observation((1, "", code))))
    with pytest.raises(InputError, match="not a whole BORIS project"):
        placed_labels(saved(tmp_path, '{"observations": {'))
    odd = project(tmp_path, r1=observation((1, "", "Groom"))).read_text().replace("State event", "Other")
    with pytest.raises(InputError, match="not a whole BORIS project"):
        placed_labels(saved(tmp_path, odd))
    with pytest.raises(InputError, match="is a date"):
        placed_labels(saved(tmp_path, TABULAR.replace("5,a,Vomit,,POINT", "1700000000,a,Vomit,,POINT")))


def test_init_imports_a_boris_project_but_not_across_gaps(tmp_path):
    (tmp_path / "r1.csv").write_text("t,x,y\n0,1,1\n1,2,3\n2,5,4\n")
    path = project(tmp_path, r1=observation((1, "", "Jump"), files=["a", "b"]))
    assert "Imported 1 label" in ethotrace("init", tmp_path / "s", tmp_path, "--assay", "openfield")
    (tmp_path / "s/recordings.csv").write_text("recording,file,gaps_s\nr1,a*.mp4,90\n")
    assert "gaps_s" in ethotrace("labels", "import", tmp_path / "s", path, fails=True)
