"""Install into clean environments outside the checkout, and use the result. This needs `uv`, and a package index."""

import os
import re
import shutil
import statistics
import subprocess
import time
import urllib.request
from pathlib import Path

from harness import main

ROOT = Path(__file__).resolve().parents[1]


def _install(folder: Path, source: str) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    subprocess.run(["uv", "venv", "--quiet", folder / "env"], check=True)
    subprocess.run(
        ["uv", "pip", "install", "--quiet", "--compile-bytecode", "-p", folder / "env", source], check=True
    )
    return folder / "env/bin/ethotrace"


def _use(command: list, folder: Path, **options) -> None:
    def seconds(*arguments) -> float:
        started = time.perf_counter()
        subprocess.run([*command, *arguments], cwd=folder, check=True, stdout=subprocess.DEVNULL, **options)
        return time.perf_counter() - started

    print(
        f"--help: {statistics.median(seconds('--help') for _ in range(9)):.2f} s; demo: {seconds('demo'):.0f} s"
    )
    serving = [*command, "open", "ethotrace-demo/watermaze", "--port", "0", "--no-browser"]
    with subprocess.Popen(serving, cwd=folder, stdout=subprocess.PIPE, text=True, **options) as server:
        try:
            address = re.search(r"http\S+", server.stdout.readline())[0]
            names = [path.name for path in (ROOT / "src/ethotrace/web/static").iterdir()]
            for name in (*names, "api/trials", "results/report.html"):
                assert urllib.request.urlopen(address + name).read()
        finally:
            server.kill()
    print(f"open: served all {len(names)} files of the app, the trials and the report")


def wheel(data: Path, work: Path) -> None:
    subprocess.run(["uv", "build", "--quiet", "--out-dir", work / "dist", ROOT], check=True)
    (built,) = work.glob("dist/*.whl")
    print(f"the wheel has {built.stat().st_size / 1e6:.1f} MB")
    _use([_install(work / "wheel", str(built))], work / "wheel")


def git(data: Path, work: Path) -> None:
    _use([_install(work / "git", f"git+{ROOT.as_uri()}")], work / "git")


def read_only(data: Path, work: Path) -> None:
    """Neither the installation nor the home folder can be written. This needs the right to mount, on Linux."""
    folder = work.resolve() / "read-only"
    program, home = _install(folder, str(ROOT)), folder / "env/home"
    home.mkdir()
    mounting = ["unshare", "--mount", "sh", "-c", 'mount --bind -o ro "$0" "$0" && exec "$@"', folder / "env"]
    plain = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "NUMBA_"))}
    _use([*mounting, program], folder, env=plain | {"HOME": str(home)})


if __name__ == "__main__":
    os.environ.pop("PYTHONPATH", None)  # or a checkout could stand in for what was installed
    main(__doc__, wheel=wheel, git=git, read_only=read_only)
