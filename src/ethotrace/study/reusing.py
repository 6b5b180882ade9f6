"""What the last `run` or `validate` gave. It is given again for as long as nothing that went into it has changed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ethotrace.io.atomic import edition_of
from ethotrace.jobs import digest
from ethotrace.jobs.cache import code_edition
from ethotrace.model import Bundle
from ethotrace.study.folder import StudyFolder
from ethotrace.study.results import Publication
from ethotrace.study.tidying import used_by


@dataclass(frozen=True)
class Given:
    headline: str
    notes: Sequence[str]
    tables: Mapping[str, pd.DataFrame]


def remember(study: StudyFolder, kind: Publication, record: Mapping[str, Any], given: Given) -> None:
    tables = {name: [_plain(column) for _, column in table.items()] for name, table in given.tables.items()}
    facts = {
        "state": _state(study, kind, record),
        "headline": given.headline,
        "notes": given.notes,
        "tables": tables,
    }
    study.cache.save(f"outcomes/{kind.command}", Bundle(facts=facts))


def recall(study: StudyFolder, kind: Publication, record: Mapping[str, Any]) -> Given | None:
    """`record` is the provenance that new results would have."""
    stored = study.cache.load(f"outcomes/{kind.command}")
    if stored is None or stored.facts["state"] != _state(study, kind, record):
        return None
    tables = {
        name: pd.DataFrame({header: pd.Series(cells, dtype=dtype) for header, dtype, cells in columns})
        for name, columns in stored.facts["tables"].items()
    }
    return Given(stored.facts["headline"], stored.facts["notes"], tables)


def _state(study: StudyFolder, kind: Publication, record: Mapping[str, Any]) -> str:
    """The inputs and the code; and the results and the cache's entries, which must be as they were left."""
    paths = [
        study.results / name for name in (kind.record, *kind.read_record(study.results).get("files", ()))
    ]
    return digest(
        code_edition(),
        str(study.folder),
        {name: value for name, value in record.items() if name != "made"},
        [edition_of(path) if path.is_file() else None for path in paths],
        study.cache.editions(used_by(study.cache, kind.command, record["method"])),
    )


def _plain(column: pd.Series) -> list[Any]:
    cells = column.astype(object).where(column.notna(), None).tolist()
    return [column.name, str(column.dtype), [x.item() if isinstance(x, np.generic) else x for x in cells]]
