"""What retraining changed in the results."""

from collections import Counter
from pathlib import Path

from ethotrace.io.tables import read_table

Answers = dict[tuple[str, str], str]  # by recording and start


def snapshot(folder: Path) -> Answers | None:
    for name in ("segments", "episodes"):
        if (path := folder / "results" / f"{name}.csv").exists():
            table = read_table(path, ("recording", "start_s"))
            labels = table.text("label") if name == "segments" else ["an episode"] * len(table.rows)
            return dict(
                zip(zip(table.text("recording"), table.text("start_s"), strict=True), labels, strict=True)
            )
    return None


def describe(before: Answers | None, after: Answers | None) -> str:
    if before is None or after is None:
        return "These are the first results."
    spans = sorted(before.keys() | after.keys())
    changes = Counter(
        (before.get(x) or "nothing", after.get(x) or "nothing")
        for x in spans
        if before.get(x) != after.get(x)
    )
    commonest = "; ".join(
        f"{count} from {old} to {new}".replace("_", " ") for (old, new), count in changes.most_common(4)
    )
    commonest += "; and others" * (len(changes) > 4)
    return f"{changes.total():,} of {len(spans):,} answers changed{': ' * bool(changes)}{commonest}."
