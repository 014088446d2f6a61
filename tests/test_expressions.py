"""Expressions and their lines, in real jobs with separate executors."""

import gzip
import re
from pathlib import Path

import pytest
from support.cluster import SPARK_4, job, run_job
from support.profiles import cli

from sparkflame.jar import PLUGIN_CLASS, jar_path

pytestmark = pytest.mark.slow

JOB = job("expressions.py")
SLOW = r"(.*)ref=(\w+)"
EXPECTED = {
    "columns": ("Project", f"regexp_extract(s, {SLOW}, 2) AS bad"),
    "sql": ("Project", f"regexp_extract(s, {SLOW}, 2) AS costly"),
    "filter": ("Filter", f"{SLOW}, 1) = )"),
    "aggregate": ("HashAggregate", f"sum(length(regexp_extract(s, {SLOW}, 2))) AS letters"),
    "condition": ("BroadcastHashJoin", f"(regexp_extract(concat(s, tail), {SLOW}, 1) = )"),
    "key": ("BroadcastHashJoin", f"CAST(length(regexp_extract(s, {SLOW}, 1)) AS BIGINT)"),
    "sort": ("Sort", f"regexp_extract(s, {SLOW}, 1)"),
    "generator": ("Generate", f"explode(split(regexp_replace(s, {SLOW}, , 1), &, -1))"),
    "window": ("Window", "AND CURRENT ROW) AS moving"),
    "json": ("Project", "from_json(s) AS parsed"),
    "wide": ("Project", f"{SLOW}, 2) AS among_many"),
    "shared": ("Project", f"shared: regexp_extract(s, {SLOW}, 2)"),
    "union": ("Project", f"{SLOW}, 2) AS in_both"),
    "imperative": ("ObjectHashAggregate", "0.5, 100000) AS middle"),
}
JAR_ALONE = {"spark.jars": jar_path(), "spark.plugins": PLUGIN_CLASS}


def line_of(mark):
    lines = Path(JOB).read_text().splitlines()
    (number,) = (n for n, line in enumerate(lines, 1) if line.endswith(f"# {mark}"))
    return f"expressions.py:{number}"


def hottest(run, name):
    return run.profile.group("description")[name].expressions().iloc[0]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    names = [
        "unchanged",
        "secret",
        "late secret",
        "named secret",
        "renamed secret",
        "brief secret",
        "thread",
        "repeated",
        "planning",
        *EXPECTED,
    ]
    return run_job(tmp_path_factory.mktemp("expressions"), JOB, *names)


@pytest.mark.parametrize("name", EXPECTED)
def test_the_expensive_expression_is_named_with_its_operator_and_line(run, name):
    operator, text = EXPECTED[name]
    found = hottest(run, name)
    assert found.expression.endswith(text)
    assert (found.operator, found.source) == (operator, line_of(name))


@pytest.mark.parametrize("name", ["columns", "sql"])
def test_among_calls_of_one_function_the_expensive_one_has_the_time_and_the_finding(run, name):
    query = run.profile.group("description")[name]
    calls = query.filter(focus=r"^java\.util\.regex\.Matcher\.")
    assert calls.filter(focus=re.escape(EXPECTED[name][1])).total >= 0.9 * calls.total
    (finding,) = (each for each in query.explain() if each.kind == "expression")
    assert finding.evidence["expression"] == EXPECTED[name][1]
    assert finding.evidence["source"] == line_of(name)
    assert "backtracks" in finding.advice


def test_fused_operators_are_told_apart(run):
    query = run.profile.group("description")["filter"].filter(focus=r"\(GeneratedIterator")
    assert query.filter(focus=r" \+ .* \(GeneratedIterator").total < 0.1 * query.total


def test_no_id_offset_or_secret_is_stored(run):
    frames = set().union(*run.profile.stacks)
    assert not [frame for frame in frames if re.search(r"#\d+|Generated.*@\d+$", frame)]
    assert hottest(run, "secret").expression.endswith("(redacted)) AS password")
    assert hottest(run, "late secret").expression.endswith("(redacted)) AS options")
    assert "(redacted)" in hottest(run, "named secret").expression
    assert "(redacted)" in hottest(run, "renamed secret").expression
    for path in run.folder.rglob("*.*"):
        stored = path.read_bytes()
        assert b"hunter2" not in (gzip.decompress(stored) if path.suffix == ".gz" else stored)
    assert not [note for note in run.profile.coverage.notes if "again" in note]


