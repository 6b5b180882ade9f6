"""A real Dask scheduler and workers, each a process of its own on loopback."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from commands import ethotrace, start, tables, wait_until
from stored import copy_of

from ethotrace.errors import InputError
from ethotrace.jobs import Runner, cluster

MANUAL = (Path(__file__).parents[2] / "docs/guides/cluster.md").read_text(encoding="utf-8")


class Dask:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        self.scheduler = self.launch("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        self.address = wait_until(self.announced)

    def announced(self):
        try:
            return json.loads((self.folder / "scheduler.json").read_bytes())["address"]
        except (OSError, ValueError):
            return None

    def launch(self, *arguments):
        loopback = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        command = [sys.executable, "-m", "dask", *arguments, *loopback]
        self.processes.append(subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL))
        return self.processes[-1]

    def add_worker(self):
        return self.launch("worker", self.address, "--no-nanny", "--nthreads", "1", "--local-directory", ".")

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    running = Dask(tmp_path_factory.mktemp("elsewhere"))
    running.add_worker()
    yield running
    running.close()


@pytest.mark.parametrize(("assay", "method"), [("emesis", "default"), ("watermaze", "roda")])
def test_results_equal_the_local_ones(dask, tmp_path, monkeypatch, assay, method):
    monkeypatch.chdir(tmp_path)  # which is not the workers' folder
    here, there = copy_of(assay, Path("here")), copy_of(assay, Path("là bas"))
    for study, options in ((here, ("--workers", 1)), (there, ("--scheduler", dask.address))):
        shutil.rmtree(study / "models")
        ethotrace("run", study, "--method", method, *options)
    assert len(tables(here)) > 5
    assert tables(there) == tables(here)


def test_a_worker_killed_midway_costs_only_time(dask, tmp_path):
    doomed = dask.add_worker().pid

    def square(number):
        if doomed in (os.getpid(), os.getppid()):
            (tmp_path / "died").touch()
            os._exit(1)
        return number**2

    with cluster.connected(dask.address, tmp_path, []) as workers:
        workers.client.wait_for_workers(2, 120)
        assert Runner(cluster=workers).map("Squaring", square, range(20)) == [x**2 for x in range(20)]
    assert (tmp_path / "died").exists()


@pytest.mark.skipif(not Path("/proc/self/cwd").exists(), reason="needs a path that differs between processes")
def test_a_worker_that_cannot_see_the_files_says_so(dask, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = copy_of("emesis", Path("/proc/self/cwd/study"))
    copy_of("emesis", dask.folder / "study")  # a copy there is not the study
    said = ethotrace("run", study, "--scheduler", dask.address, fails=True)
    assert f"The worker on {socket.gethostname()} cannot see {study / 'cache'}" in said

    Path("video.mp4").write_bytes(b"only here")
    with (
        cluster.connected(dask.address, tmp_path, [Path("/proc/self/cwd/video.mp4")]) as workers,
        pytest.raises(InputError, match=r"cannot see /proc/self/cwd/video\.mp4"),
    ):
        Runner(cluster=workers).map("Negating", abs, [-1])


def test_a_worker_of_another_release_says_so(dask, tmp_path):
    with cluster.connected(dask.address, tmp_path, []) as workers:
        other = replace(workers, needs=replace(workers.needs, release="99"))
        with pytest.raises(InputError, match="and this is 99"):
            Runner(cluster=other).map("Negating", abs, [-1])


def test_a_run_waits_for_workers_and_says_when_the_scheduler_is_lost(tmp_path):
    empty = Dask(tmp_path)
    try:
        run = start("run", copy_of("emesis", tmp_path / "study"), "--scheduler", empty.address)
        assert f"Waiting for workers to join {empty.address}" in run.stdout.readline()
    finally:
        empty.close()
    said = run.communicate(timeout=120)[0]
    assert (run.returncode, "was lost" in said, "Traceback" in said) == (1, True, False), said


def test_an_address_with_no_scheduler_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECTING_S", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        said = ethotrace("run", copy_of("emesis", tmp_path / "study"), "--scheduler", address, fails=True)
    assert f"No Dask scheduler answers at {address}" in said


def test_a_run_that_loses_its_last_worker_says_so_and_goes_on(tmp_path, caplog):
    own = Dask(tmp_path)
    doomed, said = own.add_worker().pid, []

    def square(number):
        return os._exit(1) if doomed in (os.getpid(), os.getppid()) and number else number**2

    def replace_it(stage, done, total):
        said.append(stage)
        if stage.startswith("No workers are left"):
            own.add_worker()

    try:
        with cluster.connected(own.address, tmp_path, []) as workers:
            workers.client.wait_for_workers(1, 120)
            assert Runner(None, replace_it, workers).map("Squaring", square, range(4)) == [0, 1, 4, 9]
    finally:
        own.close()
    assert said.count(f"No workers are left at {own.address}. Waiting for others to join") == 1
    Runner()._waiting("Waiting for workers")
    assert "Waiting for workers" in caplog.text


def test_the_printed_commands_listen_only_on_loopback():
    commands = re.findall(r"^dask .*", MANUAL, re.MULTILINE)
    assert len(commands) == 2
    assert all("--host 127.0.0.1" in x and "--dashboard-address 127.0.0.1:" in x for x in commands)


# A busy cluster with a fast clock. Its first job has a lifetime of one second, and those submitted with it never
# leave the queue. Only a job that is submitted after the first has ended can finish the work.
SBATCH = """#!/bin/bash
if mkdir first 2>/dev/null; then
    sed -E 's/--lifetime [^ ]+/--lifetime 1s/; s/--lifetime-stagger [^ ]+/--lifetime-stagger 0s/' "$1" >first/job.sh
    setsid bash -c 'bash first/job.sh; touch first/ended' >first/log 2>&1 &
elif [ -e first/ended ] && mkdir second 2>/dev/null; then
    cp "$1" second/job.sh
    setsid bash second/job.sh >second/log 2>&1 &
else
    setsid sleep 300 >/dev/null 2>&1 &
fi
echo "Submitted batch job $!"
"""
SCANCEL = """#!/bin/bash
kill -9 -- "-$1" 2>/dev/null
touch first/ended
"""


@pytest.mark.skipif(sys.platform != "linux", reason="SLURM's stand-in is a pair of Linux scripts")
def test_the_recipe_for_slurm_outlives_its_first_jobs(tmp_path):
    """The recipe is run as printed, but for the name of the network, which each user puts in."""
    recipe = re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1].replace('"ib0"', '"lo"')
    for name, script in {"sbatch": SBATCH, "scancel": SCANCEL}.items():
        (tmp_path / name).write_text(script)
        (tmp_path / name).chmod(0o755)
    copy_of("classes", tmp_path / "STUDY")
    environment = os.environ | {
        "PATH": f"{tmp_path}:{os.environ['PATH']}",
        "DASK_DISTRIBUTED__DEPLOY__LOST_WORKER_TIMEOUT": "3s",
    }
    said = subprocess.check_output([sys.executable, "-c", recipe], cwd=tmp_path, env=environment, timeout=120)
    assert b"Analysed 4 recordings" in said
    assert "tls://127.0.0.1" in (tmp_path / "second/job.sh").read_text()
