"""What the trackers' tables have in common: columns of time, pairs of x and y, and units."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ethotrace.errors import InputError
from ethotrace.io.numbers import MISSING
from ethotrace.io.sheets import Sheet
from ethotrace.io.tables import Table
from ethotrace.io.tracks.clock import bare_unit_s, counts_frames, from_frames, past_midnight, timed
from ethotrace.io.tracks.export import Export, ReadOptions, choose
from ethotrace.model import Array
from ethotrace.model.names import simplify

LENGTHS = {"cm": "cm", "mm": "mm", "m": "m", "px": "px", "pixel": "px", "pixels": "px", "pix": "px"}
SECONDS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), 1e-3),
    **dict.fromkeys(("us", "μs", "microseconds"), 1e-6),
    **dict.fromkeys(("ns", "nanoseconds"), 1e-9),
    **dict.fromkeys(("min", "mins", "minutes"), 60.0),
    **dict.fromkeys(("h", "hours"), 3600.0),
}
_FRAMES = {"frame", "frames", "frameindex", "framenumber", "framecount"}
_MIDDLES = "centre center centroid mitte mittelpunkt zentrum centro".split()
_BODIES = "body mouse rat animal fish".split()
_CENTRES = [  # the surest first: beside a `body_centre`, a bare `centre` may be the maze's
    *(
        name
        for body in _BODIES
        for word in _MIDDLES
        for name in (body + word, word + body, f"{word}of{body}")
    ),
    *_MIDDLES,
    *"centreofmass centerofmass centreofgravity centerofgravity com midbody bodymid bodymiddle body".split(),
    *"midback backmid middleback backmiddle backcentre backcenter centreback centerback".split(),
    *"midspine spinemid spinemiddle spinecentre spinecenter centerspine centrespine trunk torso middle".split(),
]
_BONSAI_PATH = re.compile(r"^((item\d|value)_)+|_centroid$")  # around the name of a point
_FILLERS = {"position", "posn", "pos", "coordinate", "coord", "point", "location", "in", *LENGTHS}


@dataclass(frozen=True)
class Samples:
    """A table of samples, without the row of units that may be under its header."""

    table: Table
    units: dict[str, str]
    nose: str = "nose"  # what the tracker calls the front of the animal

    @classmethod
    def below(cls, sheet: Sheet, header_row: int, header: list[str] | None = None) -> "Samples":
        table = Table.below(sheet, header_row, {}, header)
        first = [simplify(cell) for cell in table.rows[0]] if table.rows else []
        if any(cell[:1].isdigit() and cell != "1_s" for cell in first) or not any(
            cell in LENGTHS or cell in SECONDS or cell in _FRAMES for cell in first
        ):
            return cls(table, {})
        units = {name: unit for name, unit in zip(table.names, first, strict=True) if unit not in MISSING}
        return cls(replace(table, rows=table.rows[1:], lines=table.lines[1:]), units)

    @property
    def source(self) -> str:
        return self.table.sheet.source

    def split(self, column: str) -> dict[str, "Samples"]:
        """The samples that have each value of a column, in the order in which the values first come."""
        rows = defaultdict(list)
        for row, cell in enumerate(self.table.text(column)):
            rows[cell].append(row)
        return {value: replace(self, table=self.table.taking(own)) for value, own in rows.items()}

    def seconds(self, column: str, options: ReadOptions) -> Array:
        """A column of time in any unit, of frame numbers, or of dates, which count from the first."""
        words = [*column.split("_"), self.units.get(column, "")]
        scale = next((SECONDS[word] for word in reversed(words) if word in SECONDS), None)
        if scale is None and _FRAMES.intersection(words) and not {"time", "timestamp"} & {*words[1:]}:
            return from_frames(self.source, self.table.numbers(column), self._fps(options))
        first = next(filter(None, self.table.text(column)), "")
        if re.match(r"\d{4}-\d\d-\d\d[T ]\d", first):
            return self.table.elapsed(column)
        if ":" in first:
            return past_midnight(self.table.seconds(column))
        numbers = self.table.seconds(column)
        return numbers * (scale or bare_unit_s(numbers, self._fps(options)))

    def _fps(self, options: ReadOptions) -> float | None:
        """The frame rate that the user gave, or else the one in a column of the table."""
        stated = self.table.numbers_or_nan(["fps"])[:1, 0] if "fps" in self.table else ()
        return options.fps or next((float(fps) for fps in stated if fps > 0), None)

    def has_no_unit(self, column: str, options: ReadOptions) -> bool:
        """Whether a column of time is bare numbers, which are only taken to be seconds."""
        fps = self._fps(options)
        return self._is_bare(column) and (fps is None or bare_unit_s(self.table.seconds(column), fps) == 1)

    def reads_as_frames(self, column: str, options: ReadOptions) -> bool:
        """Whether a frame rate makes frames of bare numbers that could also be seconds."""
        rescaled = self._is_bare(column) and not self.has_no_unit(column, options)
        return rescaled and counts_frames(self.table.seconds(column))

    def _is_bare(self, column: str) -> bool:
        words = {*column.split("_"), self.units.get(column, "")}
        return not words & {*SECONDS, *_FRAMES} and ":" not in "".join(self.table.text(column)[:5])

    def export(
        self,
        format: str,
        time_s: Array,
        pair: Sequence[str],
        lost: Array | None = None,
        points: Mapping[str, Array] | None = None,
    ) -> Export:
        """`points` are the named ones to keep. By default those are the nose and the tail base."""
        xy = np.column_stack([self.table.numbers(column) for column in pair])
        if lost is not None:
            xy[lost] = np.nan
        cut = self._cut_within(pair)
        if cut:
            xy[-1] = np.nan
        x, y = self.units_of(pair)
        named = dict(points or self._nose_and_tail((x, y)))
        track, notes = timed(self.source, time_s, xy, self.table.place, named, x)
        if cut:
            notes.append(f"{self.table.place(-1)}: the file seems cut short, so this sample counts as lost.")
        if x and y and x != y:
            raise InputError(f"{self.source} has x in {x} and y in {y}. Export both in the same unit.")
        return Export(track, format, notes=notes)

    def units_of(self, pair: Sequence[str]) -> tuple[str | None, ...]:
        return tuple(LENGTHS.get(self.units.get(name) or name.rpartition("_")[2]) for name in pair)

    def _nose_and_tail(self, units: tuple[str | None, ...]) -> dict[str, Array]:
        """The points `nose` and `tail_base`, if the table has just one of each in the track's own units."""
        found = defaultdict(list)
        for point, pair in pairs(self.table.names).items():
            if self.units_of(pair) == units:
                found[_BONSAI_PATH.sub("", point).replace("_", "")].append(pair)
        points = {}
        for name, own in (("nose", found[self.nose]), ("tail_base", found["tailbase"] or found["tail"])):
            if len(own) == 1:
                points[name] = self.table.numbers_or_nan(own[0])
                if self._cut_within(own[0]):
                    points[name][-1] = np.nan
        return points

    def _cut_within(self, pair: Sequence[str]) -> bool:
        """Whether the last row, unlike those before it, stops at its position, perhaps amid the digits."""
        *before, last = [len(self.table.sheet.rows[line - 1]) for line in self.table.lines[-20:]] or [0]
        return last < min(before, default=0) and last <= max(map(self.table.names.index, pair)) + 1


