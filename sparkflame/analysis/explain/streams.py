"""A streaming query whose batches take longer than its trigger allows."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from statistics import mean
from typing import Any

from sparkflame.analysis.explain.case import Case, heaviest, place_of, responsible
from sparkflame.analysis.explain.finding import SECOND, Finding, seconds
from sparkflame.model import Profile
from sparkflame.model.workload import Entry

_FEWEST_BATCHES = 3
_LATE = 1.2
_GROWTH = 1.5
# Shares of the trigger: a batch this long, with a function that grew by this much, will overrun.
_NEARLY = 0.5
_NOTABLE = 0.15
_ENOUGH_SAMPLES = 20
# With no trigger there is no deadline, only a trend.
_UNTIMED_GROWTH = 3
_UNTIMED_MICROS = 5 * SECOND


def find(case: Case) -> Iterator[Finding]:
    streams = defaultdict(list)
    for batch in sorted(case.batches, key=lambda batch: batch["start"]):
        streams[batch["application"], batch["stream"]].append(batch)
    for batches in streams.values():
        # The first batches also start everything up, and may have a backlog.
        steady = batches[2 if len(batches) >= 2 * _FEWEST_BATCHES else 1 :]
        if len(batches) >= _FEWEST_BATCHES:
            third = max(1, len(steady) // 3)
            yield from _judge(case, steady, steady[:third], steady[-third:])


def _length(batch: Entry) -> float:
    return float(batch["end"] - batch["start"])


def _judge(
    case: Case, batches: list[Entry], early: list[Entry], late: list[Entry]
) -> Iterator[Finding]:
    trigger = late[-1].get("trigger_us", 0)
    before, now = (mean(map(_length, part)) for part in (early, late))
    allowed = trigger or before
    least = _LATE * trigger or max(_UNTIMED_MICROS, _UNTIMED_GROWTH * before)
    function, growth, place = _growing_code(case, early, late)
    # One that is catching up gets faster.
    is_behind = now >= least and _length(late[-1]) > allowed and now * _GROWTH >= before
    is_nearly = now >= _NEARLY * trigger > 0 and growth >= _NOTABLE * trigger
    if not (is_behind or is_nearly):
        return
    lengths = list(map(_length, batches))
    saving = sum(max(0, each - allowed) for each in lengths) if is_behind else 0
    name = late[-1].get("name") or "a streaming query"
    deadline = f", against a trigger of {seconds(trigger)}" if trigger else ""
    grew = _what_grew(early, late)
    if function:
        grew["time in one function"] = f"the time in {function}, by {seconds(growth)} a batch"
    summary = (
        f"Late batches of {name} take {seconds(now)}, and early ones {seconds(before)}{deadline}."
    )
    summary += f" What grew: {'; '.join(grew.values())}." if grew else ""
    summary += "" if is_behind else " It keeps up so far, but not for long at this rate."
    yield case.finding_of_run(
        "falling-behind",
        sum(lengths),
        summary,
        _advice(grew, f"the work at {place['source']}" if place["source"] else "the work"),
        saving=saving or growth * len(lengths) / 2,
        **{**place, "source": place["source"] or late[-1].get("source")},
        stage=None,
        function=function,
        trigger_ms=trigger / 1000,
        early_ms=before / 1000,
        late_ms=now / 1000,
        grew=list(grew),
    )


def _what_grew(early: list[Entry], late: list[Entry]) -> dict[str, str]:
    def figures(batches: list[Entry]) -> dict[str, float]:
        rows = sum(batch["rows"] for batch in batches)
        work = sum(batch["steps"].get("addBatch", 0) for batch in batches)
        return {
            "rows a batch": rows / len(batches),
            "milliseconds a row": work / 1000 / rows if rows else 0,
            "rows of state": mean(batch["state_rows"] for batch in batches),
            "milliseconds for offsets and checkpoints": (sum(map(_length, batches)) - work)
            / (1000 * len(batches)),
        }

    before, now = figures(early), figures(late)
    return {
        name: f"{name}, from {_rounded(before[name])} to {_rounded(value)}"
        for name, value in now.items()
        if value >= _GROWTH * before[name] > 0
    }


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.2g}"


def _growing_code(
    case: Case, early: list[Entry], late: list[Entry]
) -> tuple[str | None, float, dict[str, Any]]:
    """The function that grew most, if one did; the elapsed time that it added to a batch."""
    before, now = (_samples_of(case, part) for part in (early, late))
    changes = [(responsible(stack), value) for stack, value in now.stack_totals().items()]
    changes += [(responsible(stack), -value) for stack, value in before.stack_totals().items()]
    function, _ = heaviest(changes)
    was, is_now = (x.filter(focus=f"^{re.escape(function or '')}$") for x in (before, now))
    if is_now.total < _GROWTH * was.total or is_now.columns["count"].sum() < _ENOUGH_SAMPLES:
        return None, 0, place_of(now)
    return function, (case.elapsed_of(is_now) - case.elapsed_of(was)) / len(late), place_of(is_now)


def _samples_of(case: Case, batches: list[Entry]) -> Profile:
    # Spark puts a stream's id into the description of its jobs.
    own = case.at_work.filter(description=batches[0]["stream"])
    return (own if own.total else case.at_work).filter(batch=[each["batch"] for each in batches])


def _advice(grew: dict[str, str], work: str) -> str:
    if "rows of state" in grew and "milliseconds a row" in grew:
        return "Bound the state with withWatermark, or keep it in RocksDB."
    if "milliseconds a row" in grew or ("rows a batch" not in grew and grew):
        return f"Each batch costs more than it did. Keep {work} from growing over time."
    return (
        f"Rows arrive faster than they are processed. Make {work} cheaper, or give the stream"
        " more partitions and cores; a limit on the rows of a trigger only hides the backlog."
    )
