"""A finding, and the words for its figures."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from sparkflame.model.workload import Entry

SECOND = 1e6


class Finding(NamedTuple):
    kind: str
    share: float
    evidence: dict[str, Any]
    """A `summary` in words, and where known the `stage`, `function`, `line` and `source`, the
    elapsed `cost_ms`, and the `saving_ms` to be expected from the advice."""
    advice: str
    of: str
    """What the share is a share of."""


def seconds(micros: float) -> str:
    return f"{micros / SECOND:,.1f} s"


def size(count: float) -> str:
    return f"{count / 1024:,.1f} KB"


def costs(cost: float, saving: float | None = None) -> dict[str, float]:
    """As evidence; nothing where the elapsed time is not known."""
    saved = cost if saving is None else saving
    return {"cost_ms": round(cost / 1000), "saving_ms": round(saved / 1000)} if cost else {}


def stage_title(stage: object, entry: Entry | None) -> str:
    # Adaptive execution submits stages from a pool, and Spark names them after its plumbing.
    name = str((entry or {}).get("name", "$"))
    is_plumbing = name.startswith("$") or name.endswith(":0")
    return f"stage {stage}" + ("" if is_plumbing else f" ({re.sub(r' at .*/', ' at ', name)})")
