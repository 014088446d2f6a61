"""What the worker code charges for memory, against the kernel's own figures."""

import json
import subprocess
import sys

import pytest
from support.pythons import installed_pythons

from sparkflame.jar import jar_path

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells a size cheaply")

MB = 1 << 20

SCRIPT = """
import collections, json, sys, time
sys.path.insert(0, sys.argv[1])
from _sparkflame import driver, page_faults

MB = 1 << 20
kept = []

def takes_time(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        for number in range(500):
            number * number

def keeps():
    kept.append([str(number) * 100 for number in range(5000)])

def spikes(size):
    return len(b"x" * size)

def sorts(numbers):
    return sorted(numbers)

def small_steps():
    for _ in range(60):
        keeps()
        takes_time(0.02)

def one_call():
    takes_time(0.2)
    spikes(300 * MB)
    takes_time(0.2)

def again_and_again():
    for _ in range(10):
        spikes(100 * MB)
        takes_time(0.02)

def freed():
    block = b"x" * (300 * MB)
    takes_time(0.1)
    del block
    takes_time(0.1)

def native():
    numbers = [hash(str(number)) for number in range(30_000)]
    for _ in range(80):
        sorts(numbers)
        takes_time(0.007)

def refuse(*_):
    raise OSError
if sys.argv[3:]:
    page_faults.PageFaults.open = refuse

def high_water():
    return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) << 10

reports = []
stop = driver.listen(reports.append, 0.01, 0.05)
before = high_water()
globals()[sys.argv[2]]()
stop()
grown, code = collections.Counter(), collections.Counter()
for entry in (entry for report in reports for entry in report.entries):
    name = next(x for x in reversed(entry.stack) if not x.startswith("<list")).split()[0]
    grown[name] += entry.memory
    code[name + " " + entry.code] += entry.cpu
print(json.dumps({
    "grown": grown, "code": code, "peak": max(report.peak for report in reports),
    "before": before, "after": high_water(), "notes": [x.note for x in reports if x.note],
}))
"""


def run(case, *more, python=sys.executable):
    command = [python, "-S", "-c", SCRIPT, f"{jar_path()}/python", case, *more]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


@pytest.mark.parametrize(("case", "function"), [("small_steps", "keeps"), ("one_call", "spikes")])
@pytest.mark.parametrize("python", installed_pythons())
def test_memory_goes_to_the_function_that_took_it_and_not_the_time(python, case, function):
    seen = run(case, python=python)
    assert seen["peak"] == pytest.approx(seen["after"], rel=0.1)
    assert sum(seen["grown"].values()) == pytest.approx(seen["after"] - seen["before"], rel=0.1)
    assert seen["grown"][function] >= 0.8 * sum(seen["grown"].values())


@pytest.mark.parametrize(("case", "size"), [("again_and_again", 100), ("freed", 300)])
def test_one_buffer_counts_once(case, size):
    assert sum(run(case)["grown"].values()) == pytest.approx(size * MB, rel=0.15)


def test_without_page_faults_a_large_step_is_still_placed():
    seen = run("one_call", "no page faults")
    assert seen["grown"]["spikes"] == pytest.approx(300 * MB, rel=0.1)
    assert seen["notes"] == []


def test_native_code_is_told_from_the_interpreter():
    code = run("native")["code"]
    assert code["sorts native"] > 4 * code.get("sorts interpreter", 0)
    assert code["takes_time interpreter"] > 4 * code.get("takes_time native", 0)
