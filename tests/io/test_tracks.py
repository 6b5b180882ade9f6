"""Every tracker's layout, from small files that hold one known track, and from real exports."""

import io
import pickle
from random import Random

import h5py
import numpy as np
import pytest
import xlsxwriter
from commands import ethotrace, read
from hypothesis import given, settings
from hypothesis import strategies as st

from ethotrace.errors import InputError
from ethotrace.io import tracks
from ethotrace.io.tracks import ReadOptions, count_trials, hdf5, read_export, read_track

TIME_S = np.arange(12) / 5
XY = np.c_[10.125 + np.arange(12), 300.5 - 2 * np.arange(12)]
XY[4] = np.nan
AT_5 = ReadOptions(fps=5)


def rows(form, lost="", xy=XY):
    cells = [(lost, lost) if np.isnan(x) else (x, y) for x, y in xy]
    return "".join(
        form.format(n=n, t=n / 5, late=n / 5 + 9, ms=200 * n, x=x, y=y) + "\n"
        for n, (x, y) in enumerate(cells)
    )


def workbook(**sheets):
    with xlsxwriter.Workbook(content := io.BytesIO(), {"strings_to_numbers": True}) as book:
        for name, text in sheets.items():
            sheet = book.add_worksheet(name)
            for row, line in enumerate(text.splitlines()):
                sheet.write_row(row, 0, line.split(","))
    return content.getvalue()


def deeplabcut_h5(columns=None, fixed=False):
    values = np.c_[np.nan_to_num(XY, nan=7), np.where(np.isnan(XY[:, 0]), 0.1, 0.9)]
    axes = ["x", "y", "likelihood"]
    with h5py.File(content := io.BytesIO(), "w") as file:
        group = file.create_group("df_with_missing")
        group.attrs["pandas_type"] = "frame" if fixed else "frame_table"
        if fixed:
            group.attrs["block0_items_nlevels"] = 3
            for level, names in enumerate([["net"], ["snout"], sorted(axes)]):
                group[f"block0_items_level{level}"] = np.array(names, "S")
                group[f"block0_items_label{level}"] = [1, 2, 0] if level == 2 else [0, 0, 0]
            group["axis1"], group["block0_values"] = np.arange(12), values
        else:
            group["table"] = np.array(list(enumerate(values)), [("index", int), ("values_block_0", float, 3)])
            names = columns or [("net", "snout", axis) for axis in axes]
            group["table"].attrs["values_block_0_kind"] = np.bytes_(pickle.dumps(names, 0))
    return content.getvalue()


def sleap_h5(animals=1):
    with h5py.File(content := io.BytesIO(), "w") as file:
        file["tracks"] = [np.stack([XY.T + 5, XY.T], axis=1) + 100 * n for n in range(animals)]
        file["node_names"] = np.array([b"nose", b"center"])
        file["track_names"] = np.array([b"ann", b"bob"][:animals])
    return content.getvalue()


