"""What a person said about a span of a recording."""

from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Label:
    """A label is tied to time, never to a segment's number. A model's prediction is never a label."""

    recording: str
    start_s: float
    end_s: float  # equal to `start_s` for a key press
    label: str  # `a+b` means that either is right
    rater: str = ""
    events_s: tuple[float, ...] = ()  # moments marked inside the span, such as each retch

    @property
    def answers(self) -> tuple[str, ...]:
        return tuple(self.label.split("+"))
