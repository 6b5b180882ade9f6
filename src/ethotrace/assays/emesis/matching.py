"""Which detections are which true episodes."""

from collections.abc import Sequence

from ethotrace.assays.emesis.episode import Episode

LEAST_OVERLAP = 0.3  # of the time that the two cover together


def match(truth: Sequence[Episode], detected: Sequence[Episode]) -> list[Episode | None]:
    """For each true episode, its detection. Each detection serves once, so a split or a merge costs.

    A key press that could not be tied to any movement has no length, and matches nothing.
    """
    free, found = list(detected), list[Episode | None]()
    for episode in truth:
        shares = [
            (
                x.overlap_s(episode.start_s, episode.end_s)
                / (max(x.end_s, episode.end_s) - min(x.start_s, episode.start_s)),
                x,
            )
            for x in free
            if x.overlap_s(episode.start_s, episode.end_s) > 0
        ]
        share, best = max(shares, default=(0, None))
        found.append(best if share >= LEAST_OVERLAP else None)
        if best and share >= LEAST_OVERLAP:
            free.remove(best)
    return found
