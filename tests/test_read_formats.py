"""What every reader of text must do, and then what each format has of its own."""

import csv
import gzip
import json
import marshal
import shlex

import pytest
from support import ROOT
from support.formats import ALL, DUMPS, STACKS, TEXT_DUMPS, THREADS, WITH_THREADS, Thread
from support.profiles import cli, folded, records, sample, write_segment

import sparkflame

TILL, DOOR = STACKS.values()
LOG = "26/03/01 12:00:01 INFO Shop: "


@pytest.fixture
def load(tmp_path):
    def load(content, **options):
        (tmp_path / "input").write_bytes(content.encode() if isinstance(content, str) else content)
        return sparkflame.load(tmp_path / "input", **options)

    return load


def totals(profile):
    whole = sum(profile.stack_totals().values())
    return {stack: profile.total * x / whole for stack, x in profile.stack_totals().items()}


def notes(profile):
    return [gap.split("/input: ")[-1] for gap in profile.coverage.gaps()]


@pytest.mark.parametrize(
    "save",
    [
        str,
        str.rstrip,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "\n\n").replace("\t", "    "),
        lambda text: text.encode("utf-8-sig"),
        lambda text: gzip.compress(text.encode("utf-16")),
    ],
    ids=["plain", "unended", "crlf", "cr", "mailed", "bom", "utf-16.gz"],
)
@pytest.mark.parametrize("name", [*WITH_THREADS, "flink"])
def test_every_format_gives_the_same_stacks_however_it_is_saved(load, name, save):
    profile = load(save(ALL[name](THREADS)))
    assert (totals(profile), notes(profile)) == ({TILL: 1, DOOR: 1}, [])


@pytest.mark.parametrize("name", ALL)
def test_files_that_were_appended_add_up(load, name):
    profile = load(ALL[name](THREADS) + ALL[name](THREADS[:1]))
    assert totals(profile) == {TILL: 2, DOOR: 1}


@pytest.mark.parametrize("name", WITH_THREADS)
def test_threads_become_labels(load, name):
    groups = load(ALL[name](THREADS)).group("thread")
    assert {thread: tuple(*part.stack_totals()) for thread, part in groups.items()} == STACKS


@pytest.mark.parametrize("name", DUMPS)
@pytest.mark.parametrize("task", ["17", "2.0 in stage 3.0 (TID 17)"])
def test_a_dump_has_states_and_tasks_and_counts_what_it_leaves_out(load, name, task):
    worker = THREADS[1]._replace(name=f"Executor task launch worker for task {task}")
    profile = load(ALL[name]([THREADS[0], worker, Thread("idle", "RUNNABLE", [])]))
    assert totals(profile.filter(state="running")) == {TILL: 1}
    assert totals(profile.filter(state="blocked", task=17)) == {DOOR: 1}
    assert notes(profile) == ["left out threads with no Java frames (1)"]


@pytest.mark.parametrize("name", [*TEXT_DUMPS, "javacore", "uber-console"])
def test_a_dump_is_found_late_in_a_log(load, name):
    log = f"{LOG}opened jdbc:db://h;a=1;b=2 with a pool of 8\n" + f"{LOG}ready\n" * 3000
    assert totals(load(log + ALL[name](THREADS))) == {TILL: 1, DOOR: 1}


@pytest.mark.parametrize("name", TEXT_DUMPS)
@pytest.mark.parametrize(
    "change",
    [
        lambda text: LOG + text.replace("\n", "\n" + LOG),
        lambda text: text.replace(" ", "\xa0"),
        lambda text: '{"ts":"2026","level":"INFO","msg":"ready"}\n' + text,
    ],
    ids=["prefixed", "no-break spaces", "after a JSON log"],
)
def test_a_dump_survives_logs_and_pages(load, name, change):
    profile = load(change(ALL[name](THREADS)))
    assert (totals(profile), notes(profile)) == ({TILL: 1, DOOR: 1}, [])


