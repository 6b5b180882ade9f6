"""Labels as a plain table."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ethotrace.errors import InputError
from ethotrace.io.tables import read_table
from ethotrace.model import Label
from ethotrace.model.names import simplify

_SPELLINGS = {
    "start_s": ("start", "time_s", "time"),
    "end_s": ("end", "stop", "stop_s"),
    "label": ("behaviour", "behavior", "kind"),
}


def read_labels(path: Path, recording: str | None = None) -> list[tuple[str, Label]]:
    """Each label of a file, with its place there. A row with no end is a key press.

    `recording` is the one that the labels belong to. If the file has such a column too, it must agree.
    """
    table = read_table(path, ("start_s", "label"), _SPELLINGS)
    if "recording" not in table and recording is None:
        raise InputError(f"{path} has no `recording` column. Add one, or name it with --recording.")
    starts = table.seconds("start_s")
    if "end_s" in table:
        ends = table.seconds("end_s")
    else:
        ends = starts + table.seconds("duration_s") if "duration_s" in table else starts
    ends = np.where(np.isnan(ends), starts, ends)
    cells = zip(*map(table.text, ("recording", "label", "rater", "events_s")), strict=True)
    labels = []
    for row, (named, text, rater, events) in enumerate(cells):
        place, start, end = table.place(row), float(starts[row]), float(ends[row])
        answers = [simplify(answer) for answer in text.split("+")]
        if named and recording and named != recording:
            raise InputError(f"{place} is for recording {named}, not {recording}. Leave out --recording.")
        if not text and "usefulness_rank" in table:
            continue  # a span that was offered for labelling, and left
        if np.isnan(start) or not all(answers):
            raise InputError(f"{place}: a label needs a start and a name. Fill them in or remove the row.")
        if not 0 <= start <= end:
            raise InputError(f"{place}: {start:g} s to {end:g} s is not a span of a recording. Correct it.")
        try:
            events_s = tuple(float(event) for event in events.split())
        except ValueError:
            raise InputError(f"{place}: write events_s as seconds with spaces between them.") from None
        labels.append(
            (place, Label(named or recording or "", start, end, "+".join(answers), rater, events_s))
        )
    return labels


def label_table(labels: Sequence[Label]) -> pd.DataFrame:
    rows = [
        (x.recording, x.start_s, x.end_s, x.label, x.rater, " ".join(map(str, x.events_s))) for x in labels
    ]
    return pd.DataFrame(rows, columns=["recording", "start_s", "end_s", "label", "rater", "events_s"])
