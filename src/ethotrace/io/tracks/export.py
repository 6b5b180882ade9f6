"""What every reader of tracks is asked, and what it gives back."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated

from pydantic import Field, PositiveInt

from ethotrace.errors import InputError
from ethotrace.model import Array, Recording, Track, names
from ethotrace.model.arena import Arena, Strict
from ethotrace.model.names import simplify


class ReadOptions(Strict):
    """What only the user can know about a file."""

    fps: Annotated[float, Field(ge=1e-3, le=1e6)] | None = None  # for a file that counts frames
    point: str | None = None  # a body part; by default the centre
    individual: str | None = None
    trial: PositiveInt | None = None  # which trial or arena of a file that holds several, from 1
    likelihood: Annotated[float, Field(ge=0, le=1)] | None = None  # by default, the tracker's own threshold
    columns: tuple[str, str, str] | None = None  # time, x and y, by name or by number from 1

    def of(self, recording: Recording) -> "ReadOptions":
        """With what a recording's own row says."""
        own = {"fps": recording.fps or self.fps, **recording.read_options}
        return self.model_validate(self.model_dump() | own)


@dataclass(frozen=True)
class Export:
    track: Track
    format: str
    facts: Mapping[str, str] = field(default_factory=dict)  # animal, group, day, trial, and the user's own
    arena: Arena | None = None
    events: Mapping[str, Array] = field(default_factory=dict)  # times that the tracker logged, by kind
    notes: Sequence[str] = ()  # what was chosen or repaired on the way
    bare_time: bool = False  # the file states no unit of time, and seconds were assumed

    @property
    def unit(self) -> str | None:
        """The track's unit: cm, mm, m or px, if the file says."""
        return self.track.unit

    def in_unit(self, unit: str | None) -> "Export":
        """The same numbers, declared to be in this unit."""
        return replace(self, track=replace(self.track, unit=unit))


@dataclass(frozen=True)
class Trial:
    """A trial that was recognised, and has not been read yet."""

    read: Callable[[ReadOptions], Export]
    name: str = ""


def read_chosen(source: str, trials: Sequence[Trial], options: ReadOptions) -> Export:
    """The trial that was asked for, or the only one."""
    if (options.trial or 1) > len(trials) or (options.trial is None and len(trials) > 1):
        choices = listed(f"{n} ({x.name})" if x.name else str(n) for n, x in enumerate(trials, 1))
        held = "1 trial" if len(trials) == 1 else f"{len(trials)} trials or arenas"
        raise InputError(f"{source} holds {held}. Choose with `trial` (--trial) from: {choices}.")
    return trials[(options.trial or 1) - 1].read(options)


def listed(choices: Iterable[str]) -> str:
    return names.listed(list(choices), 50)


def choose(source: str, option: str, asked: str | None, choices: Sequence[str]) -> str:
    """The choice that was asked for, or the only one."""
    if asked is not None and asked in choices:
        return asked
    matches = [name for name in choices if asked is None or simplify(name) == simplify(asked)]
    if len(matches) == 1:
        return matches[0]
    cause = f"has {len(choices)} {option}s" if asked is None else f"has no {option} {asked!r}"
    raise InputError(f"{source} {cause}. Choose with `{option}` (--{option}) from: {listed(choices)}.")
