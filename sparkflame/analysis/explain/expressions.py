"""One SQL expression that takes a large share of the time."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from sparkflame.analysis import categories
from sparkflame.analysis.explain.case import TOLD_ELSEWHERE, Case, heaviest
from sparkflame.analysis.explain.finding import Finding
from sparkflame.analysis.expressions import in_expressions, running_in, split_by_expression
from sparkflame.analysis.sources import hottest_source, line_of
from sparkflame.frames import EXPRESSION
from sparkflame.model import Profile

_LEAST_SHARE = 0.15
_OF_STAGE = ("straggler", "gc", "exploding-join")
_SEVERAL = 3
_MOST_OF_OPERATOR = 0.7

_JSON_CALL = re.compile(
    r"(?:shared: )?(?:get_json_object|from_json)\((.*?)(?:, \$.*)?\)(?: AS .*)?"
)
_OPEN_START = re.compile(r"(?:regexp\w*|RLIKE|rlike|split)\(.*, \(*\.[*+]")
_NESTED_REPEAT = re.compile(r"\((?:\?:)?(?:\\?.|\[[^]]*\])[*+](?:\\?.[?*])?\)[*+]")

_GENERAL = (
    "Compute it on fewer rows: filter first, or work it out once for each distinct value and join"
    " the result. If several jobs need it, store it as a column."
)


def find(case: Case, explained: list[Finding]) -> Iterator[Finding]:
    rest = case.profile.where(~case.mask(*TOLD_ELSEWHERE))
    repeated = _parsed_repeatedly(rest)
    for text, stacks in repeated.items():
        mask = np.isin(rest.columns["stack"], list(stacks))
        part, calls = rest.where(mask), len(set(stacks.values()))
        if case.is_large(part, _LEAST_SHARE):
            rest = rest.where(~mask)
            yield _finding(
                case,
                part,
                f"{calls} expressions each parse the JSON in {text}",
                "Parse it once, with one from_json whose schema has all those fields, or with"
                " json_tuple, and take the fields from the result.",
            )
    # Where a stage is slow for another reason, its busiest code is no news.
    told = {each.evidence["stage"] for each in explained if each.kind in _OF_STAGE}
    for (operator, text), part in split_by_expression(rest).items():
        if not case.is_large(part, _LEAST_SHARE):
            continue
        # A query has to compute something, so being expensive is not enough.
        advice = _advice(case, part, operator) or (_stands_out(case, text) and _GENERAL)
        if advice:
            summary = f"{operator} spends this time computing {text}"
            finding = _finding(case, part, summary, advice)
            if finding.evidence["stage"] not in told - {None}:
                yield finding


def _stands_out(case: Case, text: str) -> bool:
    """Whether it has most of the time of an operator that computes several expressions."""
    for operator in case.operators:
        listed = [each for each in operator.entry.get("expressions", ()) if each["text"] == text]
        if listed and listed[0].get("among", 0) >= _SEVERAL:
            times = [(name, value) for (_, name), value in operator.times.items() if name]
            hottest, share = heaviest(times)
            if hottest == text and share >= _MOST_OF_OPERATOR:
                return True
    return False


def _parsed_repeatedly(profile: Profile) -> dict[str, dict[int, str]]:
    """By the text that is parsed, in one stage: the stacks that parse it, with their calls."""
    found: dict[tuple[object, str], dict[int, str]] = defaultdict(dict)
    calls = {}
    for index in np.unique(in_expressions(profile).columns["stack"]).tolist():
        texts = [f[: -len(EXPRESSION)] for f in profile.stacks[index] if f.endswith(EXPRESSION)]
        if call := next(filter(None, map(_JSON_CALL.fullmatch, reversed(texts))), None):
            calls[index] = call
    rows = np.isin(profile.columns["stack"], list(calls))
    pairs = zip(profile.columns["stack"][rows].tolist(), profile.columns["labels"][rows].tolist())
    for index, labels in set(pairs):
        stage = profile.label_sets[labels].get("stage")
        found[stage, calls[index][1]][index] = calls[index][0]
    repeated: dict[str, dict[int, str]] = defaultdict(dict)
    for (_, text), stacks in found.items():
        if len(set(stacks.values())) > 1:
            repeated[text].update(stacks)
    return repeated


def _hottest(part: Profile, field: str) -> str:
    running = ((running_in(stack), value) for stack, value in part.stack_totals().items())
    return str(heaviest((getattr(each, field), value) for each, value in running if each)[0])


def _finding(case: Case, part: Profile, summary: str, advice: str) -> Finding:
    text, source = _hottest(part, "expression"), hottest_source(part)
    is_written = bool(source) and _is_written_at(part, source)
    line = line_of(source) if source and is_written else None
    summary += f", in the query at {source}" if source and not is_written else ""
    inner = _hottest(part, "part")
    summary += "." if inner == text else f". Its busiest part is {inner}."
    return case.finding(
        "expression", part, summary, advice, function=text + EXPRESSION, expression=text, line=line
    )


def _is_written_at(part: Profile, source: str | None) -> bool:
    """An expression whose own line is unknown has that of its query."""
    queries = [each for each in part.workload.queries.values() if each.get("source") == source]
    return not queries or any(
        expression.get("source") == source
        for query in queries
        for operator in query["plan"]
        for expression in operator.get("expressions", [])
    )


def _advice(case: Case, part: Profile, operator: str) -> str | None:
    masks = case.categoriser.of_rows(part)
    category, share = heaviest(
        (name, case.amount(part.where(mask))) for name, mask in masks.items()
    )
    category = category if share > 0.5 else None
    inner = _hottest(part, "part")
    if operator == "Sort":
        return (
            "A sort computes its key again for every comparison. Add the key as a column first,"
            " with withColumn, and sort by that column."
        )
    if category == categories.REGEX:
        return _regex_advice(inner)
    if category == categories.JSON:
        return (
            "Filter the rows before parsing them, and ask only for the fields that you need. If"
            " the data is read more than once, parse it once and store it as Parquet."
        )
    if operator == "Window" and "UNBOUNDED PRECEDING" not in inner:
        return (
            "Spark computes such a window afresh for every row. Make the frame narrower, or use"
            " frames that start at unboundedPreceding, such as the difference of two running sums."
        )
    if operator.endswith(("Join", "CartesianProduct")):
        return (
            "A join's condition runs for every pair of rows that its keys match. Compute what"
            " depends on one side as a column before the join, and join on more equal keys."
        )
    return None


def _regex_advice(call: str) -> str:
    if _NESTED_REPEAT.search(call):
        return (
            "The pattern repeats a group that itself repeats, so it backtracks through every way"
            " of dividing the text. Drop the inner repeat, or make it possessive, as in (a++)+."
        )
    if _OPEN_START.search(call):
        return (
            "The pattern starts with .* or .+, so it backtracks through the rest of the text from"
            " every position. Drop that start, or put ^ before it."
        )
    return (
        "Anchor the pattern with ^, and use a narrow class such as [^&]* in place of .* so that it"
        " cannot backtrack. For fixed text, contains, startswith and substring_index are faster."
    )
