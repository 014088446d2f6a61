"""Runs one case under the Python sampler, with no Spark, and prints what it charged."""

import collections
import json
import mmap
import os
import subprocess
import sys
import time
from operator import methodcaller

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


def churn():
    spikes(150 * MB)
    takes_time(0.05)
    # One call that takes and frees a small buffer many times.
    list(
        map(
            mmap.mmap.close,
            filter(methodcaller("write", b"x" * MB), map(mmap.mmap, [-1] * 160, [MB] * 160)),
        )
    )
    takes_time(0.05)


def native():
    numbers = [hash(str(number)) for number in range(30_000)]
    for _ in range(80):
        sorts(numbers)
        takes_time(0.007)


def native_on_a_busy_core():
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    # It gives the core back between two ticks, as a JVM that feeds a worker does.
    rival = "import time\nwhile True: sum(range(100_000)); time.sleep(1e-5)"
    with subprocess.Popen([sys.executable, "-c", rival]) as process:
        native()
        process.kill()


def refuse(*_):
    raise OSError


if sys.argv[3:]:
    page_faults.PageFaults.open = refuse


def high_water():
    with open("/proc/self/status") as status:
        return int(status.read().split("VmHWM:")[1].split()[0]) << 10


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
print(
    json.dumps(
        {
            "grown": grown,
            "code": code,
            "peak": max(report.peak for report in reports),
            "before": before,
            "after": high_water(),
            "notes": [x.note for x in reports if x.note],
        }
    )
)