def test_queries_operators_and_stages_have_sources(run):
    queries = run.profile.queries().set_index("description")
    assert queries.source["columns"] == line_of("action")
    assert queries.source["thread"] == line_of("thread")
    stages = run.profile.stages()
    assert set(stages[stages["query"] == queries["query"]["columns"]].source) == {line_of("action")}
    (plan,) = (
        q["plan"] for q in run.profile.workload.queries.values() if q["description"] == "sort"
    )
    (sort,) = (operator for operator in plan if operator["name"] == "Sort")
    assert sort["source"] == f"expressions.py:{int(line_of('sort').split(':')[1]) + 1}"


def test_planning_time_is_under_the_line_that_caused_it(run):
    planning = run.profile.filter(role="driver", focus=r"Dataset\.withColumns?$")
    number = line_of("planning").split(":")[1]
    under = planning.filter(source=line_of("planning"), focus=rf"^\[line {number}\]$")
    assert under.total >= 0.9 * planning.total > 0
    assert {stack[0] for stack in under.stack_totals()} == {"<module> (expressions.py:1)"}


def test_calls_with_no_alias_are_told_apart_and_have_their_line(run):
    query = run.profile.group("description")["repeated"]
    texts = query.expressions().expression
    assert texts.str.startswith("get_json_object(s, $.c[").sum() == 3
    assert query.expressions().source[0] == line_of("repeated")


def test_the_plan_view_lists_expressions_with_time_and_source(run, viewer, tmp_path):
    found = hottest(run, "columns")
    cli("report", run.folder, "-o", tmp_path / "report.html")
    viewer.open(f"{(tmp_path / 'report.html').as_uri()}#view=plan&query={found['query']}")
    cells = viewer.page.locator("tr.expression").first.locator("td").all_inner_texts()
    assert cells[-2:] == [found.source, found.expression]
    assert float(cells[0].removesuffix(" s")) == pytest.approx(found.time / 1000, abs=0.011)


def test_the_jobs_code_and_results_are_as_without_the_profiler(run, tmp_path):
    assert hottest(run, "unchanged").expression.endswith("AS bad")
    plain = run_job(tmp_path, JOB, "unchanged", profiled=False, master="local[2]")
    assert any("_limit_counter_" in line for line in plain.results["code"])
    assert run.results["results"] == plain.results["results"]
    # Spark orders a method's parameters by hashes that differ from JVM to JVM.
    ours, theirs = (
        [sorted(re.findall(r"\w+", x)) for x in r.results["code"]] for r in (run, plain)
    )
    assert ours == theirs


def test_the_jar_alone_gives_the_lines_that_spark_has(tmp_path):
    alone = run_job(tmp_path, JOB, "sql", "one line", "filter", profiled=False, conf=JAR_ALONE)
    assert hottest(alone, "sql").source == "<sql>:2"
    assert not isinstance(hottest(alone, "one line").source, str)
    known = hottest(alone, "filter").source
    assert known == line_of("filter") if SPARK_4 else not isinstance(known, str)


def test_without_offsets_only_what_the_callee_settles_is_named(tmp_path):
    conf = {"spark.sparkflame.sampler": "jmx", "spark.sparkflame.budget": "10%"}
    rough = run_job(tmp_path, JOB, "columns", "filter", "json", conf=conf)
    matching = rough.profile.filter(description="columns", focus=r"\.Matcher\.find$")
    assert matching.total > 0
    assert matching.filter(focus=r"\(expression\)$").total == 0
    for name in ("filter", "json"):
        assert hottest(rough, name).expression.endswith(EXPECTED[name][1])


def test_an_attached_block_has_expressions_and_lines(tmp_path):
    attached = run_job(tmp_path, JOB, "block", "columns", "wide", profiled=False)
    for name in ("columns", "wide"):
        found = hottest(attached, name)
        assert found.expression.endswith(EXPECTED[name][1])
        assert found.source == line_of(name)
