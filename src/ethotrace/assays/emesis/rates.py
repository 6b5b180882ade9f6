"""Learning a species' range of retch rates from scored episodes."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from ethotrace.assays.emesis.bouts import Band
from ethotrace.assays.emesis.candidates import FRAMES_A_RETCH, Candidates, bouts_in, frame_rate_fault
from ethotrace.assays.emesis.judge import Judge
from ethotrace.assays.emesis.scoring import Scoring
from ethotrace.model import Label
from ethotrace.vision.tracked import TrackedVideo

MOST_LABELS = 16
SCALES = 1.5 ** np.arange(1, -6, -1)  # of the judge's own band: down to about 0.5 Hz


def learn_band(judge: Judge, scored: Sequence[tuple[TrackedVideo, Label]]) -> Band:
    """The judge's band if the episodes lie well inside it, or else one as wide about their own rate."""
    scored = scored[:: len(scored) // MOST_LABELS + 1]
    low, high = judge.band
    support, rate_hz = _try(judge, scored)
    if support < 0.7:
        others = [_try(judge.at((low * scale, high * scale)), scored) for scale in SCALES if scale != 1]
        best = max(others, key=lambda tried: tried[0])
        rate_hz = best[1] if best[0] > support + 0.15 else rate_hz
    if np.isnan(rate_hz) or 1.2 * low <= rate_hz <= high / 1.15:
        return judge.band
    spread = (high / low) ** 0.5
    fastest = min(video.footage.frame_s**-1 for video, _ in scored) / FRAMES_A_RETCH
    return round(rate_hz / spread, 2), min(round(rate_hz * spread, 2), int(100 * fastest) / 100)


def _try(judge: Judge, scored: Sequence[tuple[TrackedVideo, Label]]) -> tuple[float, float]:
    """The mean confidence of the labels' bouts in the judge's band, and their usual rate."""
    confidence, rates_hz = np.zeros(len(scored)), []
    for number, (video, label) in enumerate(scored):
        if frame_rate_fault(video.footage, judge.band):
            continue
        outlines = video.outlines(label.start_s - 3 - 20 / judge.band[0], label.end_s + 20 / judge.band[0])
        bouts = Candidates.join([bouts_in(outlines, video.footage.frame_s, judge.band)])
        (found,) = Scoring.of([label], bouts, judge).episodes
        if found.bout is not None and len(found.episode.retches_s) > 2:
            confidence[number] = expit(judge.log_odds(bouts.traits[[found.bout]])[0])
            rates_hz += [1 / found.episode.interval_s] * int(confidence[number] > 0.2)
    return float(confidence.mean()), float(np.median(rates_hz)) if rates_hz else np.nan
