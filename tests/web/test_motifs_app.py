from commands import edit, ethotrace
from laps import at, write_study
from playwright.sync_api import expect


def test_motifs_keep_their_names_when_the_recordings_change(tmp_path, serve, page):
    study = write_study(tmp_path)
    ethotrace("run", study, "--workers", 1)
    (running,), (resting,) = at(study, 5), at(study, 15)
    page.goto(serve(study).address + "#paths")
    page.get_by_text("Name the motifs").click()
    for motif, name in ((running, "Running"), (resting, "Sitting still")):
        page.get_by_label(f"Name of {motif.replace('_', ' ')}").fill(name)
    page.get_by_text("Save the names").click()
    expect(page.get_by_label("Name of running")).to_be_attached()
    edit(study / "recordings.csv", "d,d.csv,d\n", "")
    ethotrace("run", study, "--workers", 1)
    assert (at(study, 5), at(study, 15)) == ({"running"}, {"sitting_still"})
