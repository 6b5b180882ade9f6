"""Long work in a process of its own, which can be stopped at any moment."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import ethotrace
from ethotrace.errors import InputError, readable
from ethotrace.jobs.local import end_with
from ethotrace.model import Spans
from ethotrace.study.folder import StudyFolder
from ethotrace.study.saved import Results
from ethotrace.web.changes import describe


class Job:
    def __init__(self, folder: Path, task: str, options: Mapping[str, object]) -> None:
        self.status: dict[str, Any] = {"task": task, "running": True, "stage": "Starting", "id": time.time()}
        command = [sys.executable, "-m", __name__, str(os.getpid()), str(folder), task, json.dumps(options)]
        self._process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, encoding="utf-8"
        )
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        with self._process as process:
            for line in process.stdout or ():
                if line.startswith("{") and line.endswith("}\n"):
                    self.status = self.status | json.loads(line)
        ended = (
            {}
            if "summary" in self.status
            else {"problems": ["It stopped unexpectedly. The terminal says why."]}
        )
        self.status = {**ended, **self.status, "running": False}

    def cancel(self) -> None:
        if self.status["running"]:
            self.status = self.status | {"summary": "Cancelled. What was finished is kept for the next run."}
            self._process.kill()


def _work(folder: Path, task: str, options: dict[str, Any]) -> None:
    def say(**news: object) -> None:
        print(f"\n{json.dumps(news)}", flush=True)  # a library may have left a line unfinished

    def progress(stage: str, done: int, total: int) -> None:
        say(stage=stage, done=done, total=total)

    try:
        clicks = [ethotrace.Click(**click) for click in options.pop("clicks", ())]
        source = ethotrace.Source([folder], clicks=clicks) if clicks else folder
        outcome = getattr(ethotrace, task)(source, **options, progress=progress)
        summary = "The run has finished." if task == "run" else outcome.headline
        if options.get("only") == "shape":
            summary = "Trained the shape model. The next run tracks the videos with it."
        elif task == "train":
            before, rejection = _answers(folder), StudyFolder.open(folder).assay.rejection
            outcome = ethotrace.run(folder, method=options["method"], progress=progress)
            summary = f"Retrained. {describe(before, _answers(folder), rejection)}"
        say(summary=summary, notes=list(outcome.notes), problems=list(outcome.problems))
    except (InputError, OSError) as error:
        say(summary="", problems=readable(error).splitlines())


def _answers(folder: Path) -> Spans:
    results = Results(folder / "results")
    return Spans([*results.to_review, *results.ethogram])


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server
    end_with(int(sys.argv[1]))
    _work(Path(sys.argv[2]), sys.argv[3], json.loads(sys.argv[4]))
