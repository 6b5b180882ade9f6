"""Setting up a water maze, and labelling it, in the browser."""

import http.client
import shutil

import pytest
from commands import edit, ethotrace, read
from playwright.sync_api import expect

from ethotrace.simulate.studies import write_watermaze_study
from ethotrace.study.folder import StudyFolder

MARKUP = "<img src=x onerror=boom()>"


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    study = tmp_path_factory.mktemp("app") / "maze"
    write_watermaze_study(study, animals=1)
    design = read(study / "recordings.csv").query("trial <= 4").replace({"lesion": MARKUP})
    design.assign(recording=design["recording"] + MARKUP).to_csv(study / "recordings.csv", index=False)
    edit(study / "study.toml", "Simulated water maze", MARKUP)
    ethotrace("run", study, "--workers", 1)
    return study


@pytest.fixture
def study(first_run, tmp_path):
    return shutil.copytree(first_run, tmp_path / "maze")


def labels(study):
    return [(label.label, label.rater) for label in StudyFolder.open(study).journal.labels()]


def press(page, *keys):
    """Each key in turn, when the segment before has gone."""
    for key in keys:
        expect(page.locator("#segment")).to_contain_text(" s")
        before = page.locator("#segment").inner_text()
        page.keyboard.press(key)
        if "Shift" not in key:
            expect(page.locator("#segment")).not_to_have_text(before)


def as_rater(page, name):
    page.locator("#segment").wait_for()
    with page.expect_response("**/api/segments*"):
        page.get_by_label("Rater").fill(name)
        page.get_by_label("Rater").press("Enter")


def test_from_files_to_a_report_without_editing_a_file(first_run, tmp_path, serve, page):
    exports, study = tmp_path / "exports", tmp_path / "new"
    shutil.copytree(first_run / "tracks", exports, ignore=shutil.ignore_patterns("*-t1*", "*-t0[5-9]*"))
    page.goto(serve(study).address)
    page.get_by_label("Folder of videos").fill(str(exports))
    page.get_by_label("What the file names hold").fill("{animal}-t{trial}")
    page.get_by_role("button", name="Add files").click()
    page.get_by_label("group of c01-t01").fill("sham")
    page.get_by_label("group of c01-t01").press("Enter")
    expect(page.get_by_label("group of c01-t04")).to_have_value("sham")

    page.get_by_label("Find").fill("trial=4")
    page.get_by_label("Column to fill").fill("probe")
    page.get_by_label("Value").fill("yes")
    page.get_by_role("button", name="Set", exact=True).click()
    expect(page.get_by_label("probe of l01-t04")).to_have_value("yes")

    page.get_by_role("link", name="Arena").click()
    floor = page.get_by_role("img", name="The arena").bounding_box()
    for key, start, end in (("1", 0.5, 0.92), ("4", 0.6, 0.7), ("5", 0.01, 0.02)):
        page.keyboard.press(key)
        page.mouse.move(floor["x"] + start * floor["width"], floor["y"] + floor["height"] / 2)
        page.mouse.down()
        page.mouse.move(floor["x"] + end * floor["width"], floor["y"] + floor["height"] / 2)
        page.mouse.up()
    page.keyboard.press("2")
    page.keyboard.press("a")
    page.locator("summary", has_text="Goal").click()
    for name, value in (("x", -28), ("y", 26), ("radius", 5)):
        page.get_by_label(f"Goal {name}").fill(str(value))
    page.get_by_label("Real width").fill("149")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("main [role=status]")).to_have_text("Saved")
    (pool,) = StudyFolder.open(study).settings.arenas.values()
    assert [*pool.centre, pool.radius] == pytest.approx([0, 0, 72], abs=3)
    assert (pool.goal.centre, pool.width_cm, len(pool.ignore)) == ((-28, 26), 149, 1)
    assert "# the real width" in (study / "study.toml").read_text()

    page.get_by_role("link", name="Study").click()
    page.get_by_role("button", name="Run").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#job")).to_contain_text("Cancelled")
    page.get_by_role("button", name="Run").click()
    with page.expect_popup() as report:
        page.get_by_role("link", name="Open the report").click()
    expect(report.value.get_by_role("heading", name="Design", exact=True)).to_be_visible()
    measures = read(study / "results/measures.csv")
    assert measures["group"].tolist()[:4] == ["sham"] * 4
    assert measures["found_goal"].isna().tolist() == [False, False, False, True] * 2
    assert measures["zone_zone_1_s"].sum() > 0


