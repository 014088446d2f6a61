"""Source lines and expressions in small, exact profiles, and the parts that find them."""

import json
import os
import zlib

import pytest
from support.profiles import EPOCH, SECOND, cli, sample, write_segment

import sparkflame
from sparkflame.worker import frames, lineage

TASK = "org.apache.spark.executor.Executor$TaskRunner.run"
PROJECT = f"{TASK};Project (GeneratedIteratorForCodegenStage1.processNext)"
REGEX = "java.util.regex.Pattern$Curly.match"
JACKSON = "com.fasterxml.jackson.core.JsonParser.nextToken"
SORT = "sort (numpy/_core/fromnumeric.py:950)"


def load(folder, *samples, extra=()):
    write_segment(folder, samples, extra)
    return sparkflame.load(folder)


def timed(stack, seconds, **labels):
    return sample(stack, seconds * 1000, count=seconds * 50, **{"stage": 1, "query": 0, **labels})


def query_record(**fields):
    entry = {"id": 0, "start": EPOCH, "end": EPOCH + SECOND, "plan": [], **fields}
    return {"kind": "queries", "entries": [entry]}


def test_the_hottest_line_of_a_library_function_is_the_users(tmp_path):
    profile = load(
        tmp_path,
        timed(f"score (job.py:5);{SORT}", 9, line=1092, source="job.py:9"),
        timed("score (job.py:5)", 2, line=7, source="job.py:7"),
    )
    assert dict(zip(profile.top().function, profile.top().source)) == {
        SORT: "job.py:9",
        "score (job.py:5)": "job.py:9",
    }
    assert f"job.py:9  {SORT}" in cli("top", tmp_path).stdout
    by_source = json.loads(cli("top", "--json", "--by", "source", tmp_path).stdout)["functions"]
    assert [(row["source"], row["self"]) for row in by_source if row["self"]] == [
        ("job.py:9", 9000),
        ("job.py:7", 2000),
    ]


def test_without_the_label_only_a_users_leaf_has_a_line(tmp_path):
    load(tmp_path, timed(f"f (job.py:1);{SORT}", 9, line=1092), timed("g (job.py:5)", 2, line=7))
    rows = json.loads(cli("top", "--json", tmp_path).stdout)["functions"]
    assert {row["function"]: row["source"] for row in rows if row["source"]} == {
        "g (job.py:5)": "job.py:7"
    }


def test_a_worker_reports_the_innermost_line_that_is_no_librarys():
    library = "/env/lib/python3.11/site-packages/numpy/fromnumeric.py"
    trace = ("signal", frames.__file__, 1, 2, "sort", library, 950, 1092, "walk", os.__file__, 1, 3)
    trace += ("score", "/jobs/etl.py", 5, 9, "main", "/jobs/etl.py", 20, 21)
    stack = frames.stack_of(trace)
    assert (stack.source, stack.line) == ("etl.py:9", 1092)
    assert frames.stack_of(trace[:12]).source == ""


def test_the_tables_count_each_sample_towards_one_whole_expression(tmp_path):
    reading = f"{PROJECT};f(g(s)) AS x (expression)"
    profile = load(
        tmp_path,
        timed(f"{reading};g(s) (expression);a.B.c", 4, source="job.py:3"),
        timed(reading, 1, source="job.py:4"),
        timed(f"{PROJECT};shared: h(s) (expression)", 2, stage=2),
        timed(f"{reading};Scan parquet (operator);a.B.read", 3, stage=2),
        extra=[query_record(description="load", source="job.py:8")],
    )
    table = profile.expressions().fillna({"source": ""})
    assert table[["operator", "expression", "source", "time", "share"]].values.tolist() == [
        ["Project", "f(g(s)) AS x", "job.py:3", 5000, 0.5],
        ["Project", "shared: h(s)", "", 2000, 0.2],
    ]
    queries = profile.queries()
    assert queries[["query", "description", "source", "time"]].values.tolist() == [
        [0, "load", "job.py:8", 10_000]
    ]
    assert profile.stages()[["stage", "time"]].values.tolist() == [[1, 5000], [2, 5000]]
    nothing = profile.filter(stage=9)
    assert nothing.expressions().empty and nothing.queries().empty and nothing.stages().empty


@pytest.mark.parametrize(
    ("operator", "text", "below", "advice"),
    [
        ("Project", "regexp_extract(s, (.*)a, 1) AS x", REGEX, "starts with .*"),
        ("Filter", "RLIKE(s, ^(a+)+b)", REGEX, "repeats a group"),
        ("Project", "regexp_replace(s, a|b, c, 1)", REGEX, "Anchor"),
        ("Project", "from_json(s) AS x", JACKSON, "only for the fields"),
        ("Sort", "sha2(s, 512)", "a.B.c", "every comparison"),
        ("SortMergeJoin", "(levenshtein(a, b) < 3)", "a.B.c", "every pair"),
        ("Project", "from_json(x (logging/a.py:1), Sort (", JACKSON, "only for the fields"),
    ],
)
def test_an_expensive_expression_is_a_finding_with_advice(tmp_path, operator, text, below, advice):
    stack = f"{TASK};{operator} (operator);{text} (expression);{below}"
    (finding,) = load(tmp_path, timed(stack, 6, source="job.py:12"), timed(PROJECT, 4)).explain()
    assert (finding.kind, finding.share) == ("expression", 0.6)
    assert finding.evidence["expression"] == text
    assert (finding.evidence["source"], finding.evidence["line"]) == ("job.py:12", 12)
    assert advice in finding.advice


