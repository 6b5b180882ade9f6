"""The frozen types that every other layer shares."""

from ethotrace.model.arena import Arena, Circle, Strict
from ethotrace.model.bundle import Bundle
from ethotrace.model.intervals import Intervals
from ethotrace.model.label import Label
from ethotrace.model.recording import Recording
from ethotrace.model.track import Array, Outlines, Track

__all__ = [
    "Arena",
    "Array",
    "Bundle",
    "Circle",
    "Intervals",
    "Label",
    "Outlines",
    "Recording",
    "Strict",
    "Track",
]
