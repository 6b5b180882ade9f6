"""The names of the swim strategies. In arrays, a strategy is its place in `LABELS`, and -1 is no answer."""

STRATEGIES = (
    "thigmotaxis",
    "incursion",
    "scanning",
    "focused_search",
    "chaining",
    "self_orienting",
    "scanning_surroundings",
    "target_scanning",
)
DIRECT_FINDING = "direct_finding"  # a successful path too short to segment
LABELS = (*STRATEGIES, DIRECT_FINDING)
