"""Real jobs with one ailment each, and their cures. All but one share a session."""

import json
import random
import re
from pathlib import Path

import pytest
from support.cluster import job, run_job, task_millis
from support.profiles import cli, folded

import sparkflame
from sparkflame.frames import kind_of
from sparkflame.spark.installation import pyspark_home

pytestmark = pytest.mark.slow

# Jobs of seconds need more samples, and shorter windows, than real ones.
CONF = {"spark.sparkflame.window": "2s", "spark.sparkflame.budget": "5%"}

PLANTED = {
    "skewed": ("straggler", "spin", "skewed data"),
    "other_code": ("straggler", "convert_legacy", "other code"),
    "slow_executor": ("straggler", "Ailments.work", "slow executor"),
    "python_logging": ("logging", "enrich", None),
    "jvm_logging": ("logging", "Ailments.audit", None),
    "slow_listener": ("event-loop", "Ailments.work", None),
    "hot_spot": ("hot-spot", "load_rules", None),
    "row_udf": ("python-udf", "add_tax", None),
    "lock": ("lock", "Ailments.lookUpRate", None),
    "spill": ("spill", "Sort", None),
    "garbage": ("gc", "Ailments.churn", None),
    "driver_bound": ("driver-bound", "spin", "script"),
}
CURED = {
    "python_logging": ("quiet_logging", "logging/__init__.py"),
    "hot_spot": ("cached_rules", "load_rules"),
    "row_udf": ("built_in", "EvalPython: add_tax"),
}
HEALTHY = ["operators", "subquery", "healthy", "vector_udf", "unskewed"]


@pytest.fixture(scope="module")
def blocks(tmp_path_factory, java_jobs):
    names = [*HEALTHY, *PLANTED, *(cure for cure, _ in CURED.values())]
    home = tmp_path_factory.mktemp("ailments")
    return run_job(home, "--jars", java_jobs, job("ailments.py"), *names, conf=CONF)


def findings(folder):
    return json.loads(cli("explain", folder, "--json").stdout)["findings"]


@pytest.mark.parametrize("name", PLANTED)
def test_the_planted_ailment_ranks_first(blocks, name):
    kind, function, cause = PLANTED[name]
    first = findings(blocks.home / "blocks" / name)[0]
    assert (first["kind"], first["evidence"].get("cause")) == (kind, cause)
    assert function in first["evidence"]["function"]
    assert 0.1 < first["share"] <= 1
    if first["evidence"]["stage"] is not None:
        profile = sparkflame.load(blocks.home / "blocks" / name)
        assert first["evidence"]["stage"] == next(iter(profile.group("stage")))


@pytest.mark.parametrize(
    ("name", "source"),
    [("python_logging", "jobs/ailments.py"), ("jvm_logging", "java/jobs/Ailments.java")],
)
def test_logging_is_charged_to_the_line_that_logs(blocks, name, source):
    line = findings(blocks.home / "blocks" / name)[0]["evidence"]["line"]
    lines = Path(__file__).parent.joinpath(source).read_text().splitlines()
    assert lines[line - 1].endswith("the line that logs")


def test_a_skewed_task_is_shown_with_its_records(blocks):
    evidence = findings(blocks.home / "blocks" / "skewed")[0]["evidence"]
    assert evidence["slowest"]["records_read"] > 24_000 > 10 * evidence["median"]["records_read"]
    assert f"{evidence['slowest']['records_read']:,} records" in evidence["summary"]


@pytest.mark.parametrize("name", HEALTHY)
def test_a_healthy_job_raises_no_alarm(blocks, name):
    explanation = sparkflame.load(blocks.home / "blocks" / name).explain()
    assert explanation == []
    assert explanation.notes[0].startswith("Nothing stands out")


@pytest.mark.parametrize("name", CURED)
def test_diff_shows_where_following_the_advice_saved_time(blocks, name):
    cure, where = CURED[name]
    folders = (blocks.home / "blocks" / each for each in (name, cure))
    changes = json.loads(cli("diff", *folders, "--json").stdout)["functions"]
    there = [row for row in changes if where in row["function"] and row["significant"]]
    assert min(row["total_share"] for row in there) < -0.4


def test_workers_that_start_for_every_task_are_named_at_the_end_of_submit(tmp_path):
    conf = {**CONF, "spark.python.worker.reuse": "false"}
    run = run_job(tmp_path, job("ailments.py"), "fresh_workers", conf=conf)
    first = findings(tmp_path / "blocks" / "fresh_workers")[0]
    assert (first["kind"], first["evidence"]["function"][:11]) == ("worker-startup", "first_total")
    assert "importing pandas/__init__.py" in first["evidence"]["summary"]
    assert any(line.startswith("1. worker-startup") for line in run.log)


@pytest.mark.parametrize("name", ["operators", "subquery"])
def test_nine_tenths_of_generated_code_has_an_operators_name(blocks, name):
    profile = sparkflame.load(blocks.home / "blocks" / name)
    generated = profile.filter(focus=r"GeneratedClass\$|\((GeneratedIterator|Specific)")
    assert generated.total > profile.total / 4
    assert generated.filter(ignore=r"GeneratedClass\$").total >= 0.9 * generated.total