XT = (
    "Number of header lines:,9\nSubject ID,0\nTrial name,Trial 7\nUser-defined Independent Variable\n"
    "Rat ID,026\nDose,high\n\nTrial time,Recording time,X center,Y center,X nose,Y nose\ns,s,cm,cm,cm,cm\n"
) + rows("{late},{t},{x},{y},1,2", "-")
GERMAN = (
    "Anzahl der Kopfzeilen:;306\nBenutzerdefinierte unabhängige Variable\nTier;026\nTag;2\n"
    + "".join(f"Variable {n};{n}\n" for n in range(300))
    + "Versuchszeit;Aufnahmezeit;X Mitte;Y Mitte;Fläche\ns;s;mm;mm;mm²\n"
    + rows("{late};{t};{x};{y};3", "-").replace(".", ",")
)
TRACKER = (
    "%%BEGIN_HEADER\n\t\t%ArenaDiameter_m.0 ( 0,80 )\n\t\t%TrackerResolution_PixPerCM.0 ( 3 )\n"
    "\t\t%ArenaCenterXY.0 ( 127.5 120 )\n\t\t%Sample.0 ( FrameCount 1msTimeStamp RoomX RoomY State )\n"
    "%%END_HEADER\n"
) + rows("{n}\t{ms}\t{x}\t{y}\t0", "0")
TWO_MICE = (
    "scorer,a,a,a,a,a,a\nindividuals,ann,ann,ann,bob,bob,bob\nbodyparts,back,back,back,back,back,back\n"
    "coords,x,y,likelihood,x,y,likelihood\n"
) + rows("{n},1,2,1,{x},{y},0.9")
PLAIN = "time_s,x,y\n" + rows("{t},{x},{y}")
FILES = {  # the format's name comes first
    "plain table": (PLAIN, ReadOptions()),
    "plain table/semicolons": (PLAIN.replace(",", ";").replace(".", ","), ReadOptions()),
    "plain table/title": ("Rat 7, day 2\n\n" + PLAIN.upper().replace("\n", "\n,,\n"), ReadOptions()),
    "plain table/xlsx": (workbook(notes="nothing", track=PLAIN), ReadOptions()),
    "plain table/units in names": ("Time (ms)\tX (cm)\tY (cm)\n" + rows("{ms}\t{x}\t{y}"), ReadOptions()),
    "plain table/units row": ("t,x,y\nms,cm,cm\n" + rows("{ms},{x},{y}"), ReadOptions()),
    "plain table/frames": ("frame,pos_x,pos_y\n" + rows("{n},{x},{y}"), AT_5),
    "plain table/computer clock": ("time_ms,x,y\n" + rows("170000000{ms:04},{x},{y}"), ReadOptions()),
    "plain table/named": ("v,when,u\n" + rows("{y},{t},{x}"), ReadOptions(columns=("When", "u", "v"))),
    "plain table/no header": (rows("{y} {t} {x}", "NA"), ReadOptions(columns=("2", "3", "1"))),
    "plain table/animals": ("animal,t,x,y\n" + rows("a,{t},1,2\nb,{t},{x},{y}"), ReadOptions(individual="b")),
    "plain table/trials": ("trial,t,x,y\n" + rows("4,{t},1,2") + rows("5,{t},{x},{y}"), ReadOptions(trial=2)),
    "EthoVision XT": (XT, ReadOptions()),
    "EthoVision XT/UTF-16": (XT.replace(",", ";").encode("utf-16"), ReadOptions()),
    "EthoVision XT/German": (GERMAN.encode("cp1252"), ReadOptions()),
    "EthoVision XT/arenas": (
        workbook(left=XT.replace("10.1", "9.1"), log="a,b", right=XT),
        ReadOptions(trial=2),
    ),
    "EthoVision 3": (
        "Samples,12\nid,88\nSample no.,Time,X,Y\n" + rows("{n},{t},{x},{y}", "-"),
        ReadOptions(),
    ),
    "ANY-maze": (
        "Time,Head position X,Head position Y,Centre position X,Centre position Y\n"
        + rows("0:00:{t:06.3f},1,2,{x},{y}"),
        ReadOptions(),
    ),
    "Actimetrics": (
        "x,y,t,x,y,t\n" + rows(",,,{x},{y},{t}").replace(",,,", "1,2,0,", 1),
        ReadOptions(trial=2),
    ),
    "ezTrack": (",File,FPS,Start_Frame,Frame,X,Y\n" + rows("{n},a.mp4,5,0,{n},{x},{y}"), ReadOptions()),
    "Bonsai": (
        "Item1.RegionOfInterest.X,Item1.RegionOfInterest.Y,Item2.Centroid.X,Item2.Centroid.Y,Item2.Timestamp\n"
        + rows("0,0,{x},{y},2024-10-07T10:44:{late:010.7f}+01:00", "NaN"),
        ReadOptions(),
    ),
    "Bonsai/no clock": ("Centroid.X Centroid.Y\n" + rows("{x} {y}", "NaN"), AT_5),
    "Bonsai/unnamed stamps": (
        "Item1,Item2.X,Item2.Y\n" + rows("2024-10-07T10:44:{late:010.7f}+01:00,{x},{y}", "NaN"),
        ReadOptions(fps=99),
    ),
    "Bonsai/days": ("Item1.X,Item1.Y,Item2\n" + rows("{x},{y},1.00:00:{t:010.7f}", "NaN"), ReadOptions()),
    "Bonsai/intervals": (
        "Value.X,Value.Y,Interval\n" + rows("{x},{y},00:00:00.2000000", "NaN"),
        ReadOptions(),
    ),
    "Bonsai/a date beside the time": (
        "Timestamp.Date,Timestamp.TimeOfDay,Value.X,Value.Y\n"
        + rows("2024-10-07T00:00:00,10:00:{t:06.3f},{x},{y}"),
        ReadOptions(),
    ),
    "ANY-maze/time of day": (
        "Time,Centre posn X,Centre posn Y\n" + rows("14:05:{late:06.3f},{x},{y}", "#N/A"),
        ReadOptions(),
    ),
    "Tracker": (TRACKER, ReadOptions()),
    "DeepLabCut": (TWO_MICE, ReadOptions(fps=5, individual="bob")),
    "DeepLabCut/numbered": (
        TWO_MICE.replace("ann", "2").replace("bob", "1"),
        ReadOptions(fps=5, individual="1"),
    ),
    "DeepLabCut/h5": (deeplabcut_h5(), AT_5),
    "DeepLabCut/fixed h5": (deeplabcut_h5(fixed=True), AT_5),
    "SLEAP/h5": (sleap_h5(), AT_5),
    "SLEAP": (
        "track,frame_idx,instance.score,center.x,center.y,center.score\n"
        + rows("a,{n},1,{x},{y},0.4").replace("a,4,1,,,0.4\n", ""),
        AT_5,
    ),
}


