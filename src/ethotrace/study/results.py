"""The `results` folder. The files of two runs never stand side by side, and unfinished work says so."""

import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ethotrace.io.atomic import replacing, sha256_of, sync


@dataclass(frozen=True)
class Publication:
    """The files that one command writes. Their record lists them, and says `made` only if they are all there."""

    command: str
    page: str
    record: str

    @property
    def warning(self) -> str:
        return f"UNFINISHED-{self.command}.txt"

    def read_record(self, folder: Path) -> dict[str, Any]:
        try:
            return dict(json.loads((folder / self.record).read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    def begin(self, folder: Path) -> None:
        """Warn whoever looks at earlier results, until new ones have taken their place."""
        if folder.is_dir():
            (folder / self.warning).write_text(
                f"`ethotrace {self.command}` was started and has not finished, so {self.page} and its tables may be "
                "out of date or incomplete. Run it again.\n",
                encoding="utf-8",
            )

    def finish(self, folder: Path) -> None:
        (folder / self.warning).unlink()

    @contextmanager
    def publishing(self, folder: Path, record: Mapping[str, Any]) -> Iterator[Path]:
        """Yield an empty folder whose files then replace those that the last record lists."""
        draft = folder / ".draft"
        shutil.rmtree(draft, ignore_errors=True)
        new = draft / "new"
        new.mkdir(parents=True)
        try:
            yield new
            files = sorted(path.relative_to(new).as_posix() for path in new.rglob("*") if path.is_file())
            for name in files:
                sync(new / name)
            tables = {name: sha256_of(new / name) for name in files if name.endswith((".csv", ".xlsx"))}
            self.begin(folder)
            before = self.read_record(folder)
            listed = [name for name in map(str, before.get("files", ())) if _inside(folder, name)]
            self._keep(folder, before, self.kept(folder, record))
            # The page leaves first and comes last, so it never stands without its tables.
            old = sorted({*listed, *files}, key=lambda name: (name != self.page, name))
            self._write_record(folder, {"files": old})
            try:
                _move([name for name in old if (folder / name).is_file()], folder, draft / "old")
            except OSError:  # as on Windows, when a table is open in a spreadsheet
                self._write_record(folder, before)
                raise
            _move(sorted(files, key=lambda name: name == self.page), new, folder)
            self._write_record(folder, {**record, "files": files, "tables": tables})
            self.finish(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def kept(self, folder: Path, record: Mapping[str, Any]) -> Path:
        """Where publishing puts what it must neither destroy nor leave among the new files, if there is any."""
        return folder / f"kept-{record['made'].replace(':', '')[:17]}"

    def _keep(self, folder: Path, before: Mapping[str, Any], kept: Path) -> None:
        """Copy the tables that someone has edited. If the record is lost, set aside all that could be stale."""
        for name, written in before.get("tables", {}).items():
            if _inside(folder, name) and (folder / name).is_file() and sha256_of(folder / name) != written:
                kept.mkdir(exist_ok=True)
                shutil.copyfile(folder / name, kept / name)
        if "files" not in before and (folder / self.page).exists():
            others = {name for x in PUBLICATIONS for name in x.read_record(folder).get("files", ())}
            paths = (path for pattern in _PUBLISHED for path in folder.glob(pattern))
            _move(sorted({path.relative_to(folder).as_posix() for path in paths} - others), folder, kept)

    def _write_record(self, folder: Path, record: Mapping[str, Any]) -> None:
        with replacing(folder / self.record) as draft:
            draft.write_text(json.dumps(record, indent=1, ensure_ascii=False), encoding="utf-8")


REPORT = Publication("run", "report.html", "provenance.json")
VALIDATION = Publication("validate", "validation.html", "validation.json")
PUBLICATIONS = REPORT, VALIDATION
_PUBLISHED = "*.csv", "*.html", "*.npz", "*.xlsx", "clips/*", "figures/*", "tracking/*"


def _inside(folder: Path, name: str) -> bool:
    return (folder / name).resolve().is_relative_to(folder.resolve())


def _move(names: Sequence[str], source: Path, target: Path) -> None:
    """Move all of the files or, if one cannot be moved, none."""
    for done, name in enumerate(names):
        try:
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            (source / name).replace(target / name)
        except OSError:
            for moved in reversed(names[:done]):
                (target / moved).replace(source / moved)
            raise
