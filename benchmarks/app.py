"""How soon the app shows the next segment or candidate, in Chromium."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

# From the key press until the heading has changed and the next frame is drawn.
WAIT = """([key, heading]) => new Promise((done) => {
  const started = performance.now();
  new MutationObserver(() => requestAnimationFrame(() => done(performance.now() - started)))
    .observe(document.querySelector(heading), { childList: true });
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
})"""


def measure(study: Path, screen: str, heading: str, key: str, presses: int, pause_ms: int) -> None:
    command = [sys.executable, "-m", "ethotrace", "open", study, "--port", "0", "--no-browser"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(re.search(r"http\S+", server.stdout.readline())[0] + screen)
            page.locator(heading).wait_for(timeout=600_000)
            opened_s, waits = page.evaluate("performance.now()") / 1000, []
            for _ in range(presses):
                page.wait_for_timeout(pause_ms)
                waits.append(page.evaluate(WAIT, [key, heading]))
        finally:
            server.kill()
    print(
        f"opened in {opened_s:.1f} s; {presses} presses {pause_ms} ms apart: median {np.median(waits):.0f} ms, "
        f"slowest {max(waits):.0f} ms"
    )
