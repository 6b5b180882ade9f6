"""The published comparison of groups: Friedman's test with trials as blocks and animals as replicates."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from ethotrace.assays.watermaze.swims import Swims
from ethotrace.assays.watermaze.timeline import Timelines
from ethotrace.assays.watermaze.vocabulary import LABELS, STRATEGIES
from ethotrace.model import Array, Design, Recording
from ethotrace.model.recording import design_table
from ethotrace.paths.smoothing import winners
from ethotrace.paths.transitions import transition_counts
from ethotrace.stats.friedman import Friedman, friedman_with_replicates

MEASURES = (*STRATEGIES, "transitions")
ALPHA = 0.05
P = "p_if_trials_independent"


@dataclass(frozen=True, eq=False)
class Layout:
    groups: list[str]
    recordings: Array  # (trials, groups, animals), their names

    def test(self, values: Mapping[str, Array]) -> Friedman:
        """Test each of the values (...) that every recording has."""
        stacked = np.stack([values[name] for name in self.recordings.flat], axis=-1)
        return friedman_with_replicates(stacked.reshape(*stacked.shape[:-1], *self.recordings.shape))

    def table(self, measures: Sequence[str], result: Friedman) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "measure": measures,
                "highest_group": np.array([*self.groups, ""])[winners(result.mean_ranks)],
                "chi_square": result.chi_square,
                P: result.p,
            }
        )


def layout_of(recordings: Sequence[Recording], design: Design, swims: Swims) -> Layout | str:
    """The design as the test needs it, or why it is not. A trial with no path or no goal is missing."""
    cells: dict[tuple[str, int], str] = {}
    group_of: dict[str, str] = {}
    for r, recording in zip(design.locate(design_table(recordings)).itertuples(), recordings, strict=True):
        if not recording.animal or r.group not in design.levels:
            return f"recording {r.recording} has no `animal` or no `{design.by}`"
        if group_of.setdefault(r.animal, r.group) != r.group:
            return f"animal {r.animal} is in more than one group"
        if (r.animal, r.step) in cells:
            return f"recordings {cells[r.animal, r.step]} and {r.recording} have the same `animal`, `day` and `trial`"
        if swims[r.recording].found_goal is None:
            return f"recording {r.recording} has no path or no goal"
        cells[r.animal, r.step] = r.recording
    sizes = {level: count for level in design.levels if (count := list(group_of.values()).count(level))}
    if len(sizes) < 2:
        return "there is only one group"
    if len(set(sizes.values())) > 1:
        return f"the groups differ in size ({', '.join(f'{g}: {n} animals' for g, n in sizes.items())})"
    if min(sizes.values()) < 2:
        return "each group has only one animal"
    trials = sorted({trial for _, trial in cells})
    for animal, count in Counter(animal for animal, _ in cells).items():
        if count < len(trials):
            return f"animal {animal} has {count} of the {len(trials)} trials"
    members = [[animal for animal in group_of if group_of[animal] == group] for group in sizes]
    return Layout(
        list(sizes), np.array([[[cells[a, t] for a in group] for group in members] for t in trials])
    )


def counts_of(timelines: Timelines) -> dict[str, Array]:
    """The `MEASURES` of each recording, (..., measures): its intervals of each strategy, and its changes."""
    return {name: np.apply_along_axis(_count, -1, strategies) for name, (_, strategies) in timelines.items()}


def friedman_table(layout: Layout, ensemble: Timelines, singles: Timelines) -> pd.DataFrame:
    """The test on the ensemble's intervals, and how many single classifiers find the same group highest."""
    result, each = layout.test(counts_of(ensemble)), layout.test(counts_of(singles))
    agree = (each.p < ALPHA) & (winners(each.mean_ranks) == winners(result.mean_ranks))
    intervals = [scipy.stats.binomtest(int(count), len(agree)).proportion_ci() for count in agree.sum(axis=0)]
    low, high = np.array(intervals).T
    return layout.table(MEASURES, result).assign(
        classifiers_agreeing=agree.mean(axis=0),
        agreeing_low=low,
        agreeing_high=high,
        most_agree=low > 0.5,
    )


def _count(strategies: Array) -> Array:
    intervals = np.bincount(strategies[strategies >= 0], minlength=len(STRATEGIES))[: len(STRATEGIES)]
    return np.append(intervals, transition_counts(strategies, len(LABELS)).sum())
