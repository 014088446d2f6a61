"""The stored plans as trees, with the sampled time of each operator."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from sparkflame.analysis.expressions import running_in
from sparkflame.frames import kind_of
from sparkflame.model import Profile, Stack
from sparkflame.model.workload import Entry, Key

_TELLING = re.compile(r"(.+) \((?:operator|GeneratedIteratorForCodegenStage(\d+)[$.]\S*)\)")
_IDS = re.compile(r"#\d+L?")


@dataclass(eq=False)
class Operator:
    query: Entry
    entry: Entry
    parent: Operator | None
    children: list[Operator] = field(default_factory=list)
    times: dict[tuple[Key, str | None], float] = field(default_factory=lambda: defaultdict(float))
    """Its task time, by stage and by expression."""

    @property
    def name(self) -> str:
        return str(self.entry["name"])

    @property
    def detail(self) -> str:
        return str(self.entry.get("detail", ""))

    @property
    def source(self) -> str | None:
        """Its own line, or else its query's."""
        source: str | None = self.entry.get("source") or self.query.get("source")
        return source

    @property
    def stages(self) -> list[Key]:
        return [(self.query["application"], stage) for stage in self.entry["stages"]]

    def metric(self, name: str) -> int:
        return int(self.entry.get("metrics", {}).get(name, 0))

    def rows(self) -> int:
        """Zero if unknown. An operator that passes every row on does not count them."""
        rows, waiting = 0, [self]
        while waiting:
            operator = waiting.pop()
            rows += operator.metric("rows")
            if not operator.metric("rows"):
                waiting += operator.children if operator.name == "Union" else operator.children[:1]
        return rows

    def below(self) -> Iterator[Operator]:
        waiting = list(self.children)
        while waiting:
            yield (operator := waiting.pop())
            waiting += operator.children


def without_ids(text: str) -> str:
    return _IDS.sub("", text)


def operators_of(query: Entry) -> list[Operator]:
    """Parents before their children."""
    operators: list[Operator] = []
    path: list[Operator] = []
    for entry in query["plan"]:
        del path[max(0, entry.get("depth", 0)) :]
        operator = Operator(query, entry, path[-1] if path else None)
        if path:
            path[-1].children.append(operator)
        path.append(operator)
        operators.append(operator)
    return operators


@lru_cache(maxsize=100_000)
def _told_by(frame: str) -> tuple[str, int] | None:
    found = _TELLING.fullmatch(frame) if kind_of(frame) == "generated" else None
    return (found[1], int(found[2] or 0)) if found else None


def _place(stack: Stack) -> tuple[str, int, str | None]:
    name, codegen = next(filter(None, map(_told_by, reversed(stack))), ("", 0))
    running = running_in(stack)
    return name, codegen, running.expression if running else None


def timed_plans(profile: Profile, queries: Iterable[Entry]) -> dict[Key, list[Operator]]:
    """Time that several operators may have had is divided evenly among them."""
    plans = {(query["application"], query["id"]): operators_of(query) for query in queries}
    if not plans:
        return plans
    columns, width = profile.columns, max(1, len(profile.stacks))
    pairs, of_rows = np.unique(columns["labels"] * width + columns["stack"], return_inverse=True)
    places = {index: _place(profile.stacks[index]) for index in np.unique(pairs % width).tolist()}
    sums: dict[tuple[Key, Key, tuple[str, int, str | None]], float] = defaultdict(float)
    for pair, value in zip(pairs.tolist(), np.bincount(of_rows, columns[profile.metric]).tolist()):
        labels: Entry = profile.label_sets[pair // width]
        query, stage = ((labels.get("application"), labels.get(x, -1)) for x in ("query", "stage"))
        sums[query, stage, places[pair % width]] += value
    for (query, stage, (name, codegen, expression)), value in sums.items():
        running = _running(plans.get(query, []), stage[1], name, codegen, expression)
        for operator in running:
            operator.times[stage, expression] += value / len(running)
    return plans


def _running(
    plan: list[Operator], stage: int, name: str, codegen: int, expression: str | None
) -> list[Operator]:
    if name == "Exchange write":
        return [each for each in plan if stage in each.entry.get("written_by", ())]
    names = ["Exchange", "ReusedExchange"] if name == "Exchange read" else name.split(" + ")
    named = [each for each in plan if each.name in names and stage in each.entry["stages"]]
    named = [each for each in named if each.entry.get("codegen") == codegen] or named
    computing = [
        each
        for each in named
        if any(listed["text"] == expression for listed in each.entry.get("expressions", ()))
    ]
    return computing[:1] or named
