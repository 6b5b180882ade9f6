"""The frozen types that every other layer shares."""

from ethotrace.model.arena import Arena, Circle, Strict
from ethotrace.model.bundle import Bundle
from ethotrace.model.click import Click
from ethotrace.model.design import Design, Measure
from ethotrace.model.intervals import Intervals
from ethotrace.model.outlines import Outlines
from ethotrace.model.path import ArenaPath
from ethotrace.model.recording import Recording
from ethotrace.model.spans import SCORED, Span, Spans
from ethotrace.model.track import Array, Track

__all__ = [
    "SCORED",
    "Arena",
    "ArenaPath",
    "Array",
    "Bundle",
    "Circle",
    "Click",
    "Design",
    "Intervals",
    "Measure",
    "Outlines",
    "Recording",
    "Span",
    "Spans",
    "Strict",
    "Track",
]
