"""Small profiles, written straight from docs/format.md."""

import gzip
import json

from click.testing import CliRunner

from sparkflame.commands import main

SECOND = 1_000_000
EPOCH = 1_800_000_000 * SECOND


def sample(stack, wall, cpu=0, window=0, line=0, count=1, memory=None, **labels):
    """Times are in milliseconds, and windows are numbered."""
    labels = {"role": "executor", **labels}
    return stack.split(";"), int(wall * 1000), int(cpu * 1000), window, line, count, labels, memory


def records(samples, writer="driver-a", sequence=(1, 1), final=True, coverage=(), format=1):
    columns = zip(*samples) if samples else [()] * 8
    stacks, wall, cpu, windows, lines, counts, labels, memory = columns
    frames = sorted({frame for stack in stacks for frame in stack})
    rows = list(range(len(samples)))
    columns = {name: [each.get(name) for each in labels] for name in set().union(*labels)}
    starts = [EPOCH + window * 10 * SECOND for window in windows]
    header = {"format": format, "application": "app-1", "writer": writer, "sequence": sequence}
    values = {"line": lines, "count": counts, "values": {"wall": wall, "cpu": cpu}}
    if any(each is not None for each in memory):
        values["values"]["memory"] = [each or 0 for each in memory]
    return [
        {"kind": "sparkflame", "final": final, "window": 10 * SECOND, **header},
        {
            "kind": "stacks",
            "frames": frames,
            "stacks": [[0, *map(frames.index, s)] for s in stacks],
        },
        {"kind": "labels", "size": len(rows), "columns": columns},
        {"kind": "windows", "start": starts, "end": [start + 10 * SECOND for start in starts]},
        {"kind": "samples", "window": rows, "labels": rows, "stack": rows, **values},
        {"kind": "coverage", **dict(coverage)},
    ]


def write_segment(folder, samples, extra=(), **header):
    lines = [*records(samples, **header), *extra]
    first, last = lines[0]["sequence"]
    path = folder / "segments" / f"{lines[0]['writer']}-{first:08}-{last:08}.jsonl.gz"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress("".join(json.dumps(line) + "\n" for line in lines).encode()))
    return path


def cli(*arguments, expect=0, input=None):
    result = CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)
    assert result.exit_code == expect, result.output
    return result


def folded(text):
    pairs = (line.rsplit(" ", 1) for line in text.splitlines())
    return {stack: float(value) for stack, value in pairs}


def share(profile, pattern):
    return profile.filter(focus=pattern).total / profile.total
