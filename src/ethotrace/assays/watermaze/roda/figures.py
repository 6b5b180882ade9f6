"""RODA's own figures."""

from functools import partial

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ethotrace.plot.style import INK, Plot, panels


def classifier_errors(errors: pd.DataFrame, max_error: float) -> Plot:
    return Plot(
        "classifier-errors",
        "Error and coverage against the number of clusters",
        "The shares of held-out labels that got a wrong answer (left) and no answer (middle), and the "
        "share of the path that lies in a classified segment (right). The dashed line is the largest "
        "error allowed, and filled points are the classifiers that vote.",
        partial(_draw_errors, errors, max_error),
    )


def _draw_errors(errors: pd.DataFrame, max_error: float) -> Figure:
    figure, grid = panels(1, 3, 2.3)
    fills = [INK if kept else "white" for kept in errors["kept"]]
    grid[0, 0].axhline(max_error, color=INK, linestyle="--", linewidth=0.7)
    titles = {"error": "Error", "unanswered": "No answer", "coverage": "Coverage"}
    for axes, (column, title) in zip(grid[0], titles.items(), strict=True):
        axes.scatter(errors["clusters"], errors[column], 10, fills, edgecolors=INK, linewidths=0.6)
        axes.set(xlabel="Clusters (K)", ylabel=title, ylim=(0, 1.05 * max(axes.get_ylim()[1], 0.01)))
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure
