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
import numpy as np
import pandas as pd
import posing
import pytest
import tomlkit
from arenas.test_arena_studies import tracker_file
from arenas.test_procedures import pose_file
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
PAGES = {
    path.relative_to(ROOT).with_suffix("").as_posix(): path
    for path in (ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md")))
}
GUIDES = [page for page in PAGES if page.startswith("docs/guides/")]
FIRST_REPORT = "docs/guides/first-report"
WITH_THE_DEMO = FIRST_REPORT, "README"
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
            if named := re.match(r"# (\S+/study\.toml)\n", block):  # the reader is to put it in that file
                path = Path(named[1])
                path.write_text(tomlkit.dumps(tomllib.loads(path.read_text("utf-8")) | tomllib.loads(block)))
        for line in re.findall(r"^ethotrace (.*)", block, re.MULTILINE):
            name, *arguments = shlex.split(line, comments=True)
            if name == "open" or "--scheduler" in arguments:
                get_command(app).commands[name].make_context(name, arguments)
            else:
                ethotrace(name, *arguments)


def follow_guide(page):
    """Every picture and result that a guide names must be written by its own commands."""
    for results in Path().glob("*/results"):
        shutil.rmtree(results)
    named = [Path(x) for x in re.findall(r"`(\S+\.(?:png|svg)|\S+/results/\S+)`", text_of(page))]
    assert any(path.suffix == ".png" for path in named)
    assert [path for path in named if path.exists()] == []
    follow(page)
    assert [path for path in named if not path.exists()] == []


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


def write_folders_of_guides(folder):
    """Simulated recordings, under the names that the guides give."""
    for name in ("swims", "videos", "plus", "disc"):
        (folder / name).mkdir()
    for x in read(folder / "MAZE/recordings.csv").itertuples():
        shutil.copyfile(
            folder / "MAZE" / x.file, folder / f"swims/{x.group}_{x.animal}_d{x.day}_t{x.trial}.csv"
        )
    for animal, group in (("026", "vehicle"), ("110", "drug")):
        shutil.copyfile(folder / f"STUDY/{animal}.mp4", folder / f"videos/{group}_{animal}_part1.mp4")
    for n, group in enumerate(("control", "drug") * 2):
        pose_file(folder / f"plus/{group}_m{n}.csv", (0, 23, 0, -23, 0, (10 + n) * 1j))
        states = np.repeat([0, 1, 2, 3, 0], [813, 8, 8, 234, 437 + 25 * n])
        (folder / f"disc/{group}_r{n}_t1.dat").write_text(tracker_file(states))


def write_labels_of_guides(folder):
    """Episodes that were watched for; and two raters who differ on two segments, of which one is settled."""
    columns = ["recording", "start_s", "end_s", "label"]
    watched = read(FORMAT_1 / "expected/emesis-labels.csv")[columns]
    watched.replace({"026": "vehicle_026", "110": "drug_110"}).to_csv(folder / "watched.csv", index=False)
    labels = read(folder / "labels.csv")[columns]
    labels.to_csv(folder / "rater-a.csv", index=False)
    labels.iloc[[1]].to_csv(folder / "settled.csv", index=False)
    labels.loc[[1, 2], "label"] = "chaining"
    labels.to_csv(folder / "rater-b.csv", index=False)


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
    write_folders_of_guides(folder)
    write_labels_of_guides(folder)
    for name, content in FILES.items():
        (folder / name).write_text(content)
    return folder


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page not in WITH_THE_DEMO and "```" in text_of(page)]
)
def test_the_examples_run(page, files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "here"))
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # starting workers would take longer than the examples
    (follow_guide if page in GUIDES else follow)(page)


def test_the_first_guide_and_the_readme_go_from_the_demo_to_a_report(files, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    follow_guide(FIRST_REPORT)
    run_example("demo")  # which finds the guide's studies, and so need not simulate them again
    latency = read("my-maze/results/comparisons.csv").iloc[0]
    assert (latency["measure"], latency["contrast"]) == ("latency_s", "lesion vs control")
    assert latency["ci_low"] > 0
    for study in ("watermaze", "emesis"):
        assert "data in this report is simulated" in Path(f"practice/{study}/results/report.html").read_text(
            "utf-8"
        )
    truth = read("practice/emesis/simulated-truth.csv").query("label == 'emesis'")
    assert 0.8 * len(truth) <= len(read("practice/emesis/results/episodes.csv")) <= 1.2 * len(truth)
    shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    follow("README")  # whose demo is the same one
    assert Path("my-study/results/report.html").exists()


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = PAGES[page].parent / file if file else PAGES[page]
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", x).lower().replace(" ", "-") for x in headings], file


def test_the_index_lists_every_page():
    for page in PAGES.keys() - {"README", "CHANGELOG", "docs/README"}:
        assert f"]({page.removeprefix('docs/')}.md)" in text_of("docs/README")


def commands_in(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands_in(command, f"{name} ")
        else:
            yield prefix + name, command


def test_every_command_is_listed_with_just_its_options():
    text = text_of("docs/reference/commands")
    usages = dict(re.findall(r"^### (.*)\n\n`ethotrace \1 ([^`]*)`", text, re.MULTILINE))
    explained = " ".join(re.findall(r"^\| (`-.*?) \|", text, re.MULTILINE))
    commands = dict(commands_in(get_command(app)))
    assert usages.keys() == commands.keys()
    for name, command in commands.items():
        options = [x for x in command.params if x.param_type_name == "option"]
        shown = {(x.secondary_opts or x.opts)[-1] for x in options}
        assert set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", usages[name])) == shown, name
        for spelling in (x for option in options for x in (*option.opts, *option.secondary_opts)):
            assert re.search(f"`{spelling}[ `]", explained), (name, spelling)


def test_every_setting_is_listed_with_its_default():
    listed = dict(
        re.findall(r"^\| `([\w.]+)` \| ?(.*?) \|", text_of("docs/reference/settings"), re.MULTILINE)
    )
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
    assert all(f"`{key}`" in text_of("docs/reference/settings") for key in Arena.model_fields)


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
        assert f"`{name}" in text_of("docs/reference/api"), name
        if inspect.isfunction(value):
            bare = [
                x.replace(annotation=x.empty, default=x.empty)
                for x in inspect.signature(value).parameters.values()
            ]
            assert f"`{name}{inspect.Signature(bare)}`" in text_of("docs/reference/api")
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
