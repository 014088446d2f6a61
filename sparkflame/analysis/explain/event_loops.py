"""A single dispatcher thread that has no time left."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from sparkflame.analysis.categories import WARM_UP
from sparkflame.analysis.explain.case import Case, heaviest, is_application, is_waiting, responsible
from sparkflame.analysis.explain.driver import run_length, with_driver
from sparkflame.analysis.explain.finding import SECOND, Finding, seconds
from sparkflame.analysis.explain.hot_spots import dominant_call
from sparkflame.analysis.roughness import FEWEST_SAMPLES
from sparkflame.model import Profile, selection

_LOOP = (
    r"\.(EventLoop\$\$anon\$1\.run|AsyncEventQueue\.\S*dispatch|DedicatedMessageLoop\S*"
    r"|AsyncDispatcher\$1\.run|AsyncDispatcher\.dispatch|EventDispatcher\$EventProcessor\.run"
    r"|DAGSchedulerEventProcessLoop\.onReceive)$"
)
_LOOP_THREAD = re.compile(
    r"event-loop|listener-group|Event (dispatcher|Processor)|AsyncDispatcher|^dispatcher-[A-Z]"
)
_SATURATED = 0.8
_LONG_ENOUGH = 5 * SECOND


def find(case: Case) -> Iterator[Finding]:
    profile = with_driver(case)
    in_loop = selection.by_frame(profile.stacks, profile.columns["stack"], _LOOP)
    # Spark's general RPC threads are a pool, and so no single loop.
    named = np.array(
        [bool(_LOOP_THREAD.search(str(each.get("thread")))) for each in profile.label_sets], bool
    )
    loops = profile.where(in_loop | named[profile.columns["labels"]])
    for thread, threads in loops.group("thread").items():
        if not str(thread).startswith("dispatcher-event-loop"):
            for loop in threads.group("executor").values():
                yield from _judge(case, profile, loop, thread)


def _judge(case: Case, whole: Profile, loop: Profile, thread: object) -> Iterator[Finding]:
    used = np.unique(loop.columns["stack"]).tolist()
    idle = [
        index
        for index in used
        if is_waiting(loop.stacks[index]) and any("Blocking" in f for f in loop.stacks[index])
    ]
    warming = [index for index in used if case.categoriser.decide(loop.stacks[index])[0] in WARM_UP]
    busy = loop.where(~np.isin(loop.columns["stack"], idle + warming))
    if not case.amount(busy):
        return
    name = f"The thread {thread}" if thread else "An event loop"
    if case.is_timed and loop.columns["end"].all():
        saturated = _saturated_time(busy)
        if saturated < _LONG_ENOUGH or busy.columns["count"].sum() < 10:
            return
        share, of = min(1, saturated / run_length(case)), "the run"
        state = f"{name} was busy all the time for {seconds(saturated)}"
    elif busy.columns["count"].sum() < FEWEST_SAMPLES:
        return
    elif idle or any(labels.get("state") == "waiting" for labels in whole.label_sets):
        share, of = case.amount(busy) / case.amount(loop), "that thread's samples"
        state = f"{name} is hardly ever idle"
        if share < _SATURATED:
            return
    else:
        share, of = case.amount(busy) / case.amount(whole), case.of
        state = f"{name} does most of the work; this file cannot show whether it ever idles"
        if share < 0.5:
            return
    if share >= 0.2:
        function, doing = _doing(busy)
        evidence = {
            "stage": None,
            "function": function,
            "line": None,
            "source": None,
            "thread": thread,
        }
        yield Finding(
            "event-loop",
            share,
            {"summary": f"{state}. {doing}.", **evidence},
            "Everything queues behind this one thread. Make that handler cheaper, move its work"
            " to another thread, or cause fewer events, for instance with fewer tasks.",
            of,
        )


def _saturated_time(busy: Profile) -> float:
    windows = np.stack([busy.columns["start"], busy.columns["end"]], axis=1)
    distinct, of_rows = np.unique(windows, axis=0, return_inverse=True)
    lengths = distinct[:, 1] - distinct[:, 0]
    sums = np.bincount(of_rows.ravel(), busy.columns[busy.metric], len(lengths))
    return float(np.minimum(sums, lengths)[sums >= _SATURATED * lengths].sum())


def _doing(busy: Profile) -> tuple[str | None, str]:
    stacks = busy.stack_totals()
    if call := dominant_call(stacks, sum(stacks.values())):
        (caller, callee), ratio = call
        return callee, f"{ratio:.0%} of {caller} is {callee}"
    function, share = heaviest(
        (next(filter(is_application, reversed(stack)), responsible(stack)), value)
        for stack, value in stacks.items()
    )
    return function, f"It spends {share:.0%} of its time in {function}"
