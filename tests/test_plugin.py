"""The plugin on real clusters, for JVM stacks."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import require
from support.cluster import job, run_job, stages_of, task_millis
from support.profiles import cli, folded, share

from sparkflame.spark.installation import pyspark_home

pytestmark = pytest.mark.slow

# The number in an I2C adapter's name spells the types of its arguments, and is no address.
PER_JVM_NAME = re.compile(
    r"^(?!I2C/)(.*(0x[0-9a-f]{6}|\$\$Lambda[$/]|Accessor\d|\$Proxy\d)|[^ ]*/)"
)


def folded_file(folder):
    return folded((folder / "profile.folded").read_text())


def assert_whole_and_normalised(stacks, events):
    assert sum(stacks.values()) == pytest.approx(task_millis(events), rel=0.05)
    assert stacks.get("[unsampled]", 0) < 0.05 * task_millis(events)
    assert any("$$Lambda." in stack for stack in stacks)
    assert list(filter(PER_JVM_NAME.search, ";".join(stacks).split(";"))) == []


def test_sql_job_adds_up_to_sparks_task_time(sql_run):
    assert sql_run.results == {"groups": 4096}
    assert sql_run.profile.coverage.gaps() == []
    assert_whole_and_normalised(folded_file(sql_run.folder), sql_run.events)


@pytest.mark.parametrize("description", ["tiny tasks", "sleep"])
def test_each_job_has_its_own_time_up_to_the_last_one(sql_run, description):
    stages = stages_of(sql_run.events, description)
    expected = pytest.approx(task_millis(sql_run.events, stages), rel=0.05)
    assert sql_run.profile.filter(stage=stages).total == expected
    assert sql_run.profile.filter(description=description).total == expected


def test_cpu_comes_from_the_clocks(sql_run):
    sleeping = sql_run.profile.filter(focus=r"Thread\.sleep")
    assert sleeping.total == pytest.approx(4000, rel=0.25)
    assert sleeping.filter(metric="cpu").total < 100
    ends = [event for event in sql_run.events if event["Event"] == "SparkListenerTaskEnd"]
    spark_cpu = sum(
        end["Task Metrics"][key] / 1e6
        for end in ends
        for key in ("Executor CPU Time", "Executor Deserialize CPU Time")
    )
    in_tasks = sql_run.profile.filter(metric="cpu", thread="Executor task")
    assert in_tasks.total == pytest.approx(spark_cpu, rel=0.05)


def test_samples_carry_their_labels(sql_run):
    rows = sql_run.profile.filter(focus="(?i)sha2").to_pandas()
    assert set(rows.executor) == {"0", "1"}
    assert set(rows.description) == {"hash and group *********(redacted)"}
    assert (set(rows["query"]), set(rows.job), set(rows.stage)) == ({0}, {0}, {0})
    assert {0, 1} <= set(rows.task.dropna()) <= {0, 1, 2, 3}
    assert "running" in set(rows.state)
    assert rows.host.notna().all()
    assert all(start.timestamp() % 2 == 0 for start in rows.start)


def test_the_driver_is_stored_by_thread_and_left_out_by_default(sql_run):
    threads = set(sql_run.profile.filter(role="driver").to_pandas().thread)
    assert any(name.startswith("Thread-") for name in threads)
    assert not any(name.startswith("sparkflame") for name in threads)
    assert set(sql_run.profile.to_pandas().role) == {"executor"}


def test_a_second_of_task_time_has_25_samples_and_none_of_the_profilers(sql_run):
    assert sql_run.profile.to_pandas()["count"].sum() > 25 * sql_run.profile.total / 1000
    everything = sql_run.profile.filter(role=["driver", "executor"], metric="cpu")
    assert everything.filter(focus=r"^io\.sparkflame\.").total == 0
    driver = sql_run.profile.filter(role="driver")
    assert driver.filter(metric="cpu").total <= driver.total


def test_derived_files_agree_with_the_segments(sql_run):
    assert cli("merge", sql_run.folder).stdout == (sql_run.folder / "profile.folded").read_text()
    manifest = sql_run.manifest
    assert (manifest["format"], manifest["finished"], manifest["samplers"]) == (1, True, ["async"])
    assert manifest["settings"]["window"] == "2s"
    assert manifest["coverage"]["executors"] == {"0": "complete", "1": "complete"}
    assert len(list(sql_run.folder.glob("segments/*"))) > 3
    assert list(sql_run.folder.rglob(".*")) == []


def test_the_log_is_short_and_names_bad_settings(sql_run):
    # From here on it is `submit` that explains the profile.
    (explained,) = (n for n, line in enumerate(sql_run.log) if line.startswith("Elapsed: "))
    interval, unknown, start, written, reported, *notes = sql_run.log[:explained]
    assert len(notes) <= 1
    assert interval.startswith("spark.sparkflame.interval=soon is ignored: expected a duration")
    assert unknown.startswith("spark.sparkflame.budgett is ignored")
    assert start == f"profiling to file://{sql_run.folder}"
    assert written == f"profile written to file://{sql_run.folder}"
    assert reported.startswith("2 of 2 executors reported")


def test_flamegraph_pl_renders_every_line(sql_run):
    script = require(shutil.which("flamegraph.pl"), "flamegraph.pl")
    result = subprocess.run(
        ["perl", script, sql_run.folder / "profile.folded"], capture_output=True, text=True
    )
    assert (result.returncode, result.stderr) == (0, "")
    total = int(sum(folded_file(sql_run.folder).values()))
    assert f"all ({total:,} samples, 100%)" in result.stdout


def test_a_java_job_reads_hdfs_and_writes_its_profile_there(hdfs, java_jobs, tmp_path):
    (tmp_path / "lines.txt").write_text("".join("x" * (n % 10) + "\n" for n in range(600)))
    hdfs.tell("put", tmp_path / "lines.txt", "/lines.txt")
    conf = {"spark.sparkflame.output": f"{hdfs.url}/profiles", "spark.sparkflame.budget": "5%"}
    run = run_job(
        tmp_path, "--class", "jobs.Checksums", java_jobs, f"{hdfs.url}/lines.txt", conf=conf
    )
    assert run.results == {"groups": 10}

    hdfs.tell("get", "/profiles", tmp_path / "sparkflame-profiles")
    assert f"profile written to {hdfs.url}/profiles/{run.folder.name}" in run.log
    assert_whole_and_normalised(folded_file(run.folder), run.events)
    assert share(run.profile, "hotMethod") * run.profile.total == pytest.approx(12_000, rel=0.15)

    top = [sys.executable, "-m", "sparkflame", "top", f"{hdfs.url}/profiles/app-*"]
    table = subprocess.run(top, capture_output=True, text=True, check=True).stdout
    assert table.splitlines()[2].endswith("  jobs.Checksums.hotMethod")


def test_merge_writes_to_hdfs_and_replaces_the_old_file(hdfs, sql_run, tmp_path):
    for metric in ("cpu", "wall"):
        cli("merge", sql_run.folder, "--metric", metric, "-o", f"{hdfs.url}/out/all.folded")
    hdfs.tell("get", "/out", tmp_path / "out")
    (written,) = (tmp_path / "out").iterdir()
    assert written.read_text() == (sql_run.folder / "profile.folded").read_text()
    assert "does not exist" in cli("top", f"{hdfs.url}/nothing", expect=2).stderr


@pytest.mark.parametrize(
    ("example", "arguments"),
    [("wordcount.py", []), ("pagerank.py", ["3"])],
)
def test_sparks_examples_print_the_same(example, arguments, tmp_path):
    links = tmp_path / "links.txt"
    links.write_text("1 2\n1 3\n2 3\n3 1\n4 1\n")
    command = [pyspark_home() / "examples/src/main/python" / example, links, *arguments]
    plain = run_job(tmp_path / "plain", *command, master="local[2]", profiled=False)
    profiled = run_job(tmp_path / "profiled", *command, master="local[2]")
    assert profiled.stdout == plain.stdout
    assert len(re.findall(r"(?m)^\d(: | has rank)", plain.stdout)) >= 3
    assert profiled.profile.total == pytest.approx(task_millis(profiled.events), rel=0.05)


def test_an_unwritable_output_warns_once_and_early_and_loses_nothing(tmp_path):
    (tmp_path / "file").touch()
    conf = {"spark.sparkflame.output": tmp_path / "file", "spark.sparkflame.window": "1s"}
    run = run_job(tmp_path, job("count.py"), master="local[1]", conf=conf)
    assert run.results == {"count": 100}
    (warning,) = [line for line in run.log if "cannot write" in line]
    assert f"spark.sparkflame.output={tmp_path / 'file'}" in warning
    assert "Not a directory" in warning
    assert run.stderr.index(warning) < run.stderr.index("Starting job")
    (written,) = [line for line in run.log if line.startswith("profile written to")]
    kept = Path(written.split("file://")[1])
    assert sum(folded_file(kept).values()) == pytest.approx(task_millis(run.events), rel=0.05)
    shutil.rmtree(kept.parent)


def test_the_off_switch_leaves_no_trace(tmp_path):
    conf = {"spark.sparkflame.enabled": "false"}
    run = run_job(tmp_path, job("count.py"), master="local[1]", conf=conf)
    assert (run.results, run.log) == ({"count": 100}, [])
    assert not (tmp_path / "sparkflame-profiles").exists()
