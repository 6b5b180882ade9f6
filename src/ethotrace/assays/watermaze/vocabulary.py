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


def column_stem(name: str) -> str:
    """How a class's columns start. A lab's own class, which may be called `floating`, is kept apart from measures."""
    return f"class_{name}" if name in _MEASURED else name


_MEASURED = (
    "floating",
    "wall",
    "corridor",
    "latency",
    "duration",
    "observed",
    "goal_zone",
    "goal_quadrant",
    "first",
)
