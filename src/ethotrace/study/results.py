"""The `results` folder, and the record of how it was made."""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from ethotrace.study.folder import Study


def provenance(study: Study, method: str) -> dict[str, Any]:
    """What went into a result: the version, the settings, and the hash of every input."""
    inputs = [study.folder / "study.toml", study.folder / "recordings.csv", study.journal.path]
    inputs += [study.model_path(method), study.model_path("shape"), study.model_path("motifs")]
    inputs += [path for r in study.recordings for path in (*r.files, r.background) if path]
    return {
        "ethotrace": version("ethotrace"),
        "made": datetime.now(UTC).isoformat(timespec="seconds"),
        "method": method,
        "settings": study.settings.model_dump(mode="json"),
        "sha256": {
            _short(path, study.folder): study.cache.file_hash(path) for path in inputs if path.is_file()
        },
    }


def _short(path: Path, folder: Path) -> str:
    return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()


def with_design(study: Study, measures: pd.DataFrame, problems: Mapping[str, str]) -> pd.DataFrame:
    """A row for every recording, with its design first. One that was left out says why."""
    design = pd.DataFrame([{"recording": r.id, **r.design} for r in study.recordings])
    design = design.rename(
        columns=lambda name: f"{name} (design)" if name != "recording" and name in measures else name
    )
    table = design.merge(
        measures.astype(dict.fromkeys(measures.select_dtypes("integer"), "Int64")), on="recording", how="left"
    )
    return table.assign(problem=table["recording"].map(problems)) if problems else table


@contextmanager
def publishing(folder: Path, record_name: str, record: Mapping[str, Any]) -> Iterator[Path]:
    """Yield an empty folder whose files then replace those that the last such record lists.

    The old files go before the new ones come, so results of two runs never stand side by side. The record
    gets the list of files first and the rest last: a result is whole only if its record says `made`.
    """
    draft, record_path = folder / ".draft", folder / record_name
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        yield draft
        files = sorted(path.relative_to(draft).as_posix() for path in draft.rglob("*") if path.is_file())
        old = _listed(record_path)
        _write(draft, record_path, {"files": sorted({*old, *files})})
        for name in old:
            (folder / name).unlink(missing_ok=True)
        for name in files:
            (folder / name).parent.mkdir(exist_ok=True)
            (draft / name).replace(folder / name)
        _write(draft, record_path, {**record, "files": files})
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _listed(record_path: Path) -> list[str]:
    try:
        names = list(map(str, json.loads(record_path.read_bytes())["files"]))
    except (OSError, ValueError, KeyError, TypeError):
        return []
    folder = record_path.parent.resolve()
    return [name for name in names if (folder / name).resolve().is_relative_to(folder)]


def _write(draft: Path, record_path: Path, record: Mapping[str, Any]) -> None:
    (draft / record_path.name).write_text(json.dumps(record, indent=1, ensure_ascii=False), encoding="utf-8")
    (draft / record_path.name).replace(record_path)
