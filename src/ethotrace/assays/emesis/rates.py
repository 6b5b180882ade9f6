"""Learning a species' range of retch rates from scored episodes."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from ethotrace.assays.emesis.bouts import Band
from ethotrace.assays.emesis.candidates import FRAMES_A_RETCH, Candidates, bouts_in, frame_rate_fault
from ethotrace.assays.emesis.cascade import Cascade
from ethotrace.assays.emesis.episode import interval_s
from ethotrace.assays.emesis.verdicts import Verdicts
from ethotrace.model import Span, Spans
from ethotrace.vision.tracked import TrackedVideo

MOST_LABELS = 16
SCALES = 1.5 ** np.arange(1, -6, -1)  # of the classifier's own band: down to about 0.5 Hz
WELL_SUPPORTED = 0.7  # with this mean confidence for the scored episodes, no other band is tried
BETTER_BY = 0.15  # in mean confidence, for another band to be preferred
WELL_INSIDE = 1.2, 1.15  # factors by which the usual rate must clear the band's two ends
LEAST_CONFIDENCE = 0.2  # of a bout, for its rate to count


def learn_band(classifier: Cascade, scored: Sequence[tuple[TrackedVideo, Span]]) -> Band:
    """The classifier's band if the episodes lie well inside it, or else one as wide about their own rate."""
    scored = scored[:: len(scored) // MOST_LABELS + 1]
    low, high = classifier.band
    support, rate_hz = _try(classifier, scored)
    if support < WELL_SUPPORTED:
        others = [_try(classifier.at((low * scale, high * scale)), scored) for scale in SCALES if scale != 1]
        best = max(others, key=lambda tried: tried[0])
        rate_hz = best[1] if best[0] > support + BETTER_BY else rate_hz
    if np.isnan(rate_hz) or WELL_INSIDE[0] * low <= rate_hz <= high / WELL_INSIDE[1]:
        return classifier.band
    spread = (high / low) ** 0.5
    fastest = min(video.footage.frame_s**-1 for video, _ in scored) / FRAMES_A_RETCH
    return round(rate_hz / spread, 2), min(round(rate_hz * spread, 2), int(100 * fastest) / 100)


def _try(classifier: Cascade, scored: Sequence[tuple[TrackedVideo, Span]]) -> tuple[float, float]:
    """The mean confidence of the labels' bouts in the classifier's band, and their usual rate."""
    confidence, rates_hz = np.zeros(len(scored)), []
    for number, (video, label) in enumerate(scored):
        if frame_rate_fault(video.footage, classifier.band):
            continue
        outlines = video.outlines(
            label.start_s - 3 - 20 / classifier.band[0], label.end_s + 20 / classifier.band[0]
        )
        bouts = Candidates.join(
            [bouts_in(outlines, video.footage.frame_s, classifier.band, classifier.network)]
        )
        (found,) = Verdicts.of(Spans([label]), bouts, classifier).episodes
        if found.values["bout"] >= 0 and len(found.events_s) > 2:
            confidence[number] = expit(
                np.max(classifier.log_odds(bouts, np.array([found.values["bout"]], int)))
            )
            rates_hz += [1 / interval_s(found)] * int(confidence[number] > LEAST_CONFIDENCE)
    return float(confidence.mean()), float(np.median(rates_hz)) if rates_hz else np.nan
