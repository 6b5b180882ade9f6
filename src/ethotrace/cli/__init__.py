"""The `ethotrace` command. It loads no numerical library until there is work to do."""

import gc
import io
import signal
import sys

from ethotrace.cli.commands import app
from ethotrace.cli.terminal import interrupt
from ethotrace.startup import start_lean


def main() -> None:
    if isinstance(
        sys.stdout, io.TextIOWrapper
    ):  # a log on Windows has few letters, and a name may have others
        sys.stdout.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGINT, interrupt)
    start_lean()
    try:
        app()
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # all that is left is to let the workers go
        gc.freeze()  # or Python would look through every object once more