def test_labelling_and_retraining(study, serve, page):
    page.goto(serve(study).address + "#label")
    as_rater(page, MARKUP)
    press(page, "1", "Shift+Digit2", "3", "s", "8", "u")
    page.get_by_label("New class").fill("Wall Climbing")
    page.get_by_label("New class").press("Enter")
    press(page, "9")
    expect(page.locator("#saving")).to_have_text("Saved")
    assert labels(study) == [
        (name, MARKUP) for name in ("thigmotaxis", "incursion+scanning", "wall_climbing")
    ]
    suggested = read(study / "results/to_label.csv")
    assert [x.start_s for x in StudyFolder.open(study).journal.labels()] == suggested["start_s"][
        [0, 1, 3]
    ].tolist()

    as_rater(page, "B")
    with page.expect_response("**/api/segments*"):
        page.get_by_label("Which").select_option("others")
    expect(page.locator("#segment")).to_contain_text(f"{suggested['start_s'][0]:.1f} to")
    press(page, "1", "4")
    page.get_by_role("button", name="Retrain").click()
    expect(page.locator("#job")).to_contain_text("answers changed")
    assert read(study / "results/raters.csv").iloc[0, 2:].tolist() == pytest.approx([2, 0.5, 1 / 3])


def test_paths_are_blind_until_asked_and_names_stay_text(study, serve, page):
    page.goto(serve(study).address + "#paths")
    expect(page.locator("main h2")).to_contain_text("trial 1")
    assert not any(name in page.locator("main").inner_text() for name in ("control", "c01", "l01", "onerror"))
    page.keyboard.press("ArrowRight")
    expect(page.locator("main h2")).to_contain_text("trial 2")
    page.keyboard.press(" ")
    page.wait_for_function("() => document.querySelector('input[type=range]').valueAsNumber < 10")
    page.get_by_label("Blind to group").uncheck()
    expect(page.locator("main")).to_contain_text(f"control · c01-t01{MARKUP}")
    page.get_by_role("link", name="Study").click()
    expect(page.locator("table")).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0


def test_a_killed_server_a_closed_tab_and_two_tabs_lose_nothing(study, serve, page):
    server, other = serve(study), page.context.new_page()
    for tab in (page, other):
        tab.goto(server.address + "#label")
    press(page, "1")
    press(other, "s", "2")
    for tab in (page, other):
        expect(tab.locator("#saving")).to_have_text("Saved")
    server.kill()
    press(other, "3")
    expect(other.locator("#saving")).to_have_text("1 not saved yet")
    assert len(labels(study)) == 2
    other.close()
    server.start()
    page.reload()
    page.locator("#segment").wait_for()
    assert [name for name, _ in labels(study)] == ["thigmotaxis", "incursion", "scanning"]


def test_only_its_own_pages_and_the_studys_results_are_served(study, serve):
    port = serve(study).port
    (study.parent / "secret.txt").write_text("secret")
    (study / "results/link.csv").symlink_to(study.parent / "secret.txt")

    def status(path, method="GET", **headers):
        connection = http.client.HTTPConnection("127.0.0.1", int(port))
        connection.request(
            method, path, '{"task": "cancel"}', {"content-type": "application/json", **headers}
        )
        with connection.getresponse() as response:
            return response.status

    assert [status("/results/measures.csv"), status("/api/job", "POST")] == [200, 200]
    assert status("/api/design", host=f"elsewhere.example:{port}") == 403
    assert status("/api/job", "POST", origin="http://elsewhere.example") == 403
    for path in (
        "/results/../../secret.txt",
        "/results/%2e%2e/%2e%2e/secret.txt",
        "/results/link.csv",
        "/../server.py",
    ):
        assert status(path) == 404
