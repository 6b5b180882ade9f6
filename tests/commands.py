"""Running the command in this process."""

import contextlib
import subprocess
import sys
import time

import pandas as pd
import psutil
from typer.testing import CliRunner

from ethotrace.cli.commands import app

PATIENCE_S = 600  # only a guard against hanging: on a new and busy machine, a run first compiles its loops


def ethotrace(*arguments, fails=False):
    """What the command printed. A traceback fails the test."""
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == int(fails), result.output
    return result.output


def read(path):
    return pd.read_csv(path, dtype={"recording": str, "animal": str})


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def tables(study):
    """Every table of a study's results, as it is on disk."""
    return {path.name: path.read_bytes() for path in (study / "results").glob("*.csv")}


def start(*arguments, **options):
    """The command in a process of its own."""
    command = [sys.executable, "-m", "ethotrace", *map(str, arguments)]
    return psutil.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", **options
    )


def wait_until(condition, seconds=PATIENCE_S):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def alive(processes):
    living = []
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            living += [process] if process.status() != psutil.STATUS_ZOMBIE else []
    return living
