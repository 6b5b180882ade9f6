"""Counting episodes and retches against time since the injection. Rates divide by the time observed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ethotrace.assays.emesis.episode import EXPULSION, episode_table
from ethotrace.io.numbers import parse_seconds
from ethotrace.model import Array, Intervals, Recording, Span

BINS_S = {"minute": 60, "hour": 3600, "day": 86400}
SHARED = 0.01  # of their time since the injection: recordings that share more are repeats, and not parts
MICROSTRUCTURE = ("duration_s", "retches", "interval_ms", "rate_hz", "amplitude")
ENDINGS = ("expulsions", "retching_only")  # the episodes that ended in an expulsion, and the others


def injection_s(recording: Recording) -> float:
    """When the emetic was given, on the recording's clock: negative if before its start, and by default 0."""
    return parse_injection(recording.factor("injection_s"))


def parse_injection(cell: str) -> float:
    sign = -1 if cell.startswith("-") else 1
    return sign * float(np.nan_to_num(parse_seconds(cell.removeprefix("-"), None if "," in cell else ".")))


@dataclass(frozen=True, eq=False)
class Tally:
    """The episodes of one recording, or of several of one animal, on the clock of the injection."""

    episodes: (
        pd.DataFrame
    )  # with `since_injection_s`, which is unknown if the recording has no place on that clock
    sessions: tuple[
        Intervals, ...
    ]  # when each recording was observed. After separate injections, they overlap
    unplaced_s: float = 0  # observed in recordings with no place on the clock

    @classmethod
    def of(
        cls,
        recording: Recording,
        episodes: Sequence[Span],
        observed: Intervals,
        acute_s: float,
        *,
        placed: bool = True,
        expulsions: bool = False,
    ) -> "Tally":
        """`expulsions` says that the study's raters mark them, so that a confirmed episode with no mark had none."""
        zero_s = injection_s(recording) if placed else np.nan
        table = episode_table(episodes)
        since_s = (table["start_s"] - zero_s).round(3)
        table = table.assign(
            duration_s=(table["end_s"] - table["start_s"]).round(3),
            since_injection_s=since_s,
            phase=np.select(
                [since_s < 0, since_s < acute_s, since_s >= acute_s],
                ["before", "acute", "delayed"],
                "unknown",
            ),
            reviewed=np.array([not x.model for x in episodes], int),
        )
        if expulsions:
            table[EXPULSION] = pd.array([x.values.get(EXPULSION) for x in episodes], "Float64").astype(
                "Int64"
            )
        table.insert(0, "recording", recording.id)
        return cls(table, (observed.shift(-zero_s),)) if placed else cls(table, (), observed.total_s)

    @classmethod
    def join(cls, tallies: Sequence["Tally"]) -> "Tally":
        sessions = tuple(session for tally in tallies for session in tally.sessions)
        return cls(
            pd.concat([tally.episodes for tally in tallies]), sessions, sum(x.unplaced_s for x in tallies)
        )

    @property
    def observed(self) -> Intervals:
        return Intervals.of(pair for session in self.sessions for pair in session.pairs())

    def between(self, edges_s: Array, *, with_unplaced: bool = False) -> pd.DataFrame:
        """Counts and rates between each pair of edges. Where nothing was observed they are unknown, not zero."""
        since_s = self.episodes["since_injection_s"].fillna(edges_s[0] if with_unplaced else edges_s[0] - 1)
        observed_s = sum(
            (x.covered_s(edges_s[:-1], edges_s[1:]) for x in self.sessions), np.zeros(len(edges_s) - 1)
        )
        table = pd.DataFrame({"observed_s": (observed_s + self.unplaced_s * with_unplaced).round(3)})
        table["episodes"] = np.histogram(since_s, edges_s)[0]
        table["retches"] = np.histogram(
            since_s, edges_s, weights=self.episodes["retches"].fillna(0).to_numpy(float)
        )[0]
        unknown = (table["observed_s"] == 0) & (table["episodes"] == 0)
        for name in ("episodes", "retches"):
            table[f"{name}_per_hour"] = (
                3600 * table[name] / table["observed_s"].where(table["observed_s"] > 0)
            )
            table[name] = table[name].mask(unknown).astype("Int64")
        return table

    @property
    def end_s(self) -> float:
        since_s = self.episodes["since_injection_s"].dropna().to_numpy()
        return float(max(self.observed.end_s.max(initial=0), since_s.max(initial=0)))

    def measures(self, acute_s: float) -> dict[str, object]:
        """With no episode, `had_emesis` is 0 and the latency is the end of observation: a lower bound."""
        after = self.episodes[self.episodes["phase"] != "before"]
        last_s = max(self.end_s, acute_s) + 1
        row: dict[str, object] = {
            "had_emesis": int(len(after) > 0) if self.end_s or self.unplaced_s else None,
            "latency_s": after["since_injection_s"].min() if len(after) else round(self.end_s, 3) or None,
        }
        if sum(session.total_s for session in self.sessions) > (1 + SHARED) * self.observed.total_s:
            row["latency_s"] = None  # each injection has its own
        for prefix, edges_s in {
            "": (0, last_s),
            "acute_": (0, acute_s),
            "delayed_": (acute_s, last_s),
        }.items():
            counted = self.between(np.array(edges_s), with_unplaced=not prefix)
            row |= {prefix + str(name): column.iloc[0] for name, column in counted.items()}
        if EXPULSION in after:
            known = after[EXPULSION].notna().all() and pd.notna(row["episodes"])
            row |= {
                name: (after[EXPULSION] == x).sum() if known else None
                for name, x in zip(ENDINGS, (1, 0), strict=True)
            }
        return row | {f"mean_{name}": after[name].astype(float).mean() for name in MICROSTRUCTURE}

    def time_course(self) -> pd.DataFrame:
        tables = []
        for name, width_s in BINS_S.items():
            first = int(np.floor(self.observed.start_s.min(initial=0) / width_s))
            edges_s = width_s * np.arange(first, max(first + 1, np.ceil(self.end_s / width_s - 1e-6)) + 1)
            tables.append(
                pd.concat(
                    [pd.DataFrame({"bin": name, "from_s": edges_s[:-1]}), self.between(edges_s)], axis=1
                )
            )
        return pd.concat(tables)


