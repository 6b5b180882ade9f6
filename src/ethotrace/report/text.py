"""Numbers and names as a paper would print them."""

import math
from typing import Any

import pandas as pd

_UNITS = {"_cm_s": "cm/s", "_s": "s", "_cm": "cm", "_ms": "ms", "_hz": "Hz", "_deg": "°", "_h": "h"}
_SYMBOLS = {"chi-square": "χ²"}


def title(column: str) -> str:
    """A column's name as words, with its unit in brackets."""
    for suffix, unit in _UNITS.items():
        if column.endswith(suffix):
            return f"{title(column.removesuffix(suffix))} ({unit})"
    return " ".join(word.upper() if word in ("sd", "sem", "ci") else word for word in column.split("_"))


def capital(words: str) -> str:
    return words[:1].upper() + words[1:]


def cell(value: object) -> str:
    """A number to three significant digits, nothing for what is unknown, and text as it is."""
    if pd.isna(value):
        return ""
    if not isinstance(value, float):
        return str(value)
    value = round(value, 12) + 0.0  # what is left by rounding errors is zero
    digits = f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return digits.replace("-", "−").replace("inf", "∞")


def _as_exact_as(value: float, error: float) -> str:
    """To the decimal place of the error's second digit."""
    if not (1e-9 < error < math.inf and math.isfinite(value)):
        return cell(value)
    return f"{value:z.{max(0, 1 - math.floor(math.log10(error)))}f}".replace("-", "−")


def mean_and_sem(mean: float, sem: float) -> str:
    return cell(mean) if math.isnan(sem) else f"{_as_exact_as(mean, sem)} ± {_as_exact_as(sem, sem)}"


def p_value(p: float) -> str:
    """To three decimals, or to four where three would hide on which side of 0.05 it lies."""
    if math.isnan(p):
        return ""
    if not 0.001 <= p <= 0.999:
        return "< 0.001" if p < 0.001 else "> 0.999"
    return f"{p:.4f}" if 0.0495 <= p < 0.0505 else f"{p:.3f}"


def p_values(row: Any) -> list[str]:
    """The p of a row of comparisons, and its adjusted p if that reads otherwise."""
    plain, adjusted = (x if x[0] in "<>" else f"= {x}" for x in map(p_value, (row.p, row.p_adjusted)))
    return [f"p {plain}"] if plain == adjusted else [f"p {plain}", f"adjusted p {adjusted}"]


def statistic(row: Any) -> str:
    """That of a row of comparisons, with its degrees of freedom, such as `t(7.5) = 8.40`."""
    if math.isnan(row.statistic):
        return ""
    df = ", ".join(f"{round(x, 1):g}" for x in (row.df_effect, row.df) if not math.isnan(x))
    symbol = _SYMBOLS.get(row.statistic_type, row.statistic_type) + (f"({df})" if df else "")
    return f"{symbol} = {row.statistic:.2f}".replace("= -", "= −")


def effect(row: Any) -> tuple[str, str]:
    """The size of a row's effect, and its interval. Either is empty if the row has none."""
    error = math.nan if "ratio" in row.effect_type else (row.ci_high - row.ci_low) / 4
    size, low, high = (_as_exact_as(x, error) for x in (row.effect, row.ci_low, row.ci_high))
    return size, low and f"{low} to {high}"