def saved(folder, content):
    (folder / "export").write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / "export"


@pytest.mark.parametrize("name", FILES)
def test_each_layout_gives_the_same_track(tmp_path, name):
    content, reading = FILES[name]
    export = read_export(path := saved(tmp_path, content), reading)
    assert export.format == name.partition("/")[0]
    with pytest.raises(InputError, match=f"holds {reading.trial or 1} "):
        read_export(path, reading.model_copy(update={"trial": (reading.trial or 1) + 1}))
    np.testing.assert_allclose(export.track.time_s, TIME_S, atol=1e-6)
    np.testing.assert_array_equal(export.track.xy, XY)


def test_headers_give_facts_units_and_geometry(tmp_path):
    export = read_export(saved(tmp_path, XT))
    assert (export.facts, export.unit) == ({"animal": "026", "Dose": "high"}, "cm")
    export = read_export(saved(tmp_path, GERMAN))
    assert (export.facts["animal"], export.facts["day"], export.unit) == ("026", "2", "mm")
    arena = read_export(saved(tmp_path, TRACKER)).arena
    assert (arena.centre, arena.radius, arena.width_cm) == ((127.5, 120), 120, 80)


def test_the_point_and_the_likelihood_can_be_chosen(tmp_path):
    assert read_track(saved(tmp_path, XT), ReadOptions(point="Nose")).xy[0].tolist() == [1, 2]
    assert read_track(saved(tmp_path, deeplabcut_h5()), ReadOptions(fps=5, likelihood=0)).xy[4].tolist() == [
        7,
        7,
    ]
    bob = read_track(saved(tmp_path, sleap_h5(2)), ReadOptions(fps=5, individual="bob", point="nose"))
    np.testing.assert_array_equal(bob.xy, XY + 105)


def test_with_no_centre_the_body_is_averaged_without_its_tail(tmp_path):
    parts = "".join(f",{name}" * 3 for name in ("nose", "tail_base", "tail_tip"))
    text = (
        f"bodyparts{parts}\ncoords{',x,y,likelihood' * 3}\n0,2,4,1,4,8,1,90,90,1\n1,2,4,1,4,8,0.1,90,90,1\n"
    )
    export = read_export(saved(tmp_path, text), AT_5)
    np.testing.assert_array_equal(export.track.xy, [[3, 6], [np.nan, np.nan]])
    assert "mean of nose, tail_base" in export.notes[0]


