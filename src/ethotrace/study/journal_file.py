"""The journal on disk: a file that is only ever added to.

Each line is one whole change, in JSON. It is on disk before the change is confirmed, and a line that a crash
cut short was never confirmed, so it does not count.

A line of format 1 adds and withdraws labels by their fields. A line of format 2 also gives the `footage` of the
labels that it adds. It withdraws labels by their keys, can `restore` withdrawn ones to their old place, and can
`amend` the footage or the source of earlier ones.
"""

import hashlib
import json
import os
import uuid
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from ethotrace.errors import InputError
from ethotrace.model import Span
from ethotrace.study.clocks import Clock

JOURNAL = "labels/journal.jsonl"
FORMAT = 2
KEY_DIGITS = 16


@dataclass(frozen=True)
class Source:
    """The file that labels came from. Those from the app have none."""

    path: str = ""  # from the study folder
    outside: str = ""  # in full, if the file was not in the study
    bare: bool = False  # only its name is known

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


@dataclass(frozen=True)
class Entry:
    """A label as it was given."""

    label: Span
    source: Source = Source()
    clock: Clock | None = None  # on which its times are
    key: str = ""
    line: int = 0
    at: str = ""


@dataclass(frozen=True)
class JournalFile:
    path: Path

    def read(self) -> tuple[list[Entry], set[str]]:
        """The entries that stand, in the order given; and the keys of all that were ever added."""
        standing, keys = list[Entry](), set[str]()
        withdrawn, order = dict[str, Entry](), dict[str, int]()
        for number, line in enumerate(self.whole_lines().splitlines(), 1):
            try:
                change = json.loads(line)
                if change["format"] > FORMAT:
                    raise InputError(f"{self.path} was written by a newer ethotrace. Upgrade ethotrace.")
                added = _added(change, number, keys)
                if len(remaining := _remaining(standing, change)) < len(standing):
                    left = {entry.key for entry in remaining}
                    withdrawn |= {entry.key: entry for entry in standing if entry.key not in left}
                if restored := [withdrawn.pop(key) for key in change.get("restore", ()) if key in withdrawn]:
                    remaining = sorted([*remaining, *restored], key=lambda entry: order[entry.key])
                standing = _amended(remaining, change.get("amend", ()))
            except (ValueError, KeyError, TypeError, IndexError, AttributeError):
                raise self._damaged(number) from None
            standing += added
            order |= {entry.key: place for place, entry in enumerate(added, len(order))}
        return standing, keys

    def line_of(self, name: str) -> tuple[int, dict[str, Any]] | None:
        """The number and the content of the line that made a change, if it has been made."""
        content = self.whole_lines()
        if (place := content.find(json.dumps({"id": name})[1:-1].encode())) < 0:
            return None
        number = content.count(b"\n", 0, place)
        try:
            return number + 1, json.loads(content.split(b"\n")[number])
        except ValueError:
            raise self._damaged(number + 1) from None

    def _damaged(self, number: int) -> InputError:
        return InputError(
            f"{self.path}, line {number} is damaged. Restore the file from a backup, or remove that line to go on "
            "without its labels."
        )

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_name(".lock")):
            yield

    def whole_lines(self) -> bytes:
        content = self.path.read_bytes() if self.path.exists() else b""
        if not content.endswith(b"]}"):  # an editor may have taken away the last line's end
            return content[: content.rfind(b"\n") + 1]
        try:
            json.loads(content[content.rfind(b"\n") + 1 :])
        except ValueError:
            return content[: content.rfind(b"\n") + 1]
        return content

    def append(
        self,
        add: Sequence[Entry] = (),
        withdraw: Sequence[Entry] = (),
        amend: Sequence[Entry] = (),
        name: str = "",
        restore: Sequence[str] = (),
    ) -> None:
        """Write one change. What it adds has one source, and one clock for each recording.

        An entry in `amend` gives its recording, clock and source to the standing entry with its key.
        """
        if not (add or withdraw or amend or restore):
            return
        amended = defaultdict(list)
        for entry in amend:
            amended[entry.label.recording, entry.clock, entry.source].append(entry.key)
        clocks = {entry.label.recording: entry.clock for entry in add}
        change = {
            "format": FORMAT,
            "at": datetime.now(UTC).isoformat(timespec="seconds"),
            "id": name or uuid.uuid4().hex,
            "source": vars(add[0].source if add else Source()),
            "footage": {recording: clock.to_json() for recording, clock in clocks.items() if clock},
            "amend": [
                {
                    "recording": recording,
                    "footage": clock and clock.to_json(),
                    "source": vars(source),
                    "keys": keys,
                }
                for (recording, clock, source), keys in amended.items()
            ],
            "withdraw": [entry.key for entry in withdraw],
            **({"restore": list(restore)} if restore else {}),
            "add": [_fields(entry.label) for entry in add],
        }
        whole = self.whole_lines()
        with self.path.open("ab") as file:
            file.truncate(len(whole))
            file.write(b"\n" * (whole[-1:] not in b"\n") + json.dumps(change).encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())


def _added(change: Mapping[str, Any], line: int, keys: set[str]) -> list[Entry]:
    """Each gets a key that is not yet among `keys`, and that outlasts the removal of another line."""
    given = change["source"]
    source = Source(given, bare=bool(given)) if change["format"] == 1 else Source(**given)
    clocks = {name: Clock.from_json(fields) for name, fields in change.get("footage", {}).items()}
    at, entries = change.get("at", ""), []
    for fields in change["add"]:
        content = json.dumps([at, change.get("id"), source.path, fields], sort_keys=True).encode()
        key = hashlib.sha256(content).hexdigest()[:KEY_DIGITS]
        while key in keys:
            key += "+"
        keys.add(key)
        entries.append(Entry(_label(fields), source, clocks.get(fields["recording"]), key, line, at))
    return entries


def _remaining(standing: list[Entry], change: Mapping[str, Any]) -> list[Entry]:
    if not change["withdraw"]:
        return standing
    if change["format"] == 1:
        labels = set(map(_label, change["withdraw"]))
        return [x for x in standing if x.label not in labels or change["source"] not in ("", x.source.path)]
    keys = set(change["withdraw"])
    return [entry for entry in standing if entry.key not in keys]


def _amended(standing: list[Entry], amendments: Sequence[Mapping[str, Any]]) -> list[Entry]:
    if not amendments:
        return standing
    new: dict[str, tuple[str, Clock | None, Source]] = {}
    for x in amendments:
        clock = Clock.from_json(x["footage"]) if x["footage"] else None
        new |= dict.fromkeys(x["keys"], (x["recording"], clock, Source(**x["source"])))

    def amend(entry: Entry) -> Entry:
        recording, clock, source = new[entry.key]
        return replace(entry, label=replace(entry.label, recording=recording), clock=clock, source=source)

    return [amend(entry) if entry.key in new else entry for entry in standing]


def _fields(label: Span) -> dict[str, Any]:
    """Only what a person can say: a prediction is never stored as a label."""
    return {
        name: getattr(label, name) for name in ("recording", "start_s", "end_s", "label", "rater", "events_s")
    }


def _label(fields: Mapping[str, Any]) -> Span:
    return Span(**{**fields, "events_s": tuple(fields["events_s"])})
