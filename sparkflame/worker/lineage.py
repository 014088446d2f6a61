"""Remembers which line of the script made each DataFrame and Column.

`Lineage.java` reads the steps. Texts go there as checksums, so that no value is ever on a disk.
"""

from __future__ import annotations

import linecache
from collections import Counter
from functools import lru_cache
from typing import Any, Iterator, NamedTuple
from zlib import crc32

MAX_DEPTH = 5000
_MAX_VISITS = 50_000
_MAX_STEPS = 5000
_SQL_LINES_TO_FIND = 8
_SHORTEST_TELLING_LINE = 12

_NAMES = {"as", "alias", "name", "withColumn"}
_READS_SQL = {"sql", "expr", "selectExpr", "filterRows", "where"}
_PLUMBING = {"col", "lit", "apply", "toSeq", "toList", "toArray", "toScalaMap", "cast"}


class Line(NamedTuple):
    source: str
    """Such as `etl.py:42`."""
    path: str
    number: int


class Call(NamedTuple):
    """A call into the JVM. It holds none of the job's objects but its strings."""

    name: str
    texts: tuple[str, ...]
    line: Line | None
    inputs: tuple[Any, ...]
    """The calls that made its target and its arguments."""
    depth: int


def steps_of(last: Call) -> Iterator[str]:
    """The calls that led to this one, each as `name alias texts source`."""
    seen: set[int] = set()
    steps: set[str] = set()
    waiting = [(last, "-")]
    while waiting and len(seen) < _MAX_VISITS and len(steps) < _MAX_STEPS:
        call, alias = waiting.pop()
        if id(call) in seen:
            continue
        seen.add(id(call))
        is_named = call.name in _NAMES and bool(call.texts)
        own = _checksum(call.texts[0]) if is_named else alias
        for index, each in enumerate(call.inputs):
            # A name is of the new column, and not of the DataFrame that it is added to.
            waiting.append((each, alias if call.name == "withColumn" and not index else own))
        if call.line and call.name not in _PLUMBING:
            steps.update(_steps(call, call.line, "as" if is_named else call.name, own))
            if call.name == "withColumn":
                steps.add(f"withColumn - - {call.line.source}")
    if waiting:
        # With some steps missing, another one could pass for the only one of its kind.
        steps = {each for each in steps if each.startswith(("as ", "text "))}
    return iter(steps)


def _steps(call: Call, line: Line, name: str, alias: str) -> Iterator[str]:
    given = [each for each in call.inputs if each.name in ("lit", "toSeq")]
    texts = [*call.texts, *(text for each in given for text in each.texts)]
    yield f"{name} {alias} {','.join(map(_checksum, texts[:10])) or '-'} {line.source}"
    if call.name in _READS_SQL:
        file = line.source.rpartition(":")[0]
        for text in texts:
            start = _start_of(text, line) if "\n" in text else None
            kind, number = ("text", line.number) if start is None else ("lines", start)
            yield f"{kind} - {_checksum(text)} {file}:{number}"


def _checksum(text: str) -> str:
    return str(crc32(text.encode("utf-8", "replace")))


@lru_cache(maxsize=8)
def _file_text(path: str) -> str:
    return "".join(linecache.getlines(path))


def _start_of(sql: str, call: Line) -> int | None:
    """The line of the caller's file on which that SQL starts, if it is written out there."""
    script = _file_text(call.path)
    lines = [(index, each.strip()) for index, each in enumerate(sql.split("\n", 100)[:100])]
    telling = [each for each in lines if len(each[1]) >= _SHORTEST_TELLING_LINE]
    votes: Counter[int] = Counter()
    for index, text in telling[:_SQL_LINES_TO_FIND]:
        at = script.find(text)
        for _ in range(20):
            if at < 0:
                break
            votes[script.count("\n", 0, at) + 1 - index] += 1
            at = script.find(text, at + 1)
    best = max(votes, key=lambda start: (votes[start], -abs(start - call.number)), default=0)
    return best if best > 0 and 2 * votes[best] >= min(len(telling), _SQL_LINES_TO_FIND) else None
