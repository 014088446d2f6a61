from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from sparkflame.commands.console import print_json, print_text
from sparkflame.commands.grouping import groups, title_of
from sparkflame.commands.reading import (
    categories_option,
    inputs_argument,
    json_option,
    read,
    reading_options,
)

if TYPE_CHECKING:
    from sparkflame.model import Profile


@click.command()
@inputs_argument
@categories_option
@json_option
@reading_options
def explain(
    inputs: tuple[str, ...],
    categories: str | None,
    as_json: bool,
    by: list[str] | None,
    **filters: Any,
) -> None:
    """Print what makes the job slow, what to try, and where the time went."""
    from sparkflame.analysis.categories import category_times
    from sparkflame.analysis.explain import explain as explain_profile
    from sparkflame.readers.categories import read_categories
    from sparkflame.renderers.terminal import explanation_text, share_table

    rules = read_categories(categories)
    profile: Profile = read(inputs, **filters)
    explanation = explain_profile(profile, rules)
    parts = [
        (labels, part, category_times(part, rules))
        for labels, part in groups(profile, by or [])
        if labels
    ]
    if as_json:
        document = explanation.document(profile)
        if by:
            document["categories"] = [
                {**labels, **row._asdict()} for labels, _, rows in parts for row in rows
            ]
        print_json(document)
        return
    print_text(explanation_text(profile, explanation))
    for labels, part, rows in parts:
        print_text(f"\n{title_of(labels, part)}\n{share_table(rows, part.unit, 'category')}")
