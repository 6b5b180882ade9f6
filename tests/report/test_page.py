"""The page of a study with zones, and the parts that any page has."""

import re

import jinja2
import pandas as pd
import pytest
from commands import ethotrace, read
from matplotlib.image import imread

from ethotrace.model import Arena
from ethotrace.report.methods import paragraphs
from ethotrace.report.tables import plain_table

TOML = """assay = "openfield"
[arenas.box]
shape = "rectangle"
corners = [[0, 0], [200, 100]]
width_cm = 100
zones = [{ name = "<Left>", shape = "rectangle", corners = [[0, 0], [100, 100]] }]
[motifs]
count = 2
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Each animal crosses the box at 5 cm/s, and leaves the left half after so many of its 10 s."""
    study, time_s = tmp_path_factory.mktemp("zones"), pd.Series(range(101)) / 10
    rows = ["recording,file,animal,group"]
    for left_s in (2, 3, 4, 6, 7, 8):
        track = pd.DataFrame({"time_s": time_s, "x": 100 + 10 * (time_s - left_s), "y": 50})
        track.to_csv(study / f"{left_s}.csv", index=False)
        rows.append(f"r{left_s},{left_s}.csv,a{left_s},{'drug' if left_s < 5 else 'vehicle'}")
    (study / "recordings.csv").write_text("\n".join(rows))
    (study / "study.toml").write_text(TOML)
    ethotrace("run", study, "--workers", 1)
    return study / "results"


def test_zones_have_group_means_and_a_figure(results):
    zones = read(results / "zones.csv")
    assert zones[["zone", "group", "animals"]].to_numpy().tolist() == [
        ["<Left>", "vehicle", 3],
        ["<Left>", "drug", 3],
    ]
    assert zones["share"].tolist() == pytest.approx([0.7, 0.3], abs=0.02)
    assert zones["sem_share"].tolist() == pytest.approx([0.1 / 3**0.5] * 2, abs=0.002)
    assert "&lt;Left&gt;</text>" in (results / "figures/zones.svg").read_text("utf-8")


def test_the_page_gives_the_design_and_the_methods_with_names_as_text(results):
    page = (results / "report.html").read_text("utf-8")
    assert "<td>vehicle</td><td>3 animals, 3 recordings</td>" in page
    assert (
        "The arena was a rectangle of 100 × 50 cm. The zone “&lt;Left&gt;” was a rectangle of 50 × 50 cm."
        in page
    )
    assert "<Left>" not in page


def test_figures_are_300_dpi_at_a_journals_widths(results):
    assert [imread(results / f"figures/{x}.png").shape[1] for x in ("primary", "zones")] == [1050, 2160]


def test_sizes_that_differ_between_arenas_are_given_as_a_range():
    pools = [
        Arena(
            shape="circle", centre=(0, 0), radius=300, width_cm=150, goal={"centre": (9, 9), "radius": radius}
        )
        for radius in (20, 24)
    ]
    assert paragraphs("One.\n\nTwo.", pools, "1.2") == [
        "Recordings were analysed with ethotrace 1.2. The arena was a circle 150 cm in diameter. "
        "The platform was 10–12 cm in diameter.",
        "One.",
        "Two.",
    ]


def test_clips_are_numbered_links_and_many_are_folded():
    templates = jinja2.Environment(loader=jinja2.PackageLoader("ethotrace.report", "."), autoescape=True)
    clips = ['clips/a#1.mp4 clips/"é".mp4', None, "clips/b.mp4 " * 30]
    table = plain_table("Animals", pd.DataFrame({"animal": ["<a>", "b", "c"], "clips": clips}))
    few, none, many = re.findall("<tr><td>.*", templates.get_template("parts.html").module.table(table))
    assert re.findall('<a href="(.*?)">(.*?)</a>', few) == [
        ("clips/a%231.mp4", "1"),
        ("clips/%22%C3%A9%22.mp4", "2"),
    ]
    assert few.startswith("<tr><td>&lt;a&gt;</td>")
    assert none == "<tr><td>b</td><td></td></tr>"
    assert "<summary>30 clips</summary>" in many
