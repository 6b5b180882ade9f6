from dataclasses import replace

import pytest

from ethotrace.errors import InputError
from ethotrace.model import Span
from ethotrace.study.journal import Journal

A, B, C = (Span("r", start, start + 1, "emesis", events_s=(start + 0.5,)) for start in (1.0, 5.0, 9.0))


@pytest.fixture
def journal(tmp_path):
    return Journal(tmp_path / "labels" / "journal.jsonl")


def test_importing_a_file_again_adds_only_its_new_rows(journal):
    journal.add_file("scores.csv", [A, B])
    assert journal.add_file("scores.csv", [A, C]) == ([C], [])
    assert journal.add_file("export.csv", [C, B]) == ([], [])
    assert journal.labels() == [A, B, C]


def test_a_renamed_file_that_has_grown_is_the_same_file(journal):
    journal.add_file("monday.csv", [A, B])
    assert journal.add_file("tuesday.csv", [A, B, C]) == ([C], [])


def test_two_scorings_that_agree_on_a_span_both_count(journal):
    journal.add_file("first.csv", [A, B])
    assert journal.add_file("second.csv", [B, C]) == ([B, C], [])


def test_replacing_withdraws_by_another_entry(journal):
    journal.add_file("scores.csv", [A, B])
    before = journal.path.read_bytes()
    journal.add_file("scores.csv", [B, C], replace=True)
    assert journal.labels() == [B, C]
    assert journal.path.read_bytes().startswith(before)


def test_a_crash_at_any_byte_loses_only_the_unconfirmed_change(journal):
    journal.add_file("a.csv", [A])
    confirmed = len(journal.path.read_bytes())
    journal.add_file("b.csv", [B])
    whole = journal.path.read_bytes()
    for size in range(confirmed - 1, len(whole) - 1):
        journal.path.write_bytes(whole[:size])
        assert journal.labels() == [A]
    journal.add_file("c.csv", [C])
    assert journal.labels() == [A, C]


@pytest.mark.parametrize(
    ("line", "message"), [(b"oops\n", "line 2 is damaged"), (b'{"format": 3}\n', "newer ethotrace")]
)
def test_a_line_that_cannot_be_read_is_never_passed_over(journal, line, message):
    journal.add_file("a.csv", [A])
    journal.path.write_bytes(journal.path.read_bytes() + line)
    with pytest.raises(InputError, match=message):
        journal.labels()


def test_undoing_a_change_whose_line_is_damaged_names_the_line(journal):
    journal.revise("first", [A])
    journal.path.write_bytes(journal.path.read_bytes().replace(b"[", b"", 1))
    with pytest.raises(InputError, match="line 1 is damaged"):
        journal.undo("second", "first")


def test_replacing_leaves_the_labels_of_other_files_and_of_other_recordings(journal):
    other = replace(A, recording="another")
    journal.add_file("scores.csv", [A, B])
    journal.add_file("second.csv", [B, C])
    journal.add_file("scores.csv", [other], replace=True)
    assert journal.add_file("scores.csv", [A], replace=True) == ([], [B])
    assert journal.labels() == [A, B, C, other]


def test_undoing_restores_labels_with_their_file_their_key_and_their_place(journal):
    journal.add_file("scores.csv", [A, B])
    journal.revise("again", [A])
    before = journal.standing()
    journal.revise("swap", [C], [before[0].entry.key])
    for _ in range(2):  # as when the server's answer was lost
        journal.undo("back", "swap")
    assert journal.standing() == before
    journal.undo("further", "again")
    journal.undo("nothing", "never-made")
    assert journal.standing() == before[:2]
