"""The tutorial's own commands, in order. This also covers the demo."""

import re
import shlex
from pathlib import Path

from commands import ethotrace, read


def test_the_tutorial_goes_from_exports_to_a_report(tmp_path, monkeypatch):
    text = (Path(__file__).parents[1] / "docs/tutorial.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    for language, block in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(block, {})
        for line in block.splitlines() if language == "sh" else []:
            ethotrace(*shlex.split(line)[1:])
    latency = read("maze/results/comparisons.csv").iloc[0]
    assert (latency["measure"], latency["contrast"]) == ("latency_s", "lesion vs control")
    assert latency["ci_low"] > 0
    for study in ("watermaze", "emesis"):
        assert "data in this report is simulated" in Path(f"practice/{study}/results/report.html").read_text(
            "utf-8"
        )
    truth = read("practice/emesis/simulated-truth.csv").query("label == 'emesis'")
    assert 0.8 * len(truth) <= len(read("practice/emesis/results/episodes.csv")) <= 1.2 * len(truth)
