"""Real spikes, leaks and kills in one application, at the default settings."""

import json

import pytest
from support.cluster import job, marked_line, run_job
from support.profiles import cli

pytestmark = pytest.mark.slow

MB = 1 << 20
CASES = ("spike", "leak", "crashed", "refused", "killed", "heap")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return run_job(
        tmp_path_factory.mktemp("memory"),
        job("memory.py"),
        *CASES,
        master="local-cluster[1,1,1024]",
        conf={"spark.executor.pyspark.memory": "1200m"},
    )


def line(mark):
    return marked_line("memory.py", mark)


def of_memory(profile):
    return [each for each in profile.explain() if "memory" in each.kind]


def test_a_workers_peak_is_the_kernels(run):
    found = json.loads(cli("explain", run.folder, "--stage", 0, "--json").stdout)
    assert found["memory"]["python_worker_peak"] == pytest.approx(run.results["spike"][0], rel=0.1)
    assert found["memory"]["limit"] == (1024 + 384 + 1200) * MB
    assert found["memory"]["executor_peak"] > found["memory"]["python_worker_peak"] + 100 * MB


def test_the_line_that_took_the_memory_is_not_the_one_that_took_the_time(run):
    stage = run.profile.filter(description="spike")
    grown = stage.filter(metric="memory")
    assert grown.filter(source=line("spike")).total == pytest.approx(400 * MB, rel=0.1)
    assert grown.filter(focus="^takes_memory").total >= 0.8 * grown.total
    assert stage.filter(focus="^takes_memory").total < 0.5 * stage.total


def test_the_drivers_script_is_covered(run):
    grown = run.profile.filter(metric="memory", role="driver", source=line("script"))
    assert grown.total == pytest.approx(200 * MB, rel=0.1)
    assert run.profile.explain().memory.driver_peak > 500 * MB


def test_lines_are_marked_native_or_not(run):
    top = json.loads(cli("top", run.folder, "--stage", 0, "--json", "-n", 0).stdout)
    native = {row["source"]: row["native_share"] for row in top["functions"]}
    assert native[line("native")] > 0.8
    assert native[line("interpreter")] < 0.2


@pytest.mark.parametrize(
    ("case", "cause", "setting"),
    [
        ("refused", "python", "spark.executor.pyspark.memory"),
        ("killed", "python", "spark.executor.memoryOverhead"),
        ("heap", "heap", "spark.executor.memory."),
    ],
)
def test_a_death_is_explained_with_its_line(run, case, cause, setting):
    first = run.profile.filter(description=case).explain()[0]
    assert (first.kind, first.evidence["cause"]) == ("out-of-memory", cause)
    assert first.evidence["source"] == line(case)
    assert first.evidence["size_bytes"] > 500 * MB
    assert f"raise {setting}" in first.advice


def test_a_crash_of_a_steady_worker_is_not_blamed_on_memory(run):
    kinds = [each.kind for each in run.profile.filter(description="crashed").explain()]
    assert "retries" in kinds
    assert "out-of-memory" not in kinds


def test_the_leak_is_the_line_that_keeps_and_not_the_one_that_takes_most(run):
    (leak,) = (each for each in of_memory(run.profile) if each.kind == "memory-leak")
    assert leak.evidence["source"] == line("leak")
    assert "about 30.0 MB a task" in leak.evidence["summary"]


def test_the_job_itself_reports_the_deaths(run):
    found = json.loads((run.folder / "findings.json").read_text())
    assert [each["kind"] for each in found["findings"][:3]] == ["out-of-memory"] * 3
    assert found["memory"] == run.profile.explain().to_json()["memory"]


def test_the_jobs_page_and_the_commands_show_the_same_memory(run, viewer, tmp_path):
    peak = f"at its peak: {run.profile.explain().memory.executor_peak / MB:,.0f} MB"
    grown = pytest.approx(run.profile.filter(metric="memory").total / MB, abs=0.0051)
    cli("report", run.folder, "-o", tmp_path / "report.html")
    for page in (run.folder / "report.html", tmp_path / "report.html"):
        viewer.open(page).go(metric="memory")
        assert peak in viewer.text("#memory-text")
        assert float(viewer.text("#total").removesuffix(" MiB").replace(",", "")) == grown
