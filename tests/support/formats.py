"""The same two threads, as each tool writes them. A producer takes threads and gives text."""

import json
from typing import NamedTuple


class Thread(NamedTuple):
    name: str
    state: str
    frames: list[str]
    """The leaf first."""

    def lines(self, form):
        return [form.format(f"{frame}(Shop.java:{n})") for n, frame in enumerate(self.frames, 5)]


ROOT = "java.lang.Thread.run"
THREADS = [
    Thread("till 1", "RUNNABLE", ["shop.Till.add", "shop.Till.serve", ROOT]),
    Thread("door", "BLOCKED", ["shop.Door.open", "shop.Door$$Lambda$7/0x000070001234.run", ROOT]),
]
STACKS = {
    "till 1": (ROOT, "shop.Till.serve", "shop.Till.add"),
    "door": (ROOT, "shop.Door$$Lambda.run", "shop.Door.open"),
}


def _text(*parts):
    return "".join(f"{line}\n" for part in parts for line in part)


def _each(header, frame, *after):
    """Takes a thread's header lines, the form of a frame's line, and the lines after a stack."""
    return lambda threads: _text(
        *([*header.format(t=t).split("\n"), *t.lines(frame), *after] for t in threads)
    )


def _titled(title, producer):
    return lambda threads: title + producer(threads)


def _rest(trace):
    return lambda threads: json.dumps(
        [
            {"threadName": t.name, "threadState": t.state, "stackTrace": trace(t.lines("{}"))}
            for t in threads
        ],
        indent=2,
    )


def _jcmd_json(threads):
    listed = [{"name": t.name, "state": t.state, "stack": t.lines("{}")} for t in threads]
    dump = {"time": "2026-03-01T12:00:00.123456789Z", "threadContainers": [{"threads": listed}]}
    return json.dumps({"threadDump": dump}, indent=2)


def _javacore(threads):
    lines = ["0SECTION       TITLE subcomponent dump routine"]
    for t in threads:
        lines += [f'3XMTHREADINFO      "{t.name}" J9VMThread:0x1, state:{t.state[0]}, prio=5']
        lines += ["3XMTHREADINFO3           Java callstack:"]
        slashed = [x.replace(".", "/", x.count(".") - 1) for x in t.frames]
        lines += [f"4XESTACKTRACE                at {frame}(Shop.java:5)" for frame in slashed]
        lines += ["5XESTACKTRACE                   (entered lock: shop/Door@0x2)", "NULL"]
    return _text(lines)


def _uber(prefix):
    def record(t):
        about = {"threadName": t.name, "threadState": t.state, "count": 1, "startEpoch": 2 * 10**12}
        return prefix + json.dumps({"stacktrace": t.frames, **about}, separators=(",", ":"))

    return lambda threads: _text(map(record, threads))


def _perf(header, frame):
    def sample(t):
        frames = [f"\t{0x7F0010 + n:16x} {frame.format(x)}" for n, x in enumerate(t.frames)]
        return [header.format(t.name), *frames, ""]

    return lambda threads: _text(*map(sample, threads))


def _folded(root):
    return lambda threads: _text(
        [f"{root.format(t.name)};{';'.join(t.frames[::-1])} 1" for t in threads]
    )


def _speedscope(is_evented):
    def producer(threads):
        frames = sorted({frame for t in threads for frame in t.frames})
        profiles = []
        for t in threads:
            stack = [frames.index(frame) for frame in reversed(t.frames)]
            events = [{"type": "O", "at": 4, "frame": frame} for frame in stack]
            events += [{"type": "C", "at": 5, "frame": frame} for frame in reversed(stack)]
            evented = {"type": "evented", "events": events}
            sampled = {"type": "sampled", "samples": [stack], "weights": [1]}
            about = {"name": f'Thread 7 "{t.name}"', "unit": "milliseconds", "endValue": 5}
            profiles.append({**about, **(evented if is_evented else sampled)})
        return json.dumps(
            {"profiles": profiles, "shared": {"frames": [{"name": x} for x in frames]}}
        )

    return producer


def _flink(threads):
    towers = []
    for t in threads:
        children = []
        for frame in t.frames[:-1]:
            children = [{"name": f"{frame}:5", "value": 1, "children": children}]
        towers += children
    root = {"name": f"{ROOT}:840", "value": len(threads), "children": towers}
    data = {"name": "root", "value": len(threads), "children": [root]}
    return json.dumps({"endTimestamp": 2 * 10**12, "data": data})


_TITLE = "2026-03-01 12:00:00\nFull thread dump OpenJDK 64-Bit Server VM:\n\n"
_STATE = "\n   java.lang.Thread.State: {t.state}"
_OWNER = ' on shop.Door@1 owned by "other" Id=9'
_JIT = "void {}()+0x10 (/tmp/perf-41.map)"

TEXT_DUMPS = {
    "jstack": _titled(
        _TITLE, _each('"{t.name}" #9 prio=5 tid=0x1 nid=0x2' + _STATE, "\tat {}", "")
    ),
    "visualvm": _titled(_TITLE, _each('"{t.name}" - Thread t@9' + _STATE, "\tat app//{}", "")),
    "thread-info": _each('"{t.name}" Id=7 {t.state}' + _OWNER, "\tat {}", ""),
    "spark-ui": _each('"{t.name}" daemon prio=5 Id=7 {t.state}', "\tat app//{}", "", "\t- None"),
    "hadoop": _titled(
        "Process Thread Dump: \n2 active threads\n",
        _each("Thread 9 ({t.name}):\n  State: {t.state}\n  Waited count: 3\n  Stack:", "    {}"),
    ),
    "dump-to-file-25": _each(
        '#9 "{t.name}" virtual {t.state} 2026-03-01T12:00:00.1Z', "  at {}", ""
    ),
}
DUMPS = {
    **TEXT_DUMPS,
    "javacore": _javacore,
    "rest": _rest(lambda frames: {"elems": frames}),
    "rest-2": _rest("\n".join),
    "dump-to-file-json": _jcmd_json,
    "uber": _uber(""),
    "uber-console": _uber("ConsoleOutputReporter - Stacktrace: "),
}
WITH_THREADS = {
    **DUMPS,
    "dump-to-file-21": _titled("41\n21.0.2\n\n", _each('#9 "{t.name}"', "      java.base/{}", "")),
    "perf": _perf("{} 41/42 [001] 10.000001:    1000000 cpu-clock:ppp: ", _JIT),
    "perf-no-id": _perf("{}    1000000 cpu-clock: ", _JIT),
    "perf-no-event": _perf("{}    41 U 10.000001: ", _JIT),
    "perf-no-library": _perf("{}    41 ", "void {}()"),
    "speedscope": _speedscope(False),
    "speedscope-events": _speedscope(True),
    "async-profiler": _folded("[{} tid=41]"),
    "py-spy": _folded('process 4:"python -c a;b";process 5:"b";thread (0x7F): {}'),
}
ALL = {**WITH_THREADS, "flink": _flink, "perf-no-header": _perf("", _JIT)}
