"""Figures. Each function draws one plot on the caller's axes, and the reports are made of the same ones."""

from ethotrace.plot.floors import occupancy, track
from ethotrace.plot.groups import by_group
from ethotrace.plot.timelines import timeline

__all__ = ["by_group", "occupancy", "timeline", "track"]
