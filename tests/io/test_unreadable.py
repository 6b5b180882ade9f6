"""Files that cannot be opened, and sheets that would fill the memory."""

import errno
import re
import zipfile
from pathlib import Path

import pytest
import xlsxwriter
from commands import ethotrace, read

from ethotrace.errors import InputError
from ethotrace.io.labels import read_labels
from ethotrace.io.tables import read_table
from ethotrace.io.tracks import read_track

READERS = (read_track, read_labels, lambda path: read_table(path, ("recording", "file")))


def deny(monkeypatch, name, method):
    real = getattr(Path, method)

    def guarded(path, *arguments, **options):
        if path.name == name:
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return real(path, *arguments, **options)

    monkeypatch.setattr(Path, method, guarded)


@pytest.mark.parametrize("methods", [("open",), ("open", "stat")], ids=["file", "folder"])
def test_a_closed_file_is_named_and_costs_only_its_recording(tmp_path, monkeypatch, methods):
    (exports := tmp_path / "exports").mkdir()
    for side, name in enumerate(("a", "b"), 20):
        path = "".join(f"{n / 5},{n % side},{n // 4}\n" for n in range(80))
        (exports / f"{name}.csv").write_text("t,x,y\n" + path)
    options = exports, "--assay", "openfield", "--width-cm", 20
    ethotrace("init", study := tmp_path / "s", *options)
    for method in methods:
        deny(monkeypatch, "a.csv", method)
    message = r"a\.csv cannot be opened \(Permission denied\)\. Get permission"
    for reader in READERS:
        with pytest.raises(InputError, match=message):
            reader(exports / "a.csv")
    for command in ("init", tmp_path / "t", *options), ("check", study), ("run", study, "--workers", 1):
        assert re.search(message, ethotrace(*command, fails=True))
    assert read(tmp_path / "t/recordings.csv")["recording"].tolist() == ["b"]
    assert read(study / "results/measures.csv").dropna(subset="duration_s")["recording"].tolist() == ["b"]


def with_a_space_at(path, cell):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([("t", "x", "y"), (0, 1, 2), (1, 0, 0)]):
            sheet.write_row(row, 0, cells)
        sheet.write(cell, " ")
        sheet.write_blank("XFD9000", None, book.add_format({"bold": True}))
    return path


def test_a_stray_space_nearby_and_a_format_far_away_do_no_harm(tmp_path):
    assert read_track(with_a_space_at(tmp_path / "a.xlsx", "CM900")).xy.tolist() == [[1, 2], [0, 0]]


@pytest.mark.parametrize("reader", READERS)
def test_a_far_cell_is_refused_whatever_size_the_sheet_states(tmp_path, reader):
    with (
        zipfile.ZipFile(with_a_space_at(tmp_path / "a.xlsx", "CM200000")) as source,
        zipfile.ZipFile(tmp_path / "b.xlsx", "w") as copy,
    ):
        for name in source.namelist():
            copy.writestr(name, re.sub(rb"<dimension [^>]*>", b"", source.read(name)))
    with pytest.raises(InputError, match=r"b\.xlsx .* cell CM200000"):
        reader(tmp_path / "b.xlsx")


def test_a_far_cell_is_refused_in_opendocument(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as book:
        book.writestr(
            "content.xml",
            '<table xmlns="{0}" xmlns:t="{0}"><table-row t:number-rows-repeated="999999"/><table-row>'
            '<table-cell t:number-columns-repeated="26"/><table-cell><p/></table-cell></table-row>'
            "</table>".format("urn:oasis:names:tc:opendocument:xmlns:table:1.0"),
        )
    with pytest.raises(InputError, match="cell AA1000000"):
        read_track(tmp_path / "a.ods")
