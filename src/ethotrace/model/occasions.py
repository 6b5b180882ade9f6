"""When each recording of a table was made: its phase, its day and its trial."""

import re
from typing import TYPE_CHECKING

from ethotrace.model.levels import in_natural_order, natural_key
from ethotrace.model.names import simplify

if TYPE_CHECKING:
    import pandas as pd

USUAL_PHASES = ("habituation", "cued", "acquisition", "probe", "reversal", "reversal_probe")
YES, NO = ("yes", "y", "true", "1"), ("no", "n", "false", "0")
ONLY_A_PROBE = re.compile(r"((reversal|day|trial|\d+h?)_?)*probes?(_?(trials?|tests?|day|\d+h?))*")
Occasion = tuple[str, str, str]  # phase, day and trial


def text_column(table: "pd.DataFrame", name: str) -> "pd.Series":
    """A column as text, with "" for an unknown cell and for every cell of a column that is not there."""
    import pandas as pd

    if name not in table:
        return pd.Series("", table.index, object)
    column = table[name].convert_dtypes()  # so that day 1 is not "1.0" because another day is unknown
    return column.astype("string").fillna("").astype(object)


def are_probes(table: "pd.DataFrame") -> "pd.Series":
    """Which rows say so in the column `probe` or, where that is empty, in the name of their phase."""
    stated, phases = text_column(table, "probe").str.casefold(), text_column(table, "phase")
    named = phases.isin([x for x in set(phases) if ONLY_A_PROBE.fullmatch(simplify(x))])
    return stated.isin(YES) | (named & (stated == ""))


def occasions_of(
    table: "pd.DataFrame", animals: "pd.Series", groups: "pd.Series", factors: tuple[str, ...]
) -> "pd.DataFrame":
    """The `phase`, `day` and `trial` of each row, as text. One that is a factor itself is left empty.

    A probe never shares a phase with other trials. Days and trials that run on from animal to animal or
    from group to group, as a tracker's own numbers do, are counted afresh for each animal.
    """
    import pandas as pd

    when = pd.DataFrame({x: text_column(table, "" if x in factors else x) for x in ("phase", "day", "trial")})
    probe = are_probes(table) & ("phase" not in factors and "probe" not in factors)
    mixed = probe & (~probe.groupby(when["phase"]).transform("all").astype(bool) | (when["phase"] == ""))
    when.loc[mixed, "phase"] = (when["phase"].replace("acquisition", "") + "_probe").str.lstrip("_")[mixed]
    for name, within in (("day", []), ("trial", ["day"])):
        among = [when[column] for column in ("phase", *within)]
        sharing = animals.groupby([*among, when[name]]).transform("nunique") / animals.groupby(
            among
        ).transform("nunique")
        apart = (
            groups.groupby([*among, when[name]]).nunique().max() == 1 < groups.groupby(among).nunique().max()
        )
        once = name == "day" and animals.is_unique  # then a day is when the animal was tested, and no count
        if (when[name] != "").any() and not once and (apart or sharing.median() <= 0.5):
            places = when[name].map({cell: n for n, cell in enumerate(in_natural_order(set(when[name])))})
            counted = places.groupby([animals, *(when[column] for column in within)]).rank(method="dense")
            when[name] = counted.astype(int).astype(str).astype(object).where(when[name] != "", "")
    return when


def in_order_of_time(occasions: list[Occasion]) -> tuple[Occasion, ...]:
    """By day and trial, unless those start again in each phase; and then the phases are in their usual order."""
    given = list(dict.fromkeys(occasions))
    phases = list(dict.fromkeys(phase for phase, _, _ in given))
    usual = sorted(
        (x for x in phases if simplify(x) in USUAL_PHASES), key=lambda x: USUAL_PHASES.index(simplify(x))
    )
    phases = [usual.pop(0) if simplify(phase) in USUAL_PHASES else phase for phase in phases]
    firsts = [min(((day, trial) for own, day, trial in given if own == phase), key=_key) for phase in phases]
    restarts = len(set(firsts)) < len(firsts)
    return tuple(
        sorted(given, key=lambda x: (phases.index(x[0]) * restarts, _key(x[1:]), phases.index(x[0])))
    )


def _key(cells: tuple[str, ...]) -> list[object]:
    return [natural_key(cell) for cell in cells]
