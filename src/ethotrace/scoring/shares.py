"""How time was shared between classes."""

import pandas as pd

from ethotrace.model import Spans


def time_by_class(spans: Spans) -> pd.DataFrame:
    """The seconds in each class.

    Parameters
    ----------
    spans : Spans
        A timeline. Where spans overlap, the time counts for each of them.

    Returns
    -------
    DataFrame
        A row for each recording that has a span, and a column for each class, with those of the vocabulary first.

    Examples
    --------
    >>> spans = et.Spans([et.Span("a", 0, 3, "rest"), et.Span("a", 3, 4, "walk")])
    >>> et.scoring.time_by_class(spans).loc["a"].tolist()
    [3.0, 1.0]
    """
    table = spans.to_frame("label")
    seconds = (table["end_s"] - table["start_s"]).groupby([table["recording"], table["label"]]).sum()
    classes = dict.fromkeys([*spans.vocabulary, *sorted(set(table["label"]) - {""})])
    return seconds.unstack(fill_value=0.0).reindex(columns=list(classes), fill_value=0.0)


def time_shares(spans: Spans) -> pd.DataFrame:
    """Each class's share of the time that has any class. Time with none, such as a gap, is left out.

    Parameters
    ----------
    spans : Spans
        A timeline.

    Returns
    -------
    DataFrame
        Laid out like that of `time_by_class`. Each row adds up to 1.

    Examples
    --------
    >>> et.scoring.time_shares(et.Spans([et.Span("a", 0, 3, "rest"), et.Span("a", 8, 9, "walk")])).loc["a"].tolist()
    [0.75, 0.25]
    """
    seconds = time_by_class(spans)
    return seconds.div(seconds.sum(axis=1), axis=0)
