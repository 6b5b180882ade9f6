"""The Observer XT's event logs."""

from ethotrace.io.events import Columns, Event, events_in
from ethotrace.io.sheets import Sheet
from ethotrace.io.tables import find_tables

_TIMES = ("time_relative_sf", "time_relative_hmsf", "time_relative_s", "time_relative_hms")  # finest first


def find(sheet: Sheet) -> list[Event] | None:
    for table in find_tables([sheet], ("behavior", "event_type"), {"behavior": ("behaviour",)}):
        if time := table.first_of(*_TIMES):
            columns = Columns(
                time,
                "behavior",
                duration=table.first_of("duration_sf", "duration_hmsf", "duration_s"),
                recording=table.first_of("observation"),
                status="event_type",
            )
            scored = [bool(name) for name in table.text("behavior")]  # other rows are comments
            return events_in(table.only(scored), columns)
    return None
