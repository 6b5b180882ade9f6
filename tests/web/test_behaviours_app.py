"""Labelling behaviours on a skeleton and on video, and drawing from templates. All the data is simulated."""

import numpy as np
import posing
import pytest
from commands import ethotrace, read
from driving import answering, button, go, journal, ready, saved, unnamed_inputs
from playwright.sync_api import expect
from stored import copy_of

from ethotrace.study.folder import StudyFolder


def click_on(page, name, *places):
    """Each place is in shares of the way across the picture and down it."""
    box = page.get_by_role("img", name=name, exact=True).bounding_box()
    for x, y in places:
        page.mouse.click(box["x"] + x * box["width"], box["y"] + y * box["height"])


def seek(page, share):
    click_on(page, "The bouts in this clip", (share, 0.1))


def go_to(page, time):
    page.get_by_label("Go to").fill(time)
    page.get_by_label("Go to").press("Enter")
    expect(page.locator("#clip")).to_contain_text(f"0:{time}")
    ready(page)


def said(study):
    return sorted((x.label, round(x.start_s, 1), round(x.end_s, 1)) for x in journal(study))


def test_a_skeleton_is_labelled_corrected_and_undone(tmp_path, serve, page):
    study = posing.write_study(tmp_path, 1, 60)
    ethotrace("run", study, "--workers", 1)
    page.goto(serve(study).address)
    for name in ("Grooming", "<b>rear</b>"):
        page.get_by_label("New behaviour").fill(name)
        page.get_by_label("New behaviour").press("Enter")
        expect(page.locator("#last")).to_contain_text(name)
        page.reload()
        ready(page)
    assert unnamed_inputs(page) == []
    go_to(page, "00:20")
    for share, key in ((0.2, "1"), (0.4, "2"), (0.5, "1")):
        seek(page, share + 0.001)
        page.keyboard.press(key)
    with answering(page, yes=False) as asked:
        page.keyboard.press("n")
    assert ("not seen this clip to its end" in asked[0], journal(study)) == (True, [])
    seek(page, 0.995)
    page.keyboard.press("n")
    expect(page.locator("#clip")).to_contain_text("0:00:30.00 to")
    saved(page)
    first = [
        ("b_rear_b", 24, 30),
        ("grooming", 22, 25),
        ("scored_b_rear_b", 20, 30),
        ("scored_grooming", 20, 30),
    ]
    assert said(study) == first

    go_to(page, "00:23")
    seek(page, 0.05)
    page.keyboard.press("x")
    page.reload()  # the draft outlives this
    ready(page)
    seek(page, 0.995)
    page.keyboard.press("y")
    expect(page.locator("#last")).to_contain_text("scored 0:00:23")
    saved(page)
    assert [x for x in said(study) if "scored" not in x[0]] == [("b_rear_b", 24, 30), ("grooming", 22, 23)]
    page.keyboard.press("u")
    expect(page.locator("#last")).to_have_text("removed a bout")
    saved(page)
    assert said(study) == first


def test_retraining_scores_the_rest_and_proposes_only_unscored_clips(tmp_path, serve, page):
    study = posing.write_study(tmp_path, 2, 100)
    read(study / "truth.csv").query("recording == 'm0' and label in ('scored', 'explore')").to_csv(
        study / "some.csv"
    )
    ethotrace("labels", "import", study, study / "some.csv")
    address = serve(study).address
    page.goto(address + "#behaviours")
    button(page, "Run").click()
    button(page, "Retrain").click()
    expect(page.locator("#job")).to_contain_text("Retrained.")
    assert (study / "models/behaviours.npz").exists()
    known = page.request.get(f"{address}api/ethogram?rater=x&blind=false").json()
    unscored = next(x["key"] for x in known["recordings"] if x["title"] == "m1")
    assert [x["key"] for x in known["queue"]] == [unscored] * 10


def test_video_is_labelled_beside_another_assay(tmp_path, serve, page):
    study = copy_of("emesis", tmp_path / "study")
    with (study / "study.toml").open("a") as file:
        file.write('\n[behaviours]\nnames = ["grooming"]\n')
    ethotrace("run", study, "--workers", 1)
    before = said(study)
    page.goto(serve(study).address)
    go(page, "Behaviours")
    page.keyboard.press("1")
    page.get_by_label("Speed").select_option("2")
    page.keyboard.press(" ")
    expect(page.locator("#last")).to_have_text("marked grooming")
    drawn = "(x) => new Set(x.getContext('2d').getImageData(0, 0, x.width, x.height).data).size"
    assert page.get_by_role("img", name="The animal, close up").evaluate(drawn) > 50
    page.keyboard.press("y")
    expect(page.locator("#last")).to_contain_text("scored")
    saved(page)
    bout, watched = (x for x in said(study) if x not in before)
    assert (bout[0], watched[0], bout[1:]) == ("grooming", "scored_grooming", watched[1:])


def test_a_y_maze_is_drawn_from_its_template_and_tied_to_fixed_points(tmp_path, serve, page):
    study = posing.write_study(tmp_path, 2, 20, "ymaze")
    page.goto(serve(study).address + "#arena")
    expect(page.get_by_text("Click the maze's 9 corners")).to_be_visible()
    ways = np.exp(2j * np.pi * np.arange(3) / 3)
    places = 0.5 + 0.5j + np.outer(ways, [0.4 - 0.05j, 0.4 + 0.05j, 0.03 + 0.05j]).ravel()
    click_on(page, "The arena", *zip(places.real, places.imag, strict=True))
    expect(page.locator("summary")).to_have_text(["Wall", "A", "B", "C", "hub"])
    page.locator("summary").nth(1).click()
    page.get_by_label("Zone entered by").first.select_option("body")
    page.get_by_label("Tie it to the files’ fixed points").check()
    button(page, "Tilt").click()
    click_on(page, "The arena", (0.2, 0.2), (0.8, 0.2), (0.9, 0.8), (0.1, 0.8))
    for side, cm in (("first", "50"), ("second", "40")):
        page.get_by_label(f"Tilt {side} side (cm)").fill(cm)
    button(page, "Save").click()
    expect(page.locator("main [role=status]")).to_have_text("Saved")
    (arena,) = StudyFolder.open(study).settings.arenas.values()
    assert [(x.name, x.by) for x in arena.zones] == [
        ("A", "body"),
        *((x, "centre") for x in ("B", "C", "hub")),
    ]
    assert arena.zones[0].middle[0] > arena.middle[0]
    assert ([x.point for x in arena.anchors], arena.perspective.sides_cm) == (
        ["obj_1", "obj_2"],
        pytest.approx((50, 40)),
    )
