"""Scored events from BORIS, The Observer XT and plain tables."""

import pytest
from commands import ethotrace, read
from hypothesis import given
from hypothesis import strategies as st

from ethotrace.errors import InputError
from ethotrace.io.boris import aggregated_table
from ethotrace.io.labels import read_scoring
from ethotrace.io.tables import write_table
from ethotrace.model import Label
from ethotrace.simulate.studies import write_watermaze_study

EXPECTED = [Label("r1", 1.5, 4, "vomit"), Label("r1", 2, 6.25, "groom"), Label("r1", 5, 5, "vomit")]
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
    "durations": "Recording,Start time,Duration,Behaviour\nr1,1.5,2.5,Vomit\nr1,2,4.25,Groom\nr1,5,,Vomit\n",
    "edges": "recording,time,label,status\nr1,1.5,vomit,start\nr1,2,groom,start\nr1,4,vomit,stop\n"
    "r1,5,vomit,point\nr1,6.25,groom,stop\n",
}


def read_labels(*arguments):
    return read_scoring(*arguments).placed


def saved(folder, text):
    (folder / "events.csv").write_text(text, encoding="utf-8")
    return folder / "events.csv"


@pytest.mark.parametrize("name", FILES)
def test_each_layout_gives_the_same_labels(tmp_path, name):
    assert [label for _, label in read_labels(saved(tmp_path, FILES[name]))] == EXPECTED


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
        read_labels(saved(tmp_path, text), "r1")


def test_several_subjects_are_noted_and_one_can_be_chosen(tmp_path):
    path = saved(tmp_path, TABULAR.replace("a,Groom", "b,Groom"))
    assert "events of a, b" in read_scoring(path).notes[0]
    chosen = read_scoring(path, subject="b")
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
    labels = [Label("026", ms / 1000, (ms + more) / 1000, "a+b", "Zoé", (ms / 1000,)) for ms, more in spans]
    write_table(path, aggregated_table(labels))
    assert [label for _, label in read_labels(path)] == labels


@pytest.mark.parametrize("name", FILES)
@given(st.integers(0, 250), st.text(',;"\n\t-.0e9x', max_size=4), st.booleans())
def test_garbled_input_gives_labels_or_our_own_error(tmp_path_factory, name, place, junk, cut):
    text = FILES[name]
    path = saved(tmp_path_factory.getbasetemp(), text[:place] + junk + ("" if cut else text[place:]))
    try:
        sound = all(0 <= label.start_s <= label.end_s for _, label in read_labels(path))
    except InputError as error:
        sound = str(path) in str(error)
    assert sound


def test_real_exports_read(data):
    text, book = (
        [x for _, x in read_labels(data / f"formats/boris/events_tabular.{kind}")] for kind in ("csv", "xlsx")
    )
    assert text == book
    assert (len(text), text[0].start_s, text[0].end_s) == (4, 3.3, 7.75)
    assert len(read_labels(data / "formats/boris/aggregated_events.tsv")) == 18
    assert [x.end_s for _, x in read_labels(data / "formats/written/observer-xt.csv")] == [
        70.5,
        95.5,
        132.933,
    ]
