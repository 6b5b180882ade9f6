"""The tests, with the words that tables and methods paragraphs use for them."""

from collections.abc import Callable
from dataclasses import dataclass

from ethotrace.stats import means, ratios
from ethotrace.stats.estimate import Estimate, Sample


@dataclass(frozen=True)
class Procedure:
    run: Callable[[Sample], Estimate]
    name: str
    omnibus: str | None  # its name for over two groups, if it can take them
    effect: str
    methods: str


WELCH = Procedure(
    means.welch,
    "Welch's t test",
    "Welch's ANOVA",
    "difference",
    "Means were compared by Welch's test, which allows each group its own variance.",
)
PAIRED = Procedure(
    means.paired,
    "paired t test",
    None,
    "difference",
    "Treatments given within animals were compared by paired t tests, adjusted for a linear effect of "
    "period where the order of treatments was known and varied.",
)
QUASI_POISSON = Procedure(
    ratios.quasi_poisson,
    "quasi-Poisson score test",
    "quasi-Poisson score test",
    "rate ratio",
    "Each animal's total count was analysed by a quasi-Poisson score test, with any time observed as exposure "
    "and the dispersion estimated between animals.",
)
LOG_RANK = Procedure(
    ratios.log_rank,
    "log-rank test",
    "log-rank test",
    "hazard ratio",
    "Latencies were compared by the log-rank test, censored where the event was not seen, with Cox's hazard "
    "ratio as the effect.",
)
FISHER = Procedure(
    ratios.fisher,
    "Fisher's exact test",
    None,
    "odds ratio",
    "Yes-or-no outcomes were compared by Fisher's exact test, doubling the smaller tail.",
)