@pytest.mark.parametrize("name", TEXT_DUMPS)
@pytest.mark.parametrize(
    ("other", "lines"),
    [
        (f"{LOG}sold\n", 1),
        (f"\n{LOG}sold\n", 1),
        (f"{LOG}lost: java.io.IOException: full\n", 1),
        ("java.io.IOException: no\n\tat a.B.c(B.java:1)\n\tat java.lang.Thread.run(T.java:1)\n", 3),
    ],
)
def test_other_output_inside_a_stack_is_counted_and_loses_nothing(load, name, other, lines):
    profile = load(ALL[name](THREADS).replace("(Shop.java:5)\n", f"(Shop.java:5)\n{other}", 1))
    assert totals(profile) == {TILL: 1, DOOR: 1}
    assert notes(profile) == [f"left out lines of other output inside stacks ({lines})"]


def test_a_virtual_thread_runs_on_top_of_its_carrier_and_counts_once(load):
    carrier = Thread("pool", "RUNNABLE", ["jdk.internal.vm.Continuation.run", TILL[0]])
    virtual = "\n".join(["   Mounted virtual thread #30", *THREADS[0].lines("\tat {}")[:2]])
    mounted = ALL["jstack"]([carrier]).rstrip() + "\n" + virtual
    assert totals(load(mounted)) == {(*carrier.frames[::-1], *TILL[1:]): 1}
    for name in ("dump-to-file-25", "dump-to-file-json"):
        assert totals(load(ALL[name]([carrier, THREADS[0]]))) == {TILL: 1}


def test_a_stack_that_its_tool_cut_says_so(load):
    deep = Thread("deep", "RUNNABLE", ["a.B.c"] * 20)
    cut = LOG + ALL["thread-info"]([deep]).rstrip() + "\n\t...\n"
    for text in (ALL["hadoop"]([deep]), cut):
        assert totals(load(text)) == {("[truncated]", *deep.frames): 1}


def test_what_lies_between_json_dumps_is_counted(load):
    dump = ALL["rest"](THREADS)
    profile = load(f"Sun Mar 1\n{dump}\n<html>502</html>\n{dump}{dump[:40]}")
    assert totals(profile) == {TILL: 2, DOOR: 2}
    assert notes(profile) == ["skipped 6 lines, starting at line 1"]


def test_flinks_repeated_and_empty_answers_do_not_count(load):
    profile = load('{"endTimestamp":-3}' + ALL["flink"](THREADS) * 2)
    assert totals(profile) == {TILL: 1, DOOR: 1}
    assert notes(profile) == ["left out answers that repeat another, or have no flame graph (2)"]


@pytest.mark.parametrize("header", ["a 41 [000] 1.000000: {:10} {}: ", "a {:10} {}: "])
def test_perf_weighs_any_event_by_its_period(load, header):
    samples = [(10, "cpu_core", "slow"), (20, "cpu_atom", "slow"), (9970, "cpu_core", "hot")]
    text = "".join(
        f"{header.format(period, f'{core}/cycles/')}\n\t{1:16} {name} (/a)\n\n"
        for period, core, name in samples
    )
    assert totals(load(text)) == {("slow",): 30, ("hot",): 9970}
    assert load(text, metric="samples").total == 3
    assert totals(load(text, interval="1s")) == pytest.approx({("slow",): 9, ("hot",): 2991})


@pytest.mark.parametrize(
    ("frame", "name"),
    [
        ("py::Model.fit:/app/m.py (/tmp/perf-1.map)", "py::Model.fit:/app/m.py"),
        ("gemm+0x1 (/lib/libonnx_kernels.so (deleted))", "gemm"),
        ("Compile::Optimize(int)", "Compile::Optimize(int)"),
        ("(/usr/lib/libc.so.6)", "[libc.so.6]"),
    ],
)
def test_perfs_names(load, frame, name):
    headers = "a 41 1.000000: PERF_RECORD_COMM: a\na 41 1.000000: faults: 7f00 x (//anon)"
    assert totals(load(f"{headers}\n\t{1:16} {frame}")) == {(name,): 1}