Animals = Mapping[tuple[str, str], Tally]
"""By group and animal, with the reference group first."""


def animal_summary(totals: pd.DataFrame, episodes: pd.DataFrame) -> pd.DataFrame:
    """A short row for each animal, for reading. One with no episode has no latency.

    `totals` has each animal's measures and `episodes` each `clip`; both have `group` and `animal`.
    """
    clips = episodes.groupby(["group", "animal"])["clip"].agg(" ".join).to_dict()
    return totals[["group", "animal"]].assign(
        observed_h=(totals["observed_s"] / 3600).round(4),
        episodes=totals["episodes"].astype("Int64"),
        confirmed=totals["confirmed"],
        only_detected=totals["only_detected"],
        estimated_total=[
            f"{x.estimated:g} ({x.estimated_low}–{x.estimated_high})" if pd.notna(x.estimated) else ""
            for x in totals.itertuples()
        ],
        **totals.filter(ENDINGS[:1]).astype("Int64"),
        retches=totals["retches"].astype("Int64"),
        latency_s=totals["latency_s"].astype(float).where(totals["had_emesis"] == 1),
        clips=[clips.get(key, "") for key in zip(totals["group"], totals["animal"], strict=True)],
    )


def microstructure(episodes: pd.DataFrame) -> pd.DataFrame:
    """Means of animals' means with their standard errors, as the paper gives them, by group and phase.

    `episodes` also has the columns `source`, `group` and `animal`.
    """
    after = episodes[episodes["phase"] != "before"]
    long = pd.concat([after.assign(phase="all"), after]).melt(
        ["source", "group", "phase", "animal"], MICROSTRUCTURE, "measure"
    )
    keys = ["source", "group", "phase", "measure"]
    each = (
        long.astype({"value": float}).groupby([*keys, "animal"], sort=False)["value"].agg(["mean", "count"])
    )
    return (
        each.groupby(keys, sort=False)
        .agg(mean=("mean", "mean"), sem=("mean", "sem"), animals=("mean", "count"), episodes=("count", "sum"))
        .reset_index()
    )


def episode_summary(microstructure: pd.DataFrame) -> pd.DataFrame:
    """The microstructure of both phases together, with a column for each measure, for reading."""
    own = microstructure[(microstructure["phase"] == "all") & (microstructure["animals"] > 0)]
    cells = [f"{x.mean:.3g}" + (f" ± {x.sem:.2g}" if x.animals > 1 else "") for x in own.itertuples()]
    wide = own.assign(cell=cells).pivot(index=["source", "group"], columns="measure", values="cell")
    counts = own.groupby(["source", "group"], sort=False)[["animals", "episodes"]].max()
    return counts.join(wide.reindex(columns=MICROSTRUCTURE)).reset_index()
