"""Kaplan–Meier curves of latencies whose event was not always seen."""

import numpy as np
import scipy
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from ethotrace.model import Array


def draw_survival(ax: Axes, times: Array, seen: Array, colour: str, width_pt: float) -> None:
    """The share with no event yet. Where the event was not `seen`, a mark shows the end of observation."""
    curve = scipy.stats.ecdf(scipy.stats.CensoredData.right_censored(times, ~seen)).sf
    ax.step(
        np.r_[0, curve.quantiles],
        np.r_[1, curve.probabilities],
        where="post",
        color=colour,
        linewidth=width_pt,
    )
    ax.plot(times[~seen], curve.evaluate(times[~seen]), "|", color=colour, markersize=7)
    ax.set_ylim(-0.03, 1.05)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
