"""What each motif looks like, what sets it apart, and who uses it."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ethotrace.assays.experiment import Experiment
from ethotrace.assays.figures import by_group
from ethotrace.assays.motifs.segments import Described
from ethotrace.model import ArenaPath, Array, Spans
from ethotrace.model.names import words
from ethotrace.plot.floors import draw_arena
from ethotrace.plot.style import FAINT, INK, Plot, class_colours, panels, wrapped

EXAMPLES = 12


def all_figures(
    experiment: Experiment, segments: Described, predicted: Spans, shares: pd.DataFrame
) -> list[Plot]:
    """`shares` has each recording's share of time in each motif."""
    titles = list(map(words, predicted.vocabulary))
    classes = np.array([predicted.vocabulary.index(span.label) for span in predicted])
    return [
        Plot(
            "motif-paths",
            "Typical paths of each motif",
            (
                f"The {EXAMPLES} clearest segments, as walked on the floor. A dot marks "
                "where each starts; a stop is only a dot."
            ),
            partial(_draw_paths, experiment.paths, predicted),
        ),
        Plot(
            "motif-features",
            "What sets each motif apart",
            "Each feature's mean in the motif, in standard deviations from its mean over all segments.",
            partial(_draw_features, segments, classes, titles),
        ),
        by_group(
            "motif-use",
            "Share of time in each motif",
            experiment.layout.join(shares, on="recording"),
            experiment.design,
            {name: wrapped(f"Time in {title}") for name, title in zip(shares.columns, titles, strict=True)},
            by_trial=experiment.settings.figures.by_trial,
        ),
    ]


def _draw_paths(paths: Mapping[str, ArenaPath], predicted: Spans) -> Figure:
    titles = predicted.vocabulary
    columns = min(
        len(titles), 4 if len(titles) in (4, 7, 8) or len(titles) > 10 else 3 if len(titles) == 6 else 5
    )
    rows = -(-len(titles) // columns)
    figure, grid = panels(rows, columns, min(2.2, 7.2 / columns + 0.2) * rows)
    for axes in grid.flat:
        axes.set_axis_off()
    for axes, (name, colour) in zip(grid.flat, class_colours(titles).items(), strict=False):
        draw_arena(axes, paths[predicted[0].recording].arena.model_copy(update={"sector": None}), FAINT)
        for span in sorted(predicted.labelled(name), key=lambda span: -span.confidence)[:EXAMPLES]:
            track = paths[span.recording].on_floor.track
            axes.plot(
                *track.xy[(track.time_s >= span.start_s) & (track.time_s <= span.end_s)].T,
                "o-",
                color=colour,
                markersize=2,
                markevery=[0],
                linewidth=0.8,
            )
        axes.set_title(words(name))
    return figure


def _draw_features(segments: Described, classes: Array, titles: Sequence[str]) -> Figure:
    figure, ((axes,),) = panels(1, 1, 1.2 + 0.27 * len(titles))
    table = pd.DataFrame(segments.features)
    means = (
        ((table - table.mean()) / (table.std() + 1e-9))
        .groupby(classes)
        .mean()
        .reindex(range(len(titles)))
        .to_numpy()
    )
    image = axes.imshow(means, "RdBu_r", vmin=-2.5, vmax=2.5, aspect="auto")
    figure.colorbar(image, label="From the mean (SD)", pad=0.02, aspect=12)
    for (row, column), value in np.ndenumerate(means):
        text = "" if np.isnan(value) else f"{value:z.1f}".replace("-", "−")
        axes.text(column, row, text, ha="center", va="center", color="white" if abs(value) > 1.5 else INK)
    axes.set_yticks(range(len(titles)), titles)
    axes.set_xticks(
        range(len(segments.names)),
        list(map(words, segments.names)),
        rotation=25,
        ha="right",
    )
    return figure