def operator_names(stacks):
    """Libraries' classes have such words in their names too, as FilterInputStream has."""
    frames = {frame for stack in stacks for frame in stack if kind_of(frame) == "generated"}
    return {name for frame in frames for name in frame.rpartition(" (")[0].split(" + ")}


def test_operators_are_named_in_the_drivers_own_files(blocks):
    stacks = [stack.split(";") for stack in folded((blocks.folder / "profile.folded").read_text())]
    names = operator_names(stacks)
    assert names >= {"HashAggregate", "SortMergeJoin", "Sort", "Range", "Exchange write"}
    in_udf = [stack for stack in stacks if any(f.startswith("label_of (") for f in stack)]
    assert in_udf
    assert all(re.search(r"EvalPython: label_of \(operator\)", ";".join(s)) for s in in_udf)


def test_a_subquerys_class_is_not_taken_for_the_main_querys(blocks):
    """Both are called GeneratedIteratorForCodegenStage1."""
    profile = sparkflame.load(blocks.home / "blocks" / "subquery")
    stages = sorted(list(profile.group("stage").items())[:2])
    subquery, main = (operator_names(stage.stack_totals()) for _, stage in stages)
    assert subquery & {"HashAggregate", "Filter"} == {"HashAggregate"}
    assert main & {"HashAggregate", "Filter"} == {"Filter"}


def test_stages_are_stored_with_sparks_own_metrics(blocks):
    stages = blocks.profile.workload.stages.values()
    assert len(stages) > 20
    for stage in stages:
        assert stage["total"].get("wall_us", 0) == 1000 * task_millis(blocks.events, {stage["id"]})
    queries = blocks.profile.workload.queries.values()
    assert any("ailments.py" in query["description"] for query in queries)
    assert not any("reflect" in query["site"] for query in queries)


def test_categories_add_up_for_the_application_and_for_each_stage(blocks):
    for part in (blocks.profile, *blocks.profile.group("stage").values()):
        assert part.categories()["time"].sum() == pytest.approx(part.total)
    found = set(blocks.profile.categories()["category"])
    assert found >= {"user Python", "user JVM code", "Python serialisation", "shuffle", "sort"}
    assert found >= {"spill", "logging", "lock waits", "GC", "worker start-up and imports"}


@pytest.mark.parametrize("written_by", ["the driver", "report"])
def test_the_viewer_shows_the_plan_with_each_operators_time(blocks, viewer, tmp_path, written_by):
    page = blocks.folder / "report.html"
    if written_by == "report":
        page = tmp_path / "report.html"
        cli("report", blocks.folder, "-o", page)
    query = next(iter(blocks.profile.filter(focus="SortMergeJoin").group("query")))
    viewer.open(f"{page.as_uri()}#view=plan&query={query}")
    rows = [row.locator("td").all_inner_texts() for row in viewer.page.locator("tbody tr").all()]
    own = {row[3]: float(row[0].removesuffix(" s") or 0) for row in rows}
    assert own.keys() >= {"SortMergeJoin", "HashAggregate", "Exchange", "Range"}
    (udf,) = (name for name in own if name.endswith("EvalPython: label_of"))
    in_udf = blocks.profile.filter(query=query, focus="label_of .operator")
    below = r"\(GeneratedIterator.*"
    expected = sum(
        value
        for stack, value in in_udf.stack_totals().items()
        if not re.search(below, ";".join(stack).rpartition("label_of (operator)")[2])
    )
    assert own[udf] == pytest.approx(expected / 1e6, abs=0.011)


def test_the_report_shows_the_findings(blocks, viewer, tmp_path):
    cli("report", blocks.home / "blocks" / "hot_spot", "-o", tmp_path / "report.html")
    summary = findings(blocks.home / "blocks" / "hot_spot")[0]["evidence"]["summary"]
    shown = viewer.open(tmp_path / "report.html").text("#findings")
    assert summary in shown
    assert "Where the time went: user Python" in shown


def _lines(count, make):
    rng = random.Random(1)
    return "".join(f"{make(rng)}\n" for _ in range(count))


EXAMPLES = {
    "pi": (None, [100]),
    "als": (None, []),
    "wordcount": (lambda: _lines(2_000_000, lambda r: f"w{r.randrange(5000)} the"), []),
    "sort": (lambda: _lines(300_000, lambda r: r.randrange(10**6)), []),
    "pagerank": (lambda: _lines(60_000, lambda r: f"{r.randrange(5000)} {r.randrange(5000)}"), [5]),
    "kmeans": (lambda: _lines(40_000, lambda r: f"{r.random()} {r.random()}"), [4, 0.01]),
}


@pytest.mark.matrix
@pytest.mark.parametrize("name", EXAMPLES)
def test_sparks_bundled_examples_raise_no_alarm(tmp_path, name):
    text, arguments = EXAMPLES[name]
    if text:
        (tmp_path / "input.txt").write_text(text())
        arguments = [tmp_path / "input.txt", *arguments]
    script = pyspark_home() / "examples" / "src" / "main" / "python" / f"{name}.py"
    run = run_job(tmp_path, script, *arguments, conf={"spark.sparkflame.budget": "5%"})
    assert findings(run.folder) == []