@pytest.mark.parametrize(
    ("text", "merged"),
    [
        ("a;b 4\n 6\n", "[no stack] 6\na;b 4\n"),
        ("thread (7): w;f 4\nthread (7): w 2\n", "[no stack] 2\nf 4\n"),
        (
            "a.B$$Lambda$1/0x00007f01.run:-1 1\na/B$$Lambda$9/77.run:-1_[j] 2\n",
            "a.B$$Lambda.run:-1 3\n",
        ),
        ("App/Model.rb:3;main line 12 5\n", "App/Model.rb:3;main line 12 5\n"),
        ('"main" prio=5;a;b 3\n', '"main" prio=5;a;b 3\n'),
        ('process 1:"a";f;json "x";g 5\n', 'f;json "x";g 5\n'),
        ("P1;T0:7f;a.py:f:1 12000\n", "a.py:f:1 12000\n"),
    ],
)
def test_folded_files_of_other_tools(text, merged):
    assert cli("merge", "-", input=text).stdout == merged


def test_austins_unit_is_named(load):
    assert "--unit us" in notes(load("# mode: wall\n\nP1;T0:7;a.py:f:1 12000\n"))[0]


def test_speedscope_keeps_the_metrics_apart(load, tmp_path):
    kinds = {
        "CPU time": "microseconds",
        "Wall time": "microseconds",
        "Memory deallocation": "bytes",
    }
    one = {"type": "sampled", "samples": [[0, 1]], "weights": [1000]}
    profiles = [{"name": f"{x} profile for 1:2", "unit": unit, **one} for x, unit in kinds.items()]
    frames = [{"name": "f", "file": "a.py", "line": 3}, {"name": "[self]"}]
    austins = load(json.dumps({"profiles": profiles, "shared": {"frames": frames}}))
    assert (austins.metrics, totals(austins)) == (["wall", "cpu"], {("f (a.py:3)",): 1})
    austins.filter(metric="cpu").save(tmp_path / "own.speedscope")
    own = sparkflame.load(tmp_path / "own.speedscope")
    assert (own.metric, totals(own)) == ("cpu", totals(austins))


def segment(change):
    lines = records([sample("a;b", 5)])
    change({each["kind"]: each for each in lines})
    return gzip.compress("\n".join(map(json.dumps, lines)).encode())


DEEP = [[0] * 19_001, *([19_000, 1] for _ in range(60_000))]


def use_all(by_kind):
    by_kind["stacks"]["stacks"] = DEEP
    rows = dict.fromkeys(["window", "labels", "line", "count"], [0] * len(DEEP))
    by_kind["samples"].update(rows, stack=list(range(len(DEEP))), values={"wall": rows["line"]})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a;b 31 44\na;c 0 9\n", "two numbers on every line"),
        (marshal.dumps({("a.py", 1, "f"): (1, 1, 0.1, 0.1, {})}), "no whole stacks"),
        ('{"endTimestamp":-2}', "has no flame graph of Flink's"),
        ('{"other":1}', "no thread dump or profile"),
        (ALL["uber"](THREADS).replace('"count":1', '"count":NaN'), "a value of nan"),
        (segment(lambda x: x["samples"].update(values={"wall": [float("nan")]})), "no number"),
        (segment(use_all), "100,000,000 frames, which is the limit"),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_rightly_is_refused_with_its_cause(load, content, cause):
    with pytest.raises(sparkflame.SparkflameError, match=cause):
        load(content)


def test_stacks_that_no_row_uses_are_not_built(load, tmp_path):
    profile = load(segment(lambda by_kind: by_kind["stacks"]["stacks"].extend(DEEP)))
    assert (list(profile.stacks), profile.total) == ([("a", "b")], 5)
    assert sparkflame.load(write_segment(tmp_path, [])).total == 0


MISREAD = ROOT.parent / "shared" / "data" / "misread"
EXPECTED = (MISREAD / "expected.tsv").read_text().splitlines() if MISREAD.exists() else []


@pytest.mark.parametrize(
    "row", list(csv.DictReader(EXPECTED, delimiter="\t")), ids=lambda x: x["file"]
)
def test_files_in_the_shapes_of_public_bug_reports(row):
    is_refused = row["total"] == "message"
    arguments = shlex.split(row["arguments"])
    merged = cli("merge", MISREAD / row["file"], *arguments, expect=2 * is_refused).stdout
    assert is_refused or sum(folded(merged).values()) == float(row["total"])
    assert row["must_contain"] in merged
