"""A recording's export. A large one is parsed once, and then comes from the cache."""

from dataclasses import replace

from ethotrace.io.tracks import Export, read_export
from ethotrace.model import Arena, Bundle, Recording, Track
from ethotrace.study.folder import StudyFolder

VERSION = 2  # of what the readers give
LARGE_BYTES = 100_000  # a smaller file is parsed about as quickly as it is fetched


def export_of(study: StudyFolder, recording: Recording) -> Export:
    path, options, cache = recording.files[0], study.settings.tracks.of(recording), study.cache
    if path.stat().st_size < LARGE_BYTES:
        return read_export(path, options)
    key = cache.key("exports", VERSION, cache.file_hash(path), str(path), options)  # its notes name the path
    return _opened(cache.get(key, lambda: _stored(read_export(path, options))))


def _stored(export: Export) -> Bundle:
    track = export.track
    arrays = {"time_s": track.time_s, "xy": track.xy}
    arrays |= {f"point {n}": xy for n, xy in enumerate(track.points.values())}
    arrays |= {f"event {n}": times_s for n, times_s in enumerate(export.events.values())}
    plain = {name: getattr(export, name) for name in ("format", "facts", "notes", "bare_time")}
    names = {"points": list(track.points), "events": list(export.events), "unit": track.unit}
    return Bundle(arrays, {"plain": plain, "arena": export.arena and export.arena.model_dump(), **names})


def _opened(stored: Bundle) -> Export:
    arrays, facts = stored.arrays, stored.facts
    points, events = (
        {name: arrays[f"{kind} {n}"] for n, name in enumerate(facts[f"{kind}s"])}
        for kind in ("point", "event")
    )
    export = Export(
        Track(arrays["time_s"], arrays["xy"], points, facts["unit"]), events=events, **facts["plain"]
    )
    return replace(export, arena=facts["arena"] and Arena.model_validate(facts["arena"]))
