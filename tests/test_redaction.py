"""No value of a secret key is stored, however it is written."""

from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

HIDDEN = "*********(redacted)"


@pytest.fixture(scope="module")
def redactor(jvm):
    made = jvm.io.sparkflame.spark.SparkProcess.redactor(jvm.org.apache.spark.SparkConf(False))
    # Hypothesis cannot print a py4j object in its report.
    return SimpleNamespace(
        apply=lambda *given: made.apply(*given),
        applyToPlan=lambda *given: made.applyToPlan(*given),
        withValues=lambda values: made.withValues(values),
    )


@pytest.mark.parametrize(
    ("text", "stored"),
    [
        ("load with password=x1 for card", "load with password=_ for card"),
        ("password: two words\nnext line", "password: _\nnext line"),
        ("run --password x1 --verbose", "run --password _ --verbose"),
        ("password == 'x1' again", "password == _ again"),
        ("update password: x1 in table users", "update password: _"),
        ("Create session with token x1 from vault", "Create session with token _ from vault"),
        ("secret key = x1 again", "secret _ = _ again"),
        ("password for admin is x1", "password _ admin is _"),
        ("access_key=x1", "access_key=_"),
        ("x1 = password", "_ = password"),
        ("password='it''s x1' again", "password=_ again"),
        ("password='it's x1' again", "password=_"),
        ('{"password": "a\\"x1", "user": "bob"}', '{"password": _, "user": _}'),
        ("password=ab)x1 again", "password=_ again"),
        ("password=mysecret again", "password=_ _"),
        ("don't log token 'a b'", "don't log token _"),
        ("jdbc:postgresql://bob:a@b/c@db/x", "jdbc:postgresql://bob:_@db/x"),
        ("jdbc:oracle:thin:bob/x1@db", "jdbc:oracle:thin:bob/_@db"),
        ("copy bob:x1@host", "copy bob:_@host"),
        (
            "select a, token from t where 'x1' = md5(token)",
            "select a, token from t where _ = md5(token)",
        ),
        (
            "select * from t where token in ('a', 7) and b",
            "select * from t where token in (_, _) and b",
        ),
        ("collect at /jobs/tokenize.py:12", None),
        ("abfss://data@account.example/x 'kept' 7", None),
    ],
)
def test_values_go_and_the_rest_stays_readable(redactor, text, stored):
    assert redactor.apply(text, 300).replace(HIDDEN, "_") == (stored or text)


KEYS = st.sampled_from(["password", "db.PASSWORD", "api_token", "fs.s3a.secret.key", "accessKey"])
# Each Q, X or Z in a result would be a part of the secret.
SIGNS = "QXZ'\"`\\()[]{},;:=&@/#<>!-."
WORDS = st.text(SIGNS, max_size=8).map("Q{}Z".format)
PHRASES = st.text(SIGNS + "  ", max_size=12).map("Q{}Z".format)
BARE = ["{k}={v}", "{k} = {v}", "{k}: {v}", "--{k} {v}", "--{k}={v}", "{k} is {v}", "{k} -> {v}"]
BARE += ["{v} == {k}", "set({k}, {v})", "{k} in (Q, {v})", "https://bob:{v}@db/{k}"]
QUOTED = ["{k} {v}", "{v} <> lower({k})", "{k} NOT IN ('Q', {v})", '{{"{k}": {v}}}', "{k} LIKE {v}"]
AROUND = st.sampled_from(["{}", "it's for {} today", "select a from t where {} limit 5"])


def assert_hidden(stored):
    assert not set("QXZ") & set(stored)


@settings(max_examples=500)
@given(KEYS, WORDS, st.sampled_from(BARE), st.sampled_from(["{}", "it's for {} today"]))
def test_a_bare_value_never_shows(redactor, key, value, form, around):
    assert_hidden(redactor.apply(around.format(form.format(k=key, v=value)), 300))


@settings(max_examples=500)
@given(KEYS, PHRASES, st.sampled_from(QUOTED), AROUND, st.sampled_from("'\""), st.booleans())
def test_a_quoted_value_never_shows(redactor, key, value, form, around, quote, doubles):
    escaped = value.replace("\\", "\\\\").replace(quote, (quote if doubles else "\\") + quote)
    text = around.format(form.format(k=key, v=quote + escaped + quote))
    assert_hidden(redactor.apply(text, 300))


SCAN = "FileScan parquet [name#2,password#3] Batched: true, PushedFilters: [EqualTo(password,{v})]"
FILTERS = [
    "(password#3 = {v})",
    "({v} = md5(password#3))",
    "password#3 IN (Q,{v})",
    "({v} = pass...",
]


@given(PHRASES, st.sampled_from(FILTERS))
def test_a_plans_literal_never_shows(redactor, value, form):
    plan = ["Filter " + form.format(v=value), SCAN.format(v=value)]
    assert_hidden("".join(redactor.applyToPlan(plan, 300)))


def test_a_plan_stays_readable(redactor):
    plan = ["Sort [name#2 ASC], 5", "Filter (isnotnull(name#2) AND (password#3 = a#1 b))", SCAN]
    assert [text.replace(HIDDEN, "_") for text in redactor.applyToPlan(plan, 300)] == [
        plan[0],
        "Filter (isnotnull(name#2) AND (password#3 = _))",
        SCAN.format(v="_"),
    ]


@pytest.mark.parametrize("others", [0, 5000])
def test_a_secret_columns_value_is_hidden_under_another_name(redactor, others):
    plan = ["Filter Contains(_c1#3, QXZQ more)", "Scan csv [_c1#3]"]
    knowing = redactor.withValues(["%QXZQ more%", *map(str, range(others))])
    stored = [text.replace(HIDDEN, "_") for text in knowing.applyToPlan(plan, 300)]
    assert stored[0] == "Filter Contains(_c1#3, _)"
    assert list(redactor.withValues(["other", "c1"]).applyToPlan(plan, 300)) == plan
