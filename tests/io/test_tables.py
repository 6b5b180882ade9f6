import datetime

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from ethotrace.errors import InputError
from ethotrace.io import sheets
from ethotrace.io.labels import read_labels
from ethotrace.io.tables import read_table, write_table
from ethotrace.io.tracks import read_track

CLEAN = (
    "recording,start_s,end_s,label,rater\n026,1.5,3725.25,focused_search,Zoé\n027,1000,1234.5,scanning,Åsa\n"
)
SEMICOLONS = CLEAN.replace(",", ";")
SAVED = {
    "semicolons": SEMICOLONS.encode(),
    "tabs": CLEAN.replace(",", "\t").encode(),
    "decimal commas": SEMICOLONS.replace(".", ",").encode(),
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"').replace("1234.5", '"1234,5"').encode(),
    "thousands": SEMICOLONS.replace(".", ",").replace("3725", "3.725").replace("1000", "1.000").encode(),
    "thousands in quotes": CLEAN.replace("1000", '"1,000"').replace("3725.25", '"3,725.25"').encode(),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac lines": CLEAN.replace("\n", "\r").encode(),
    "letter case": CLEAN.replace("start_s", "Start (s)").replace("focused_search", "Focused Search").encode(),
    "empty rows": CLEAN.replace("\n", "\n,,,,\n\n").encode(),
    "title": ("Scores, second cohort\n\n" + CLEAN).encode(),
    "spaces": CLEAN.replace(",", " , ").encode(),
    "clock": CLEAN.replace("3725.25", "1:02:05.25").replace("1.5,", "00:01.5,").encode(),
}


def labels_in(tmp_path, content):
    (tmp_path / "scores.csv").write_bytes(content)
    return [label for _, label in read_labels(tmp_path / "scores.csv").placed]


def test_a_clean_file_reads(tmp_path):
    first = labels_in(tmp_path, CLEAN.encode())[0]
    assert (first.recording, first.start_s, first.end_s, first.rater) == ("026", 1.5, 3725.25, "Zoé")


@pytest.mark.parametrize("way", SAVED)
def test_each_way_of_saving_reads_as_the_clean_file(tmp_path, way):
    assert labels_in(tmp_path, SAVED[way]) == labels_in(tmp_path, CLEAN.encode())


def test_a_workbook_reads_as_the_clean_file(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet("notes").write(0, 0, "nothing here")
        sheet = book.add_worksheet("scores")
        sheet.write_row(2, 1, CLEAN.split()[0].split(","))
        sheet.write_row(3, 1, ["026", 1.5, None, "focused_search", "Zoé"])
        sheet.write_datetime(
            3, 3, datetime.time(1, 2, 5, 250_000), book.add_format({"num_format": "h:mm:ss.00"})
        )
        sheet.write_row(4, 1, ["027", 1000, 1234.5, "scanning", "Åsa"])
    assert labels_in(tmp_path, (tmp_path / "book.xlsx").read_bytes()) == labels_in(tmp_path, CLEAN.encode())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time_s\tx\ty\n0\t1,234\t2\n", "line 2: x '1,234' could be a fraction or over a thousand"),
        ("time_s,x,y\n1:30,1,2\n", "line 2.*hours and minutes"),
        ("time_s,x,y\n0,1,2\n1,one,2\n", "line 3: x 'one' is not a number"),
        ("time_s,x,y\n0,1,2\n1,inf,2\n", "line 3: x 'inf' is not a number"),
        ("time_s,x,y\n0,5,1,5,2,5\n", "line 2: 6 cells under a header of 3"),
        ("time_s,x,y\n1,1,2\n1,1,2\n", "line 3: time goes from 1 s to 1 s"),
        ("time_s,x,x,y\n0,1,2,3\n", "more than one column for `x`"),
        ("a,b\n1,2\n", "no header with the columns"),
        ("", "is empty"),
    ],
)
def test_a_doubtful_track_is_refused_with_its_place(tmp_path, text, message):
    (tmp_path / "track.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_track(tmp_path / "track.csv")


def test_lost_samples_keep_their_rows(tmp_path):
    (tmp_path / "track.csv").write_text("time_s,x,y\n0,1,2\n1,-,-\n2,,\n3,NaN,4\n4,5,6\n")
    track = read_track(tmp_path / "track.csv")
    assert (len(track), track.observed().xy.tolist()) == (5, [[1, 2], [5, 6]])


def test_an_oversized_table_is_refused_before_it_is_read(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(sheets.LARGEST_BYTES + 1)
    with pytest.raises(InputError, match="at most"):
        read_track(tmp_path / "huge.csv")


def test_text_that_a_spreadsheet_would_run_is_guarded_and_comes_back(tmp_path):
    names = ["=1+1", "+/+", "-/-", "@home", "'=quoted", "plain"]
    write_table(tmp_path / "out.csv", pd.DataFrame({"group": names, "change": -1.5}))
    assert (tmp_path / "out.csv").read_text().splitlines()[1:3] == ["'=1+1,-1.5", "'+/+,-1.5"]
    assert read_table(tmp_path / "out.csv", ["group"]).text("group") == names


@given(st.lists(st.floats(-1e6, 1e6) | st.just(np.nan), min_size=1, max_size=20))
def test_a_written_track_reads_back(tmp_path_factory, values):
    path = tmp_path_factory.mktemp("round-trip") / "track.csv"
    write_table(path, pd.DataFrame({"time_s": np.arange(len(values)) / 7, "x": values, "y": values}))
    np.testing.assert_allclose(read_track(path).xy[:, 0], values, rtol=1e-11)


@given(st.sampled_from(list(SAVED.values())), st.integers(0, 120), st.binary(max_size=6), st.booleans())
def test_garbled_input_gives_labels_or_our_own_error(tmp_path_factory, content, place, junk, cut):
    folder = tmp_path_factory.mktemp("garbled")
    try:
        labels = labels_in(folder, content[:place] + junk + (b"" if cut else content[place:]))
    except InputError as error:
        labels, message = [], str(error)
    else:
        message = "scores.csv"
    assert "scores.csv" in message
    assert all(0 <= label.start_s <= label.end_s for label in labels)
