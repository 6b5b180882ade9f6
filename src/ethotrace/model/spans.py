"""Labelled spans of recordings: what a person said, and what a model predicts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from operator import attrgetter
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from ethotrace.model.intervals import TOUCHING_S, Intervals
from ethotrace.model.track import Array

if TYPE_CHECKING:
    import pandas as pd

SCORED = "scored"  # the label of a span that a person watched throughout, in every assay
_WATCHED_FOR = f"{SCORED}_"  # `scored_rearing` is a span that was watched throughout for rearing alone
BASIC_COLUMNS = ("recording", "start_s", "end_s", "label")


@dataclass(frozen=True, order=True, slots=True)
class Span:
    """One labelled span of one recording: an episode, a strategy, a motif, a visit or a person's label.

    Parameters
    ----------
    recording : str
        The recording's name, or "" for one that has none.
    start_s, end_s : float
        Seconds on the recording's own clock. They are equal for a key press.
    label : str
        What happened. `a+b` means that either is right, and "" that a model has no answer.
    rater : str
        The person who said so, if they gave a name.
    events_s : tuple of float
        Moments inside the span, such as each retch.
    model : str
        The model that said so. It is "" if a person did.
    confidence : float
        How sure the model is, from 0 to 1. It is NaN if that is not known.
    values : mapping
        Anything else that was measured on the span, by name, such as an episode's `amplitude`.

    Examples
    --------
    >>> et.Span("rat-1", 12.0, 14.5, "scanning+incursion", rater="AB").answers
    ('scanning', 'incursion')
    """

    recording: str
    start_s: float
    end_s: float
    label: str
    rater: str = ""
    events_s: tuple[float, ...] = ()
    model: str = ""
    confidence: float = field(default=np.nan, compare=False)
    values: Mapping[str, float] = field(default_factory=dict, compare=False)

    def __reduce__(self) -> tuple[type["Span"], tuple[Any, ...]]:
        """Several times as quick as a dataclass's own."""
        return Span, _FIELDS(self)

    @property
    def answers(self) -> tuple[str, ...]:
        """Each class that the label allows."""
        return tuple(self.label.split("+"))

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s

    @property
    def middle_s(self) -> float:
        return (self.start_s + self.end_s) / 2


