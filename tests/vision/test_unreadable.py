"""A video that cannot be opened is named, and costs only its own recording."""

import errno
import os
from pathlib import Path

import pytest
from commands import ethotrace, read
from encoding import encode
from filming import act


def forbid(monkeypatch, method, name):
    """Permissions do not bind an administrator, so the call is made to fail."""
    real = getattr(Path, method)

    def guarded(path, *arguments, **options):
        if path.name == name:
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
        return real(path, *arguments, **options)

    monkeypatch.setattr(Path, method, guarded)


@pytest.mark.parametrize("methods", [["open"], ["open", "stat"]], ids=["the file", "its folder"])
def test_a_forbidden_video_costs_only_its_own_recording(tmp_path, monkeypatch, methods):
    frames, study = list(act("", 3, furnished=False).frames), tmp_path / "study"
    (tmp_path / "raw").mkdir()
    locked = encode(tmp_path / "raw" / "a.mp4", frames[:9])
    encode(tmp_path / "raw" / "b.mp4", frames)
    with monkeypatch.context() as patch:
        for method in methods:
            forbid(patch, method, "a.mp4")
        for said in (
            ethotrace("track", locked, "-o", tmp_path / "out.csv", fails=True),
            ethotrace("init", study, tmp_path / "raw", "--assay", "emesis"),
            ethotrace("init", study, locked, "--assay", "emesis"),
            ethotrace("check", study, fails=True),
            ethotrace("run", study, "--workers", 1, fails=True),
        ):
            assert "a.mp4 cannot be opened (Permission denied). Get permission" in said
        measures = read(study / "results" / "measures.csv").set_index("recording")
        assert measures["observed_s"].dropna().to_dict() == {"b": 3}
        assert "out of date" not in ethotrace("check", study, fails=True)
    assert "out of date" in ethotrace("check", study)
