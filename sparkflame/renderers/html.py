"""The viewer with a profile inside: as a file, and inline in a notebook."""

from __future__ import annotations

import base64
from html import escape
from typing import BinaryIO

from sparkflame import viewer
from sparkflame.analysis.categories import OwnRules
from sparkflame.analysis.explain import explain
from sparkflame.model import Profile
from sparkflame.renderers import segment


def page(profile: Profile, own_rules: OwnRules = ()) -> str:
    is_comparison = any("side" in labels for labels in profile.label_sets[:1])
    extra = (
        [] if is_comparison else [{"kind": "explanation", **explain(profile, own_rules).to_json()}]
    )
    data = base64.b64encode(segment.encode(profile, extra=extra)).decode()
    return viewer.offline_page().replace(viewer.DATA, data)


def write(profile: Profile, out: BinaryIO) -> None:
    out.write(page(profile).encode())


def inline(profile: Profile) -> str:
    """In a frame of its own, so that neither it nor the notebook can disturb the other."""
    return (
        '<iframe title="sparkflame" sandbox="allow-scripts allow-downloads allow-forms"'
        f' style="width: 100%; height: 620px; border: 0" srcdoc="{escape(page(profile))}"></iframe>'
    )
