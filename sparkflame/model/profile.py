"""The one central type: labelled, weighted stacks."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from sparkflame.errors import SparkflameError, warn
from sparkflame.model import selection
from sparkflame.model.builder import ProfileBuilder
from sparkflame.model.coverage import Coverage
from sparkflame.model.frame_index import Stacks
from sparkflame.model.terms import METRICS, NO_VALUE, WINDOW, Column, Labels, Stack
from sparkflame.model.workload import Workload
from sparkflame.times import Moment, parse_moment

if TYPE_CHECKING:
    import pandas as pd
    from pyspark.sql import DataFrame, SparkSession

    from sparkflame.analysis.explain import Explanation


@dataclass(frozen=True, eq=False, repr=False)
class Profile:
    """Stacks with labels, time windows and values. Methods never change it; they give a new one.

    Times are given in milliseconds. The driver's samples are held, and are left out of every
    result until `filter(role=...)` asks for them.
    """

    stacks: Sequence[Stack]
    label_sets: Sequence[Labels]
    columns: Mapping[str, Column]
    """One entry a row: the key columns, `count`, and each metric in its stored unit."""
    coverage: Coverage
    chosen_metric: str | None = None
    shows_driver: bool = False
    workload: Workload = field(default_factory=Workload)
    filters: tuple[str, ...] = ()
    """The conditions that `filter` was given, such as "stage=3"."""

    def __post_init__(self) -> None:
        if not isinstance(self.stacks, Stacks):
            object.__setattr__(self, "stacks", Stacks(self.stacks))

    @property
    def metrics(self) -> list[str]:
        return [name for name in METRICS if name in self.columns]

    @property
    def metric(self) -> str:
        """The metric in use: the chosen one, else `wall`, else the first that there is."""
        return self.chosen_metric or self.metrics[0]

    @property
    def unit(self) -> str:
        return METRICS[self.metric].unit

    @property
    def total(self) -> float:
        stored = self.visible().columns[self.metric].sum()
        return float(stored / METRICS[self.metric].stored_per_unit)

    def filter(
        self,
        *,
        metric: str | None = None,
        since: Moment | None = None,
        until: Moment | None = None,
        last: int | None = None,
        focus: str | None = None,
        ignore: str | None = None,
        **labels: object,
    ) -> Profile:
        """Keeps the samples that meet every condition.

        A label takes one value or several, as in `stage=3` or `executor=["1", "2"]`; `thread`
        and `description` match a part of the text, or all of it after an "=". "(none)" matches
        samples that lack the label. `since` and `until` keep the windows that reach into the
        range, and `last` the newest windows. `focus` keeps, and `ignore` drops, the stacks with
        a frame that matches a regular expression.
        """
        if metric is not None and metric not in self.metrics:
            lacking = "memory data" if metric == "memory" else metric
            raise SparkflameError(f"the profile has no {lacking}; it has {', '.join(self.metrics)}")
        columns = self.columns
        keep = np.ones(len(columns["stack"]), bool)
        shows_driver = self.shows_driver or labels.get("role") is not None
        if (since, until, last) != (None, None, None) and not columns["end"].all():
            warn("samples that have no time were left out by the time filter")
            keep &= columns["end"] > 0
        if since is not None:
            keep &= columns["end"] > parse_moment(since)
        if until is not None:
            keep &= columns["start"] < parse_moment(until)
        if last is not None:
            is_driver = selection.by_label(self.label_sets, columns["labels"], "role", "driver")
            is_shown = ~is_driver | shows_driver
            keep[keep] = selection.last_windows(columns["start"][keep], last, is_shown[keep])
        if focus is not None:
            keep &= selection.by_frame(self.stacks, columns["stack"], focus)
        if ignore is not None:
            keep &= ~selection.by_frame(self.stacks, columns["stack"], ignore)
        for name, wanted in labels.items():
            if wanted is not None:
                keep &= selection.by_label(self.label_sets, columns["labels"], name, wanted)
        conditions = dict(labels, since=since, until=until, last=last, focus=focus, ignore=ignore)
        return replace(
            self.where(keep),
            filters=self.filters + selection.in_words(conditions),
            chosen_metric=metric or self.chosen_metric,
            shows_driver=shows_driver,
        )

    def where(self, mask: Column) -> Profile:
        if mask.all():
            return self
        return replace(self, columns={name: rows[mask] for name, rows in self.columns.items()})

    def visible(self) -> Profile:
        """Drops the driver's rows, unless they were asked for."""
        if self.shows_driver or all(each.get("role") != "driver" for each in self.label_sets):
            return self
        labels = self.columns["labels"]
        return self.where(~selection.by_label(self.label_sets, labels, "role", "driver"))

    def group(self, label: str) -> dict[str | int | None, Profile]:
        """One profile for each value of the label, the heaviest first; windows come in order."""
        if label == WINDOW:
            shown = self.visible()
            names, of_windows = selection.windows(shown.columns)
            return dict(zip(names, shown.split(of_windows, len(names))))
        selection.check_label(label)
        visible = self.visible()
        numbers: dict[str | int | None, int] = {}
        of_sets = [numbers.setdefault(each.get(label), len(numbers)) for each in self.label_sets]
        of_rows = np.array(of_sets, np.int64)[visible.columns["labels"]]
        parts = zip(numbers, visible.split(of_rows, len(numbers)))
        groups = [(value, part) for value, part in parts if len(part.columns["stack"])]
        return dict(sorted(groups, key=lambda item: -item[1].columns[self.metric].sum()))

    def split(self, of_rows: Column, count: int) -> list[Profile]:
        """That many profiles; each row goes to the one whose number it is given."""
        order = np.argsort(of_rows, kind="stable")
        pieces = np.split(order, np.cumsum(np.bincount(of_rows, minlength=count))[:-1])
        return [
            replace(self, columns={name: all_[rows] for name, all_ in self.columns.items()})
            for rows in pieces
        ]

    def by(self, *labels: str) -> Profile:
        """Puts a `label=value` frame for each label at the root of every stack."""
        for label in set(labels) - {WINDOW}:
            selection.check_label(label)
        label_sets, of_sets = self.label_sets, self.columns["labels"]
        if WINDOW in labels:
            label_sets, of_sets = selection.with_windows(label_sets, self.columns)
        roots = [
            tuple(f"{label}={each.get(label, NO_VALUE)}" for label in labels) for each in label_sets
        ]
        width = max(1, len(self.stacks))
        pairs = of_sets * width + self.columns["stack"]
        distinct, of_rows = np.unique(pairs, return_inverse=True)
        known: dict[Stack, int] = {}
        ids = [
            known.setdefault(roots[pair // width] + self.stacks[pair % width], len(known))
            for pair in distinct.tolist()
        ]
        columns = {**self.columns, "stack": np.array(ids, np.int64)[of_rows]}
        return replace(self, stacks=list(known), columns=columns)

    def stack_totals(self, column: str | None = None) -> dict[Stack, float]:
        """The sum for each stack of the metric in use, or of another column, in stored units."""
        columns = self.visible().columns
        sums = np.bincount(columns["stack"], columns[column or self.metric])
        used = np.flatnonzero(sums)
        return {
            self.stacks[index]: value for index, value in zip(used.tolist(), sums[used].tolist())
        }

    @staticmethod
    def merge(profiles: Iterable[Profile]) -> Profile:
        parts = list(profiles)
        chosen = {part.chosen_metric for part in parts} - {None}
        if len(chosen) > 1:
            raise SparkflameError("cannot add profiles that were filtered to different metrics")
        shows_driver = any(part.shows_driver for part in parts)
        builder = ProfileBuilder()
        for part in parts:
            builder.add_profile(part.visible() if shows_driver else part)
        metric = chosen.pop() if chosen else None
        filters = tuple(dict.fromkeys(each for part in parts for each in part.filters))
        return replace(
            builder.build(), chosen_metric=metric, shows_driver=shows_driver, filters=filters
        )

    def __add__(self, other: Profile) -> Profile:
        return Profile.merge([self, other]) if isinstance(other, Profile) else NotImplemented

    def __radd__(self, other: int) -> Profile:
        """Lets `sum` add profiles."""
        return self if other == 0 else NotImplemented

    def top(
        self, n: int | None = 20, *, metric: str | None = None, errors: bool = False
    ) -> pd.DataFrame:
        """The hottest functions: `self` and `total`, and each as a share of the whole.

        `errors` adds the standard error and the number of samples of both. Where the profile has
        the label `source`, that column has each function's hottest line.
        """
        from sparkflame.analysis.top import FunctionTime, top_functions
        from sparkflame.renderers.tables import records_frame

        rows = top_functions(self.filter(metric=metric), errors=errors)
        table = records_frame(rows[:n], FunctionTime)
        has_sources = any("source" in labels for labels in self.label_sets)
        is_kept = {"source": has_sources, "native_share": False}
        optional = FunctionTime._field_defaults
        return table.drop(columns=[name for name in optional if not is_kept.get(name, errors)])

    def queries(self) -> pd.DataFrame:
        """Each SQL query's time, with its description and the line that ran it."""
        from sparkflame.analysis.workload_times import QueryTime, query_times
        from sparkflame.renderers.tables import records_frame

        return records_frame(query_times(self), QueryTime)

    def stages(self) -> pd.DataFrame:
        """Each stage's time, with its query and its number of tasks."""
        from sparkflame.analysis.workload_times import StageTime, stage_times
        from sparkflame.renderers.tables import records_frame

        return records_frame(stage_times(self), StageTime)

    def expressions(self) -> pd.DataFrame:
        """Each SQL expression's time in each query, with its operator and its line."""
        from sparkflame.analysis.expressions import ExpressionTime, expression_times
        from sparkflame.renderers.tables import records_frame

        return records_frame(expression_times(self), ExpressionTime)

    def diff(self, after: Profile) -> pd.DataFrame:
        """How each function changed from this profile to the later one, the largest first."""
        from sparkflame.analysis.diff import FunctionChange, function_changes
        from sparkflame.renderers.tables import records_frame

        return records_frame(function_changes(self, after), FunctionChange)

    def categories(self, rules: str | os.PathLike[str] | None = None) -> pd.DataFrame:
        """Where the time went; the parts add up to `total`. `rules` is a file of further ones."""
        from sparkflame.analysis.categories import CategoryTime, category_times
        from sparkflame.readers.categories import read_categories
        from sparkflame.renderers.tables import records_frame

        return records_frame(category_times(self, read_categories(rules)), CategoryTime)

    def explain(self, rules: str | os.PathLike[str] | None = None) -> Explanation:
        """A list of findings, the largest first, each with its evidence and what to try."""
        from sparkflame.analysis.explain import explain
        from sparkflame.readers.categories import read_categories

        return explain(self, read_categories(rules))

    def to_pandas(self) -> pd.DataFrame:
        """One row a stack, window and set of labels, with a column for each label and metric."""
        from sparkflame.renderers.tables import samples_frame

        return samples_frame(self)

    def to_spark(self, spark: SparkSession) -> DataFrame:
        """The rows of `to_pandas`, as a Spark DataFrame."""
        from sparkflame.renderers.tables import spark_frame

        return spark_frame(self, spark)

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Writes the profile, in the format that the path's extension names unless one is given."""
        from sparkflame.renderers import save

        save(self, os.fspath(path), format)

    def _repr_html_(self) -> str:
        from sparkflame.renderers.html import inline

        return inline(self)

    def __repr__(self) -> str:
        from sparkflame.renderers.terminal import describe

        return describe(self)
