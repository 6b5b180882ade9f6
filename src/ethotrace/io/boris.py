"""BORIS's exports: tabular events, with a row for each start and stop, and aggregated events.

BORIS adds an observation's time offset to each event as it is scored, and exports the sum. The video's own time
is therefore the exported one less the offset.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ethotrace.errors import InputError
from ethotrace.io.events import Columns, ScoredRow, events_in
from ethotrace.io.numbers import parse_seconds
from ethotrace.io.sheets import Sheet
from ethotrace.io.tables import Table, find_tables
from ethotrace.model import Array, Span
from ethotrace.model.names import simplify


def find(sheet: Sheet) -> list[ScoredRow] | None:
    for table in find_tables([sheet], ("behavior", "subject"), {}):
        above = {simplify(x[0]): x[1] for x in sheet.rows[: sheet.rows.index(table.header)] if len(x) > 1}
        recording = table.first_of("observation_id")
        if not recording and "observation_id" not in above:
            continue
        status = table.first_of("status", "behavior_type")
        if "start_s" in table and "stop_s" in table:
            columns = Columns("start_s", "behavior", end="stop_s", recording=recording, status=status)
        elif "time" in table and status:
            columns = Columns("time", "behavior", recording=recording, status=status)
        else:
            continue
        offset_s = _offset_s(table, above.get("time_offset_s", ""))
        return events_in(table, columns, above.get("observation_id", ""), offset_s=offset_s)
    return None


def _offset_s(table: Table, above: str) -> Array:
    """Newer exports state the offset in a column, and older ones above the table."""
    if "time_offset_s" in table:
        return np.nan_to_num(table.seconds("time_offset_s"))
    try:
        # BORIS writes no thousands marks, so a comma is a spreadsheet's decimal one.
        return np.nan_to_num(np.array(parse_seconds(above, "," if "," in above else ".")))
    except ValueError as error:
        raise InputError(f"{table.sheet.source}: the time offset {above!r} {error}.") from None


def aggregated_table(labels: Sequence[Span]) -> pd.DataFrame:
    """Labels in the layout of aggregated events. Two more columns keep what BORIS has no place for."""
    blank = [""] * len(labels)
    return pd.DataFrame(
        {
            "Observation id": [x.recording for x in labels],
            **dict.fromkeys(("Observation date", "Description", "Media file", "Total length", "FPS"), blank),
            "Subject": "No focal subject",
            "Behavior": [x.label for x in labels],
            **dict.fromkeys(("Behavioral category", "Modifiers"), blank),
            "Behavior type": ["STATE" if x.end_s > x.start_s else "POINT" for x in labels],
            "Start (s)": [x.start_s for x in labels],
            "Stop (s)": [x.end_s for x in labels],
            "Duration (s)": [round(x.end_s - x.start_s, 6) if x.end_s > x.start_s else "NA" for x in labels],
            **dict.fromkeys(("Comment start", "Comment stop"), blank),
            "rater": [x.rater for x in labels],
            "events_s": [" ".join(map(str, x.events_s)) for x in labels],
        }
    )
