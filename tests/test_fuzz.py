"""Damaged input gives a result or a message, within a cap on memory and time.

SPARKFLAME_FUZZ multiplies the number of rounds.
"""

import base64
import gzip
import io
import marshal
import os
import random
import subprocess
import sys
import zlib

import pytest
from support import formats
from support.cluster import job
from support.damage import damaged_bytes, damaged_json_lines, damaged_text
from support.java import JAVA, async_profiler_in, classpath, compile_jar

import sparkflame
from sparkflame.renderers import pprof, segment
from sparkflame.worker.channel import encode
from sparkflame.worker.frames import naming_rules
from sparkflame.worker.report import WORKER_STATES, Entry, Report

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it caps memory as Linux does")

TIMES = int(os.environ.get("SPARKFLAME_FUZZ", "1"))


def check(command, folder, seeds, damage, rounds):
    """The clean ones must be read, so that the damage starts from something real."""
    chance = random.Random(TIMES)
    for number, (seed, pack) in enumerate(seeds):
        (folder / f"clean-{number}").write_bytes(pack(seed))
        for turn in range(rounds * TIMES):
            (folder / f"damaged-{number}-{turn}").write_bytes(pack(damage(seed, chance)))
    done = subprocess.run([*command, folder], capture_output=True, text=True, timeout=120 * TIMES)
    assert done.returncode == 0, done.stdout[-60:] + done.stderr[-3000:]
    verdicts = dict(line.split() for line in done.stdout.splitlines())
    assert len(verdicts) == len(seeds) * (1 + rounds * TIMES)
    assert {verdicts[f"clean-{number}"] for number in range(len(seeds))} == {"read"}


def in_python(folder, seeds, damage, rounds):
    check([sys.executable, job("read_all.py")], folder, [(x, bytes) for x in seeds], damage, rounds)


@pytest.fixture(scope="module")
def fuzz_jar(tmp_path_factory):
    return compile_jar("fuzz", tmp_path_factory.mktemp("fuzz"))


@pytest.fixture
def in_java(fuzz_jar, tmp_path):
    def run(kind, seeds, damage, rounds=400):
        command = [JAVA, "-Xmx128m", "-cp", classpath(fuzz_jar), "fuzz.Fuzz", kind]
        check(command, tmp_path, seeds, damage, rounds)

    return run


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    """async-profiler's, and the JDK's."""
    folder = tmp_path_factory.mktemp("recordings")
    library, work = async_profiler_in(folder), compile_jar("recorded", folder)
    options = [
        f"-agentpath:{library}=start,event=itimer,wall=10ms,alloc=4m,file={folder}/async.jfr",
        f"-XX:StartFlightRecording=settings=profile,filename={folder}/jdk.jfr",
    ]
    for option in options:
        subprocess.run(
            [JAVA, option, "-cp", work, "recorded.Work", "200"], check=True, capture_output=True
        )
    return [(folder / name).read_bytes() for name in ("async.jfr", "jdk.jfr")]


@pytest.fixture(scope="module")
def real_segment(python_run):
    """With every kind of record, and few rows."""
    profile = python_run.profile
    rows = len(profile.columns["stack"])
    chosen = random.Random(1).choices([True, False], [150, rows], k=rows)
    return gzip.decompress(segment.encode(profile.where(profile.columns["count"] * chosen > 0)))


def test_other_tools_text(tmp_path):
    seeds = [producer(formats.THREADS).encode() for producer in formats.ALL.values()]
    in_python(tmp_path, seeds, damaged_text, 15)


def test_other_tools_json(tmp_path):
    names = ("flink", "speedscope", "speedscope-events", "uber")
    in_python(
        tmp_path, [formats.ALL[x](formats.THREADS).encode() for x in names], damaged_json_lines, 40
    )


def test_jfr_and_pprof_in_python(tmp_path, tmp_path_factory, recordings):
    dump = tmp_path_factory.mktemp("pprof") / "dump"
    dump.write_text(formats.ALL["jstack"](formats.THREADS))
    packed = io.BytesIO()
    pprof.write(sparkflame.load(dump), packed)
    in_python(tmp_path, [*recordings, gzip.decompress(packed.getvalue())], damaged_bytes, 30)


def test_segments_in_python(tmp_path, real_segment):
    in_python(tmp_path, [real_segment], damaged_json_lines, 120)


def test_segments_in_java(in_java, real_segment):
    in_java("segment", [(real_segment, lambda x: gzip.compress(x, 1))], damaged_json_lines, 200)


def test_jfr_in_java(in_java, recordings):
    in_java("jfr", [(recordings[0], bytes)], damaged_bytes)


def test_perf_in_java(in_java):
    in_java(
        "perf",
        [(formats.ALL["perf"](formats.THREADS).replace(" [001]", "").encode(), bytes)],
        damaged_text,
    )


def test_the_wire(in_java, jvm):
    own = jvm.io.sparkflame
    message = own.wire.Message()
    message.table.addAll(jvm.probes.Tables.random(1, 10_000, 20, 3, 5))
    whole = bytes(own.wire.Encoder("1").encode(message))
    end = 4 + int.from_bytes(whole[:4], "big")

    def with_body(plain):
        body = zlib.compress(plain)
        return len(body).to_bytes(4, "big") + body + whole[end:]

    body, stacks = zlib.decompress(whole[4:end]), zlib.decompress(whole[end:])
    seeds = [(whole, bytes), (body, with_body), (stacks, lambda x: whole[:end] + zlib.compress(x))]
    in_java("wire", seeds, damaged_bytes)


def test_workers_reports(in_java):
    entries = [Entry(("a (x.py:1)", "b (y.py:2)"), 5, "running", 2, 0.5, 0.25, "x.py:5")]
    line = encode(Report(7, 1.0, 2.0, entries, 0), "1.1", 99).strip()
    trace = ("f", "/a/x.py", 1, 2)
    snapshot = (2.0, 7, 0.1, False, True, True, {1: (0.5, trace)})
    header = ("1.1", 99, 1, naming_rules(), WORKER_STATES)
    clocks = (2.0, 0.5, 0.1, snapshot)
    signals = [(1.9, 7, trace, 0.01, "native")]
    raw = (header, 0.0, clocks, clocks, signals, [snapshot], ([(trace, 5)], 9, 9))
    seeds = [(line, bytes), (marshal.dumps(raw, 3), lambda x: b"!" + base64.b64encode(x) + b"\t.")]
    in_java("report", seeds, damaged_text)
