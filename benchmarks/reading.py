"""How the time to read an export grows with its size. Run with no arguments."""

import tempfile
import time
from pathlib import Path

import numpy as np

from ethotrace.io.labels import read_labels
from ethotrace.io.tracks import ReadOptions, read_track

SAMPLES, EVENTS = 15_000, 1_000  # ten minutes at 25 Hz
TRACKS = {
    "plain table": ("time_s,x,y\n", "{t},{x},{y}\n", "."),
    "EthoVision XT": (
        "Number of header lines:;3\nTrial time;Recording time;X center;Y center;Area\ns;s;cm;cm;cm²\n",
        "{t};{t};{x};{y};19.6\n",
        ",",
    ),
    "DeepLabCut": (
        "scorer,a,a,a\nbodyparts,back,back,back\ncoords,x,y,likelihood\n",
        "{n},{x},{y},0.9\n",
        ".",
    ),
}


def track_text(name: str, count: int) -> str:
    header, row, decimal = TRACKS[name]
    xy = np.random.default_rng(0).uniform(1, 200, (count, 2)).round(4)
    rows = (row.format(n=n, t=n / 25, x=x, y=y) for n, (x, y) in enumerate(xy))
    return header + "".join(rows).replace(".", decimal)


def events_text(count: int) -> str:
    rows = (f"{2 * n},a,retch,START\n{2 * n + 1},a,retch,STOP\n" for n in range(count))
    return "Observation id,r1\nTime,Subject,Behavior,Status\n" + "".join(rows)


def seconds(read, text: str) -> float:
    """The least processor time of three readings."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "export.csv"
        path.write_text(text, encoding="utf-8")
        taken = []
        for _ in range(3):
            started = time.process_time()
            read(path)
            taken.append(time.process_time() - started)
        return min(taken)


def show(name: str, usual_s: float, tenfold_s: float) -> None:
    print(f"| {name} | {usual_s:.3f} | {tenfold_s:.3f} | {tenfold_s / usual_s:.1f} |", flush=True)


if __name__ == "__main__":
    print("| Format | Usual size (s) | Ten times (s) | Ratio |\n|---|---|---|---|")
    for name in TRACKS:
        texts = (track_text(name, count) for count in (SAMPLES, 10 * SAMPLES))
        show(name, *(seconds(lambda path: read_track(path, ReadOptions(fps=25)), text) for text in texts))
    show("BORIS", *(seconds(read_labels, events_text(count)) for count in (EVENTS, 10 * EVENTS)))
