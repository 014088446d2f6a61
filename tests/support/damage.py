"""Seeded damage to bytes, text and JSON."""

import json
import re

_BYTES = [b"\0", b"\xff" * 9, b"\xff\xff\xff\xff\x07", b"\xff\xff\xff\xff\x0f", b"\x80", b"\x7f"]
_BYTES += [b"\n", b"\r", b"\t", b" ", b'"', b";", b"(", b"[" * 3000, b" " * 3000, b"9" * 5000]
_NUMBERS = [b"NaN", b"-1", b"0", b"1e999", b"0.5", b"2147483647", b"9" * 19, b"9" * 400, b""]
_VALUES = [None, True, -1, 0, 0.5, 2**31, 2**63, 1e300, float("nan"), "", "x", "\ud800", [], {}]
_VALUES += [[[]], [None], {"x": 1}]


def damaged_bytes(data, chance):
    for _ in range(chance.choice([1, 1, 2, 5])):
        at = chance.randrange(len(data) + 1)
        length = chance.choice([1, 2, 10, 200])
        junk = chance.choice([*_BYTES, *(chance.randbytes(1) for _ in _BYTES)])
        data = chance.choice(
            [
                data[:at] + junk + data[at + len(junk) :],
                data[:at] + junk + data[at + len(junk) :],
                data[:at] + junk + data[at:],
                data[:at] + data[at + length :],
                data[: at + length] + data[at:],
                data[:at],
            ]
        )
    return data


def damaged_text(data, chance):
    numbers = list(re.finditer(rb"\d+", data[:200_000]))
    if not numbers or chance.random() < 0.6:
        return damaged_bytes(data, chance)
    number = chance.choice(numbers)
    return data[: number.start()] + chance.choice(_NUMBERS) + data[number.end() :]


def _damaged_value(value, chance):
    """Each level is as likely as the next, so small records are hit as often as long columns."""
    if not isinstance(value, (dict, list)) or not value or chance.random() < 0.1:
        return chance.choice(_VALUES)
    copy = value.copy()
    key = chance.choice(list(copy)) if isinstance(copy, dict) else chance.randrange(len(copy))
    if chance.random() < 0.1:
        del copy[key]
    else:
        copy[key] = _damaged_value(copy[key], chance)
    return copy


def damaged_json_lines(data, chance):
    """Mostly still JSON, so that the damage gets past the parser."""
    if chance.random() < 0.2:
        return damaged_text(data, chance)
    lines = data.splitlines()
    index = chance.randrange(len(lines))
    record = _damaged_value(json.loads(lines[index]), chance)
    lines[index] = json.dumps(record, separators=(",", ":")).encode()
    return b"\n".join(lines)
