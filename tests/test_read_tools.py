"""Thread dumps and perf output: small inputs written here, and public samples where present."""

import json

import pytest
from support import ROOT
from support.profiles import cli

import sparkflame

JDK_8 = """\
2026-03-01 12:00:00
Full thread dump OpenJDK 64-Bit Server VM (25.402-b06 mixed mode):

"AsyncDispatcher "event" handler" #12 prio=5 os_prio=0 tid=0x00007f nid=0x1a runnable [0x00007f]
   java.lang.Thread.State: RUNNABLE
\tat app.Queue.take(Queue.java:5)
\t- locked <0x00000000e0> (a app.Queue)
\tat app.Loop$$Lambda$351/605293351.run(Unknown Source)
\tat java.lang.Thread.run(Thread.java:750)

   Locked ownable synchronizers:
\t- None

"VM Thread" os_prio=0 tid=0x00007f nid=0x1b runnable

Found one Java-level deadlock:
"AsyncDispatcher event handler":
\tat app.Queue.take(Queue.java:5)
"""
JDK_25 = """\
"Executor task launch worker for task 1.0 in stage 3.0 (TID 17)" #40 [99] prio=5 nid=99 waiting
   java.lang.Thread.State: BLOCKED (on object monitor)
\tat app//app.Queue.take(Queue.java:5)
\tat app.Loop$$Lambda/0x0000070001111400.run(Unknown Source)
\tat java.base@25/java.lang.Thread.run(java.base@25/Thread.java:1474)"""
EXCEPTION = "\nERROR failed\njava.io.IOException: no\n\tat app.Other.fail(Other.java:1)\n"
STACK = "java.lang.Thread.run;app.Loop$$Lambda.run;app.Queue.take"

PERF = """\
# captured on: some day
Executor task l 41/42 [001] 10.000001:   10000000 cpu-clock:ppp: 
\tffffffff81000000 do_syscall_64+0x5b ([kernel.kallsyms])
\t    7f0000000001 void app.Queue.take(int, java.lang.String)+0x116 (/tmp/perf-41.map)
\t    7f0000000002 Ljava/lang/Thread;::run->Lapp/Loop;::run (/tmp/perf-41.map)

C2 [pool 1] 2 41 10.010001:   30000000 cpu-clock:ppp: 
\t    7f0000000003 Compile::Optimize(int)+0x1 (/usr/lib/libjvm.so)
\t    7f0000000004 [unknown] (/usr/lib/libc.so.6)

java 41 10.020001:   1 page-faults: 
\t    7f0000000003 malloc (/usr/lib/libc.so.6)"""  # noqa: W291


def load(tmp_path, text):
    (tmp_path / "input").write_text(text)
    return sparkflame.load(tmp_path / "input")


@pytest.mark.parametrize("prefix", ["", "26/03/01 12:00:01 INFO stdout: "])
@pytest.mark.parametrize(
    "preamble", ["", "INFO listening on port 8088\nINFO ready\n" * 3000], ids=["", "log"]
)
def test_dumps_of_old_and_new_jdks_merge_also_within_a_log(tmp_path, preamble, prefix):
    dumps = (JDK_8 + EXCEPTION + JDK_25).replace("\n", "\n" + prefix)
    profile = load(tmp_path, preamble + dumps)
    assert profile.stack_totals() == {tuple(STACK.split(";")): 2}
    assert profile.filter(thread='AsyncDispatcher "event" handler', state="running").total == 1
    assert profile.filter(stage=3, task=17, state="blocked").total == 1
    (gap,) = profile.coverage.gaps()
    assert gap.endswith("left out threads with no Java frames (1)")


@pytest.mark.parametrize("wrap", [list, lambda elements: {"elems": elements}])
def test_sparks_rest_dump(tmp_path, wrap):
    frames = [
        "app//app.Queue.take(Queue.java:5)\n",
        "java.base@17.0.15/java.lang.Thread.run(Thread.java)",
    ]
    thread = {"threadName": "main", "threadState": "WAITING", "stackTrace": wrap(frames)}
    profile = load(tmp_path, json.dumps([thread, thread], indent=2))
    assert profile.filter(state="waiting").stack_totals() == {
        ("java.lang.Thread.run", "app.Queue.take"): 2
    }


def test_perf_periods_are_cpu_time_and_events_do_not_mix(tmp_path):
    profile = load(tmp_path, PERF)
    assert cli("merge", tmp_path / "input").stdout == (
        "[libc.so.6];Compile::Optimize(int) 30\n"
        "java.lang.Thread.run;app.Loop.run;app.Queue.take;do_syscall_64_[k] 10\n"
    )
    assert (profile.metric, list(profile.group("thread"))) == (
        "cpu",
        ["C2 [pool 1] 2", "Executor task l"],
    )
    assert "samples of page-faults" in profile.coverage.gaps()[0]


def test_an_input_without_the_metric_is_named(tmp_path):
    (tmp_path / "perf").write_text(PERF)
    (tmp_path / "dump").write_text(JDK_25)
    assert sparkflame.load(tmp_path, interval="5ms").total == 45
    on_wall = sparkflame.load(tmp_path, interval="5ms", metric="wall")
    assert on_wall.total == 5
    assert any("1 of 2 inputs have no wall" in gap for gap in on_wall.coverage.gaps())


SAMPLES = ROOT.parent / "shared" / "data" / "samples"
public = pytest.mark.skipif(not SAMPLES.exists(), reason="other projects' samples are not here")


@public
@pytest.mark.parametrize(
    ("name", "filters", "total"),
    [
        ("perf-java-stacks-01.txt", {}, 46),
        ("perf-java-stacks-01.txt", {"thread": "java"}, 32),
        ("perf-java-stacks-01.txt", {"thread": "swapper"}, 1),
        ("java-inline.txt", {}, 22 * 10.101010),
        ("async-profiler-collapsed-part.txt", {}, 3279),
        ("austin-flames.txt", {}, 291),
        ("fractional-with-space.txt", {}, 334.618),
        ("diff-before.txt", {}, 65),
        ("diff-after.txt", {}, 80),
        ("simple-utf16-le.txt", {}, 14),
        ("jstack-jdk25-cpu-hotspot.txt", {}, 13),
        ("jstack-jdk25-cpu-hotspot.txt", {"focus": "hotMethod"}, 4),
    ],
)
def test_public_samples(name, filters, total):
    profile = sparkflame.load(SAMPLES / name)
    assert profile.filter(**filters).total == pytest.approx(total)
    assert not any("skipped" in gap for gap in profile.coverage.gaps())
    assert not any("->" in frame for stack in profile.stacks for frame in stack)


@public
def test_one_stack_vanishes_and_one_appears_in_the_public_pair():
    pair = cli(
        "diff", SAMPLES / "diff-before.txt", SAMPLES / "diff-after.txt", "--format", "folded"
    )
    values = [line.split()[1:] for line in pair.stdout.splitlines()]
    assert [sum(side[index] == "0" for side in values) for index in (0, 1)] == [1, 1]


def test_samples_without_a_period_are_not_added_to_those_with_one(tmp_path):
    profile = load(tmp_path, PERF.replace("10000000 cpu-clock", "cpu-clock"))
    assert profile.total == 30
    assert any("samples with no unit" in gap for gap in profile.coverage.gaps())
