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


@pytest.mark.skipif(sys.platform != "linux", reason="SLURM's stand-in is a pair of Linux scripts")
def test_the_recipe_for_slurm_runs(tmp_path):
    """With one job of one worker, on loopback. The stand-in for `sbatch` starts the job's script at once."""
    recipe = re.search(
        r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/cluster.md").read_text(), re.DOTALL
    )[1]
    recipe = re.sub(r"(cores|processes|_jobs)=\d+", r"\1=1", recipe).replace('"ib0"', '"lo"')
    scripts = {
        "sbatch": 'cp "$1" job.sh; setsid bash job.sh >job.log 2>&1 & echo "Submitted batch job $!"',
        "scancel": 'kill -9 -- "-$1"',
    }
    for name, script in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/bash\n{script}\n")
        (tmp_path / name).chmod(0o755)
    copy_of("classes", tmp_path / "STUDY")
    path = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    said = subprocess.check_output(
        [sys.executable, "-c", recipe], cwd=tmp_path, env=os.environ | path, timeout=300
    )
    assert b"Analysed 4 recordings" in said
    assert "tls://127.0.0.1" in (tmp_path / "job.sh").read_text()
