"""The small studies in `format-1`."""

import shutil
from pathlib import Path

FORMAT_1 = Path(__file__).with_name("format-1")


def copy_of(assay, folder):
    return shutil.copytree(FORMAT_1 / assay, folder)
