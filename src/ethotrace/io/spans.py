"""Spans as plain arrays, for a bundle."""

from collections.abc import Mapping

import numpy as np

from ethotrace.model import Array, Bundle, Intervals, Span, Spans

_TEXTS = ("recording", "label", "rater", "model")


def to_bundle(named: Mapping[str, Spans]) -> Bundle:
    arrays, facts = dict[str, Array](), {}
    for name, spans in named.items():
        values = list(dict.fromkeys(key for span in spans for key in span.values))
        own = {key: np.array([getattr(span, key) for span in spans], str) for key in _TEXTS}
        own["numbers"] = np.c_[spans.start_s, spans.end_s, spans.confidence]
        own["values"] = np.array([[span.values.get(key, np.nan) for key in values] for span in spans])
        own["events"] = np.array([len(span.events_s) for span in spans], int)
        own["events_s"] = np.array([time_s for span in spans for time_s in span.events_s], float)
        own["observed_s"] = np.concatenate(
            [np.empty((0, 2)), *(np.c_[x.start_s, x.end_s] for x in spans.observed.values())]
        )
        arrays |= {f"{name}.{key}": array for key, array in own.items()}
        observed = [(recording, len(times)) for recording, times in spans.observed.items()]
        facts[name] = {"vocabulary": spans.vocabulary, "values": values, "observed": observed}
    return Bundle(arrays, facts)


def from_bundle(bundle: Bundle) -> dict[str, Spans]:
    return {name: _spans(bundle, name) for name in bundle.facts}


def _spans(bundle: Bundle, name: str) -> Spans:
    facts = bundle.facts[name]
    own = {key.removeprefix(f"{name}."): x for key, x in bundle.arrays.items() if key.startswith(f"{name}.")}
    events_s = np.split(own["events_s"], np.cumsum(own["events"]))
    rows = zip(*(own[key].tolist() for key in (*_TEXTS, "numbers", "values")), events_s, strict=False)
    spans = [
        Span(
            recording,
            start_s,
            end_s,
            label,
            rater,
            tuple(events.tolist()),
            model,
            confidence,
            dict(zip(facts["values"], values, strict=True)),
        )
        for recording, label, rater, model, (start_s, end_s, confidence), values, events in rows
    ]
    parts = np.split(own["observed_s"], np.cumsum([count for _, count in facts["observed"]], dtype=int))
    observed = {
        recording: Intervals(*part.T) for (recording, _), part in zip(facts["observed"], parts, strict=False)
    }
    return Spans(spans, observed, facts["vocabulary"])
