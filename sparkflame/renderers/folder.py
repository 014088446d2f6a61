"""Writes a recording as the folder that the plugin would have written."""

from __future__ import annotations

import json
from collections.abc import Mapping
from itertools import chain, count

from sparkflame import files
from sparkflame.errors import SparkflameError
from sparkflame.model import Profile
from sparkflame.model.terms import FORMAT_VERSION
from sparkflame.renderers import folded, html, segment

_WRITER = "block"


def write_folder(
    profile: Profile, output: str, application: str, settings: Mapping[str, str]
) -> str:
    """Writes to `<output>/<application>`, with `-2` and so on if that exists, and returns it."""
    base = f"{output.rstrip('/')}/{application}"
    names = chain([base], (f"{base}-{number}" for number in count(2)))
    try:
        folder = next(name for name in names if not files.file_system(name).match(name))
    except OSError as error:
        raise SparkflameError(f"cannot write {base}: {error.strerror or error}") from None
    with files.replacing(f"{folder}/segments/{_WRITER}-00000001-00000001.jsonl.gz") as out:
        out.write(segment.encode(profile, _WRITER))
    with files.replacing(f"{folder}/profile.folded") as out:
        folded.write(profile, out)
    with files.replacing(f"{folder}/report.html") as out:
        html.write(profile, out)
    coverage = profile.coverage
    manifest = {
        "format": FORMAT_VERSION,
        "application": application,
        "writer": _WRITER,
        "finished": True,
        "settings": dict(settings),
        "samplers": sorted(coverage.samplers),
        "coverage": {
            "executors_seen": len(coverage.executors),
            "executors_reported": coverage.executors_reported,
            **segment.coverage_record(coverage),
        },
    }
    with files.replacing(f"{folder}/manifest.json") as out:
        out.write(json.dumps(manifest).encode() + b"\n")
    return folder
