"""What the results say about the review."""

import math

import numpy as np
import pandas as pd

from ethotrace.assays.emesis.episode import EMESIS, EXPULSION, NOT_EMESIS
from ethotrace.assays.emesis.review.false_alarms import ASSUMED_PER_HOUR
from ethotrace.assays.emesis.review.study import Progress
from ethotrace.assays.emesis.review.totals import UNPROPOSED_RATIO
from ethotrace.model import SCORED
from ethotrace.model.names import plural
from ethotrace.scoring.review import Queue

KINDS = {EMESIS: "detected", NOT_EMESIS: "candidate", SCORED: "span to watch"}


def queue_table(queue: Queue) -> pd.DataFrame:
    """The looks that are needed, in order. It has no group, so it can be handed to a rater."""
    needed = queue.items[: queue.needed]
    table = needed.to_frame().round(3)[["recording", "start_s", "end_s"]]
    return table.assign(
        kind=np.where(queue.again[: queue.needed], "second look", [KINDS[x.label] for x in needed])
    )


def remaining(queue: Queue) -> str:
    if not queue.needed:
        return "The review is complete."
    minutes = plural(math.ceil(queue.minutes), "minute")
    return f"Review that remains: about {minutes}, for {plural(queue.needed, 'look')}."


def notes(progress: Progress) -> list[str]:
    sums, said = progress.chances.animals.sum().astype(int), []
    if progress.queue.tests_wait:
        false = progress.expected_false_alarms.sum()
        said.append(
            f"Of the {plural(sums['counted'], 'episode')} counted, {sums['only_detected']:,} are not reviewed, and "
            f"about {false:,.{int(false < 10)}f} may be false alarms. {remaining(progress.queue)}"
        )
    if missed := sums["watched_unproposed"] + sums["other_unproposed"]:
        said.append(
            f"People found {plural(missed, 'episode')} that the detector had not even proposed. If that is a large "
            f"share, use `ethotrace train`, and watch some spans throughout and label them `{SCORED}`."
        )
    if progress.expulsions and sums["only_detected"]:
        said.append(
            f"Only a person can mark an `{EXPULSION}`, so an animal with unreviewed episodes has no count of them, and "
            "they are not compared until every episode is reviewed."
        )
    return said


def methods(progress: Progress, *, estimated: bool) -> str:
    estimate = (
        " Each animal's estimated total, which is for the time in which it was observed, also allows for false alarms "
        f"among the latter (at a rate learned from the review, starting from about {ASSUMED_PER_HOUR:g} an hour), for "
        "episodes among the unreviewed candidates, and for episodes that were never proposed (starting from "
        f"{100 * UNPROPOSED_RATIO:.0f} for each 100 that were, as in simulation)."
    )
    counts = "The counts hold the episodes that were confirmed, and those detected and not reviewed."
    return f"{_what_was_done(progress)} {counts}{estimate * estimated}"


def _what_was_done(progress: Progress) -> str:
    rows, sums = progress.chances.rows.query("after"), progress.chances.animals.sum()
    if not (rows["judged"].any() or sums["watched_h"] or sums["confirmed"]):
        return (
            "No detection was reviewed by a person, so the detector's error on these recordings is unknown."
        )
    detections, low = (rows[rows["judged"] & (rows["detected"] == kind)] for kind in (True, False))
    in_all, false, hours = rows["detected"].sum(), (~detections["counted"]).sum(), sums["hours"]
    measured = len(detections) == in_all and hours
    rate = f", or {false / hours:.2g} false alarms an hour in {hours:.4g} h" if measured else ""
    said = [
        f"People judged {len(detections):,} of the {plural(in_all, 'detection')} and rejected {false:,}{rate}.",
        f"Among {plural(len(low), 'other candidate')} they found {plural(low['counted'].sum(), 'episode')}.",
    ]
    if sums["watched_h"]:
        found = plural(int(sums["watched_episodes"]), "episode")
        said.append(
            f"They watched {60 * sums['watched_h']:,.1f} minutes throughout and found {found} there, of which "
            f"{sums['watched_unproposed']:,.0f} had not been proposed."
        )
    said += ["They marked each episode that ended in expulsion."] * progress.expulsions
    said.append(
        "Candidates were ranked by their chance of changing an animal's count, without regard to group, and by that "
        f"measure the review was {'not ' * bool(progress.queue.needed)}complete."
    )
    return " ".join(said)
