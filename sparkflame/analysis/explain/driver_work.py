"""What the job's own threads on the driver were doing."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import lru_cache

import numpy as np

from sparkflame.analysis.categories import WARM_UP, Categoriser
from sparkflame.model import Profile, Stack

START_UP = "start-up"
SCRIPT = "script"
PLANNING = "planning"
LISTING = "listing files"
COLLECTING = "collecting"
COMMITTING = "committing"

_JOBS_OWN_THREADS = (
    r"\.py:\d+\)$|\(<cell>|^py4j\.|\.(SparkSubmit\.main|StreamExecution\.|ExecuteThreadRunner\.)"
    r"|\.ApplicationMaster\$\$anon|\.SocketAuthServer"
)

# The first rule that any frame of a stack matches decides.
_RULES = (
    (
        START_UP,
        r"\.(SparkContext\.(<init>|stop)|SparkSession\$Builder\.|ProcessImpl\.)"
        r"|\.(BaseSessionStateBuilder\.build|SharedState\.<init>)|^getOrCreate \(pyspark/",
    ),
    (LISTING, r"\.(InMemoryFileIndex|HadoopFSUtils)\b|\.getSplits$|\.checkAndGlobPathIfNecessary$"),
    (COMMITTING, r"\.(commitJob|deleteMatchingPartitions)$"),
    (PLANNING, r"^org\.apache\.spark\.sql\.(catalyst\.(rules|trees|plans)\.|execution\.QueryExec)"),
    (
        COLLECTING,
        r"^(collect\w*|toPandas|toArrow|toLocalIterator|load_stream) \(pyspark/|\.SocketAuthServer"
        r"|\.(executeCollect\w*|collectFromPlan|collectToPython|collectAndServe)$",
    ),
    (PLANNING, r"^org\.apache\.spark\.sql\.|\(pyspark/(sql/(classic/)?(column|functions)|errors/)"),
)
_PATTERNS = [re.compile(pattern) for _, pattern in _RULES]


@lru_cache(maxsize=100_000)
def _rule_of(frame: str) -> int:
    return next((n for n, pattern in enumerate(_PATTERNS) if pattern.search(frame)), len(_RULES))


def _activity(stack: Stack, categoriser: Categoriser) -> str:
    if categoriser.decide(stack)[0] in WARM_UP:
        return START_UP
    rule = min(map(_rule_of, stack))
    return _RULES[rule][0] if rule < len(_RULES) else SCRIPT


def by_activity(profile: Profile, categoriser: Categoriser) -> dict[str, Profile]:
    own = replace(profile, shows_driver=True).filter(role="driver", focus=_JOBS_OWN_THREADS)
    used, of_rows = np.unique(own.columns["stack"], return_inverse=True)
    names = [START_UP, SCRIPT, PLANNING, LISTING, COLLECTING, COMMITTING]
    ids = [names.index(_activity(own.stacks[index], categoriser)) for index in used.tolist()]
    return dict(zip(names, own.split(np.array(ids, np.int64)[of_rows], len(names))))
