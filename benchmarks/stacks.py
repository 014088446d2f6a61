"""Made-up stacks of Spark's shape: a long common trunk, and more branching towards the leaves."""

from __future__ import annotations

import random
from pathlib import Path

DEPTH = 100
TRUNK = 40
FUNCTIONS = 6000
PACKAGES = [
    "org.apache.spark.sql.execution",
    "org.apache.spark.shuffle.sort",
    "org.apache.parquet.hadoop",
    "scala.collection",
    "java.util.concurrent",
    "com.shop.reports",
]


def spark_like(count: int, seed: int = 1) -> list[str]:
    """Each new stack leaves an earlier one at some depth, and goes on along a call graph."""
    chance = random.Random(seed)
    names = [
        f"{PACKAGES[number % 5 if number % 23 else 5]}.Component{number // 8}.operation{number % 8}"
        for number in range(FUNCTIONS)
    ]
    callees = [[chance.randrange(FUNCTIONS) for _ in range(4)] for _ in names]
    known: dict[tuple[int, ...], None] = {}
    paths: list[list[int]] = []
    while len(paths) < count:
        kept = max(TRUNK, DEPTH - 1 - int(chance.expovariate(1 / 14)))
        path = chance.choice(paths)[:kept] if paths else [0]
        while len(path) < DEPTH:
            path.append(chance.choices(callees[path[-1]], (8, 4, 2, 1))[0])
        if tuple(path) not in known:
            known[tuple(path)] = None
            paths.append(path)
    return [";".join(map(names.__getitem__, path)) for path in paths]


def write_folded(path: Path, stacks: list[str], megabytes: float = 0) -> None:
    """Every stack once, and then in random order again until the file has that size."""
    chance = random.Random(2)
    with path.open("w") as out:
        size = sum(out.write(f"{stack} {int(chance.paretovariate(1.2))}\n") for stack in stacks)
        while size < megabytes * 1e6:
            size += out.write(f"{chance.choice(stacks)} {chance.randrange(1, 9)}\n")
