"""The labels of a study: a journal that is only ever added to.

Each line is one whole change, in JSON. It is on disk before the change is confirmed, and a line that a crash
cut short was never confirmed, so it does not count.
"""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from ethotrace.errors import InputError
from ethotrace.model import Span

FORMAT = 1


@dataclass(frozen=True)
class Journal:
    path: Path

    def entries(self) -> list[tuple[str, Span]]:
        """The labels that stand, each with the name of the file that it came from, in the order given."""
        standing: list[tuple[str, Span]] = []
        for number, line in enumerate(self._whole_lines().splitlines(), 1):
            try:
                change = json.loads(line)
                if change["format"] > FORMAT:
                    raise InputError(f"{self.path} was written by a newer ethotrace. Upgrade ethotrace.")
                if withdrawn := set(map(_label, change["withdraw"])):
                    standing = [
                        entry
                        for entry in standing
                        if entry[1] not in withdrawn or change["source"] not in ("", entry[0])
                    ]
                standing += [(change["source"], _label(fields)) for fields in change["add"]]
            except (ValueError, KeyError, TypeError):
                raise InputError(
                    f"{self.path}, line {number} is damaged. Restore the file from a backup, or remove that "
                    "line to go on without its labels."
                ) from None
        return standing

    def labels(self) -> list[Span]:
        return [label for _, label in self.entries()]

    def add_file(
        self, name: str, labels: Sequence[Span], *, replace: bool = False
    ) -> tuple[list[Span], list[Span]]:
        """Add the labels of a file, and return those that were new and those that were withdrawn.

        A file that was imported before, even if it has since grown or been renamed, adds only its new rows.
        Two separate scorings that agree on a span both count. With `replace`, labels that an earlier file of
        this name had and this one lacks are withdrawn. A file about one recording withdraws none of another's,
        since each recording may have its own `scores.csv`.
        """
        with self._locked():
            offered, sources = set(labels), dict[str, set[Span]]()
            for source, label in self.entries():
                sources.setdefault(source, set()).add(label)
            known = set[Span]().union(*sources.values())
            if not offered <= known:
                known = set[Span]().union(
                    *(old for key, old in sources.items() if key == name or old <= offered)
                )
            new = [label for label in dict.fromkeys(labels) if label not in known]
            about = {label.recording for label in labels}
            gone = sorted(sources.get(name, set()) - offered) if replace else []
            gone = [label for label in gone if len(about) != 1 or label.recording in about]
            self._append(name, new, gone)
            return new, gone

    def change(self, name: str, add: Sequence[Span], withdraw: Sequence[Span]) -> None:
        """Withdraw and add labels in one step. A change that has been made under this `name` is not made again."""
        with self._locked():
            if json.dumps({"id": name})[1:-1].encode() not in self._whole_lines():
                self._append("", add, withdraw, name)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_name(".lock")):
            yield

    def _whole_lines(self) -> bytes:
        content = self.path.read_bytes() if self.path.exists() else b""
        if not content.endswith(b"]}"):  # an editor may have taken away the last line's end
            return content[: content.rfind(b"\n") + 1]
        try:
            json.loads(content[content.rfind(b"\n") + 1 :])
        except ValueError:
            return content[: content.rfind(b"\n") + 1]
        return content

    def _append(self, source: str, add: Sequence[Span], withdraw: Sequence[Span], name: str = "") -> None:
        if not add and not withdraw:
            return
        change = {
            "format": FORMAT,
            "at": datetime.now(UTC).isoformat(timespec="seconds"),
            "id": name,
            "source": source,
            "withdraw": [_fields(label) for label in withdraw],
            "add": [_fields(label) for label in add],
        }
        whole = self._whole_lines()
        with self.path.open("ab") as file:
            file.truncate(len(whole))
            file.write(b"\n" * (whole[-1:] not in b"\n") + json.dumps(change).encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())


def _fields(label: Span) -> dict[str, Any]:
    """Only what a person can say: a prediction is never stored as a label."""
    return {
        name: getattr(label, name) for name in ("recording", "start_s", "end_s", "label", "rater", "events_s")
    }


def _label(fields: dict[str, Any]) -> Span:
    return Span(**{**fields, "events_s": tuple(fields["events_s"])})
