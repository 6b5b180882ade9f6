"""Kill each command at random moments, and see that nothing is lost and that the next run recovers (on POSIX)."""

import json
import os
import re
import shutil
import signal
import threading
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

import numpy as np
from harness import ethotrace, main

from commands import alive, start, tables  # isort: skip
from stored import copy_of  # isort: skip

from ethotrace.jobs import Runner
from ethotrace.study.folder import StudyFolder
from ethotrace.study.provenance import outdated
from ethotrace.web.session import key_of

TRIES = 12
rng = np.random.default_rng(0)


def _fresh(name: str, folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    return copy_of(name, folder)


def _stop(after_s: float, how: signal.Signals, *arguments) -> tuple[float, str]:
    """The seconds until the command and all its workers had gone, and what it printed."""
    process = start(*arguments, start_new_session=True)
    time.sleep(after_s)
    family, sent = [process, *process.children(recursive=True)], time.monotonic()
    (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
    while alive(family):
        assert time.monotonic() - sent < 30, alive(family)
        time.sleep(0.01)
    return time.monotonic() - sent, process.communicate()[0]


def _runs(work: Path, how: signal.Signals) -> None:
    """Each run starts with no cache, beside the results of other settings."""
    old, new = _fresh("emesis", work / "old"), _fresh("emesis", work / "new")
    with (new / "study.toml").open("a") as settings:
        settings.write("least_retches = 8\n")
    ethotrace("run", old)
    seconds, waits, tracebacks = ethotrace("run", new)[0], [], 0
    assert tables(old) != tables(new)
    for after_s in rng.uniform(0.3, seconds, TRIES):
        study = _fresh("emesis", work / "Zoë’s study")
        shutil.copytree(old / "results", study / "results")
        shutil.copyfile(new / "study.toml", study / "study.toml")
        wait_s, said = _stop(after_s, how, "run", study)
        waits.append(wait_s)
        tracebacks += "Traceback" in said
        assert tables(study) == tables(new) or outdated(StudyFolder.open(study), Runner(1))
        assert any(tables(study).items() <= tables(other).items() for other in (old, new))
        ethotrace("run", study)
        assert tables(study) == tables(new)
    print(f"{TRIES} runs recovered. All processes gone within {max(waits):.1f} s; {tracebacks} tracebacks")


def run(data: Path, work: Path) -> None:
    _runs(work, signal.SIGKILL)


def ctrl_c(data: Path, work: Path) -> None:
    _runs(work, signal.SIGINT)


def train(data: Path, work: Path) -> None:
    study = _fresh("watermaze", work / "train")
    with (study / "study.toml").open("r+") as settings:
        text = settings.read()
        settings.seek(0)
        settings.write(f"seed = 1\n{text}")
    old = (study / "models/roda.npz").read_bytes()
    arguments = "train", study, "--method", "roda"
    seconds = min(ethotrace(*arguments)[0] for _ in range(2))
    new, renewed = (study / "models/roda.npz").read_bytes(), 0
    assert old != new
    for after_s in rng.uniform(0.75 * seconds, 1.05 * seconds, TRIES):
        (study / "models/roda.npz").write_bytes(old)
        _stop(after_s, signal.SIGKILL, *arguments)
        assert (study / "models/roda.npz").read_bytes() in (old, new)
        renewed += (study / "models/roda.npz").read_bytes() == new
    print(f"{TRIES} kills left a whole model: the new one {renewed} times, and else the old")


def labels(data: Path, work: Path) -> None:
    rows = 50_000
    (work / "many.csv").write_text(
        "recording,start_s,end_s,label\n" + "".join(f"a,{x},{x}.5,running\n" for x in range(rows))
    )
    study = _fresh("classes", work / "labels")
    before, arguments = (
        len(StudyFolder.open(study).journal.labels()),
        ("labels", "import", study, work / "many.csv"),
    )
    seconds, whole = ethotrace(*arguments)[0], 0
    for after_s in rng.uniform(0.6 * seconds, seconds, TRIES):
        _stop(after_s, signal.SIGKILL, *arguments[:2], _fresh("classes", study), arguments[3])
        added = len(StudyFolder.open(study).journal.labels()) - before
        assert added in (0, rows)
        whole += added == rows
        ethotrace(*arguments)
        assert len(StudyFolder.open(study).journal.labels()) == before + rows
    print(
        f"{TRIES} kills: all the labels were in {whole} times, and else none; a second import never doubled any"
    )


def app(data: Path, work: Path) -> None:
    study, confirmed, sent = _fresh("classes", work / "app").resolve(), set(), 1000
    for _ in range(TRIES):
        server = start("open", study, "--port", 0, "--no-browser")
        address = re.search(r"http\S+", server.stdout.readline())[0]
        urllib.request.urlopen(f"{address}api/about")
        threading.Timer(rng.uniform(0.5, 1), server.kill).start()
        before = len(confirmed)
        with suppress(OSError):
            while True:
                sent += 1
                label = {
                    "recording": key_of("a"),
                    "start_s": sent,
                    "end_s": sent + 1,
                    "label": "x",
                    "rater": "",
                }
                change = {"id": f"change-{sent}", "add": [label]}
                urllib.request.urlopen(
                    urllib.request.Request(
                        f"{address}api/labels",
                        json.dumps(change).encode(),
                        {"content-type": "application/json"},
                    )
                )
                confirmed.add(sent)
        server.communicate()
        assert len(confirmed) > before, "the server took no label, so nothing was tested"
        assert confirmed <= {label.start_s for label in StudyFolder.open(study).journal.labels()}
    print(f"{TRIES} kills while saving: all {len(confirmed):,} confirmed labels were on disk")


if __name__ == "__main__":
    main(__doc__, run=run, ctrl_c=ctrl_c, train=train, labels=labels, app=app)
