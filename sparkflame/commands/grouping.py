"""What `--by` does for the verbs that print tables."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from sparkflame.text import printable

if TYPE_CHECKING:
    from sparkflame.model import Labels, Profile


def groups(profile: Profile, labels: list[str]) -> list[tuple[Labels, Profile]]:
    found: list[tuple[Any, Profile]] = [({}, profile)]
    for label in labels:
        found = [
            ({**values, label: value}, part)
            for values, group in found
            for value, part in group.group(label).items()
            # Most tasks take no bytes.
            if part.unit != "bytes" or part.total
        ]
    return found


def title_of(labels: Labels, group: Profile) -> str:
    from sparkflame.renderers.terminal import amount

    title = " ".join(f"{key}={'(none)' if x is None else x}" for key, x in labels.items())
    return f"{printable(title)}: {amount(group.total, group.unit)}"
