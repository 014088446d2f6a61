"""What the verbs that write a profile share."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any

from sparkflame.commands.reading import read


def read_and_write(
    inputs: Sequence[str], output: str, format_name: str | None, by: list[str] | None, **options: Any
) -> None:
    from sparkflame import renderers

    format_name = renderers.format_for(output, format_name)
    profile = read(inputs, **options)
    if by:
        profile = profile.by(*by)
    if output == "-":
        renderers.write(profile, sys.stdout.buffer, format_name)
    else:
        renderers.save(profile, output, format_name)
