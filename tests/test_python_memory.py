"""What the worker code charges for memory, against the kernel's own figures."""

import json
import subprocess
import sys

import pytest
from support.cluster import job
from support.pythons import installed_pythons

from sparkflame.jar import jar_path

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells a size cheaply")

MB = 1 << 20


def run(case, *more, python=sys.executable):
    command = [python, "-S", job("growth.py"), f"{jar_path()}/python", case, *more]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


@pytest.mark.parametrize(("case", "function"), [("small_steps", "keeps"), ("one_call", "spikes")])
@pytest.mark.parametrize("python", installed_pythons())
def test_memory_goes_to_the_function_that_took_it_and_not_the_time(python, case, function):
    seen = run(case, python=python)
    assert seen["peak"] == pytest.approx(seen["after"], rel=0.1)
    assert sum(seen["grown"].values()) == pytest.approx(seen["after"] - seen["before"], rel=0.1)
    assert seen["grown"][function] >= 0.8 * sum(seen["grown"].values())


@pytest.mark.parametrize(
    ("case", "size"), [("again_and_again", 100), ("freed", 300), ("churn", 150)]
)
def test_one_buffer_counts_once(case, size):
    assert sum(run(case)["grown"].values()) == pytest.approx(size * MB, rel=0.15)


def test_a_spike_below_the_launchers_size_is_seen():
    launcher = b"x" * (400 * MB)
    assert run("one_call")["grown"]["spikes"] == pytest.approx(len(launcher) * 0.75, rel=0.1)


def test_without_page_faults_a_large_step_is_still_placed():
    seen = run("one_call", "no page faults")
    assert seen["grown"]["spikes"] == pytest.approx(300 * MB, rel=0.1)
    assert seen["notes"] == []


@pytest.mark.parametrize("case", ["native", "native_on_a_busy_core"])
def test_native_code_is_told_from_the_interpreter(case):
    code = run(case)["code"]
    assert code["sorts native"] > 4 * code.get("sorts interpreter", 0)
    assert code["takes_time interpreter"] > 4 * code.get("takes_time native", 0)
