"""What every method offers, so that training, validation and saving are written once."""

from collections.abc import Mapping, Set
from typing import Any, Protocol, Self, TypeVar

from ethotrace.model import Bundle, Spans


class Dataset(Protocol):
    """Recordings with their labels. A detector may need more of them than cross-validation does."""

    @property
    def animals(self) -> Mapping[str, str]:
        """The animal of each recording."""

    @property
    def labels(self) -> Spans: ...

    @property
    def seed(self) -> int: ...

    def only(self, recordings: Set[str]) -> Self: ...


Data = TypeVar("Data", bound=Dataset)


class Detector(Protocol):
    """A way of finding spans in recordings. It is frozen: fitting gives a new one.

    Made with no arguments, a detector is ready to be fitted.
    """

    def fit(self, data: Any, labels: Spans) -> Self:
        """Learn from these labels, and from no others that the data may hold."""

    def predict(self, data: Any) -> Spans:
        """Every span that the detector has an opinion on, with its class and confidence."""

    def to_bundle(self) -> Bundle: ...

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Self:
        """Raises KeyError, TypeError or ValueError if the bundle is not a whole model of this kind."""

    @classmethod
    def fallback(cls, data: Any) -> "Detector":
        """What a study uses if it has trained none: the built-in model, or one that is fitted on the way."""