def pairs(names: Collection[str]) -> dict[str, tuple[str, str]]:
    """The columns of x and y of each point: `nose_x` and `nose_y` are the nose's. Bare ones are the centre's."""
    found: dict[str, tuple[str, str]] = {}
    for name in names:
        words = re.sub(r"^(pos|position|centroid|cent(?:er|re))?x(pos)?(?=_|$)", r"\1_x_\2", name).split("_")
        if "x" not in words:
            continue
        point = "_".join(word for word in words if word and word != "x" and word not in _FILLERS)
        for letter in re.finditer("x", name):
            if (other := f"{name[: letter.start()]}y{name[letter.end() :]}") in names:
                key = point or "centre"
                found.setdefault(name if found.get(key, (name,))[0] != name else key, (name, other))
    return found


def centre_among(points: Collection[str]) -> str | None:
    """The point that is the middle of the body, by its name."""
    named = {simplify(point).replace("_", ""): point for point in points}
    return next((named[name] for name in _CENTRES if name in named), None)


def pick_pair(source: str, found: dict[str, tuple[str, str]], asked: str | None) -> tuple[str, str]:
    if asked is None or (simplify(asked) not in found and centre_among([asked])):
        asked = "centre" if "centre" in found else centre_among(found) or asked
    return found[choose(source, "point", asked, list(found))]
