"""Building and installing, as a user does. .ci/matrix runs the full installs."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from support import ROOT
from support.java import BUILD


def test_without_a_jdk_the_build_says_so():
    command = [sys.executable, ROOT / "jars-build" / "build.py"]
    result = subprocess.run(command, env={"PATH": ""}, capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.startswith("sparkflame needs a JDK to build its jar")


def test_a_build_that_cannot_fetch_async_profiler_succeeds_and_says_so(
    tmp_path, monkeypatch, capsys
):
    (tmp_path / "no-repository.xml").write_text("<ivysettings/>")
    monkeypatch.setenv("SPARKFLAME_IVY_SETTINGS", str(tmp_path / "no-repository.xml"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert list(BUILD["packed_async_profiler"]()) == []
    assert "Building without async-profiler" in capsys.readouterr().err


def run_demo(python, folder, **more):
    environment = {key: value for key, value in os.environ.items() if "SPARK" not in key}
    command = [python, "-m", "sparkflame", "demo"]
    result = subprocess.run(
        command, cwd=folder, env=environment | more, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    (profile,) = (folder / "sparkflame-profiles").iterdir()
    assert "2 of 2 executors reported" in result.stdout
    assert result.stdout.count("%") > 20
    assert f"The profile is in {profile}" in result.stdout
    assert (profile / "profile.folded").stat().st_size > 0
    return result.stdout


@pytest.mark.slow
def test_the_demo_runs(tmp_path):
    installed = shutil.copytree(ROOT / "sparkflame", tmp_path / "site-packages" / "sparkflame")
    output = run_demo(sys.executable, tmp_path, PYTHONPATH=str(installed.parent))
    assert f"The job is {installed}" in output
    lines = (ROOT / "sparkflame" / "spark" / "demo" / "job.py").read_text().splitlines()
    wrong = [number for number, line in enumerate(lines, 1) if "# Mistake" in line]
    found = re.findall(r"^\d\. ([\w-]+): .*, at job\.py:(\d+)$", output, re.MULTILINE)
    assert sorted(found[:2]) == [("expression", str(wrong[1])), ("hot-spot", str(wrong[0]))]
    (folded,) = tmp_path.glob("sparkflame-profiles/*/profile.folded")
    assert ";price (job.py:" in folded.read_text()


@pytest.mark.matrix
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs_outside_the_checkout(source, tmp_path):
    package = f"git+file://{ROOT}"
    if source == "wheel":
        # The default build makes the wheel from the sdist, so it checks both.
        subprocess.run([sys.executable, "-m", "build", "-o", tmp_path, ROOT], check=True)
        (package,) = tmp_path.glob("*.whl")
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    python = tmp_path / "venv" / "bin" / "python"
    subprocess.run([python, "-m", "pip", "install", "-q", package], check=True)
    assert "self%" in run_demo(python, tmp_path)
