"""The short review in the browser: look-alikes, second looks, random spans, expulsions and when to stop."""

import shutil

import pytest
from commands import ethotrace, read
from filming import act
from playwright.sync_api import expect

from ethotrace.study.folder import StudyFolder


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    study = tmp_path_factory.mktemp("queue")
    act("typical walk " * 4, 125, seed=612, fps=20).save(study / "a.mp4")
    (study / "study.toml").write_text('assay = "emesis"\n')
    (study / "recordings.csv").write_text("recording,file,animal\na,a.mp4,a\n")
    ethotrace("run", study, "--workers", 1)
    assert len(read(study / "results/episodes.csv")) == 4
    return study


@pytest.fixture
def study(first_run, tmp_path, serve, page):
    study = shutil.copytree(first_run, tmp_path / "study")
    page.goto(serve(study).address + "#emesis")
    expect(page.locator("#remaining")).to_contain_text("to go")
    return study


def press(page, key):
    """Give a verdict, and wait for the queue that has learned from it."""
    with page.expect_response("**/candidates*") as answer:
        page.keyboard.press(key)
    needed = answer.value.json()["progress"]["needed"]
    expect(page.locator("#remaining")).to_contain_text(f"{needed} look" if needed else "safe to stop")
    expect(page.locator("[aria-busy=true]")).to_have_count(0)


def skip_to(page, text):
    for _ in range(30):
        if text in page.locator("main").inner_text():
            return
        before = page.locator("#candidate").inner_text()
        page.keyboard.press("s")
        expect(page.locator("#candidate")).not_to_have_text(before)
    pytest.fail(f"nothing in the queue says: {text}")


def names(study):
    return [x.label for x in StudyFolder.open(study).journal.labels()]


def test_look_alikes_are_rejected_at_once_but_for_those_spared_and_that_is_undone_at_once(study, page):
    skip_to(page, "The detector counts this one")
    page.keyboard.press("g")
    expect(page.get_by_role("heading", name="look-alikes?")).to_be_visible()
    tiles = page.get_by_role("button", name="To be rejected")
    shown = tiles.count()
    assert shown >= 4
    tiles.first.click()
    page.keyboard.press("y")  # the keys of the screen behind do nothing
    press(page, "n")
    assert names(study) == ["not_emesis"] * (shown - 1)
    expect(page.locator("main")).to_contain_text("The detector counts this one")
    press(page, "u")
    assert names(study) == []


def test_a_slip_is_asked_about_again_and_undoing_the_second_verdict_keeps_the_first(study, page):
    skip_to(page, "The detector counts this one")
    place = page.locator("#candidate").inner_text()
    press(page, "n")
    skip_to(page, "A second look")
    expect(page.locator("#candidate")).to_have_text(place)
    press(page, "n")
    assert names(study) == ["not_emesis"] * 2
    press(page, "u")
    assert names(study) == ["not_emesis"]


def test_a_review_to_the_end_counts_expulsions_apart_and_says_what_was_done(study, page):
    skip_to(page, "A span drawn at random")
    page.keyboard.press("y")
    expect(page.locator("#error")).to_contain_text("mark each retch with R")
    press(page, "n")
    assert names(study) == ["scored"]
    keys = ["v", "y", "y", "y"]
    while "safe to stop" not in page.locator("#remaining").inner_text():
        press(
            page, keys.pop(0) if "The detector counts this one" in page.locator("main").inner_text() else "n"
        )
    assert "The review is complete" in ethotrace("run", study, "--workers", 1)
    (row,) = read(study / "results/animals.csv").itertuples()
    assert (row.episodes, row.confirmed, row.only_detected, row.expulsions, row.retching_only) == (
        4,
        4,
        0,
        1,
        3,
    )
    report = (study / "results/report.html").read_text("utf-8")
    assert "People judged 4 of the 4 detections and rejected 0" in report
