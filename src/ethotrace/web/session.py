"""The study that the app has open. All of it is on disk; this only remembers what is slow to read."""

import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request

from ethotrace.errors import InputError
from ethotrace.io.atomic import edition_of
from ethotrace.model import Recording
from ethotrace.study.counting import Labels
from ethotrace.study.folder import StudyFolder
from ethotrace.study.journal_file import JOURNAL
from ethotrace.study.saved import Results
from ethotrace.web.blinding import key_of, masked, shown_as
from ethotrace.web.job import Job
from ethotrace.web.remedies import with_remedy

T = TypeVar("T")


@dataclass
class Session:
    folder: Path
    was_a_study: bool  # when the app started
    named: bool = True  # whether the user chose the folder
    job: Job | None = None
    _remembered: dict[str, tuple[object, Any]] = field(default_factory=dict)
    _locks: dict[str, threading.Lock] = field(default_factory=dict)

    @classmethod
    def of(cls, folder: Path | None) -> "Session":
        """With no folder named, it is the current one."""
        here = (folder or Path()).resolve()
        return cls(here, (here / "study.toml").exists(), named=folder is not None)

    @property
    def id(self) -> str:
        return key_of(str(self.folder))

    def remember(self, name: str, files: Iterable[str | Path], make: Callable[[], T], about: str = "") -> T:
        """What `make` gives, until a run ends, or the study's two files, any of these or what it is `about` change."""
        with self._locks.setdefault(name, threading.Lock()):
            paths = [
                self.folder / file
                for file in ("study.toml", "recordings.csv", "results/provenance.json", *files)
            ]
            stamp = about, [edition_of(path) if path.exists() else None for path in paths]
            if name not in self._remembered or self._remembered[name][0] != stamp:
                self._remembered[name] = stamp, make()
            return self._remembered[name][1]

    def require_idle(self) -> None:
        if self.job and self.job.status["running"]:
            raise InputError("Something is running already. Wait for it, or cancel it.")

    def start(self, task: str, **options: object) -> None:
        self.require_idle()
        self.job = Job(self.folder, task, options)

    @property
    def study(self) -> StudyFolder:
        """Faults in its files are passed over here, so that the app can show them and help to mend them."""
        return self.remember("study", (), lambda: StudyFolder.open(self.folder, faults=[]))

    @property
    def labels(self) -> Labels:
        return self.remember("labels", [JOURNAL], lambda: Labels.of(self.study))

    def recording(self, key: str) -> Recording:
        by_key = self.remember("keys", (), lambda: {key_of(r.id): r for r in self.study.recordings})
        if key not in by_key:
            raise InputError("That recording is no longer in the study.")
        return by_key[key]

    def shown(self, *, blind: bool) -> dict[str, dict[str, str]]:
        """How each recording is named on the page, in the order in which to list them."""
        return self.remember(f"shown {blind}", (), lambda: shown_as(self.study.recordings, blind=blind))

    def told(self, message: str, *, blind: bool) -> dict[str, str]:
        """A problem as the page shows it, with the screen that mends it and the first `recording` that has it."""
        recordings: Sequence[Recording] = ()
        with suppress(InputError, OSError):  # a study that cannot be read has no names to hide
            recordings = self.study.recordings
        named = [r.id for r in recordings if message.startswith((f"Recording {r.id} ", f"Recording {r.id},"))]
        told = with_remedy(masked(message, recordings) if blind else message, self.folder)
        return told | ({"recording": key_of(max(named, key=len))} if named else {})

    @property
    def results(self) -> Results:
        return self.remember("results", (), lambda: Results(self.folder / "results"))


def _current(request: Request) -> Session:
    return request.app.state.session


Current = Annotated[Session, Depends(_current)]
