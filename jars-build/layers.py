"""Checks that each Java package uses only packages in lower layers. `.ci/lint` runs it."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from pathlib import Path

SOURCES = Path(__file__).resolve().parent / "src" / "io" / "sparkflame"

# Highest first. Two packages in one layer may not use each other, so there can be no cycle.
LAYERS = [
    [""],
    ["executor", "driver", "attach", "agent", "history"],
    ["tasks", "threads", "blocks", "ui"],
    ["workload", "python"],
    ["spark"],
    ["engines", "expressions", "memory"],
    ["accounting", "engines.jmx", "engines.async", "engines.perf", "wire", "store"],
    ["sampling", "redaction", "sources", "findings"],
    ["config"],
    ["model"],
    ["util"],
]
DEPTHS = {package: depth for depth, packages in enumerate(LAYERS) for package in packages}

# The agent runs in JVMs that have no Spark.
WITHOUT_SPARK = {"agent", "threads"} | {name for name in DEPTHS if DEPTHS[name] > DEPTHS["spark"]}

_COMMENT_OR_TEXT = re.compile(r'"(?:\\.|[^"\\\n])*"|//.*|/\*(?s:.*?)\*/')
_OWN_CLASS = re.compile(r"\bio\.sparkflame\.((?:[a-z]+\.)*)[A-Z*]")
_SPARK = re.compile(r"\b(org\.apache\.spark|scala)\.")
_REFLECTION = re.compile(r"java\.lang\.reflect|\.get(Declared)?(Method|Field)s?\(|Class\.forName")


def problems(root: Path) -> Iterator[str]:
    for path in sorted(root.rglob("*.java")):
        name = path.relative_to(root)
        package = ".".join(name.parts[:-1])
        code = _COMMENT_OR_TEXT.sub("", path.read_text("utf-8"))
        if package not in DEPTHS:
            yield f"{name}: add {package} to LAYERS in jars-build/layers.py"
            continue
        used = {each.rstrip(".") for each in _OWN_CLASS.findall(code)} - {package}
        for other in sorted(used):
            if DEPTHS.get(other, -1) <= DEPTHS[package]:
                yield f"{name}: {package} may not use {other}, which is not in a lower layer"
        if package in WITHOUT_SPARK and ("spark" in used or _SPARK.search(code)):
            yield f"{name}: {package} must work without Spark"
        elif package != "spark" and _SPARK.search(code) and _REFLECTION.search(code):
            yield f"{name}: reflection on Spark belongs in the package spark"


if __name__ == "__main__":
    sys.exit("\n".join(problems(SOURCES)) or None)
