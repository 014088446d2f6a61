"""Reads the flame graph of Flink's REST API: a tree in which each node holds its total."""

from __future__ import annotations

from typing import Any

from sparkflame.model.terms import BARE
from sparkflame.readers.sink import NO_STACK, Sink

_EXPECTED = "flame graph of Flink's; they must be turned on, and the first answer has none"


def read(document: Any, sink: Sink, seen: set[int]) -> str:
    """Flink gives the same answer for a minute. `seen` has the hashes of earlier ones."""
    answer = hash(repr(document))
    if document.get("data") is None or answer in seen:
        sink.left_out["answers that repeat another, or have no flame graph"] += 1
        return _EXPECTED
    seen.add(answer)
    path: list[str] = []
    waiting = [(0, document["data"])]
    while waiting:
        depth, node = waiting.pop()
        name, _, line = str(node["name"]).rpartition(":")
        has_line = name and line.lstrip("-").isdecimal() and not sink.options.raw
        path[depth:] = [name if has_line else str(node["name"])]
        children = node.get("children") or []
        waiting += [(depth + 1, child) for child in children]
        if own := float(node["value"]) - sum(float(child["value"]) for child in children):
            leaf_line = max(0, int(line)) if has_line else 0
            sink.add(sink.id_of(sink.names(path[1:]) or NO_STACK), BARE, own, own, line=leaf_line)
    return _EXPECTED
