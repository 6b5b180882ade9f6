"""What the benchmarks share. They run the installed command, as a user does."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

import av

sys.path.append(str(Path(__file__).parents[1] / "tests"))  # for its ways of encoding video


def main(description: str, **parts) -> None:
    """Run the named parts, or all of them. Each is given the folder of real data and one to work in."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of real recordings")
    parser.add_argument("work", type=Path, help="a folder for what the benchmark makes")
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    for name in given.parts or parts:
        print(f"\n## {name}", flush=True)
        parts[name](given.data, given.work)


def ethotrace(*arguments, **environment) -> tuple[float, float]:
    """Run the command. Returns its seconds, and the peak memory of its largest process in MB (on Linux)."""
    # A child's peak starts from its parent's, so the parent is a small process of its own.
    watcher = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", watcher, sys.executable, "-m", "ethotrace", *map(str, arguments)]
    started = time.perf_counter()
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    if result.returncode:
        sys.exit(result.stderr)
    return time.perf_counter() - started, int(result.stdout) / 1024


def loop(source: Path, target: Path, times: int) -> Path:
    """Repeat a video end to end, without encoding it again."""
    if not target.exists():
        with av.open(str(source)) as reader, av.open(str(target), "w") as writer:
            writer.metadata["title"] = target.stem  # so that no two files are equal
            original = reader.streams.video[0]
            stream = writer.add_stream_from_template(original)
            packets = [(bytes(x), x.pts, x.dts, x.is_keyframe) for x in reader.demux(original) if x.size]
            for shift in range(0, times * original.duration, original.duration):
                for content, pts, dts, is_keyframe in packets:
                    packet = av.Packet(content)
                    packet.stream, packet.time_base, packet.is_keyframe = (
                        stream,
                        original.time_base,
                        is_keyframe,
                    )
                    packet.pts, packet.dts = pts + shift, dts + shift
                    writer.mux(packet)
    return target