@pytest.mark.parametrize(
    ("content", "reading", "message"),
    [
        (TWO_MICE, AT_5, "--individual.*ann, bob"),
        (sleap_h5(2), AT_5, "--individual.*ann, bob"),
        (sleap_h5(), ReadOptions(), "no frame rate.*--fps"),
        (XT, ReadOptions(point="ear"), "no point 'ear'.*center, nose"),
        (FILES["EthoVision XT/arenas"][0], ReadOptions(), r"--trial.*1 \(left\), 2 \(right\)"),
        (FILES["Actimetrics"][0], ReadOptions(trial=3), "holds 2 trials"),
        (FILES["plain table/animals"][0], ReadOptions(), "--individual.*a, b"),
        (FILES["plain table/named"][0], ReadOptions(), "v, when, u.*--columns"),
        ("t,x,y\n" + rows("{t},1,2\n{t},{x},{y}"), ReadOptions(), "line 3: time goes from 0 s to 0 s"),
        (PLAIN + rows("{t},{x},{y}"), ReadOptions(), "line 14: time goes from 2.2 s to 0 s"),
        (PLAIN.replace("\n0.0,", "\n,"), ReadOptions(), "line 2: the sample has no time"),
        (XT.split("9.0,")[0] + "No samples logged for this track!", ReadOptions(), "No samples logged"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_doubt_is_put_to_the_user(tmp_path, content, reading, message):
    with pytest.raises(InputError, match=message):
        read_track(saved(tmp_path, content), reading)


@pytest.mark.parametrize("stamp", ["", "1.0"])
def test_a_slip_of_the_clock_is_repaired_and_noted(tmp_path, stamp):
    export = read_export(saved(tmp_path, PLAIN.replace("\n1.2,", f"\n{stamp},")))
    np.testing.assert_allclose(export.track.time_s, TIME_S)
    assert "line 8" in export.notes[0]


def test_a_position_that_was_cut_short_is_lost(tmp_path):
    export = read_export(saved(tmp_path, XT.removesuffix("8.5,1,2\n")))
    assert np.isnan(export.track.xy[-1]).all()
    assert "cut short" in export.notes[0]


def test_a_pickle_is_never_run(tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    with pytest.raises(InputError, match="not plain text"):
        read_track(saved(tmp_path, deeplabcut_h5([Trap()])), AT_5)
    assert not (tmp_path / "ran").exists()


def test_small_files_that_unpack_to_too_much_are_refused(tmp_path):
    with h5py.File(tmp_path / "big.h5", "w") as file:
        file.create_dataset("tracks", (1, 2, 1, 10**10), float, chunks=(1, 2, 1, 100))
        file["node_names"] = [b"nose"]
    with xlsxwriter.Workbook(tmp_path / "big.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "time")
        sheet.write(100_000, 1_100, "stray")
    far = saved(tmp_path, FILES["SLEAP"][0] + "a,9999999999,1,1,1,1\n")
    for path in (tmp_path / "big.h5", tmp_path / "big.xlsx", far):
        with pytest.raises(InputError, match="most"):
            read_track(path, AT_5)


@pytest.mark.parametrize("name", FILES)
@settings(max_examples=12)
@given(
    st.integers(0, 10**6).map(Random),
    st.binary(max_size=4) | st.text(',;"\n-.0e9x', max_size=4).map(str.encode),
)
def test_garbled_input_gives_a_track_or_our_own_error(tmp_path_factory, name, random, junk):
    content, reading = FILES[name]
    content = content.encode() if isinstance(content, str) else content
    place = random.randrange(len(content))
    rest = random.choice([b"", content[place:], content[place + len(junk) :]])
    path = saved(tmp_path_factory.getbasetemp(), content[:place] + junk + rest)
    try:
        sound = np.isfinite(read_track(path, reading).time_s).all()
    except InputError as error:
        sound = str(path) in str(error)
    assert sound


@settings(max_examples=15)
@given(
    st.lists(st.floats(0.001, 1e5) | st.just(np.nan), min_size=1, max_size=9),
    st.sampled_from(["plain", "deeplabcut"]),
)
def test_a_converted_track_reads_back(tmp_path_factory, values, layout):
    folder, xy = tmp_path_factory.getbasetemp(), np.c_[values, np.negative(values)]
    source = saved(folder, "t,x,y\n" + rows("{t},{x},{y}", xy=xy))
    ethotrace("convert", source, "-o", folder / "out.csv", "--layout", layout)
    track = read_track(folder / "out.csv", AT_5)
    np.testing.assert_allclose(np.c_[track.time_s, track.xy], np.c_[TIME_S[: len(xy)], xy], rtol=1e-11)


def test_convert_takes_its_options_and_refuses_bad_ones(tmp_path):
    command = "convert", saved(tmp_path, TWO_MICE), "-o", tmp_path / "out.csv", "--individual", "bob"
    assert "--fps" in ethotrace(*command, "--fps", 0, fails=True)
    assert "12 samples (DeepLabCut, in px), of which 1" in ethotrace(*command, "--fps", 5)
    np.testing.assert_array_equal(read(tmp_path / "out.csv")[["time_s", "x", "y"]], np.c_[TIME_S, XY])


def test_the_imitations_equal_their_source(data):
    folder = data / "formats/written"
    expected = read(folder / "expected.csv").to_numpy()
    for path in [*folder.glob("[ab]*.csv"), *folder.glob("*.txt")]:
        track = read_track(path, ReadOptions(trial=count_trials(path)))
        np.testing.assert_allclose(np.c_[track.time_s, track.xy], expected, atol=1e-6)


def test_a_real_trial_is_the_same_as_xlsx_and_csv(data):
    book, text = (read_export(data / f"formats/ethovision-xt/trial-2.{kind}") for kind in ("xlsx", "csv"))
    assert (len(book.track), len(book.track.observed()), book.facts) == (2164, 2142, text.facts)
    np.testing.assert_array_equal(book.track.time_s, text.track.time_s)
    np.testing.assert_array_equal(book.track.xy, text.track.xy)


@pytest.mark.parametrize(
    ("pattern", "samples"),
    [
        ("deeplabcut/box.h5", 2330),
        ("deeplabcut/single.csv", 97),
        ("deeplabcut/two-mice.csv", 97),
        ("written/rtrack/Data/Track_2.tab", 25),
        ("ethovision3/day1_0001_00.csv", 450),
        ("eztrack/*", 300),
        ("sleap/*", 101),
        ("tracker/*", 30_000),
    ],
)
def test_real_exports_read(data, pattern, samples):
    track = read_track(
        next((data / "formats").glob(pattern)),
        ReadOptions(fps=30, individual="mouse_white_tail" if "two" in pattern else None),
    )
    assert len(track) == samples
    assert len(track.observed()) > 0.9 * samples


def test_damaged_text_in_hdf5_is_refused_and_not_read_for_ever(tmp_path, monkeypatch):
    with h5py.File(path := tmp_path / "poses.h5", "w") as file:
        file["tracks"], file["node_names"] = np.ones((1, 2, 1, 5)), ["centre"]
    assert len(read_track(path, AT_5)) == 5
    content = bytearray(path.read_bytes())
    content[content.index(b"centre") - 8] = 255  # its length, which now ends in the heap's empty part
    (damaged := tmp_path / "damaged.h5").write_bytes(content)
    with monkeypatch.context() as patch:
        patch.setattr(hdf5, "LEAST_LIMIT_S", 0.3)
        with pytest.raises(InputError, match=r"damaged\.h5 .*damaged"):
            read_track(damaged, AT_5)
    assert len(read_track(path, AT_5)) == 5


def test_a_large_file_of_many_trials_is_parsed_once_until_it_changes(tmp_path, monkeypatch):
    parsed, read_sheets = [], tracks.read_sheets
    monkeypatch.setattr(tracks, "read_sheets", lambda path: parsed.append(path) or read_sheets(path))
    for y in (1, 22):
        path = saved(
            tmp_path, "trial,t,x,y\n" + "".join(f"{n // 500},{n},{n // 500},{y}\n" for n in range(10_000))
        )
        assert [read_track(path, ReadOptions(trial=n + 1)).xy[0].tolist() for n in range(20)] == [
            [n, y] for n in range(20)
        ]
    assert len(parsed) == 2


@pytest.mark.parametrize(
    ("name", "stamps"),
    [
        ("Timestamp.TimeOfDay", ["23:59:59.9000000", "23:59:59.9500000", "00:00:00.0100000"]),
        (
            "Item2",
            ["2024-03-01T23:59:59.9+01:00", "2024-03-01T23:59:59.95+01:00", "2024-03-02T00:00:00.01+01:00"],
        ),
        ("Timestamp.TimeOfDay.TotalMilliseconds", [86399900, 86399950, 10]),
    ],
)
def test_bonsai_passes_midnight(tmp_path, name, stamps):
    text = f"{name},Value.X,Value.Y\n" + "".join(f"{stamp},1,2\n" for stamp in stamps)
    np.testing.assert_allclose(read_track(saved(tmp_path, text)).time_s, [0, 0.05, 0.11], atol=1e-6)


def test_a_clock_that_starts_again_is_not_taken_for_midnight(tmp_path):
    with pytest.raises(InputError, match="must rise"):
        read_track(saved(tmp_path, "time,x,y\n15:00:00,1,1\n15:00:01,1,1\n00:00:00,1,1\n"))
