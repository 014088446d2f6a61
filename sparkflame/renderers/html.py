"""The viewer with a profile inside: as a file, and inline in a notebook."""

from __future__ import annotations

import base64
import json
from collections.abc import Sequence
from html import escape
from typing import BinaryIO

from sparkflame import viewer
from sparkflame.analysis.categories import OwnRules
from sparkflame.analysis.diff import FunctionChange, is_judged, side_by_side
from sparkflame.analysis.explain import explain
from sparkflame.model import Profile
from sparkflame.renderers import segment


def page(profile: Profile, own_rules: OwnRules = ()) -> str:
    if any("side" in labels for labels in profile.label_sets[:1]):
        return _filled(profile, None)
    return _filled(profile, explain(profile, own_rules).document(profile))


def comparison_page(
    before: Profile, after: Profile, changes: Sequence[FunctionChange], names: Sequence[str]
) -> str:
    significant = [row.function for row in changes if row.significant]
    record = {
        "names": list(names),
        "significant": significant if is_judged(before, after) else None,
    }
    return _filled(side_by_side(before, after), None, {"kind": "comparison", **record})


def _filled(profile: Profile, findings: object, *records: segment.Record) -> str:
    extra = [*records, {"kind": "filters", "filters": profile.filters}]
    parts = (segment.encode(profile, extra=extra), json.dumps(findings).encode())
    data, found = (base64.b64encode(part).decode() for part in parts)
    return viewer.offline_page().replace(viewer.FINDINGS, found).replace(viewer.DATA, data)


def write(profile: Profile, out: BinaryIO) -> None:
    out.write(page(profile).encode())


def inline(profile: Profile) -> str:
    """In a frame of its own, so that neither it nor the notebook can disturb the other."""
    return (
        '<iframe title="sparkflame" sandbox="allow-scripts allow-downloads allow-forms"'
        f' style="width: 100%; height: 620px; border: 0" srcdoc="{escape(page(profile))}"></iframe>'
    )
