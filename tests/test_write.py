"""The output formats, checked by other tools where there are any."""

import gzip
import json
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import jsonschema
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, require
from support.profiles import cli, sample, write_segment

import sparkflame
from sparkflame.renderers import folded as folded_renderer

ODD = "<a & 'b'>\x01\"" + "&" * 200


@pytest.fixture
def folder(tmp_path):
    samples = [
        sample("run;scan", 100.5, 90, stage=0, executor="1", count=4),
        sample(f"run;{ODD}", 30, 20, line=7, stage=2, executor="2"),
        sample("plan", 500, role="driver"),
    ]
    write_segment(tmp_path / "profile", samples)
    return tmp_path / "profile"


def written(folder, name):
    cli("merge", folder, "-o", folder.parent / name)
    return folder.parent / name


@pytest.mark.parametrize("name", ["a.folded", "a.svg", "a.pb", "a.parquet"])
def test_a_name_in_gz_is_compressed_once(folder, name):
    plain = written(folder, name).read_bytes()
    expected = gzip.decompress(plain) if name == "a.pb" else plain
    assert gzip.decompress(written(folder, f"{name}.gz").read_bytes()) == expected


def test_a_reader_that_leaves_early_is_no_regression_and_no_error(tmp_path):
    path = tmp_path / "a.folded"
    path.write_text("".join(f"root;frame{number} 1\n" for number in range(20_000)))
    command = [sys.executable, "-m", "sparkflame", "diff", path, path, "--format", "folded"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.slow
def test_go_tool_pprof_reads_the_totals_and_the_labels(folder):
    go = require(shutil.which("go"), "Go")

    def pprof(*options):
        command = [go, "tool", "pprof", "-symbolize=none", *options, written(folder, "out.pb.gz")]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert "100% of 130.50ms total" in pprof("-top", "-unit=ms")
    assert "100% of 110ms total" in pprof("-top", "-unit=ms", "-sample_index=cpu")
    assert re.search(r"for 100.50ms", pprof("-top", "-unit=ms", "-tagfocus=stage=^0$"))


def test_speedscopes_schema_accepts_the_export(folder):
    schema = ROOT / "node_modules/speedscope/dist/release/file-format-schema.json"
    require(schema.exists(), "speedscope (npm install)")
    document = json.loads(written(folder, "out.speedscope.json").read_text())
    jsonschema.validate(document, json.loads(schema.read_text()))
    (profile,) = document["profiles"]
    assert (sum(profile["weights"]), profile["unit"]) == (130.5, "milliseconds")
    assert [document["shared"]["frames"][n]["name"] for n in profile["samples"][1]] == [
        "run",
        "scan",
    ]


def test_svg_is_valid_whatever_the_names_and_its_widths_are_true(folder):
    groups = ElementTree.parse(written(folder, "out.svg")).findall("{*}g")
    widths = {group[0].text.split(" (")[0][:4]: float(group[1].get("width")) for group in groups}
    assert widths["scan"] / widths["run"] == pytest.approx(100.5 / 130.5, abs=0.001)
    assert "<a &" in widths


def test_parquet_has_a_column_for_each_label(folder):
    table = pd.read_parquet(written(folder, "out.parquet"))
    assert table.groupby("stage").wall.sum().to_dict() == {0: 100.5, 2: 30}


@pytest.mark.parametrize("way", ["itself", "a link", "in its folder", "a segment"])
def test_an_output_never_overwrites_an_input(folder, tmp_path, way):
    source = tmp_path / "inputs" / "a.folded"
    source.parent.mkdir()
    source.write_text("a 1\n")
    (tmp_path / "link").symlink_to(source)
    segment = next(folder.glob("segments/*"))
    given, output = {
        "itself": (source, source),
        "a link": (source, tmp_path / "link"),
        "in its folder": (source.parent, source),
        "a segment": (folder, segment),
    }[way]
    before = output.read_bytes()
    for verb in (["merge", given], ["report", given], ["diff", given, given]):
        assert "is one of the inputs" in cli(*verb, "-o", output, expect=2).stderr
    assert output.read_bytes() == before


def test_a_failed_write_leaves_the_old_file_whole(folder, monkeypatch):
    def fill_the_disk(_, out):
        out.write(b"half")
        raise OSError(28, "No space left on device")

    old = written(folder, "out.folded")
    before = old.read_text()
    monkeypatch.setattr(folded_renderer, "write", fill_the_disk)
    assert "No space left" in cli("merge", folder, "-o", old, expect=2).stderr
    assert old.read_text() == before
    assert list(old.parent.glob(".*")) == []


FRAME = st.text("abc äß计<>&'\"()1", min_size=1, max_size=6).map(lambda name: f"f{name}".strip())
STACKS = st.lists(
    st.tuples(st.lists(FRAME, min_size=2, max_size=4), st.integers(1, 10**9)),
    min_size=1,
    max_size=6,
)


def profile_of(folder, name, stacks):
    (folder / name).write_bytes("".join(f"{';'.join(s)} {n}\n" for s, n in stacks).encode())
    return sparkflame.load(folder / name, unit="ms")


@given(parts=st.tuples(STACKS, STACKS, STACKS))
def test_merging_is_associative_and_keeps_totals(tmp_path_factory, parts):
    folder = tmp_path_factory.mktemp("merge")
    a, b, c = (profile_of(folder, name, stacks) for name, stacks in zip("abc", parts))
    together = sparkflame.load(folder, unit="ms")
    assert ((a + b) + c).stack_totals() == (a + (b + c)).stack_totals() == together.stack_totals()
    assert together.total == sum(value for stacks in parts for _, value in stacks)


@pytest.mark.parametrize("format", ["folded", "pprof"])
@given(stacks=STACKS)
def test_a_profile_survives_a_round_trip(tmp_path_factory, format, stacks):
    folder = tmp_path_factory.mktemp("trip")
    profile = profile_of(folder, "in", stacks)
    profile.save(folder / "out", format)
    assert sparkflame.load(folder / "out", unit="ms").stack_totals() == profile.stack_totals()


def test_pprof_keeps_labels_lines_and_metrics_on_a_round_trip(folder):
    columns = ["executor", "stage", "function", "line", "count", "wall", "cpu"]
    tables = [
        sparkflame.load(path).to_pandas().groupby(columns[:4], dropna=False)[columns[4:]].sum()
        for path in (folder, written(folder, "out.pprof"))
    ]
    pd.testing.assert_frame_equal(*tables)
