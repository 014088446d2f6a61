"""What the verbs that write a file share."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any, BinaryIO, Callable

from sparkflame.commands.reading import read

if TYPE_CHECKING:
    from sparkflame.readers.inputs import Inputs


def check_output(output: str) -> Callable[[Inputs], None]:
    return lambda inputs: None if output == "-" else inputs.check_output(output)


def opened(output: str, format_name: str = "") -> AbstractContextManager[BinaryIO]:
    from sparkflame.renderers import output_file

    return nullcontext(sys.stdout.buffer) if output == "-" else output_file(output, format_name)


def read_and_write(
    inputs: Sequence[str],
    output: str,
    format_name: str | None,
    by: list[str] | None,
    **options: Any,
) -> None:
    from sparkflame import renderers

    format_name = renderers.format_for(output, format_name)
    if options.get("spark") is not None and format_name in renderers.WITHOUT_LABELS:
        options["only_labels"] = by or []
    profile = read(inputs, check_output(output), **options)
    with opened(output, format_name) as out:
        renderers.write(profile.by(*by) if by else profile, out, format_name)