@pytest.mark.parametrize(("among", "kinds"), [(1, []), (8, ["expression"])])
def test_with_no_known_cure_an_expression_must_stand_out_among_others(tmp_path, among, kinds):
    listed = [{"text": "f(s)", "source": None, "among": among}]
    plan = [{"depth": 0, "name": "Project", "codegen": 1, "stages": [1], "expressions": listed}]
    times = {"start": EPOCH, "end": EPOCH + 6 * SECOND}
    stage = {"id": 1, "query": 0, "slots": 1, "total": {"tasks": 1}, **times}
    extra = [query_record(plan=plan), {"kind": "stages", "entries": [stage]}]
    profile = load(tmp_path, timed(f"{PROJECT};f(s) (expression)", 6), extra=extra)
    assert [each.kind for each in profile.explain()] == kinds


def test_a_finding_does_not_pass_its_querys_line_off_as_the_expressions(tmp_path):
    slow = timed(f"{PROJECT};f(s) (expression);{REGEX}", 6, source="job.py:8")
    (finding,) = load(tmp_path, slow, extra=[query_record(source="job.py:8")]).explain()
    assert "in the query at job.py:8" in finding.evidence["summary"]
    assert finding.evidence["line"] is None


def test_json_that_is_parsed_several_times_is_one_finding(tmp_path):
    calls = [f"{PROJECT};get_json_object(body, $.{name}) AS {name} (expression)" for name in "abcd"]
    samples = [timed(f"{call};{JACKSON}", 2) for call in calls]
    (finding,) = load(tmp_path, *samples, timed(PROJECT, 12)).explain()
    assert finding.evidence["summary"].startswith("4 expressions each parse the JSON in body.")
    assert finding.share == 0.4


def call(name, number, *texts, inputs=(), path="/jobs/etl.py"):
    return lineage.Call(name, texts, lineage.Line(f"etl.py:{number}", path, number), inputs, 0)


def read_by_java(jvm, last):
    return jvm.io.sparkflame.sources.Lineage("\t".join(lineage.steps_of(last)))


def test_a_call_is_found_by_its_strings_or_its_column_and_never_guessed(jvm):
    first = call("as", 2, "a", inputs=(call("regexp_extract", 1, "x+"),))
    second = call("as", 4, "b", inputs=(call("regexp_extract", 3, "x+"),))
    third = call("regexp_extract", 5, "ü+")
    steps = read_by_java(jvm, call("select", 6, inputs=(first, second, third)))
    assert steps.ofFunction("regexp_extract", ["ü+"], None) == "etl.py:5"
    assert steps.ofFunction("regexp_extract", ["x+"], "b") == "etl.py:3"
    assert steps.ofFunction("regexp_extract", ["x+"], None) is None
    assert (steps.ofAlias("a"), steps.ofAlias("c")) == ("etl.py:2", None)


def test_sql_is_found_where_it_is_written_and_is_not_sent(jvm, tmp_path):
    text = "\n    SELECT upper(name) AS loud,\n           'hunter2' AS word\n    FROM people"
    script = tmp_path / "etl.py"
    script.write_text(f'import os\nQUERY = """{text}"""\n\nspark.sql(QUERY)\n')
    last = call("sql", 7, text, path=str(script))
    assert read_by_java(jvm, last).ofSql(text, 3) == "etl.py:4"
    assert read_by_java(jvm, call("sql", 7, text)).ofSql(text, 3) == "etl.py:7"
    assert f"sql - {zlib.crc32(text.encode())} etl.py:7" in set(lineage.steps_of(last))


@pytest.mark.parametrize(
    ("site", "source"),
    [
        ("com.acme.Etl$.main(Etl.scala:42)", "Etl.scala:42"),
        ("collect at /jobs/etl.py:3", "etl.py:3"),
        ("save at NativeMethodAccessorImpl.java:0", None),
        ("$anonfun$withThreadLocalCaptured$2 at CompletableFuture.java:1768", None),
        ("count at /env/lib/site-packages/delta/tables.py:9", None),
    ],
)
def test_only_the_users_call_sites_are_sources(jvm, site, source):
    assert jvm.io.sparkflame.sources.CallSites.sourceIn(site) == source


def test_a_long_expression_keeps_both_ends_and_stays_one_frame(jvm):
    frame = jvm.io.sparkflame.expressions.Term(0, None, "f(a;b\n" + "😀" * 500 + ", last)").frame()
    assert frame.startswith("f(a,b 😀")
    assert frame.endswith("😀, last) (expression)")
    assert " ... " in frame
    assert len(frame) == 160 + len(" (expression)")


def test_marks_give_each_line_its_owner_only_if_the_code_is_the_same(jvm):
    package = jvm.io.sparkflame.expressions
    marks, term = package.Marks(), package.Term(1, None, "f(x)")
    code = """{}
        while (range_more_0) {{
          {}
          long range_value_0 = next("}}");
          {}
          if (!filter_value_0) continue;
        }}
        done();"""
    call = "boolean filter_value_0 = f(range_value_0);"
    marked = marks.around(term, call)
    assert len(marked) == len(call)
    pieces = [marks.read(code.format(marks.before(0, "range"), marks.before(1, "filter"), marked))]
    real = "class A {\n" + code.format("/* start */", "", call)
    source = getattr(package, "Marks$Source")
    places = list(source(real).places(pieces, package.Place.UNKNOWN))
    owners = {number: place.operator for number, place in enumerate(places) if place.operator >= 0}
    assert owners == {3: 0, 5: 0, 6: 1, 7: 1, 8: 1, 9: 0}
    assert [number for number, place in enumerate(places) if place.term] == [6]
    assert source(real.replace("f(", "g(")).places(pieces, package.Place.UNKNOWN) is None
