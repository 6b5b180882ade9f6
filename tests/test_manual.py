"""The manual's examples run as they are written, and its tables of reference are whole."""

import doctest
import inspect
import re
import shlex
import shutil
import tomllib
from pathlib import Path

import av
import matplotlib
import pandas as pd
import posing
import pytest
from commands import ethotrace, read
from encoding import encode, save_images
from matplotlib import pyplot
from pointing import film, replace_teacher
from pydantic import BaseModel
from stored import FORMAT_1, copy_of
from typer.main import get_command

import ethotrace as package
from ethotrace.assays.motifs.settings import Motifs
from ethotrace.assays.registry import ASSAYS, assay_named
from ethotrace.cli.commands import app
from ethotrace.model import Arena

matplotlib.use("agg")
ROOT = Path(__file__).parents[1]
PAGES = {path.stem: path for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
POOL = FORMAT_1 / "watermaze/study.toml"
FILES = {
    "scores.csv": "recording,start_s,end_s,label\n026,1,2,emesis\n",
    "events.csv": "start_s,label\n3,Vomit\n",
    "other.txt": "clock across down\n0 1 2\n1 2 3\n",
    "two-mice.csv": "scorer,s,s,s,s\nindividuals,mouse1,mouse1,mouse2,mouse2\nbodyparts,nose,nose,nose,nose\n"
    "coords,x,y,x,y\n0,1,2,3,4\n1,2,3,4,5\n",
    "measures.csv": "animal,group,sex,weight\n"
    + "".join(f"a{n},{('vehicle', 'drug')[n % 2]},{'fm'[n // 4]},{n**2 % 7}\n" for n in range(8)),
}


def text_of(page):
    return PAGES[page].read_text(encoding="utf-8")


def follow(page):
    """Do what the page shows. A command that would not end, or needs a cluster, is only parsed."""
    names = {}  # a page is one notebook
    for language, block in re.findall(r"```(\w+)\n(.*?)```", text_of(page), re.DOTALL):
        if language == "python" and "SLURM" not in block:  # which the tests of the cluster run
            exec(block, names)
        if language == "toml":
            written = {"assay": "watermaze", **tomllib.loads(block)}
            assay_named(written["assay"]).settings.model_validate(written)
        for line in re.findall(r"^ethotrace (.*)", block, re.MULTILINE):
            name, *arguments = shlex.split(line, comments=True)
            if name == "open" or "--scheduler" in arguments:
                get_command(app).commands[name].make_context(name, arguments)
            else:
                ethotrace(name, *arguments)


@pytest.fixture(autouse=True)
def no_real_teacher(monkeypatch):
    replace_teacher(monkeypatch.setattr)


def write_poses(folder):
    """Three simulated animals, and beside their folder the labels of one behaviour."""
    posing.write_study(folder, 3, 60)
    read(folder / "truth.csv").query("label in ('scored', 'explore')").to_csv(
        folder.parent / "bouts.csv", index=False
    )
    for name in ("truth.csv", "study.toml"):
        (folder / name).unlink()
    (folder / "recordings.csv").rename(folder / "animals.csv")


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """What the examples name."""
    folder = tmp_path_factory.mktemp("manual")
    for name, stored in {
        "STUDY": "emesis",
        "MAZE": "watermaze",
        "FIELD": "motifs",
        "CLASSES": "classes",
    }.items():
        shutil.rmtree(copy_of(stored, folder / name) / "models")
    shutil.copytree(folder / "MAZE/tracks", folder / "exports")
    shutil.copyfile(FORMAT_1 / "expected/watermaze-labels.csv", folder / "labels.csv")
    with av.open(str(shutil.copyfile(folder / "STUDY/110.mp4", folder / "cage.mp4"))) as video:
        frames = [frame.to_ndarray(format="gray") for frame in video.decode(video=0)]
    for number, part in enumerate((frames[:130], frames[130:]), 1):
        encode(folder / f"day1-{number}.mpg", part, codec="mpeg2video")
    save_images(folder / "frames", frames[:30])
    film(folder / "hooded.mp4", 5)
    shutil.copyfile(folder / "exports/c01-t01.csv", folder / "rat.csv")
    ethotrace("run", folder / "MAZE", "--workers", 1)
    write_poses(folder / "poses")
    for name, content in FILES.items():
        (folder / name).write_text(content)
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if page != "tutorial" and "```" in text_of(page)])
def test_the_examples_run(page, files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "here"))
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # starting workers would take longer than the examples
    follow(page)


