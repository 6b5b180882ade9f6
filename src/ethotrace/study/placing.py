"""Finding a label's footage among today's recordings, and its time on their clocks."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

from ethotrace.model import SCORED, Span
from ethotrace.scoring.matching import LATEST_PRESS_S
from ethotrace.study.clocks import Clock, Clocks, TimedFile

DECIMALS = 6  # of a time that was moved; those of frames have as many
JOINED_S = 1e-3  # two parts whose distance changed by less are still joined as they were


@dataclass(frozen=True)
class Placed:
    """Where a label lies today. A `scored` span may have come apart, and part of it may be absent."""

    spans: tuple[Span, ...] = ()
    absent: tuple[str, ...] = ()  # the names of the files that no recording has


class Placer:
    """Places labels, for as long as the study's files stay as they are."""

    def __init__(self, clocks: Clocks) -> None:
        self._clocks, self._known = clocks, dict[str, Clock | None]()

    def clock(self, name: str) -> Clock | None:
        if name not in self._known:
            self._known[name] = self._clocks.named(name)
        return self._known[name]

    def place(self, label: Span, then: Clock | None) -> Placed:
        """`then` is the clock on which the label was given. With none, it goes by its recording's name."""
        listed = label.recording in self._clocks.recordings
        if then is None:
            return Placed((label,)) if listed or not self._clocks.recordings else Placed()
        now = self.clock(label.recording)
        if now == then:
            return Placed((label,))
        pieces, absent = [], []
        for file, piece in _by_file(label, then):
            if moved := self._move(piece, file, then):
                pieces.append(moved)
            else:
                absent.append(file.name)
        if not pieces and listed and now is None:  # its files are away, and the recording says so itself
            return Placed((label,))
        if not pieces:
            return Placed((), tuple(absent or (file.name for file in then.files)))
        spans = _rejoined(pieces)
        if label.label != SCORED:  # one event stays one
            return Placed((max(spans, key=lambda span: span.duration_s),))
        if now and now.files == then.files and {x.recording for x in spans} == {label.recording}:
            return Placed((label,) if now.fps == then.fps else tuple(spans))
        return Placed(tuple(spans), tuple(absent))

    @cached_property
    def _holders(self) -> dict[str, list[tuple[str, Clock, TimedFile]]]:
        """The recordings that have each content."""
        found = defaultdict(list)
        for name in self._clocks.recordings:
            if clock := self.clock(name):
                for file in clock.files:
                    found[file.sha256].append((name, clock, file))
        return found

    def _move(self, piece: Span, file: TimedFile, then: Clock) -> Span | None:
        """Rows that share a file are told apart by their animal, then by their window, and last by name."""
        ranked = defaultdict(list)
        for name, now, same in self._holders.get(file.sha256, ()):
            if not now.same_animal(then):
                continue
            is_export = file.end_s is None
            stretch = self._clocks.stretch_since(name, then.fps) if is_export else same.stretch / file.stretch
            moved = _retimed(piece, name, file.start_s, same.start_s, stretch)
            inside = then.in_window(piece.middle_s) and now.in_window(moved.middle_s)
            alike, named = now.point == then.point, name == piece.recording
            if named or (alike and (inside or now.window == then.window)):
                ranked[alike, inside, now.window == then.window, named, same.name == file.name].append(moved)
        best = ranked[max(ranked)] if ranked else []
        return best[0] if len(best) == 1 else None


def _by_file(label: Span, clock: Clock) -> list[tuple[TimedFile, Span]]:
    """The piece of a label in each file. One that lies just after a file, or after the last, belongs to it."""
    found = []
    for file in clock.files:
        if file.end_s is None:
            return [(file, label)]
        start_s, end_s = max(label.start_s, file.start_s), min(label.end_s, file.end_s)
        if end_s - start_s > JOINED_S:
            found.append((file, replace(label, start_s=start_s, end_s=end_s)))
    if label.label == SCORED or len(found) > 1:
        return found
    if found:
        return [(found[0][0], label)]
    file = next((x for x in reversed(clock.files) if x.start_s <= label.start_s), clock.files[0])
    reach_s = math.inf if file is clock.files[-1] else (file.end_s or 0) + LATEST_PRESS_S
    return [(file, label)] if label.start_s <= reach_s else []


def _retimed(span: Span, name: str, old_s: float, new_s: float, stretch: float) -> Span:
    if (old_s, stretch) == (new_s, 1):
        return replace(span, recording=name)
    start_s, end_s, *events_s = (
        max(0.0, round(new_s + (time_s - old_s) * stretch, DECIMALS))
        for time_s in (span.start_s, span.end_s, *span.events_s)
    )
    return replace(span, recording=name, start_s=start_s, end_s=end_s, events_s=tuple(events_s))


def _rejoined(pieces: list[Span]) -> list[Span]:
    """The pieces of one label, joined where they still touch."""
    if len(pieces) == 1:
        return pieces
    spans = list[Span]()
    for moved in pieces:
        last = spans[-1] if spans else None
        if last and last.recording == moved.recording and abs(moved.start_s - last.end_s) < JOINED_S:
            spans[-1] = replace(last, end_s=moved.end_s)
        else:
            spans.append(moved)
    return [replace(x, events_s=tuple(t for t in x.events_s if x.start_s <= t <= x.end_s)) for x in spans]
