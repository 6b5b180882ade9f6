"""Learning a species' range of retch rates from scored episodes."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from ethotrace.assays.emesis.bouts import Band
from ethotrace.assays.emesis.candidates import FRAMES_A_RETCH, Candidates, bouts_in, frame_rate_fault
from ethotrace.assays.emesis.classifier import Classifier
from ethotrace.assays.emesis.verdicts import Verdicts
from ethotrace.model import Span
from ethotrace.vision.tracked import TrackedVideo

MOST_LABELS = 16
SCALES = 1.5 ** np.arange(1, -6, -1)  # of the classifier's own band: down to about 0.5 Hz


def learn_band(classifier: Classifier, scored: Sequence[tuple[TrackedVideo, Span]]) -> Band:
    """The classifier's band if the episodes lie well inside it, or else one as wide about their own rate."""
    scored = scored[:: len(scored) // MOST_LABELS + 1]
    low, high = classifier.band
    support, rate_hz = _try(classifier, scored)
    if support < 0.7:
        others = [_try(classifier.at((low * scale, high * scale)), scored) for scale in SCALES if scale != 1]
        best = max(others, key=lambda tried: tried[0])
        rate_hz = best[1] if best[0] > support + 0.15 else rate_hz
    if np.isnan(rate_hz) or 1.2 * low <= rate_hz <= high / 1.15:
        return classifier.band
    spread = (high / low) ** 0.5
    fastest = min(video.footage.frame_s**-1 for video, _ in scored) / FRAMES_A_RETCH
    return round(rate_hz / spread, 2), min(round(rate_hz * spread, 2), int(100 * fastest) / 100)


def _try(classifier: Classifier, scored: Sequence[tuple[TrackedVideo, Span]]) -> tuple[float, float]:
    """The mean confidence of the labels' bouts in the classifier's band, and their usual rate."""
    confidence, rates_hz = np.zeros(len(scored)), []
    for number, (video, label) in enumerate(scored):
        if frame_rate_fault(video.footage, classifier.band):
            continue
        outlines = video.outlines(
            label.start_s - 3 - 20 / classifier.band[0], label.end_s + 20 / classifier.band[0]
        )
        bouts = Candidates.join([bouts_in(outlines, video.footage.frame_s, classifier.band)])
        (found,) = Verdicts.of([label], bouts, classifier).episodes
        if found.bout is not None and len(found.episode.retches_s) > 2:
            confidence[number] = expit(classifier.log_odds(bouts.features[[found.bout]])[0])
            rates_hz += [1 / found.episode.interval_s] * int(confidence[number] > 0.2)
    return float(confidence.mean()), float(np.median(rates_hz)) if rates_hz else np.nan