def test_the_tutorial_goes_from_the_demo_to_a_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    follow("tutorial")
    run_example("demo")  # which finds the tutorial's studies, and so need not simulate them again
    latency = read("maze/results/comparisons.csv").iloc[0]
    assert (latency["measure"], latency["contrast"]) == ("latency_s", "lesion vs control")
    assert latency["ci_low"] > 0
    for study in ("watermaze", "emesis"):
        assert "data in this report is simulated" in Path(f"practice/{study}/results/report.html").read_text(
            "utf-8"
        )
    truth = read("practice/emesis/simulated-truth.csv").query("label == 'emesis'")
    assert 0.8 * len(truth) <= len(read("practice/emesis/results/episodes.csv")) <= 1.2 * len(truth)


def test_every_link_leads_somewhere():
    for page, path in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text_of(page)):
            target = path.parent / file if file else path
            assert target.exists(), (page, file)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", x).lower().replace(" ", "-") for x in headings], page


def test_every_setting_is_listed_with_its_default():
    listed = dict(re.findall(r"^\| `([\w.]+)` \| ?(.*?) \|", text_of("settings"), re.MULTILINE))
    defaults = {}
    for assay in ASSAYS:
        for key, field in assay_named(assay).settings.model_fields.items():
            if isinstance(value := Motifs() if key == "motifs" else field.default, BaseModel):
                defaults |= {f"{key}.{inner}": x for inner, x in value.model_dump(mode="json").items()}
            elif key not in ("assay", "arenas"):
                defaults[key] = value
    for key, default in defaults.items():
        shown = tomllib.loads(f"x = {listed[key].strip('`')}")["x"] if listed[key].startswith("`") else None
        assert shown == (None if default == "" else default), key
    assert all(f"`{key}`" in text_of("settings") for key in Arena.model_fields)


def public_names():
    """Everything that the package offers, by the name under which a user reaches it."""
    found = {}
    for name in set(dir(package)) - {"__version__"}:
        if inspect.ismodule(value := getattr(package, name)):
            found |= {f"{name}.{inner}": getattr(value, inner) for inner in value.__all__}
        else:
            found[name] = value
    return dict(sorted(found.items()))


def test_every_public_name_is_listed_and_says_what_its_parameters_are():
    for name, value in public_names().items():
        said = inspect.getdoc(value)
        assert "Parameters\n---" in said, name
        assert f"`{name}" in text_of("api"), name
        if inspect.isfunction(value):
            bare = [
                x.replace(annotation=x.empty, default=x.empty)
                for x in inspect.signature(value).parameters.values()
            ]
            assert f"`{name}{inspect.Signature(bare)}`" in text_of("api")
            listed = re.findall(r"\w+", " ".join(re.findall(r"^\**(\w[\w, ]*)", said, re.MULTILINE)))
            assert {x.name for x in bare} <= set(listed), name


@pytest.mark.parametrize("name", [name for name in public_names() if name != "demo"])
def test_the_example_of_each_public_name_runs(name, files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "here"))
    run_example(name)


def run_example(name):
    names = {
        "et": package,
        "pd": pd,
        "pool": package.Arena(**tomllib.loads(POOL.read_text())["arenas"]["pool"]),
    }
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(public_names()[name]), names, name, None, 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example)
    pyplot.close("all")
    assert (failed, tried > 0) == (0, True)
