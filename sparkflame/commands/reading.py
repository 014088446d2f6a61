"""The options that the reading verbs share, and how they are applied."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any, Callable, TypeVar

import click

from sparkflame.commands.progress import Progress
from sparkflame.errors import warn

if TYPE_CHECKING:
    from sparkflame.model import Profile
    from sparkflame.readers.inputs import Inputs

Command = TypeVar("Command", bound=Callable[..., Any])


class _Ids(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    """One id, or several with commas between them."""

    name = "id"

    def __init__(self, each: click.ParamType) -> None:  # type: ignore[type-arg,unused-ignore]
        self._each = each

    def convert(self, value: Any, param: Any, ctx: Any) -> list[Any]:
        return [self._each.convert(part.strip(), param, ctx) for part in str(value).split(",")]


def _flatten(_context: object, _option: object, lists: Sequence[list[Any]]) -> list[Any] | None:
    return [value for values in lists for value in values] or None


def _label(name: str, each: Any, help: str, metavar: str = "ID") -> Callable[[Command], Command]:
    return click.option(
        name, type=_Ids(each), multiple=True, callback=_flatten, metavar=metavar, help=help
    )


_OPTIONS = [
    click.option(
        "--metric",
        type=click.Choice(["wall", "cpu", "alloc", "lock", "memory", "samples"]),
        help="Default: wall, or else the first that the input has.",
    ),
    _label("--query", click.INT, "Only this SQL execution; ids take commas, as in 3,4."),
    _label("--stage", click.INT, "Only this stage."),
    _label("--task", click.INT, "Only this task (Spark's TID)."),
    _label("--batch", click.INT, "Only this micro-batch of a streaming query."),
    _label("--executor", click.STRING, "Only this executor."),
    _label(
        "--role",
        click.Choice(["executor", "driver", "jvm"]),
        "executor, driver or jvm. The driver is left out unless named.",
        "ROLE",
    ),
    click.option("--thread", metavar="TEXT", help="Only threads with this in their name."),
    click.option("--since", metavar="TIME", help="ISO 8601, epoch seconds, or 10min (ago)."),
    click.option("--until", metavar="TIME", help="As --since."),
    click.option("--last", type=click.IntRange(1), metavar="N", help="Only the last N windows."),
    click.option("--focus", metavar="REGEX", help="Only stacks with a matching frame."),
    click.option("--ignore", metavar="REGEX", help="Drop stacks with a matching frame."),
    _label("--by", click.STRING, "Split by this label, such as stage, source or window.", "LABEL"),
    click.option("--interval", metavar="TIME", help="What a bare count stands for, such as 10ms."),
    click.option(
        "--unit",
        type=click.Choice(["ns", "us", "ms", "s"]),
        help="The unit of folded files' numbers.",
    ),
    click.option("--raw", is_flag=True, help="Keep other tools' frame names as they are."),
]

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
categories_option = click.option(
    "--categories", metavar="FILE", help="Your own categories, as lines of `name = regex`."
)
inputs_argument = click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)


def reading_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def read(
    names: Sequence[str],
    check: Callable[[Inputs], None] = lambda _: None,
    *,
    raw: bool = False,
    interval: str | None = None,
    unit: str | None = None,
    spark: Any = None,
    only_labels: list[str] | None = None,
    **filters: Any,
) -> Profile:
    """Loads and filters the inputs, and warns of whatever the result lacks."""
    from sparkflame.analysis.roughness import roughness
    from sparkflame.loading import load_inputs, read_options
    from sparkflame.readers.inputs import find_inputs

    options = read_options(raw, interval, unit)
    inputs = find_inputs(names)
    check(inputs)
    filters = inputs.filters | {name: x for name, x in filters.items() if x is not None}
    used = set(filters)
    needed = {"role", *used, *(["time"] if used & {"since", "until", "last"} else [])}
    needed |= {"time"} if "window" in (only_labels or ()) else set()
    with closing(Progress(inputs.size)) as progress:
        whole = load_inputs(
            inputs,
            options,
            filters.get("metric"),
            spark=spark,
            kept_labels=None if only_labels is None else frozenset([*needed, *only_labels]),
            last=None if "until" in used else filters.get("last"),
            on_read=progress.advance,
        )
    profile = whole.filter(**filters)
    profile.coverage.warn_of_gaps()
    if not profile.total:
        warn(_why_empty(whole, profile))
    elif rough := roughness(profile):
        warn(rough)
    return profile


def _why_empty(whole: Profile, selected: Profile) -> str:
    metric = selected.metric
    if metric == "memory" and len(selected.visible().columns["stack"]):
        if all(labels.get("role") == "jvm" for labels in selected.label_sets):
            return "the agent does not follow memory; its metric alloc has the heap's allocations"
        hint = "" if selected.filters else "; --role driver shows the driver's script"
        return f"no Python process grew{hint}"
    if whole.filter(metric=metric).total or selected.shows_driver:
        return "no sample matches the filters"
    if whole.coverage.counters["dropped_us"]:
        return "the profile is empty, since the executors' data never arrived"
    if whole.filter(metric=metric, role="driver").total:
        return "no task ran while this profile was taken; --role driver shows the driver"
    return "the profile has no samples"