_FIELDS = attrgetter(*Span.__slots__)


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Spans(Sequence[Span]):
    """A sequence of `Span`, from people or from a model, of one recording or many. Spans may overlap.

    Parameters
    ----------
    spans : iterable of Span
        They keep their order.
    observed : mapping of str to Intervals, optional
        When each recording was observed. Elsewhere, the lack of a span means nothing.
    vocabulary : sequence of str, optional
        The classes that could have been given, in order. It fixes their colours and their columns.

    Examples
    --------
    >>> spans = et.Spans([et.Span("a", 0, 4, "groom"), et.Span("a", 4.5, 6, "groom"), et.Span("a", 7, 8, "rear")])
    >>> spans.merge_close(1).drop_short(2).to_frame()
      recording  start_s  end_s  label
    0         a      0.0    6.0  groom
    >>> spans.labelled("groom").intervals().total_s
    5.5
    """

    spans: tuple[Span, ...]
    observed: Mapping[str, Intervals]
    vocabulary: tuple[str, ...]

    def __init__(
        self,
        spans: Iterable[Span] = (),
        observed: Mapping[str, Intervals] | None = None,
        vocabulary: Sequence[str] = (),
    ) -> None:
        vars(self).update(spans=tuple(spans), observed=dict(observed or {}), vocabulary=tuple(vocabulary))

    def __reduce__(self) -> tuple[type["Spans"], tuple[Any, ...]]:
        """Without what is only remembered."""
        return Spans, (self.spans, self.observed, self.vocabulary)

    def __len__(self) -> int:
        return len(self.spans)

    def __iter__(self) -> Iterator[Span]:
        return iter(self.spans)

    @overload
    def __getitem__(self, index: int) -> Span: ...
    @overload
    def __getitem__(self, index: "slice | Array") -> "Spans": ...
    def __getitem__(self, index: "int | slice | Array") -> "Span | Spans":
        """One span by its number; or several by a slice, by an array of numbers or by an array of booleans."""
        if isinstance(index, int | np.integer):
            return self.spans[index]
        return self.with_spans(self.spans[n] for n in np.arange(len(self))[index].tolist())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self.spans == tuple(other)

    def __repr__(self) -> str:
        return f"{len(self):,} spans" + (f"\n{self.to_frame()!r}" if self.spans else "")

    def _repr_html_(self) -> str:
        return f"<p>{len(self):,} spans</p>{self.to_frame().to_html(max_rows=20)}"

    @cached_property
    def start_s(self) -> Array:
        return np.array([span.start_s for span in self], float)

    @cached_property
    def end_s(self) -> Array:
        return np.array([span.end_s for span in self], float)

    @property
    def middle_s(self) -> Array:
        return (self.start_s + self.end_s) / 2

    @cached_property
    def confidence(self) -> Array:
        return np.array([span.confidence for span in self], float)

    @property
    def classes(self) -> tuple[str, ...]:
        """The vocabulary, and then any other class that a span names."""
        given = {answer for label in {span.label for span in self} for answer in label.split("+")}
        return (*self.vocabulary, *sorted(given - {"", *self.vocabulary}))

    @cached_property
    def by_recording(self) -> dict[str, "Spans"]:
        """The spans of each recording that has any."""
        found: dict[str, list[Span]] = {}
        for span in self:
            found.setdefault(span.recording, []).append(span)
        return {name: self._of_one(name, own) for name, own in found.items()}

    def of(self, recording: str) -> "Spans":
        """The spans of one recording."""
        return self.by_recording.get(recording) or self._of_one(recording, ())

    def _of_one(self, recording: str, spans: Iterable[Span]) -> "Spans":
        observed = {recording: self.observed[recording]} if recording in self.observed else {}
        return Spans(spans, observed, self.vocabulary)

    def with_spans(self, spans: Iterable[Span]) -> "Spans":
        """Other spans, with the same observed time and vocabulary."""
        return Spans(spans, self.observed, self.vocabulary)

    def labelled(self, *labels: str) -> "Spans":
        """The spans that have any of these labels."""
        return self.with_spans(span for span in self if span.label in labels)

    def intervals(self) -> Intervals:
        """The time that any span covers. The spans must be of one recording."""
        if len(self.by_recording) > 1:
            raise ValueError("these spans are of several recordings; choose one with `.of(name)`")
        return Intervals.of(np.c_[self.start_s, self.end_s])

    def centred_in(self, times: Intervals) -> "Spans":
        """The spans whose middle lies in `times`, whole."""
        return self.with_spans(compress(self, times.contains(self.middle_s)))

    def intersect(self, times: Intervals) -> "Spans":
        """The parts of the spans that lie in `times`. A key press stays if it lies there."""
        pairs = times.pairs()
        first, after = (
            np.searchsorted(times.end_s, self.start_s),
            np.searchsorted(times.start_s, self.end_s, "right"),
        )
        parts = [
            (span, max(span.start_s, start_s), min(span.end_s, end_s))
            for span, own_first, own_after in zip(self, first, after, strict=True)
            for start_s, end_s in pairs[own_first:own_after]
        ]
        kept = [
            replace(span, start_s=a, end_s=b, events_s=tuple(t for t in span.events_s if a <= t <= b))
            for span, a, b in parts
            if b - a > TOUCHING_S or not span.duration_s
        ]
        return Spans(kept, {name: seen & times for name, seen in self.observed.items()}, self.vocabulary)

    def drop_short(self, least_s: float) -> "Spans":
        """The spans that last `least_s` or more."""
        return self.with_spans(span for span in self if span.duration_s >= least_s - TOUCHING_S)

    def merge_close(self, gap_s: float) -> "Spans":
        """Join the spans of one recording, label and source that are no more than `gap_s` apart.

        They come back in order of time. A joined span has the events of its parts, and no confidence or values.
        """
        merged, latest = list[Span](), dict[tuple[str, ...], int]()
        for span in sorted(self):
            kind = span.recording, span.label, span.rater, span.model
            if kind in latest and span.start_s <= (last := merged[latest[kind]]).end_s + gap_s + TOUCHING_S:
                end_s, events_s = max(last.end_s, span.end_s), tuple(sorted(last.events_s + span.events_s))
                merged[latest[kind]] = replace(
                    last, end_s=end_s, events_s=events_s, confidence=np.nan, values={}
                )
            else:
                latest[kind] = len(merged)
                merged.append(span)
        return self.with_spans(merged)

    def to_frame(self, *columns: str) -> "pd.DataFrame":
        """A data frame with `recording`, `start_s`, `end_s` and `label`, and then these further columns.

        With none named, it has each other field or value that any span fills in.
        """
        import pandas as pd

        optional = [name for name in ("rater", "events_s", "model") if any(getattr(x, name) for x in self)]
        optional += ["confidence"] * bool(np.isfinite(self.confidence).any())
        optional += dict.fromkeys(name for span in self for name in span.values)
        cells = {
            name: [getattr(x, name) if name in Span.__slots__ else x.values.get(name, np.nan) for x in self]
            for name in (*BASIC_COLUMNS, *(columns or optional))
        }
        return pd.DataFrame(cells).astype({"start_s": float, "end_s": float})

    @classmethod
    def from_frame(cls, frame: "pd.DataFrame") -> "Spans":
        """From a data frame like that of `to_frame`. Only `start_s` and `label` are required.

        A row with no `end_s` is a key press. Other columns of numbers become `values`.
        """
        if missing := [name for name in ("start_s", "label") if name not in frame]:
            raise ValueError(f"the frame has no column {missing[0]!r}")
        measured = [name for name in frame.select_dtypes("number") if name not in Span.__slots__]
        rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
        return cls(_from_row(row, measured) for row in rows)


def _from_row(row: Mapping[Any, Any], measured: Sequence[str]) -> Span:
    recording, label, rater, model = (
        "" if row.get(name) is None else str(row[name]) for name in ("recording", "label", "rater", "model")
    )
    start_s, end_s, confidence = np.array(
        [row.get(x) for x in ("start_s", "end_s", "confidence")], float
    ).tolist()
    if np.isnan(start_s) or end_s < start_s:
        raise ValueError(f"a span needs a start, and cannot end before it: {dict(row)}")
    events = row.get("events_s")
    events_s = np.ravel(
        np.array([] if events is None else events.split() if isinstance(events, str) else events, float)
    )
    values = {name: float(row[name]) for name in measured if row[name] is not None}
    end_s = start_s if np.isnan(end_s) else end_s
    return Span(recording, start_s, end_s, label, rater, tuple(events_s.tolist()), model, confidence, values)


def watched_for(behaviour: str) -> str:
    return _WATCHED_FOR + behaviour


def topics_of(label: Span) -> list[str]:
    """The behaviours that a label is about. Plain `scored` names none."""
    return [name.removeprefix(_WATCHED_FOR) for name in label.answers if name != SCORED]


def with_watched(names: Mapping[str, str]) -> dict[str, str]:
    """New names for behaviours, and so for the spans that were watched for them."""
    return {watched_for(old): watched_for(new) for old, new in names.items()} | dict(names)
